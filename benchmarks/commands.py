"""Time every command and Python verb on every game, at the usual size and at ten times it.

python benchmarks/commands.py [first | reading | general | freeciv | zelda | tag | rts | store | sweep]...

Times are CPU seconds. A command is timed as a whole process, and its verb in a Python process that has run it once.
"first" runs commands as after installing, with no compiled code and no knowledge base, and then again with the code.
"reading" runs every command that only reads or edits, on each game with an episode of the usual length.
"store" is a knowledge base of 100,000 episodes. "sweep" is in wall time, and needs two idle cores.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from goalwright import Agent
from goalwright.experiments.tables import Table
from goalwright.match_setup import prepare
from goalwright.registry import find

QUERY = "select ?l { ?g a gw:Goal; rdfs:label ?l }"
STORED = 100_000
FIRST = ("demo", "learn classic", "play classic --turns 100", "play zelda", "play tag", "play rts")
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
    """Return a command's CPU seconds."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    began = sum(os.times()[2:4])  # of the children
    command = [sys.executable, "-m", "goalwright", *shlex.split(line)]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return sum(os.times()[2:4]) - began


def timed(call):
    call()
    began = time.process_time()
    call()
    return time.process_time() - began


def verbs(agent, game):
    """Yield (size, command line, the same in Python) for a game that has been learned."""
    yield "", f"rules {game}", lambda: agent.rules(game)
    yield "", f"goals tree {game}", lambda: str(agent.goals(game).tree())
    goal = shlex.quote(name := agent.goals(game).tree().goals[1].name)
    yield "", f"goals show {game} {goal}", lambda: agent.goals(game).show(name)
    yield "", f"goals priority {game} {goal} 1", lambda: agent.goals(game).priority(name, 1)
    yield "", f"goals log {game}", lambda: str(agent.goals(game).log())
    yield "", f"goals export {game} --format turtle", lambda: agent.goals(game).export(format="turtle")
    yield "", f"query {shlex.quote(QUERY)}", lambda: agent.query(QUERY)
    for size, how in zip(("1×", "10×"), SIZES[game], strict=True):
        yield size, f"play {game} {options(**how)}", lambda how=how: agent.play(game, **how)
        yield size, "why --turn 0", lambda: str(agent.why(turn=0))
        action = str(agent.goals(game).store.domain.actions[-1].term)
        yield size, f"why-not {shlex.quote(action)}", lambda action=action: agent.why_not(action)


def first_rows(folder):
    for number, line in enumerate(FIRST):
        cold, warm = (whole_process(f"{line} --kb {number}{run}.db", folder, folder / str(number)) for run in "ab")
        yield ["", "", line, cold, warm, None]


def reading_lines(agent, game):
    """Yield each command that only reads or edits, in an order in which each can be carried out."""
    goals = agent.goals(game)
    top, goal = (shlex.quote(one.name) for one in goals.tree().goals[:2])
    action = shlex.quote(str(goals.store.domain.actions[-1].term))
    yield from ("games", f"rules {game}", "why", "why --turn 0", f"query {shlex.quote(QUERY)}")
    yield from ("episodes list", "episodes export episodes.csv", f"editions list {game}", f"goals tree {game}")
    yield from (f"goals show {game} {goal}", f"goals priority {game} {goal} 2", f"goals disable {game} {goal}")
    yield from (f"goals enable {game} {goal}", f"goals unlink {game} {top} {goal}", f"goals undo {game}")
    yield from (f"goals forbid {game} {action}", f"goals allow {game} {action}", f"tell {game} 'never '{action}")
    yield from (f"goals {verb} {game}" for verb in ("undo", "log", "diff"))
    yield from (f"goals export {game} edits.goals", f"goals import {game} edits.goals", f"goals export {game} all.ttl")
    yield from ("story", f"why-not {action} --turn 0", f"why-not {action}", "values --turn 0")  # these play it again


def reading_rows(folder):
    for game in ("classic", *SIZES):
        whole_process(f"play {game}", folder)
        with Agent(folder / "goalwright.db") as agent:
            lines = list(reading_lines(agent, game))
        for line in lines:
            yield [game, "", line[:48], None, whole_process(line, folder), None]


def game_rows(game, folder):
    whole_process(f"learn {game}", folder)  # which may have to compile
    yield [game, "", "learn", None, whole_process(f"learn {game}", folder), None]
    with Agent(folder / "goalwright.db") as agent:
        for size, line, call in verbs(agent, game):
            verb, python = " ".join(line.split()[: 1 + line.startswith("goals")]), timed(call)
            yield [game, size, verb, None, whole_process(line, folder), python]


def store_rows(folder):
    with Agent(folder / "goalwright.db") as agent:
        ref = find("tag")
        setup = prepare(agent.loader, ref, ref.player(None), None)
        recording, snapshot = setup.play(0, 0).packed(), setup.snapshots(agent.archive)
        began = time.process_time()
        for _ in range(1000):
            agent.archive.add("tag", recording, snapshot)
        yield ["store", "", "take in an episode", None, None, (time.process_time() - began) / 1000]
        with agent.kb.writing():
            for _ in range(STORED - 1000):
                agent.archive.add("tag", recording, snapshot)
        for line, call in {
            "why --turn 0": lambda: str(agent.why(turn=0)),
            "goals tree tag": lambda: str(agent.goals("tag").tree()),
            "episodes list": lambda: str(agent.episodes()),
        }.items():
            yield ["store", f"{STORED:,}", line, None, whole_process(line, folder), timed(call)]


def general_rows(folder):
    for line in ("--help", "games"):
        yield ["", "", line, None, whole_process(line, folder), None]


def sweep_rows(folder):
    for workers in (1, 2):
        began = time.perf_counter()
        whole_process(f"compare tag --players pomcp --seeds 0-599 --workers {workers}", folder)
        yield ["sweep", "600", f"compare --workers {workers}", None, time.perf_counter() - began, None]


if __name__ == "__main__":
    games = {game: partial(game_rows, game) for game in SIZES}
    parts = {"first": first_rows, "reading": reading_rows, "general": general_rows, **games}
    parts |= {"store": store_rows, "sweep": sweep_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as name:
            rows = list(parts[part](Path(name)))
        print(Table(part, ["game", "size", "command", "cold", "warm", "in Python"], rows), flush=True)
