"""Playing an episode, and playing it again from its record."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reasoner.game import Knowledge, Match, Player
from reasoner.sample import Action
from reasoner.settings import Settings
from reasoner.trace import Decision

History = Sequence[tuple[int, Action]]


class PlayerSpec(NamedTuple):
    """A player before it has a seat."""

    player: Callable[[Match, Knowledge | None, Settings, np.random.Generator], Player]
    knowledge: Knowledge | None
    settings: Settings


def seat(match: Match, seed: int, me: PlayerSpec, opponent: PlayerSpec | None = None) -> list[Player]:
    """Return a player for each seat, mine first, each with a random stream that is not the game's."""
    seats = [(match, me), *((rival, opponent) for rival in match.rivals() if opponent)]
    streams = np.random.default_rng(seed).spawn(len(seats))
    return [
        spec.player(view, spec.knowledge, spec.settings, stream)
        for (view, spec), stream in zip(seats, streams, strict=True)
    ]


def turns(players: Sequence[Player]) -> Iterator[list[Decision]]:
    """Play to the end, yielding the first player's decisions after all have acted and before each turn ends."""
    me, *rivals = players
    while me.match.outcome is None:
        decisions = list(me.play())
        for rival in rivals:
            list(rival.play())
        yield decisions
        me.match.advance()


def retrace(match: Match, histories: Sequence[History]) -> Iterator[Match]:
    """Repeat each seat's recorded actions, yielding the match at the start of every turn and at the end."""
    by_turn: dict[int, list[tuple[Match, Action]]] = {}
    for view, history in zip([match, *match.rivals()], histories, strict=False):
        for turn, action in history:
            by_turn.setdefault(turn, []).append((view, action))
    while match.outcome is None:
        yield match
        for view, action in by_turn.get(match.turn, ()):
            view.act(action)
        match.advance()
    yield match
