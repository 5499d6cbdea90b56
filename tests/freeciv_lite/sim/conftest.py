import numpy as np
import pytest

from freeciv_lite.domain.actions import Verb
from freeciv_lite.game import Freeciv
from freeciv_lite.match import FreecivMatch
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.sim import cities
from freeciv_lite.sim.setup import Setup
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import NOBODY
from freeciv_lite.sim.tables import Tables

SIDE = 24


@pytest.fixture(scope="session")
def bundled():
    return Freeciv(BUNDLED, {})


@pytest.fixture(scope="session")
def classic(freeciv_data):
    return Freeciv(freeciv_data / "classic", {})


@pytest.fixture(scope="session")
def civ2civ3(freeciv_data):
    return Freeciv(freeciv_data / "civ2civ3", {})


class Field:
    """A known map of one terrain, on which a test puts pieces by name and by (x, y)."""

    def __init__(self, game, terrain, **settings):
        self.ruleset = game.ruleset
        setup = Setup.of(game.ruleset, {"xsize": SIDE, "ysize": SIDE, **settings})
        self.sim = Simulation(Tables(game.ruleset, setup))
        self.sim.tiles["terrain"], self.sim.tiles["known"] = self.id("terrains", terrain), 0b11
        self.seats = [FreecivMatch(game.domain, game.orders, self.sim, me, 1000) for me in (0, 1)]
        for player in (0, 1):
            self.sim.review(player)

    def id(self, kind, name):
        return next(each.id for each in getattr(self.ruleset, kind) if each.name == name)

    def at(self, x, y):
        return y * SIDE + x

    def paint(self, terrain, *places):
        for place in places:
            self.sim.tiles[self.at(*place)]["terrain"] = self.id("terrains", terrain)

    def lay(self, extra, *places):
        for place in places:
            self.sim.tiles[self.at(*place)]["extras"][self.id("extras", extra)] = True

    def teach(self, *techs, player=0):
        self.sim.players[player]["knows"][[self.id("techs", tech) for tech in techs]] = True
        self.sim.review(player)

    def unit(self, name, x, y, player=0, home=NOBODY, veteran=0):
        return self.sim.add_unit(player, self.id("units", name), self.at(x, y), home, veteran)

    def city(self, x, y, size=1, player=0, buildings=()):
        city = cities.found(self.sim, player, self.at(x, y), size)
        for building in buildings:
            self.sim.set_building(city, self.id("buildings", building))
        self.sim.review(player)
        return city

    def order(self, verb, row, name=None, place=None, player=0):
        kind = {"MAKE": "extras", "BUILD": "buildings", "BUILD_UNIT": "units", "RESEARCH": "techs"}
        id = NOBODY if name is None else self.id(kind.get(verb, "governments"), name)
        return self.seats[player].order(Verb[verb], row, id, self.at(*place) if place else NOBODY)

    def advance(self, turns=1):
        for _ in range(turns):
            self.seats[0].advance()

    def place_of(self, unit):
        return tuple(np.divmod(self.sim.units[unit]["tile"], SIDE))[::-1]


@pytest.fixture
def field():
    return Field


@pytest.fixture
def grass(classic):
    return Field(classic, "Grassland")
