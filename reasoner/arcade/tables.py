"""Compiling what the lattice asks into the tables that value a state, and rank its targets and threats."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade import evaluator as rows
from reasoner.arcade.charter import Charter
from reasoner.arcade.evaluator import APPROACH, AVOID, HERD, IDLE, NONE, PUSH_ALL, PUSH_ONE, LatticeEvaluator
from reasoner.arcade.regression import WINNING, Levels, Need, Operator, Regression
from reasoner.arcade.vocabulary import ALIVE, HOLDS, LOST, NUMBER, PUSHED, ROOM, SCORE, TIME, TOUCHES, WON
from reasoner.domain import Term
from reasoner.search.category import Category
from reasoner.search.features import NOWHERE
from reasoner.search.novelty.terrain import FAR

# Worth is measured in contacts: one step nearer to the win is worth 1.
POINTS = 0.15  # the largest reward that the game gives, while a way to win is known
POINTS_ALONE = 0.5  # and while none is
DEATH = 1.5  # of a deadly contact, for ranking threats. The search itself never takes one
MENACE = 3.0  # of a deadly character that nothing removes
RESERVES = 4.0  # all that stands between the present and a loss, such as health
HINT = 0.4  # of an influence whose size is unknown
TOLD = 1.0  # of a goal that the user added
STOCK = 0.1  # of a unit of a resource that something takes
OUTLOOKS = 512
MOST_FIELDS = 8


class Ranking:
    """What each level and each operator is worth, from a charter and the levels at the start."""

    def __init__(self, charter: Charter, levels: Levels, start: NDArray[np.float64]) -> None:
        self.charter, self.levels, self.start = charter, levels, start.tolist()
        self.regression = Regression(charter.influences, levels)
        self.operators = list(self.regression.operators)
        self.worth = [0.0] * len(start)
        self.caps = [np.inf] * len(start)
        self.prizes: dict[Term, float] = {}
        pushes = {influence.effect for influence in charter.influences if influence.effect.predicate == PUSHED}
        self.pushable = {level for push in pushes for level in levels.named(push.entity)}
        self.made = self._made_by_avatar()
        self._weigh_score()
        self._weigh_losses()
        self._weigh_hints()
        self._weigh_menaces()
        for _ in range(3):
            for operator in self.operators:
                self._weigh_needs(operator)
        self._weigh_sources()
        self._apply_edits()

    def gain(self, operator: Operator) -> float:
        """Return what an operator brings, apart from any progress toward the win."""
        alive = self.levels.index[ALIVE]
        values = [self.worth[level] * change for level, change in operator.effects.items() if level != alive]
        counts = sum(self.levels.terms[level].predicate == NUMBER for level in operator.effects) or 1
        total = sum(values) / max(1, counts - 1) + DEATH * operator.effects.get(alive, 0) * self.charter.weight(LOST)
        return total * min(1.0, self.charter.weight(operator.cause)) + self.prizes.get(operator.cause, 0.0)

    def roles(self, operator: Operator) -> tuple[int, Need, Need]:
        """Return how the avatar can bring about an operator, the things that are moved, and their targets."""
        if not operator.is_contact:
            return IDLE, WINNING, WINNING
        one, other = self.levels.presence(operator.cause.entity), self.levels.presence(operator.cause.argument)
        if not other.summands:
            return IDLE, one, other
        for held, mode in ((self.levels.avatars | self.levels.shots, APPROACH), (self.pushable, PUSH_ONE)):
            for movers, targets in ((one, other), (other, one)):
                if held.intersection(movers.levels):
                    return mode, movers, targets
        if self.made.intersection(other.levels):
            one, other = other, one
        return APPROACH if self.made.intersection(one.levels) else HERD, one, other

    def _made_by_avatar(self) -> set[int]:
        """Return the avatar's shots, and whatever they spawn or leave behind."""
        made = set(self.levels.shots)
        for operator in self.operators * 3:
            if made.intersection(self.levels.named(operator.cause.entity)):
                made |= {level for level, change in operator.effects.items() if change > 0}
        return made

    def _want(self, term: Term, amount: float, spread: bool = True) -> None:
        """Add to the worth of a term. Where there are many of a thing, each is worth less."""
        if term.predicate == TOUCHES:
            self.prizes[term] = self.prizes.get(term, 0.0) + amount
            if all(operator.cause != term for operator in self.operators):
                things = [self.levels.presence(name) for name in (term.entity, term.argument)]
                self.operators.append(Operator(term, [need for need in things if need.summands]))
        for level in self.levels.of(term):
            self.worth[level] += amount / (max(1.0, self.start[level] / 6) if spread else 1.0)

    def _weigh_score(self) -> None:
        score = self.levels.index[SCORE]
        largest = max((operator.effects.get(score, 0.0) for operator in self.operators), default=0.0)
        points = (
            POINTS if any(self.regression.servers[need] for win in self.regression.wins for need in win.needs) else 0
        )
        self.worth[score] = (points or POINTS_ALONE) / max(largest, 1.0) * self.charter.directions.get(SCORE, 0)

    def _weigh_losses(self) -> None:
        """Share `RESERVES` among the units that lie between a level and the bound at which it loses the game."""
        for influence in self.charter.influences:
            if influence.kind == "limit" and influence.effect in (LOST, ALIVE) and influence.cause != ALIVE:
                need = self.levels.need(influence.conditions[0])
                room = abs(sum(self.start[level] for level in need.levels) - need.bound)
                away = influence.sign if influence.effect == ALIVE else -influence.sign
                if not self.levels.avatars.issuperset(need.levels):
                    self._want(influence.cause, away * min(DEATH, RESERVES / max(room, 1)), spread=False)

    def _weigh_hints(self) -> None:
        """Weigh what raises a goal by no stated amount: guesses, room to move, and the user's own goals."""
        directions = self.charter.directions
        for top in self.charter.tops:
            if top not in (WON, LOST, SCORE, ROOM):
                self._want(top, TOLD * directions[top], spread=False)
        for influence in self.charter.influences:
            wanted = influence.sign * directions.get(influence.effect, 1)
            if influence.source.kind == "instruction":
                self._want(influence.cause, TOLD * wanted, spread=False)
            elif influence.effect == ROOM:
                self._want(influence.cause, HINT / 2 * wanted * self.charter.weight(ROOM))
            elif influence.kind == "likelihood" and not self.regression.wins:
                self._want(influence.cause, HINT * wanted * influence.magnitude)

    def _weigh_menaces(self) -> None:
        """Make every deadly character that is there to stay cost more than a contact can bring."""
        categories, alive = list(self.levels.types.categories.values()), self.levels.index[ALIVE]
        removed = {level for operator in self.operators for level, change in operator.effects.items() if change < 0}
        for operator in self.operators:
            if operator.is_contact and operator.effects.get(alive, 0) < 0:
                for level in self.levels.named(operator.cause.argument):
                    if categories[level] == Category.CHARACTER and level not in removed and not self._is_wanted(level):
                        self.worth[level] = -MENACE * self.charter.weight(LOST)

    def _weigh_needs(self, operator: Operator) -> None:
        """Pass a share of an operator's gain down to what it needs, or of its harm to what would rule it out."""
        gain = self.gain(operator)
        for need in operator.needs:
            is_stock = self.levels.terms[need.levels[0]].predicate == HOLDS
            own = sum(self.worth[level] * operator.effects.get(level, 0) for level in need.levels)
            for level in need.levels if len(need.summands) == 1 or not is_stock else ():
                if self.worth[level] or level in self.made:
                    continue
                producible = any(other.effects.get(level, 0) > 0 and other.is_contact for other in self.operators)
                if gain < 0 and level not in self.levels.avatars and (is_stock or not self._is_wanted(level)):
                    scale = max(1.0, need.bound if is_stock else self.start[level] / 4)
                    self.worth[level] = -need.sign * min(-gain, 1.0) * (0.3 if is_stock else 0.15) / scale
                elif gain >= 0 and need.sign > 0 and is_stock:
                    self.worth[level] = min(STOCK, (gain - own) / 2 / max(need.bound, 1) or STOCK)
                elif gain > 0 and need.sign > 0 and producible and not self.start[level]:
                    self.worth[level], self.caps[level] = gain / 2 / max(need.bound, 1), need.bound

    def _weigh_sources(self) -> None:
        """Weigh the things that can be built, and that keep making what a gainful contact needs."""
        contacts = [operator for operator in self.operators if operator.is_contact]
        built = {level for operator in contacts for level, change in operator.effects.items() if change > 0}
        for process in self.operators:
            users = [op for op in contacts if any(process.toward(need) > 0 for need in op.needs)]
            gain = sum(map(self.gain, users))
            for level in built.intersection(self.levels.of(process.cause)) if gain > 0 else ():
                self.worth[level] = self.worth[level] or min(gain, HINT)

    def _is_wanted(self, level: int) -> bool:
        """Tell whether the way to the win needs things of a kind, other than to remove them."""
        needed = any(need.sign > 0 and level in need.levels for need in self.regression.servers)
        return needed and level not in self.regression.to_clear

    def _apply_edits(self) -> None:
        for term, weight in self.charter.weights.items():
            for level in self.levels.of(term):
                self.worth[level] *= weight
            if weight > 1 and term in self.charter.directions and term != SCORE:
                self._want(term, min(HINT * (weight - 1), 100) * self.charter.directions[term], spread=False)
        for term in self.charter.forbidden:
            makers = [
                op.cause for op in self.operators if any(op.effects.get(at, 0) > 0 for at in self.levels.of(term))
            ]
            self.prizes |= {cause: -np.inf for cause in (term, *makers) if cause.predicate == TOUCHES}


class Tables:
    """An `LatticeEvaluator`, with the cause of each of its operators and what the terrain should know."""

    def __init__(self, ranking: Ranking, kinds: int, cells: int) -> None:
        self._ranking, self._levels = ranking, ranking.levels
        self._needs = {need: index for index, need in enumerate(ranking.regression.servers)}
        self._wants: list[int] = []
        self._rows: list[tuple[float, ...]] = []
        self._fields = 0
        self.causes: list[Term] = []
        allowed = [operator for operator in ranking.operators if ranking.prizes.get(operator.cause) != -np.inf]
        ordered = ranking.regression.wins + sorted(allowed, key=ranking.gain, reverse=True)
        self._add_operators(ordered)
        self._add_threats(ranking.operators)
        self.removable = [
            level for op in allowed for level, change in op.effects.items() if change < 0 and level < kinds
        ]
        self.wins_by_waiting = any(way.cause == TIME and way.effect == WON for way in ranking.charter.influences)
        places = {operator: index for index, operator in enumerate(ordered)}
        servers = ranking.regression.servers
        services = [
            (places[op], self._needs[need]) for need in reversed(servers) for op in servers[need] if op in places
        ]
        self.evaluator = LatticeEvaluator(
            self._need_rows({need for _, need in services}),
            np.array([summand for need in self._needs for summand in need.summands], rows.SUMMAND),
            np.array(self._rows, rows.OPERATOR),
            np.array(self._wants, np.int32),
            np.array(services, rows.SERVICE),
            np.column_stack((ranking.worth, ranking.caps)),
            self._prizes(kinds),
            np.full((self._fields, cells), FAR, np.int16),
            np.zeros(OUTLOOKS, rows.OUTLOOK),
            np.zeros(1, rows.EVALUATION),
        )
        self.evaluator.evaluation["waypoint"] = NOWHERE

    def _index(self, need: Need) -> int:
        return self._needs.setdefault(need, len(self._needs))

    def _add(self, operator: Operator, roles: tuple[int, Need, Need], gain: float, surcharge: float = 0.0) -> None:
        mode, movers, targets = roles
        first, field = len(self._wants), NONE
        self._wants += map(self._index, operator.needs)
        if mode in (PUSH_ONE, PUSH_ALL, HERD) and self._fields == MOST_FIELDS:
            mode = IDLE
        elif mode in (PUSH_ONE, PUSH_ALL, HERD):
            field, self._fields = self._fields, self._fields + 1
        urge = min(1.0, self._ranking.charter.weight(operator.cause)) + self._ranking.prizes.get(operator.cause, 0.0)
        things = self._index(movers), self._index(targets)
        self._rows.append((first, len(self._wants), mode, *things, field, surcharge, max(urge, 0), gain, False, 0))
        self.causes.append(operator.cause)

    def _add_operators(self, operators: list[Operator]) -> None:
        """Add each operator. All that clear the same things by pushing become one pursuit, with all their targets."""
        ranking, alive = self._ranking, self._levels.index[ALIVE]
        serving = {server for servers in ranking.regression.servers.values() for server in servers}
        roles = {operator: ranking.roles(operator) for operator in operators}
        clearing: dict[Need, list[Operator]] = {}
        for operator, (mode, movers, _) in roles.items():
            cleared = [
                level in ranking.regression.to_clear and operator.effects.get(level, 0) < 0 for level in movers.levels
            ]
            if mode == PUSH_ONE and any(cleared) and len(ranking.regression.wins) == 1:
                clearing.setdefault(movers, []).append(operator)
        for movers, group in clearing.items():
            homes = _union(roles[operator][2] for operator in group)
            roles |= {operator: (IDLE if index else PUSH_ALL, movers, homes) for index, operator in enumerate(group)}
        for operator in operators:
            mode, movers, targets = roles[operator]
            gain = ranking.gain(operator)
            mode = IDLE if mode == HERD and gain < -1 else mode  # it would do more harm than a contact is worth
            gain = gain if gain > 0.005 and mode != HERD else 0.0
            surcharge = 2.0 * (operator.effects.get(alive, 0) < 0) + (mode == HERD)
            self._add(operator, (mode if gain or operator in serving else IDLE, movers, targets), gain, surcharge)

    def _add_threats(self, operators: list[Operator]) -> None:
        """Add one pursuit that shuns the characters whose touch does harm."""
        categories, threats = list(self._levels.types.categories.values()), []
        for operator in operators:
            _, movers, targets = self._ranking.roles(operator)
            wanders = any(categories[level] == Category.CHARACTER for level in targets.levels)
            if wanders and self._levels.avatars.intersection(movers.levels) and self._ranking.gain(operator) < -0.1:
                threats.append((operator.cause, targets))
        if threats:
            self._add(Operator(threats[0][0], []), (AVOID, WINNING, _union(need for _, need in threats)), -HINT)

    def _need_rows(self, served: set[int]) -> NDArray[np.record]:
        found, first, regression = [], 0, self._ranking.regression
        for need, index in self._needs.items():
            weight = max((self._ranking.charter.weight(self._levels.terms[level]) for level in need.levels), default=1)
            unit = regression.unit(need) * weight if need in regression.servers else 1.0
            found.append((first, first + len(need.summands), need.sign, need.bound, unit, index in served, False, 0, 0))
            first += len(need.summands)
        return np.array(found, rows.NEED)

    def _prizes(self, kinds: int) -> NDArray[np.float32]:
        prizes = np.zeros((kinds, kinds), np.float32)
        for contact, amount in self._ranking.prizes.items():
            prizes[np.ix_(self._levels.named(contact.entity), self._levels.named(contact.argument))] += amount
        return prizes + prizes.T


def _union(needs: Iterable[Need]) -> Need:
    return Need(tuple(dict.fromkeys(summand for need in needs for summand in need.summands)), 1, 1.0)
