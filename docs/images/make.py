"""Draw the manual's pictures again: `python docs/images/make.py [KB]`. It needs the Chromium on PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from goalwright import Agent
from reasoner.explain import Explanation

HERE = Path(__file__).parent
TURNS = 60
SETTLING_MS = 1500


def photograph(page: Page, name: str, awaited: str) -> None:
    page.wait_for_selector(awaited)
    page.mouse.move(0, 0)
    page.wait_for_timeout(SETTLING_MS)
    page.screenshot(path=HERE / f"{name}.png")


def photograph_the_page(page: Page, url: str, number: int, decision: Explanation) -> None:
    page.goto(f"{url}#lattice?{urlencode({'goal': 'maximize city size'})}")
    photograph(page, "workbench", "#panel .evidence")
    page.goto(f"{url}#episodes?at={number}")
    photograph(page, "episode", "[data-worth-of]:not(:empty)")
    page.get_by_role("tab", name="Chain of goals").click()
    page.locator("#viewer .node.lit").nth(-2).click()
    photograph(page, "values", ".courses svg")
    page.get_by_role("button", name="Back to the decision").click()
    page.get_by_role("button", name=f"Try {decision.alternatives[0].action}", exact=True).click()
    photograph(page, "branch", ".verdict[role=status]")


with tempfile.TemporaryDirectory() as folder:
    kb = sys.argv[1] if sys.argv[1:] else str(Path(folder, "goalwright.db"))
    with Agent(kb, progress=True) as agent:
        decisions = agent.why(agent.play("freeciv", turns=TURNS).id)
    granaries = [one for one in decisions if one.action == "build Granary"]
    decision = granaries[len(granaries) // 2]
    command = [sys.executable, "-m", "goalwright", "serve", "--port", "0", "--kb", kb]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_viewport_size({"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            photograph_the_page(page, url, decisions.index(decision), decision)
        finally:
            server.terminate()
