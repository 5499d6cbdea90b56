"""Which edits a planner can follow. The others are refused when they are made, whatever the problem."""

from typing import TYPE_CHECKING

from reasoner.domain import Condition, Domain, Term
from reasoner.lattice.wish import Occasion, Wish

if TYPE_CHECKING:
    from reasoner.lattice.edits import Edit

_FIXED_COSTS = "what a step costs cannot depend on the turn or the state; forbid it for that time instead"
_OWN_GOAL = "it works to each problem's own goal; ask for a bound or for more of something instead"
_KNOWN_EFFECTS = "it knows all that each step does; give a goal a priority instead"


def objection(edit: "Edit", domain: Domain) -> str:
    """Return why a plan cannot follow an edit, or nothing if it can."""
    if edit.wish:
        return objection_to_wish(edit.wish, domain)
    if policy := edit.policy:
        return _FIXED_COSTS * bool(policy.where or policy.since or policy.until is not None)
    if edit.verb == "top":
        return _OWN_GOAL * (edit.terms[0] != domain.tops[0].term)
    if edit.verb == "remove" and edit.terms[0] in domain.quantities + domain.propositions:  # a wish can be removed
        return "it takes whatever step leads to the problem's goal; disable the goal to rule its steps out"
    return {"add": _OWN_GOAL, "link": _KNOWN_EFFECTS, "influence": _KNOWN_EFFECTS}.get(edit.verb, "")


def objection_to_wish(wish: Wish, domain: Domain) -> str:
    """Return why conditions on the steps and states of a plan cannot express a wish, or nothing if they can."""
    occasion = wish.occasion
    if wish.kind in ("more", "less"):
        return _FIXED_COSTS * (occasion != Occasion())
    if any(turn and turn < 1 for turn in (occasion.since, occasion.until, wish.due)) or occasion.until == 0:
        return "a plan has no fixed length to take a share of, so give the number of a turn"
    is_tallied = wish.kind != "never" and (not wish.terms or wish.change)
    if is_tallied and wish.each not in ("", domain.me) and wish.most != 0:
        return "it cannot keep a count for each thing"
    tests = [*occasion.where, *occasion.after, *occasion.before]
    if wish.kind != "never" and not is_tallied:
        tests += [Condition(wish.terms, max(wish.least or 0, (wish.most or 0) + 1))]
    return next(filter(None, (_untestable(test.terms, test.least, domain) for test in tests)), "")


def _untestable(terms: tuple[Term, ...], least: float, domain: Domain) -> str:
    if domain.tops[0].term in terms:
        return f'a plan ends once "{domain.tops[0].term}" holds'
    if set(terms).isdisjoint(domain.propositions):
        tops = {top.term for top in domain.tops}
        return "it cannot add the plan's cost to another amount" * (0 < len(tops.intersection(terms)) < len(terms))
    is_counted = least > 1 or not set(terms).issubset(domain.propositions)
    return "it cannot count for how many things something holds" * is_counted
