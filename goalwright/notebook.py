"""Traces that draw themselves in a notebook. A lattice does so through `Goals` and `Tree`."""

from collections.abc import Iterable
from html import escape

from msgspec.structs import astuple

from goalwright.results import Listing
from reasoner.explain import Explanation, Lattices
from reasoner.lattice.structure import Lattice

_TRACES_DRAWN = 5


class Trace(Explanation, frozen=True, dict=True, gc=True):
    """An explanation that knows the lattice that its decision was made by."""

    def svg(self, subgoals: int = 3) -> str:
        """Return the decision's path through the lattice as a picture, with so many subgoals of each goal on it."""
        from goalwright.drawing.lattice import CHAIN_LEGEND, decision

        return decision(vars(self).get("lattice") or Lattice((), (), ()), self, subgoals).svg(legend=CHAIN_LEGEND)

    def _repr_html_(self) -> str:
        return f'<div>{self.svg()}<pre style="white-space: pre-wrap">{escape(str(self))}</pre></div>'


class Traces(Listing[Explanation]):
    """The decisions that `why` was asked about."""

    @classmethod
    def of(cls, explanations: Iterable[Explanation], lattices: Lattices) -> "Traces":
        traces = cls(Trace(*astuple(explanation)) for explanation in explanations)
        for trace in traces:
            vars(trace)["lattice"] = lattices.at(trace.turn)
        return traces

    def _repr_html_(self) -> str:
        drawn = [trace._repr_html_() for trace in self[:_TRACES_DRAWN] if isinstance(trace, Trace)]
        more = f"<p>These are the first {_TRACES_DRAWN} of {len(self):,} decisions.</p>" * (len(self) > _TRACES_DRAWN)
        return "".join(drawn) + more or "<p>No such decision was made.</p>"
