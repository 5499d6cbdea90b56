"""The commands that change an agent's mind: `goals`, `tell` and `serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import FILE, game_argument, set_option, verb, wants_json
from goalwright.exchange import FORMATS

if TYPE_CHECKING:
    from goalwright.agent import Agent

commands = click.Group()

_EDITS = {
    "top": ("GOAL", 'Set another top goal, such as "maximize gold".'),
    "remove": ("GOAL...", "Remove goals, with the subgoals that serve nothing else."),
    "enable": ("GOAL...", "Switch goals back on."),
    "disable": ("GOAL...", "Switch goals off, so that nothing is done for them."),
    "link": ("PARENT CHILD", "Make one goal a subgoal of another."),
    "unlink": ("PARENT CHILD", "Take a subgoal from under a goal."),
    "priority": ("GOAL FACTOR", "Multiply a goal's worth; 1 is as learned."),
    "rename": ("GOAL NAME", "Give a goal another name."),
    "balance": ("GOAL OTHER SHARE", "Give the first goal of a tradeoff a share from 0 to 1."),
    "forbid": ("ACTION...", "Never take these actions."),
    "allow": ("ACTION...", "Lift a prohibition."),
}


@commands.group()
def goals() -> None:
    """Inspect and edit a game's goal lattice."""


@goals.command()
@game_argument
@click.option("--depth", type=click.IntRange(0), help="Print only this many levels.")
@set_option
@verb
def tree(agent: "Agent", depth: int | None, **game: Any) -> object:
    """Print the lattice."""
    lattice = agent.goals(**game).tree()
    return lattice if wants_json() else lattice.text(depth)


@goals.command()
@game_argument
@click.argument("goal")
@set_option
@verb
def show(agent: "Agent", goal: str, **game: Any) -> object:
    """Print a goal with its links, their evidence, its actions and its tradeoffs."""
    return agent.goals(**game).show(goal)


@goals.command()
@game_argument
@click.argument("goal")
@click.option("--under", help="Its parent; by default the top goal.")
@set_option
@verb
def add(agent: "Agent", goal: str, under: str | None, **game: Any) -> object:
    """Add a goal, such as "maximize city science", with its subgoals."""
    return agent.goals(**game).add(goal, under)


def _edit_command(name: str, usage: str, summary: str) -> None:
    @goals.command(name, help=summary)
    @game_argument
    @click.argument("words", nargs=-1, required=True, metavar=usage)
    @set_option
    @verb
    def edit(agent: "Agent", words: tuple[str, ...], **game: Any) -> object:
        return agent.goals(**game).edit(name, *words)


for _name, _about in _EDITS.items():
    _edit_command(_name, *_about)


@goals.command()
@game_argument
@set_option
@verb
def log(agent: "Agent", **game: Any) -> object:
    """List the changes, and those that no longer apply."""
    return agent.goals(**game).log()


@goals.command()
@game_argument
@click.argument("change", type=int, required=False)
@set_option
@verb
def undo(agent: "Agent", change: int | None, **game: Any) -> object:
    """Undo a change by its number in the log, by default the last."""
    return agent.goals(**game).undo(change)


@goals.command()
@game_argument
@click.argument("change", type=int)
@set_option
@verb
def redo(agent: "Agent", change: int, **game: Any) -> object:
    """Let a change that was undone count again, by its number in the log."""
    return agent.goals(**game).redo(change)


@goals.command()
@game_argument
@set_option
@verb
def diff(agent: "Agent", **game: Any) -> object:
    """Show what the edits have made of the learned lattice."""
    return agent.goals(**game).diff()


@goals.command()
@game_argument
@click.argument("file", type=FILE, required=False)
@click.option("--format", metavar="|".join(FORMATS), help="By default that of the file's suffix, or text.")
@set_option
@verb
def export(agent: "Agent", file: Path | None, format: str | None, **game: Any) -> object:
    """Write the lattice and its edits to a file, or print them. Text and Turtle can be imported again."""
    if file is None or str(file) == "-":
        click.echo(agent.goals(**game).export(None, format or ("json" if wants_json() else None)).encode(), nl=False)
        return None
    agent.goals(**game).export(file, format)
    return {"file": str(file)} if wants_json() else f"Wrote {file}."


@goals.command("import")
@game_argument
@click.argument("file", type=FILE)
@click.option("--format", metavar="text|turtle", help="By default that of the file's suffix or content.")
@set_option
@verb
def import_(agent: "Agent", file: Path, format: str | None, **game: Any) -> object:
    """Put an exported file's edits in the place of the present ones. One "undo" brings those back."""
    return agent.goals(**game).import_(file, format)


@commands.command()
@game_argument
@click.argument("sentence", nargs=-1, required=True)
@set_option
@verb
def tell(agent: "Agent", sentence: tuple[str, ...], **game: Any) -> object:
    """Instruct the agent in controlled English.

    \b
    goalwright tell freeciv "irrigation increases food production"
    goalwright tell freeciv "prefer science to gold until turn 50"
    goalwright tell freeciv "never build Barracks"
    goalwright tell freeciv "know The Republic"
    """
    return agent.tell(sentence=" ".join(sentence), **game)


@commands.command()
@click.argument("game", required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@click.option("--open", "browse", is_flag=True, help="Open the page in a browser.")
@verb
def serve(agent: "Agent", game: str | None, port: int, browse: bool) -> None:
    """Serve the workbench, to this computer alone. It opens on GAME, or the last one played. Ctrl+C stops it."""

    def announce(url: str) -> None:
        click.echo(f'{{"url": "{url}"}}' if wants_json() else f"The workbench is at {url} (Ctrl+C stops it)")
        if browse:
            click.launch(url)

    agent.serve(game, port, announce)
