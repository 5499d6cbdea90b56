"""What actions change, how long they take, and what that is worth if done at each turn to come."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Influence, Term
from reasoner.game import Options
from reasoner.players.choice import Candidates
from reasoner.players.network import Array, Network
from reasoner.players.worth import Worth
from reasoner.sample import Entity

THRIFT = 0.8  # of a stock's price that spending it is charged, so that a typical purchase is worth making
NEVER = 10_000  # turns


class Outlook(NamedTuple):
    """What some actions would do. Each array is by action."""

    types: NDArray[np.integer]
    turns: Array  # until the effect, the way there included
    terms: NDArray[np.integer]  # then by effect: an index of `Network.terms`
    changes: Array  # then by effect

    def only(self, rows: list[int] | NDArray[np.bool_]) -> "Outlook":
        return Outlook(self.types[rows], self.turns[rows], self.terms[rows], self.changes[rows])

    def parts(self, worth: Worth, start: NDArray[np.floating] | float) -> Array:
        """Return the worth of each effect of each action, if begun `start` turns after the worth was reckoned."""
        parts: Array = worth.own[rows_at(worth.own, start + self.turns)[:, None], self.terms] * self.changes
        return parts * worth.emphasis[self.types, None]

    def curves(self, worth: Worth) -> Array:
        """Return each action's worth by the turn at which it takes effect."""
        changes = self.changes * worth.emphasis[self.types, None]
        curves: Array = np.einsum("tak,ak->at", worth.own[:, self.terms], changes)
        return curves


class Effects:
    """Joins the game's preview of an action with the learned effects that a preview does not show."""

    def __init__(self, network: Network) -> None:
        self.network, self.scene, self.repertoire = network, network.scene, network.repertoire
        self.match, self.actions = network.scene.match, network.repertoire.domain.actions
        previewed = self.match.previewed
        self._columns = [column for column, term in enumerate(previewed) if term in network.index]
        self._learned = [
            [influence for _, influence in served + harmed if not self._is_covered(influence)]
            for served, harmed in zip(self.repertoire.serves, self.repertoire.harms, strict=True)
        ]
        self.delays = np.array([max((each.delay for each in learned), default=0.0) for learned in self._learned])
        self.pace = {action: cost for action in range(len(self.actions)) if (cost := self._pacing_cost(action))}
        self.costs = np.array(
            [self.pace[action][1] if action in self.pace else 0.0 for action in range(len(self.actions))]
        )
        rows = [self._sizes(action) for action in range(len(self.actions))]
        self._shown = len(self._columns)
        self._terms = np.zeros((len(rows), self._shown + max(map(len, rows), default=0)), int)
        self._changes = np.zeros(self._terms.shape)
        self._terms[:, : self._shown] = [network.index[previewed[column]] for column in self._columns]
        for action, row in enumerate(rows):
            self._terms[action, self._shown : self._shown + len(row)] = [network.index[term] for term, _ in row]
            self._changes[action, self._shown : self._shown + len(row)] = [size for _, size in row]
        self.paces: dict[Entity, float] = {}  # by actor: the latest that a preview has shown
        self._least_turns = self.repertoire.mask(list(self.repertoire.approaches)) * 1.0  # a job takes its last turn
        self.is_stock = np.array([term in network.stocks for term in network.terms], bool)
        self.is_mine = self.is_stock & np.array([term.entity == self.match.domain.me for term in network.terms], bool)

    def typical(self, types: NDArray[np.integer]) -> Outlook:
        """Return what actions have been seen to do on average, apart from what a preview shows."""
        return Outlook(types, self.delays[types], self._terms[types], self._changes[types])

    def foresee(self, actor: Entity, candidates: Candidates) -> Outlook:
        """Return what an actor's candidates would do."""
        outlook = self.typical(candidates.types)
        if self.match.previewed:
            preview = self.match.preview(actor, Options(candidates.types, candidates.targets))
            if preview.pace:
                self.paces[actor] = preview.pace
            outlook.changes[:, : self._shown] = preview.changes[:, self._columns]
            turns = np.maximum(preview.turns, self._least_turns[candidates.types])
            return outlook._replace(turns=np.minimum(candidates.travel + turns, NEVER))
        for row, (action, target) in enumerate(
            zip(candidates.types.tolist(), candidates.targets.tolist(), strict=True)
        ):
            entities = actor, Entity(self.actions[action].target, target)
            for column, influence in enumerate(self._learned[action]):
                outlook.changes[row, column] *= self._scale(influence, entities)
        return outlook._replace(turns=outlook.turns + candidates.travel)

    def _is_covered(self, influence: Influence) -> bool:
        """Tell whether a preview says all there is to say: of the workings of a free, instant action."""
        action = self.repertoire.index[influence.cause]
        free = not (self.actions[action].costs or action in self.repertoire.approaches or influence.delay)
        state = influence.effect in self.repertoire.propositions and influence.effect.entity == influence.cause.entity
        return bool(self.match.previewed) and free and not state

    def _pacing_cost(self, action: int) -> tuple[Term, float] | None:
        """Return the cost that an action waits for, as a stock fills, instead of paying it at once."""
        paced = (cost for cost in self.actions[action].costs if cost[0] in self.network.inflows and cost[1] > 0)
        return next(paced, None) if self.delays[action] > 0 else None

    def _sizes(self, action: int) -> list[tuple[Term, float]]:
        """Return an action's learned effects, then the costs that they leave out."""
        sizes = [(each.effect, each.sign * each.magnitude) for each in self._learned[action]]
        known = {term for term, _ in sizes} | {self.pace.get(action, (None,))[0]}
        sizes += [(term, -amount) for term, amount in self.actions[action].costs if term not in known]
        return [(term, size) for term, size in sizes if term in self.network.index and term not in self.match.previewed]

    def _scale(self, influence: Influence, entities: tuple[Entity, ...]) -> float:
        """Return how an effect here compares with its magnitude."""
        if any(self.scene.fails(condition, *entities) for condition in influence.conditions):
            return 0.0
        present, scale = self.scene.value(influence.effect, *entities), 1.0
        if present is not None and influence.effect in self.repertoire.propositions:
            scale = float(influence.effect in self.repertoire.abilities or present != (influence.sign > 0))
        elif present is not None and influence.proportional:
            scale = present
        times = self.scene.value(influence.times, *entities) if influence.times and influence.typical else None
        return scale if times is None else scale * times / influence.typical


def rows_at(table: Array, turns: NDArray[np.floating]) -> NDArray[np.integer]:
    """Return a table's rows for some turns from its start; its last row stands for all that is later."""
    return np.minimum(np.ceil(turns), len(table) - 1).astype(int)
