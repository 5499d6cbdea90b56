"""Traces in plain sentences, with the evidence for each link."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise

from msgspec.structs import asdict

from reasoner.domain import Influence, Record
from reasoner.lattice.structure import Lattice
from reasoner.trace import Alternative, Decision
from reasoner.wording import in_words

_SHOWN_INFLUENCES = 2
_SHOWN_ALTERNATIVES = 5


class Evidence(Record, omit_defaults=False):
    """Why one goal of a chain serves the next."""

    goal: str
    serves: str
    because: tuple[str, ...]  # influences, each with its source


class Explanation(Decision, frozen=True):
    """A decision, with the evidence along its chain of goals."""

    evidence: tuple[Evidence, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self._lines())

    @property
    def sentence(self) -> str:
        """What was done and what for."""
        purpose = self.purpose or (f"in order to {_quoted(self.goals[0])}" if self.goals else "")
        return f"{self.actor} chose {_quoted(self.action)}{' ' * bool(purpose)}{purpose}."

    def _lines(self) -> Iterator[str]:
        yield f"Turn {self.turn}: {self.sentence}"
        yield from (f"  {note[:1].upper()}{note[1:].rstrip('.')}." for note in self.notes)
        if self.purpose and self.goals:
            yield f"  It serves {_quoted(self.goals[0])}."
        for step in self.evidence:
            yield f"  That serves {_quoted(step.serves)}" + (", because" if step.because else ".")
            yield from (f"      {because}" for because in step.because)
        if self.numbers or self.alternatives:
            parts = ", ".join(f"{label} {number:.4g}" for label, number in self.numbers)
            yield f"  Its value was {self.value:.4g}" + (f" ({parts})." if parts else ".")
        shown, hidden = self.alternatives[:_SHOWN_ALTERNATIVES], self.alternatives[_SHOWN_ALTERNATIVES:]
        yield from (f"  Not {_quoted(other.action)}: {lost_by(other, self)}." for other in shown)
        if hidden:
            yield f"  Nor {len(hidden)} more, which why-not answers for."


def lost_by(other: Alternative, decision: Decision) -> str:
    """Say why an alternative lost."""
    if not other.is_valued:
        return other.reason
    margin = decision.value - other.value
    serves = f"it serves {_quoted(other.goal)}" if other.goal else ""
    value = f"its value was {other.value:.4g}" + (f", lower by {margin:.3g}" if margin > 0 else "")
    return "; ".join(filter(None, (serves, value, other.reason or ("a tie" if margin == 0 else ""))))


def explain(decisions: Iterable[Decision], lattice: Lattice | None) -> list[Explanation]:
    """Attach to each decision the evidence that the lattice it was made by holds for its chain."""

    names = {goal.term: goal.name for goal in lattice.goals} if lattice else {}
    served = (link for link in (lattice.links if lattice else ()) if link.kind != "conflict")
    links = {(names[link.child], names[link.parent]): link.evidence for link in served}

    @cache
    def evidence(child: str, parent: str) -> Evidence:
        if not lattice:
            return Evidence(child, parent, ())
        if (child, parent) not in links:
            return Evidence(child, parent, ("the game's preview showed that change, although no link explains it",))
        sources: dict[str, dict[str, None]] = {}  # by sentence
        for influence in _telling(links[child, parent], lattice):
            sources.setdefault(in_words(influence, lattice), {})[f"[{influence.source}]"] = None
        more = len(sources) - _SHOWN_INFLUENCES
        shown = [" ".join([words, *list(cited)[:_SHOWN_INFLUENCES]]) for words, cited in sources.items()][
            :_SHOWN_INFLUENCES
        ]
        return Evidence(child, parent, (*shown, *[f"and {more} more like these"] * (more > 0)))

    chain = cache(lambda goals: tuple(evidence(child, parent) for child, parent in pairwise(goals)))
    return [Explanation(**asdict(decision), evidence=chain(decision.goals)) for decision in decisions]


class Lattices(dict[int, Lattice | None]):
    """The lattices of an episode, by the turn from which each was in force. The first is of turn 0."""

    def since(self, turn: int) -> int:
        """Return the turn at which the lattice of some turn came into force."""
        return max((start for start in self if start <= turn), default=0)

    def at(self, turn: int) -> Lattice | None:
        return self[self.since(turn)]

    def explain(self, decisions: Iterable[Decision]) -> list[Explanation]:
        """Explain each decision by the lattice of its turn."""
        spells = groupby(decisions, lambda decision: self.since(decision.turn))
        return [explained for since, made in spells for explained in explain(made, self[since])]


def _telling(influences: Sequence[Influence], lattice: Lattice) -> Sequence[Influence]:
    """Return those of a link's influences that show how it serves: not exceptions, nor mere conditions."""

    def serves(each: Influence) -> bool:
        ends = [lattice.by_term[term].direction for term in (each.cause, each.effect) if term in lattice.by_term]
        return len(ends) < 2 or (each.kind != "enables" and each.sign * ends[0] * ends[1] > 0)

    return list(filter(serves, influences)) or influences


def _quoted(text: str) -> str:
    return f'"{text}"'
