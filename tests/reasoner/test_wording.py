import pytest

from reasoner.domain import Condition, Influence, Source, Term
from reasoner.lattice.structure import Goal, Lattice
from reasoner.wording import in_words

WON, AFLOAT, LEAKS, SPEED = (Term("ship", word) for word in ("is home", "floats", "leaks", "speed"))
KINDS = {WON: "achieve", AFLOAT: "maintain", LEAKS: "minimize", SPEED: "maximize"}
LATTICE = Lattice((WON,), tuple(Goal(str(term), kind, term, 1, "") for term, kind in KINDS.items()), ())


def no(term, least=1):
    return Condition((term,), least, negated=True)


@pytest.mark.parametrize(
    ("kind", "cause", "effect", "sign", "conditions", "words"),
    [
        ("depends", AFLOAT, WON, 1, (), '"ship floats" helps bring about "ship is home"'),
        ("indirect", LEAKS, AFLOAT, -1, (), 'ship leaks works against "ship floats"'),
        ("enables", AFLOAT, SPEED, 1, (), '"ship floats" is needed to change ship speed'),
        ("enables", SPEED, Term("ship", "dock"), 1, (), 'ship speed is needed for "dock"'),
        ("limit", SPEED, AFLOAT, 1, (Condition((SPEED,)),), '"ship floats" holds while ship speed is at least 1'),
        ("likelihood", SPEED, WON, 1, (), 'ship speed raises the chance of "ship is home"'),
        ("limit", LEAKS, WON, -1, (no(LEAKS),), '"ship is home" becomes true when ship leaks is 0'),
        ("limit", AFLOAT, WON, -1, (no(AFLOAT),), '"ship is home" becomes true when "ship floats" is false'),
        (
            "indirect",
            LEAKS,
            SPEED,
            -1,
            (no(WON), no(SPEED, 9), Condition((LEAKS,))),
            "ship leaks lowers ship speed where ship speed is under 9 and ship leaks is at least 1, "
            "unless ship is home",
        ),
    ],
)
def test_states_and_amounts_are_worded_as_such(kind, cause, effect, sign, conditions, words):
    assert in_words(Influence(kind, cause, effect, sign, Source("rule"), conditions=conditions), LATTICE) == words
