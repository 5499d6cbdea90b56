"""Commands that read, learn and play."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import (
    FILE,
    game_argument,
    level_option,
    player_option,
    seed_option,
    set_option,
    turns_option,
    verb,
    wants_json,
)
from kb.errors import InputError

if TYPE_CHECKING:
    from goalwright.agent import Agent

commands = click.Group()


@commands.command()
@verb
def demo(agent: "Agent") -> object:
    """Read, learn, play and explain the bundled Freeciv ruleset."""
    if wants_json():
        return list(agent.demo())
    for part in agent.demo():
        click.echo(f"{part}\n")
    return None


@commands.command()
@verb
def games(agent: "Agent") -> object:
    """List the games, with their players and settings."""
    return agent.games()


@commands.command()
@game_argument
@set_option
@verb
def rules(agent: "Agent", **arguments: Any) -> object:
    """Read a game's rules, and say what is not simulated."""
    return agent.rules(**arguments)


@commands.command()
@game_argument
@click.argument("files", nargs=-1, type=FILE)
@click.option("--watch", multiple=True, type=FILE, help="Learn from these demonstrations or saved games.")
@click.option("--practice", default=0, help="Improve by playing this many games.")
@click.option("--afresh", is_flag=True, help="Leave out earlier demonstrations, practice and updates of the facts.")
@click.option("--plot", type=FILE, help="Draw the learning curve (.png, .svg or .pdf).")
@set_option
@verb
def learn(
    agent: "Agent", files: tuple[Path, ...], watch: tuple[Path, ...], plot: Path | None, **arguments: Any
) -> object:
    """Learn what affects what, and compile the goal lattice. Edits, demonstrations and practice are kept."""
    from goalwright.experiments.tables import check_plot
    from goalwright.outputs import check_outputs

    if files and not watch:
        raise InputError("to learn from files, put --watch before them")
    check_outputs(agent.loader, plot, inputs=[*watch, *files, *arguments["settings"].values()])
    if plot:
        check_plot(plot)
    lesson = agent.learn(watch=watch + files, **arguments)
    if plot and not lesson.curve:
        raise InputError("there is no curve to draw, as no practice game was played")
    if plot:
        lesson.curve_table().save_plot(plot)
    return lesson


@commands.command()
@game_argument
@player_option
@level_option
@seed_option
@turns_option
@set_option
@click.option("--watch", is_flag=True, help="Show the board while it plays.")
@click.option("--gif", type=FILE, help="Write the episode as an animation.")
@click.option("--report", type=FILE, help="Write the episode, with its traces, as one HTML file to share.")
@click.option("--actions", type=FILE, help="Write the actions taken, as replay reads them; for PDDL, the plan.")
@verb
def play(
    agent: "Agent", watch: bool, gif: Path | None, report: Path | None, actions: Path | None, **arguments: Any
) -> object:
    """Play one episode, and store it with its traces."""
    from goalwright.outputs import check_outputs, write_output

    check_outputs(agent.loader, gif, report, actions, inputs=[arguments["game"], *arguments["settings"].values()])
    with _watching() if watch else nullcontext() as show:
        episode = agent.play(watch=show, **arguments)
    if actions:
        write_output(agent.loader, actions, agent.actions(episode.id))
    if gif:
        from goalwright.display.gif import animation

        write_output(agent.loader, gif, animation(board for _, board in agent.boards(episode.id)))
    if report:
        agent.report(report, episode.id)
    return episode


def _watching() -> Any:
    from goalwright.display.terminal import watching

    return watching()


@commands.command()
@game_argument
@level_option
@seed_option
@click.option("--actions", type=FILE, required=True, help="A file with one action a line.")
@set_option
@verb
def replay(agent: "Agent", **arguments: Any) -> None:
    """Replay a file of actions, printing one state a line."""
    from reasoner.storage.encoding import encode

    click.echo(b"\n".join(map(encode, agent.replay(**arguments))))


@commands.command()
@game_argument
@click.argument("folder", type=FILE)
@set_option
@verb
def demonstrations(agent: "Agent", **arguments: Any) -> object:
    """Export the stored demonstrations, for "learn --watch"."""
    return agent.demonstrations(**arguments)


@commands.command()
@game_argument
@set_option
@verb
def check(agent: "Agent", **arguments: Any) -> object:
    """Check a game of your own against the protocol."""
    if faults := agent.check(**arguments):
        raise InputError("the game does not conform:" + "".join(f"\n  {fault}" for fault in faults))
    return faults if wants_json() else "The game conforms."
