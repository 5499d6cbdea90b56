"""How much `review` finds, and whether its verdicts are right.

    python benchmarks/review.py faults GVGAI_GAMES     # plants faults in rulesets and games, and looks for each
    python benchmarks/review.py unchanged GVGAI_GAMES  # prints every finding on the games as they are, to be read
    python benchmarks/review.py levels GVGAI_GAMES     # verdicts on the levels, and on copies with the way sealed

GVGAI_GAMES is a folder with GVGAI's `gridphysics` and `contphysics`. Rulesets are judged by their stated influences
alone, so that none has to be learned.
"""

import random
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from freeciv_lite.game import Freeciv
from freeciv_lite.review import FreecivCritic
from freeciv_lite.ruleset.model import Place
from freeciv_lite.ruleset.paths import find_ruleset
from goalwright import Agent
from gvgp_games.vgdl.game import VgdlGame
from gvgp_games.vgdl.review.critic import VgdlCritic
from reasoner.game import Knowledge
from reasoner.lattice.structure import Lattice
from reasoner.model import Model
from reasoner.review.findings import Finding, ranked

LENIENT = {"slips": "tolerate"}  # a changed copy of a published game is not forgiven its slips otherwise
SEALED = 100
RULESETS = ("civ1", "civ2", "civ2civ3", "multiplayer", "experimental", "sandbox")


class Fault(NamedTuple):
    kind: str
    subject: str  # a part of the finding's
    place: Place  # the line to change, which is the line to report
    text: str  # its new text


def findings(path: Path) -> list[Finding]:
    game = Freeciv(path, {}) if path.is_dir() else VgdlGame(path, LENIENT)
    knowledge = Knowledge(Model(game.domain.stated), Lattice((), (), ()))
    critic = FreecivCritic(game, knowledge) if isinstance(game, Freeciv) else VgdlCritic(game, knowledge)
    return ranked(critic.findings())


def games_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*physics/*.txt") if not re.search("lvl|_ggame", file.stem))


def line_at(place: Place) -> str:
    return place.file.read_text().split("\n")[place.line - 1]


def ruleset_faults(path: Path, rng: random.Random) -> Iterator[Fault]:
    """Yield one fault of each sort."""
    rules = Freeciv(path, {}).ruleset
    tech = rng.choice([one for one in rules.techs if one.researchable])
    yield Fault("unreachable", tech.name, tech.place_of("req1"), 'req1 = "Never"')
    soldiers = [one for one in rules.units if one.buildable and 0 < one.attack < 20]
    unit, key = rng.choice(soldiers), rng.choice(["attack", "defense"])
    yield Fault("dominant", unit.name, unit.place_of(key), f"{key} = {rng.randint(60, 120)}")
    building = rng.choice([one for one in rules.buildings if one.genus == "improvement"])
    yield Fault("dominant", building.name, building.place_of("build_cost"), f"build_cost = {rng.randint(1, 3)}")
    unit = rng.choice(soldiers)
    yield Fault("never-chosen", unit.name, unit.place_of("build_cost"), f"build_cost = {rng.randint(1500, 3000)}")
    effect = rng.choice([one for one in rules.effects if not one.implicit and one.reqs])
    row = line_at(effect.reqs[0].place)
    if effect.reqs[0].present:
        cells = row.split(",")[:3]
        clash = Place(effect.reqs[0].place.file, effect.reqs[0].place.line)
        header = line_at(Place(clash.file, clash.line - 1))
        if "present" in header and "survives" not in header and "quiet" not in header:
            yield Fault("dead-rule", effect.name.strip("[]"), clash, f"{row}\n{','.join(cells)}, FALSE")


def game_faults(path: Path, rng: random.Random) -> Iterator[Fault]:
    """Yield one fault of each sort that the game allows."""
    rules = VgdlGame(path, LENIENT).description
    avatar = next(name for name, sprite in rules.sprites.items() if sprite.is_avatar and sprite.line)
    last = max((one for one in rules.sprites.values() if one.line and not one.ancestors), key=lambda one: one.line or 0)
    place = Place(path, last.line or 0)
    indent = re.match(r"\s*", line_at(place))[0]  # type: ignore[index]
    yield Fault("unreachable", "wraith", place, f"{indent}wraith > RandomNPC\n{line_at(place)}")
    ending = rng.choice(rules.terminations)
    place = Place(path, ending.line)
    indent = re.match(r"\s*", line_at(place))[0]  # type: ignore[index]
    yield Fault("dead-rule", "Timeout", place, f"{indent}Timeout limit={rng.randint(3000, 9000)}\n{line_at(place)}")
    for rule in rng.sample(rules.interactions, len(rules.interactions)):
        place = Place(path, rule.line)
        row = line_at(place).partition("#")[0].rstrip()
        if rule.effect == "stepBack" and avatar in rules.family(rule.first) and rule.second == "wall":
            yield Fault("dominant", rule.first, place, f"{row} scoreChange={rng.randint(1, 5)}")
        elif rule.effect == "killIfOtherHasMore":
            yield Fault("dead-rule", rule.first, place, re.sub(r"limit=\d+", "limit=5000", row))


def copied(path: Path, folder: Path) -> Path:
    if path.is_dir():
        return Path(shutil.copytree(path, folder / path.name))
    for file in (path, *path.parent.glob(f"{path.stem}_lvl*")):
        shutil.copy(file, folder)
    return folder / path.name


def is_found(path: Path, plant: Callable[[Path, random.Random], Iterator[Fault]], rng: random.Random) -> bool:
    with TemporaryDirectory() as folder:
        copy = copied(path, Path(folder))
        fault = rng.choice(list(plant(copy, rng)))
        lines = fault.place.file.read_text().split("\n")
        lines[fault.place.line - 1] = fault.text
        fault.place.file.write_text("\n".join(lines))
        line = fault.place.line + (fault.kind == "dead-rule" and path.is_dir())  # the row that was added
        wanted = (fault.kind, fault.place.file.name, line)
        hit = any(fault.subject in one.subject and (one.kind, one.file, one.line) == wanted for one in findings(copy))
    print("found " if hit else "MISSED", path.name, fault.kind, fault.subject, " ".join(fault.text.split()), sep=" | ")
    return hit


def sealed(path: Path, level: int, folder: Path) -> Path | None:
    """Return a copy of one level with walls all round the avatar, or None if it has no character for walls."""
    game = VgdlGame(path, LENIENT)
    rules, layout = game.description, game.layouts[level]
    wall = next((char for char, one in rules.mapping.items() if "wall" in one.sprites), None)
    starts = [(x, y) for name, x, y in layout.placements() if rules.sprites[name].is_avatar]
    if not (wall and len(starts) == 1):
        return None
    rows = [list(row) for row in path.with_name(layout.file.name).read_text().splitlines()]
    for y, row in enumerate(rows):
        for x in range(len(row)):
            if max(abs(x - starts[0][0]), abs(y - starts[0][1])) == 1:
                row[x] = wall
    shutil.copy(path, folder)
    (folder / layout.file.name).write_text("\n".join(map("".join, rows)))
    return folder / path.name


@click.group()
def main() -> None:
    pass


folder_argument = click.argument("folder", type=click.Path(exists=True, path_type=Path))


@main.command()
@folder_argument
@click.option("--count", default=40)
@click.option("--seed", default=0)
def faults(folder: Path, count: int, seed: int) -> None:
    rng, rulesets = random.Random(seed), [path for name in RULESETS if (path := find_ruleset(name))]
    hits = [is_found(rng.choice(rulesets), ruleset_faults, rng) for _ in range(count // 2)]
    hits += [is_found(path, game_faults, rng) for path in rng.sample(games_in(folder), count - count // 2)]
    print(f"{sum(hits)} of {count} found, with the right line")


@main.command()
@folder_argument
def unchanged(folder: Path) -> None:
    for path in (*filter(None, map(find_ruleset, RULESETS)), *games_in(folder)):
        for finding in findings(path):
            print(path.name, finding)


@main.command()
@folder_argument
@click.option("--sample", default=650, help="How many levels, drawn at random.")
@click.option("--only", type=click.Choice(["without chance", "others", "sealed"]), help="Judge only this group.")
@click.option("--seed", default=0)
@click.option("--budget", default=5000, help="The player's calls of the forward model a step.")
def levels(folder: Path, sample: int, only: str | None, seed: int, budget: int) -> None:
    """Count the verdicts. One is wrong if a solution does not replay, or the player wins an unwinnable level.

    Sealed copies are judged by proof alone.
    """
    every = [(path, level) for path in games_in(folder) for level in range(5)]
    counts, settings = Counter[tuple[str, str]](), LENIENT | {"budget_calls": budget}
    with TemporaryDirectory() as scratch, Agent(Path(scratch, "review.db")) as agent:

        def judge(group: str, path: Path, level: int) -> None:
            began, games = time.process_time(), 0 if group == "sealed" else 2
            (report,) = agent.review(path, games=games, levels=[level], settings=settings, workers=1).levels
            is_wrong = False
            if report.verdict == "winnable":
                (file := Path(scratch, "solution.txt")).write_text("\n".join(report.solution))
                is_wrong = agent.replay(path, file, level, report.seed, LENIENT)[-1]["outcome"] != "win"
            elif report.verdict == "unwinnable":
                is_wrong = agent.play(path, level=level, turns=100, settings=settings).outcome == "win"
            counts[group, "WRONG" if is_wrong else report.verdict] += 1
            first_line = str(report).partition("\n")[0]
            print(group, path.stem, f"{time.process_time() - began:.1f} s", "WRONG" * is_wrong, first_line, flush=True)

        for number, (path, level) in enumerate(random.Random(seed).sample(every, min(sample, len(every)))):
            critic = VgdlCritic(VgdlGame(path, LENIENT), Knowledge(Model(()), Lattice((), (), ())))
            group = "without chance" if critic.can_exhaust(level) else "others"
            if only in (None, group):
                judge(group, path, level)
            (copies := Path(scratch, str(number))).mkdir()
            if only in (None, "sealed") and number < SEALED and (copy := sealed(path, level, copies)):
                judge("sealed", copy, level)
    for (group, verdict), count in sorted(counts.items()):
        print(f"{group}: {count} {verdict}")


if __name__ == "__main__":
    main()
