"""The relaxation is sound: nothing happens in play that it rules out."""

import random

import pytest

from gvgp_games.vgdl.family import BUNDLED
from gvgp_games.vgdl.game import load
from gvgp_games.vgdl.review.relaxation import Relaxation


def check(game, level, ticks):
    """Walk at random, stepping back from every loss, and compare each state with the relaxation."""
    state, rng, block = game.new_state(level), random.Random(level), game.layouts[level].block_size
    relaxed = Relaxation(game.description, game.layouts[level], state.sprites())
    stocks = {name: relaxed.most(name) for name in game.description.resource_limits}
    lasting = {name: relaxed.lasting(name).sum() for name in state.sprites(with_fixed=False)}
    fired = [game.description.interactions[number] for number in relaxed.fired]
    fired = [rule for rule in fired if rule.second in game.description.sprites]
    meetings = {(a, b) for rule in fired for a in relaxed.present(rule.first) for b in relaxed.present(rule.second)}
    meetings |= {(b, a) for a, b in meetings}
    height, width = relaxed.rim.shape
    for _ in range(ticks // 10):
        trial, action = state.clone(), rng.choice(state.actions)
        for _ in range(rng.randint(1, 19)):
            trial.advance(action)
            assert all((event.first, event.second) in meetings for event in trial.events())
        sprites = trial.sprites(with_fixed=False)
        for name, corners in sprites.items():
            cells = {
                (min(max(y // block + 1, 0), height - 1), min(max(x // block + 1, 0), width - 1)) for x, y in corners
            }
            assert all(relaxed.touches[name][cell] for cell in cells), name
        assert all(len(sprites.get(name, ())) >= count for name, count in lasting.items())
        assert all(held <= stocks[name] for name, held in trial.resources.items())
        if trial.outcome == "win":
            assert any(relaxed.can_end(one) for one in game.description.terminations if one.parameters["win"])
        state = state if trial.outcome else trial


@pytest.mark.parametrize("name", BUNDLED)
def test_play_stays_within_the_relaxation_of_a_bundled_game(name):
    check(load(name), 0, 500)


@pytest.mark.parametrize(
    "name", ["boulderdash", "chipschallenge", "cakybaky", "portals", "zelda", "jaws", "mirrors", "roguelike"]
)
def test_play_stays_within_the_relaxation_of_a_published_game(name, shared):
    check(load(shared / "vgdl" / "games" / "gridphysics" / f"{name}.txt"), 0, 1000)
