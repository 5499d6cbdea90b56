"""The values as they stand in one match, with each stock priced by what spending it has lately brought."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from reasoner.domain import Term
from reasoner.goals.effects import Effects, Prediction
from reasoner.goals.explanation import Contribution, Explainer
from reasoner.goals.network import Array
from reasoner.goals.objective import Weights, preferring
from reasoner.goals.prerequisites import Prerequisites
from reasoner.goals.values import BackwardPass, Demand, Values
from reasoner.sample import Entity

_DRIFT = 1.2  # weights that have faded by less than this factor wait for the next backward pass
_TRICKLE = 0.25  # of what my entities gather: added to an inflow of mine, so that its price stays finite without any


class Use(NamedTuple):
    """One action, done once or over and over."""

    prediction: Prediction
    start: float = 0.0  # turns
    repeats: bool = False
    words: str = ""  # for a job: "to found city (3, 4)"
    maker: int | None = None  # for a job: the action that makes its actor, whose priority counts too

    def share(self, part: float) -> "Use":
        return self._replace(prediction=self.prediction.times(part))

    def curve(self, values: Values) -> Array:
        """Return its worth by the row at which it is decided on."""
        curve, turns = self.prediction.curves(values)[0], float(self.prediction.turns[0])
        later = (repeated(values, curve, turns) if self.repeats else curve)[int(values.rows(self.start + turns)) :]
        emphasis = 1.0 if self.maker is None else values.solver.emphasis[self.maker]
        return np.concatenate([emphasis * later, np.zeros(len(curve) - len(later))])


class Offer(NamedTuple):
    """What some amount of a stock was found to buy."""

    turn: int
    amount: float
    action: int
    uses: tuple[Use, ...]  # the action itself, the first job of an actor that it makes, or both
    buyer: Entity | None = None  # None: nobody has bought it; this is what the learned effects promise
    bonus: Contribution | None = None  # worth that each unit brings besides, by ending a chain of steps sooner,
    until: float = 0.0  # if it comes before this turn


class Order(NamedTuple):
    """What an actor is filling a stock for."""

    action: int
    due: int
    offer: Offer


class Valuation:
    """Keeps the tables of values fresh. Prices and values depend on each other, so each pass refines the last."""

    def __init__(self, effects: Effects, prerequisites: Prerequisites, explainer: Explainer) -> None:
        self.network, self.prerequisites, self.explainer = effects.network, prerequisites, explainer
        self.state, self.actions, self.parameters = effects.state, effects.actions, effects.parameters
        self.match, self.objective = self.state.match, explainer.objective
        self.learned = Effects(self.network) if effects.measured else effects
        self.deadline: float = np.inf  # when the top goal is expected to be achieved, if it is a proposition
        self.demands: Sequence[Demand] = ()
        self.unpriced: set[Term] = set()  # stocks that a plan shares out, and so gives their worth
        self.orders: dict[Entity, Order] = {}
        self.offers: dict[Term, list[Offer]] = {}  # by stock: the recent ones
        self.price_setters: dict[Term, list[Offer]] = {}  # by stock: those of them that set its present price
        self.scarce: list[Term] = []  # the stocks of the player's that are about to run out
        self._ran_short: dict[Term, int] = {}  # when each of them last was
        self._history: dict[Term, deque[Offer]] = {}
        self._made_at = 0
        self._weights: Weights = {}  # of the main table
        self._present: Weights = {}  # of this turn
        self._tables: dict[tuple, Values] = {}
        self._prices: dict[Term, Array] = {}
        self._curves: dict[tuple[int, int], tuple[Array, Use, Values]] = {}
        self._is_stale = True
        me, index = self.match.domain.me, self.network.index
        self.is_stock = np.array([term in self.actions.stocks for term in self.network.terms], bool)
        self.is_mine = self.is_stock & np.array([term.entity == me for term in self.network.terms], bool)
        self._mine = [stock for stock in self.actions.inflows if stock.entity == me and stock in index]
        self._needing: dict[Term, list[tuple[int, float]]] = {}  # by stock: the actions that need it, and how much
        for action, kind in enumerate(self.actions.types):
            needs = (
                {}
                if effects.measured
                else {each.terms[0]: each.least for each in kind.preconditions if not each.negated}
            )
            for stock, amount in (needs | dict(kind.costs)).items():
                if amount > 0:
                    self._needing.setdefault(stock, []).append((action, amount))

    @property
    def now(self) -> int:
        """The turns since the tables were made."""
        return self.match.turn - self._made_at

    @property
    def turns_left(self) -> int:
        """The turns to the horizon."""
        last = min(self.deadline, np.inf if self.match.last_turn is None else self.match.last_turn)
        return int(max(1, min(self.parameters.span, last - self.match.turn)))

    def update(self, kept: Mapping[Term, float]) -> bool:
        """Solve again if the tables have aged or their inputs have changed; return whether the weights have."""
        tuned, before = self.parameters, self._weights
        self._present = weights = self.objective.weights(self.match.turn, self.state.mine)
        pairs = ((weights.get(term, 1.0), before.get(term, 1.0)) for term in weights | before)
        reweighed = weights.keys() != before.keys() or any(max(pair) > _DRIFT * min(pair) for pair in pairs)
        if reweighed:
            self._prices = {}  # so that the new ones do not start from them
        if self._is_stale or reweighed or self.values().demands != self.demands:
            self._solve(kept, tuned.generations)
        elif self._has_aged() or any(self._is_scarce(stock) for stock in self._mine if stock not in self.scarce):
            self._solve(kept, 1)
        return reweighed

    def values(self, actor: Entity | None = None, alarms: Iterable[Term] = ()) -> Values:
        """Return the values for the player, or for an actor, with more weight on the goals that alarm it."""
        weights = self.objective.weights(self.match.turn, self.state.seen_by(actor)) if actor else self._present
        for goal in (alarms := tuple(alarms)):
            weights = preferring(weights, goal, None, self.parameters.alarm)
        key = () if weights == self._present else (*weights.items(), None)
        if key not in self._tables:
            main = self._tables[()]
            gradients, demands = main.solver.gradients, list(main.demands)
            if endangered := [goal for goal in alarms if goal in self.network.endangered]:
                gradients = gradients._replace(per_turn=gradients.per_turn + gradients.guarding)
                demands += [demand for goal in endangered for demand in self._at_stake(goal)]
            solver = BackwardPass(self.network, gradients, weights, self.explainer)
            self._tables[key] = solver.values((len(main.full) - 2) * solver.period, self._prices, demands)
        return self._tables[key]

    def record(self, stock: Term, offer: Offer, replaces_all: bool = False) -> None:
        """Note what a stock can buy."""
        if stock not in self._history or replaces_all:
            self._history[stock], self._is_stale = deque(maxlen=self.parameters.offers_kept), True
        self._history[stock].append(offer)

    def is_priced(self, stock: Term) -> bool:
        """Tell whether anything has been recorded for a stock of late."""
        since = self.match.turn - self.parameters.turns(self.parameters.offer_life) / 2
        return stock in self._history and self._history[stock][-1].turn > since

    def has_purchases(self) -> bool:
        """Tell whether any present price comes from a purchase, and not from a first guess."""
        return any(found[-1].buyer for found in self.offers.values())

    def rate(self, offer: Offer, values: Values) -> float:
        """Return what an offer brings now for each unit of its stock."""
        return max(0.0, sum(self.worth(use, values) for use in offer.uses)) / offer.amount

    def worth(self, use: Use, values: Values) -> float:
        """Return what a use brings if it is decided on now."""
        kept = self._curves.get(key := (id(use), id(values)))
        if not (kept and kept[1] is use and kept[2] is values):  # a copy of the player has the keys of the original
            self._curves[key] = use.curve(values), use, values  # holding both keeps their ids their own
        return float(self._curves[key][0][values.rows(self.now)])

    def holdings(self, entity: str | None = None) -> float:
        """Return what the measured quantities of my entities are worth now, or those of one type of entity."""
        worths, network = (values := self.values()).own[values.rows(self.now)], self.network
        terms = (term for term in network.measured if term in network.index and term.entity != self.match.domain.me)
        own = (term for term in terms if entity in (None, term.entity))
        return float(sum(worths[network.index[term]] * self.state.column(term).sum() for term in own))

    def _at_stake(self, goal: Term) -> list[Demand]:
        """Give a goal that is in danger the worth of an average entity, all of which would be lost with it."""
        worth, tuned = self.holdings(goal.entity) / max(len(self.state.column(goal)), 1), self.parameters
        a_turn, words = worth * tuned.stake * tuned.period / self.turns_left, f"to keep what the {goal.entity} brings"
        return [Demand(goal, a_turn, parent, words) for parent in self.objective.parents[goal] if worth > 0][:1]

    def growth(self) -> float:
        """Return the rate a turn at which the economy compounds: that at which its stocks lose worth by coming late."""
        values, span, period = self.values(), max(1, self.turns_left // 3), self.parameters.period
        rows = [values.rows(self.now), min(values.rows(self.now + span), len(values.full) - 2)]
        stocks = values.full[rows][:, self.is_stock].T.tolist()
        rates = [np.log(first / later) / span for first, later in stocks if first > 0 and later > 0]
        return float(np.clip(np.median(rates or [0]), 1e-3 / period, 0.1 / period))

    def expect_end(self, turn: float) -> None:
        """Bring the horizon in to when the top goal is expected to be achieved."""
        self._is_stale |= self.deadline == np.inf
        self.deadline = turn

    def reserve(self, stock: Term) -> float:
        """Return what one turn takes from a stock of the player's, before anything is added."""
        inflow = self.actions.inflows.get(stock)
        drains = (
            edge for edge in self.network.edges if edge.effect == inflow and edge.kind == "indirect" and edge.sign < 0
        )
        return sum(edge.magnitude * float(self.state.column(edge.cause).sum()) for edge in drains)

    def would_run_short(self, stock: Term, change: float) -> bool:
        """Tell whether a stock of the player's would be about to run out, with a change to its inflow."""
        tuned = self.parameters
        held, inflow = (self.state.value(term) or 0 for term in (stock, self.actions.inflows[stock]))
        return held + tuned.runway * tuned.period * (inflow + change) < tuned.cushion * self.reserve(stock)

    def _is_scarce(self, stock: Term) -> bool:
        return self.would_run_short(stock, 0)

    def _is_unsettled(self) -> bool:
        """Tell whether my entities have bought so little that the last prices, which began as guesses, are no guide."""
        counts = (len(offers) for stock, offers in self._history.items() if stock not in self._mine)
        return 0 < max(counts, default=0) < self.parameters.settled

    def _has_aged(self) -> bool:
        tuned = self.parameters
        return self.now >= min(tuned.turns(tuned.revalue), (len(self.values().full) - 2) * tuned.period)

    def _is_tight(self, stock: Term, ran_short: int) -> bool:
        """Tell whether a stock has lately been scarce, and has not been built up since."""
        tuned = self.parameters
        is_low = (self.state.value(stock) or 0) < 2 * tuned.runway * tuned.period * self.reserve(stock)
        return is_low and self.match.turn < ran_short + tuned.turns(tuned.tight)

    def _solve(self, kept: Mapping[Term, float], generations: int) -> None:
        tuned, turns = self.parameters, self.turns_left
        spread = min(tuned.most_spread, np.exp(self.growth() * turns / 2)) if self._tables else 1.0
        gradients = self.network.gradients(spread, [stock for stock in self._history if stock in self._mine], kept)
        solver = BackwardPass(self.network, gradients, self._present, self.explainer)
        self.learned.update()
        self._curves.clear()
        self.scarce = list(filter(self._is_scarce, self._mine))
        self._ran_short |= dict.fromkeys(self.scarce, self.match.turn)
        self.offers = {stock: list(found) for stock, found in self._offers()}
        last = self._tables.get(())
        passed = int(last.rows(self.now)) if last else 0
        before, self._prices, self.price_setters = {} if self._is_unsettled() else self._prices, {}, {}
        goes_on = generations == 1 and self.offers and not self._is_unsettled()
        if goes_on and last and len(last.full) - passed == -(-turns // tuned.period) + 2:
            values = last._replace(full=last.full[passed:], own=last.own[passed:], solver=solver)
        else:
            values, generations = solver.values(turns, {}, self.demands), tuned.generations
        guesses: dict[Term, Array] = {}
        for generation in range(generations if self.offers or self.scarce else 0, 0, -1):
            self._prices = self._price_stocks(values, before if generation == 1 else {}) | guesses
            if self.network.measured:  # a first guess does not compound
                guesses = {stock: self._prices[stock] for stock, found in self.offers.items() if not found[-1].buyer}
            values = solver.values(turns, self._prices, self.demands)
        self._made_at, self._tables, self._weights, self._is_stale = self.match.turn, {(): values}, self._present, False

    def _offers(self) -> Iterator[tuple[Term, Iterable[Offer]]]:
        """Yield each stock's recent purchases or, if it has had none, what the learned effects promise for it."""
        since = self.match.turn - self.parameters.turns(self.parameters.offer_life)
        for stock in (term for term in self.network.terms if term in self.actions.stocks and term not in self.unpriced):
            if history := self._history.get(stock):
                recent = [offer for offer in history if offer.turn > since]
                if recent or stock in self.actions.inflows:
                    yield stock, recent or [history[-1]]
            elif promised := list(self._promised(stock)):
                yield stock, promised

    def _promised(self, stock: Term) -> Iterator[Offer]:
        """Yield what each action that needs a stock would bring. What a plan to the top goal needs has no price."""
        actions, tuned, turn = self.actions, self.parameters, self.match.turn
        is_gathered = stock in actions.inflows or stock.entity == actions.domain.me or self.network.measured
        if not is_gathered or (stock in self.prerequisites.variables and self.deadline < np.inf):
            return
        for action, amount in self._needing.get(stock, ()):
            steps = self.prerequisites.waits_for.get(action)
            if steps is None or any(actions.served[step][0] in self.objective.propositions for step in steps):
                continue
            bought, paced = self.learned.typical(np.array([action])), self.learned.paced.get(action)
            amount = max(amount, -bought.changes[bought.terms == self.network.index[stock]].sum())
            costs = [stock, *(term for term, _ in actions.types[action].costs if paced)]
            for term in (*costs, actions.makes.get(action)):  # a new actor is worth its job
                bought = bought.without(self.network.index.get(term, -1))  # type: ignore[arg-type]
            turns = max(bought.turns[0], paced[1] / self.learned.usual(actions.inflows[paced[0]]) if paced else 0)
            share = tuned.first_guess[stock.entity == actions.domain.me] if self.network.measured else 1.0
            first = Use(bought._replace(turns=np.array([turns / 2])), tuned.period)
            yield Offer(turn, amount / share, action, (first,))
            able = actions.abilities[actions.makes[action]] if action in actions.makes else actions.mask([])
            for job in np.flatnonzero(able & actions.special & actions.uses_up & self.prerequisites.possible):
                start, words = turns / 2 + tuned.nearby * tuned.period, f"to {actions.phrases[job]}"
                then = Use(self.learned.typical(np.array([job])), start, False, words, action)
                yield Offer(turn, amount / share, action, (first, then))

    def _price_stocks(self, values: Values, before: Mapping[Term, Array]) -> dict[Term, Array]:
        prices = {stock: self._steadied(stock, self._price(stock, values), before.get(stock)) for stock in self.offers}
        spent = [stock for stock in self._mine if stock in prices]
        for stock in filter(self._opens_ways, spent):
            is_in_time = prices[stock] > 0  # for the purchase in hand
            prices[stock] = np.maximum(prices[stock], self._promise(stock, values, prices) * is_in_time)
        for stock, turn in self._ran_short.items():
            others = values.full[:, [self.network.index[other] for other in spent if other != stock]]
            dearest = others.max(axis=1, initial=0)
            if stock in self.scarce:
                prices[stock] = self.parameters.scarcity * np.maximum(prices.get(stock, 0), dearest)
            elif self._is_tight(stock, turn):
                prices[stock] = np.maximum(prices.get(stock, 0), self.parameters.tightness * dearest)
        return prices

    def _steadied(self, stock: Term, price: Array, before: Array | None) -> Array:
        """Return an entity's price moved only part of the way from the last, since compounding magnifies its noise."""
        if before is None or len(before) < len(price) or stock in self._mine or not self.offers[stock][-1].buyer:
            return price
        tuned, before = self.parameters, before[-len(price) :]
        kept = tuned.steadiness ** ((self.now + tuned.period) / tuned.turns(tuned.revalue))
        return np.where(before * price > 0, before**kept * price ** (1 - kept), np.maximum(price, kept * before))

    def _promise(self, stock: Term, values: Values, prices: Mapping[Term, Array]) -> Array:
        """Return the price at which a stock's inflow is worth a set share of all that my entities gather.

        So the less of it comes in, the more it is worth. The priorities of what it is being spent on scale that.
        """
        inflows, index = self.actions.inflows, self.network.index
        theirs = [each for each in inflows if each.entity != stock.entity and each in index]
        flows = np.array([self.state.column(inflows[each]).clip(0).sum() for each in theirs])
        worths = np.array([prices.get(each, values.full[:, index[each]]) for each in theirs])
        mine = max(self.state.value(inflows[stock]) or 0.0, 0.0) + _TRICKLE * flows.sum()
        fed = (edge.effect for edge in self.network.edges if edge.cause == stock)
        wanted = prod(
            self._present.get(goal, 1.0) for goal in {*fed, *self.actions.served[self.offers[stock][-1].action]}
        )
        return np.asarray(wanted * self.parameters.promise * flows @ worths / mine) if flows.any() else np.zeros(1)

    def _opens_ways(self, stock: Term) -> bool:
        """Tell whether a stock buys one thing after another, of which the later ones cannot be appraised yet."""
        latest = self.offers[stock][-1]
        return bool(latest.buyer and self.actions.excludes(latest.action)) and self.deadline == np.inf

    def _price(self, stock: Term, values: Values) -> Array:
        """Return what purchases have brought for each unit on average, or the most that one promises.

        An entity that spends its own stock as it comes in makes its best purchases in any case. More of the stock would
        go to the others, so only those count.
        """
        offers = self.offers[stock]
        brought = np.array([sum(use.curve(values) for use in offer.uses) for offer in offers])
        amounts, latest = np.array([offer.amount for offer in offers]), offers[-1]
        if latest.buyer and stock in self.actions.inflows and stock not in self._mine:
            order = np.argsort(brought[:, 0] / amounts, kind="stable")
            paid = amounts[order].cumsum()
            order = order[: 1 + paid.searchsorted(self.parameters.marginal * paid[-1])]
            offers, brought, amounts = [offers[at] for at in order], brought[order], amounts[order]
        self.price_setters[stock], brought = offers, brought.clip(0)
        price: Array = brought.sum(axis=0) / amounts.sum() if latest.buyer else (brought.T / amounts).max(axis=1)
        if latest.bonus:
            price[: values.rows(max(0, int(latest.until) - self.match.turn))] += latest.bonus.worth
        return price


def repeated(values: Values, curves: Array, interval: Array | float) -> Array:
    """Return the worth of doing a job again every `interval` turns until the horizon, by when the first is done."""
    tuned = values.solver.network.parameters
    remaining: Array = np.cumsum(curves[..., ::-1], axis=-1)[..., ::-1]
    return tuned.follow_up * remaining / np.maximum(interval / tuned.period, 1)
