"""How much `review` finds, and whether its verdicts are right.

    python benchmarks/review.py faults GVGAI_GAMES     # plants faults in rulesets and games, and looks for each
    python benchmarks/review.py unchanged GVGAI_GAMES  # prints every finding on the games as they are, to be read
    python benchmarks/review.py changes GVGAI_GAMES    # changes one number, and prints what is said to differ
    python benchmarks/review.py levels GVGAI_GAMES     # verdicts on the levels
    python benchmarks/review.py sealed GVGAI_GAMES     # verdicts on copies with the way sealed

GVGAI_GAMES is a folder with GVGAI's `gridphysics` and `contphysics`. Faults are looked for in the rules alone.
"""

import random
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click
from planted_faults import LENIENT, Fault, exits, game_faults, plant, ruleset_faults, sealed_rows

from freeciv_lite.game import Freeciv
from freeciv_lite.review.critic import FreecivCritic
from freeciv_lite.ruleset.paths import find_ruleset
from goalwright import Agent
from goalwright.review.reviewing import EFFORT
from gvgp_games.vgdl.game import VgdlGame
from gvgp_games.vgdl.review.critic import VgdlCritic
from reasoner.game import Knowledge
from reasoner.lattice.structure import Lattice
from reasoner.model import Model
from reasoner.review.changes import consequences
from reasoner.review.findings import Finding, found, ranked

RULESETS = ("classic", "civ1", "civ2", "civ2civ3", "multiplayer", "experimental", "sandbox", "alien")
NUMBER = re.compile(r"(?m)^[^#;\n]*?\b(?:build_cost|attack|upkeep|value|food|scoreChange|limit|cooldown)\s*=\s*(\d+)\b")
NOTHING_LEARNED = Knowledge(Model(()), Lattice((), (), ()))


def game_at(path: Path) -> Freeciv | VgdlGame:
    return Freeciv(path, {}) if path.is_dir() else VgdlGame(path, LENIENT)


def findings(path: Path) -> list[Finding]:
    game = game_at(path)
    if isinstance(game, Freeciv):
        return ranked(FreecivCritic(game, NOTHING_LEARNED).findings())
    critic = VgdlCritic(game, NOTHING_LEARNED)
    proofs = ((level, why) for level in game.levels if (why := critic.obstacle(level)))
    return ranked(
        [*critic.findings(), *(found("unreachable", f"level {level}", why.text, why) for level, why in proofs)]
    )


def games_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*physics/*.txt") if not re.search("lvl|_ggame", file.stem))


def copied(path: Path, folder: Path) -> Path:
    if path.is_dir():
        return Path(shutil.copytree(path, folder / path.name))
    for file in (path, *path.parent.glob(f"{path.stem}_lvl*")):
        shutil.copy(file, folder)
    return folder / path.name


def is_found(
    path: Path, faults: Callable[[Path, random.Random], Iterator[Fault]], used: Counter[str], rng: random.Random
) -> bool | None:
    """Plant a fault of the sort used least so far, and tell whether a new finding has its kind and line."""
    with TemporaryDirectory() as folder:
        copy = copied(path, Path(folder))
        before, choices = {(one.kind, one.subject) for one in findings(copy)}, list(faults(copy, rng))
        if not choices:
            return None
        fault = min(rng.sample(choices, len(choices)), key=lambda one: used[one.sort])
        used[fault.sort] += 1
        plant(fault)
        wanted = {(fault.kind, place.file.name, place.line) for place in fault.lines or fault.edits}
        new = [one for one in findings(copy) if (one.kind, one.subject) not in before]
    hit = next((one for one in new if (one.kind, one.file, one.line) in wanted), None)
    edits = " ".join(" ".join(fault.edits.values()).split())
    print(
        "found " if hit else "MISSED",
        path.name,
        fault.sort,
        hit or f"{edits}; got {list(map(str, new[:2]))}",
        sep=" | ",
    )
    return hit is not None


def judged(agent: Agent, path: Path, levels: list[int], games: int, effort: float) -> Iterator[tuple[int, str]]:
    """Yield each level's verdict, or WRONG if its solution does not replay or the player wins an unwinnable one."""
    began = time.process_time()
    review = agent.review(path, games=games, levels=levels, settings=LENIENT, workers=1, effort=effort)
    print(f"{path.stem}: {time.process_time() - began:.1f} s", flush=True)
    for report in review.levels:
        is_wrong = False
        if report.verdict == "winnable":
            with TemporaryDirectory() as folder:
                (file := Path(folder, "solution.txt")).write_text("\n".join(report.solution))
                is_wrong = agent.replay(path, file, report.level, report.seed, LENIENT)[-1]["outcome"] != "win"
        elif report.verdict == "unwinnable":
            settings = LENIENT | {"budget_calls": 200}
            is_wrong = agent.play(path, level=report.level, turns=200, settings=settings).outcome == "win"
        print(" ", "WRONG" * is_wrong, str(report).partition("\n")[0], flush=True)
        yield report.level, "WRONG" if is_wrong else report.verdict


def group_of(critic: VgdlCritic, level: int) -> str:
    return "with chance" if critic.has_chance(level) else "without chance"


def tabulate(counts: Counter[tuple[str, str]]) -> None:
    for (group, verdict), count in sorted(counts.items()):
        print(f"{group}: {count} {verdict}")


@click.group()
def main() -> None:
    pass


folder_argument = click.argument("folder", type=click.Path(exists=True, path_type=Path))


@main.command()
@folder_argument
@click.option("--count", default=40)
@click.option("--seed", default=0)
@click.option("--ruleset", "names", multiple=True, default=RULESETS, help="A name or a folder.")
def faults(folder: Path, count: int, seed: int, names: list[str]) -> None:
    rng, rulesets, used = random.Random(seed), [find_ruleset(name) or Path(name) for name in names], Counter[str]()
    hits = [is_found(rng.choice(rulesets), ruleset_faults, used, rng) for _ in range(count // 2)]
    games = games_in(folder)
    planted = (is_found(path, game_faults, used, rng) for path in rng.sample(games, len(games)))
    hits += islice((hit for hit in planted if hit is not None), count - len(hits))
    print(f"{hits.count(True)} of {len(hits)} found, with the right line")


@main.command()
@folder_argument
def unchanged(folder: Path) -> None:
    for path in (*filter(None, map(find_ruleset, RULESETS)), *games_in(folder)):
        for finding in findings(path):
            print(path.name, finding)


@main.command()
@folder_argument
@click.option("--count", default=40)
@click.option("--seed", default=0)
def changes(folder: Path, count: int, seed: int) -> None:
    rng, alone = random.Random(seed), 0
    rulesets = rng.choices(list(filter(None, map(find_ruleset, RULESETS))), k=count // 2)
    for path in (*rulesets, *rng.sample(games_in(folder), count - len(rulesets))):
        with TemporaryDirectory() as scratch:
            old = game_at(copy := copied(path, Path(scratch)))
            file = (
                copy / f"{rng.choice(['units', 'buildings', 'effects', 'terrain'])}.ruleset" if path.is_dir() else copy
            )
            number = rng.choice(list(NUMBER.finditer(text := file.read_text())))
            file.write_text(f"{text[: number.start(1)]}{int(number[1]) + 1}{text[number.end(1) :]}")
            new = game_at(copy)
        said = consequences(old, Model(old.domain.stated), new, Model(new.domain.stated))
        alone += len(said.rules) == 1
        print(path.name, " ".join(number[0].split()), *said.rules, *said.influences, *said.goals, sep=" | ")
    print(f"{alone} of {count} name one rule")


@main.command()
@folder_argument
@click.option("--only", type=click.Choice(["without chance", "with chance"]))
@click.option("--count", type=int, help="Judge only so many games, drawn by lot.")
@click.option("--seed", default=0)
@click.option("--effort", default=EFFORT)
def levels(folder: Path, only: str | None, count: int | None, seed: int, effort: float) -> None:
    counts, games, done = Counter[tuple[str, str]](), games_in(folder), 0
    with TemporaryDirectory() as scratch, Agent(Path(scratch, "review.db")) as agent:
        for path in random.Random(seed).sample(games, len(games)):
            if done == count:
                break
            critic = VgdlCritic(VgdlGame(path, LENIENT), NOTHING_LEARNED)
            if chosen := [level for level in critic.game.levels if only in (None, group_of(critic, level))]:
                counts.update(
                    (group_of(critic, level), verdict) for level, verdict in judged(agent, path, chosen, 2, effort)
                )
                done += 1
    tabulate(counts)


@main.command()
@folder_argument
@click.option("--count", default=100)
@click.option("--seed", default=0)
@click.option("--games", default=2, help="With 0, only proofs count.")
@click.option("--effort", default=EFFORT)
def sealed(folder: Path, count: int, seed: int, games: int, effort: float) -> None:
    """Put walls round an exit where the level has one, and else round the avatar."""
    every = [(path, level) for path in games_in(folder) for level in range(5)]
    counts, rng = Counter[tuple[str, str]](), random.Random(seed)
    with TemporaryDirectory() as scratch, Agent(Path(scratch, "review.db")) as agent:
        for path, level in rng.sample(every, len(every)):
            if counts.total() == count:
                break
            game, copy = VgdlGame(path, LENIENT), Path(mkdtemp(dir=scratch), path.name)
            layout = game.layouts[level]
            shutil.copy(path, copy)
            file = Path(shutil.copy(path.with_name(layout.file.name), copy.parent))
            starts = [(x, y) for name, x, y in layout.placements() if game.description.sprites[name].is_avatar]
            if edits := sealed_rows(game, layout, file, rng.choice(exits(game, layout) or starts)):
                plant(Fault("sealed", "unreachable", edits))
                group = group_of(VgdlCritic(VgdlGame(copy, LENIENT), NOTHING_LEARNED), level)
                counts.update((group, verdict) for _, verdict in judged(agent, copy, [level], games, effort))
    tabulate(counts)


if __name__ == "__main__":
    main()
