"""War, ships and victories on each server, in positions that the server's own editor sets up."""

from contextlib import closing
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from freeciv_lite.domain.actions import Verb
from freeciv_lite.family import SETTINGS
from freeciv_lite.game import Freeciv
from freeciv_lite.real.packets import Packet
from freeciv_lite.real.replica import ME
from freeciv_lite.ruleset.paths import find_ruleset
from freeciv_lite.sim.state import NOBODY
from freeciv_lite.sim.yields import complete_job
from reasoner.settings import with_defaults

game_at = cache(lambda folder: Freeciv(folder, {}))


class Stage:
    """A game on a map that everybody knows."""

    def __init__(self, folder, name, script="", **settings):
        (path := folder / "game.serv").write_text(f"set revealmap START\n{script}")
        given = {"script": str(path), "saves": str(folder), "patience": 60, **settings}
        self.match = game_at(find_ruleset(name)).start(0, 1, 20, with_defaults(given, SETTINGS))
        self.sim, self.position, self.close = self.match.sim, self.match.position, self.match.close
        self.me, self.rival = self.position.me, max(self.position.nations.keys() - {self.position.me})

    def console(self, line):
        self.match.session.server.run(line, 60)
        self.match.session.connection.request(Packet.HEARTBEAT)
        self.match.replica.update(self.position)

    def unit(self, name, tile, player=None):
        before, owner = set(self.position.units), f"find.player({self.me if player is None else player})"
        self.console(f"lua edit.create_unit({owner}, find.tile({tile}), find.unit_type('{name}'), 0, nil, -1)")
        return self.match.replica.units.get(max(self.position.units.keys() - before, default=None))

    def empty(self, ocean):
        """Return which tiles are land, or sea, and far from all units."""
        is_ocean = np.array([terrain.is_ocean for terrain in self.sim.ruleset.terrains])[self.position.map.terrain]
        rows = np.arange(len(is_ocean)) // self.position.map.width
        return (is_ocean == ocean) & (rows > 5) & (rows < 26) & ~self.position.map.seen

    def neighbours(self, tile, among):
        return [each for each in self.sim.around[tile, 1 : 1 + self.sim.rules["n_adjacent"]].tolist() if among[each]]

    def end(self):
        while self.match.outcome is None:
            self.match.advance()
        return self.match.outcome, self.match.stats().get("victory")


@pytest.mark.parametrize(("name", "militia"), [("riverlands", "Militia"), ("classic", "Warriors")])
def test_units_sail_land_attack_conquer_and_upgrade(each_server, tmp_path, name, militia):
    with closing(Stage(tmp_path, name, "set gold 500")) as stage:
        match, sim, land, sea = stage.match, stage.sim, stage.empty(ocean=False), stage.empty(ocean=True)
        types = {unit.name: unit for unit in sim.ruleset.units}
        weak = types[militia]
        strong = max(
            (u for u in types.values() if u.unit_class == weak.unit_class), key=lambda u: u.move_rate * u.attack
        )
        ferry = next(unit for unit in types.values() if "ferryboat" in unit.roles)

        port, bay, far, beach = next(
            (port, bay, far, beach)
            for bay in np.flatnonzero(sea).tolist()
            for port in stage.neighbours(bay, land)
            for far in stage.neighbours(bay, sea)
            for beach in stage.neighbours(far, land)
            if beach != port
        )
        ship, soldier = stage.unit(ferry.name, bay), stage.unit(strong.name, port)
        assert match.order(Verb.GO_TO, soldier, target=bay) and sim.units[soldier]["carrier"] == ship
        assert match.order(Verb.GO_TO, ship, target=far) and sim.units[soldier]["tile"] == far
        assert match.order(Verb.GO_TO, soldier, target=beach)
        assert (sim.units[soldier]["tile"], sim.units[soldier]["carrier"]) == (beach, NOBODY)

        site = next(tile for tile in np.flatnonzero(land)[::-1].tolist() if len(stage.neighbours(tile, land)) == 8)
        camp = stage.neighbours(site, land)[0]
        stage.console(f"lua edit.create_city(find.player({stage.rival}), find.tile({site}), 'Prize')")
        stage.unit("Workers", site, stage.rival)
        army = [stage.unit(strong.name, camp) for _ in range(4)]
        match.order(Verb.DECLARE_WAR, ME)
        while sim.tiles[site]["occupant"] != NOBODY:
            assert match.order(Verb.ATTACK, army.pop(), target=site)
        assert match.order(Verb.CONQUER, army[0], target=site) and sim.units[army[0]]["tile"] == site
        assert (match.stats()["units_killed"], len(sim.cities_of())) == (1, len(sim.cities_of(ME)))

        founder = next(unit for unit in sim.units_of(ME).tolist() if sim.type_of(unit)["founds"])
        home = int(sim.units[founder]["tile"])
        assert match.order(Verb.FOUND_CITY, founder, target=home)
        for req in sim.ruleset.units[weak.obsolete_by].reqs:
            stage.console(
                f"lua edit.give_tech(find.player({stage.me}), find.tech_type('{req.name}'), 0, false, 'test')"
            )
        recruit = stage.unit(weak.name, home)
        assert match.messenger.do(recruit, "upgrade", home, sim.cities[sim.tiles[home]["city"]]["ident"])
        assert sim.units[recruit]["type"] == weak.obsolete_by
        assert match.stats()["orders_rejected"] == 0


def test_an_attack_becomes_the_capture_that_the_rules_force(each_server, tmp_path):
    with closing(Stage(tmp_path, "civ2civ3")) as stage:
        land = stage.empty(ocean=False) & (
            stage.sim.rules["terrains"]["defense_bonus"][stage.sim.tiles["terrain"]] == 0
        )
        field = next(tile for tile in np.flatnonzero(land).tolist() if stage.neighbours(tile, land))
        stage.unit("Caravan", field, stage.rival)
        captor = stage.unit("Horsemen", stage.neighbours(field, land)[0])
        stage.match.order(Verb.DECLARE_WAR, ME)
        before = len(stage.sim.units_of(ME))
        assert stage.match.order(Verb.ATTACK, captor, target=field)
        assert (len(stage.sim.units_of(ME)), stage.match.stats()["units_killed"]) == (before + 1, 0)


def test_a_victory_is_the_servers_and_not_the_scores(each_server, tmp_path):
    with closing(Stage(tmp_path, "riverlands")) as stage:
        for _ in range(6):
            stage.match.advance()
        stage.console(f"lua find.player({stage.me}):victory()")
        assert stage.end() == ("win", "scenario")
        assert stage.match.score < stage.match.stats()["opponent_score"]


def test_a_surrender_is_a_loss(each_server, tmp_path):
    with closing(Stage(tmp_path, "riverlands")) as stage:
        stage.match.session.connection.request(Packet.CHAT, text="/surrender")
        assert stage.end() == ("loss", "conquest")


def test_a_team_wins_together_even_after_my_death(each_server, tmp_path):
    with closing(Stage(tmp_path, "riverlands", "set aifill 3\nteam AI*1 5\nteam AI*2 5")) as stage:
        mate = next(
            number for number, each in stage.position.nations.items() if each.relation == "team" and number != stage.me
        )
        kill = "lua for unit in find.player({}):units_iterate() do unit:kill('killed', nil) end"
        stage.console(kill.format(stage.me))
        assert stage.end() in {("win", "score"), ("loss", "score"), ("tie", None)}
        scores = stage.match.session.mirror.ending.scores
        assert stage.match.stats()["opponent_score"] == scores[stage.rival]
        assert (stage.match.outcome == "win") == (scores[mate] > scores[stage.rival])


def test_a_journey_over_railways_arrives(tmp_path, each_server):
    with closing(Stage(tmp_path, "classic")) as stage:
        lay = "edit.create_extra(t, 'Road') edit.create_extra(t, 'Railroad')"
        stage.console(f"lua for t in whole_map_iterate() do if t.terrain:class_name() == 'Land' then {lay} end end")
        unit = stage.unit("Explorer", int(np.flatnonzero(stage.empty(ocean=False))[0]))
        for goal in stage.sim.reachable(unit, 150)[0][30::40].tolist():
            assert stage.match.order(Verb.GO_TO, unit, target=goal) and stage.sim.units[unit]["tile"] == goal


def test_orders_that_cost_no_moves_are_bounded(tmp_path, monkeypatch, each_server):
    monkeypatch.setattr("freeciv_lite.real.orders.MOST_ORDERS", 40)
    with closing(Stage(tmp_path, "classic")) as stage:
        here = int(np.flatnonzero(stage.empty(ocean=False))[0])
        there = stage.neighbours(here, stage.empty(ocean=False))[0]
        for tile in (here, there):
            stage.console(f"lua edit.create_extra(find.tile({tile}), 'Railroad')")
        unit = stage.unit("Warriors", here)
        accepted = [stage.match.order(Verb.GO_TO, unit, target=tile) for tile in (there, here) * 30]
        assert accepted == [True] * 40 + [False] * 20


def test_a_spaceship_made_cheap_in_the_facts_is_built_launched_and_wins(each_server, tmp_path):
    rules = game_at(find_ruleset("classic")).rules
    parts = ("Space Structural", "Space Component", "Space Module")
    freed = {*parts, *(fact.subject for fact in rules.facts if fact.value == "Enable_Space")}
    facts = (
        replace(fact, value=1) if fact.subject in parts and fact.predicate == "build_cost" else fact
        for fact in rules.facts
        if not (fact.subject in freed and fact.predicate.startswith("requires"))
    )
    game = Freeciv.from_rules(replace(rules, facts=tuple(facts)), {})
    ids = {building.name: building.id for building in game.ruleset.buildings}
    with closing(
        game.start(0, 1, 30, with_defaults({"engine": "server", "saves": str(tmp_path), "patience": 60}, SETTINGS))
    ) as match:
        sim = match.sim
        settler = next(unit for unit in sim.units_of(ME) if sim.type_of(unit)["founds"])
        assert match.order(Verb.FOUND_CITY, settler, target=sim.units[settler]["tile"])
        for part in np.repeat(parts, (8, 2, 3)):
            assert not match.order(Verb.LAUNCH, ME) and match.order(Verb.BUILD, sim.cities_of(ME)[0], ids[part])
            match.advance()
        assert match.order(Verb.LAUNCH, ME)
        while match.outcome is None:
            match.advance()
        assert (match.outcome, match.stats()["victory"]) == ("win", "space") and match.score > 100


@pytest.mark.parametrize("name", ["riverlands", "classic"])
def test_cultivating_takes_as_long_and_leaves_the_same_land_as_on_the_simulator(each_server, tmp_path, name):
    with closing(Stage(tmp_path, name)) as stage:
        match, sim, cultivate = stage.match, stage.sim, len(stage.sim.ruleset.extras)
        rules = sim.rules["terrains"][sim.tiles["terrain"]]
        times = np.where(stage.empty(ocean=False), rules["job_time"][:, cultivate], 0)
        tile = int(np.lexsort((sim.tiles["resource"] == NOBODY, times, times == 0))[0])  # with a resource, if any has
        worker = stage.unit(sim.ruleset.units[sim.rules["unit_types"]["worker"].argmax()].name, tile)
        before = sim.tiles[tile].copy()
        complete_job(sim.world, cultivate, tile)
        expected, sim.tiles[tile] = sim.tiles[tile].copy(), before
        assert match.order(Verb.MAKE, worker, cultivate, tile)
        for _ in range(times[tile]):
            assert sim.tiles["terrain"][tile] == before["terrain"]
            match.advance()
        assert sim.tiles["terrain"][tile] == expected["terrain"] != before["terrain"]
        assert np.array_equal(sim.tiles["extras"][tile], expected["extras"])
