"""How quick the workbench is: `python benchmarks/workbench.py [editing] [--goals N]`, or `… debugging [--kb FILE]`.

`debugging` plays `classic` for 250 turns, unless FILE has such an episode, and times steps and branches near its end.

`editing` is at 5,000 goals and 1,000 stored episodes. The lattice is synthetic: each goal serves two others, with a
cited source for each link, and every third has an action.

The page is timed in the Chromium on PATH, from the click to the frame after all that it changes is redrawn.
"""

import argparse
import os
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
from urllib.parse import urlencode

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

Timing = tuple[str, float | str, list[float]]  # what is timed, its target if it has one, and the seconds of each run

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

# A step is done when the board is painted, the decision is explained, and its worths have come and are drawn.
STEP = """() => new Promise((done) => {
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(done));
    }).observe(document.querySelector("#viewer .meaning"), {childList: true});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: ",", bubbles: true}));
})"""

BRANCH = """(edit) => new Promise((done) => {
    const field = document.querySelector("[aria-label='An edit from this turn on']");
    new MutationObserver((_, observer) => {
        if (document.querySelectorAll(".future canvas").length < 2) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(done));
    }).observe(document.getElementById("futures"), {childList: true, subtree: true});
    field.value = edit;
    field.form.requestSubmit();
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
def served(kb: Path) -> Iterator[tuple[str, int]]:
    """Yield the address and the process id of a server."""
    with subprocess.Popen([*COMMAND, "serve", "--port", "0", "--kb", kb], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if word.startswith("http")), server.pid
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
            with served(kb) as (url, _):
                paints.append(first_paint_seconds(page, url))
        with served(kb) as (url, _):
            paints.append(first_paint_seconds(page, url))
            page.get_by_role("combobox", name="Find a goal").fill(goal)
            page.keyboard.press("Enter")
            page.get_by_role("button", name="Disable", exact=True).wait_for()
            return paints, [page.evaluate(CLICK) / 1000 for _ in range(REPEATS)]


def debugging(kb: Path, turns: int) -> list[Timing]:
    """Each figure is taken as wall time, and as the CPU time of the server and of the page's main thread together."""
    with Agent(kb) as agent:
        if not (episode := next((one for one in agent.episodes("classic") if one.turns == turns), None)):
            agent.tell("classic", "never conquer")  # or it would have won before then
            episode = agent.play("classic", seed=1, turns=turns)
        print(episode, f"\nIt made {len(agent.archive.decisions(episode.id)):,} decisions.")
    turns = episode.steps
    with served(kb) as (url, server), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.set_viewport_size({"width": 1280, "height": 800})
        page.set_default_timeout(600_000)
        browser = page.context.new_cdp_session(page)
        browser.send("Performance.enable", {"timeDomain": "threadTicks"})
        timings: dict[str, tuple[float | str, list[float]]] = {}

        def clocks() -> tuple[float, float]:
            metrics = {one["name"]: one["value"] for one in browser.send("Performance.getMetrics")["metrics"]}
            ticks = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[11:13]
            return time.perf_counter(), metrics["ThreadTime"] + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

        @contextmanager
        def timed(what: str, target: float | str = "") -> Iterator[None]:
            before = clocks()
            yield
            for clock, began, ended in zip(("wall", "CPU"), before, clocks(), strict=True):
                timings.setdefault(f"{what} ({clock})", (target, []))[1].append(ended - began)

        with timed("playing it again for its worths, once"):
            with timed("opening it, until its board is there"):
                page.goto(f"{url}#episodes?{urlencode({'game': episode.game, 'id': episode.id, 'turn': turns - 1})}")
                page.wait_for_selector(".board canvas")
            page.wait_for_selector("[data-worth-of]:not(:empty)")
        for pane in ("Board", "Chain of goals", "Lattice"):
            page.get_by_role("tab", name=pane).click()
            page.get_by_role("slider", name="Turn").fill(str(turns - 1))
            for _ in range(REPEATS):
                page.wait_for_timeout(500)
                with timed(f"a step on the timeline: {pane}", 0.1):
                    page.evaluate(STEP)
        for turn in range(turns - 1, turns - 6, -1):
            page.get_by_role("slider", name="Turn").fill(str(turn))
            with timed("the start of a branch, until both boards are there", 1.0):
                page.evaluate(BRANCH, "never build Settlers")
            page.go_back()
            page.wait_for_timeout(6_000)  # the server ends the turn that it is playing
        print(next(line for line in Path(f"/proc/{server}/status").read_text().splitlines() if "VmHWM" in line))
    return [(what, target, times) for what, (target, times) in timings.items()]


def editing(kb: Path, goals: int, episodes: int) -> list[Timing]:
    goal = f"maximize plant quantity {goals // 2}"
    fill(kb, goals, episodes)
    edits = [command_seconds(kb, "goals", "priority", GAME, goal, str(2 + at)) for at in range(REPEATS)]
    undoings = [command_seconds(kb, "goals", "undo", GAME) for _ in range(3)]
    paints, clicks = page_seconds(kb, goal)
    return [
        ("an edit, as a whole command", 0.6, edits),
        ("undo, as a whole command", 0.6, undoings),
        ("an edit in the page", 0.1, clicks),
        ("first paint of the lattice", 1.0, paints),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=("editing", "debugging"), default="editing")
    parser.add_argument("--goals", type=int, default=5000)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=250)
    parser.add_argument("--kb", type=Path, help="for debugging: a knowledge base to keep the episode in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.what == "editing":
            title = f"Seconds at {given.goals:,} goals and {given.episodes:,} episodes"
            timings = editing(Path(folder, "large.db"), given.goals, given.episodes)
        else:
            title = f"Seconds in an episode of classic, near turn {given.turns}"
            timings = debugging(given.kb or Path(folder, "classic.db"), given.turns)
    rows = [[what, target, statistics.median(times), max(times), len(times)] for what, target, times in timings]
    print(Table(title, ["what", "target", "median", "slowest", "runs"], rows))


if __name__ == "__main__":
    main()
