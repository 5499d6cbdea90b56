"""Each kind of requirement, asked through an effect that nothing else gives."""

import pytest

from freeciv_lite.sim import cities
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.state import Effect
from kb.errors import InputError


@pytest.fixture
def asking(modded, field):
    """Return a field with a city for each player, and a function that tells whether a requirement holds in mine."""

    def stage(*rows, **settings):
        modded.effect("Performance", 1, *rows)
        land = field(modded.game(), "Meadow", **settings)
        land.mine, land.theirs = land.city(4, 4), land.city(16, 16, player=1)
        return land, lambda: land.sim.effect(Effect.PERFORMANCE, land.sim.in_city(land.mine)) == 1

    return stage


def test_a_building_flag_is_met_by_any_building_that_has_it(modded, asking):
    modded.set_format("+Freeciv-3.2-ruleset")
    modded.append("buildings", '[control]\nbuilding_flags = { "name"\n"Shrine" }')
    modded.replace("buildings", 'name = "Temple"', 'name = "Temple"\nflags = "Shrine"')
    land, holds = asking('"BuildingFlag", "Shrine", "City"')
    land.sim.set_building(land.theirs, land.id("buildings", "Temple"))
    assert not holds()
    land.sim.set_building(land.mine, land.id("buildings", "Temple"))
    assert holds()


def test_a_surviving_wonder_at_range_player_is_one_that_the_player_has_had(bundled, asking):
    wonder = next(each for each in bundled.ruleset.buildings if each.genus == "greatwonder")
    land, holds = asking(f'"Building", "{wonder.name}", "Player", TRUE, TRUE')
    land.sim.set_building(land.theirs, wonder.id)
    assert not holds()
    land.sim.set_building(land.mine, wonder.id)
    land.sim.set_building(land.mine, wonder.id, stands=False)
    assert holds()


@pytest.mark.parametrize(("reach", "met"), [("World", True), ("Player", False)])
def test_the_worlds_techs_are_those_of_all_players(asking, reach, met):
    land, holds = asking(f'"MinTechs", 2, "{reach}"')
    land.teach("Ritual")
    assert not holds()
    land.teach("Herding", player=1)
    assert holds() == met


@pytest.mark.parametrize(("survives", "met"), [("TRUE", True), ("FALSE", False)])
def test_a_tech_of_the_world_dies_with_its_last_owner_unless_it_survives(asking, survives, met):
    land, holds = asking(f'"Tech", "Law", "World", TRUE, {survives}')
    land.teach("Law", player=1)
    assert holds()
    cities.destroy(land.sim, land.theirs)
    land.advance()
    assert holds() == met


@pytest.mark.parametrize(
    ("name", "rows", "met"),
    [("killstack", (), True), ("killstack", ('"killstack", FALSE',), False), ("migration", ('"migration", 1',), True)],
)
def test_a_server_setting_is_the_rulesets_or_the_default(modded, asking, name, rows, met):
    modded.settings(*rows)
    assert asking(f'"ServerSetting", "{name}", "World"')[1]() == met


def test_a_player_is_at_war_once_it_has_met_somebody(asking):
    land, holds = asking('"DiplRel", "War", "Player"')
    assert not holds()
    land.unit("Militia", 5, 4, player=1)
    assert holds()
    land.order("MAKE_PEACE", 0), land.order("MAKE_PEACE", 1, player=1)
    assert not holds()


@pytest.mark.parametrize("row", ['"Age", 3, "City"', '"Age", 3, "Player"', '"MinCulture", 6, "City"'])
def test_age_and_culture_come_with_time(modded, asking, row):
    modded.effect("History", 2)
    land, holds = asking(row)
    land.advance(2)
    assert not holds()
    land.advance()
    assert holds()


@pytest.mark.parametrize("row", ['"Building", "Temple", "TradeRoute"', '"Terrain", "Hills", "TradeRoute"'])
def test_the_range_of_a_trade_route_takes_in_the_partner(asking, row):
    land, holds = asking(row)
    partner = land.city(15, 4, buildings=["Temple"])
    land.paint("Hills", (16, 4))
    assert not holds()
    cities.open_route(land.sim, land.mine, partner)
    assert holds()


@pytest.mark.parametrize(
    ("row", "met"), [('"MinLatitude", 650, "Local"', True), ('"MinLatitude", 660, "Local"', False)]
)
def test_latitude_falls_from_north_to_south(asking, row, met):
    assert asking(row)[1]() == met  # row 4 of 24 lies at 652


def test_a_requirement_about_what_is_not_in_question_fails_either_way(asking):
    assert not asking('"UnitFlag", "NonMil", "Local", FALSE')[1]()


def test_an_isometric_torus_needs_an_even_height():
    with pytest.raises(InputError, match="even ysize, not 31"):
        Setup(ysize=31, topology="wrapx|wrapy|iso")
    assert Setup(ysize=31, topology="wrapx|wrapy").ysize == 31
