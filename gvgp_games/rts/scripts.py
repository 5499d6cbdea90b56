"""The five scripted players. Their lists are in the rule file; how they go through them is here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gvgp_games.rts.domain import UNIT
from gvgp_games.rts.maps import NEUTRAL
from gvgp_games.rts.match import RtsMatch
from gvgp_games.rts.world import ATTACK, BUILD, FRONT, HARVEST, HOME, IDLE, TRAIN
from kb.errors import InputError
from reasoner.game import Knowledge, Match, Player
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.trace import Decision


class OwnThing(NamedTuple):
    id: int
    kind: int
    order: int
    product: int


class Scripted(Player):
    """Gives every free order and at most one that costs something: the most urgent, for which it saves up.

    It could think every turn, but its orders change only when there is news or its savings suffice, so it sleeps
    in between.
    """

    name = ""

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        assert isinstance(match, RtsMatch)
        self.seat, self.field, self.rules = match, match.field, match.rules
        if self.name not in self.rules.scripts:
            raise InputError(f"the rules have no [script {self.name}] section", self.rules.file, 1)
        self.script = self.rules.scripts[self.name]
        self.numbers = {(match.orders[n], operator.product): n for n, operator in enumerate(match.operators)}
        self.workers, self.depots = self.rules.able("harvest"), self.rules.able("store")
        self.stocks = self.field.world.stocks[match.side]
        self.trained = 0
        self.is_soldier = self.field.world.kinds["soldier"].astype(bool)
        self.saving: tuple[int, int] | None = None  # a resource, and how much of it there must be
        self.units: list[OwnThing] = []  # workers and buildings
        self.decisions: list[Decision] = []

    def play(self) -> Iterable[Decision]:
        news = int(self.field.news[self.seat.side])
        if self.saving and self.stocks[self.saving[0]] >= self.saving[1]:
            news |= HOME
        if not news:
            return ()
        self.field.news[self.seat.side], self.decisions = 0, []
        if news & HOME:
            self.saving = None
            self._look()
            self._employ()
            self._spend()
        if news & FRONT:
            self._attack()
        return self.decisions

    def _look(self) -> None:
        field, ids = self.field, self.field.units_of(self.seat.side)
        ids = ids[~self.is_soldier[field.kind[ids]]]
        columns = (ids, field.kind[ids], field.order[ids], field.product[ids])
        self.units = list(map(OwnThing._make, zip(*(column.tolist() for column in columns), strict=True)))

    def _vacancies(self) -> list[int]:
        """Return the resources whose quotas are unmet, of those that the map still has."""
        quotas = list(self.script.workers)
        for after, resource in self.script.more_workers:
            quotas[resource] += self.trained >= after
        harvested = [unit.product for unit in self.units if unit.order == HARVEST]
        unmet = [resource for resource, quota in enumerate(quotas) if harvested.count(resource) < quota]
        left = [-1, *self.field.kind[self.field.units_of(NEUTRAL)].tolist()] if unmet else []
        return [resource for resource in unmet if self.rules.resources[resource].deposit in left]

    def _employ(self) -> None:
        """Send each free worker to the first unmet quota, or else to the last resource."""
        for unit in self.units:
            if unit.kind in self.workers and unit.order == IDLE:
                for resource in (*self._vacancies(), len(self.rules.resources) - 1):
                    if self._order_nearest(unit, HARVEST, resource, "a worker is free"):
                        break

    def _wants(self) -> Iterator[tuple[int, str]]:
        """Yield the kinds to make, most urgent first, each with the reason."""
        script = self.script
        standing = [unit.kind for unit in self.units]
        rising = {unit.product for unit in self.units if unit.order == BUILD}
        listed = [*script.builds, *(kind for after, kind in script.more_buildings if self.trained >= after)]
        if self.depots and set(self.depots).isdisjoint(standing):
            if rising.isdisjoint(self.depots):
                yield self.depots[0], "there is nowhere to deliver to"
            return
        for kinds, reason in ((listed, "it is the next missing building"), (script.defences, "a defence is missing")):
            missing = _first_missing(kinds, standing) if rising.isdisjoint(kinds) else None
            if missing is not None and self._is_offered(missing, standing):
                yield missing, reason
        free = any(unit.order == IDLE and unit.kind in self.workers for unit in self.units)
        if self.workers and not free and self._vacancies():
            yield self.workers[0], "a quota of workers is unmet"
        if self._is_offered(script.trains, standing):
            yield script.trains, "a soldier can be trained"

    def _is_offered(self, kind: int, standing: list[int]) -> bool:
        return all(need in standing for need in self.rules.kinds[kind].needs)

    def _spend(self) -> None:
        """Buy the most urgent thing or save for it, but pass over what lacks a resource that nobody harvests."""
        harvesters = [unit for unit in self.units if unit.order == HARVEST]
        harvested, neglected = {unit.product for unit in harvesters}, []
        for kind, reason in self._wants():
            traits = self.rules.kinds[kind]
            order = TRAIN if traits.mobile else BUILD
            able = self.seat.operators[self.numbers[order, kind]].actors if (order, kind) in self.numbers else ()
            if not (makers := [unit for unit in self.units if unit.kind in able and unit.order in (IDLE, HARVEST)]):
                continue
            short = [cost - have for cost, have in zip(traits.cost, self.field.spendable(self.seat.side), strict=True)]
            if unharvested := [n for n, amount in enumerate(short) if amount > 0 and n not in harvested]:
                neglected += unharvested
            elif max(short) > 0:
                resource = short.index(max(short))
                self.saving = (resource, self.stocks[resource] + short[resource])
                return
            elif self._order_nearest(min(makers, key=lambda unit: unit.order), order, kind, reason):
                self.trained += kind == self.script.trains
                self.field.news[self.seat.side] |= HOME
                return
        if neglected and harvesters and not any(unit.order == TRAIN for unit in self.units):
            moved = self._order_nearest(harvesters[-1], HARVEST, neglected[-1], "nobody harvests what is lacking")
            self.saving = (neglected[-1], self.stocks[neglected[-1]] + 1) if moved else None

    def _attack(self) -> None:
        """Send a wave of idle soldiers at the first enemy of the first listed kind; else redirect those under way."""
        field, mine = self.field, self.field.units_of(self.seat.side)
        soldiers = mine[self.is_soldier[field.kind[mine]]]
        orders = field.order[soldiers]
        sent = soldiers[orders == IDLE]
        wave = len(sent) >= self.script.wave
        if not wave and not len(sent := soldiers[orders == ATTACK]):
            return
        enemies = field.units_of(1 - self.seat.side)
        kinds = field.kind[enemies].tolist()
        if (first := next((kind for kind in self.script.targets if kind in kinds), None)) is None:
            return
        target, cut_off = int(enemies[kinds.index(first)]), set()
        reason = "a wave is ready" if wave else "the wave has a new target"
        sent = sent if wave else sent[field.target[sent] != target]
        for soldier, region in zip(sent.tolist(), field.region[field.cell[sent]].tolist(), strict=True):
            if region not in cut_off and not self._order(soldier, self.numbers[ATTACK, -1], target, reason):
                cut_off.add(region)
        if wave and not cut_off:
            field.news[self.seat.side] |= FRONT

    def _order_nearest(self, unit: OwnThing, order: int, product: int, reason: str) -> bool:
        """Give an order at its nearest target, drawing lots among equals."""
        number = self.numbers.get((order, product))
        if number is None or not self.seat.allows(number, unit.id):
            return False
        targets, steps = self.seat.targets(number, unit.id)
        if not len(targets):
            return False
        nearest = targets[steps == steps.min()]
        accepted = self._order(unit.id, number, int(nearest[self.rng.integers(len(nearest))]), reason)
        if order == HARVEST:
            self._look()
        return accepted

    def _order(self, unit: int, number: int, target: int, reason: str) -> bool:
        action = Action(number, Entity(UNIT, unit), target)
        if not self.seat.act(action):
            return False
        actor, text = self.seat.name(action.actor), self.seat.describe(action)
        self.decisions.append(Decision(self.seat.turn, actor, text, (), notes=(f"script {self.name}: {reason}",)))
        return True


def _first_missing(listed: Sequence[int], standing: list[int]) -> int | None:
    spare = standing.copy()
    for kind in listed:
        if kind not in spare:
            return kind
        spare.remove(kind)
    return None


class FootmenRush(Scripted):
    name = "footmen-rush"


class ArchersRush(Scripted):
    name = "archers-rush"


class CatapultsRush(Scripted):
    name = "catapults-rush"


class KnightsRush(Scripted):
    name = "knights-rush"


class Expert(Scripted):
    name = "expert"
