"""What wishes ask of an arcade search, beyond the objective's weights and prohibitions."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoner.arcade.operators import Operators
from reasoner.domain import Term
from reasoner.goals.operators import Levels, Need
from reasoner.goals.progress import Progress
from reasoner.goals.wishes import Wishes

HOLDING_SHARE = 0.6  # of the game's length, after which no wish holds back the win
HOLDING_STEPS = 400  # nor one that has come no nearer for so long
MORE_OFTEN, LESS_OFTEN = 0.0005, -0.025  # the worth of pressing a wished key, for each unit of the wish's strength
NEVER_MET = Need((), 1, 1.0)


class Asked(NamedTuple):
    before_winning: tuple[Need, ...] = ()  # a win that leaves one of these unmet is avoided
    key_rewards: tuple[float, ...] = ()  # by action


class WishKeeper:
    """Follows the wishes through one episode."""

    def __init__(self, wishes: Wishes, keys: Sequence[Term], last_step: int) -> None:
        self._wishes, self._keys, self._last_step = wishes, keys, last_step
        self._nearest: dict[Term, tuple[float, int]] = {}  # by wish: its least gap so far, and the turn of that

    def asked(self, operators: Operators, levels: Levels, turn: int) -> Asked:
        """Return what the wishes that apply ask for now."""
        current = [progress for progress in self._wishes.current() if progress.applies(levels)]
        rewards = [0.0] * len(self._keys)
        for wish in (progress.wish for progress in current if progress.wish.kind in ("more", "less")):
            for number, key in enumerate(self._keys):
                rewards[number] += (
                    (key in wish.actions) * wish.strength * (MORE_OFTEN if wish.direction > 0 else LESS_OFTEN)
                )
        is_early = turn < HOLDING_SHARE * min(self._last_step, operators.time_limit)
        needs = (
            self._need(progress, operators, levels, turn) for progress in current if progress.has_target and is_early
        )
        return Asked(tuple(filter(None, needs)), tuple(rewards))

    def _need(self, progress: Progress, operators: Operators, levels: Levels, turn: int) -> Need | None:
        """Return an unmet target as a need. A contact shows in no state, so its need stands until it has been made."""
        wish, level = progress.wish, progress.level(levels)
        if level is None or not (gap := progress.gap(level)):
            self._nearest.pop(progress.goal.term, None)
            return None
        nearest = self._nearest[progress.goal.term] = min(
            self._nearest.get(progress.goal.term, (abs(gap), turn)), (abs(gap), turn)
        )
        if turn > nearest[1] + HOLDING_STEPS or (wish.change and gap < 0):
            return None
        if amounts := [amount for term in wish.terms for amount in operators.amounts.of(term)]:
            move = gap * (wish.change or 1)
            now = sum(levels(term) or 0.0 for term in wish.terms)
            return Need(tuple((amount, 1.0) for amount in amounts), 1 if move > 0 else -1, now + move)
        winning = {server.cause for servers in operators.servers.values() for server in servers}
        return NEVER_MET if progress.is_event and winning.isdisjoint(wish.terms) else None
