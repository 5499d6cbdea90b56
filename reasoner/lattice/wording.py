"""Edits said back to the user. The words come from the edits alone, so they cannot differ from what is stored."""

from collections.abc import Sequence

from msgspec.structs import replace

from reasoner.domain import Domain, Term
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import Lattice
from reasoner.lattice.wish import listed


def confirmation(edits: Sequence[Edit], domain: Domain, lattice: Lattice) -> str:
    """Return what some edits do to a lattice."""
    names = {goal.term: goal.name for goal in lattice.goals}
    names |= {edit.terms[0]: f"{edit.kind} {edit.terms[0]}" for edit in edits if edit.verb in ("add", "top")}
    taken = {action.term for action in domain.actions}
    said = [_said(edit, names) for edit in edits if edit.verb not in ("forbid", "allow")]
    for verb, opening in (("allow", "it may"), ("forbid", "never")):
        terms = [edit.terms[0] for edit in edits if edit.verb == verb]
        actions, states = ([term for term in terms if (term in taken) == is_action] for is_action in (True, False))
        parts = [
            f'{words} "{listed(some)}"'
            for words, some in (("take the action", actions), ("bring about", states))
            if some
        ]
        said = [f"{opening} {' or '.join(parts)}"] * bool(terms) + said
    return "; ".join(said)


def _said(edit: Edit, names: dict[Term, str]) -> str:
    first, *rest = [f'"{names.get(term, term)}"' for term in edit.terms] or [""]
    match edit.verb:
        case "wish":
            return str(edit.wish)
        case "top":
            return f"the top goal is {first}"
        case "add":
            return f"the goal {first}" + "".join(f", for {parent}" for parent in rest)
        case "link":
            return f"the goal {rest[0]}, for {first}"
        case "priority":
            return f"{first} has priority {edit.number:g}"
        case "policy" if policy := edit.policy:
            prefer, over = (_as_wanted(term, names) for term in (policy.prefer, policy.over))
            return f"the policy {replace(policy, prefer=prefer, over=over)}"
        case "influence" if told := edit.influence:
            size = f"{told.magnitude:.0%}" if told.proportional else f"{told.magnitude:g}"
            where = "".join(f" where {condition}" for condition in told.conditions)
            return f'the influence "{told}{where}"' + (f", by {size}" if told.magnitude else ", which it knew")
    return f"{edit.verb} the goal {first}"


def _as_wanted(term: Term, names: dict[Term, str]) -> Term:
    """Return a term, or its goal's name if the goal is against it: to prefer that goal is not to prefer the thing."""
    name = names.get(term, "")
    return Term("", f'"{name}"') if name.startswith(("minimize ", "prevent ")) else term
