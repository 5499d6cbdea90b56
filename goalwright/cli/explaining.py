"""Commands that explain and query."""

from typing import TYPE_CHECKING, Any

import click

from goalwright.cli.common import (
    FILE,
    Numbers,
    game_argument,
    player_option,
    set_option,
    turns_option,
    verb,
    wants_json,
)

if TYPE_CHECKING:
    from goalwright.agent import Agent

_DECISIONS_SHOWN = 5

commands = click.Group()

turn_option = click.option("--turn", type=int, help="Only this turn.")
actor_option = click.option("--actor", help="Only this actor, as traces name it.")
ahead_option = click.option("--ahead", type=int, help="Stop both futures so many turns after they branch.")


@commands.command()
@click.argument("episode", type=int, required=False)
@turn_option
@actor_option
@click.option("--action", help="Only actions with these words.")
@verb
def why(agent: "Agent", **arguments: Any) -> object:
    """Explain the decisions of an episode, by default the last."""
    decisions = agent.why(**arguments)
    if wants_json():
        return decisions
    if not decisions:
        turns = {one.turn for one in agent.why(**arguments | {"turn": None})}
        nearest = sorted(sorted(turns, key=lambda turn: abs(turn - arguments["turn"]))[:_DECISIONS_SHOWN])
        return "No such decision was made." + f" The nearest turns with one: {', '.join(map(str, nearest))}." * bool(
            turns
        )
    if arguments["turn"] is not None or len(decisions) <= _DECISIONS_SHOWN:
        return decisions
    more = f"These are the first {_DECISIONS_SHOWN} of {len(decisions):,} decisions: choose with --turn, or use --json."
    return "\n\n".join([*map(str, decisions[:_DECISIONS_SHOWN]), more])


@commands.command()
@click.argument("episode", type=int, required=False)
@verb
def story(agent: "Agent", episode: int | None) -> object:
    """Tell an episode in brief. By default the last: its phases, goals, plans and turning points."""
    return agent.story(episode)


@commands.command()
@click.argument("episode", type=int, required=False)
@click.option("--turn", type=int, required=True, help="The turn of the decision.")
@click.option("--actor", help="Whose decision; by default the turn's first.")
@verb
def values(agent: "Agent", **arguments: Any) -> object:
    """Show what each goal was worth at a decision, and why."""
    return agent.values(**arguments)


@commands.command("why-not")
@click.argument("action")
@click.option("--episode", type=int, help="By default the last.")
@turn_option
@actor_option
@click.option("--try", "tries", is_flag=True, help="Force the action, and play on with and without it.")
@click.option("--nth", type=int, help="With --try: in place of the actor's first, second, … decision in that turn.")
@click.option("--seeds", "--seed", type=Numbers(), help="With --try: such as 0-4; by default the episode's.")
@ahead_option
@verb
def why_not(
    agent: "Agent", tries: bool, nth: int | None, seeds: list[int] | None, ahead: int | None, **arguments: Any
) -> object:
    """Say why an action was not taken, or try it."""
    if tries:
        return agent.try_action(nth=nth, seeds=seeds or (), ahead=ahead, **arguments)
    if (nth, seeds, ahead) != (None, None, None):
        raise click.UsageError("--nth, --seeds and --ahead go with --try")
    return agent.why_not(**arguments)


@commands.command("what-if")
@game_argument
@click.argument("edit", nargs=-1, required=True)
@player_option
@click.option("--level", type=int, help="The level or map.")
@click.option("--seeds", "--seed", type=Numbers(), help="Such as 0-4.")
@turns_option
@set_option
@click.option("--turn", type=int, help="Make the edit at this turn of an episode, and play on from there.")
@click.option("--episode", type=int, help="The episode to branch from; by default the game's last.")
@ahead_option
@verb
def what_if(agent: "Agent", edit: tuple[str, ...], seeds: list[int] | None, **arguments: Any) -> object:
    """Play the same seeds with and without an edit. Nothing is stored.

    EDIT is a "goals" verb with its words, or a sentence as for "tell". What is not given is taken from the game's
    last episode.
    """
    import shlex

    return agent.what_if(edit=shlex.join(edit) if edit[1:] else edit[0], seeds=seeds or (), **arguments)


@commands.command()
@click.argument("savegame", type=FILE)
@click.option("--game", help="The rules, if not those that the file names.")
@player_option
@set_option
@verb
def advise(agent: "Agent", **arguments: Any) -> object:
    """Say what to do next in a saved game, and why."""
    return agent.advise(**arguments)


@commands.command()
@click.argument("sparql")
@verb
def query(agent: "Agent", sparql: str) -> object:
    """Ask the knowledge base in SPARQL."""
    from goalwright.experiments.tables import Table

    rows = agent.query(sparql)
    if wants_json():
        return rows
    return Table("", list(rows[0]), [list(row.values()) for row in rows]) if rows else "No rows."
