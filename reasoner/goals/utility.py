"""What the edited lattice makes of a whole line of play: the actions that it may take, and the worth of its end."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Condition, Term
from reasoner.game import Match
from reasoner.goals.objective import Objective, Weights
from reasoner.goals.progress import Progress, progress_of
from reasoner.goals.state import StateView

Array = NDArray[np.floating]

WISH_WORTH = 2.0  # of a wish with a target, in spans of the top goal: more than anything that could be gained instead
PRIORITY_WORTH = 0.15  # of the most that can be gained of a subgoal whose priority is doubled, in the same unit
TOLD_WEIGHT = 2.0  # of a goal that the user has linked, since the search knows by itself what serves the top
LEAST_WEIGHT = 2.0**-10
HASTE = 0.3  # what a turn saved adds to a goal that is achieved, summed over the game


class Standing(NamedTuple):
    """How one wish stands on a line of play."""

    tally: float = 0.0  # of its actions, or of the rises or falls that it counts
    has_begun: bool = False
    has_ended: bool = False
    was_met: bool = False
    is_broken: bool = False


class Emphasis(NamedTuple):
    """What a line of play has gained of a goal that an edit weighs. Gains count, since a stock is spent by the end."""

    gained: float = 0.0
    weighed: float = 0.0  # each gain times what the edits made of the goal at that moment


class Standings(NamedTuple):
    wishes: tuple[Standing, ...]
    emphases: tuple[Emphasis, ...]


class Utility:
    """A state is given as its levels: the sum of each term over its entities, in the order of `terms`."""

    def __init__(self, objective: Objective, match: Match) -> None:
        self.objective, domain = objective, match.domain
        self.entities = list(dict.fromkeys(term.entity for term in domain.quantities + domain.propositions))
        self.terms = [term for entity in self.entities for term in domain.terms_of(entity)]
        self.column = {term: column for column, term in enumerate(self.terms)}
        self.wishes = progress_of(objective.goals.values(), StateView(match), objective.model)
        self.directions = np.array([objective.goals[t].direction if t in objective.goals else 0 for t in self.terms])
        reasons = objective.idle | objective.orphaned | objective.always_barred
        self._barred = {at: reasons[each.term] for at, each in enumerate(domain.actions) if each.term in reasons}
        self._last_turn, self._rewards = match.last_turn, objective.rewards()
        self._told = dict.fromkeys(objective.told_subgoals, TOLD_WEIGHT)
        self._weighed = [term for term in self.terms if term in objective.weighed_goals or term in self._told]
        self.is_path_dependent = bool(self.wishes or self._weighed)

    def levels(self, match: Match) -> Array:
        tables = match.sample().tables
        rows = [tables[entity].values for entity in self.entities]
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else np.concatenate([each.sum(axis=0) for each in rows])

    def barred(self, turn: int, levels: Array, standings: Standings) -> dict[int, str]:
        """Return the action types that must not be taken, with the reasons."""
        barred = self._barred
        for wish, standing in zip(self.wishes, standings.wishes, strict=True):
            is_spent = not wish.wish.terms and standing.tally + 1 > wish.most
            if (wish.wish.kind == "never" or is_spent) and self._applies(wish, standing, turn, levels):
                barred = barred | dict.fromkeys(wish.types, f'the wish "{wish.goal.name}" forbids it')
        return barred

    def standings(self, before: Standings | None, action: int, turn: int, old: Array, new: Array) -> Standings:
        """Return how the edits stand after an action of some type, or after waiting (-1). None is the start."""
        before = before or Standings((Standing(),) * len(self.wishes), (Emphasis(),) * len(self._weighed))
        wishes = zip(self.wishes, before.wishes, strict=True)
        weights = self._weights(turn - 1, old) if self._weighed else {}
        emphases = zip(self._weighed, before.emphases, (new - old)[self._columns(self._weighed)].tolist(), strict=True)
        return Standings(
            tuple(self._standing(wish, standing, action, turn, old, new) for wish, standing in wishes),
            tuple(self._emphasis(goal, was, change, weights.get(goal, 1.0)) for goal, was, change in emphases),
        )

    def _weights(self, turn: int, levels: Array) -> Weights:
        weights = self.objective.weights(turn, dict(zip(self.terms, levels.tolist(), strict=True)).get)
        return weights | {goal: factor * weights.get(goal, 1.0) for goal, factor in self._told.items()}

    def _emphasis(self, goal: Term, was: Emphasis, change: float, weight: float) -> Emphasis:
        """Add one step's change. A loss counts for a top goal, and where a line could make one just to mend it."""
        if weight == 1:
            return was
        direction, is_top = self.objective.goals[goal].direction, goal in self._rewards
        gain = change * direction if is_top or (direction < 0 and weight > 1) else max(change * direction, 0.0)
        factor = weight - 1 if is_top else PRIORITY_WORTH * log2(max(weight, LEAST_WEIGHT))
        return Emphasis(round(was.gained + gain, 9), round(was.weighed + gain * factor, 9))

    def worth(
        self, levels: Array, standings: Sequence[Standings], turns: Array, are_lost: Array, first: Array
    ) -> Array:
        """Return the worth of some ends of play, in units of the top goal. A loss is worth no more than any other end.

        Goals are in different units, so each lesser one is scaled by how far these ends differ in it.
        """
        objective, spans = self.objective, np.ptp(np.vstack([levels, first]), axis=0)
        spans[spans == 0] = 1
        rewards = {self.column[term]: reward for term, reward in self._rewards.items() if term in self.column}
        unit, factors = spans[next(iter(rewards))] if rewards else 1.0, np.zeros(len(self.terms))
        factors[list(rewards)] = list(rewards.values())
        worth = levels @ (factors * unit / spans)
        for place, column in enumerate(self._columns(self._weighed)):
            gained, weighed = np.array([each.emphases[place] for each in standings]).T
            if column in rewards:  # its weight multiplies the lead over the worst end
                worth += abs(factors[column]) * unit / spans[column] * (weighed - weighed[gained.argmin()])
            else:
                worth += unit * weighed / (np.abs(gained).max() or 1)
        if objective.tops and objective.goals[objective.tops[0]].kind == "achieve" and objective.tops[0] in self.column:
            saved = 1 - turns / (self._last_turn or turns.max() + 1)
            worth += HASTE / 10 ** (2 * (len(rewards) > 1)) * saved * (levels[:, self.column[objective.tops[0]]] > 0)
        for place, wish in enumerate(self.wishes):
            own = np.array([each.wishes[place] for each in standings], float).reshape(-1, len(Standing._fields))
            worth += unit * wish.goal.priority * self._wished(wish, own, levels)
        return np.where(are_lost, min(worth.min(), first @ (factors * unit / spans)) - 1e-3 * unit, worth)

    def _wished(self, progress: Progress, standings: Array, levels: Array) -> Array:
        wish, (tally, _, _, was_met, is_broken) = progress.wish, standings.T
        level = tally if wish.change or not wish.terms else levels[:, self._columns(wish.terms)].sum(axis=1)
        if wish.kind in ("more", "less"):
            return PRIORITY_WORTH * np.log2(max(wish.strength, 2)) * wish.direction * level / (np.ptp(level) or 1)
        gap = np.abs(np.clip(level, progress.least, progress.most) - level) * (1 - was_met)
        return -WISH_WORTH * (is_broken + (gap > 0) * (1 + gap / (gap.max() or 1)) / 2)

    def _standing(self, progress: Progress, was: Standing, action: int, turn: int, old: Array, new: Array) -> Standing:
        wish, occasion, columns = progress.wish, progress.wish.occasion, self._columns(progress.wish.terms)
        applied, level = self._applies(progress, was, turn - 1, old), float(new[columns].sum())
        rise = level - float(old[columns].sum())
        tally = was.tally + applied * (max(0.0, wish.change * rise) if wish.terms else action in progress.types)
        now = was._replace(
            tally=tally,
            has_begun=was.has_begun or self._hold(occasion.after, new),
            has_ended=was.has_ended or (bool(occasion.before) and self._hold(occasion.before, new)),
        )
        if wish.kind == "never":
            return now._replace(tally=0.0, is_broken=was.is_broken or (applied and rise > 0))
        if not (progress.has_target and self._applies(progress, now, turn, new)):
            return now
        is_met = not progress.gap(tally if wish.change or not wish.terms else level)
        is_late = bool(wish.due) and turn >= progress.due
        is_broken = was.is_broken or (not is_met and (was.was_met or is_late) and not progress.is_event)
        return now._replace(was_met=was.was_met or is_met, is_broken=is_broken)

    def _applies(self, progress: Progress, standing: Standing, turn: int, levels: Array) -> bool:
        is_timely = standing.has_begun and not standing.has_ended and progress.since <= turn < progress.until
        return is_timely and self._hold(progress.wish.occasion.where, levels)

    def _hold(self, conditions: Sequence[Condition], levels: Array) -> bool:
        return all(bool(levels[self._columns(each.terms)].sum() >= each.least) != each.negated for each in conditions)

    def _columns(self, terms: Sequence[Term]) -> list[int]:
        return [self.column[term] for term in terms if term in self.column]
