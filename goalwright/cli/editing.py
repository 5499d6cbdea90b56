"""The `goals` commands."""

from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import game_argument, set_option, verb, wants_json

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
@set_option
@verb
def diff(agent: "Agent", **game: Any) -> object:
    """Show what the edits have made of the learned lattice."""
    return agent.goals(**game).diff()
