"""What a unit of each amount, and each contact, is worth to an objective, apart from progress toward the win.

Worth starts at the top goals and passes down through the operators, times each goal's weight on the way. Its unit is
the contact: one contact nearer to the win is worth 1. Each parent's contribution is kept, for the traces.
"""

from collections.abc import Collection, Iterable, Sequence
from math import inf, prod

from reasoner.arcade.operators import Operators, is_contact
from reasoner.arcade.vocabulary import ALIVE, HEALTH, HOLDS, LOST, ROOM, SCORE, TOUCHES, WON
from reasoner.domain import Term
from reasoner.goals.objective import Objective, Weights
from reasoner.goals.operators import Need, Operator
from reasoner.search.category import Category

POINTS = 0.15  # the largest reward that the game gives, while a way to win is known
POINTS_ALONE = 0.5  # and while none is
DEATH = 1.5  # of a deadly contact, for ranking threats. The search itself never takes one
MENACE = 3.0  # of a deadly character that nothing removes
RESERVES = 4.0  # all that stands between the present and a loss, such as health
HALE = 5  # health that is enough for a walk to the win, unless the avatar starts with more
KEPT = 0.3  # of a thing that heals, as a share of the health, so that it is not used up for its points
HINT = 0.4  # of an influence whose size is unknown, and of each unit of priority above 1
TOLD = 1.0  # of a goal that the user added
STOCK = 0.1  # of a unit of a resource that something takes

Given = dict[Term, dict[Term, float]]  # by goal, then by parent: the worth that the parent gave


class Worth:
    """`start` holds the amounts at the start of the level: where there are many of a thing, each is worth less.

    A `narrow` worth gives points none, unless the user has weighted them or the win does not count.
    """

    def __init__(
        self, objective: Objective, weights: Weights, operators: Operators, start: Sequence[float], narrow: bool = False
    ) -> None:
        self.objective, self.weights, self.operators, self.start = objective, weights, operators, start
        self.amounts = operators.amounts
        self.of_amount, self.enough = [0.0] * len(start), [inf] * len(start)
        self.rewards: dict[Term, float] = {}  # by contact: what it is worth apart from the amounts that it changes
        self.given: Given = {}
        self.goals_over: list[list[Term]] = [[] for _ in start]  # by amount: the goals that count it, narrowest first
        for goal in sorted(objective.goals, key=lambda goal: len(self.amounts.of(goal))):
            for amount in self.amounts.of(goal):
                self.goals_over[amount].append(goal)
        if not (narrow and self.wanted(WON) > 0 and SCORE not in weights):
            self._weigh_score()
        self._weigh_losses()
        self._weigh_health()
        self._weigh_hints()
        self._weigh_priorities()
        self._weigh_menaces()
        for operator in operators.all * 3:
            self._weigh_needs(operator)
        self._weigh_sources()
        for operator in operators.all:
            for amount, change in operator.effects.items():
                self.credit(self.given, [operator.cause], self.goals_over[amount], self._brings(amount, change))

    def weight(self, *goals: Term) -> float:
        """Return the factor on worth that passes through these goals: 0 if one of them is not active."""
        return prod(self.weights.get(goal, 1.0) * (goal in self.objective.goals) for goal in goals)

    def wanted(self, goal: Term) -> float:
        """Return a goal's weight, with the sign of its direction."""
        return self.weight(goal) * self.objective.goals[goal].direction if goal in self.objective.goals else 0.0

    @property
    def living(self) -> float:
        """The factor on the cost of a loss; negative if a loss is wanted."""
        staying_alive = self.weight(ALIVE) if ALIVE in self.objective.inactive or ALIVE in self.weights else 1.0
        return -self.wanted(LOST) * staying_alive if LOST in self.objective.goals else self.wanted(ALIVE)

    def gain(self, operator: Operator) -> float:
        """Return what one use of an operator brings."""
        return self.of_effects(operator) - self.discounted(operator) + self.rewards.get(operator.cause, 0.0)

    def discounted(self, operator: Operator) -> float:
        """Return the part of an operator's benefit, or of the harm to be prevented, that a weight below 1 takes off."""
        goal, worth = self.objective.goals.get(operator.cause), self.of_effects(operator)
        return (
            worth * max(1 - self.weights.get(operator.cause, 1.0), 0.0) if goal and goal.direction * worth > 0 else 0.0
        )

    def of_effects(self, operator: Operator) -> float:
        """Return the worth of what an operator changes. Of several kinds that it may count, it changes about one."""
        changes = {amount: change for amount, change in operator.effects.items() if amount != self.amounts.alive}
        total = sum(self._brings(*effect) for effect in changes.items())
        total /= max(1, sum(map(self.amounts.is_count, changes)) - 1)
        return total + self._brings(self.amounts.alive, operator.effects.get(self.amounts.alive, 0))

    def credit(self, given: Given, children: Iterable[Term], parents: Collection[Term], worth: float) -> None:
        """Note worth that passed from some goals down to others, on each link between them.

        The worth is that of having more of the child's term, so it serves only a goal of the same sign.
        """
        for child in children:
            for parent in self.objective.parents.get(child, ()):
                if parent in parents and worth * self.objective.goals[child].direction > 0:
                    shares = given.setdefault(child, {})
                    shares[parent] = max(shares.get(parent, 0.0), abs(worth))

    def credit_amount(self, given: Given, amount: int, parents: Collection[Term], worth: float) -> None:
        """Note worth that passed down to an amount: to its own goal, and to any family's on the way."""
        self.credit(given, self.goals_over[amount], {*parents, *self.goals_over[amount]}, worth)

    def _brings(self, amount: int, change: float) -> float:
        return change * (DEATH * self.living if amount == self.amounts.alive else self.of_amount[amount])

    def _set(self, amount: int, worth: float, parents: Collection[Term]) -> None:
        """Add to an amount's worth what comes from some goals above it."""
        worth *= self.weight(*self.goals_over[amount])
        self.of_amount[amount] += worth
        self.credit_amount(self.given, amount, parents, worth)

    def _want(self, term: Term, worth: float, parents: Collection[Term], spread: bool = False) -> None:
        """Add to the worth of any term. What a state does not show, such as a push, hands it on to its causes."""
        for amount in self.amounts.of(term):
            self._set(amount, worth / (max(1.0, self.start[amount] / 6) if spread else 1.0), parents)
        if term.predicate == TOUCHES:
            self.rewards[term] = self.rewards.get(term, 0.0) + worth * self.weight(term)
            self.credit(self.given, [term], parents, worth)
            if all(operator.cause != term for operator in self.operators.all):
                self.operators.all.append(Operator(term, self.operators.participants(term)))
        elif not self.amounts.of(term) and term not in (WON, LOST):
            self.credit(self.given, [term], parents, worth)
            for way in self.objective.influences:
                if (
                    way.effect == term
                    and way.magnitude
                    and way.cause in self.objective.goals
                    and way.cause not in parents
                ):
                    self._want(way.cause, worth * way.sign * way.magnitude * self.weight(term), [*parents, term], True)

    def _weigh_score(self) -> None:
        score, wins = self.amounts.index[SCORE], self.operators.wins
        largest = max((operator.effects.get(score, 0.0) for operator in self.operators.all), default=0.0)
        can_win = any(self.operators.servers[need] for win in wins for need in win.needs)
        guesses = self.objective.model.questions
        can_win |= bool(guesses) and all(guess.cause.predicate == TOUCHES for guess in guesses)
        if SCORE in self.objective.tops:
            points = (POINTS if can_win else POINTS_ALONE) / max(largest, 1.0)
            self._set(score, points * self.objective.goals[SCORE].direction, ())

    def _weigh_losses(self) -> None:
        """Share `RESERVES` among the units that lie between an amount and the bound at which the game ends badly."""
        self.credit(self.given, [ALIVE], [LOST], DEATH * self.living)
        for way in self.objective.influences:
            stake = self.living if way.effect == ALIVE else min(self.wanted(way.effect), 0.0)
            if way.kind == "limit" and way.cause != ALIVE and stake:
                need = Need.of(way.conditions[0], self.amounts.of)
                room = abs(sum(self.start[amount] for amount in need.variables) - need.bound)
                if not self.amounts.avatars.issuperset(need.variables):
                    self._want(way.cause, way.sign * stake * min(DEATH, RESERVES / max(room, 1)), [way.effect])

    def _weigh_health(self) -> None:
        """On a walk to the win some health is enough. While the win is waited for, what heals is worth keeping."""
        health = self.amounts.index[HEALTH]
        if self.operators.wins and not self.operators.waiting_wins and self.weights.get(HEALTH, 1) <= 1:
            self.enough[health] = max(self.start[health], HALE)
        for operator in filter(is_contact, self.operators.all) if self.operators.waiting_wins else ():
            worth = KEPT * self._brings(health, operator.effects.get(health, 0))
            for kind in self.amounts.named(operator.cause.argument):
                if worth > 0 > operator.effects.get(kind, 0):
                    self._set(kind, min(worth, HINT), [operator.cause])

    def _weigh_hints(self) -> None:
        """Weigh what serves a goal by no stated amount: room to move, guesses, and the user's own goals."""
        goals = self.objective.goals
        for top in self.objective.tops:
            if top != SCORE and not goals[top].wish:
                self._want(top, (HINT / 2 if top == ROOM else TOLD) * goals[top].direction, ())
        for way in self.objective.influences:
            worth = way.sign * way.magnitude * self.wanted(way.effect)
            if way.source.kind == "instruction" and way.cause in goals and worth:
                shunned = way.cause.predicate == TOUCHES and worth < 0
                self._want(way.cause, -inf if shunned else TOLD * worth, [way.effect])
            elif way.kind == "likelihood" and way.effect == WON and not self.operators.wins:
                self._want(way.cause, HINT * worth, [WON], spread=True)

    def _weigh_priorities(self) -> None:
        """A weight only multiplies, which would leave a goal that the search takes for granted where it was."""
        goals = self.objective.goals
        for goal, weight in self.weights.items():
            if weight > 1 and goal in goals and goal not in (SCORE, ALIVE):
                wishes = [parent for parent in self.objective.parents[goal] if goals[parent].wish]
                self._want(goal, min(HINT * (weight - 1), 100) * goals[goal].direction / weight, wishes)

    def _weigh_menaces(self) -> None:
        """Make every deadly character that is there to stay cost more than a contact can bring."""
        operators = self.operators.all
        removed = {amount for operator in operators for amount, change in operator.effects.items() if change < 0}
        for operator in filter(is_contact, filter(self.operators.kills, operators)):
            for kind in self.amounts.named(operator.cause.argument):
                stays = self.amounts.categories[kind] == Category.CHARACTER and kind not in removed
                if stays and not self._is_needed(kind) and self.of_amount[kind] > -MENACE / 2:
                    self._set(kind, -MENACE * self.living * self.weight(operator.cause), [operator.cause])

    def _weigh_needs(self, operator: Operator) -> None:
        """Pass a share of an operator's gain down to what it needs, or of its harm to what would rule it out."""
        if (gain := self.gain(operator)) == -inf:
            return
        main = max(operator.effects, key=lambda at: abs(self._brings(at, operator.effects[at])), default=None)
        parents = [operator.cause, *(() if main is None else self.goals_over[main])]
        for need in operator.needs:
            is_stock = self.amounts.terms[need.variables[0]].predicate == HOLDS
            own = sum(self.of_amount[amount] * operator.effects.get(amount, 0) for amount in need.variables)
            for amount in need.variables if len(need.summands) == 1 or not is_stock else ():
                if self.of_amount[amount] or self.operators.is_made(amount):
                    continue
                if gain < 0 and amount not in self.amounts.avatars and (is_stock or not self._is_needed(amount)):
                    scale = max(1.0, need.bound if is_stock else self.start[amount] / 4)
                    self._set(amount, -need.sign * min(-gain, 1.0) * (0.3 if is_stock else 0.15) / scale, parents)
                elif gain >= 0 and need.sign > 0 and is_stock:
                    most = min(STOCK, 1 / max(1, *(other.effects.get(amount, 0) for other in self.operators.all)))
                    self._set(amount, min(most, (gain - own) / 2 / max(need.bound, 1) or most), parents)
                elif gain > 0 and need.sign > 0 and not self.start[amount] and self._is_built(amount):
                    self._set(amount, gain / 2 / max(need.bound, 1), parents)
                    self.enough[amount] = need.bound

    def _weigh_sources(self) -> None:
        """Weigh the things that can be built, and that keep making what a gainful contact needs."""
        contacts = list(filter(is_contact, self.operators.all))
        for process in self.operators.all:
            for amount in self.amounts.of(process.cause):
                users = [user for user in contacts if any(process.toward(need) > 0 for need in user.needs)]
                if (gain := sum(map(self.gain, users))) > 0 and self._is_built(amount) and not self.of_amount[amount]:
                    products = [goal for product in process.effects for goal in self.goals_over[product]]
                    self._set(amount, min(gain, HINT), products)
                    if self.operators.wins and not self.operators.waiting_wins:  # or building would become the aim
                        self.enough[amount] = self.start[amount] + 1
                    for product in process.effects:
                        self.credit_amount(self.given, product, [user.cause for user in users], gain)

    def _is_built(self, amount: int) -> bool:
        return any(is_contact(other) and other.effects.get(amount, 0) > 0 for other in self.operators.all)

    def _is_needed(self, kind: int) -> bool:
        """Tell whether the way to the win needs things of a kind, other than to remove them."""
        needed = any(need.sign > 0 and kind in need.variables for need in self.operators.servers)
        return needed and kind not in self.operators.to_clear
