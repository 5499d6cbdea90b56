"""What a family can prove of its games. The base class knows only the domain and the model, so it serves any game."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reasoner.domain import Source, Term
from reasoner.game import Game, Knowledge
from reasoner.lattice.gaps import useless_actions
from reasoner.lattice.reachability import unreachable
from reasoner.review.findings import Finding, found


class Critic:
    """A family names its subclass in `Family.critic`. Every answer must be certain: where in doubt, say nothing."""

    def __init__(self, game: Game, knowledge: Knowledge) -> None:
        self.game, self.knowledge = game, knowledge

    def findings(self) -> Iterator[Finding]:
        """Yield what the rules show, with no game played."""
        yield from self.unreachable()
        idle, actions = useless_actions(self.game.domain, self.knowledge.lattice), self.game.domain.actions
        # Where things happen by themselves, or a search picks every move, an action's use need show in no influence.
        if not self.knowledge.model.exogenous and len(idle) < sum(not one.is_group for one in actions):
            for action in idle:
                text = f'"{action}" serves no goal, as far as the model shows'
                yield found("useless", self.name_of(action), text, self.defined(self.name_of(action)))

    def unreachable(self) -> Iterator[Finding]:
        """Yield what can never hold or be done, each with the line at which its chain of needs ends."""
        out = unreachable(self.game.domain, self.knowledge.model)
        lines = {(fact.subject, fact.source.file, fact.source.line) for fact in self.game.rules.facts}

        def remoteness(term: Term) -> tuple[bool, int]:
            return (self.name_of(term), out[term].file, out[term].line) not in lines, out[term].text.count(";")

        for term in sorted(out, key=remoteness):  # a cause before its effects
            name, why = self.name_of(term), out[term]
            yield found("unreachable", name, why.text, why if why.file else self.defined(name))

    def notes(self) -> Iterator[str]:
        """Yield what is worth knowing, and is no fault."""
        yield from ()

    def no_verdicts(self) -> str:
        """Say why this game's levels are not judged, if they are not."""
        return "" if self.game.can_be_won else "Only the score counts in this game, so its levels get no verdicts."

    def obstacle(self, level: int) -> Source | None:
        """Return a proof that a level cannot be won, with the line at fault."""
        return None

    def identity_hints(self, level: int) -> NDArray[np.int64] | None:
        """Return what `exhaustion.identity` needs, if a level has no chance and its forward model implements that."""
        return None

    def dead_end(self, level: int, steps: int) -> Source:
        """Return the line to blame when a search has seen all states, the last after so many steps, and none wins."""
        return Source("rule")

    def subgoals(self, level: int, seed: int, solution: Sequence[str]) -> list[str]:
        """Return what a solution achieves on its way, in order; nothing if the player's own goals should tell it."""
        return []

    def name_of(self, term: Term) -> str:
        """Return the name by which the rules know what a term is about."""
        return term.argument or term.predicate

    def item_of(self, action: Term) -> str:
        """Return the name of the thing in the rules that an action chooses; nothing if it is only a move or a key."""
        return next((name for name in (action.argument, action.phrase) if self.defined(name)), "")

    def defined(self, name: str) -> Source | None:
        """Return where the rules first speak of a named thing."""
        return self._definitions.get(name.casefold())

    @cached_property
    def _definitions(self) -> dict[str, Source]:
        return {fact.subject.casefold(): fact.source for fact in reversed(self.game.rules.facts) if fact.source.file}
