"""The moments at which a game changed its course, from what the game reported and what the player did."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from msgspec import Struct

from goalwright.run import in_words
from reasoner.storage.archive import Intervention
from reasoner.trace import Decision, Episode

MOST_POINTS = 10
RARE = 0.05  # the greatest share of all decisions, or of all events, that a rare kind has
MOST_TIMES = 12  # an event that comes more often is routine, however many others there are
SLUMP = 0.3  # of a gauge's highest level: a lasting fall of this much is a turning point
JUMP = 0.15  # of the score's whole range: so is a change of this much in one turn


class EpisodeEvents(NamedTuple):
    """What an episode's boards and events show."""

    gauges: Mapping[str, Mapping[int, float]]  # by name, then by turn
    events: Mapping[str, Sequence[tuple[int, str]]]  # by name: the turn that brought each about, and whom it befell


class TurningPoint(Struct):
    turn: int
    text: str
    decision: int | None = None  # the one to look at, by its place among all of the episode's


def turning_points(
    episode: Episode, decisions: Sequence[Decision], seen: EpisodeEvents, interventions: Sequence[Intervention]
) -> list[TurningPoint]:
    """Return the most telling of each kind in turn, until there are enough, and the ending. They come by turn."""
    stepped_in = (TurningPoint(one.turn, f"You stepped in: {in_words(one)}") for one in interventions)
    kinds = (
        stepped_in,
        _rare_choices(decisions),
        _rare_events(seen),
        _jumps(seen),
        _slumps(seen),
        _failures(decisions),
    )
    points = list(islice(filter(None, chain.from_iterable(zip_longest(*kinds))), MOST_POINTS - 1))
    cause = episode.stats.get("cause") or episode.stats.get("error") or episode.stats.get("reason")
    last = [max(episode.steps - 1, 0), *list(seen.gauges.get("score", ()))[-2:-1]][-1]
    ending = f"It ends in a {episode.outcome} with a score of {episode.score:g}"
    points.append(TurningPoint(last, ending + f": {cause}" * bool(cause)))
    turns = [decision.turn for decision in decisions]
    for point in points:
        if point.decision is None and decisions:
            first = min(bisect_left(turns, point.turn), len(turns) - 1)
            same_turn = range(first, bisect_left(turns, point.turn + 1))
            point.decision = next((at for at in same_turn if f" {decisions[at].actor} " in f"{point.text} "), first)
    return sorted(points, key=lambda point: point.turn)


def _rare_choices(decisions: Sequence[Decision]) -> Iterator[TurningPoint]:
    """Yield the uses of each verb that is hardly ever used, such as changing the government, the rarest first."""
    uses: dict[str, list[int]] = {}
    for at, decision in enumerate(decisions):
        uses.setdefault(decision.action.partition(" ")[0], []).append(at)
    for places in sorted(uses.values(), key=len):
        if len(places) <= min(len(decisions) * RARE, 5) and decisions[places[0]].turn:
            made = decisions[places[0]]
            yield TurningPoint(made.turn, f'{made.actor} chose "{made.action}"{_one_of(len(places))}', places[0])


def _rare_events(seen: EpisodeEvents) -> Iterator[TurningPoint]:
    """Yield the first of each kind of event that is rare among all, such as a city lost."""
    total = sum(map(len, seen.events.values()))
    for name, times in sorted(seen.events.items(), key=lambda entry: len(entry[1])):
        turn, whom = times[0]
        if turn and len(times) <= min(max(total * RARE, 2), MOST_TIMES):
            yield TurningPoint(turn, f"{name.capitalize()}: {whom}{_one_of(len(times))}")


def _jumps(seen: EpisodeEvents) -> Iterator[TurningPoint]:
    scores = seen.gauges.get("score", {})
    least = JUMP * (max(scores.values(), default=0) - min(scores.values(), default=0))
    steps = [(turn, old, new) for (turn, old), (_, new) in pairwise(scores.items()) if new != old]
    for turn, old, new in sorted(steps, key=lambda step: -abs(step[2] - step[1]))[:3]:
        if abs(new - old) >= least:
            yield TurningPoint(turn, f"The score {'rises' if new > old else 'falls'} from {old:.4g} to {new:.4g}")


def _slumps(seen: EpisodeEvents) -> Iterator[TurningPoint]:
    """Yield the peak of each gauge that then falls and does not recover. One that is often spent has no such peak."""
    for name, levels in seen.gauges.items():
        turn, values = max(levels, key=levels.__getitem__), list(levels.values())
        fallen = sum(max(old - new, 0) for old, new in pairwise(values))
        if turn and 0 < SLUMP * levels[turn] <= levels[turn] - values[-1] >= fallen / 3:
            yield TurningPoint(turn, f"{name.capitalize()} peaks at {levels[turn]:.4g}, and ends at {values[-1]:.4g}")


def _failures(decisions: Sequence[Decision]) -> Iterator[TurningPoint]:
    """Yield the first decision that a failed expectation brought about."""
    for at, decision in enumerate(decisions):
        if note := next((note for note in decision.notes if note.startswith("expected ") and ", but " in note), ""):
            yield TurningPoint(decision.turn, f"{decision.actor} {note}", at)
            return


def _one_of(times: int) -> str:
    return f" (the first of {times:,} times)" * (times > 1)
