"""Make small random changes to the bundled ruleset; see that the main laws are still found, and play still good.

    python benchmarks/ruleset_changes.py [--first 100] [--count 30] [--no-play]

Each variant has two changes: to a number, a setting or an effect. The default player and the instructor then play the
same seed for 100 turns, against the instructor. No policies are fitted by practice.
"""

import random
import re
import shutil
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import click

from freeciv_lite.family import FAMILY, INSTRUCTOR
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.paths import BUNDLED
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.family import PlayerKind
from reasoner.game import Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.learning.induce import induce
from reasoner.model import Model
from reasoner.settings import with_defaults

# Each chain is of influences that the engine has, whatever the numbers. A "-" before a cause makes it negative.
MAIN_LAWS = (
    "tile food > city food > city food surplus > city food stock > city size > player citizens > player score",
    "tile shields > city shields > city shield surplus > city shield stock",
    "tile trade > city trade > city net trade > city science > player science > player bulbs > player techs",
    "city net trade > city gold > player income > player treasury",
    "city net trade > city luxury",
    "player science rate > city science",
    "player tax rate > city gold",
    "player luxury rate > city luxury",
    "-city food upkeep > city food surplus",
    "-city shield upkeep > city shield surplus",
    "-city corruption > city net trade",
    "-city gold upkeep > player income",
    "player techs > player score",
    "player wonders > player score",
    "unit found city > player cities > player citizens",
    "unit explore > player known tiles",
    "unit go to > tile reached",
    "city buy > city shield stock",
)
MAIN_GOALS = (
    *(f"maximize {term}" for term in ("tile food", "tile shields", "tile trade", "city science", "city gold")),
    *(f"maximize {term}" for term in ("city size", "player cities", "player known tiles")),
)
NUMBERS = {  # by file: the keys that may change, each with its least value
    "units": {"build_cost": 10, "pop_cost": 0, "uk_food": 0, "uk_shield": 0, "uk_gold": 0, "move_rate": 1, "attack": 0},
    "buildings": {"build_cost": 10, "upkeep": 0},
    "terrain": {"food": 0, "shield": 0, "trade": 0, "irrigation_food_incr": 0, "road_trade_incr_pct": 0},
    "game": {"happy_cost": 1, "granary_food_inc": 0, "base_tech_cost": 5, "min_city_center_trade": 0},
    "effects": {"value": 1},
}
NEW_EFFECTS = {"Output_Bonus": (25, 50), "Output_Add_Tile": (1,), "Output_Inc_Tile": (1,), "Output_Waste": (10, 20)}
NEEDS = (("Gov", "Chiefdom", "Player"), ("Gov", "Kingdom", "Player"), ("Building", "Temple", "City"))


def change(folder: Path, rng: random.Random) -> str:
    """Make one change to a ruleset, and say what it was."""
    kind = rng.choice([*NUMBERS, "setting", "new effect"])
    file = folder / f"{ {'setting': 'game', 'new effect': 'effects'}.get(kind, kind) }.ruleset"
    text = file.read_text()
    if kind in NUMBERS:
        line = rng.choice(list(re.finditer(rf"^({'|'.join(NUMBERS[kind])}) = (\d+)$", text, re.MULTILINE)))
        old, least = int(line[2]), NUMBERS[kind][line[1]]
        new = rng.choice([each for each in (old // 2, old + 1, old * 2, old - 1) if least <= each != old])
        file.write_text(f"{text[: line.start(2)]}{new}{text[line.end(2) :]}")
        return f"{re.findall(r'(?m)^.(.*)]$', text[: line.start()])[-1]} {line[1]} {old} to {new}"
    if kind == "setting":
        start, apart = rng.choice(["c", "cc", "ccw", "cwd", "ccwd", "cccwwx"]), rng.randint(2, 5)
        rows = f'"name", "value"\n"startunits", "{start}"\n"citymindist", {apart}'
        file.write_text(text.partition("\n[settings]")[0] + f"\n[settings]\nset = {{ {rows}\n}}\n")
        return f"startunits {start}, citymindist {apart}"
    effect = rng.choice(list(NEW_EFFECTS))
    value, output = rng.choice(NEW_EFFECTS[effect]), rng.choice(["Food", "Shield", "Trade"])
    needs = [("OutputType", output, "Local"), *rng.sample(NEEDS, rng.randint(0, 1))]
    rows = "\n".join(", ".join(f'"{word}"' for word in row) for row in [("type", "name", "range"), *needs])
    file.write_text(f'{text}\n[effect_new_{len(text)}]\ntype = "{effect}"\nvalue = {value}\nreqs = {{ {rows}\n}}\n')
    return f"{effect} {value} of {' under '.join(need[1] for need in needs)}"


def variant(folder: Path, seed: int) -> str:
    """Write a changed copy of the bundled ruleset, and say how it differs."""
    shutil.copytree(BUNDLED, folder)
    rng = random.Random(seed)
    return "; ".join(change(folder, rng) for _ in range(2))


def missing(game: Freeciv, model: Model) -> Iterator[str]:
    """Yield the main laws that a model lacks, and the main goals that its lattice lacks."""
    known = {(str(each.cause), str(each.effect), each.sign) for each in model.influences}
    for law in MAIN_LAWS:
        terms = law.removeprefix("-").split(" > ")
        for cause, effect in pairwise(terms):
            if (cause, effect, -1 if law.startswith("-") else 1) not in known:
                yield f"{cause} > {effect}"
    yield from (goal for goal in MAIN_GOALS if goal not in compile_lattice(game.domain, model).by_name)


def score(game: Freeciv, kind: PlayerKind, knowledge: Knowledge | None, seed: int) -> float:
    settings = with_defaults({}, (*FAMILY.settings, *kind.settings))
    match = game.start(0, seed, None, settings)
    me, rival = (PlayerSpec(resolve_name(each.player), knowledge, settings) for each in (kind, INSTRUCTOR))
    for _ in turns(seat(match, seed, me, rival)):
        pass
    return match.score


@click.command(help=__doc__)
@click.option("--first", default=100, help="The first variant's seed. Those under 100 were used in development.")
@click.option("--count", default=30)
@click.option("--play/--no-play", default=True)
def main(first: int, count: int, play: bool) -> None:
    whole, ratios = 0, []
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as scratch:
            changes = variant(folder := Path(scratch) / "variant", seed)
            game = Freeciv(folder, {})
        model = induce(game, Study(with_defaults({}, FAMILY.settings), lambda *_: None))
        lacking = list(missing(game, model))
        whole += not lacking
        line = f"{seed}: {changes}: " + (f"lacks {', '.join(lacking)}" if lacking else "all found")
        if play:
            knowledge = Knowledge(model, compile_lattice(game.domain, model))
            mine, scripted = (score(game, kind, knowledge, seed) for kind in (FAMILY.players[0], INSTRUCTOR))
            ratios.append(mine / scripted)
            line += f"; {mine:g} against the instructor's {scripted:g}"
        print(line, flush=True)
    print(f"the main laws and goals were found in {whole} of {count}")
    if ratios:
        print(f"under the instructor in {sum(each < 1 for each in ratios)}; the least ratio was {min(ratios):.2f}")


if __name__ == "__main__":
    main()
