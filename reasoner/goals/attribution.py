"""The contributions behind marginal values, read from the tables and offers that set them."""

from collections.abc import Iterator
from functools import partial

from reasoner.domain import Term
from reasoner.goals.effects import Prediction
from reasoner.goals.explanation import NEGLIGIBLE, Contribution, Onward
from reasoner.goals.network import Array
from reasoner.goals.prices import Offer, Use, Valuation
from reasoner.goals.values import Values
from reasoner.sample import Entity
from reasoner.wording import for_change, ongoing


class Attribution:
    """Says where worth came from, for one decision of one actor.

    `claims` are the stocks whose worth to this actor its own order has set, each with that order's share.
    """

    def __init__(self, valuation: Valuation, values: Values, actor: Entity, claims: dict[Term, float]) -> None:
        self.valuation, self.values, self.actor, self.claims = valuation, values, actor, claims
        self.is_deciding = True  # False if the actor only stands for its type, in another's decision
        self.network, self.actions, self.objective = valuation.network, valuation.actions, valuation.objective

    def parts(self, prediction: Prediction, parts: Array, start: float) -> list[Contribution]:
        """Return one action's effects as contributions, given their worth."""
        row = int(self.values.rows(start + prediction.turns[0]))
        found: dict[Term, tuple[float, float]] = {}
        for term, change, part in zip(
            prediction.terms[0].tolist(), prediction.changes[0].tolist(), parts.tolist(), strict=True
        ):
            if abs(part) > NEGLIGIBLE:
                before = found.get(self.network.terms[term], (0.0, 0.0))
                found[self.network.terms[term]] = before[0] + change, before[1] + part
        return [
            Contribution(
                goal, part, self._change(goal, change), partial(self._changed, goal, row, prediction.is_measured)
            )
            for goal, (change, part) in found.items()
        ]

    def thing(self, action: int, worth: float, words: str, parts: Onward) -> Contribution:
        """Return an action that is yet to be taken, as the thing that it is for and then the `parts` that it brings."""
        thing = self.actions.served[action][0]

        def onward() -> Iterator[Contribution]:
            for part in parts():
                if part.goal != thing:
                    yield part
                elif part.onward and part.worth > 0:
                    parents = list(part.onward())
                    total = sum(parent.worth for parent in parents if parent.worth > 0) or 1.0
                    yield from (parent._replace(worth=part.worth * parent.worth / total) for parent in parents)

        return Contribution(thing, worth, words, onward)

    def use(self, use: Use, worth: float) -> Contribution:
        prediction, start = use.prediction, self.valuation.now + use.start

        def parts() -> list[Contribution]:
            return self.parts(prediction, prediction.parts(self.values, start)[0], start)

        return self.thing(int(prediction.types[0]), worth, use.words, parts)

    def _changed(self, goal: Term, row: int, own: bool) -> Iterator[Contribution]:
        """Yield what gave worth to an action's own change. What it adds to its actor's stock goes to that order."""
        if goal in self.claims and goal in self.actions.inflows:
            return self._bought(self.valuation.orders[self.actor].offer, 1.0)
        return self.given(goal, row, own)

    def given(self, goal: Term, row: int, own: bool) -> Iterator[Contribution]:
        """Yield what gave a goal its worth: its parents along the links, or what set its price."""
        values = self.values
        worth, share = abs(float(values.full[row, self.network.index[goal]])), self.claims.get(goal, 0.0)
        if share:
            yield from self._bought(self.valuation.orders[self.actor].offer, share * max(worth, NEGLIGIBLE))
        if goal in values.priced and values.priced[goal][row]:
            yield from self._priced(goal, (1 - share) * worth)
            return
        for parent, given, at_once in values.given(goal, row, own):
            if parent in self.objective.parents[goal]:
                onward = partial(self.given, parent, row if at_once else row + 1, own and at_once)
                yield Contribution(parent, (1 - share) * given, "", onward)
        for demand in values.demands:
            if demand.term == goal:
                yield Contribution(demand.goal, abs(demand.worth), demand.words)

    def usual(self, goal: Term) -> Iterator[Contribution]:
        return self.given(goal, int(self.values.rows(self.valuation.now)), False)

    def _priced(self, stock: Term, worth: float) -> Iterator[Contribution]:
        """Yield the purchases that set a stock's price, by action: those still on order, if any are."""
        offers, orders = self.valuation.offers.get(stock, []), self.valuation.orders
        shares: dict[int, tuple[float, Offer]] = {}
        on_order = {order.action: order.offer for order in orders.values()}
        setters = self.valuation.price_setters.get(stock, [])
        paying = [offer for offer in setters if self.valuation.rate(offer, self.values) > 0]
        for offer in [offer for offer in paying if offer.action in on_order] or paying:
            rate, (share, best) = self.valuation.rate(offer, self.values), shares.get(offer.action, (0.0, offer))
            if offer.buyer:
                is_open = offer.buyer in orders and orders[offer.buyer].action == offer.action
                running = offer if is_open else on_order.get(offer.action, offer)
                named = running if self.valuation.rate(running, self.values) > 0 else offer
                shares[offer.action] = share + rate * offer.amount, named
            else:
                shares[offer.action] = (rate, offer) if rate >= share else (share, best)
        if offers and (bonus := offers[-1].bonus) and offers[-1].until > self.valuation.match.turn:
            yield bonus._replace(words=f"{self._purchase(offers[-1])} {bonus.words}".rstrip(), is_price=True)
            worth = max(worth - bonus.worth, NEGLIGIBLE)
        total = sum(share for share, _ in shares.values()) or 1.0
        for share, offer in shares.values():
            yield from self._bought(offer, worth * share / total)

    def _bought(self, offer: Offer, worth: float) -> Iterator[Contribution]:
        """Yield the thing that an offer buys, then its own effects and the job that it is meant for."""

        def onward() -> Iterator[Contribution]:
            for use in offer.uses:
                brought = self.use(use, self.valuation.worth(use, self.values))
                yield from brought.onward() if brought.goal == thing and brought.onward else [brought]

        thing = self.actions.served[offer.action][0]
        if self.objective.is_achieved(thing, self.valuation.state.mine):  # the next purchase is taken to be as good
            yield from (part._replace(worth=worth, words="", is_price=True) for part in onward() if part.worth > 0)
        else:
            yield Contribution(thing, worth, self._purchase(offer), onward, True, self._is_anothers(offer))

    def _is_anothers(self, offer: Offer) -> bool:
        """Tell whether an offer is paid from a stock that this decision need not add to."""
        is_own = offer.buyer == self.actor and self.is_deciding
        return offer.buyer is not None and offer.buyer.type != self.actions.domain.me and not is_own

    def _purchase(self, offer: Offer) -> str:
        term, match = self.actions.types[offer.action].term, self.valuation.match
        order = self.valuation.orders.get(offer.buyer) if offer.buyer else None
        if not (offer.buyer and order and order.action == offer.action and term.argument):
            return f"to spend on {ongoing(term.predicate)} {term.argument}".rstrip()
        if offer.buyer.type == match.domain.me:
            return f"for {ongoing(term.predicate)} {term.argument}"
        if self._is_anothers(offer):
            return f"worth most for {ongoing(term.predicate)} {term.argument} (as {match.name(offer.buyer)} is)"
        return f"for the {term.argument} that it is {ongoing(term.predicate)}"

    def _change(self, goal: Term, change: float) -> str:
        return "" if goal in self.objective.propositions else for_change(change, goal.phrase)
