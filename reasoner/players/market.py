"""The worth of things as it stands in one match, with stocks priced by what spending them has lately brought."""

from collections import deque
from typing import NamedTuple

import numpy as np

from reasoner.domain import Term
from reasoner.model import Policy
from reasoner.players.effects import Effects, Outlook
from reasoner.players.network import Array, Network
from reasoner.players.supplies import Supplies
from reasoner.players.worth import Flow, Worth
from reasoner.sample import Entity

LOOKAHEAD, LEAST_LOOKAHEAD = 100, 40  # turns, at first and later on: no economy compounds for ever
TURNS_BETWEEN_RECKONINGS = 4
OFFERS_KEPT = 12  # for each stock
OFFER_LIFE = 16  # turns; a stock's latest offer never lapses
GENERATIONS = 8  # of spending that feeds spending, traced when a stock is first priced
RESERVE_TURNS, SCARCITY = 4, 2.0  # one of my stocks that will run out so soon is worth so many times the dearest
MOST_SPREAD = 2.5  # times as many entities as now, that a lasting effect on them all is expected to reach
PRIOR_RETURN, PRIOR_GROWTH = 4.0, 0.04  # of my entities' stocks against the best priced one, until any is spent
FOLLOW_UP = 0.6  # how good an actor's later jobs are taken to be, against the best that it sees now


class Use(NamedTuple):
    """One action, done once or over and over."""

    outlook: Outlook
    start: float = 0.0
    repeats: bool = False

    def curve(self, worth: Worth) -> Array:
        """Return its worth by the turn at which it is decided on."""
        curve, turns = self.outlook.curves(worth)[0], float(self.outlook.turns[0])
        return shifted(stream(curve, turns) if self.repeats else curve, self.start + turns)


class Offer(NamedTuple):
    """What some amount of a stock was found to buy."""

    turn: int
    amount: float
    uses: tuple[Use, ...]
    bonus: float = 0.0  # worth that each unit of it brings besides,
    until: float = 0.0  # if it comes before this turn


class Market:
    """Keeps the tables of worth fresh."""

    def __init__(self, network: Network, effects: Effects) -> None:
        self.network, self.effects, self.scene = network, effects, network.scene
        self.match, self.lattice = network.scene.match, network.repertoire.lattice
        self.partial = [policy for policy in self.lattice.policies if policy.where]
        self.deadline: float = np.inf  # when the top goal is expected to be achieved, if it is a proposition
        self.supplies = Supplies(effects)
        self._offers: dict[Term, deque[Offer]] = {}
        self._reckoned_at, self._weights = 0, self.lattice.weights(0)
        self._tables: dict[tuple[Policy, ...], Worth] = {}
        self._prices: dict[Term, Array] = {}
        self._generations = GENERATIONS

    @property
    def now(self) -> int:
        """This turn's row in the tables."""
        return self.match.turn - self._reckoned_at

    @property
    def turns_left(self) -> int:
        last = min(self.deadline, np.inf if self.match.last_turn is None else self.match.last_turn)
        return int(max(1, min(max(LOOKAHEAD - self.match.turn, LEAST_LOOKAHEAD), last - self.match.turn)))

    def update(self) -> None:
        """Reckon again if the tables have aged, a policy has begun or ended, or a stock has its first price."""
        self.supplies.watch()
        weights = self.lattice.weights(self.match.turn)
        aged = self.now >= min(TURNS_BETWEEN_RECKONINGS, len(self._tables[()].own) - 2) if self._tables else True
        if aged or self._generations > 1 or weights.keys() != self._weights.keys():
            self._weights = weights
            self._reckon()

    def worth(self, policies: tuple[Policy, ...] = ()) -> Worth:
        """Return the worth of things for an actor to which some partial policies apply."""
        if policies not in self._tables:
            weights = dict(self._weights)
            for policy in policies:
                factor = policy.factor(self.match.turn) ** 0.5
                weights[policy.prefer] = weights.get(policy.prefer, 1.0) * factor
                weights[policy.over] = weights.get(policy.over, 1.0) / factor
            gradients = self._gradients
            if any(policy.prefer in self.network.endangered for policy in policies):
                gradients = gradients._replace(per_turn=gradients.per_turn + gradients.guarding)
            flow = Flow(self.network, gradients, weights)
            self._tables[policies] = flow.worth(len(self._tables[()].own) - 2, self._prices)
        return self._tables[policies]

    def policies_for(self, actor: Entity) -> tuple[Policy, ...]:
        """Return the partial policies in force for an actor."""
        return tuple(
            policy
            for policy in self.partial
            if policy.where
            and policy.where.terms[0].entity in (actor.type, self.match.domain.me)
            and policy.factor(self.match.turn) != 1
            and not self.scene.fails(policy.where, actor)
        )

    def record(self, stock: Term, offer: Offer) -> None:
        """Note what a stock can buy."""
        if stock not in self._offers:
            self._generations = GENERATIONS
        self._offers.setdefault(stock, deque(maxlen=OFFERS_KEPT)).append(offer)

    def growth(self) -> float:
        """Return the rate a turn at which the economy compounds: that at which its stocks lose worth by coming late."""
        full, span = self.worth().full, max(1, self.turns_left // 3)
        stocks = full[[self.now, min(self.now + span, len(full) - 2)]][:, self.effects.is_stock]
        rates = [np.log(first / later) / span for first, later in stocks.T.tolist() if first > 0 and later > 0]
        return float(np.clip(np.median(rates or [0]), 1e-3, 0.1))

    def _reckon(self) -> None:
        spread = min(MOST_SPREAD, np.exp(self.growth() * self.turns_left / 2)) if self._tables else 1.0
        priced = [stock for stock in self._offers if stock.entity == self.match.domain.me and self.match.previewed]
        self._gradients = self.network.gradients(spread, priced, self.supplies.kept)
        flow, turns = Flow(self.network, self._gradients, self._weights), self.turns_left
        if self._tables and len(self._tables[()].own) - self.now == turns + 2:
            worth = Worth(self.worth().full[self.now :], self.worth().own[self.now :], flow.emphasis)
        else:
            worth, self._generations = flow.worth(turns, {}), GENERATIONS
        for _ in range(self._generations):
            self._prices = self._price_stocks(worth)
            worth = flow.worth(turns, self._prices)
        self._reckoned_at, self._tables, self._generations = self.match.turn, {(): worth}, 1
        if shown := self.match.previewed:
            index = self.network.index
            self.match.weigh(np.array([worth.own[0, index[term]] if term in index else 0 for term in shown]))

    def _price_stocks(self, worth: Worth) -> dict[Term, Array]:
        prices = {
            stock: self._price(offers, worth)
            for stock, offers in self._offers.items()
            if stock in self.network.inflows or offers[-1].turn + OFFER_LIFE > self.match.turn
        }
        mine = [
            stock
            for stock in self.network.inflows
            if stock.entity == self.match.domain.me and stock in self.network.index
        ]
        for stock in filter(self._is_running_out, mine):
            others = [self.network.index[other] for other in mine if other != stock]
            prices[stock] = SCARCITY * np.maximum(prices.get(stock, 0), worth.full[:, others].max(axis=1, initial=0))
        if self.match.previewed and all(stock.entity == self.match.domain.me for stock in prices):
            prices |= self._priors(worth)
        for stock, amount, use in () if self.match.previewed else self._typical_offers():
            prices[stock] = np.maximum(prices.get(stock, 0), use.curve(worth) / amount)
        return prices

    def _priors(self, worth: Worth) -> dict[Term, Array]:
        """Return a guess for the stocks of my entities, before there is one to show what they buy."""
        best = worth.full[0, self.effects.is_mine].max(initial=0.0)
        price = PRIOR_RETURN * best * np.exp(-PRIOR_GROWTH * np.arange(len(worth.full)))
        stocks = (stock for stock in self.network.inflows if stock in self.network.index)
        return {stock: price for stock in stocks if stock.entity != self.match.domain.me}

    def _typical_offers(self) -> list[tuple[Term, float, Use]]:
        """Return what each action needs of each stock and, by the learned magnitudes alone, what it brings."""
        found = []
        for action in np.flatnonzero(self.network.repertoire.allowed).tolist():
            kind, outlook = self.effects.actions[action], self.effects.typical(np.array([action]))
            needs = {need.terms[0]: need.least for need in kind.preconditions if not need.negated} | dict(kind.costs)
            for stock, amount in needs.items():
                if stock in self.network.stocks and stock in self.network.index and amount > 0:
                    found.append((stock, amount, Use(without(outlook, self.network.index[stock]), 1.0)))
        return found

    def _price(self, offers: deque[Offer], worth: Worth) -> Array:
        recent = [offer for offer in offers if offer.turn + OFFER_LIFE > self.match.turn] or [offers[-1]]
        brought = (np.sum([use.curve(worth) for use in offer.uses], axis=0) for offer in recent)
        price: Array = np.maximum(list(brought), 0).sum(axis=0) / sum(offer.amount for offer in recent)
        price[: max(0, int(recent[-1].until) - self.match.turn)] += recent[-1].bonus
        return price

    def _is_running_out(self, stock: Term) -> bool:
        held, inflow = (self.scene.value(term) or 0 for term in (stock, self.network.inflows[stock]))
        return held + RESERVE_TURNS * inflow < 0


def without(outlook: Outlook, term: int) -> Outlook:
    """Return an outlook that leaves out the changes of one term."""
    return outlook._replace(changes=np.where(outlook.terms == term, 0.0, outlook.changes))


def shifted(curve: Array, turns: float) -> Array:
    """Return a curve as seen some turns earlier."""
    later = curve[int(np.ceil(turns)) :]
    return np.concatenate([later, np.zeros(len(curve) - len(later))])


def stream(curves: Array, period: Array | float) -> Array:
    """Return the worth of doing a job again every `period` turns until the horizon, by when the first is done."""
    remaining: Array = np.cumsum(curves[..., ::-1], axis=-1)[..., ::-1]
    return FOLLOW_UP * remaining / np.maximum(period, 1)
