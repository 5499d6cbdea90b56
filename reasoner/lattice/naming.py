"""Goals in words: the indexical expansion of a goal (Hinrichs & Forbus, section 3.4), and goals as people type them."""

from collections.abc import Sequence

from kb.errors import InputError, did_you_mean
from reasoner.domain import Aim, Domain, GoalKind, Term
from reasoner.lattice.structure import plain

OF_PROPOSITIONS: tuple[GoalKind, ...] = ("achieve", "maintain", "prevent")
OF_QUANTITIES: tuple[GoalKind, ...] = ("maximize", "minimize", "balance")


def direction_of(kind: GoalKind) -> int:
    return -1 if kind in ("prevent", "minimize") else 1


class Scopes:
    """Chains of relations that tie an entity type back to the player."""

    def __init__(self, domain: Domain) -> None:
        self._me = domain.me
        self._relations = {relation.name: relation for relation in domain.relations}
        self._shortest: dict[str, tuple[str, ...]] = {domain.me: ()}
        for _ in domain.relations:
            for entity, scope in list(self._shortest.items()):
                for relation in domain.relations:
                    if relation.subject == entity:
                        self._shortest.setdefault(relation.object, (*scope, relation.name))

    def default(self, entity: str) -> tuple[str, ...]:
        return self._shortest.get(entity, ())

    def extend(self, scope: tuple[str, ...], joining: str, entity: str) -> tuple[str, ...]:
        """Return the scope of a subgoal on `entity`, from its parent's scope and the relation that joins them."""
        path = [self._me, *(self._relations[name].object for name in scope)]
        if entity in path:
            return scope[: path.index(entity)]
        relation = self._relations.get(joining)
        if relation and relation.object == entity and relation.subject in path:
            return (*scope[: path.index(relation.subject)], joining)
        return self.default(entity)

    def expansion(self, aim: Aim, scope: tuple[str, ...]) -> str:
        """Return a goal in full, such as "maximize speed of each ship that I own"."""
        who = "I"
        for relation in (self._relations[name] for name in scope):
            who = f"each {relation.object} {relation.phrase.replace('{}', who)}"
        mine = aim.term.entity == self._me
        if not scope:
            who = f"my {self._me}" if mine else f"the {aim.term.entity}"
        if aim.kind in OF_PROPOSITIONS:
            return f"{aim.kind} that {who} {aim.term.phrase}"
        return f"{aim.kind} my {aim.term.phrase}" if mine else f"{aim.kind} {aim.term.phrase} of {who}"


def read_aim(text: str, domain: Domain) -> Aim:
    """Return the aim that a phrase such as "maximize speed", "prevent ship is adrift" or "carry Ore" means."""
    first, _, rest = text.strip().partition(" ")
    word = first.casefold().replace("mise", "mize")
    kind = next((kind for kind in OF_PROPOSITIONS + OF_QUANTITIES if kind == word), None)
    if kind is None and plain(text).partition(" ")[0] in OF_PROPOSITIONS + OF_QUANTITIES:
        return read_aim(plain(text), domain)
    term = read_term(rest if kind else text, domain.quantities + domain.propositions, domain.me)
    fitting = OF_PROPOSITIONS if term in domain.propositions else OF_QUANTITIES
    if kind and kind not in fitting:
        raise InputError(f'one cannot {kind} "{term}": use {", ".join(fitting[:-1])} or {fitting[-1]}')
    return Aim(kind or fitting[0], term)


def read_term(text: str, terms: Sequence[Term], me: str) -> Term:
    """Return the term that a phrase means, with or without its entity type. Among equals, mine is meant."""
    verb, _, rest = plain(text).removeprefix("my ").partition(" ")
    third_person = "has" if verb == "have" else "is" if verb == "be" else f"{verb}s"
    spellings = {f"{form} {rest}".strip() for form in (verb, third_person, f"{verb}es", f"{verb[:-1]}ies")}
    found = (
        [term for term in terms if str(term) == text.strip()]
        or [term for term in terms if plain(str(term)) in spellings]
        or [term for term in terms if plain(term.phrase) in spellings]
    )
    found = [term for term in found if term.entity == me] or found
    if len(found) > 1:
        raise InputError(f'"{text}" could be ' + " or ".join(f'"{term}"' for term in found))
    if not found:
        raise InputError(f'the game has nothing called "{text}"{did_you_mean(text, map(str, terms))}')
    return found[0]
