"""The influences known so far, which each stage of induction reads and adds to."""

from collections.abc import Iterable

from reasoner.domain import Influence, Source, Term

_AT_ONCE = ("indirect", "depends")  # the kinds that act within a moment, and so cannot form a loop


def shown(text: str) -> Source:
    """Return evidence from demonstrations as a source."""
    return Source("demonstration", text)


def tidy(number: float) -> float:
    """Return a measured size to the digits worth storing."""
    return float(f"{abs(number):.3g}")


class Findings:
    """Influences by effect, with the questions that remain."""

    def __init__(self, stated: Iterable[Influence]) -> None:
        self.influences: list[Influence] = []
        self.questions: list[Influence] = []
        self.state: set[Term] = set()  # quantities that carry over in time, and so are no function of others
        self.solved: set[Term] = set()  # quantities for which an exact law was found
        self.ruled: set[Term] = set()  # quantities that the rules already account for
        self._into: dict[Term, list[Influence]] = {}
        self._of_action: dict[Term, list[Influence]] = {}
        self._below: dict[Term, set[Term]] = {}
        for influence in stated:
            self._index(influence)

    def add(self, influence: Influence) -> None:
        """Take an influence, unless one of its kind already joins the same terms."""
        if not any((k.cause, k.kind) == (influence.cause, influence.kind) for k in self.into(influence.effect)):
            self._index(influence)

    def ask(self, influence: Influence) -> None:
        """Note an influence as unsure, unless those two terms are already in question."""
        if all({each.cause, each.effect} != {influence.cause, influence.effect} for each in self.questions):
            self.questions.append(influence)

    def into(self, effect: Term, *kinds: str) -> list[Influence]:
        """Return the influences on a term, of any kind or of those given."""
        return [each for each in self._into.get(effect, ()) if not kinds or each.kind in kinds]

    def of_action(self, action: Term) -> list[Influence]:
        """Return an action's effects."""
        return self._of_action.get(action, [])

    def causes(self, effect: Term) -> set[Term]:
        """Return the terms that a term follows at once."""
        return {influence.cause for influence in self.into(effect, *_AT_ONCE)}

    def downstream(self, terms: Iterable[Term]) -> set[Term]:
        """Return everything that follows at once from a change in some terms."""
        found: set[Term] = set()
        waiting = list(terms)
        while waiting:
            fresh = self._below.get(waiting.pop(), set()) - found
            found |= fresh
            waiting += fresh
        return found

    def _index(self, influence: Influence) -> None:
        self.influences.append(influence)
        self._into.setdefault(influence.effect, []).append(influence)
        if influence.kind in _AT_ONCE:
            self._below.setdefault(influence.cause, set()).add(influence.effect)
        if influence.kind == "action":
            self._of_action.setdefault(influence.cause, []).append(influence)
