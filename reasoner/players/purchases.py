"""Recording what stocks are found to buy, which sets their prices."""

from reasoner.goals.prices import Offer, Use
from reasoner.players.appraisal import Appraisal, Appraiser
from reasoner.sample import Entity


class Purchases:
    """Records the offers for what is paid on the spot, and for the further costs of an order."""

    def __init__(self, appraiser: Appraiser) -> None:
        self.effects, self.valuation, self.supplies = appraiser.effects, appraiser.valuation, appraiser.supplies
        self.match, self.network = appraiser.state.match, appraiser.effects.network

    def payments(self, appraisal: Appraisal) -> list[tuple[int, int]]:
        """Return each candidate and effect that is previewed to spend one of the player's own stocks on the spot."""
        prediction = appraisal.prediction
        if not (self.effects.previews and (at_once := prediction.turns == 0).any()):
            return []
        is_spent = self.valuation.is_mine[prediction.terms] & (prediction.changes < 0)
        rows, columns = (is_spent & at_once[:, None]).nonzero()
        return list(zip(rows.tolist(), columns.tolist(), strict=True))

    def deficits(self, appraisal: Appraisal) -> dict[int, str]:
        """Return, by row, the refusal of each instant change that would drain a stock of the player's too fast."""
        prediction, valuation = appraisal.prediction, self.valuation
        refusals: dict[int, str] = {}
        for stock, inflow in self.effects.actions.inflows.items():
            if stock.entity == self.match.domain.me and inflow in self.effects.shown and valuation.reserve(stock):
                changes = prediction.changes[:, self.effects.shown.index(inflow)] * (prediction.turns == 0)
                short = (row for row, each in enumerate(changes) if each < 0 and valuation.would_run_short(stock, each))
                refusals |= dict.fromkeys(short, f"the {stock.phrase} would soon run out")
        return refusals

    def note_payment(self, actor: Entity, appraisal: Appraisal, row: int, column: int) -> None:
        """Note what a payment would get for the player's stock, whether or not it is made."""
        prediction, tuned = appraisal.prediction.only([row]), self.effects.parameters
        stock, amount = int(prediction.terms[0, column]), -float(prediction.changes[0, column]) / tuned.purchase_credit
        uses = (Use(prediction.without(stock), tuned.period),)
        self.valuation.record(
            self.network.terms[stock], Offer(self.match.turn, amount, int(prediction.types[0]), uses, actor)
        )

    def credit_other_costs(self, actor: Entity, action: int, use: Use) -> float | None:
        """Price each further thing that an order uses up by a share of what it brings.

        Return the share that is left for its stock, or None if it has no further cost.
        """
        left, share = None, self.supplies.share(actor, action)
        for term, amount in self.effects.actions.types[action].costs:
            if term != self.effects.paced[action][0] and term in self.network.index:
                self.valuation.record(term, Offer(self.match.turn, amount, action, (use.share(share),), actor))
                left = 1 - share
        return left

    def prices_growth(self, actor: Entity, appraisal: Appraisal) -> bool:
        """Price the second cost of an order if it has no recent price, whether or not that is chosen; tell if it did.

        Without that nothing shows that growth compounds, so the order that would show it might never be chosen.
        """
        for row, job in appraisal.jobs.items():
            action = int(appraisal.prediction.types[row])
            if (cost := self.supplies.second_costs.get(action)) and not self.valuation.is_priced(cost[0]):
                start = float(appraisal.prediction.turns[row]) / 2
                self.credit_other_costs(actor, action, job.use._replace(start=start, maker=action))
                return True
        return False
