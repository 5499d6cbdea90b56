"""The cost of winning from a state: the additive heuristic of planning, over the regression's graph as arrays.

    cost(need)     = 0 if it is met, else missing × unit + min(cost(operator) for the operators that serve it)
    cost(operator) = surcharge + sum(cost(need) for its needs)

A search meets a million states a second, but few combinations of what is missing, so results are cached by those.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import by_reference, inner, kernel
from reasoner.search.features import NOWHERE, StateFeatures, find, thing_cell
from reasoner.search.model import Model
from reasoner.search.rng import mix
from reasoner.search.spatial import Records

WINNING = 0  # the need at the root
IDLE, APPROACH, PUSH_ONE, PUSH_ALL, HERD, AVOID = range(6)  # how the avatar's place bears on an operator
MOST_PURSUITS = 12
DEAD_END = 8.0  # the cost of a need that nothing serves
UNREACHED = 1e9

NEED = np.dtype(
    [
        ("first", "i4"),  # its span of `Graph.summands`
        ("last", "i4"),
        ("cell", "i4"),  # only the things in this cell count; NOWHERE if all do
        ("sign", "f8"),  # +1: the sum must reach the bound; -1: fall to it
        ("bound", "f8"),
        ("unit", "f8"),  # the cost of each unit that is missing
        ("wished", "?"),  # the user wants it met before the win
        ("served", "?"),
        ("open", "?"),  # this and the rest are results. Whether the way to the win passes through it
        ("missing", "f8"),
        ("way", "f8"),  # the cost of its cheapest operator
    ],
    align=True,
)
SUMMAND = np.dtype([("amount", "i4"), ("factor", "f4")], align=True)
OPERATOR = np.dtype(
    [
        ("first", "i4"),  # its span of `Graph.wants`
        ("last", "i4"),
        ("account", "i4"),
        ("mode", "i4"),
        ("movers", "i4"),  # the needs that its two things exist
        ("targets", "i4"),
        ("place", "i4"),  # the cell of the target that the plan has chosen, or NOWHERE
        ("field", "i4"),  # its row of `LatticeEvaluator.pushes`, or -1
        ("surcharge", "f8"),
        ("urge", "f8"),  # how hard it pulls while it is on the way to the win
        ("gain", "f8"),  # what it brings besides, which is how hard it pulls otherwise
        ("helpful", "?"),  # this and the rest are results. Whether it is on the way to the win
        ("cost", "f8"),
        ("laid_for", "i8"),  # a hash of the removable targets that its field leads to
    ],
    align=True,
)
SERVICE = np.dtype([("operator", "i4"), ("need", "i4")], align=True)
OUTLOOK = np.dtype(
    [
        ("signature", "i8"),  # of what is missing
        ("remaining", "f8"),  # the cost of winning
        ("size", "i4"),
        ("pursuits", "i4", (MOST_PURSUITS,)),  # the operators that can be carried out now
        ("helpful", "u1", (MOST_PURSUITS,)),
    ],
    align=True,
)


@by_reference
class Graph(NamedTuple):
    """Needs and operators."""

    needs: Records
    summands: Records
    operators: Records
    wants: NDArray[np.int32]  # needs, by operator
    services: Records
    outlooks: Records  # a cache, by signature


@inner
def outlook_of(graph: Graph, model: Model, slot: int, features: StateFeatures) -> int:
    """Note what each need lacks in the state just read; return the index of its outlook."""
    signature = 1
    for need in graph.needs:
        total = 0.0
        for index in range(need.first, need.last):
            summand = graph.summands[index]
            if need.cell == NOWHERE:
                total += features.amounts[summand.amount] * summand.factor
            else:
                for thing in range(find(model, slot, features, summand.amount)):
                    total += thing_cell(features, thing) == need.cell
        need.missing = max(0.0, need.sign * (need.bound - total))
        signature = signature * 1_000_003 + int(need.missing)
    signature = mix(signature, 0) | 1
    index = (signature >> 1) & (len(graph.outlooks) - 1)
    if graph.outlooks[index].signature != signature:
        graph.outlooks[index].signature = signature
        regress(graph)
        _summarize(graph, graph.outlooks[index])
    return index


@kernel
def regress(graph: Graph) -> None:
    """Find each need's and operator's cost, and mark those on the way to the win, from what was last noted missing."""
    for need in graph.needs:
        need.way, need.open = UNREACHED if need.served else DEAD_END, False
    _relax(graph)
    for index in range(len(graph.needs) - 1, -1, -1):
        if graph.needs[index].missing and graph.needs[index].way >= UNREACHED:  # served only in a circle
            graph.needs[index].way = DEAD_END
            _relax(graph)
    _mark_helpful(graph)


@inner
def _cost(need: np.record) -> float:
    return need["missing"] * need["unit"] + need["way"] if need["missing"] else 0.0


@inner
def _relax(graph: Graph) -> None:
    """Lower the cost of each need to that of its cheapest operator, until none falls."""
    changed = True
    while changed:
        changed = False
        for operator in graph.operators:
            operator.cost, operator.helpful = operator.surcharge, False
            for index in range(operator.first, operator.last):
                operator.cost += _cost(graph.needs[graph.wants[index]])
        for service in graph.services:
            if graph.operators[service.operator].cost < graph.needs[service.need].way:
                graph.needs[service.need].way, changed = graph.operators[service.operator].cost, True


@inner
def _mark_helpful(graph: Graph) -> None:
    """Walk down from the win through every unmet need, by each operator that is about as cheap as its best."""
    graph.needs[WINNING].open = changed = True
    while changed:
        changed = False
        for service in graph.services:
            need, operator = graph.needs[service.need], graph.operators[service.operator]
            if need.open and need.missing and not operator.helpful and operator.cost < need.way + DEAD_END / 2:
                operator.helpful = changed = True
                for index in range(operator.first, operator.last):
                    graph.needs[graph.wants[index]].open = True


@inner
def _summarize(graph: Graph, outlook: np.record) -> None:
    """Keep the cost of winning, and the operators that can be carried out now, those on the way to the win first."""
    outlook["remaining"], outlook["size"] = _cost(graph.needs[WINNING]), 0
    for turn in range(2 * len(graph.operators)):
        index, helpful = turn % len(graph.operators), turn < len(graph.operators)
        operator = graph.operators[index]
        ready = True
        for want in range(operator.first, operator.last):
            need = graph.needs[graph.wants[want]]
            ready &= not need.missing or (not need.unit and need.way < 1e-6)
        urgent = (operator.helpful and ready) or operator.mode == PUSH_ALL
        wanted = urgent if helpful else not urgent and ready and operator.gain != 0
        if wanted and operator.mode != IDLE and outlook["size"] < MOST_PURSUITS:
            outlook["pursuits"][outlook["size"]], outlook["helpful"][outlook["size"]] = index, helpful
            outlook["size"] += 1
