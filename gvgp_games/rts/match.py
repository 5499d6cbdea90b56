"""One seat in a game: the operators' preconditions, their targets and their success."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gvgp_games.rts import world
from gvgp_games.rts.battlefield import NOWHERE, Battlefield, Ids
from gvgp_games.rts.domain import CELL, ENEMY, EVENTS, TREE, UNIT, Operator
from gvgp_games.rts.maps import NEUTRAL
from gvgp_games.rts.sampling import Sampler, draw, name_of
from gvgp_games.rts.world import ATTACK, BUILD, CANCEL, FAR, HARVEST, IDLE, MOVE, REPAIR, STAND, TRAIN
from reasoner.board import Board
from reasoner.contests import Contests, Reach
from reasoner.domain import Domain
from reasoner.game import Match, Options, Progress, Prospects
from reasoner.sample import Action, Entity, Event, Sample
from reasoner.trace import Outcome

ORDERS = {
    "move": MOVE,
    "attack": ATTACK,
    "harvest": HARVEST,
    "stand ground": STAND,
    "repair": REPAIR,
    "train": TRAIN,
    "build": BUILD,
    "cancel": CANCEL,
}
RALLY = 2  # cells from a place at which a force gathers, so as not to block it
_PROGRESS: tuple[Progress, ...] = ("running", "succeeded", "failed")
_ENEMY_EVENTS = {world.APPEARED: "enemy appeared", world.DESTROYED: "enemy destroyed"}


class RtsMatch(Match):
    """A side's view of a field. Its turn is the cycle, so `advance` moves it on by the rules' `turn`, not by one."""

    def __init__(
        self, domain: Domain, operators: list[Operator], field: Battlefield, side: int, first: bool = True
    ) -> None:
        super().__init__(domain)
        self.operators, self.field, self.side, self.rules = operators, field, side, field.rules
        self.orders = [ORDERS[operator.action.term.predicate] for operator in operators]
        self._mined = [number for number, resource in enumerate(self.rules.resources) if resource.deposit >= 0]
        self._owners = {ATTACK: 1 - side, REPAIR: side, HARVEST: NEUTRAL}  # of each order's targets
        self._rivals = (RtsMatch(domain, operators, field, 1 - side, False),) if first else ()

    @property
    def turn(self) -> int:
        return self.field.cycle

    @property
    def score(self) -> float:
        """Units and buildings destroyed, less those lost."""
        lost = self.field.world.sides["lost"]
        return float(lost[1 - self.side] - lost[self.side])

    @property
    def outcome(self) -> Outcome | None:
        if not self.field.over:
            return None
        mine, theirs = self.field.counts[self.side] > 0, self.field.counts[1 - self.side] > 0
        return "tie" if mine == theirs else "win" if mine else "loss"

    def rivals(self) -> Sequence[Match]:
        return self._rivals

    def advance(self) -> None:
        self.field.advance()

    def actors(self) -> Sequence[Entity]:
        return [Entity(UNIT, unit) for unit in self.field.units_of(self.side).tolist()]

    def busy(self, actor: Entity) -> bool:
        return bool(self.field.order[actor.id] != IDLE)

    def progress(self, actor: Entity) -> Progress:
        return _PROGRESS[self.field.result[actor.id]]

    def options(self, actor: Entity) -> Options:
        return Options(*self.prospects(actor, np.arange(len(self.operators)), ())[:2])

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects:
        """Return the legal actions of some types, with the cycles that the walk to each takes."""
        parts = [np.zeros((3, 0), np.int64)]
        for number in types.tolist():
            if self.allows(number, actor.id):
                targets, steps = self.targets(number, actor.id)
                period = self.rules.kinds[self.field.kind[actor.id]].period
                parts.append(np.array([np.full(len(targets), number), targets, steps * period]))
        numbers, targets, cycles = np.concatenate(parts, axis=1)
        return Prospects(numbers, targets, cycles.astype(np.float64))

    def perform(self, action: Action) -> bool:
        number, me, target = action.type, action.actor.id, action.target
        if not (0 <= number < len(self.operators) and action.actor.type == UNIT) or self.field.over:
            return False
        goal = self._goal_if_suitable(number, me, target) if self.allows(number, me) else None
        order, product = self.orders[number], self.operators[number].product
        return goal is not None and self.field.give(int(me), order, int(target), product, goal)

    def allows(self, number: int, me: int) -> bool:
        """Tell whether the preconditions of an action type hold for a unit, whatever the target."""
        field, operator, order = self.field, self.operators[number], self.orders[number]
        if not (self._lives(me, self.side) and int(field.kind[me]) in operator.actors):
            return False
        if order == CANCEL:
            return bool(field.order[me] != IDLE)
        if operator.needs:
            standing = set(field.kind[field.units_of(self.side)].tolist())
            if any(standing.isdisjoint(group) for group in operator.needs):
                return False
        costly = order in (TRAIN, BUILD)
        return not costly or bool((field.world.stocks[self.side] >= field.world.costs[operator.product]).all())

    def targets(self, number: int, me: int) -> tuple[Ids, Ids]:
        """Return the targets that a unit can walk to for an action type, and the steps to each."""
        field, operator, order = self.field, self.operators[number], self.orders[number]
        if not operator.action.target:
            return np.full(1, -1), np.zeros(1, np.int64)
        if order == MOVE:
            ids = np.flatnonzero((field.ground == world.GRASS) & (field.occupant == world.NOBODY))
        elif order == BUILD:
            ids = field.sites(me, field.sizes[operator.product])
        elif operator.action.target == TREE:
            ids = np.flatnonzero(field.ground == world.TREE)
        else:
            ids = field.units_of(self._owners[order])
            ids = ids if order == ATTACK else ids[self._suits(number, ids)]
        steps = field.distances(me, *self._goal(number, me, ids))[:, 0] if len(ids) else ids
        return ids[steps < FAR], steps[steps < FAR]

    def _goal_if_suitable(self, number: int, me: int, target: int) -> tuple[int, int, int] | None:
        field, operator, order = self.field, self.operators[number], self.orders[number]
        if not operator.action.target:
            return NOWHERE
        if operator.action.target not in (CELL, TREE):
            suits = self._lives(target, self._owners[order]) and (order == ATTACK or self._suits(number, target))
        elif not 0 <= target < len(field.ground):
            suits = False
        elif operator.action.target == TREE:
            suits = field.ground[target] == world.TREE
        else:
            suits = field.is_clear(me, target, field.sizes[operator.product] if order == BUILD else 1)
        if not suits:
            return None
        corner, size, reach = self._goal(number, me, target)
        return int(corner), int(size), reach

    def _goal(self, number: int, me: int, targets: Any) -> tuple[Any, Any, int]:
        """Return the corner, size and reach of where one target, or each of an array of them, takes a unit."""
        field, operator, order = self.field, self.operators[number], self.orders[number]
        if operator.action.target in (CELL, TREE):
            return targets, field.sizes[operator.product] if order == BUILD else 1, int(order != MOVE)
        reach = self.rules.kinds[field.kind[me]].range if order == ATTACK else 1
        return field.cell[targets], field.sizes[field.kind[targets]], reach

    def _suits(self, number: int, units: Any) -> Any:
        """Tell of one unit, or of each of an array of them, whether it is a thing to harvest, or else to repair."""
        kinds = self.field.kind[units]
        if self.orders[number] == HARVEST:
            return kinds == self.rules.resources[self.operators[number].product].deposit
        traits = self.field.world.kinds[kinds]
        return (traits["mobile"] == 0) & (self.field.hit_points[units] < traits["hit_points"])

    def _lives(self, unit: int, owner: int) -> bool:
        field = self.field
        return 0 <= unit < world.MAX_UNITS and bool(field.hit_points[unit] > 0 and field.owner[unit] == owner)

    def contests(self) -> Contests:
        """Return the enemies. Intruders are defended by each other, and the rest by all the enemy's armed things."""
        theirs = self.field.units_of(1 - self.side)
        intrudes, armed = self._sampler.intruders(), self._sampler.resistance[self.field.kind[theirs]]
        attack = np.full(len(theirs), self.orders.index(ATTACK) if ATTACK in self.orders else -1)
        return Contests(attack, theirs, intrudes * 1, np.where(intrudes, armed @ intrudes, armed.sum())).only(
            attack >= 0
        )

    def strengths(self, contest: Contests) -> dict[Entity, float]:
        mine, kinds = self.field.units_of(self.side), self.rules.kinds
        able = self.operators[contest.types[0]].actors
        pairs = zip(mine.tolist(), self.field.kind[mine].tolist(), strict=True)
        return {Entity(UNIT, unit): kinds[kind].strength for unit, kind in pairs if kind in able}

    def strengths_made(self, types: Sequence[int], contest: Contests) -> NDArray[np.floating]:
        made = (self.operators[number].product if self.orders[number] == TRAIN else -1 for number in types)
        return np.array([self.rules.kinds[kind].strength if kind >= 0 else 0.0 for kind in made])

    def reach(self, actor: Entity, contests: Contests) -> Reach:
        kind = self.rules.kinds[self.field.kind[actor.id]]
        steps = self.field.distances(actor.id, *self._goal(contests.types[0], actor.id, contests.targets))[:, 0]
        blows = np.ceil(self.field.hit_points[contests.targets] / max(kind.damage, 1))
        return Reach(np.where(steps < FAR, steps * kind.period, np.inf), blows * kind.period)

    def next_step(self, actor: Entity, contest: Contests) -> Action | None:
        """Return the attack itself, since an attacker walks to its target."""
        return Action(int(contest.types[0]), actor, int(contest.targets[0]))

    def rally(self, actor: Entity, contest: Contests) -> Action | None:
        """Return the move to whichever of my buildings, and the deposits that I work, is nearest to the target."""
        field, mine = self.field, self.field.units_of(self.side)
        digs = (field.order[mine] == HARVEST) & np.isin(field.product[mine], self._mined)
        places = field.cell[
            np.append(mine[field.world.kinds["mobile"][field.kind[mine]] == 0], field.target[mine[digs]])
        ]
        if self.busy(actor) or not len(places):
            return None
        place = places[field.apart(field.cell[contest.targets[0]], places).argmin()]
        if field.apart(field.cell[actor.id], place) <= 2 * RALLY:
            return None
        cells, steps = self.targets(move := self.orders.index(MOVE), actor.id)
        around = field.apart(place, cells) == RALLY
        return Action(move, actor, int(cells[around][steps[around].argmin()])) if around.any() else None

    def site_name(self, site: int) -> str:
        return "the intruders" if site else "the enemy's base"

    def unmet(self, action_type: int, actor: Entity) -> Sequence[str]:
        target = self.operators[action_type].action.target
        if target and self.allows(action_type, actor.id) and not len(self.targets(action_type, actor.id)[0]):
            return [f"a path to a suitable {target}"]
        return ()

    def events(self) -> Sequence[Event]:
        found = []
        for what, unit in self.field.world.events[: self.field.state["events"]].tolist():
            owner = self.field.owner[unit]
            if owner == self.side:
                found.append(Event(EVENTS[what], Entity(UNIT, unit)))
            elif owner != NEUTRAL and what in _ENEMY_EVENTS:
                found.append(Event(_ENEMY_EVENTS[what], Entity(ENEMY, unit)))
        return found

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.field, self.side)

    def sample(self) -> Sample:
        return self._sampler.sample(self.outcome == "win", self.outcome == "loss")

    def board(self) -> Board:
        return draw(self.field, self.side)

    def name(self, entity: Entity) -> str:
        if entity.type in (CELL, TREE):
            return f"at {self.field.position(entity.id)}"
        return ("enemy " if entity.type == ENEMY else "") + name_of(self.field, entity.id)

    def describe(self, action: Action) -> str:
        text = super().describe(action)
        if self.orders[action.type] == HARVEST and self.operators[action.type].action.target != TREE:
            return f"{self.domain.actions[action.type].term.phrase} at {name_of(self.field, action.target)}"
        return text.replace("move at", "move to", 1) if self.orders[action.type] == MOVE else text

    def stats(self) -> dict[str, Any]:
        sides = self.field.world.sides
        mine, theirs = sides[self.side], sides[1 - self.side]
        figures = {"cycles": self.turn, "destroyed": theirs["lost"], "lost": mine["lost"], "made": mine["made"]}
        losses = f"it had lost {mine['lost']} and destroyed {theirs['lost']}"
        cause = (
            {"cause": f"its last unit or building fell by cycle {self.turn}: {losses}"}
            if self.outcome == "loss"
            else {}
        )
        return {name: int(figure) for name, figure in figures.items()} | cause
