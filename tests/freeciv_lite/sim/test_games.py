"""Whole games: the scripted players, and what must hold whatever is played."""

import numpy as np
import pytest

from freeciv_lite.game import Freeciv
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.scripts.warlike import Warlike
from freeciv_lite.sim import turn
from freeciv_lite.sim.state import NOBODY
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.players.legal import Legal
from reasoner.sample import Action, Entity


def playing(match, mine, theirs=Instructor):
    return turns(seat(match, 0, PlayerSpec(mine, None, {}), PlayerSpec(theirs, None, {})))


def check_books(sim):
    """Assert that the links and counts kept along the way equal those worked out afresh."""
    cities, units = sim.cities_of(), sim.units_of()
    worked = sim.tiles["worked_by"]
    workers = np.bincount(worked[worked != NOBODY], minlength=len(sim.cities))
    assert (workers[cities] - 1 + sim.cities["specialists"][cities].sum(axis=1) == sim.cities["size"][cities]).all()
    assert workers.sum() == workers[cities].sum()
    assert (sim.cities["moods"][cities] >= 0).all() and (sim.players["gold"] >= 0).all()
    assert (np.bincount(sim.cities["owner"][cities], minlength=len(sim.players)) == sim.players["n_cities"]).all()
    placed = [unit for tile in np.flatnonzero(sim.tiles["first_unit"] != NOBODY) for unit in sim.units_on(tile)]
    assert sorted(placed) == units.tolist()
    assert (sim.tiles["occupant"][sim.units["tile"][units]] == sim.units["owner"][units]).all()
    homed = units[sim.units["home"][units] != NOBODY]
    assert sorted(unit for city in cities for unit in sim.supported_by(city)) == homed.tolist()
    assert (sim.cities["owner"][sim.units["home"][homed]] == sim.units["owner"][homed]).all()


def shake(match, rng):
    """Give a few random actors a random option each, which must be accepted."""
    actors = match.actors()
    for index in rng.integers(len(actors), size=4):
        types, targets = match.options(actors[index])
        if len(types):
            choice = rng.choice(np.flatnonzero(types == rng.choice(np.unique(types))))
            assert match.act(Action(int(types[choice]), actors[index], int(targets[choice])))


@pytest.mark.parametrize("topology", ["wrapx", "wrapx|wrapy|iso|hex"])
def test_the_books_balance_through_war_and_random_orders(bundled, topology):
    settings = {"players": 3, "xsize": 16, "ysize": 20, "topology": topology, "techlevel": 25, "gold": 900}
    match, rng = bundled.simulate(1, 110, settings), np.random.default_rng(0)
    for _ in playing(match, Instructor, Warlike):
        if match.turn > 40:
            shake(match.rivals()[0], rng)
        check_books(match.sim)
    assert match.sim.players["units_killed"].sum() > 5


@pytest.mark.parametrize("name", ["alien", "civ1", "civ2", "civ2civ3", "experimental", "multiplayer", "sandbox"])
def test_the_instructor_founds_a_nation_on_any_ruleset(freeciv_data, name):
    if not (freeciv_data / name).is_dir():
        pytest.skip(f"this version of Freeciv has no {name}")
    match = Freeciv(freeciv_data / name, {}).simulate(0, 70, {"players": 1})
    list(playing(match, Instructor))
    check_books(match.sim)
    assert match.stats()["cities"] >= 3 and match.stats()["techs"] >= 3


def test_the_instructor_plays_in_the_range_of_the_built_in_ai(classic):
    match = classic.simulate(0, 100, {})
    list(playing(match, Instructor))
    assert match.turn == 100
    assert all(109 <= view.score <= 195 for view in (match, *match.rivals()))
    assert match.outcome == ("win" if match.score > match.stats()["opponent_score"] else "loss")


def test_the_warlike_script_conquers_a_player_that_does_not_defend_itself(bundled):
    match = bundled.simulate(0, 200, {"xsize": 20, "ysize": 20})
    players = seat(match, 0, PlayerSpec(Warlike, None, {}), PlayerSpec(Legal, None, {}))
    rival = match.rivals()[0].sim
    for unit in rival.units_of(1):
        rival.drop_unit(unit)
    rival.refresh(rival.add_city(1, rival.units["tile"][unit], 3))
    rival.cities["item"][0] = 0
    list(turns(players[:1]))
    assert match.outcome == "win" and match.turn < 200


def test_a_copy_goes_on_like_its_original_and_apart_from_it(bundled):
    match = bundled.simulate(2, 30, {})
    list(playing(match, Instructor))
    twin, before = match.sim.copy(), match.sim.cities["food_stock"].copy()
    for _ in range(10):
        turn.advance(twin)
    assert match.turn == 30 and (match.sim.cities["food_stock"] == before).all()
    for _ in range(10):
        match.advance()
    assert all((getattr(twin, kind) == getattr(match.sim, kind)).all() for kind in ("tiles", "cities", "units"))


def test_orders_for_others_pieces_and_for_nothing_are_refused(bundled):
    match = bundled.simulate(0, 10, {})
    foreign = int(match.sim.units_of(1)[0])
    for kind, action in enumerate(match.domain.actions):
        for row in (foreign, -1, 10**6):
            assert not match.act(Action(kind, Entity(action.term.entity, row), 0))
        assert not action.target or not match.act(Action(kind, Entity(action.term.entity, 0), 10**6))
    assert not match.history
