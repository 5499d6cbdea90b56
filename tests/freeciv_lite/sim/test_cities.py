"""Cities, against the real server's figures and the rules of classic."""

import gzip
import json

import pytest

from freeciv_lite.sim import cities
from freeciv_lite.sim.staging import Stage
from freeciv_lite.sim.state import FOOD, GOLD, LUXURY, NOBODY, SHIELD


@pytest.mark.parametrize("name", ["classic", "civ2civ3"])
def test_every_output_equals_the_servers(name, shared, freeciv_3_0_data, request):
    stage = Stage(request.getfixturevalue(name).ruleset)
    with gzip.open(shared / "freeciv" / f"city_yields_{name}.jsonl.gz", "rt") as lines:
        for city in map(json.loads, list(lines)[::4]):
            assert stage.outputs(city["input"]) == city["output"]


def test_the_first_city_gets_the_palace_and_a_road(grass):
    first, second = grass.unit("Settlers", 5, 5), grass.unit("Settlers", 9, 5)
    assert grass.order("FOUND_CITY", first, place=(5, 5)) and grass.order("FOUND_CITY", second, place=(9, 5))
    assert grass.sim.cities["has"][:2, grass.id("buildings", "Palace")].tolist() == [True, False]
    assert grass.sim.tiles[grass.at(9, 5)]["extras"][grass.id("extras", "Road")]
    assert not len(grass.sim.units_of())


@pytest.mark.parametrize(("least", "x", "allowed"), [(2, 6, False), (2, 7, True), (3, 7, False), (3, 8, True)])
def test_cities_keep_their_distance(field, classic, least, x, allowed):
    land = field(classic, "Grassland", citymindist=least)
    land.city(5, 5)
    assert land.order("FOUND_CITY", land.unit("Settlers", x, 6), place=(x, 6)) == allowed


def test_no_city_is_founded_on_foreign_land(grass):
    grass.city(5, 5, player=1)
    assert not grass.order("FOUND_CITY", grass.unit("Settlers", 8, 5), place=(8, 5))


@pytest.mark.parametrize(("buildings", "kept"), [((), 0), (("Granary",), 15)])
def test_a_full_granary_grows_the_city(grass, buildings, kept):
    city = grass.sim.cities[grass.city(5, 5, buildings=buildings)]
    grass.advance(9)
    assert (city["size"], city["food_stock"]) == (1, 18)
    grass.advance()
    assert (city["size"], city["food_stock"]) == (2, kept)


def test_a_city_stops_at_its_size_limit(grass):
    city = grass.sim.cities[grass.city(5, 5, size=8)]
    city["food_stock"] = 200
    grass.advance()
    assert (city["size"], city["food_stock"]) == (8, 90)


def test_famine_takes_a_unit_that_eats_before_a_citizen(field, classic):
    desert = field(classic, "Desert")
    city = desert.city(5, 5, size=2)
    settler = desert.unit("Settlers", 5, 5, home=city)
    desert.advance()
    assert (desert.sim.cities[city]["size"], desert.sim.units[settler]["alive"]) == (2, False)
    desert.advance()
    assert desert.sim.cities[city]["size"] == 1


def test_settlers_cost_a_citizen_and_wait_for_one(grass):
    row = grass.city(5, 5)
    grass.order("BUILD_UNIT", row, "Settlers")
    grass.sim.cities[row]["shield_stock"] = 40
    grass.advance(10)
    assert not len(grass.sim.units_of())
    grass.advance()
    assert (grass.sim.cities[row]["size"], len(grass.sim.units_of())) == (1, 1)


@pytest.mark.parametrize(
    ("verb", "item", "stock", "gold"),
    [
        ("BUILD_UNIT", "Settlers", 10, 105),
        ("BUILD_UNIT", "Settlers", 0, 320),
        ("BUILD", "Barracks", 10, 40),
        ("BUILD", "Colossus", 10, 360),
    ],
)
def test_buying_costs_what_the_server_asks(grass, verb, item, stock, gold):
    grass.teach("Bronze Working")
    city = grass.city(5, 5)
    grass.order(verb, city, item)
    grass.sim.cities[city]["shield_stock"] = stock
    assert cities.buy_cost(grass.sim, city) == gold


def test_a_purchase_is_finished_next_turn_and_not_made_in_a_new_city(grass):
    city = grass.city(5, 5)
    grass.sim.players[0]["gold"] = 500
    grass.order("BUILD", city, "Barracks")
    assert not grass.order("BUY", city)
    grass.advance()
    assert grass.order("BUY", city) and not grass.order("BUILD_UNIT", city, "Warriors")
    grass.advance()
    assert grass.sim.cities[city]["has"][grass.id("buildings", "Barracks")]


def test_changing_from_a_building_to_a_unit_halves_the_shields_until_changed_back(grass):
    city = grass.city(5, 5)
    grass.order("BUILD", city, "Barracks")
    grass.advance(8)
    grass.order("BUILD_UNIT", city, "Settlers")
    assert grass.sim.cities[city]["shield_stock"] == 4
    grass.order("BUILD", city, "Barracks")
    assert grass.sim.cities[city]["shield_stock"] == 8


def test_a_great_wonder_is_built_once_in_the_world(grass):
    grass.teach("Bronze Working")
    grass.city(15, 15, player=1, buildings=["Colossus"])
    assert not grass.order("BUILD", grass.city(5, 5), "Colossus")
    assert grass.sim.score(1) == 1 + 5


def grown_without_a_governor(field, city):
    field.sim.cities[city]["governed"] = False
    cities.resize(field.sim, city, 1)
    return field.sim.cities[city]


def test_of_two_specialists_that_are_worth_the_same_the_server_takes_the_taxman(grass):
    row = grass.city(5, 5)
    grass.sim.tiles["owner"] = 1  # so that there is no tile to work
    city = grown_without_a_governor(grass, row)
    assert city["specialists"][grass.id("specialists", "taxman")] == 2


def test_the_server_lets_a_city_go_hungry_rather_than_riot(field, classic):
    forest = field(classic, "Forest")
    forest.paint("Grassland", (5, 5))
    forest.sim.players[0]["n_cities"] = 35  # so that only one citizen is content
    city = grown_without_a_governor(forest, forest.city(5, 5))
    assert (city["disorder"], city["surplus"][FOOD]) == (False, -1)


def test_the_governor_hires_just_enough_entertainers(grass):
    city = grass.sim.cities[grass.city(5, 5, size=5)]
    assert (city["disorder"], city["n_specialists"]) == (False, 1)


def test_a_city_of_one_riots_rather_than_starve(grass):
    grass.paint("Desert", (5, 5))
    row = grass.city(5, 5)
    grass.sim.players[0]["n_cities"] = 100  # far past the size of empire that keeps anyone content
    grass.advance(3)
    assert grass.sim.cities[row]["alive"] and grass.sim.cities[row]["disorder"]


def test_a_city_whose_citizens_are_placed_by_hand_can_riot(grass):
    row = grass.city(5, 5, size=5)
    x, y = divmod(cities.free_tiles(grass.sim, row)[0], 24)[::-1]
    assert grass.order("WORK", row, place=(x, y))
    grass.advance()
    city = grass.sim.cities[row]
    assert city["disorder"] and city["surplus"][FOOD] == city["surplus"][SHIELD] == 0
    assert "disorder began" in [event.name for event in grass.seats[0].events()]


def test_a_celebrating_republic_grows_each_turn(grass):
    grass.lay("Road", *((x, y) for x in range(3, 8) for y in range(3, 8)))
    city = grass.sim.cities[grass.city(5, 5, size=3)]
    grass.sim.players[0]["government"] = grass.id("governments", "Republic")
    grass.sim.players[0]["rates"][GOLD:] = 20, 80, 0
    grass.sim.review(0)
    assert city["production"][LUXURY] >= 4
    grass.advance(3)
    assert city["size"] == 5


def test_plague_strikes_a_large_city_at_the_rulesets_rate(field, civ2civ3):
    land = field(civ2civ3, "Grassland")
    small, large = land.city(5, 5, size=5), land.city(15, 5, size=8)
    land.sim.cities["item"][[small, large]] = land.sim.tables.n_units + land.id("buildings", "Coinage")
    struck = []
    for _ in range(600):
        land.sim.cities["size"][[small, large]], land.sim.cities["food_stock"][[small, large]] = (5, 8), 10
        land.sim.players[0]["knows"] = False
        land.advance()
        struck += [event.entity.id for event in land.seats[0].events() if event.name == "city shrank"]
    assert set(struck) == {large} and 5 <= len(struck) <= 28  # 2.5% a turn at three citizens over the least size


def test_debt_sells_a_building(grass):
    city = grass.city(5, 5, buildings=["Barracks"])
    grass.sim.players[0]["gold"] = 0
    grass.advance()
    assert not grass.sim.cities[city]["has"][grass.id("buildings", "Barracks")]
    assert grass.sim.players[0]["gold"] == 30


def test_a_caravan_opens_a_route_between_distant_cities(grass):
    home, near, far = grass.city(2, 5, size=4), grass.city(6, 5), grass.city(13, 5, size=4)
    assert not grass.order("TRADE", grass.unit("Caravan", 6, 5, home=home), place=(6, 5))
    assert grass.order("TRADE", grass.unit("Caravan", 13, 5, home=home), place=(13, 5))
    assert grass.sim.cities["route_trade"][[home, near, far]].tolist() == [1, 0, 1]  # (14 + 4 + 4) // 12
    cities.destroy(grass.sim, far)
    assert grass.sim.cities[home]["route_trade"] == 0 and grass.sim.cities[home]["partners"].max() == NOBODY
