"""What the user's wishes ask of every player: the actions that are barred, and the goals that count more or less."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from reasoner.domain import Term
from reasoner.game import Match
from reasoner.goals.operators import Levels
from reasoner.goals.progress import Progress, progress_of
from reasoner.goals.state import StateView
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import STRONG, USUAL_STRENGTH
from reasoner.model import Model


class Wishes:
    """The active wishes in one match. They look at it after each turn, and after each action that bears on one."""

    def __init__(
        self, goals: Mapping[Term, Goal], subgoals: Mapping[Term, list[Term]], match: Match, model: Model
    ) -> None:
        self.goals, self.subgoals, self.match, self.state = goals, subgoals, match, StateView(match)
        self.all = progress_of(goals.values(), self.state, model)
        self.ordered: Counter[Term] = Counter()  # actions that are under way: the player keeps this up to date
        self.measured: Collection[Term] = ()  # terms whose bounds the player keeps by previews, not by learned effects
        self.priced: Collection[
            Term
        ] = ()  # the wishes to which the player gives worth of their own, in place of weight
        self.too_late: dict[Term, str] = {}  # actions that would make an entity which can no longer meet a target
        tests = (
            test
            for one in self.all
            for part in ("where", "after", "before")
            for test in getattr(one.wish.occasion, part)
        )
        tested = tuple(term for test in tests for term in test.terms)
        acts = (each for each in model.influences if each.kind == "action" and each.effect in tested)
        bearing = {term for one in self.all for term in one.sizes} | {each.cause for each in acts}
        self._bearing = {number for number, action in enumerate(match.domain.actions) if action.term in bearing}
        self._seen_at = (-1, 0)  # the turn, and the length of the history

    def current(self) -> list[Progress]:
        """Return the wishes whose time it is."""
        history, (turn, taken) = self.match.history, self._seen_at
        if turn != self.match.turn or any(action.type in self._bearing for _, action in history[taken:]):
            self.state.forget()
            for progress in self.all:
                progress.update()
        self._seen_at = self.match.turn, len(history)
        return [progress for progress in self.all if progress.in_force]

    def barred(self, levels: Levels) -> dict[Term, str]:
        """Return the actions and the propositions that would break a wish now, each with the reason.

        A condition that `levels` cannot tell, such as one on an action's target, is left to whoever chooses that.
        """
        barred = dict(self.too_late)
        for progress in self.current():
            if progress.is_general() or all(levels(test.terms[0]) is not None for test in progress.wish.occasion.where):
                barred |= self.breaking(progress, levels) if progress.applies(levels) else {}
        return barred

    def breaking(self, progress: Progress, levels: Levels) -> dict[Term, str]:
        """Return what would break one wish that applies."""
        wish, name = progress.wish, progress.goal.name
        if wish.kind == "never":
            causes = (term for term, size in progress.sizes.items() if size > 0)
            return dict.fromkeys((*wish.actions, *wish.terms, *causes), f'the wish "{name}" forbids it')
        level = progress.level(levels) if progress.has_target and not progress.is_event else None
        if level is None or (wish.terms and not wish.change and set(wish.terms) <= set(self.measured)):
            return {}
        steps = {term: size * (wish.change or 1) for term, size in progress.sizes.items()}
        coming = 0.0 if wish.each else sum(max(0, steps.get(term, 0)) * count for term, count in self.ordered.items())
        over = (term for term, step in steps.items() if step > 0 and level + coming + step > progress.most)
        under = (term for term, step in steps.items() if step < 0 and level + step < progress.least and not wish.change)
        if wish.kind == "achieve" and not level:  # until it holds, there is nothing to lose
            return {}
        return dict.fromkeys((*over, *under), f'it would break the wish "{name}"')

    def weights(self, levels: Levels) -> Iterator[tuple[Term, float]]:
        """Yield a factor on a goal's worth for each wish that bears on it."""
        for progress in self.current():
            wish = progress.wish
            if wish.kind == "never" or progress.goal.term in self.priced or not progress.applies(levels):
                continue
            if progress.has_target:
                level = progress.level(levels)
                gaps = map(progress.gap, progress.levels().values() if level is None else [level])
                direction = next((1 if gap > 0 else -1 for gap in gaps if gap), 0) * (wish.change or 1)
                strength = USUAL_STRENGTH if wish.due is None else STRONG
            else:
                direction, strength = wish.direction, wish.strength
            for term in (wish.terms or self.subgoals[progress.goal.term]) if direction else ():
                if goal := self.goals.get(term):
                    is_served = goal.direction == direction or not wish.terms
                    yield term, strength * progress.goal.priority if is_served else 1 / strength

    def notes(self, chain: Collection[Term], levels: Levels) -> Iterator[str]:
        """Yield the wishes that gave more weight to a goal on a trace's chain."""
        weighed = {term for term, factor in self.weights(levels) if term in chain and factor > 1}
        for progress in self.current():
            term = progress.goal.term
            is_behind = not weighed.isdisjoint(self.subgoals[term]) or progress.wish.strength == 1
            if term in chain or (
                is_behind and progress.applies(levels) and any(each in chain for each in self.subgoals[term])
            ):
                yield f"wish: {progress.goal.name}"
