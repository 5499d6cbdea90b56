"""Filling the evaluator's arrays from an objective: the ways to win with their landmarks, the targets and threats."""

from collections.abc import Callable, Iterable
from math import inf, isclose
from typing import NamedTuple

import numpy as np

from reasoner.arcade import cost_to_go as rows
from reasoner.arcade.cost_to_go import APPROACH, AVOID, HERD, IDLE, PUSH_ALL, PUSH_ONE, Graph
from reasoner.arcade.evaluator import AMOUNT, CONTACT, LatticeEvaluator
from reasoner.arcade.landmarks import Gate, Landmarks
from reasoner.arcade.operators import STILL, WINNING, is_contact
from reasoner.arcade.vocabulary import ALIVE, HEALTH, ME, PRESS, SCORE, TIME, TOUCHES, WON
from reasoner.arcade.wishes import Asked
from reasoner.arcade.worth import HINT, Worth
from reasoner.domain import Term
from reasoner.goals.objective import Weights
from reasoner.goals.operators import Need, Operator
from reasoner.search.category import Category
from reasoner.search.features import NOWHERE
from reasoner.search.novelty.driver import Stakes
from reasoner.search.novelty.evaluation import EVALUATION, FIRST_ACCOUNT
from reasoner.search.novelty.terrain import FAR, Terrain
from reasoner.search.spatial import Records

OUTLOOKS = 512
MOST_FIELDS = 8
LEAST_HUNTED = 0.5  # the gain for which a target of a shot is worth leaving the way to the win
AMBUSH = 6.0  # the weight of a spawner among the threats: what it makes gives no warning
BREACH = 5.0  # the cost of a barred contact between other things, which the avatar cannot always prevent


class Orders(NamedTuple):
    """What the user asks for at one moment."""

    weights: Weights
    barred: dict[Term, str]  # keys and contacts, each with the reason
    wished: Asked

    def differ(self, others: "Orders") -> bool:
        """A weight counts as changed once it has moved by a tenth, as that of a fading policy does now and then."""
        goals = self.weights | others.weights
        is_alike = all(isclose(self.weights.get(goal, 1), others.weights.get(goal, 1), rel_tol=0.1) for goal in goals)
        return not is_alike or self[1:] != others[1:]


class Want(NamedTuple):
    """A need in the level: that of a gate is for one thing, in one cell, to go."""

    need: Need
    gate: Gate | None = None
    is_wished: bool = False


class Row(NamedTuple):
    """An operator in the level."""

    operator: Operator
    wants: tuple[Want, ...]
    place: int = NOWHERE  # of the gate that it opens


class Tables:
    """An evaluator, and what its numbers stand for. `level` reads an amount of the present state."""

    def __init__(
        self, worth: Worth, landmarks: Landmarks, orders: Orders, level: Callable[[int], float], cells: int
    ) -> None:
        self.worth, self.operators, self.amounts = worth, worth.operators, worth.amounts
        self._landmarks, self._orders = landmarks, orders
        self._barred = {*orders.barred, *(contact for contact, reward in worth.rewards.items() if reward == -inf)}
        allowed = [operator for operator in self.operators.all if operator.cause not in self._barred]
        self.servers: dict[Want, list[Row]] = {}  # the graph of the ways to win, from its root
        self._gate_servers: dict[Want, list[Row]] = {}
        self._rows: dict[Operator, Row] = {}
        self._regress()
        self.stakes, self._stakes_by_need = self._stakes(level)
        serving = list(dict.fromkeys(row for servers in self.servers.values() for row in servers))
        others = {self._row(operator): None for operator in sorted(allowed, key=worth.gain, reverse=True)}
        self.rows = [row for row in serving if row not in others] + list(others)
        causes = [row.operator.cause for row in (*serving, *others) if is_contact(row.operator)]
        self.accounts = [*self.amounts.terms, *dict.fromkeys(causes)]  # from `FIRST_ACCOUNT` on
        self.wants = {want: index for index, want in enumerate(self.servers)}
        self.for_search = self._search_stakes()
        self.evaluator = self._evaluator(cells)

    @property
    def has_mere_points(self) -> bool:
        """Whether points can be had by something that is not on a way to win."""
        score = self.amounts.index[SCORE]
        return any(row.operator.effects.get(score, 0) > 0 for row in self.rows if row not in self.stakes)

    def mark(self, terrain: Terrain) -> None:
        """Tell the map what is removable, shielding, forbidden or closed, and how much each threat is feared."""
        passage, amounts = terrain.passage, self.amounts
        passage["removable"], passage["forbidden"], passage["fear"], terrain.cells["closed"] = False, False, 1, False
        lowered = {at for row in self.rows for at, change in row.operator.effects.items() if change < 0}
        passage["removable"][list(filter(amounts.is_count, lowered))] = True
        passage["forbidden"][self._shunned()] = True
        terrain.cells["closed"][list(self._landmarks.closed)] = True
        processes = (operator for operator in self.operators.all if not is_contact(operator))
        spawned = {amount for process in processes for amount in process.effects}
        for kind, category in enumerate(amounts.categories):
            passage["steady"][kind] = category in (*STILL, Category.RESOURCE) and kind not in spawned
            passage["pushed"][kind] = category == Category.MOVABLE and kind in self.operators.displaceable - spawned
        passage["corners"] = np.isin(np.arange(len(passage)), self._cornering())
        objective = self.worth.objective
        shields = (way.cause for way in objective.influences if way.effect == ALIVE and way.sign > 0)
        covers = [kind for one in shields if one.predicate == TOUCHES for kind in amounts.named(one.argument)]
        passage["shields"] = np.isin(np.arange(len(passage)), covers)
        shunned = (term for term, goal in objective.goals.items() if goal.direction < 0)
        for contact in (*objective.inactive, *shunned):
            if contact.predicate == TOUCHES and amounts.types.is_avatar(contact.entity):
                passage["fear"][amounts.named(contact.argument)] = self.worth.weight(contact)

    def _regress(self) -> None:
        for want in (waiting := [Want(WINNING)]):
            if want not in self.servers:
                if want.gate is None:
                    self.operators.expand(self.operators.servers_of(want.need))
                    servers = [self._row(server) for server in self.operators.servers_of(want.need)]
                else:
                    servers = self._gate_servers[want]
                self.servers[want] = [row for row in servers if row.operator.cause not in self._barred]
                waiting += [further for row in self.servers[want] for further in row.wants]

    def _row(self, operator: Operator) -> Row:
        """Return an operator with its needs and its last gate, which needs the gate before it, and so on."""
        if operator not in self._rows:
            before: tuple[Want, ...] = ()
            for gate in self._landmarks.routes.get(operator, ()):
                if gate.obstacle.protection:
                    before = tuple(dict.fromkeys((*before, Want(gate.obstacle.protection))))
                    continue
                self.operators.expand(gate.obstacle.openers)
                want = Want(Need(((gate.kind, 1.0),), -1, 0.0), gate)
                openers = [Row(one, (*map(Want, one.needs), *before), gate.cell) for one in gate.obstacle.openers]
                self._gate_servers.setdefault(want, openers)
                before = (want,)
            self._rows[operator] = Row(operator, (*map(Want, operator.needs), *before))
        return self._rows[operator]

    def _stakes(self, level: Callable[[int], float]) -> tuple[dict[Row, float], dict[Want, dict[Row, float]]]:
        """Return the share of a win's worth that reaches each operator, through the weights below 1 on its way.

        That is the most by any way; the second result has it by the need that it passes through. An operator that
        still waits for another is worth no more than that one.
        """
        reaching, stakes = {Want(WINNING): 1.0}, dict[Row, float]()
        by_need: dict[Want, dict[Row, float]] = {want: {} for want in self.servers}
        for want, servers in self.servers.items():
            for row in servers:
                counted = (self.worth.goals_over[at] for at in want.need.variables if at in row.operator.effects)
                goals = {row.operator.cause}.union(*counted, want.gate.obstacle.goals if want.gate else ())
                stake = reaching[want] * np.prod([min(1.0, self.worth.weights.get(goal, 1.0)) for goal in goals])
                by_need[want][row], stakes[row] = float(stake), max(stakes.get(row, 0.0), float(stake))
                for further in row.wants:
                    reaching[further] = max(reaching.get(further, 0.0), stakes[row])
        for row in [row for servers in reversed(self.servers.values()) for row in servers]:
            for want in (want for want in row.wants if want.gate or want.need.gap(level)):
                stakes[row] = min(stakes[row], max((stakes[server] for server in self.servers[want]), default=1.0))
        return stakes, {want: {row: min(own[row], stakes[row]) for row in own} for want, own in by_need.items()}

    def _search_stakes(self) -> Stakes:
        winning = self.worth.wanted(WON)
        if winning > 0 and (wins := self.servers[Want(WINNING)]):
            winning = max(winning, 1.0) * max(self.stakes[win] for win in wins)
        elif self.operators.waiting_wins and winning > 0:
            winning *= min(1.0, self.worth.weight(TIME))
        wound = self.worth.of_amount[self.amounts.index[HEALTH]]
        return Stakes(
            winning,
            self.worth.living,
            wound,
            self.operators.waiting_wins,
            is_ranked=bool(self.worth.weights),
            has_traps=self._has_traps(),
            has_charges=self.operators.has_charges,
            key_rewards=self._orders.wished.key_rewards,
            accounts=FIRST_ACCOUNT + len(self.accounts),
        )

    def _has_traps(self) -> bool:
        """Tell whether the avatar pushes things, or has a type that it returns from, as when a catapult throws it."""
        first_types = [kind for kind in self.amounts.avatars if self.worth.start[kind]]
        returns = (operator.effects.get(kind, 0) > 0 for operator in self.operators.all for kind in first_types)
        return bool(self.operators.displaceable) or any(returns)

    def _evaluator(self, cells: int) -> LatticeEvaluator:
        operators, wants = self._operator_table()
        for need in self._orders.wished.before_winning:
            self._index(Want(need, is_wished=True))
        places = {row: index for index, row in enumerate(self.rows)}
        services = [(places[row], self.wants[want]) for want in reversed(self.servers) for row in self.servers[want]]
        summands = [summand for want in self.wants for summand in want.need.summands]
        graph = Graph(
            self._need_table(),
            np.array(summands, rows.SUMMAND),
            operators,
            np.array(wants, np.int32),
            np.array(services, rows.SERVICE),
            np.zeros(OUTLOOKS, rows.OUTLOOK),
        )
        needed = {amount for want in self.servers if self.operators.unit(want.need) for amount in want.need.variables}
        amounts = [
            (worth, enough, abs(worth) + (at in needed))
            for at, (worth, enough) in enumerate(zip(self.worth.of_amount, self.worth.enough, strict=True))
        ]
        moving = [kind for kind in self._shunned() if self.amounts.categories[kind] != Category.STATIC]
        evaluation = np.zeros(1, EVALUATION)
        evaluation["waypoint"] = NOWHERE
        return LatticeEvaluator(
            graph,
            np.array(amounts, AMOUNT),
            self._contact_table(),
            np.array(moving, np.int64),
            np.full((operators["field"].max(initial=-1) + 1, cells), FAR, np.int16),
            evaluation,
        )

    def _index(self, want: Want) -> int:
        return self.wants.setdefault(want, len(self.wants))

    def _operator_table(self) -> tuple[Records, list[int]]:
        """Return a record for each row and, last, one for all threats; and the needs that they want."""
        table, wants, fields, roles = [], list[int](), 0, self._roles()
        accounts = {term: account for account, term in enumerate(self.accounts, FIRST_ACCOUNT)}
        health = self.amounts.index[HEALTH]
        for row in self.rows:
            (mode, movers, targets), cause = roles[row], row.operator.cause
            gain = self.worth.gain(row.operator)
            mode = IDLE if mode == HERD and gain < -1 else mode  # it would do more harm than a contact is worth
            is_worth_going = mode != HERD or self._may_be_the_aim(targets)
            gain = gain if gain > 0.005 and is_worth_going and row.place == NOWHERE else 0.0
            surcharge = 2.0 * self.operators.kills(row.operator) + (mode == HERD)
            own = list(row.wants)
            if row not in self.stakes:
                own = [further for want in row.wants for further in self._unkeyed(want)]
                gain *= own == list(row.wants) or gain > LEAST_HUNTED or not self.operators.wins
            if row not in self.stakes and row.operator.effects.get(health, 0) > 0 and self.worth.enough[health] < inf:
                own.append(Want(Need(((health, 1.0),), -1, self.worth.enough[health] - 1)))
            moves = mode not in (IDLE, APPROACH)
            if not (gain or row in self.stakes) or (moves and fields == MOST_FIELDS):
                mode, moves = IDLE, False
            span = len(wants), len(wants) + len(own)
            wants += map(self._index, own)
            things = self._index(Want(movers)), self._index(Want(targets)), row.place, fields if moves else -1
            urge = max(self.stakes.get(row, gain * (mode == PUSH_ALL)) + self.worth.rewards.get(cause, 0.0), 0.0)
            table.append((*span, accounts.get(cause, 0), mode, *things, surcharge, urge, gain, False, 0, 0))
            fields += moves
        if (threats := self._threats()).summands:
            table.append((0, 0, 0, AVOID, 0, self._index(Want(threats)), NOWHERE, -1, 0, 0, -HINT, False, 0, 0))
        return np.array(table, rows.OPERATOR), wants

    def _may_be_the_aim(self, targets: Need) -> bool:
        """Tell whether driving something to these might be what wins. For points alone it is too much trouble."""
        return not self.operators.wins and all(self.amounts.categories[kind] in STILL for kind in targets.variables)

    def _unkeyed(self, want: Want) -> list[Want]:
        """Return a need or, if a key meets it, the key's own. Else a target would pull only while a shot is out."""
        servers = self.operators.regression.servers(want.need)
        keys = (one for one in servers if one.cause.predicate == PRESS and one.cause not in self._barred)
        return next((list(map(Want, key.needs)) for key in keys if want.need.sign > 0), [want])

    def _roles(self) -> dict[Row, tuple[int, Need, Need]]:
        """All operators that clear the same things by pushing become one pursuit, with all their targets."""
        roles = {row: self.operators.roles(row.operator) for row in self.rows}
        clearing: dict[Need, list[Row]] = {}
        for row, (mode, movers, _) in roles.items():
            if mode == PUSH_ONE and self.operators.clears(row.operator, movers.variables) and row.place == NOWHERE:
                clearing.setdefault(movers, []).append(row)
        for movers, group in clearing.items():
            homes = _union(roles[row][2].summands for row in group)
            roles |= {row: (IDLE if index else PUSH_ALL, movers, homes) for index, row in enumerate(group)}
        return roles

    def _threats(self) -> Need:
        """Return the characters whose touch does harm, and the spawners of anything that does, with their weights."""
        harmful: dict[int, float] = {}
        for operator in self.operators.all:
            _, movers, targets = self.operators.roles(operator)
            harms = self.worth.gain(operator) < -0.1 or operator.cause in self._barred
            if harms and self.amounts.avatars.intersection(movers.variables):
                weight = self.worth.weights.get(operator.cause, 1.0) * min(max(self.worth.living, 0.0), 1.0)
                harmful |= dict.fromkeys(targets.variables, weight)
        categories = self.amounts.categories
        threats = [(kind, weight) for kind, weight in harmful.items() if categories[kind] == Category.CHARACTER]
        lairs = [
            (source, AMBUSH * harmful[kind])
            for process in self.operators.all
            for source in self.amounts.of(process.cause)
            if categories[source] in STILL and source not in self.operators.to_clear
            for kind in process.effects.keys() & harmful.keys()
        ]
        return _union([threats, lairs])

    def _cornering(self) -> list[int]:
        """Return the threatening characters that the avatar has no harmless way to remove."""
        safe = (one for one in self.operators.all if self.operators.roles(one)[0] == APPROACH)
        harmful = {one.cause for one in self.operators.all if self.worth.gain(one) < -0.1}
        removed = {at for one in safe if one.cause not in harmful for at, change in one.effects.items() if change < 0}
        threats = self._threats().variables
        return [kind for kind in threats if self.amounts.categories[kind] == Category.CHARACTER and kind not in removed]

    def _need_table(self) -> Records:
        table, first = [], 0
        for want in self.wants:
            need, servers = want.need, self.servers.get(want, [])
            if want.gate:
                unit = min((self.operators.use(row.operator, need) for row in servers), default=1.0)
            else:
                unit = self.operators.unit(need) if want in self.servers else 1.0
            unit *= max(self._stakes_by_need.get(want, {}).values(), default=1.0)
            span, cell = (first, first + len(need.summands)), want.gate.cell if want.gate else NOWHERE
            table.append((*span, cell, need.sign, need.bound, unit, want.is_wished, bool(servers), False, 0, 0))
            first += len(need.summands)
        return np.array(table, rows.NEED)

    def _contact_table(self) -> Records:
        """Return the contacts' rewards and accounts.

        A blow that only wears a thing down changes no count, so it is rewarded for its share of the kill. A contact
        with a weight below 1 gives back part of what it brings.
        """
        table = np.zeros((len(self.amounts.kinds),) * 2, CONTACT)
        rewards = dict(self.worth.rewards)
        for row in self.rows:
            for kind, change in row.operator.effects.items():
                if self.amounts.is_count(kind) and -1 < change < 0 and row.place == NOWHERE:
                    share = change * self.worth.of_amount[kind] + self.stakes.get(row, 0.0)
                    rewards[row.operator.cause] = rewards.get(row.operator.cause, 0.0) + share
        for contact in self.worth.weights:
            parts = (self.worth.discounted(row.operator) for row in self.rows if row.operator.cause == contact)
            rewards[contact] = rewards.get(contact, 0.0) - max(parts, key=abs, default=0.0)
        for contact, excess in self._overpaid().items():
            rewards[contact] = rewards.get(contact, 0.0) - excess
        for contact in self._barred:
            is_mine = self.operators.roles(Operator(contact, []))[0] != HERD
            rewards[contact] = -inf if is_mine else -BREACH
        accounts = {term: account for account, term in enumerate(self.accounts, FIRST_ACCOUNT)}
        for contact in reversed(accounts | rewards):
            if contact.predicate == TOUCHES:
                ones, others = self.amounts.named(contact.entity), self.amounts.named(contact.argument)
                for pair in {pair for one in ones for other in others for pair in ((one, other), (other, one))}:
                    table[pair] = table[pair]["reward"] + rewards.get(contact, 0.0), accounts.get(contact, 0)
        return table

    def _overpaid(self) -> dict[Term, float]:
        """Return what each contact gains beyond its stake. A unit of a win's need is priced by its weightiest means."""
        excess: dict[Term, float] = {}
        for want in (want for win in self.servers[Want(WINNING)] for want in win.wants if not want.gate):
            stakes = self._stakes_by_need[want]
            for row, stake in stakes.items():
                units = row.operator.toward(want.need) * self.operators.unit(want.need)
                cause = row.operator.cause
                excess[cause] = max(excess.get(cause, 0.0), units * (max(stakes.values()) - stake))
        return {cause: amount for cause, amount in excess.items() if amount}

    def _shunned(self) -> list[int]:
        mine = (term for term in self._barred if (term.entity, term.predicate) == (ME, TOUCHES))
        return sorted({kind for contact in mine for kind in self.amounts.named(contact.argument)})


def _union(groups: Iterable[Iterable[tuple[int, float]]]) -> Need:
    return Need(tuple(dict(summand for group in groups for summand in group).items()), 1, 1.0)
