"""A shipping game small enough to compile on paper."""

from types import SimpleNamespace

import pytest

from reasoner.domain import ActionType, Aim, Condition, Domain, Influence, Relation, Source, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model, Total

TERMS = {
    str(term): term
    for term in [
        *(Term("trader", name) for name in ("wealth", "cargo", "ships", "wages", "wage share", "sail share")),
        *(Term("ship", name) for name in ("cargo", "speed", "barnacles")),
        Term("trader", "knows", "Rigging"),
        Term("trader", "licensed"),
        Term("ship", "has", "Sail"),
        Term("ship", "has", "Flag"),
        Term("ship", "is", "Cog"),
        Term("ship", "is", "Raft"),
        Term("trader", "study", "Rigging"),
        Term("trader", "launch"),
        Term("ship", "fit", "Sail"),
        Term("ship", "fit", "Flag"),
        Term("ship", "scrape"),
    ]
}
INFLUENCES = [
    ("direct", "trader wages", "trader wealth", -1),
    ("direct", "trader cargo", "trader wealth", 1),
    ("depends", "trader licensed", "trader wealth", 1),
    ("depends", "ship has Sail", "trader wages", 1, "owns"),
    ("depends", "ship has Flag", "trader wages", 1, "owns"),
    ("indirect", "ship cargo", "trader cargo", 1, "owns"),
    ("indirect", "trader ships", "trader cargo", 1),
    ("indirect", "trader wage share", "trader cargo", 1),
    ("indirect", "ship speed", "ship cargo", 1),
    ("indirect", "trader sail share", "ship speed", 1, "owns"),
    ("indirect", "ship barnacles", "ship speed", -1),
    ("indirect", "ship speed", "ship barnacles", -1),
    ("depends", "ship has Sail", "ship speed", 1),
    ("action", "ship fit Sail", "ship has Sail", 1),
    ("action", "ship fit Flag", "ship has Flag", 1),
    ("action", "ship scrape", "ship barnacles", -1),
    ("action", "trader study Rigging", "trader knows Rigging", 1),
    ("action", "trader launch", "trader ships", 1),
    ("rate", "trader wealth", "trader knows Rigging", 1),
]


@pytest.fixture(scope="session")
def shipping():
    terms = list(TERMS.values())
    cog, rigging = Condition((TERMS["ship is Cog"],)), Condition((TERMS["trader knows Rigging"],))
    needs = {"ship fit Sail": (cog, rigging), "ship fit Flag": (cog,)}
    domain = Domain(
        me="trader",
        tops=(Aim("maximize", TERMS["trader wealth"]),),
        quantities=tuple(terms[:9]),
        propositions=tuple(terms[9:15]),
        actions=tuple(ActionType(term, needs.get(str(term), ())) for term in terms[15:]),
        relations=(Relation("owns", "trader", "ship", "that {} own", TERMS["trader ships"]),),
    )
    source = Source("demonstration", "seen")
    model = Model(
        tuple(Influence(kind, TERMS[a], TERMS[b], sign, source, *via) for kind, a, b, sign, *via in INFLUENCES),
        totals=(Total((TERMS["trader wage share"], TERMS["trader sail share"]), source),),
        standing=(TERMS["trader licensed"],),
    )
    return SimpleNamespace(domain=domain, model=model, lattice=compile_lattice(domain, model), terms=TERMS)
