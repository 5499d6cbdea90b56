"""How quick editing is at 5,000 goals and 1,000 stored episodes: `python benchmarks/workbench.py [--goals N]`.

The lattice is synthetic: each goal serves two others, with a cited source for each link, and every third has an action.
The page is timed in the Chromium on PATH, from the click to the frame after the drawing and the panel are redrawn.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from goalwright import Agent
from goalwright.experiments.tables import Table
from goalwright.registry import find
from kb.episodes import Snapshots
from reasoner.domain import ActionType, Aim, Domain, Influence, Source, Term
from reasoner.model import Model
from reasoner.storage.archive import Moves, Recording
from reasoner.storage.game_store import GameStore
from reasoner.trace import Decision, Episode

GAME = "zelda"  # lends its name and its files; its model is replaced
COMMAND = [sys.executable, "-m", "goalwright"]
REPEATS = 9

PAINTED = """new Promise((done) => new MutationObserver((_, observer) => {
    if (!document.querySelector("#lattice .node")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}).observe(document, {childList: true, subtree: true}))"""

CLICK = """() => new Promise((done) => {
    const began = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
    }).observe(document.getElementById("panel"), {childList: true});
    document.querySelector("#panel button.primary").click();
})"""


def synthetic(goals: int) -> tuple[Domain, Model]:
    """Return a game in which every quantity is a goal."""
    rng = random.Random(0)
    terms = [Term("plant", f"quantity {number}") for number in range(goals)]
    actions = {number: Term("plant", "raise", f"Stock {number}") for number in range(1, goals, 3)}
    influences = []
    for number in range(1, goals):
        source = Source("rule", f"quantity {number} is worth {rng.random():.3f}", "effects.rules", number)
        for parent in {(number - 1) // 6, rng.randrange(number)}:
            influences.append(Influence("indirect", terms[number], terms[parent], 1, source, magnitude=rng.random()))
        if number in actions:
            influences.append(Influence("action", actions[number], terms[number], 1, source))
    domain = Domain("plant", (Aim("maximize", terms[0]),), tuple(terms), tuple(map(ActionType, actions.values())))
    return domain, Model(tuple(influences))


def fill(kb: Path, goals: int, episodes: int) -> None:
    """Store the synthetic lattice, and episodes of 200 decisions each."""
    with Agent(kb) as agent:
        version = agent.loader.reader.keep(find(GAME)).version
        store = GameStore(agent.kb, GAME)
        store.put_model(version, *synthetic(goals))
        chains = list(store.lattice.chains.values())
        decisions = [Decision(turn, "plant", f"raise Stock {turn}", chains[-turn]) for turn in range(200)]
        result = {"outcome": "win", "score": 1.0, "steps": 200, "seconds": 0.1, "stats": {}}
        recording = Recording.of(Episode(game=GAME, level=0, player="lattice", seed=0, **result), decisions, Moves())
        with agent.kb.writing():
            snapshot = Snapshots(agent.archive.snapshot(store.lattice), None)
            for _ in range(episodes):
                agent.archive.add(GAME, recording, snapshot)


def command_seconds(kb: Path, *words: str) -> float:
    began = time.perf_counter()
    subprocess.run([*COMMAND, *words, "--kb", kb], check=True, capture_output=True)
    return time.perf_counter() - began


@contextmanager
def served(kb: Path) -> Iterator[str]:
    with subprocess.Popen([*COMMAND, "serve", "--port", "0", "--kb", kb], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if word.startswith("http"))
        finally:
            server.terminate()


def first_paint_seconds(page: Page, url: str) -> float:
    page.goto(url, wait_until="commit")
    return page.evaluate("window.painted") / 1000


def page_seconds(kb: Path, goal: str) -> tuple[list[float], list[float]]:
    """Return the times of first paints, each from a server that has just started, and of edits."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.add_init_script(f"window.painted = {PAINTED}")
        paints = []
        for _ in range(2):
            with served(kb) as url:
                paints.append(first_paint_seconds(page, url))
        with served(kb) as url:
            paints.append(first_paint_seconds(page, url))
            page.get_by_role("combobox", name="Find a goal").fill(goal)
            page.keyboard.press("Enter")
            page.get_by_role("button", name="Disable", exact=True).wait_for()
            return paints, [page.evaluate(CLICK) / 1000 for _ in range(REPEATS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--goals", type=int, default=5000)
    parser.add_argument("--episodes", type=int, default=1000)
    given = parser.parse_args()
    goal = f"maximize plant quantity {given.goals // 2}"
    with tempfile.TemporaryDirectory() as folder:
        kb = Path(folder, "large.db")
        fill(kb, given.goals, given.episodes)
        edits = [command_seconds(kb, "goals", "priority", GAME, goal, str(2 + at)) for at in range(REPEATS)]
        undoings = [command_seconds(kb, "goals", "undo", GAME) for _ in range(3)]
        paints, clicks = page_seconds(kb, goal)
    measured = [
        ("an edit, as a whole command", 0.6, edits),
        ("undo, as a whole command", 0.6, undoings),
        ("an edit in the page", 0.1, clicks),
        ("first paint of the lattice", 1.0, paints),
    ]
    rows = [[what, target, statistics.median(times), max(times), len(times)] for what, target, times in measured]
    title = f"Seconds at {given.goals:,} goals and {given.episodes:,} episodes"
    print(Table(title, ["what", "target", "median", "slowest", "runs"], rows))


if __name__ == "__main__":
    main()
