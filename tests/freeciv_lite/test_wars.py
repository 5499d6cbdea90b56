"""Which wars the reflective player begins in Freeciv, and on whom."""

import numpy as np
import pytest

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.sim import government
from reasoner.episode import turns
from reasoner.sample import Action, Entity
from tests.freeciv_lite.test_winning import CONQUEST, played, seated
from tests.lattices import learned

ISLANDS = {"players": 3, "startpos": "single", "landmass": 25}


def at_peace(basis, settings, *commands):
    """Return the players of a young game in which mine knows the whole map, and is at peace with both rivals."""
    players = seated(basis, 200, settings, *commands, seed=1)
    played(players, 20)
    sim = players[0].match.sim
    sim.cities["known"] |= 1
    sim.tiles["known"] |= 1
    sim.players["peace"][:3] = sim.players["met"][:3] = 0b110, 0b101, 0b011
    return players


def coveted(players):
    """Return the nations whose cities the campaigns give a worth, once those have been weighed again."""
    played(players, 9)
    sim, campaigns = players[0].match.sim, players[0].plans.campaigns
    return set(sim.cities["owner"][sim.tiles["city"][campaigns.contests.sites[campaigns.stakes.values > 0]]].tolist())


@pytest.mark.parametrize(("rival", "enemies"), [(1, [1]), (2, [2]), (None, [1, 2])])
def test_a_declaration_is_on_the_owner_of_the_city_that_it_names_or_else_on_all(rival, enemies):
    match = at_peace(learned(BUNDLED), {"players": 3})[0].match
    tile = int(match.sim.cities["tile"][match.sim.cities_of(rival)[0]]) if rival else -1
    declaration = Action(match.type_of[Order(Verb.DECLARE_WAR)], Entity("player", 0), tile)
    assert match.act(declaration) and government.enemies(match.sim, 0) == enemies
    assert not match.act(declaration)


def test_cities_overseas_are_worth_a_war_only_to_a_player_that_must_conquer():
    assert coveted(at_peace(learned(BUNDLED), ISLANDS)) == set()
    assert coveted(at_peace(learned(BUNDLED), ISLANDS, ["priority", CONQUEST, "10"])) == {1, 2}


def test_while_one_war_goes_on_no_other_nation_is_coveted():
    players = at_peace(learned(BUNDLED), {"players": 3})
    assert coveted(players) == {1, 2}
    sim = players[0].match.sim
    government.declare_war(sim, 0, int(sim.cities["tile"][sim.cities_of(2)[0]]))
    assert coveted(players) == {2}


def test_no_army_is_raised_for_a_war_that_the_senate_forbids(freeciv_data):
    players = at_peace(
        learned(freeciv_data / "classic"), {"players": 3}, ["forbid", "adopt Monarchy", "adopt Despotism"]
    )
    assert coveted(players)
    sim = players[0].match.sim
    sim.players[0]["government"] = next(each.id for each in sim.ruleset.governments if each.name == "Republic")
    sim.review(0)
    assert coveted(players) == set()


def test_a_campaign_breaks_one_peace_and_its_trace_names_the_city():
    players = at_peace(learned(BUNDLED), {"players": 3}, ["priority", CONQUEST, "10"])
    declared = (each for decisions in turns(players) for each in decisions if each.action.startswith("declare war"))
    assert next(declared).action.startswith("declare war for the city at (")
    played(players, 5)
    assert np.bitwise_count(players[0].match.sim.players[0]["peace"]) == 1
