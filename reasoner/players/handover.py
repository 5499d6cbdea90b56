"""What a player remembers of its game, passed on to the player that takes its seat after an edit of the lattice.

All that follows from the lattice is built anew. What is not passed on here is forgotten, and learned again in play.
"""

from collections import deque
from collections.abc import Mapping
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from reasoner.goals.prices import Offer, Use
from reasoner.goals.values import Demand
from reasoner.sample import Entity

if TYPE_CHECKING:
    from reasoner.players.rational import Rational
    from reasoner.players.reflective import Reflective

# By part of a player: the attributes that are about the game alone, whatever the lattice.
_RATIONAL = {"agenda": ("_pending", "_wakes", "_crowd")}
_REFLECTIVE = {
    "supplies": ("kept", "_before"),
    "expectations": ("_before",),
    "effects": ("_paces",),
    "projects": ("_reliance",),
    "plans.campaigns": (
        *("running", "counts", "_caution", "_withstood", "_shelved", "_holders", "_pledged", "_aimed_at"),
        *("_won", "_cost"),
    ),
    "plans.hostilities": ("is_committed", "wanted_at", "_openers"),
    "plans.voyages": ("running", "counts", "_refused", "_spent", "_expected"),
    "appraiser": ("_first_seen",),
    "appraiser.attrition": ("_young", "_known", "_lost", "_lived", "_turn", "_actions_read"),
    "transitions": ("_paying_since",),
    "victories": ("pursued", "_fought"),
    "plans.allocator": ("jobs", "_errands"),
}


def pass_on_duties(old: "Rational", new: "Rational") -> None:
    """Leave each actor to what it is doing, unless the edit rules that out."""
    _pass_on(_RATIONAL, old, new)
    new.idle = set(old.idle)
    new.prerequisites.possible &= old.prerequisites.possible  # so that it notices what the edit has opened
    new.assignments = {actor: job for actor, job in old.assignments.items() if _may(new, actor, job.action.type)}
    for actor, action in old._ordered.items():
        term = new.actions.types[action].term
        if _may(new, actor, action):
            new._ordered[actor] = action
            if new.obedience:
                new.obedience.orders[actor] = action
        else:
            new.agenda.reopen(actor, f'an edit has ruled out "{term.phrase}"', term.predicate)


def pass_on_prices(old: "Reflective", new: "Reflective") -> None:
    """Keep the purchases that set the prices, and what has been seen of growth, danger and war."""
    _pass_on(_REFLECTIVE, old, new)
    places = np.array([new.network.index.get(term, -1) for term in old.network.terms])

    def use(one: Use) -> Use:
        terms = places[one.prediction.terms]
        changes = np.where(terms >= 0, one.prediction.changes, 0.0)
        return one._replace(prediction=one.prediction._replace(terms=terms.clip(0), changes=changes))

    def counts(one: Use) -> bool:
        return bool(new.actions.allowed[one.prediction.types[0]])

    def standing(demands: list[Demand]) -> list[Demand]:
        return [one for one in demands if new.network.index.keys() >= {one.term, one.goal}]

    def offer(one: Offer) -> Offer:
        keeps_bonus = (places >= 0).all()  # its chain may name any goal
        return one._replace(uses=tuple(map(use, filter(counts, one.uses))), bonus=one.bonus if keeps_bonus else None)

    for stock, offers in old.valuation._history.items():
        kept = [offer(one) for one in offers if new.actions.allowed[one.action] and any(map(counts, one.uses))]
        if kept and stock in new.network.index:
            new.valuation._history[stock] = deque(kept, offers.maxlen)
    for actor, order in old.orders.items():
        if actor in new._ordered and order.action in new.effects.paced:
            new.orders[actor] = order._replace(offer=offer(order.offer))
    jobs = ((maker, job) for maker, job in old.planned_jobs.items() if maker in new.orders and counts(job.use))
    new.planned_jobs = {maker: job._replace(use=use(job.use)) for maker, job in jobs}
    for action, latest in old.shortages._latest.items():
        if counts(latest[0]):
            new.shortages._latest[action] = deque(map(use, latest), latest.maxlen)
    if old.plans.voyages and new.plans.voyages:
        booked = ((actor, one) for actor, one in old.plans.voyages.passages.items() if counts(one.use))
        new.plans.voyages.passages = {actor: one._replace(use=use(one.use)) for actor, one in booked}
    new.hazards._remembered |= {
        kind: seen for kind, seen in old.hazards._remembered.items() if kind in new.hazards.kinds
    }
    new.valuation._ran_short = {
        stock: turn for stock, turn in old.valuation._ran_short.items() if stock in new.network.index
    }
    new._has_prices = old._has_prices
    new.plans.demands, new.shortages.demands = standing(old.plans.demands), standing(old.shortages.demands)
    has_same_ways = all(old.objective.goals.get(way) == new.objective.goals.get(way) for way in old.objective.ways)
    if has_same_ways and new.objective.tops == old.objective.tops:  # under another top goal, all is reviewed at once
        new._to_win = standing(old._to_win)
        new._next_review, new.valuation.deadline = old._next_review, old.valuation.deadline
        new._aim = old._aim if old._aim and new.actions.allowed[old._aim[0]] else None
    watched = new.expectations.watched
    new.expectations.standing = {at: one for at, one in old.expectations.standing.items() if one.expectation in watched}
    if new.plans.allocator and old.plans.allocator:
        allocator, yields = new.plans.allocator, old.plans.allocator.budget.yields
        allocator.budget.yields |= {key: seen for key, seen in yields.items() if key in allocator.budget.yields}
        allocator.jobs = {actor: job for actor, job in allocator.jobs.items() if _may(new, actor, job.type)}


def _pass_on(memory: Mapping[str, tuple[str, ...]], old: "Rational", new: "Rational") -> None:
    for part, names in memory.items():
        giver, taker = attrgetter(part)(old), attrgetter(part)(new)
        for name in names if giver and taker else ():
            setattr(taker, name, getattr(giver, name))


def _may(player: "Rational", actor: Entity, action: int) -> bool:
    barred = player.objective.barred(player.match.turn, player.state.seen_by(actor))
    return bool(player.actions.allowed[action]) and player.actions.types[action].term not in barred
