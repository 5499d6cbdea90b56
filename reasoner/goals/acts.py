"""What a searching player must keep from doing.

A player that only follows values leaves alone whatever has none. A search also finds what pays by itself, such as a
key on the way to a win, so a goal that is switched off has to bar the acts that would serve it.
"""

from collections.abc import Callable

from reasoner.domain import Term
from reasoner.game import Knowledge
from reasoner.goals.objective import Objective


def shunned_acts(objective: Objective, knowledge: Knowledge, is_act: Callable[[Term], bool]) -> dict[Term, str]:
    """Return the acts that are unwanted, bring about something unwanted, or serve a goal that is switched off.

    An *act* is an action, or a proposition that stands for one, such as a contact. Each comes with the reason.
    """
    lattice = knowledge.lattice
    unwanted = {term: (1, reason) for term, reason in objective.unwanted.items() if term not in lattice.tops}
    for goal in lattice.goals:
        if not goal.enabled and goal.term not in lattice.tops and goal.term not in objective.propositions:
            unwanted[goal.term] = goal.direction, f'the goal "{goal.name}" is switched off'
    influences = knowledge.model.influences + lattice.told
    for part in influences:  # the count of a kind is part of that of its family
        if part.kind == "indirect" and part.sign > 0 and part.effect in unwanted and not is_act(part.cause):
            unwanted.setdefault(part.cause, unwanted[part.effect])
    causing = {
        way.cause: unwanted[way.effect][1]
        for way in influences
        if way.effect in unwanted and way.sign == unwanted[way.effect][0] and way.kind != "likelihood"
    }
    reasons = causing | {term: reason for term, (_, reason) in unwanted.items()}
    return {term: reason for term, reason in reasons.items() if is_act(term)}
