"""Policy trials on Outposts (see conftest.py)."""

from msgspec.structs import replace

from reasoner.domain import Source, Term
from reasoner.game import Study
from reasoner.model import Total
from reasoner.players.practice import TRIED, practise
from reasoner.players.reflective import Reflective

CAMPS, STATUES = Term("guild", "camps"), Term("guild", "statues")


def study(experiments, practice=0, previous=None):
    return Study({"experiments": experiments}, lambda *_: None, practice, previous=previous)


def test_no_experiments_leave_the_model_as_it_is(outposts):
    assert practise(outposts, study(0), outposts.model) == outposts.model


def misled(model):
    """Return a model that overrates statues, and knows that they compete with camps."""
    wrong = {"felling": 0.02, "statues": 3.0}
    influences = [replace(each, magnitude=wrong.get(each.cause.predicate, each.magnitude)) for each in model.influences]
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
