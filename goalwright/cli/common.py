"""The options that commands share, and the way that each prints its result or its error."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kb.errors import InputError

MAX_NUMBERS = 10**6

FILE = click.Path(path_type=Path)


def verb(function: Callable[..., Any]) -> Callable[..., None]:
    """Give a command `--kb` and `--json`. It is called with the agent first, and what it returns is printed."""

    @click.option("--kb", type=FILE, default="goalwright.db", show_default=True, help="The knowledge base.")
    @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
    @functools.wraps(function)
    def command(kb: Path, as_json: bool, **arguments: Any) -> None:
        from goalwright.agent import Agent
        from reasoner.storage.encoding import encode

        click.get_current_context().meta["json"] = as_json
        try:
            with Agent(kb, progress=True) as agent:
                result = function(agent, **arguments)
        except InputError as error:
            click.echo(" ".join([f"Error: {error}", *getattr(error, "__notes__", ())]), err=True)
            raise SystemExit(2) from None
        if result is not None:
            click.echo(encode(result) if as_json else str(result))

    return command


def wants_json() -> bool:
    return bool(click.get_current_context().meta["json"])


def _pairs(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    settings: dict[str, list[str]] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f'write KEY=VALUE, not "{pair}"')
        settings.setdefault(key.strip(), []).append(value)
    return settings


def _last_values(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    return {key: values[-1] for key, values in _pairs(context, parameter, given).items()}


class Numbers(click.ParamType):
    """Whole numbers and ranges of them, such as 0-4,7."""

    name = "numbers"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> list[int]:
        numbers: list[int] = []
        for part in str(value).split(","):
            found = re.fullmatch(r"\s*([0-9]{1,19})\s*(?:-\s*([0-9]{1,19})\s*)?", part)
            if not found or int(found[2] or found[1]) < int(found[1]):
                self.fail(f'write numbers and rising ranges, such as 0-4,7, not "{value}"', param, ctx)
            first, last = int(found[1]), int(found[2] or found[1])
            if len(numbers) + last - first >= MAX_NUMBERS:
                self.fail(f"that is more than the limit of {MAX_NUMBERS:,} numbers", param, ctx)
            numbers += range(first, last + 1)
        return numbers


_set = functools.partial(click.option, "--set", "settings", multiple=True, metavar="KEY=VALUE")

game_argument = click.argument("game")
set_option = _set(callback=_last_values, help='A setting of the game or the player; "games" lists them.')
sweep_option = _set(callback=_pairs, help="A setting; several values, as KEY=A,B or by repeating it, are swept.")
player_option = click.option("--player", help="The player; by default the game's first.")
level_option = click.option("--level", type=int, help="The level or map; by default the first.")
seed_option = click.option("--seed", default=0, help="Fixes the game's and the player's chance.")
turns_option = click.option("--turns", type=int, help="End the game after this many turns.")
workers_option = click.option("--workers", type=int, help="How many processes play; by default one a core.")
