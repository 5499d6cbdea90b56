"""The manual is true: its commands and the docstrings' examples run, and it names every command and page."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import click
import pytest

from goalwright import Agent
from goalwright.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
PACKAGES = ("kb", "reasoner", "freeciv_lite", "gvgp_games", "goalwright")
WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts)
    for package in PACKAGES
    for file in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in file.read_text()
]


def commands(group=main, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_a_page_s_examples_run_and_print_what_it_shows(page, cli, capsys, request):
    text = page.read_text()
    examples = "".join(code for _, code, _ in BLOCK.findall(text))
    if "/usr/share/games/freeciv" in examples or "engine=server" in examples:
        request.getfixturevalue("freeciv_data")
    for language, code, shown in BLOCK.findall(text):
        if language == "python":
            exec(code, {"__name__": "example"})
            printed = capsys.readouterr().out
        else:
            lines = code.replace("\\\n", "").splitlines()
            printed = "".join(
                cli(line.removeprefix("goalwright ")).stdout for line in lines if line.startswith("goalwright ")
            )
        for part in re.split(r"\n|…", shown):
            assert part.strip() in printed


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_a_docstring_s_examples_print_what_they_show(module):
    failed, tried = doctest.testmod(import_module(module))
    assert tried and not failed


def test_every_command_has_help_and_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    for path, command in commands():
        assert command.help, path
        assert re.search(rf"(`|goalwright )({' '.join(path)}|{path[-1]})\b", manual), path


def test_python_has_the_command_line_s_verbs():
    assert [name for name in main.commands if not hasattr(Agent, name.replace("-", "_"))] == []


def test_the_readme_lists_every_page_and_no_link_is_broken():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, file, anchor)


def anchors(page):
    return {re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in re.findall("#+ (.*)", page.read_text())}


def test_the_games_that_the_manual_spells_out_are_won(cli):
    rules, level = re.findall(r"```text\n(.*?)```", (ROOT / "docs/vgdl.md").read_text(), re.DOTALL)[:2]
    (duel,) = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/rts.md").read_text(), re.DOTALL)
    for name, text in {"cave.txt": rules, "cave_lvl0.txt": level, "duel.map": duel}.items():
        Path(name).write_text(text)
    assert [": win," in cli(f"play {game}").stdout for game in ("cave.txt", "duel.map")] == [True, True]
