"""Going back to any turn of a demonstration, without playing it from its start each time."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from reasoner.copying import exact_copy, parts_of
from reasoner.episode import retrace
from reasoner.game import Match
from reasoner.sample import Replay

CHECKPOINT_EVERY = 3  # turns


class Rewinder:
    """Keeps checkpoints of the demonstrations, where a match can be copied. Other matches are replayed."""

    def __init__(self, replays: Sequence[Replay]) -> None:
        self._replays = replays
        self._checkpoints: list[dict[int, Match]] = [{} for _ in replays]  # by demonstration, then by turn

    @cached_property
    def _shared(self) -> dict[int, object]:
        """The game's own parts, which no copy needs to copy."""
        return parts_of(*(replay.game for replay in self._replays))

    def match_at(self, number: int, turn: int) -> Match:
        """Return a new match that stands as a demonstration did at the start of a turn, or else at its end."""
        replay, kept = self._replays[number], self._checkpoints[number]
        earlier = [each for each in kept if each <= turn]
        match: Match = exact_copy(kept[max(earlier)], self._shared) if earlier else replay.start()
        for _ in retrace(match, replay.histories):
            is_due = not kept or match.turn == turn or match.turn % CHECKPOINT_EVERY == 0
            if is_due and match.turn not in kept and match.is_plain_data and replay.game:
                with suppress(TypeError, RecursionError):
                    kept[match.turn] = exact_copy(match, self._shared)
            if match.turn >= turn:
                break
        return match
