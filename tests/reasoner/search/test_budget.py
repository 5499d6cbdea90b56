from hypothesis import given
from hypothesis import strategies as st

from reasoner.search import budget as module
from reasoner.search.budget import Budget


@given(st.integers(1, 1000), st.integers(1, 50))
def test_calls_are_spent_exactly(calls, most):
    budget = Budget(step_calls=calls)
    budget.begin()
    budget.spend(lambda allowed: min(allowed, most))
    budget.end()
    assert (budget.calls, budget.overruns) == (calls, 0)


@given(st.floats(2, 100), st.floats(1e-7, 1e-5))
def test_time_is_mostly_used_and_never_exceeded(ms, seconds_a_call):
    clock, real = [0.0], module.thread_time

    def work(calls):
        clock[0] += calls * seconds_a_call
        return calls

    module.thread_time = lambda: clock[0]
    try:
        budget = Budget(step_ms=ms)
        budget.begin()
        budget.spend(work)
        assert 0.6 < budget.used() <= 1
        clock[0] += ms / 1000
        budget.end()
        assert budget.overruns == 1
    finally:
        module.thread_time = real
