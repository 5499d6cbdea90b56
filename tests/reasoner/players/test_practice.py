"""Experiments and policy trials on Outposts (see conftest.py)."""

from msgspec.structs import replace

from reasoner.domain import Influence, Source, Term
from reasoner.game import Study
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Total
from reasoner.players.practice import TRIED, practise
from reasoner.players.reflective import Reflective

CAMPS, FAME, STATUES, LEARNING = (Term("guild", name) for name in ("camps", "fame", "statues", "learning"))
CARVE = Term("camp", "make", "Statue")


def study(experiments, practice=0, previous=None):
    return Study({"experiments": experiments}, lambda *_: None, practice, previous=previous)


def test_no_experiments_leave_the_model_as_it_is(outposts):
    assert practise(outposts, study(0), outposts.model) == outposts.model


def test_an_experiment_confirms_a_true_influence_and_refutes_a_false_one(outposts):
    (true,) = [each for each in outposts.model.influences if each.cause == CARVE]
    false = Influence("action", CARVE, LEARNING, 1, Source("demonstration"), delay=4)
    known = tuple(each for each in outposts.model.influences if each != true)
    unsure = replace(outposts.model, influences=known, questions=(true, false))
    assert any(goal.kind == "learn" for goal in compile_lattice(outposts.domain, unsure).goals)

    revised = practise(outposts, study(2), unsure)
    assert not revised.questions
    assert [(each.effect, each.source.kind) for each in revised.influences if each.cause == CARVE] == [
        (STATUES, "experiment")
    ]
    assert revised.curve[1] > 5 * revised.curve[0]


def misled(model):
    """Return a model that overrates statues, and knows that they compete with camps."""
    influences = [
        replace(each, magnitude=0.02) if each.cause.predicate == "felling" else each for each in model.influences
    ]
    return replace(model, influences=tuple(influences), totals=(Total((CAMPS, STATUES), Source("demonstration")),))


def test_practice_keeps_the_policy_that_scores_more(outposts):
    model = misled(outposts.model)
    learned = practise(outposts, study(12), model)
    assert [(policy.prefer, policy.source.kind) for policy in learned.policies][:1] == [(CAMPS, "experiment")]
    assert len(learned.policies) == sum(": kept" in line for line in learned.memory[TRIED]) < len(learned.memory[TRIED])
    assert outposts.play(Reflective, model=learned)[0].score > 1.4 * outposts.play(Reflective, model=model)[0].score


def test_further_practice_goes_on_from_the_stored_model(outposts):
    first = practise(outposts, study(4), misled(outposts.model))
    second = practise(outposts, study(4, practice=4, previous=first), misled(outposts.model))
    assert second.curve[:4] == first.curve
    assert len(second.curve) > 4
    assert len(set(second.memory[TRIED])) == len(second.memory[TRIED]) >= len(first.memory[TRIED])
