"""Draw the manual's pictures again: `python docs/images/make.py [KB]`. It needs the Chromium on PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from goalwright import Agent

HERE = Path(__file__).parent


def draw_a_decision(agent: Agent) -> None:
    agent.play("freeciv", turns=90)
    (HERE / "lattice.svg").write_text(agent.why(action="build Granary")[0].svg(5), encoding="utf-8")


def photograph_the_page(url: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1440, "height": 860})
        page.set_default_timeout(120_000)
        page.goto(f"{url}#lattice?goal=maximize+city+size")
        page.wait_for_selector("#panel .evidence")
        page.screenshot(path=HERE / "workbench.png")
        page.get_by_role("link", name="Episodes").click()
        page.wait_for_selector(".board canvas")
        page.get_by_label("Find a decision").fill("build Granary")
        page.get_by_role("listbox", name="Decisions").get_by_role("option").last.click()
        page.get_by_label("Find a decision").fill("")
        page.get_by_label("Find a decision").blur()
        page.wait_for_selector("#viewer .node.lit[data-key$=Granary]")
        page.screenshot(path=HERE / "episode.png")


with tempfile.TemporaryDirectory() as folder:
    kb = sys.argv[1] if sys.argv[1:] else str(Path(folder, "goalwright.db"))
    with Agent(kb, progress=True) as agent:
        draw_a_decision(agent)
    command = [sys.executable, "-m", "goalwright", "serve", "--port", "0", "--kb", kb]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            photograph_the_page(next(word for word in server.stdout.readline().split() if word.startswith("http")))
        finally:
            server.terminate()
