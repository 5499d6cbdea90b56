"""An episode in brief. Every figure is a count of its traces or a reading of its boards; nothing is guessed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from math import inf, log

from msgspec import Struct

from goalwright.debugging.phases import phase_starts
from goalwright.debugging.turning_points import EpisodeEvents, TurningPoint, turning_points
from goalwright.loader import GameLoader
from goalwright.replay import replay_episode
from kb.errors import InputError
from reasoner.storage.archive import Archive, Moves
from reasoner.trace import Decision, Episode

MOST_GOALS, MOST_PLANS = 8, 6
_NAMED = 3  # of a phase's goals and actions

_PLACE = re.compile(
    r"( at| to(?= \(.*\) to ))? \(-?\d+, -?\d+\)| \d+\b"
)  # what tells two uses of one kind of action apart
_PLAN = re.compile(r"(?:plan|last step of the plan begun at turn \d+): (?!step \d|what it makes)(.+)")
_STEP = re.compile(r"plan: (.+?)(?:, booked at turn \d+)?, step \w+")
_OF_ONE_ACTOR = re.compile(r" of \D+ \d+ to ")

Numbered = tuple[int, Decision]


class DecisionGroup(Struct):
    """Some decisions that belong together: those of one goal, plan or phase."""

    name: str
    first_turn: int
    last_turn: int
    count: int
    share: float  # of all the episode's decisions
    actions: list[tuple[str, int]]  # the commonest, with their counts
    decisions: list[int]  # their places among all, as `why` lists them

    @property
    def span(self) -> str:
        return (
            f"turn {self.first_turn}"
            if self.first_turn == self.last_turn
            else f"turns {self.first_turn}-{self.last_turn}"
        )

    def __str__(self) -> str:
        by = ", ".join(f"{action} ×{count:,}" for action, count in self.actions)
        return f"{self.name}: {self.count:,} decision{'s' * (self.count != 1)} ({self.share:.0%}), {self.span}; {by}"


class Phase(DecisionGroup):
    """A stretch of turns. It is named for the goal that sets it apart from the rest of the game."""

    goals: list[tuple[str, int]] = []  # the commonest, with their counts
    gauges: list[tuple[str, float, float]] = []  # those that changed, at its start and at its end

    def __str__(self) -> str:
        lines = [
            f"{self.span.capitalize()}: {self.name} ({self.count:,} decision{'s' * (self.count != 1)})",
            ", ".join(f"{action} ×{count:,}" for action, count in self.actions),
            ", ".join(f"{name} {old:.4g} → {new:.4g}" for name, old, new in self.gauges),
        ]
        return "\n      ".join(filter(None, lines))


class Story(Struct):
    episode: Episode
    decisions: int
    phases: list[Phase]
    goals: list[DecisionGroup]  # that most decisions served first, with the most served at the top
    plans: list[DecisionGroup]
    turning_points: list[TurningPoint]

    def __str__(self) -> str:
        parts: dict[str, Sequence[object]] = {
            "Phases": self.phases,
            "The goals that it spent most decisions on": self.goals,
            "Plans": self.plans,
            "Turning points": [f"Turn {point.turn}: {point.text}." for point in self.turning_points],
        }
        told = ["\n  ".join([f"{heading}:", *map(str, items)]) for heading, items in parts.items() if items]
        more = f'"goalwright why {self.episode.id} --turn N" or "--action WORDS" explains its decisions.'
        return "\n\n".join([f"{self.episode}\nIt made {self.decisions:,} decisions.", *told, more])


def story(loader: GameLoader, episode: Episode) -> Story:
    archive = Archive(loader.kb)
    decisions, moves = archive.decisions(episode.id), archive.moves(episode.id)
    seen, numbered = _happenings(loader, episode, moves), list(enumerate(decisions))

    def threads(name_of: Callable[[Decision], str], most: int) -> list[DecisionGroup]:
        groups: dict[str, list[Numbered]] = {}
        for at, decision in numbered:
            groups.setdefault(name_of(decision), []).append((at, decision))
        largest = sorted(filter(None, groups), key=lambda name: -len(groups[name]))[:most]
        return [DecisionGroup(name, *_summary(groups[name], len(decisions))) for name in largest]

    plans = [*threads(_drawn_plan, MOST_PLANS - 2), *threads(_noted_plan, MOST_PLANS)][:MOST_PLANS]
    return Story(
        episode,
        len(decisions),
        list(_phases(numbered, seen)),
        threads(lambda decision: decision.goals[0] if decision.goals else "", MOST_GOALS),
        sorted(plans, key=lambda plan: plan.first_turn),
        turning_points(episode, decisions, seen, moves.interventions),
    )


def _happenings(loader: GameLoader, episode: Episode, moves: Moves) -> EpisodeEvents:
    """Play an episode's actions again. Of one that cannot be, only the stored boards are read."""
    gauges: dict[str, dict[int, float]] = {}
    events: dict[str, list[tuple[int, str]]] = {}

    def read(turn: int, readings: Iterable[tuple[str, float]]) -> None:
        for name, value in readings:
            gauges.setdefault(name, {})[turn] = float(value)

    for turn, board in moves.boards.items():
        read(turn, board.gauges)
    previous = 0
    with suppress(InputError):
        for match in replay_episode(loader, episode, moves):
            read(match.turn, [("score", match.score), *match.board().gauges])
            for event in match.events():
                events.setdefault(event.name, []).append((previous, match.name(event.entity)))
            previous = match.turn
    scores = gauges.get("score", {})
    repeats = [
        name
        for name, levels in gauges.items()
        if name != "score" and all(abs(level - scores.get(turn, inf)) < 0.01 for turn, level in levels.items())
    ]
    return EpisodeEvents({name: levels for name, levels in gauges.items() if name not in repeats}, events)


def _phases(numbered: Sequence[Numbered], seen: EpisodeEvents) -> Iterator[Phase]:
    topics = [decision.goals[0] if decision.goals else _kind_of(decision) for _, decision in numbered]
    starts, overall = phase_starts([decision.turn for _, decision in numbered], topics), Counter(topics)

    def name_of(span: tuple[int, float]) -> str:
        counts = Counter(topics[at] for at, decision in numbered if span[0] <= decision.turn < span[1])
        lift = {topic: count / counts.total() / (overall[topic] / len(topics)) for topic, count in counts.items()}
        return max(counts, key=lambda topic: (counts[topic] * log(lift[topic]), counts[topic]))

    for name, alike in groupby(
        zip(starts, [*starts[1:], inf], strict=False), name_of
    ):  # neighbours of one name are one
        spans = list(alike)
        start, end = spans[0][0], spans[-1][1]
        own = [(at, decision) for at, decision in numbered if start <= decision.turn < end]
        counts = Counter(topics[at] for at, _ in own)
        changes = []
        for gauge, levels in seen.gauges.items():
            within = [level for turn, level in levels.items() if start <= turn <= end] or [0.0]
            changes += [(gauge, within[0], within[-1])] * (within[0] != within[-1])
        yield Phase(name, *_summary(own, len(numbered)), counts.most_common(_NAMED), changes)


def _summary(own: Sequence[Numbered], total: int) -> tuple[int, int, int, float, list[tuple[str, int]], list[int]]:
    """Return the fields of a `DecisionGroup` after its name."""
    actions = Counter(_kind_of(decision) for _, decision in own).most_common(_NAMED)
    return own[0][1].turn, own[-1][1].turn, len(own), len(own) / total, actions, [at for at, _ in own]


def _kind_of(decision: Decision) -> str:
    return _PLACE.sub("", decision.action)


def _drawn_plan(decision: Decision) -> str:
    """Return the widest plan that a decision is a step of: a voyage's campaign, and not the voyage.

    One long plan is one, whichever of its steps are drawn. So are like plans that each belong to one actor.
    """
    if not decision.plan:
        return ""
    within = [found[1] for note in decision.notes if (found := _STEP.fullmatch(note))]
    name = re.sub(r"^steps \d+ to \d+ of (\d+)$", r"a plan of \1 steps", [decision.plan.name, *within][-1])
    return _PLACE.sub("", name) if _OF_ONE_ACTOR.search(name) else name


def _noted_plan(decision: Decision) -> str:
    """Return a lesser plan that a trace only mentions, such as going somewhere to do a job."""
    return "" if decision.plan else next((found[1] for note in decision.notes if (found := _PLAN.fullmatch(note))), "")
