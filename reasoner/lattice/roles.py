"""Capability roles (Hinrichs & Forbus, section 3.7)."""

from reasoner.domain import IS, ActionType, Domain, Term
from reasoner.lattice.structure import Role


def infer_roles(domain: Domain) -> tuple[Role, ...]:
    """Group the actions by the kinds of actor that their preconditions admit. An actor can have several roles."""
    kinds: dict[str, list[str]] = {}
    for term in domain.propositions:
        if term.predicate == IS:
            kinds.setdefault(term.entity, []).append(term.argument)
    groups: dict[tuple[str, tuple[str, ...]], list[Term]] = {}
    for action in domain.actions:
        if actors := _able(action, kinds.get(action.term.entity, [])):
            groups.setdefault((action.term.entity, actors), []).append(action.term)
    return tuple(
        Role(f"{entity} that can {_summary(actions)}", actors, tuple(actions))
        for (entity, actors), actions in groups.items()
    )


def _able(action: ActionType, kinds: list[str]) -> tuple[str, ...]:
    """Return the kinds that can take an action, or the actor's entity type if its kind does not matter."""
    entity = action.term.entity
    of_kind = [
        condition
        for condition in action.preconditions
        if all(term.entity == entity and term.predicate == IS for term in condition.terms)
    ]
    for condition in of_kind:
        named = {term.argument for term in condition.terms}
        kinds = [kind for kind in kinds if (kind in named) != condition.negated]
    return tuple(kinds) if of_kind else (entity,)


def _summary(actions: list[Term]) -> str:
    phrases = [action.phrase for action in actions]
    return ", ".join(phrases if len(phrases) <= 3 else dict.fromkeys(action.predicate for action in actions))
