"""Time every command and Python verb on every game, at the usual size and at ten times it.

python benchmarks/commands.py [--cold] [GAME...]

A command is timed as a whole process, and the same verb in a Python process that has run it once. `--cold` adds the
first run of each command with an empty compiler cache. "store" is a knowledge base of 100,000 episodes.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from goalwright import Agent
from goalwright.experiments.tables import Table
from goalwright.match_setup import prepare
from goalwright.registry import find

QUERY = "select ?l { ?g a gw:Goal; rdfs:label ?l }"
STORED = 100_000
# How to play each game: as usual, and with ten times the turns or cells
SIZES = {
    "freeciv": ({"turns": 100}, {"turns": 100, "settings": {"xsize": 101, "ysize": 101}}),
    "zelda": ({"turns": 100}, {"turns": 1000, "level": 4}),
    "tag": ({}, {"settings": {"size": 32}}),
    "rts": ({"turns": 10_000}, {"turns": 100_000, "settings": {"opponent": "expert"}}),
}


def options(turns=None, level=0, settings=None):
    pairs = "".join(f" --set {name}={value}" for name, value in (settings or {}).items())
    return f"--level {level}{pairs}" + (f" --turns {turns}" if turns else "")


def whole_process(line, folder, cache=None):
    """Return a command's seconds."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    began = time.perf_counter()
    command = [sys.executable, "-m", "goalwright", *shlex.split(line)]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return time.perf_counter() - began


def timed(call):
    call()
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def verbs(agent, game):
    """Yield (size, command line, the same in Python) for a game that has been learned."""
    yield "", f"rules {game}", lambda: agent.rules(game)
    yield "", f"goals tree {game}", lambda: str(agent.goals(game).tree())
    goal = shlex.quote(name := agent.goals(game).tree().goals[1].name)
    yield "", f"goals show {game} {goal}", lambda: agent.goals(game).show(name)
    yield "", f"goals priority {game} {goal} 1", lambda: agent.goals(game).priority(name, 1)
    yield "", f"goals export {game} --format turtle", lambda: agent.goals(game).export(format="turtle")
    yield "", f"query {shlex.quote(QUERY)}", lambda: agent.query(QUERY)
    for size, how in zip(("1×", "10×"), SIZES[game], strict=True):
        yield size, f"play {game} {options(**how)}", lambda how=how: agent.play(game, **how)
        yield size, "why --turn 0", lambda: str(agent.why(turn=0))
        action = str(agent.goals(game).store.domain.actions[-1].term)
        yield size, f"why-not {shlex.quote(action)}", lambda action=action: agent.why_not(action)


def game_rows(game, folder, cold):
    cache = folder / "cache" if cold else None
    first = whole_process(f"learn {game} --kb cold.db", folder, cache) if cold else None
    yield [game, "", "learn", first, whole_process(f"learn {game}", folder), None]
    with Agent(folder / "goalwright.db") as agent:
        for size, line, call in verbs(agent, game):
            first = whole_process(line, folder, cache) if cold else None
            python = timed(call)
            yield [
                game,
                size,
                " ".join(line.split()[: 1 + line.startswith("goals")]),
                first,
                whole_process(line, folder),
                python,
            ]


def store_rows(folder):
    with Agent(folder / "goalwright.db") as agent:
        ref = find("tag")
        setup = prepare(agent.loader, ref, ref.player(None), None)
        recording, snapshot = setup.play(0, 0).packed(), setup.snapshots(agent.archive)
        began = time.perf_counter()
        for _ in range(1000):
            agent.archive.add("tag", recording, snapshot)
        yield ["store", "", "take in an episode", None, None, (time.perf_counter() - began) / 1000]
        with agent.kb.writing():
            for _ in range(STORED - 1000):
                agent.archive.add("tag", recording, snapshot)
        for line, call in {
            "why --turn 0": lambda: str(agent.why(turn=0)),
            "goals tree tag": lambda: str(agent.goals("tag").tree()),
            "episodes list": lambda: str(agent.episodes()),
        }.items():
            yield ["store", f"{STORED:,}", line, None, whole_process(line, folder), timed(call)]


def general_rows(folder, cold):
    for line in ("--help", "games", "demo"):
        first = whole_process(f"{line} --kb cold.db", folder, folder / "cache") if cold and line == "demo" else None
        yield ["", "", line, first, whole_process(line, folder), None]


def sweep_rows(folder):
    for workers in (1, 2):
        line = f"compare tag --players pomcp --seeds 0-599 --workers {workers}"
        yield ["sweep", "600", f"compare --workers {workers}", None, whole_process(line, folder), None]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["general", *SIZES, "store", "sweep"])
    parser.add_argument("--cold", action="store_true")
    arguments = parser.parse_args()
    rows = []
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as name:
            if part in SIZES:
                rows += game_rows(part, Path(name), arguments.cold)
            elif part == "general":
                rows += general_rows(Path(name), arguments.cold)
            else:
                rows += {"store": store_rows, "sweep": sweep_rows}[part](Path(name))
    print(Table("Seconds", ["game", "size", "command", "cold", "warm", "in Python"], rows))
