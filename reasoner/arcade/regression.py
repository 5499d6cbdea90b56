"""The lattice's influences as needs and operators, regressed from the ways to win."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reasoner.arcade.vocabulary import (
    ALIVE,
    HEALTH,
    NUMBER,
    PRESS,
    SCORE,
    TIME,
    TOUCHES,
    WON,
    SpriteTypes,
    holds,
    number,
)
from reasoner.domain import IS, Condition, Influence, Term
from reasoner.search.category import Category


class Need(NamedTuple):
    """A bound on a weighted sum of levels."""

    summands: tuple[tuple[int, float], ...]  # each level, with its factor
    sign: int  # +1: at least `bound`; -1: at most
    bound: float

    @property
    def levels(self) -> list[int]:
        return [level for level, _ in self.summands]


WINNING = Need((), 1, 1.0)


@dataclass(eq=False)
class Operator:
    """All that one cause does under the same conditions."""

    cause: Term
    needs: list[Need]
    effects: dict[int, float] = field(default_factory=dict)  # by level

    @property
    def is_contact(self) -> bool:
        return self.cause.predicate == TOUCHES

    def toward(self, need: Need) -> float:
        """Return how much one use brings a need nearer. Of several levels that it can lower, it lowers only one."""
        changes = [self.effects[level] * factor for level, factor in need.summands if level in self.effects]
        fall = min(changes, default=0.0)
        return need.sign * (min(fall, 0.0) + sum(change for change in changes if change > 0))


class Levels:
    """Finds a term among the levels that `features` reads."""

    def __init__(self, types: SpriteTypes, kinds: Sequence[str]) -> None:
        self.types = types
        self.terms = [*map(number, kinds), *map(holds, types.resources), HEALTH, SCORE, ALIVE]
        self.index = {term: level for level, term in enumerate(self.terms)}
        self.shots = {self.index[number(kind)] for kind in kinds if types.categories[kind] == Category.FROM_AVATAR}
        self.avatars = {self.index[number(kind)] for kind in types.avatars}

    def named(self, name: str) -> list[int]:
        """Return the counts of the kinds that a name stands for."""
        return [self.index[number(kind)] for kind in self.types.kinds(name)]

    def of(self, term: Term) -> list[int]:
        """Return the levels that sum to a term; none if it is not read."""
        if term.predicate in (NUMBER, IS):
            return self.named(term.argument or term.entity)
        return [self.index[term]] if term in self.index else []

    def need(self, condition: Condition) -> Need:
        """Return a condition as a need."""
        summands = tuple((level, 1.0) for term in condition.terms for level in self.of(term))
        return Need(summands, -1, condition.least - 1) if condition.negated else Need(summands, 1, condition.least)

    def presence(self, name: str) -> Need:
        """Return the need that there is a thing of this name."""
        return Need(tuple((level, 1.0) for level in self.named(name)), 1, 1.0)


class Regression:
    """The operators of some influences, and for each need on the way to a win, those that serve it."""

    def __init__(self, influences: Sequence[Influence], levels: Levels) -> None:
        self.levels = levels
        self.operators = list(self._operators(influences))
        self.wins = [self._win(way) for way in influences if way.effect == WON and _is_ending(way)]
        self.to_clear = {need.levels[0]: need for win in self.wins for need in win.needs if _clears(need)}
        self.servers: dict[Need, list[Operator]] = {WINNING: self.wins}
        waiting = list(self.wins)
        for operator in waiting:
            operator.needs += self._safeguards(operator)
            for need in list(operator.needs):
                if need not in self.servers:
                    self.servers[need] = self._serving(need)
                    waiting += [server for server in self.servers[need] if server not in waiting]
                operator.needs += self._supply(need)
        self._efforts: dict[Need, float] = {}

    def _operators(self, influences: Iterable[Influence]) -> Iterable[Operator]:
        found: dict[tuple[Term, tuple[Condition, ...]], Operator] = {}
        for influence in influences:
            cause, changed = influence.cause, self.levels.of(influence.effect)
            acts = cause.predicate in (TOUCHES, PRESS) or influence.kind == "direct"
            if acts and len(changed) == 1:
                if (cause, influence.conditions) not in found:
                    needs = [*self._participants(cause), *map(self.levels.need, influence.conditions)]
                    found[cause, influence.conditions] = Operator(cause, [need for need in needs if need.summands])
                found[cause, influence.conditions].effects[changed[0]] = influence.sign * influence.magnitude
        return found.values()

    def _participants(self, cause: Term) -> list[Need]:
        names = {TOUCHES: (cause.entity, cause.argument), NUMBER: (cause.entity,)}.get(cause.predicate, ())
        return [self.levels.presence(name) for name in dict.fromkeys(names)]

    def _win(self, ending: Influence) -> Operator:
        """Return an ending as an operator. A family that must go is one need a kind, since each has its own way."""
        needs: list[Need] = []
        for need in map(self.levels.need, ending.conditions):
            split = need.sign < 0 and need.bound == 0
            needs += [Need((summand,), -1, 0.0) for summand in need.summands] if split else [need]
        return Operator(WON, needs)

    def _safeguards(self, operator: Operator) -> list[Need]:
        """Return the opposite of each one condition under which the same contact would kill the avatar."""
        alive, guards = self.levels.index[ALIVE], []
        for other in self.operators:
            tests = [need for need in other.needs if need not in operator.needs]
            if other.cause == operator.cause and other.effects.get(alive, 0) < 0 and len(tests) == 1:
                guards += [Need(summands, -sign, bound - sign) for summands, sign, bound in tests]
        return guards

    def _serving(self, need: Need) -> list[Operator]:
        return [operator for operator in self.operators if operator.toward(need) > 0]

    def _supply(self, need: Need) -> Iterator[Need]:
        """Yield the need that enough is left to meet a need, if all that serves it uses up something finite."""
        stocks: dict[int, float] = {}
        for server in self.servers[need] if need.sign > 0 and need.bound > 1 else ():
            used = [level for level, change in server.effects.items() if change < 0 and self._is_finite(level)]
            if not used:
                return
            stocks |= {level: max(stocks.get(level, 0), server.toward(need)) for level in used}
        if stocks:
            supply = Need((*need.summands, *stocks.items()), 1, need.bound)
            self.servers[supply] = []
            yield supply

    def _is_finite(self, level: int) -> bool:
        is_count = self.levels.terms[level].predicate == NUMBER
        return is_count and all(operator.effects.get(level, 0) <= 0 for operator in self.operators)

    def unit(self, need: Need) -> float:
        """Return the cost of a missing unit: none if a key or a process provides it, else its `effort`."""
        servers = self.servers.get(need, ())
        free = need.bound == 1 and need.sign > 0 and any(not server.is_contact for server in servers)
        return 0.0 if free else self.effort(need)

    def effort(self, need: Need) -> float:
        """Return the contacts that a unit takes: its own, and those for what it uses up and what it leaves to clear.

        Counting them keeps each step of a chain an improvement, even where the chain must be run again and again.
        """
        if need not in self._efforts:
            self._efforts[need] = 1.0  # what a circle sees
            ways = [self._use(server, need) / server.toward(need) for server in self.servers.get(need, ()) if need[0]]
            self._efforts[need] = min(ways, default=1.0)
        return self._efforts[need]

    def _use(self, server: Operator, served: Need) -> float:
        total = float(server.is_contact or served.bound != 1)
        for need in server.needs:
            spent = max(-server.toward(need), float(self.levels.shots.issuperset(need.levels)))
            changes_avatar = any(server.effects.get(level, 0) > 0 for level in self.levels.avatars - {*need.levels})
            if self.levels.avatars.issuperset(need.levels):
                spent = float(changes_avatar)
            if spent > 0 and need.sign > 0 and self.servers.get(need) and not {*need.levels} & {*served.levels}:
                total += spent * self.effort(need)
        left = [(self.to_clear[level], made) for level, made in server.effects.items() if level in self.to_clear]
        return total + sum(2 * made * self.effort(need) for need, made in left if made > 0 and _clears(served))


def _is_ending(influence: Influence) -> bool:
    return influence.kind == "limit" and influence.cause != TIME


def _clears(need: Need) -> bool:
    return need.sign < 0 and need.bound == 0 and len(need.summands) == 1
