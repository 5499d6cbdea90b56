"""Staying in a game with chance, and learning with the rules hidden what loses it."""

from gvgp_games.vgdl.engine.layout import RIGHT
from reasoner.search.novelty.stochastic import StochasticPlanner
from reasoner.search.novelty.tree import DOOMED

QUARRY = """
BasicGame
    SpriteSet
        moth > RandomNPC
        rock > Missile orientation=RIGHT speed=0.25
        vase > Immovable
        shard > Immovable
        coin > Immovable
        avatar > MovingAvatar
    InteractionSet
        avatar wall > stepBack
        moth wall > stepBack
        rock avatar > killSprite scoreChange=-3
        vase rock > transformTo stype=shard killSecond=True
        coin avatar > killSprite scoreChange=1
    TerminationSet
        MultiSpriteCounter stype1=shard limit=1 win=False
        SpriteCounter stype=avatar limit=0 win=False
        Timeout limit=70 win=True
    LevelMapping
        A > avatar
        m > moth
        r > rock
        v > vase
        c > coin
"""
QUARRY_LEVEL = """
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
wr...........v.........................................w
w........................Acccccccccccccccccccccccccccccw
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
wm.wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
"""


def weighings(monkeypatch):
    """Collect for each step under chance the first actions' prospects, and the step that was chosen."""
    seen, step = [], StochasticPlanner.step
    monkeypatch.setattr(StochasticPlanner, "step", lambda *given: seen.append(step(*given)) or seen[-1])
    return seen


def test_points_do_not_lure_it_too_far_from_a_loss_that_it_must_prevent(write_game, play):
    game = write_game(QUARRY, QUARRY_LEVEL)
    assert [play(game, turns=80, seed=seed, budget_calls=1500)[0].outcome for seed in range(12)] == ["win"] * 12


def test_actions_other_than_the_best_are_shown_to_survive_too(write_game, play, monkeypatch):
    """Otherwise a risk would be taken for want of a known alternative."""
    steps = weighings(monkeypatch)
    play(write_game(QUARRY, QUARRY_LEVEL.replace("r", ".")), turns=20)
    assert len(steps) > 15
    assert not any((step.branches["prospect"] < DOOMED / 2).any() for step in steps)


def test_a_narrow_way_out_that_the_search_has_found_is_not_taken_for_none(write_game, play, monkeypatch):
    steps = weighings(monkeypatch)
    chased = {"RIGHT speed=0.25": "LEFT", "rock avatar > killSprite scoreChange=-3": "avatar rock > killSprite"}
    level = "\n".join(["w" * 13, "wA.....rr...w", "wwww.wwwwwwww", "w" * 13, "wm." + "w" * 10, "w" * 13])
    play(write_game(QUARRY, level, chased), turns=3, budget_calls=2000)
    assert [(step.action, step.risks["cornered"][step.action]) for step in steps] == [(RIGHT, 0)] * 3


def test_with_the_rules_hidden_it_infers_what_a_vanished_thing_met(agent, write_game):
    lattice = agent.goals(write_game(QUARRY, QUARRY_LEVEL), settings={"rules": "hidden"}).lattice
    ways = [way for link in lattice.links for way in link.evidence if "vanished" in way.source.text]
    assert {str(way.cause) for way in ways} == {"rock touches vase"}
    assert ("vase count", -1) in {(str(way.effect), way.sign) for way in ways}
    assert "prevent rock touches vase" in lattice.by_name
