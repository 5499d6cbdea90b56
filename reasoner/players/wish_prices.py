"""What a wish for more or less of a quantity is worth in the top goal's units, so that the whole model works for it."""

from collections.abc import Iterator, Sequence

import numpy as np

from reasoner.goals.network import InfluenceNetwork
from reasoner.goals.operators import unknown
from reasoner.goals.progress import Progress
from reasoner.goals.values import Demand
from reasoner.goals.wishes import Wishes
from reasoner.lattice.wish import STRONG


class WishPrices:
    """Values a quantity X as if the top goal were multiplied by X to some power, its elasticity.

    A unit of X is then worth elasticity × top ÷ X: much while X is scarce and little once it is plenty, so a wish never
    takes over. A preference has a fixed elasticity. That of a target grows for as long as the target is missed.
    """

    def __init__(self, wishes: Wishes, network: InfluenceNetwork, direct: Sequence[Progress]) -> None:
        """Actions meet the `direct` wishes for each entity, so those need a price only to finish in time."""
        self.wishes, self.network, self.parameters = wishes, network, network.parameters
        quantities, actions = set(network.actions.domain.quantities), network.actions
        self._priced = [each for each in wishes.all if each.wish.terms and quantities.issuperset(each.wish.terms)]
        amassed = actions.stocks | network.objective.counted.keys()
        wishes.priced = [
            each.goal.term for each in self._priced if amassed.issuperset(each.wish.terms) and not each.wish.actions
        ]
        self._direct, self._priced = (
            direct,
            [*dict.fromkeys([*self._priced, *(each for each in direct if each.wish.terms)])],
        )
        self._missed_since: dict[Progress, int] = {}
        self._made: tuple[int, list[int], list[Demand]] = (0, [], [])  # the turn, the directions, the demands

    def demands(self) -> list[Demand]:
        """Return the wishes' demands. They change only when one is met or missed, or the values are due anyway."""
        self.wishes.current()
        turn, directions = self.wishes.match.turn, [self._direction(each) for each in self._priced]
        if directions != self._made[1] or turn >= self._made[0] + self.parameters.turns(self.parameters.revalue):
            pairs = zip(self._priced, directions, strict=True)
            self._made = turn, directions, [demand for pair in pairs for demand in self._demands(*pair)]
        return self._made[2]

    def _direction(self, progress: Progress) -> int:
        """Return the way in which a wish's quantity should move now, seeing where its inflow will soon take it."""
        wish, tuned, state = progress.wish, self.parameters, self.wishes.state
        deadline = min(progress.due or np.inf, self.wishes.match.last_turn or np.inf)
        if not progress.applies() or (
            progress in self._direct and self.wishes.match.turn < deadline - tuned.turns(tuned.soon)
        ):
            return 0
        if not progress.has_target:
            return wish.direction
        inflow = self.network.actions.inflows.get(wish.terms[0])
        drift = tuned.runway * tuned.period * ((inflow and not wish.change and state.mine(inflow)) or 0)
        gaps = (progress.gap(level + ahead) for level in progress.levels().values() for ahead in (0, drift))
        return int(np.sign(next(filter(None, gaps), 0))) * (wish.change or 1)

    def _demands(self, progress: Progress, direction: int) -> Iterator[Demand]:
        wish, tuned, state, turn = progress.wish, self.parameters, self.wishes.state, self.wishes.match.turn
        if not direction:
            self._missed_since.pop(progress, None)
            return
        entities, amount = max(state.count(wish.terms[0].entity), 1), abs(progress.amount())
        if progress.has_target:
            missed = (turn - self._missed_since.setdefault(progress, turn)) / tuned.turns(tuned.wish_doubling)
            deadline = min(progress.due, self.wishes.match.last_turn or np.inf)
            haste = tuned.span / max(deadline - turn, tuned.span * tuned.wish_elasticity)
            elasticity = min(tuned.wish_elasticity * haste * 2 ** min(missed, 10), tuned.greatest_elasticity)
            target = progress.least if direction * (wish.change or 1) > 0 else progress.level(unknown) or progress.most
            amount = max(abs(target), 1) * (entities if wish.each else 1)
        else:
            elasticity = max(wish.strength / STRONG, tuned.wish_elasticity)
            averages = dict(self.network.actions.model.averages)
            amount += max(sum(abs(averages.get(term, 0)) for term in wish.terms), 1)
        top, reward = next(iter(self.network.objective.rewards().items()), (None, 1.0))
        size = abs(reward) * max(abs((top and state.value(top)) or 0), 1)
        worth = direction * progress.goal.priority * elasticity * size / amount
        words = f'because you said "{wish.source.text}"'
        yield from (Demand(term, worth, progress.goal.term, words) for term in wish.terms if term in self.network.index)
        for count, entity in self.network.objective.counted.items():  # a new entity takes from the mean
            if entity == wish.terms[0].entity and count in self.network.index and direction > 0:
                yield Demand(count, -worth * amount / entities, progress.goal.term, words)
