"""The tech tree: prerequisites and costs."""

from graphlib import CycleError, TopologicalSorter

from freeciv_lite.ruleset.model import Parameters, Tech
from freeciv_lite.ruleset.names import Catalogue, Names

REQ_KEYS = ("req1", "req2", "root_req")


def read_techs(names: Names, parameters: Parameters) -> tuple[Tech, ...]:
    """Return the techs, with their ancestors and costs."""
    catalogue = names["tech"]
    reqs, impossible = _prerequisites(catalogue)
    ancestors = _ancestors(catalogue, reqs)
    techs = []
    for id, section in enumerate(catalogue.sections):
        cost = _cost(parameters, len(ancestors[id]) + 1)
        if parameters.tech_cost_style.endswith("+") and "cost" in section:
            cost = section.number("cost", least=0)
        techs.append(
            Tech(
                **catalogue.identity(id),
                reqs=reqs[id],
                ancestors=ancestors[id],
                researchable=impossible.isdisjoint({id, *ancestors[id]}),
                cost=cost,
                flags=names.flags(section, "techflag"),
                research_reqs=names.requirements(section, "research_reqs"),
            )
        )
    return tuple(techs)


def _prerequisites(catalogue: Catalogue) -> tuple[list[tuple[int, ...]], set[int]]:
    """Return each tech's direct prerequisites, and the techs that no research gives."""
    reqs, impossible = [], set()
    for id, section in enumerate(catalogue.sections):
        direct = []
        for key in REQ_KEYS:
            word = section.word(key, "none")
            if word == "never" or (key == "root_req" and catalogue.one(section, key) == id):
                impossible.add(id)
            elif word not in ("none", ""):
                direct.append(catalogue.one(section, key))
        reqs.append(tuple(dict.fromkeys(direct)))
    return reqs, impossible


def _ancestors(catalogue: Catalogue, reqs: list[tuple[int, ...]]) -> dict[int, frozenset[int]]:
    """Return all of each tech's prerequisites, or say where they run in a circle."""
    ancestors: dict[int, frozenset[int]] = {}
    try:
        for id in TopologicalSorter(dict(enumerate(reqs))).static_order():
            ancestors[id] = frozenset(reqs[id]).union(*(ancestors[req] for req in reqs[id]))
    except CycleError as error:
        cycle = error.args[1][::-1]
        section = catalogue.sections[cycle[0]]
        key = next(key for key in REQ_KEYS if catalogue.ids.get(section.word(key, "")) == cycle[1] or key == "root_req")
        raise section.error(key, "tech cycle: " + " needs ".join(catalogue.names[id] for id in cycle)) from None
    return ancestors


def _cost(parameters: Parameters, steps: int) -> float:
    """Return the cost of a tech that takes `steps` advances to reach, itself included.

    In the style "Civ I|II" the cost is that of the first tech; a player pays it times the number of the next one.
    """
    base = parameters.base_tech_cost
    match parameters.tech_cost_style.rstrip("+"):
        case "classic":
            cost = base * (steps + 1) * (steps + 1) ** 0.5 / 2
        case "experimental":
            cost = base * (steps**2 / (1 + (steps + 1) ** 0.25) - 0.5)
        case "linear":
            cost = base * steps
        case _:
            cost = base
    return max(cost, parameters.min_tech_cost)
