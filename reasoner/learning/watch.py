"""Watching an instructor play, and trying out what it seldom does."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pkgutil import resolve_name

import numpy as np

from reasoner.domain import Domain, Term
from reasoner.episode import PlayerSpec, seat
from reasoner.game import Game, Match, Player, Study
from reasoner.learning.findings import Findings
from reasoner.players.legal import Legal
from reasoner.sample import Action, Demonstration, Entity, Event, Moment, Replay

FIRST_SEED = 1_000_000  # far from the seeds that people play
MOST_TURNS = 1000  # of one demonstration
ISOLATED = 6  # how often a demonstration samples around an action at first; once more every few turns
ASKED = 4  # actors of each type whose options an experiment is chosen from
ENOUGH_TRIES = 2  # of an action in one demonstration, the instructor's included
TRY_EVERY = 3  # turns; but not in the first fifth of a game, when a slip costs most


def watch_instructor(game: Game, study: Study, first_seed: int = FIRST_SEED) -> Iterator[Demonstration]:
    """Yield a demonstration for each of the game's lessons. In all but the first, the learner also tries things."""
    for number in range(len(game.lessons)):
        replay = Replay(partial(_start, game, study, number, first_seed + number), [], game)
        yield Demonstration(f"lesson {number + 1}", _lesson(game, study, number, first_seed + number, replay), replay)


def _start(game: Game, study: Study, number: int, seed: int) -> Match:
    lesson, level = game.lessons[number], game.levels[number % len(game.levels)]
    match = game.start(level, seed, lesson.turns, {**study.settings, **lesson.settings})
    if lesson.stage:
        resolve_name(lesson.stage)(match)
    return match


def _lesson(game: Game, study: Study, number: int, seed: int, replay: Replay) -> Iterator[Moment]:
    study.progress("watching", number, len(game.lessons))
    lesson = game.lessons[number]
    settings = {**study.settings, **lesson.settings}
    instructor = resolve_name(named) if (named := lesson.instructor or game.instructor) else Legal
    rival = resolve_name(lesson.opponent) if lesson.opponent else instructor
    with closing(replay.start()) as match:
        players = seat(match, seed, PlayerSpec(instructor, None, settings), PlayerSpec(rival, None, settings))
        yield from _moments(players, np.random.default_rng(seed) if number else None)
        replay.histories.extend(player.match.history for player in players if match.replayable)


def topics(domain: Domain) -> list[int]:
    """Return for each action type the type that stands for it: the first of its verb, if it can be lifted."""
    named = {term.argument for term in domain.quantities + domain.propositions}
    first: dict[tuple[str, ...], int] = {}
    keys = (kind.term[:2] if kind.term.argument in named else kind.term for kind in domain.actions)
    return [first.setdefault(key, index) for index, key in enumerate(keys)]


def _levers(domain: Domain) -> dict[Term, list[int]]:
    """Return for each of my quantities the action types that the rules connect with it, the cheapest first."""
    stated, levers = Findings(domain.stated), dict[Term, list[int]]()
    named: dict[str, list[Term]] = {}
    for term in domain.propositions:
        named.setdefault(term.argument, []).append(term)
    mine = {term for term in domain.quantities if term.entity == domain.me}
    for index, kind in sorted(enumerate(domain.actions), key=lambda each: sum(cost for _, cost in each[1].costs)):
        if kind.term.argument:
            own = [term for term in named.get(kind.term.argument, ()) if term.entity == kind.term.entity]
            for term in sorted(stated.downstream(own) & mine):
                levers.setdefault(term, []).append(index)
    return levers


def _moments(players: list[Player], rng: np.random.Generator | None) -> Iterator[Moment]:
    instructor, *rivals = players
    match = instructor.match
    recorder = Recorder(match)
    for played in range(MOST_TURNS):
        if match.outcome is not None:
            break
        if rng and played % TRY_EVERY == 0 and 5 * played >= min(match.last_turn or 0, MOST_TURNS):
            recorder.experiment(rng)
        list(instructor.play())
        recorder.flush()
        for rival in rivals:
            list(rival.play())
        recorder.advance()
        yield from recorder.take()
    yield from recorder.take()


class Recorder:
    """Samples a match around the end of each turn, and just before and after some actions of every kind."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._topics = np.array(topics(match.domain), dtype=np.intp)
        self._done = np.zeros(len(self._topics), dtype=np.intp)  # by topic
        self._isolated = np.zeros_like(self._done)
        self._levers = _levers(match.domain)
        self._pulled: Counter[Term] = Counter()
        self._moments: list[Moment] = []
        self._pending: list[Action] = []
        self._events_seen = self._turns = 0
        self._isolating = self._trying = False
        match.forewarn, match.watcher = self._before, self._after
        self._record()

    def take(self) -> list[Moment]:
        """Hand over the moments recorded since the last call."""
        moments, self._moments = self._moments, []
        return moments

    def flush(self) -> None:
        """Sample now, if anything was done since the last sample."""
        if self._pending:
            self._record()

    def advance(self) -> None:
        earlier = tuple(self._match.events()[self._events_seen :])  # the rivals' doing
        self._match.advance()
        self._events_seen = 0
        self._turns += 1
        self._record(earlier)

    def experiment(self, rng: np.random.Generator) -> None:
        """Have an actor of each type do something that has seldom been done, or that would stir a quantity at 0."""
        self.flush()
        self._trying = True
        actors = list(self._match.actors())
        for entity in sorted({actor.type for actor in actors}):
            alike = [actor for actor in actors if actor.type == entity]
            for actor in (alike[index] for index in rng.permutation(len(alike))[:ASKED]):
                if action := self._novelty(actor, rng):
                    self._match.act(action)
                    break
        self._trying = False

    def _novelty(self, actor: Entity, rng: np.random.Generator) -> Action | None:
        domain, (types, targets) = self._match.domain, self._match.options(actor)
        mine = self._latest.tables[domain.me].values[0] if self._levers else ()
        for term, value in zip(domain.terms_of(domain.me), mine, strict=False):
            if value == 0 and term in self._levers and self._pulled[term] < ENOUGH_TRIES:
                legal = set(types.tolist())
                for lever in (each for each in self._levers[term] if each in legal):
                    self._pulled[term] += 1
                    return Action(lever, actor, int(targets[types == lever][0]))
        topic = self._topics[types]
        if not len(rare := np.unique(topic[self._done[topic] < ENOUGH_TRIES])):
            return None
        choice = rng.choice(np.flatnonzero(topic == rng.choice(rare)))
        return Action(int(types[choice]), actor, int(targets[choice]))

    def _before(self, action: Action) -> None:
        self._isolating = self._trying or self._isolated[self._topics[action.type]] < ISOLATED + min(
            self._turns // 8, 20
        )
        if self._isolating:
            self.flush()

    def _after(self, action: Action) -> None:
        self._pending.append(action)
        self._done[self._topics[action.type]] += 1
        if self._isolating:
            self._isolated[self._topics[action.type]] += 1
            self._record()

    def _record(self, earlier: tuple[Event, ...] = ()) -> None:
        match, events = self._match, self._match.events()
        fresh = (*earlier, *events[self._events_seen :])
        self._latest = match.sample()
        self._moments.append(Moment(match.turn, self._latest, tuple(self._pending), fresh, self._trying))
        self._pending, self._events_seen = [], len(events)
