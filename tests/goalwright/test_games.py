"""What holds for every registered game."""

from itertools import count, pairwise

import pytest
from hive import FAMILY
from hive.game import Hive, Season

from goalwright.registry import families
from reasoner.conformance import faults

GAMES = [name for family in families() for name in family.bundled]
ONE_OF_EACH = ["freeciv", "zelda", "tag", "rts", "hive"]
TURNS = {"rts": 3000}


@pytest.fixture(scope="module")
def learned(learned):
    learned.goals("freeciv", {"experiments": 0}).tree()
    return learned


def test_every_family_is_registered():
    assert {family.name for family in families()} >= {"freeciv", "vgdl", "tag", "rts", "hive"}


@pytest.mark.parametrize("game", GAMES)
def test_every_game_conforms(agent, game):
    assert agent.check(game) == []


@pytest.mark.parametrize("game", ONE_OF_EACH)
def test_a_disabled_goal_leaves_the_traces_and_undo_brings_the_episode_back(learned, game):
    def play():
        learned.play(game, seed=3, turns=TURNS.get(game, 25))
        return learned.why()

    goals, before = learned.goals(game), play()
    tree = goals.tree()
    links = {(link["child"], link["parent"]) for link in tree.subgoals + tree.loops} | {
        (top, None) for top in tree.tops
    }
    for decision in before:
        assert set(pairwise([*decision.goals, None])) <= links
    leaf = next(decision.goals[0] for decision in before if len(decision.goals) > 1)
    goals.disable(leaf)
    after = play()
    assert all(leaf not in (*one.goals, *(other.goal for other in one.alternatives)) for one in after)
    goals.undo()
    assert play() == before


def test_the_check_names_what_a_game_gets_wrong(monkeypatch):
    seeds = count()
    monkeypatch.setattr(Hive, "start", lambda game, level, seed, turns, settings: Season(game, next(seeds), turns))
    monkeypatch.setattr(Season, "describe", lambda match, action: "something")
    found = "\n".join(faults(Hive(FAMILY.bundled["hive"], {}), {}))
    assert "the same seed and actions gave another episode" in found
    assert 'does not start with "add' in found


@pytest.mark.parametrize("game", ["freeciv", "tag", "hive"])
def test_a_game_that_has_been_played_goes_on_to_other_processes(learned, game):
    learned.play(game, turns=5)
    alone, shared = (learned.review(game, games=2, turns=5, workers=workers) for workers in (1, 2))
    assert [one.kind for one in shared.findings] == [one.kind for one in alone.findings]
