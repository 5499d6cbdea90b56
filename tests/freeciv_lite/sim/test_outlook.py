"""What previews and samples show of staged nations: celebrations, governments, clearings and threats."""

import numpy as np
import pytest

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import City, Player
from freeciv_lite.sim.state import GOLD, LUXURY, NOBODY, SCIENCE
from reasoner.game import Options
from reasoner.goals.state import StateView
from reasoner.sample import Entity

ME = Entity("player", 0)


def shown(field, actor, order, term, target=NOBODY):
    match = field.seats[0]
    preview = match.preview(actor, Options(np.array([match.type_of[order]]), np.array([target])))
    return preview.changes[0, match.previewed.index(term)]


def govern(field, name, rates=(40, 0, 60)):
    record = field.sim.players[0]
    record["government"], record["rates"][[GOLD, LUXURY, SCIENCE]] = field.id("governments", name), rates
    field.sim.review(0)


@pytest.fixture
def port(field, classic):
    """A city of three on an islet, with what it needs to celebrate."""
    sea = field(classic, "Ocean")
    sea.paint("Grassland", (5, 5))
    sea.teach("The Republic", "Seafaring", "Ceremonial Burial", "Mysticism")
    city = sea.city(5, 5, 3, buildings=["Temple", "Harbour"])
    govern(sea, "Monarchy")
    return sea, city


def test_a_government_is_shown_with_the_citizens_that_celebrating_under_it_then_adds(port):
    sea, city = port
    promised = shown(sea, ME, Order(Verb.ADOPT, sea.id("governments", "Republic")), Player.CITIZENS)
    assert shown(sea, ME, Order(Verb.ADOPT, sea.id("governments", "Despotism")), Player.CITIZENS) == 0
    govern(sea, "Republic", (20, 80, 0))
    sea.seats[0].order(Verb.FAVOUR, city, 4)
    sea.advance(8)
    assert sea.sim.cities["size"][city] == 8 and promised == pytest.approx(0.6 * 5)


def test_no_celebration_is_shown_that_the_end_of_the_game_would_cut_off(port):
    sea, _ = port
    sea.seats[0].last_turn = sea.seats[0].turn + 4
    assert shown(sea, ME, Order(Verb.ADOPT, sea.id("governments", "Republic")), Player.CITIZENS) == 0


def test_a_building_is_shown_with_the_celebration_that_it_makes_longer(port):
    sea, city = port
    harbour = sea.id("buildings", "Harbour")
    sea.sim.set_building(city, harbour, stands=False)
    assert shown(sea, Entity("city", city), Order(Verb.BUILD, harbour), Player.CITIZENS) == 0
    govern(sea, "Republic")
    # It adds five citizens to the city as it is, and three to the city once it has grown.
    assert shown(sea, Entity("city", city), Order(Verb.BUILD, harbour), Player.CITIZENS) == pytest.approx(0.6 * 4)


def test_a_wonder_is_shown_as_the_other_cities_will_need_it(grass):
    grass.teach("Monotheism")
    builder, other = grass.city(5, 5), grass.city(12, 12, 4)
    assert not grass.sim.cities["n_specialists"][other]
    chapel = Order(Verb.BUILD, grass.id("buildings", "Michelangelo's Chapel"))
    assert shown(grass, Entity("city", builder), chapel, City.FOOD_SURPLUS) > 0
    assert grass.sim.cities["size"][[builder, other]].tolist() == [1, 4]


def test_research_is_timed_at_a_pace_that_it_could_have(port):
    sea, _ = port
    govern(sea, "Monarchy", (30, 70, 0))
    match = sea.seats[0]
    research = np.array([match.type_of[Order(Verb.RESEARCH, sea.id("techs", "Pottery"))]])
    assert match.preview(ME, Options(research, np.array([NOBODY]))).pace > 2


def test_clearing_a_swamp_is_shown_with_its_irrigation_and_the_time_for_both(field, classic):
    swamp = field(classic, "Swamp")
    swamp.paint("Ocean", (5, 3))
    swamp.city(5, 5)
    govern(swamp, "Monarchy")
    worker, cultivate = Entity("unit", swamp.unit("Workers", 5, 4)), Order(Verb.MAKE, len(swamp.ruleset.extras))
    gains = [shown(swamp, worker, cultivate, City.FOOD_SURPLUS, swamp.at(*place)) for place in [(5, 4), (5, 6)]]
    options = Options(np.array([swamp.seats[0].type_of[cultivate]]), np.array([swamp.at(5, 4)]))
    assert gains == [2, 1] and swamp.seats[0].preview(worker, options).turns[0] == 15 + 5


def test_an_enemy_threatens_the_nearest_city_in_full_and_those_behind_it_less(grass):
    for x in (5, 7):
        grass.city(x, 5)
    grass.unit("Legion", 4, 5, player=1)
    grass.sim.renew_sight()
    front, behind = StateView(grass.seats[0]).column(City.THREAT)
    assert front == 4 and 0 < behind < 1


def test_only_the_sites_near_my_cities_are_counted(field, classic):
    sea = field(classic, "Ocean")
    sea.paint("Grassland", (3, 3), (3, 7), (15, 15))
    sea.city(3, 3)
    assert StateView(sea.seats[0]).mine(Player.CITY_SITES) == 1
