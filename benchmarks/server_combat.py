"""Stage random fights on a real server, and compare each with the simulator's.

    FREECIV_SERVER=/opt/freeciv-3.2/freeciv-server python benchmarks/server_combat.py civ2civ3 --fights 200

Units, ranks, terrains, extras and a city are drawn at random. Compared are whether the attack is allowed, both
strengths as the server reports them, and the odds that it offers. The last line is the share that agree.
"""

import re
import tempfile
from contextlib import closing
from pathlib import Path

import click
import numpy as np

from freeciv_lite.domain.actions import Verb
from freeciv_lite.family import FAMILY, SETTINGS
from freeciv_lite.game import Freeciv
from freeciv_lite.real.orders import CERTAIN, UNKNOWN_CHANCE
from freeciv_lite.real.packets import Packet
from freeciv_lite.real.replica import ME
from freeciv_lite.real.savefile import open_save
from freeciv_lite.sim import combat, war
from freeciv_lite.sim.state import ACTIONS, NOBODY
from reasoner.settings import with_defaults

SCRIPT = "set revealmap START\nset fogofwar disabled\nset ec_max_size 20000\nset diplomacy DISABLED\n"
REPORT = re.compile(r"D:([\d.]+).*\[id:(\d+) [^\]]*A:([\d.]+)")  # as the defender's owner is told


def describe(sim, unit):
    record, ruleset = sim.units[unit], sim.ruleset
    tile = sim.tiles[record["tile"]]
    place = [ruleset.terrains[tile["terrain"]].name, *(ruleset.extras[e].name for e in np.flatnonzero(tile["extras"]))]
    place += ["city"] if tile["city"] != NOBODY else []
    return f"{ruleset.units[record['type']].name} of rank {record['veteran']} ({' '.join(place)})"


class Arena:
    """Two pairs of neighbouring tiles on a server's map: one in the field, and one before a city of the rival's."""

    def __init__(self, match, rng):
        self.match, self.rng, self.ruleset = match, rng, match.sim.ruleset
        self.me, self.rival = match.position.me, max(match.position.nations.keys() - {match.position.me})
        sim = match.sim
        taken = [unit.tile for unit in match.position.units.values()]
        land = np.flatnonzero(~sim.rules["terrains"]["no_cities"][sim.tiles["terrain"]])
        remote = land[np.argsort(-np.min([sim.distances(tile, land) for tile in taken], axis=0))]
        self.town = int(remote[0])
        self.field = int(remote[sim.distances(self.town, remote) > 6][0])
        self.lua(f"edit.create_city(find.player({self.rival}), find.tile({self.town}), 'Prize')")

    def lua(self, *statements):
        for statement in statements:
            self.match.session.server.command(f"lua {statement}")
        self.match.session.server.run("lua edit = edit", 60)
        self.match.session.connection.request(Packet.HEARTBEAT)
        self.match.replica.update(self.match.position)

    def pick(self, things):
        return things[self.rng.integers(len(things))]

    def landscape(self, tile, land):
        terrain = self.pick([each for each in self.ruleset.terrains if each.is_ocean != land and each.native_to])
        yield f"edit.change_terrain(find.tile({tile}), find.terrain('{terrain.name}'))"
        for extra in self.ruleset.extras:
            if (extra.defense_bonus or extra.base) and land:
                verb = "create_extra" if self.rng.random() < 0.25 else "remove_extra"
                yield f"edit.{verb}(find.tile({tile}), '{extra.name}')"

    def unit(self, player, tile, armed):
        """Create a unit that can be on a tile, and return its type and its rank."""
        sim = self.match.sim
        fitting = [
            each
            for each in self.ruleset.units
            if each.flags.isdisjoint({"gameloss", "coaststrict", "unique"})
            and (sim.rules["unit_types"][each.id]["attacks"] or not armed)
            if sim.tiles[tile]["city"] != NOBODY or combat.is_native(sim, sim.stand_in(ME, each.id, tile), tile)
        ]
        kind = self.pick(fitting)
        rank = int(self.rng.integers(len(kind.veteran_levels)))
        where = f"find.player({player}), find.tile({tile})"
        self.lua(f'edit.create_unit({where}, find.unit_type("{kind.name}"), {rank}, nil, -1)')
        return kind.id, rank

    def stage(self):
        """Set a fight up, and return the attacker's row, the tile, and a simulation in which a city hides nobody."""
        sim, there = self.match.sim, self.town if self.rng.random() < 0.4 else self.field
        here = int(sim.around[there, 1])
        clear = "for u in find.tile({}):units_iterate() do u:kill('editor', nil) break end"
        ashore = there == self.town or self.rng.random() < 0.8
        self.lua(*map(clear.format, (here, there) * 3))
        self.lua(*self.landscape(here, self.rng.random() < 0.8), *self.landscape(there, ashore))
        self.unit(self.me, here, armed=True)
        defenders = [self.unit(self.rival, there, armed=False) for _ in range(self.rng.integers(1, 3))]
        self.match.order(Verb.DECLARE_WAR, ME)
        whole = sim.copy()
        for guess in whole.units_on(there):
            whole.drop_unit(guess)
        for kind, rank in defenders:
            whole.add_unit(self.match.replica.players[self.rival], kind, there, veteran=rank)
        return sim.units_on(here)[0], there, whole

    def fight(self):
        """Stage a fight and have it. Return the attacker's number, a description, and our figures and the server's."""
        attacker, tile, sim = self.stage()
        names = [describe(sim, unit) for unit in (attacker, *sim.units_on(tile))]
        duel, number, messenger = war.duel(sim, attacker, tile), int(sim.units[attacker]["ident"]), self.match.messenger
        self.match.session.connection.request(Packet.ASK_ACTIONS, unit=number, tile=tile, detail=NOBODY)
        chances = messenger.latest[Packet.LEGAL_ACTIONS]["chances"]
        legal = (chances[each] for each in messenger.version.actions["attack"])
        least, most = next((chance for chance in legal if chance[1] or chance[0] == UNKNOWN_CHANCE), (0, 0))
        ours, theirs = {"allowed": tile in war.targets(sim, attacker)}, {"allowed": least + most > 0}
        if ours["allowed"] and "attack" in ACTIONS[duel.action]:  # nothing more is told of a capture or a bombardment
            ours["strengths"] = duel.attack, duel.defense
            if duel.rounds:  # nor of a fight that both survive, and the server's odds ignore a limit on the rounds
                theirs["strengths"] = ours["strengths"]
            elif 0 < least == most and sim.tiles[tile]["city"] == NOBODY:
                ours["odds"], theirs["odds"] = True, abs(duel.odds * CERTAIN - most) <= 1
        messenger.do(attacker, "attack", tile, tile)
        return number, names, ours, theirs

    def reports(self):
        """Return both strengths of each fight by the attacker's number, from the events that a savegame keeps."""
        server = self.match.session.server
        server.run("save fights", 60)
        server.run("save after", 60)  # which waits for the first to be written
        events = open_save(server.folder / "saves/fights.sav.gz")["event_cache"].rows("events")
        found = filter(None, (REPORT.search(re.sub(r"\[/?[lc]\b.*?\]", "", row.text("message"))) for row in events))
        return {int(each[2]): (round(10 * float(each[3])), round(10 * float(each[1]))) for each in found}


@click.command(help=__doc__)
@click.argument("name", default="classic")
@click.option("--fights", default=200)
@click.option("--seed", default=1)
def main(name, fights, seed):
    game = Freeciv(FAMILY.locate(Path(name)), {})
    with tempfile.TemporaryDirectory() as scratch:
        (script := Path(scratch) / "game.serv").write_text(SCRIPT)
        given = {"script": str(script), "saves": scratch, "patience": 60}
        with closing(game.start(0, seed, 20, with_defaults(given, SETTINGS))) as match:
            arena = Arena(match, np.random.default_rng(seed))
            results = [arena.fight() for _ in range(fights)]
            reports = arena.reports()
    equal = 0
    for number, names, ours, theirs in results:
        theirs |= {"strengths": reports[number]} if number in reports else {}
        equal += ours == theirs
        if ours != theirs:
            print(f"{names[0]} against {', '.join(names[1:])}: ours {ours}, the server's {theirs}")
    with_odds = sum("odds" in ours for _, _, ours, _ in results)
    print(f"{equal} of {fights} fights agree; the server told the strengths of {len(reports)}, the odds of {with_odds}")
    print(round(equal / fights, 4))


if __name__ == "__main__":
    main()
