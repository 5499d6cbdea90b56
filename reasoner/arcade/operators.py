"""An arcade game's influences as operators on what a state shows, and the ways to win among them."""

from collections.abc import Iterable, Iterator
from math import inf

from reasoner.arcade.cost_to_go import APPROACH, HERD, IDLE, PUSH_ONE
from reasoner.arcade.vocabulary import (
    ALIVE,
    HEALTH,
    LOST,
    NUMBER,
    PRESS,
    PUSHED,
    SCORE,
    TIME,
    TOUCHES,
    WON,
    SpriteTypes,
    holds,
    number,
)
from reasoner.domain import IS, Influence, Term
from reasoner.goals.objective import Objective
from reasoner.goals.operators import Need, Operator, operators_of
from reasoner.goals.regression import Regression
from reasoner.search.category import Category

WINNING = Need((), 1, 1.0)
STILL = Category.STATIC, Category.PORTAL


def is_contact(operator: Operator) -> bool:
    return operator.cause.predicate == TOUCHES


class Amounts:
    """The variables of the operators: indexes of `StateFeatures.amounts`. That of a kind's count is the kind itself."""

    def __init__(self, types: SpriteTypes) -> None:
        self.types, self.kinds, self.categories = types, list(types.categories), list(types.categories.values())
        self.terms = [*map(number, self.kinds), *map(holds, types.resources), HEALTH, SCORE, ALIVE]
        self.index = {term: at for at, term in enumerate(self.terms)}
        self.shots = {kind for kind, category in enumerate(self.categories) if category == Category.FROM_AVATAR}
        self.avatars = {kind for kind, category in enumerate(self.categories) if category == Category.AVATAR}
        self.alive = self.index[ALIVE]

    def named(self, name: str) -> list[int]:
        """Return the kinds that a name stands for."""
        return [self.index[number(kind)] for kind in self.types.kinds(name)]

    def of(self, term: Term) -> list[int]:
        """Return the amounts that sum to a term; none if a state does not show it."""
        if term.predicate in (NUMBER, IS):
            return self.named(term.argument or term.entity)
        return [self.index[term]] if term in self.index else []

    def is_count(self, amount: int) -> bool:
        return amount < len(self.kinds)


class Operators:
    """The contacts, keys and processes in force. `servers` has, for each need on a way to win, those that serve it.

    While no win is known, the contacts that are guessed to win stand in for one, and are planned for in the same way.
    """

    def __init__(self, objective: Objective, amounts: Amounts) -> None:
        self.amounts, influences = amounts, objective.influences
        acting = (way for way in influences if way.cause.predicate in (TOUCHES, PRESS) or way.kind == "direct")
        self.all = operators_of((way for way in acting if way.kind != "likelihood"), amounts.of)
        self._made = self._made_by_avatar()
        self.pushable = self._moved_by_avatar(influences)
        self.displaceable = self._moved_by_avatar(objective.model.influences)  # whether or not that serves a goal
        self._at_rest = dict(self._launches())
        for operator in self.all:
            operator.needs[:0] = self.participants(operator.cause)
        self.regression = Regression(self.all)
        sought = [end for end in (WON, LOST) if end in objective.goals and objective.goals[end].direction > 0]
        endings = [way for way in influences if way.kind == "limit" and way.effect in sought]
        self._fleeting = {at for term in objective.model.exogenous for at in amounts.of(term)}
        distinct = {(way.effect, way.conditions): way for way in endings if way.cause != TIME}
        self.wins = list(map(self._win, distinct.values()))
        self._ruins = [
            Need.of(way.conditions[0], amounts.of)
            for way in influences
            if way.kind == "limit" and way.effect == LOST and LOST not in sought and len(way.conditions) == 1
        ]
        counted = {at for ruin in self._ruins for at in ruin.variables if amounts.is_count(at)}
        self.has_charges = bool(counted - amounts.avatars)  # the count of some other thing can lose the game
        self.waiting_wins = any(way.cause == TIME for way in endings)
        limits = (
            way.conditions[0].least for way in objective.model.influences if way.cause == TIME and way.kind == "limit"
        )
        self.time_limit = min(limits, default=inf)
        self.to_clear = {need.variables[0]: need for win in self.wins for need in win.needs if _clears(need)}
        guesses = [way for way in influences if way.kind == "likelihood" and way.effect == WON]
        self._unwanted = {kind for way in guesses if way.sign < 0 for kind in amounts.of(way.cause)}
        hopes = (way.cause for way in guesses if way.sign > 0 and way.cause.predicate == TOUCHES)
        untried = [Operator(cause, self.participants(cause)) for cause in hopes]
        self.all += untried
        self.servers: dict[Need, list[Operator]] = {WINNING: self.wins or untried}
        self._expanded: set[Operator] = set()
        self._efforts: dict[Need, float] = {}
        self.expand(self.servers[WINNING])

    def presence(self, name: str) -> Need:
        """Return the need that there is a thing of this name, or one that a kick would turn into it."""
        kinds = self.amounts.named(name)
        resting = [self._at_rest[kind] for kind in kinds if kind in self._at_rest]
        return Need(tuple((kind, 1.0) for kind in dict.fromkeys(kinds + resting)), 1, 1.0)

    def participants(self, cause: Term) -> list[Need]:
        """Return the needs that the things of a contact, or the source of a process, are there."""
        names = {TOUCHES: (cause.entity, cause.argument), NUMBER: (cause.entity,)}.get(cause.predicate, ())
        return [need for need in map(self.presence, dict.fromkeys(names)) if need.summands]

    def expand(self, operators: Iterable[Operator]) -> None:
        """Regress from these operators, adding to `servers`."""
        for operator in (waiting := list(operators)):
            if operator not in self._expanded:
                self._expanded.add(operator)
                operator.needs += self.safeguards(operator)
                for need in list(operator.needs):
                    waiting += self.servers_of(need)
                    operator.needs += self._supply(need)

    def servers_of(self, need: Need) -> list[Operator]:
        """Return the operators that serve a need: those that the avatar has a hand in, if there are any."""
        if need not in self.servers:
            servers = [one for one in self.regression.servers(need) if not self._loses(one)]
            self.servers[need] = [one for one in servers if self._has_a_hand(one, need)] or servers
        return self.servers[need]

    def clears(self, operator: Operator, kinds: Iterable[int]) -> bool:
        """Tell whether it safely removes things of a kind that must all go, or while no win is known, is guessed to."""
        doomed = self.to_clear if len(self.wins) == 1 else () if self.wins else self._unwanted
        return any(kind in doomed and operator.effects.get(kind, 0) < 0 for kind in kinds) and not self._loses(operator)

    def _loses(self, operator: Operator) -> bool:
        """Tell whether one use makes enough of something to lose the game, as when a crate that falls is broken."""
        return any(ruin.sign > 0 and operator.toward(ruin) >= ruin.bound > 0 for ruin in self._ruins)

    def _has_a_hand(self, server: Operator, need: Need) -> bool:
        """It has none in a process, nor in the meeting of two things that stand still."""
        if not is_contact(server):
            return server.cause.predicate == PRESS
        mode, ones, others = self.roles(server)
        served = {*need.variables}
        sides = [served.intersection(side.variables) or side.variables for side in (ones, others)]
        return mode != HERD or any(self.amounts.categories[kind] not in STILL for side in sides for kind in side)

    def roles(self, operator: Operator) -> tuple[int, Need, Need]:
        """Return how the avatar can bring about an operator, the things that are moved, and their targets."""
        if not is_contact(operator):
            return IDLE, WINNING, WINNING
        one, other = self.presence(operator.cause.entity), self.presence(operator.cause.argument)
        if not other.summands:
            return IDLE, one, other
        for held, mode in ((self.amounts.avatars | self.amounts.shots, APPROACH), (self.pushable, PUSH_ONE)):
            for movers, targets in ((one, other), (other, one)):
                if held.intersection(movers.variables):
                    return mode, movers, targets
        if self._made.intersection(other.variables):
            one, other = other, one
        made = [self.amounts.categories[kind] for kind in self._made.intersection(one.variables)]
        is_aimed = bool(made) and not any(category in STILL for category in made)  # else it must spread, as water does
        return APPROACH if is_aimed else HERD, one, other

    def is_made(self, amount: int) -> bool:
        """Tell whether it counts the avatar's shots, or something that they spawn or leave behind."""
        return amount in self._made

    def kills(self, operator: Operator) -> bool:
        return operator.effects.get(self.amounts.alive, 0) < 0

    def safeguards(self, operator: Operator) -> list[Need]:
        """Return the opposite of each one condition under which the same contact would kill the avatar."""
        guards = []
        for other in self.all:
            if other.cause == operator.cause and self.kills(other):
                tests = [need for need in other.needs if need not in operator.needs]
                guards += [Need(summands, -sign, bound - sign) for summands, sign, bound in tests if len(tests) == 1]
        return guards

    def unit(self, need: Need) -> float:
        """Return the cost of a missing unit: none if a key or a process provides it, else its `effort`.

        A missile that shots turn into is free too, or one that is stuck would be kept as progress.
        """
        missile = (at in self._made and self.amounts.categories[at] == Category.MOVABLE for at in need.variables)
        is_missile = all(map(self.amounts.is_count, need.variables)) and all(missile) and bool(need.summands)
        free = (
            need.bound == 1 and need.sign > 0 and (is_missile or not all(map(is_contact, self.servers.get(need, ()))))
        )
        return 0.0 if free else self.effort(need)

    def effort(self, need: Need) -> float:
        """Return the contacts that a unit takes: its own, and those for what it uses up and what it leaves to clear.

        Counting them keeps each step of a chain an improvement, even where the chain must be run again and again.
        """
        if need not in self._efforts:
            self._efforts[need] = 1.0  # what a circle sees
            servers = self.servers.get(need, ()) if need.summands else ()
            self._efforts[need] = min((self.use(one, need) / one.toward(need) for one in servers), default=1.0)
        return self._efforts[need]

    def use(self, server: Operator, served: Need) -> float:
        """Return the contacts that one use of an operator takes."""
        avatars, total = self.amounts.avatars, float(is_contact(server) or served.bound != 1)
        for need in server.needs:
            spent = max(-server.toward(need), float(self.amounts.shots.issuperset(need.variables)))
            if avatars.issuperset(need.variables):
                spent = float(any(server.effects.get(kind, 0) > 0 for kind in avatars - {*need.variables}))
            if spent > 0 and need.sign > 0 and self.servers.get(need) and not {*need.variables} & {*served.variables}:
                total += spent * self.effort(need)
        left = [(self.to_clear[kind], made) for kind, made in server.effects.items() if kind in self.to_clear]
        return total + sum(2 * made * self.effort(need) for need, made in left if made > 0 and _clears(served))

    def _made_by_avatar(self) -> set[int]:
        made = set(self.amounts.shots)
        for operator in self.all * 3:
            if made.intersection(self.amounts.named(operator.cause.entity)):
                made |= {amount for amount, change in operator.effects.items() if change > 0}
        return made

    def _moved_by_avatar(self, influences: Iterable[Influence]) -> set[int]:
        """Return the kinds that the avatar pushes or steers, itself or by way of something else."""
        pushes = [way for way in influences if way.effect.predicate == PUSHED and way.cause.predicate == TOUCHES]
        moving = self.amounts.avatars | self._made
        pushed: set[int] = set()
        for push in pushes * 2:
            if (moving | pushed).intersection(self.amounts.named(push.cause.entity)):
                pushed.update(self.amounts.named(push.effect.entity))
        return pushed

    def _launches(self) -> Iterator[tuple[int, int]]:
        """Yield each kind that the avatar sets moving, with the kind that it is at rest, as a ball is before a kick."""
        movable = {kind for kind, category in enumerate(self.amounts.categories) if category == Category.MOVABLE}
        for kick in filter(is_contact, self.all):
            if self.amounts.types.is_avatar(kick.cause.entity):
                gone = [kind for kind in self.amounts.named(kick.cause.argument) if kick.effects.get(kind, 0) < 0]
                moving = [kind for kind in sorted(self.pushable) if kick.effects.get(kind, 0) > 0]
                yield from ((kind, resting) for kind in moving for resting in gone if resting in movable)

    def _win(self, ending: Influence) -> Operator:
        """Return an ending as an operator. A family that must go is one need a kind, since each has its own way.

        Those of its kinds that go by themselves are left out: their coming and going would drown out what is gained.
        """
        needs: list[Need] = []
        for need in (Need.of(condition, self.amounts.of) for condition in ending.conditions):
            split = need.sign < 0 and need.bound == 0
            lasting = [one for one in need.summands if one[0] not in self._fleeting] or need.summands
            needs += [Need((summand,), -1, 0.0) for summand in lasting] if split else [need]
        return Operator(ending.effect, needs)

    def _supply(self, need: Need) -> Iterator[Need]:
        """Yield the need that enough is left to meet a need, if all that serves it uses up something finite."""
        stocks: dict[int, float] = {}
        for server in self.servers[need] if need.sign > 0 and need.bound > 1 else ():
            used = [amount for amount, change in server.effects.items() if change < 0 and self._is_finite(amount)]
            if not used:
                return
            stocks |= {amount: max(stocks.get(amount, 0), server.toward(need)) for amount in used}
        if stocks:
            supply = Need((*need.summands, *stocks.items()), 1, need.bound)
            self.servers[supply] = []
            yield supply

    def _is_finite(self, amount: int) -> bool:
        return self.amounts.is_count(amount) and all(operator.effects.get(amount, 0) <= 0 for operator in self.all)


def _clears(need: Need) -> bool:
    return need.sign < 0 and need.bound == 0 and len(need.summands) == 1
