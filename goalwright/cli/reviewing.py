"""The command for designers."""

from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import FILE, Numbers, game_argument, set_option, turns_option, verb, workers_option

if TYPE_CHECKING:
    from goalwright.agent import Agent

FAULTS = ("dominant", "unreachable", "dead-rule", "useless", "never-chosen", "unwinnable", "unknown")

commands = click.Group()


def _kinds(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    choice = click.Choice(FAULTS, case_sensitive=False)
    return [choice.convert(kind.strip(), parameter, context) for kinds in given for kind in kinds.split(",")]


@commands.command()
@game_argument
@click.option(
    "--against",
    is_flag=False,
    flag_value="",
    metavar="[OTHER]",
    help="Also say what differs from another game or, with no name, from this one's previous edition.",
)
@click.option("--report", type=FILE, help="Write all findings, with plots, as one HTML file.")
@click.option("--solutions", type=FILE, metavar="FOLDER", help="Write each level's solution there, for replay.")
@click.option(
    "--fail-on",
    multiple=True,
    callback=_kinds,
    metavar="KIND",
    help=f"Exit with status 1 on any of: {', '.join(FAULTS)}.",
)
@click.option("--games", default=6, show_default=True, help="Games for each figure from play; 0 only reads and proves.")
@click.option("--effort", default=4.0, show_default=True, metavar="SECONDS", help="CPU time for solving each level.")
@click.option("--levels", type=Numbers(), help="By default all.")
@turns_option
@set_option
@workers_option
@verb
def review(agent: "Agent", against: str | None, fail_on: list[str], **arguments: Any) -> object:
    """Tell a designer what the rules do. It finds what is unreachable, useless or dominant, and winnable levels."""
    result = agent.review(against=against == "" or against or False, **arguments)
    if failed := result.has(fail_on):

        def fail() -> None:
            click.echo(f"Failed on: {', '.join(failed)}.", err=True)
            raise SystemExit(1)

        click.get_current_context().call_on_close(fail)  # after the result has been printed
    return result
