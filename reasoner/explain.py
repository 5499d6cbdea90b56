"""Traces in plain sentences, with the evidence for each link."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from msgspec.structs import asdict

from reasoner.domain import Record
from reasoner.lattice.structure import Lattice
from reasoner.trace import Alternative, Decision
from reasoner.wording import cited

_SHOWN_INFLUENCES = 2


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

    def _lines(self) -> Iterator[str]:
        purpose = f", in order to {_quoted(self.goals[0])}" if self.goals else ", for no goal"
        yield f"Turn {self.turn}: {self.actor} chose {_quoted(self.action)}{purpose}."
        yield from (f"  {note[:1].upper()}{note[1:].rstrip('.')}." for note in self.notes)
        for step in self.evidence:
            yield f"  That serves {_quoted(step.serves)}" + (", because" if step.because else ".")
            yield from (f"      {because}" for because in step.because)
        if self.numbers or self.alternatives:
            parts = ", ".join(f"{label} {number:.4g}" for label, number in self.numbers)
            yield f"  Its value was {self.value:.4g}" + (f" ({parts})." if parts else ".")
        yield from (f"  Not {_quoted(other.action)}: {lost_by(other, self)}." for other in self.alternatives)


def lost_by(other: Alternative, decision: Decision) -> str:
    """Say why an alternative lost."""
    margin = decision.value - other.value
    serves = f"it serves {_quoted(other.goal)}" if other.goal else "it serves no goal"
    value = f"its value was {other.value:.4g}" + (f", lower by {margin:.3g}" if margin > 0 else "")
    return f"{serves}; {value}" + (f"; {other.reason}" if other.reason else "; a tie" if margin == 0 else "")


def explain(decisions: Iterable[Decision], lattice: Lattice | None) -> list[Explanation]:
    """Attach to each decision the evidence that the lattice it was made by holds for its chain."""

    @cache
    def evidence(child: str, parent: str) -> Evidence:
        if not lattice:
            return Evidence(child, parent, ())
        influences = lattice.evidence(child, parent)
        more = len(influences) - _SHOWN_INFLUENCES
        shown = [cited(influence, lattice) for influence in influences[:_SHOWN_INFLUENCES]]
        return Evidence(child, parent, (*shown, *[f"and {more} more like these"] * (more > 0)))

    chain = cache(lambda goals: tuple(evidence(child, parent) for child, parent in pairwise(goals)))
    return [Explanation(**asdict(decision), evidence=chain(decision.goals)) for decision in decisions]


def _quoted(text: str) -> str:
    return f'"{text}"'
