"""Commands for many episodes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import FILE, Numbers, sweep_option, turns_option, verb, wants_json, workers_option
from goalwright.papers import PAPERS

if TYPE_CHECKING:
    from goalwright.agent import Agent

commands = click.Group()

report_option = click.option("--report", type=FILE, help="Write the tables and plots as one HTML file.")
filter_option = click.option("--game", help="Only this game's episodes.")


@commands.command()
@click.argument("games", nargs=-1, required=True, metavar="GAME...")
@click.option("--players", default="", help="Such as legal,rational; the others are tested against the first.")
@click.option("--seeds", type=Numbers(), default="0-9", show_default=True)
@click.option("--levels", type=Numbers(), help="By default each game's first.")
@click.option("--by-level", is_flag=True, help="Give each level rows of its own.")
@turns_option
@sweep_option
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Play on the Dask cluster of this scheduler.")
@click.option("--csv", type=FILE, help="Write the episodes as CSV.")
@click.option("--plot", type=FILE, help="Draw the table (.png, .svg or .pdf).")
@report_option
@verb
def compare(
    agent: "Agent", players: str, csv: Path | None, plot: Path | None, report: Path | None, **arguments: Any
) -> object:
    """Compare players over games, levels, seeds and settings. Run it again to resume."""
    from goalwright.experiments.comparison import Comparison
    from goalwright.experiments.tables import as_report, check_plot, episodes_csv
    from goalwright.outputs import check_outputs, folders_of, shareable, write_output

    values = [value for given in arguments["settings"].values() for value in given]
    check_outputs(agent.loader, csv, plot, report, inputs=values)
    if plot:
        check_plot(plot)
    comparison = agent.compare(players=[name.strip() for name in players.split(",") if name.strip()], **arguments)
    shared = Comparison(shareable(comparison, folders_of(agent.loader)) if csv or plot or report else ())
    shared.by_level = comparison.by_level
    if csv:
        write_output(agent.loader, csv, episodes_csv(shared))
    if plot:
        shared.table().save_plot(plot)
    if report:
        write_output(agent.loader, report, as_report("goalwright", [shared.table()]))
    return comparison


@commands.command()
@click.argument("paper", type=click.Choice(PAPERS, case_sensitive=False), metavar="PAPER")
@click.option("--quick", is_flag=True, help="Play few episodes, on small budgets.")
@click.option("--originals", type=FILE, help="A GVGAI checkout, whose games replace the bundled ones.")
@workers_option
@report_option
@verb
def reproduce(agent: "Agent", report: Path | None, **arguments: Any) -> object:
    """Rerun a paper's tables and figures.

    PAPER is goal-lattice, goal-oriented-gvgp, continuous-physics, tag-on-graphs or case-acquisition.
    """
    from goalwright.experiments.tables import as_report
    from goalwright.outputs import check_outputs, write_output

    check_outputs(agent.loader, report)
    tables = agent.reproduce(**arguments)
    if report:
        write_output(agent.loader, report, as_report(arguments["paper"], tables))
    return [table._asdict() for table in tables] if wants_json() else tables


@commands.group()
def episodes() -> None:
    """List, export and delete stored episodes."""


@episodes.command("list")
@filter_option
@click.option("--last", type=click.IntRange(1), help="Only the last so many.")
@verb
def list_episodes(agent: "Agent", **arguments: Any) -> object:
    """List episodes, oldest first."""
    return agent.episodes(**arguments)


@episodes.command()
@click.argument("file", type=FILE)
@filter_option
@verb
def export(agent: "Agent", file: Path, game: str | None) -> None:
    """Write episodes as CSV or, if FILE ends in .json, as JSON."""
    from goalwright.experiments.tables import episodes_csv
    from goalwright.outputs import folders_of, shareable, write_output
    from reasoner.storage.encoding import encode

    stored = shareable(agent.episodes(game), folders_of(agent.loader))
    write_output(agent.loader, file, encode(stored) if file.suffix.casefold() == ".json" else episodes_csv(stored))


@episodes.command()
@click.argument("ids", type=Numbers(), nargs=-1, required=True)
@verb
def delete(agent: "Agent", ids: tuple[list[int], ...]) -> None:
    """Delete episodes, such as 3 or 10-19, with their traces."""
    agent.delete(*(id for numbers in ids for id in numbers))
