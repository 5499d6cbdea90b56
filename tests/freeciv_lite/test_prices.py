"""What the reflective player makes of scarce sites, a thin treasury and lost units."""

import numpy as np
import pytest
from msgspec.structs import replace

from freeciv_lite.domain.terms import City, Player
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.sim import cities
from reasoner.domain import Influence, Source
from reasoner.episode import PlayerSpec, seat
from reasoner.game import Knowledge
from reasoner.goals.actions import Candidates
from reasoner.goals.attribution import Attribution
from reasoner.goals.prices import Offer, Use
from reasoner.goals.values import Demand
from reasoner.lattice.compile import compile_lattice
from reasoner.players.reflective import Reflective
from reasoner.sample import Entity
from tests.freeciv_lite.test_lattice_play import ALONE, action_of, after, play, soldiers_of
from tests.lattices import edited, learned

ME = Entity("player", 0)


def worth(player, term):
    values = player.valuation.values()
    return values.full[values.rows(player.valuation.now), player.network.index[term]]


def test_a_shortage_of_sites_makes_finding_one_worth_more_and_founding_a_city_no_less():
    basis = learned(BUNDLED)
    crowding = Influence("indirect", Player.CITIES, Player.CITY_SITES, -1, Source("demonstration", ""), magnitude=5)
    model = replace(basis.model, influences=(*basis.model.influences, crowding))
    knowledge = Knowledge(model, compile_lattice(basis.game.domain, model))
    (player,) = seat(basis.game.start(0, 7, 100, ALONE), 7, PlayerSpec(Reflective, knowledge, {}))
    list(player.play())
    solver, found = player.valuation.values().solver, []
    assert crowding in player.network.edges
    for demands in ([], [Demand(Player.CITY_SITES, 50, Player.CITIES)]):
        first = solver.values(20, {}, demands).full[0]
        found.append([first[player.network.index[term]] for term in (Player.KNOWN_TILES, Player.CITIES)])
    (tile, city), (scarce_tile, scarce_city) = found
    assert scarce_tile > tile + 1 and scarce_city == pytest.approx(city)


def test_a_price_is_traced_only_to_the_purchases_that_set_it():
    player = after(20)
    valuation, city = player.valuation, next(actor for actor in player.orders if actor.type == "city")
    usual = valuation.orders[city].offer
    poor, rich = (action_of(player.match, f"build {unit.name}") for unit in soldiers_of(player.match)[:2])
    offers = (usual._replace(action=action, amount=amount) for action, amount in ((poor, 30), (rich, 3)))
    for number, offer in enumerate(offers):
        valuation.record(City.SHIELD_STOCK, offer, replaces_all=not number)
    valuation.orders.clear()
    valuation.update({})
    parts = Attribution(valuation, valuation.values(), ME, {}).usual(City.SHIELD_STOCK)
    assert [part.goal for part in parts] == [player.actions.served[poor][0]]


def test_one_odd_purchase_moves_a_price_only_part_of_the_way():
    player = after(20)
    valuation, before = player.valuation, worth(player, City.SHIELD_STOCK)
    usual = next(order.offer for actor, order in valuation.orders.items() if actor.type == "city")
    odd = Offer(usual.turn, usual.amount, usual.action, tuple(Use.share(use, 1e-2) for use in usual.uses), usual.buyer)
    valuation.record(City.SHIELD_STOCK, odd, replaces_all=True)
    valuation.update({})
    assert 3 * valuation.rate(odd, valuation.values()) < worth(player, City.SHIELD_STOCK) < before


def test_research_keeps_a_price_while_no_tech_in_sight_would_pay():
    player = after(20)
    valuation, offer = player.valuation, player.orders[ME].offer
    valuation.record(Player.BULBS, offer._replace(amount=1e9, bonus=None), replaces_all=True)
    valuation.update({})
    assert worth(player, Player.BULBS) >= 0.2 * worth(player, City.SHIELD_STOCK) > 0


def test_that_price_of_research_follows_the_priority_of_techs():
    def least_price(priority):
        basis = learned(BUNDLED)
        player = after(20).revised(Knowledge(basis.model, edited(basis, ["priority", "player techs", priority])))
        player.valuation.record(Player.BULBS, player.orders[ME].offer._replace(amount=1e9, bonus=None), True)
        player.valuation.update({})
        return worth(player, Player.BULBS)

    assert least_price("0.1") < 0.3 * least_price("0.9")


@pytest.mark.parametrize(("gold", "is_refused"), [(5, True), (5000, False)])
def test_the_rates_are_not_shifted_so_that_buildings_must_be_sold(gold, is_refused):
    player = after(30)
    sim = player.match.sim
    costly = int((sim.rules["buildings"]["upkeep"] > 0).argmax())
    for city in sim.cities_of(0):
        sim.set_building(city, costly)
    sim.players["gold"][0], sim.players["rates"][0, 3:] = gold, (50, 0, 50)
    sim.review(0)
    player.state.forget()
    shift = Candidates(np.array([action_of(player.match, "shift tax to science")]), np.array([-1]), np.zeros(1))
    assert ("would soon run out" in player.rank(ME, shift).refusals.get(0, "")) == is_refused


@pytest.mark.parametrize("is_scrapped", [False, True])
def test_a_unit_is_worth_less_to_make_once_its_like_are_soon_lost_but_not_if_they_are_used_up(is_scrapped):
    player = after(12)
    match, attrition, sim = player.match, player.appraiser.attrition, player.match.sim
    city, (soldier, *_) = next(actor for actor in player.orders if actor.type == "city"), soldiers_of(player.match)
    build = Candidates(np.array([action_of(match, f"build {soldier.name}")]), np.array([-1]), np.zeros(1))
    before = player.appraise(city, build).gains[0]
    for _ in range(8):
        unit = sim.add_unit(0, soldier.id, sim.cities["tile"][city.id])
        player.state.forget()
        attrition.watch()
        sim.game["turn"] += 1
        if is_scrapped:
            assert match.order(match.orders[action_of(match, "disband")].verb, unit)
        else:
            cities.remove_unit(sim, unit, lost=True)
    sim.game["turn"] -= 8
    attrition._turn = match.turn
    player.state.forget()
    share = player.appraise(city, build).gains[0] / before
    assert before > 0 and (share == pytest.approx(1) if is_scrapped else share < 0.5)


def test_workers_clear_land_and_say_that_it_is_for_food():
    decisions = [each for each in play(learned(BUNDLED), Reflective, 80)[1] if each.action.startswith("cultivate")]
    assert decisions and any("food" in each.purpose for each in decisions)
