"""Commands that look after what is stored of a game: its facts, its editions and its place."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import FILE, Numbers, game_argument, set_option, verb, wants_json

if TYPE_CHECKING:
    from goalwright.agent import Agent

commands = click.Group()


@commands.command()
@click.argument("sparql")
@verb
def update(agent: "Agent", sparql: str) -> object:
    """Change a game's stored rules with a SPARQL update. Its files are left alone.

    \b
    goalwright update 'delete { ?unit rule:damage ?old } insert { ?unit rule:damage 12 }
                       where { ?unit rdfs:label "archer"; rule:damage ?old }'
    """
    return agent.update(sparql)


@commands.command()
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@verb
def relink(agent: "Agent", old: Path, new: Path) -> object:
    """Say that a game has moved. Its edits and episodes follow. It may also be a board, or a folder.

    A game that has moved unchanged is followed without this.
    """
    keys = agent.relink(old, new)
    return keys if wants_json() else "\n".join(f"Relinked {key}." for key in keys)


@commands.group()
def editions() -> None:
    """List, restore and delete what was learned each time. An edition is a game's rules, model and lattice."""


@editions.command("list")
@game_argument
@set_option
@verb
def list_editions(agent: "Agent", **game: Any) -> object:
    """List a game's editions, oldest first."""
    return agent.editions(**game)


@editions.command()
@game_argument
@click.argument("edition", type=int, required=False)
@set_option
@verb
def restore(agent: "Agent", **arguments: Any) -> object:
    """Undo the last learning, or put any edition back in force. The edits stay, and the files are left alone."""
    return agent.restore(**arguments)


@editions.command()
@game_argument
@click.argument("numbers", type=Numbers(), nargs=-1, required=True)
@set_option
@verb
def delete(agent: "Agent", game: str, numbers: tuple[list[int], ...], settings: dict[str, str]) -> None:
    """Delete editions, such as 3 or 1-4, to free their space."""
    agent.delete_editions(game, [number for some in numbers for number in some], settings)
