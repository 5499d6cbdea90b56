"""Every tuned number of the rational and the reflective player."""

from dataclasses import dataclass

from reasoner.game import Match
from reasoner.model import Model

PERIODS = 100  # the most that values look ahead: no economy compounds for ever


@dataclass(frozen=True)
class Parameters:
    """Horizons are shares of `span`, and short waits are counted in `period`s, so both suit a game of any length."""

    span: float = PERIODS  # the game's length in turns, up to `PERIODS` periods
    period: int = 1  # the turns of one row of values: the time that the quickest lasting action takes

    # Shares of the span
    revalue: float = 0.04  # between two backward passes, and between reviews of the player's standing choices
    offer_life: float = 0.16  # for which a purchase helps to set its stock's price
    memory: float = 0.07  # for which an action that is not legal yet is not appraised again
    payback: float = 0.6  # over which the losses of a transition, such as a revolution, are spread
    reign: float = 0.12  # for which a transition must have paid, unless it has only now become possible
    keep: float = 0.25  # with so much left, an idle actor is worth what scrapping it would bring
    tight: float = 0.4  # for which a stock of the player's counts as tight, once it has been scarce
    soon: float = 0.25  # a standing choice that a plan will replace within this time is worth that much less
    leeway: float = 0.14  # added to when the top goal is expected, as growth must first be paid for
    last_call: float = 0.07  # before the end, from which an order may come too late to make good its second cost
    youth: float = 0.16  # for which a new actor is watched, to see how many of its kind last
    patience: float = 0.08  # for which a stalled process gets extra weight

    # Periods
    grace: int = 4  # by which an order may be late before it is thought over
    rethink: int = 6  # after which a long order is compared with the others again
    notice: int = 3  # in which losing an action costs nothing, as the orders in hand are filled first
    detour: int = 8  # what a job is taken to cost the action that ends its actor, besides its own time
    head_start: int = 2  # by which growth should come before the stock, since it adds to the stock's inflow
    runway: int = 4  # a stock of the player's that will run out so soon is scarce
    nearby: int = 4  # within which a new actor must find a job, for the rational player
    setting_out: int = 5  # added to every journey when the rational player compares targets
    longest_rest: int = 6  # for which an actor that found nothing to do is left alone

    # Prices
    offers_kept: int = 12  # for each stock
    marginal: float = 0.5  # the share of an entity's purchases, the poorest first, that sets the price of its stock
    generations: int = 8  # of spending that feeds spending, traced when prices start afresh
    steadiness: float = 0.7  # the weight of an entity's last price in its next, after the usual time between passes
    settled: int = 4  # purchases, before which an entity's price is worked out afresh at each pass
    thrift: float = 0.8  # spending a stock is charged this share of its price, so a typical purchase is worth making
    purchase_credit: float = 0.08  # price a currency at this share of its best purchase, so it is spent, not hoarded
    promise: float = 0.2  # of the worth that my entities gather: the least for the inflow of a stock that opens ways
    cushion: float = 0.6  # a stock of the player's has run out at this share of what one turn takes from it
    scarcity: float = 2.0  # a scarce stock is worth so many times the player's dearest other
    tightness: float = 0.6  # and at least so many times while it is tight, since the others then pay for its drains
    own_order: float = 0.5  # the weight of an entity's own order in what its stock's inflow is worth to it
    most_spread: float = 2.5  # a lasting effect on all my entities reaches at most so many times as many as now
    # Until a previewed purchase sets a price, it is this share of the best promise: for an entity, and for the player.
    first_guess: tuple[float, float] = (0.08, 0.25)
    newborn_inflow: float = 2.0  # what a new entity is taken to yield, until there is one to measure

    # Appraisal
    inertia: float = 1.2  # how much a loss counts in changing a standing choice, so near ties do not swing it
    loyalty: float = 3.0  # how many times as good as the order in hand another must have become, to replace it
    room: float = 1.6  # a factor on founding an entity, which has room to grow that the others have used up
    follow_up: float = 0.7  # how good an actor's later jobs are taken to be, against the best that it sees now
    common_jobs: int = 4  # that a new actor is expected to do, of a kind that needs no special ability
    doubt: float = 0.85  # a new actor's job counts for this share, for each of its kind that stands idle
    most_on_a_hunch: int = 2  # actors on one kind of job that has no value to go by
    crowded: float = 0.8  # the rational player adds no entities once their number leaves each this share of a goal

    # Chains of prerequisites
    longest_chain: int = 7  # steps to an action of another decision
    share_that_uses: float = 0.35  # of the actors of a type, how many want an action that one of them wants
    most_repeats: float = 4.0  # how often a maker is expected to use an action that makes an actor for a job
    adapt: float = 0.8  # a future standing choice keeps this share of its gross gain, as play adapts to it
    haste: float = 2.0  # today's economy understates by this factor what a chain gains by ending sooner

    # Orders with two costs, such as shields and citizens
    bottleneck: float = 2.5  # an entity wants what its order waits for so many times more, and the other less
    eased: float = 1.5  # and its stock so many times more, when that is all that it waits for
    second_share: tuple[float, float] = (0.3, 0.85)  # the least and most of the gain credited to the second cost
    sharpness: float = 4.0  # how quickly that credit goes to the slower supply

    # Hazards
    least_danger: float = 0.03  # the chance a turn that a unit of guard averts, where needed; averages understate it
    fading: float = 0.93  # what is remembered of a hazard after a period out of sight
    forgotten: float = 0.5  # the least hazard that is remembered
    margin: float = 1.0  # the guard that is wanted for each unit of hazard
    exposure: float = 0.3  # the share of a hazard that counts against making an entity in its reach
    stake: float = 2.0  # the periods for which a hazard is taken to put all that an entity is worth at risk
    surprise: float = 0.5  # how likely an entity is to meet a hazard, for the share of those that have lately met one
    alarm: float = 4.0  # the strength of the preference for a goal whose expectation has failed

    # Ways to win
    victory: float = 5.0  # winning is worth so many times the quantity that measures my strength, such as the score,
    least_measure: float = 5.0  # which counts as at least this
    resolve: float = 3.0  # and so many times more, by the way that the user has chosen,
    diligence: float = 20.0  # or so many if a plan leads there, whose long steps would else give way to growth
    spite: float = 1.0  # what a rival's point costs me, against one of mine, when the last turn will decide
    rival_growth: float = 0.03  # the rate a period at which it is taken to compound,
    rival_power: float = 2.3  # until growing with this power of the time would be slower
    uphill: float = 2.0  # a win is judged so much further off if rivals resist it, or lead on the way to it
    slowing: float = 2.0  # a long plan takes so many times as long as today's growth would have it
    attrition: float = 6.0  # the force that it takes to win from rivals who go on arming, against what resists it now

    # Shortages
    shortage: float = 0.2  # a quantity that an action needs is worth this share of the action, over how much there is
    plenty: float = 5.0  # and so much more

    # Wishes
    wish_patience: float = 0.35  # the share of the span for which an entity may put off what is wanted of each
    wish_share: float = 0.1  # of the decisions that offer it, an action that is wanted more wins this × √strength
    wish_elasticity: float = 0.25  # how much 1% more of a wished-for quantity counts, against 1% of the top goal
    wish_doubling: float = 0.1  # the share of the span after which a missed target counts twice as much
    greatest_elasticity: float = 4.0
    safety: float = 1.5  # the margin on the time that meeting a wish is expected to take
    closing: float = 0.3  # the greatest share of the span in which no entity is made, lest it miss a target for each
    least_value: float = 1e-6  # of an action that is taken only because the one in hand is ruled out

    @classmethod
    def suited(cls, match: Match, model: Model) -> "Parameters":
        """Return the parameters for a match that is about to be played."""
        delays = (each.delay for each in model.influences if each.kind == "action" and each.delay > 0)
        period = max(1, int(min(delays, default=1)))
        first = match.turn if match.first_turn is None else match.first_turn
        length = PERIODS * period if match.last_turn is None else match.last_turn - first
        period = min(period, max(1, length // PERIODS))
        return cls(span=max(1, min(length, PERIODS * period)), period=period)

    def turns(self, share: float) -> int:
        """Return a share of the span in turns, at least one period."""
        return max(self.period, round(share * self.span))
