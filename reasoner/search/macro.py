"""The macro-action handler, which turns any anytime search into a choice of one action a step."""

from functools import partial

from reasoner.jit import kernel
from reasoner.search.budget import Budget
from reasoner.search.model import ONGOING, PRESENT, Model, advance, copy_state, outcome, reseed
from reasoner.search.playout import START, AnytimeSearch


class MacroHandler:
    """Think about the next macro-action while the last one is played. Perez-Liebana et al., Algorithm 1.

    With macro-actions of one step this is a fresh search at every step.
    """

    def __init__(self, search: AnytimeSearch, budget: Budget, seed: int) -> None:
        self.search = search
        self.decided = False  # whether the last action began a new macro-action
        self._budget = budget
        self._seed = seed << 20
        self._action = 0
        self._remaining = 0

    def prepare(self, model: Model) -> None:
        """Compile or load the kernels, so that the first step does not pay for it."""
        project(model, 0, 0, 0)
        self.search.run(model, 0)

    def act(self, model: Model) -> int:
        """Spend what is left of the open allowance and return this step's action. The model needs three slots."""
        horizon = self.search.horizon
        if self.decided:
            self.search.reset()
        self._seed += 1
        if self._remaining < (self._budget.step_calls or horizon.macro):
            self._budget.calls += project(model, self._action, self._remaining, self._seed % 2**62)
            self._budget.spend(partial(self.search.run, model), unit=2 * horizon.depth * horizon.macro)
        self.decided = self._remaining == 0
        if self.decided:
            self._action, self._remaining = self.search.best(), horizon.macro
        self._remaining -= 1
        return self._action


@kernel
def project(model: Model, action: int, steps: int, seed: int) -> int:
    """Put in `START` the state in which the running macro-action will end; return the calls made."""
    copy_state(model, PRESENT, START)
    reseed(model, START, seed)
    for step in range(steps):
        if outcome(model, START) != ONGOING:
            return step
        advance(model, START, action)
    return steps
