"""Requirements as the simulator evaluates them, against each server's own answers for the cities of a saved game."""

import re
import shutil
from contextlib import closing
from itertools import product

from freeciv_lite.real.process import Command, ServerProcess
from freeciv_lite.real.replica import ME, Replica
from freeciv_lite.real.savegame import read_position
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.paths import find_ruleset
from freeciv_lite.ruleset.writing import write_ruleset
from freeciv_lite.sim.state import Effect

# Each is asked as present and as absent, and each of those is one bit of an effect that decides nothing here.
# MinTechs at range World cannot be asked: a server that loads a game forgets how many techs the world has.
CARRIERS = (
    "Performance",
    "National_Performance",
    "National_History",
    "History",
    "Conquest_Tech_Pct",
    "Combat_Rounds",
    "Attack_Bonus",
    "Health_Pct",
)
BITS = 16
ASKED = """
    Tech|Monarchy|Player Tech|Iron Working|Player Tech|Trade|World Tech|Railroad|World TechFlag|Bridge|Player
    Gov|Monarchy|Player Gov|Republic|Player MinTechs|12|Player MinTechs|18|Player
    Building|Palace|City Building|Temple|City Building|Palace|Continent Building|Palace|Player Building|Pyramids|World
    Building|Palace|TradeRoute Building|Temple|Local BuildingGenus|Improvement|Local
    MinSize|3|City MinSize|4|TradeRoute Age|40|City Age|99|Player Age|100|Player Age|3|Local MinYear|-100|World
    MinYear|500|World
    Terrain|Grassland|Here Terrain|Hills|Adjacent Terrain|Hills|CAdjacent Terrain|Mountains|City
    TerrainClass|Oceanic|Adjacent TerrainFlag|Starter|Here TerrainAlter|CanMine|Here TerrainAlter|CanIrrigate|Here
    Extra|River|Here Extra|Irrigation|CAdjacent Extra|Mine|City RoadFlag|River|Adjacent
    CityTile|Center|Here CityTile|Claimed|Adjacent MaxUnitsOnTile|0|Here MaxUnitsOnTile|1|Here
    MaxUnitsOnTile|0|CAdjacent
    DiplRel|War|Player DiplRel|Never met|Player DiplRel|War|Local UnitFlag|NonMil|Local MinVeteran|1|Local
    Specialist|scientist|Local Action|Attack|Local ServerSetting|killstack|World ServerSetting|migration|World
    Topology|Iso|World MinCulture|1|Player AI|Cheating|Player"""


def test_requirements_hold_where_the_servers_do(each_server, shared, tmp_path):
    classic = load_ruleset(find_ruleset("classic"))
    write_ruleset(classic, folder := tmp_path / "classic")
    asked = re.findall(r"(\w+)\|([^|]+)\|(\w+)", ASKED.replace("Here", "Tile" if classic.format == "3.2" else "Local"))
    questions = list(product(asked, (True, False)))
    stock = (folder / "effects.ruleset").read_text().split("\n[")
    effects = "\n[".join(part for part in stock if not any(f'"{kind}"' in part for kind in CARRIERS))
    for number, ((kind, name, reach), present) in enumerate(questions):
        effects += f"""
[effect_asking_{number}]
type = "{CARRIERS[number // BITS]}"
value = {1 << number % BITS}
reqs = {{ "type", "name", "range", "present"\n"{kind}", "{name}", "{reach}", {present} }}\n"""
    (folder / "effects.ruleset").write_text(effects)
    ruleset = load_ruleset(folder)

    server, save = ServerProcess(), shared / "freeciv/saves/classic_turn100.sav.gz"
    try:
        shutil.copyfile(save, server.folder / save.name)
        with closing(server.start(ruleset, [Command(f"load {save.name}")], 60)):
            position = read_position(save, ruleset, "0")
            sums = '.." "..'.join(f'effects.city_bonus(c, "{kind}")' for kind in CARRIERS)
            server.run(
                f'lua for c in find.player(0):cities_iterate() do log.error("%s", "answers "..c.id.." "..{sums}) end',
                60,
            )
            told = re.findall(r"answers (\d[-\d. ]+)", (server.folder / "console.log").read_text())
    finally:
        server.stop()

    replica, wrong = Replica(ruleset, position, governed=False), set()
    for city, *theirs in ([int(float(word)) for word in line.split()] for line in told):
        ours = [
            replica.sim.effect(Effect[kind.upper()], replica.sim.in_city(replica.cities[city])) for kind in CARRIERS
        ]
        wrong |= {each for k, each in enumerate(questions) if (ours[k // BITS] ^ theirs[k // BITS]) >> k % BITS & 1}
    assert len(told) == len(replica.sim.cities_of(ME)) > 5 and not wrong
