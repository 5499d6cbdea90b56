"""Win rates of the arcade players on GVGAI's own games, beside the published ones.

python benchmarks/arcade.py TABLE... [--levels 0,1,2,3,4] [--ms 10 | --calls 1000] [--modes read,hidden,off,bare]

TABLE is thesis, grid, physics or physics-ms for the lattice player, or table-ii or thesis-players for the papers'.
TABLE practice counts the losses on level 4 with the rules hidden, with and without practice on levels 0 to 2. TABLE
others plays every game in `--folder`, such as RC_RL's. `--every N` takes every Nth game.
`--levels rotate` plays one level a game, the next for each game in turn from `--shift`.
Each episode is printed to stderr.
"""

import argparse
import csv
import resource
import sys
from hashlib import sha256
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from goalwright import Agent, InputError
from goalwright.experiments.tables import Table
from goalwright.papers import continuous_physics, goal_oriented_gvgp
from goalwright.papers.arcade import game_named, percent_won
from goalwright.papers.lab import Lab
from gvgp_games.vgdl.game import load

SHARED = Path(__file__).parents[2] / "shared" / "vgdl"
MODES = {
    "read": {},
    "hidden": {"rules": "hidden"},
    "off": {"lattice": False},
    "bare": {"lattice": False, "fields": False},
}
THESIS, PHYSICS = goal_oriented_gvgp.GAMES, tuple(continuous_physics.TABLE_II)
BUDGETS = {
    "thesis": {"budget_ms": 40},
    "grid": {"budget_ms": 10},
    "physics": {"budget_calls": 900},
    "physics-ms": {"budget_ms": 40},
    "others": {"budget_ms": 10},
}


def published(shared):
    """Return by game the win rates of the best agent and of MaastCTS2."""
    lines = (line for line in (shared / "published_winrates.tsv").read_text().splitlines() if not line.startswith("#"))
    return {row["game"]: (float(row["best"]), float(row["MaastCTS2"])) for row in csv.DictReader(lines, delimiter="\t")}


def set_aside(games):
    """Return the third that is never tuned on: of those outside the thesis's ten, the first by SHA-256 of the name."""
    others = sorted(set(games) - set(THESIS), key=lambda name: sha256(name.encode()).hexdigest())
    return sorted(others[: len(games) // 3])


def budget_of(table, options):
    if options.calls:
        return {"budget_calls": options.calls}
    return {"budget_ms": options.ms} if options.ms and "budget_ms" in BUDGETS[table] else BUDGETS[table]


def practice(lab, options):
    """Play level 4 under one seed without and with practice and, where either loses, with the rules read."""
    budget, games = budget_of("grid", options), list(published(options.shared))

    def loses(game, label, mode):
        episode = lab.agent.play(game_named(lab, game), level=4, seed=options.seed, settings=budget | MODES[mode])
        print("practice", label, game, episode.outcome, episode.steps, sep="\t", file=sys.stderr, flush=True)
        return episode.outcome != "win"

    lost = {}
    for game in games[:: options.every]:
        before = loses(game, "without", "hidden")
        lab.agent.learn(game_named(lab, game), practice=3, settings=MODES["hidden"])
        after = loses(game, "with", "hidden")
        read = (before or after) and loses(game, "read", "read")
        lost[game] = before, before and read, after, after and read
    groups = {"all": list(lost), "set aside": [game for game in set_aside(games) if game in lost]}
    rows = [
        [name, len(group), *(sum(lost[game][at] for game in group) for at in range(4))]
        for name, group in groups.items()
    ]
    columns = ["games", "number", "no practice", "and with rules read", "practice", "and with rules read"]
    return Table(f"losses on level 4 with the rules hidden and {budget}", columns, rows)


def others(lab, options):
    """Play the games of a folder, one level each: the next for each game in turn."""
    paths = [
        path for path in sorted(options.folder.glob("*.txt")) if "_lvl" not in path.stem and "_desc_" not in path.stem
    ]
    episodes = {mode: [] for mode in options.modes}
    for index, path in enumerate(paths[:: options.every]):
        for mode in options.modes:
            try:
                levels = load(path).levels
                settings = budget_of("others", options) | MODES[mode]
                level = levels[(index + options.shift) % len(levels)]
                episodes[mode].append(one := lab.agent.play(path, None, level, options.seed, None, settings))
                print(
                    "others", mode, path.stem, one.level, one.outcome, one.steps, sep="\t", file=sys.stderr, flush=True
                )
            except (InputError, ZeroDivisionError) as error:  # it does not load, or has no level
                print("others", mode, path.stem, "not played", error, sep="\t", file=sys.stderr, flush=True)
    rows = [[mode, len(played), percent_won(played)] for mode, played in episodes.items()]
    return Table(f"{options.folder.name}: % won with {budget_of('others', options)}", ["mode", "games", "won"], rows)


def play(lab, table, games, options):
    """Return the lattice player's episodes by mode and game."""
    budget, episodes = budget_of(table, options), {mode: {} for mode in options.modes}
    for index, game in enumerate(games):
        levels = [(index + options.shift) % 5] if options.levels == ["rotate"] else list(map(int, options.levels))
        for mode in options.modes:
            played = lab.run(game_named(lab, game), "lattice", [options.seed], levels, None, budget | MODES[mode])
            episodes[mode][game] = played
            for one in played:
                figures = one.level, one.outcome, one.steps, one.stats["calls"], one.stats["overruns"]
                print(table, mode, game, *figures, sep="\t", file=sys.stderr, flush=True)
    return budget, episodes


def win_rates(lab, table, options):
    rates = published(options.shared)
    games = {"thesis": THESIS, "grid": list(rates)}.get(table, PHYSICS)[:: 10 if options.quick else options.every]
    budget, episodes = play(lab, table, games, options)
    groups = {"all": games}
    if table == "grid" and len(games) == len(rates):
        aside = set_aside(games)
        groups |= {"set aside": aside, "tuned on": [game for game in games if game not in aside]}
    rows = []
    for name, group in groups.items():
        theirs = [mean(rates[game][at] for game in group) if group[0] in rates else None for at in (0, 1)]
        ours = [percent_won([one for game in group for one in episodes[mode][game]]) for mode in options.modes]
        rows.append([name, len(group), *theirs, *ours])
    every = [one for by_game in episodes.values() for played in by_game.values() for one in played]
    overruns, steps = sum(one.stats["overruns"] for one in every), sum(one.steps for one in every)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    note = f"{len(every)} episodes; {overruns} of {steps:,} steps overran ({overruns / steps:.3%}); peak {peak} MB"
    columns = ["games", "number", "best agent per game", "MaastCTS2", *options.modes]
    return Table(f"{table}: % won with {budget}, levels {','.join(options.levels)}", columns, rows, note)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", choices=[*BUDGETS, "practice", "table-ii", "thesis-players"])
    parser.add_argument("--levels", type=lambda text: text.split(","), default=list("01234"))
    parser.add_argument("--modes", type=lambda text: text.split(","), default=list(MODES))
    parser.add_argument("--ms", type=float, help="in place of a table's own time budget")
    parser.add_argument("--calls", type=int, help="a budget of calls, in place of any other")
    parser.add_argument("--seed", type=int, default=500, help="of the lattice player's episodes; tune on others")
    parser.add_argument("--shift", type=int, default=0, help="the first game's level, when levels rotate")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--repeats", type=int, default=1, help="seeds a level, for the papers' players")
    parser.add_argument("--quick", action="store_true", help="every tenth game, one level, rules read")
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder with games/ and the published rates")
    options = parser.parse_args()
    if options.quick:
        options.levels, options.modes = ["0"], ["read"]
    with TemporaryDirectory() as folder, Agent(Path(folder, "arcade.db")) as agent:
        lab = Lab(agent, options.quick, 1, options.shared / "games")
        for table in options.tables:
            if table == "table-ii":
                print(continuous_physics.table_ii(lab, options.repeats), flush=True)
            elif table == "thesis-players":
                print(goal_oriented_gvgp.wins(lab, options.repeats), flush=True)
            elif table in ("practice", "others"):
                print((practice if table == "practice" else others)(lab, options), flush=True)
            else:
                print(win_rates(lab, table, options), flush=True)


if __name__ == "__main__":
    main()
