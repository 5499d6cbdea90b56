"""The reflective player's campaigns and budget, on maps small enough to see what is right."""

import shutil
from pathlib import Path

import pytest

from goalwright import Agent
from gvgp_games.rts.family import BUNDLED, LATTICE
from gvgp_games.rts.game import RtsGame
from gvgp_games.rts.maps import read_map
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Knowledge
from reasoner.players.reflective import Reflective
from reasoner.settings import with_defaults

GAME = RtsGame(BUNDLED, {})
OPEN = ["." * 60] * 12
WALLED = ["." * 20 + "TT" + "." * 38] * 12
HOME = "town hall = 1 1; peasant = 6 1"
MINE = "gold mine = 1 7 50000"


@pytest.fixture(scope="module")
def knowledge(school, tmp_path_factory):
    with Agent(shutil.copy(school / "goalwright.db", tmp_path_factory.mktemp("plans"))) as agent:
        goals = agent.goals("rts")
        return Knowledge(goals.store.model, goals.lattice)


def play(knowledge, mine, theirs, deposits="", rows=OPEN, limit=3000, **settings):
    """Return the match, the player and its decisions, against an enemy who gives no orders."""
    text = f"[player 1]\n{mine}\n[player 2]\n{theirs}\n[deposits]\n{deposits}\n[terrain]\n" + "\n".join(rows)
    match = GAME.start_on(read_map(Path("test.map"), GAME.ruleset, text.replace("; ", "\n")), 0, limit)
    players = seat(match, 0, PlayerSpec(Reflective, knowledge, with_defaults(settings, LATTICE.settings)))
    return match, players[0], [decision for turn in turns(players) for decision in turn]


def attacks(decisions):
    return [one for one in decisions if one.action.startswith("attack")]


def test_a_force_gathers_until_it_has_its_margin(knowledge):
    army = "stock = 600 gold; barracks = 1 1; footman = 5 1, 5 2"
    _, _, decisions = play(knowledge, army, "footman = 55 5, 55 6", margin=1.4)
    assert decisions[0].action == "train footman" and attacks(decisions)[0].turn >= 600
    assert len({one.actor for one in attacks(decisions)}) == 3
    assert attacks(play(knowledge, army, "footman = 55 5, 55 6", margin=1.0)[2])[0].turn == 0


def test_a_force_that_has_stopped_growing_goes_at_even_odds_but_not_at_worse(knowledge):
    even, worse = (
        play(knowledge, f"footman = {mine}", "footman = 55 5, 55 6", patience=500)[2] for mine in ("5 1, 5 2", "5 1")
    )
    assert 500 < attacks(even)[0].turn < 700 and not worse


def test_the_farthest_set_out_first_so_that_all_arrive_together(knowledge):
    _, _, decisions = play(knowledge, "footman = 1 5, 40 5", "footman = 58 5", margin=1.9, near=100)
    far, near = (next(one.turn for one in decisions if one.actor == name) for name in ("footman 0", "footman 1"))
    assert far == 0 and 500 < near < 39 * 25


def test_a_beaten_campaign_is_given_up(knowledge):
    guns = "catapult = 55 5, 55 6"
    bridge = ["." * 30 + ("." if y == 5 else "~") * 24 + "." * 6 for y in range(12)]
    match, player, _ = play(knowledge, "footman = 5 1, 5 2, 5 3", guns, rows=bridge, margin=1.0)
    assert match.stats()["lost"] and player.stats() == {"campaigns launched": 1, "campaigns given up": 1}


def test_a_worker_fells_the_trees_that_stand_between_a_campaign_and_its_aim(knowledge):
    match, _, decisions = play(knowledge, f"{HOME}; footman = 8 8", "wall = 40 5", rows=WALLED, limit=6000)
    assert any(
        "achieve player reaches enemy" in one.goals and "the campaign against" in one.purpose for one in decisions
    )
    assert match.outcome == "win"


def test_intruders_are_met_at_any_odds_and_by_workers_only_if_soldiers_fall_short(knowledge):
    for soldiers, defenders in ("footman = 8 8", {"footman", "peasant"}), ("knight = 8 8, 8 9", {"knight"}):
        met = attacks(play(knowledge, f"{HOME}; barracks = 20 8; {soldiers}", "knight = 9 3", MINE, limit=25)[2])
        assert {one.actor.split()[0] for one in met} == defenders
        assert all(one.goals[-1] == "prevent player loses" and one.notes[0].startswith("plan: defence") for one in met)


def test_what_needs_a_stock_that_cannot_be_had_gives_way_to_the_next_best(knowledge):
    base = f"stock = 550 gold, 50 wood; {HOME}; barracks = 8 1; lumber mill = 8 6"
    assert play(knowledge, base, "tower = 55 5", limit=25)[2][0].action == "train archer"
    assert "train archer" not in [one.action for one in play(knowledge, base, "tower = 55 5", MINE, limit=25)[2]]
