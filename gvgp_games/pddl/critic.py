"""What grounding proves of a domain and its problems."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from gvgp_games.pddl.game import PddlGame
from gvgp_games.pddl.grounding import Grounding
from gvgp_games.pddl.obstacles import first_unmet, obstacles
from kb.errors import InputError
from reasoner.domain import Source, Term
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found


class PddlCritic(Critic):
    game: PddlGame

    def unreachable(self) -> Iterator[Finding]:
        """Yield the actions that apply in none of the problems."""
        reader = self.game.reader
        for number, schema in enumerate(reader.schemas):
            if self._groundings and not any(each.bindings[number].size for each in self._groundings):
                lack = first_unmet(self._groundings[0], schema, {})
                why = f": in {self._groundings[0].problem.file}, {lack.text} never holds for it" if lack else ""
                source = Source("rule", "", reader.file, lack.line if lack else schema.line)
                yield found(
                    "unreachable", schema.name, f"this action can be taken in none of the problems{why}", source
                )

    def obstacle(self, level: int) -> Source | None:
        return next(obstacles(self.game.grounding(level)), None)

    def item_of(self, action: Term) -> str:
        return ""

    def dead_end(self, level: int, steps: int) -> Source:
        grounding = self.game.grounding(level)
        return Source(
            "rule", "", grounding.problem.file, min((clause.line for clause, _ in grounding.goals), default=1)
        )

    def name_of(self, term: Term) -> str:
        return term.predicate

    @cached_property
    def _groundings(self) -> list[Grounding]:
        groundings = []
        for level in self.game.levels:
            with suppress(InputError):  # its level's verdict says why
                groundings.append(self.game.grounding(level))
        return groundings
