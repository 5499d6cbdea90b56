"""Why an action was not taken: it was illegal, forbidden, linked to no goal, or outranked."""

from collections.abc import Sequence
from typing import Literal

from reasoner.domain import Condition, Record, Term
from reasoner.explain import lost_by
from reasoner.game import Match
from reasoner.lattice.structure import Lattice
from reasoner.sample import Entity, Sample
from reasoner.trace import Decision

Verdict = Literal["chosen", "outranked", "forbidden", "no goal", "not due", "illegal"]  # the most telling first


class Refusal(Record, omit_defaults=False):
    """What became of an action for one actor at one turn."""

    turn: int
    actor: str
    action: str
    verdict: Verdict
    reason: str
    margin: float | None = None  # by how much it was outranked

    def __str__(self) -> str:
        did = "chose" if self.verdict == "chosen" else "did not choose"
        return f'Turn {self.turn}: {self.actor} {did} "{self.action}": {self.reason}.'


class Inquiry:
    """Asks after one action type in a match that stands at the start of the turn in question."""

    def __init__(self, match: Match, action_type: int, lattice: Lattice | None) -> None:
        self._match, self._type, self._lattice = match, action_type, lattice
        self._action = match.domain.actions[action_type]
        self._phrase = self._action.term.phrase
        phrases = (action.term.phrase for action in match.domain.actions)
        self._longer = [phrase for phrase in phrases if phrase.startswith(f"{self._phrase} ")]

    def about(self, actor: Entity | None, name: str, decisions: Sequence[Decision]) -> Refusal:
        """Answer for one actor, given its decisions of that turn. `actor` is None if it could not act at the start."""
        verdict, reason, margin = self._recorded(decisions) or (*self._inferred(actor, decisions), None)
        return Refusal(self._match.turn, name, self._phrase, verdict, reason, margin)

    def _recorded(self, decisions: Sequence[Decision]) -> tuple[Verdict, str, float | None] | None:
        for decision in decisions:
            if self._is_meant(decision.action):
                return "chosen", f'it served "{decision.goals[0]}"' if decision.goals else "for no goal", None
        for decision in decisions:
            for other in decision.alternatives:
                if self._is_meant(other.action) and other.goal and not self._is_forbidden():
                    reason = f'"{decision.action}" outranked it; {lost_by(other, decision)}'
                    return "outranked", reason, decision.value - other.value
        return None

    def _inferred(self, actor: Entity | None, decisions: Sequence[Decision]) -> tuple[Verdict, str]:
        if actor and self._type not in self._match.options(actor).types:
            unmet = self._match.unmet(self._type, actor) or self._unmet(actor, self._match.sample())
            needs = " and ".join(map(_needed, unmet))
            return "illegal", f"it was illegal, as it needs {needs}" if needs else "the game did not allow it there"
        if self._is_forbidden():
            return "forbidden", "an edit forbids it"
        if unlinked := self._unlinked():
            return "no goal", unlinked
        rivals = [one for one in decisions if one.action.startswith(self._action.term.predicate)] or decisions
        if not rivals:
            return "not due", "it made no decision that turn"
        chosen = rivals[-1]
        kept = f" and the {len(chosen.alternatives)} alternatives that the trace keeps" if chosen.alternatives else ""
        return "outranked", f'it ranked below "{chosen.action}"{kept}'

    def _is_forbidden(self) -> bool:
        return bool(self._lattice and self._action.term in self._lattice.forbidden)

    def _unlinked(self) -> str:
        """Say why the lattice gives no reason for the action, unless it does or links no action at all."""
        if not (lattice := self._lattice):
            return "this player has no goals"
        served = [goal for goal in lattice.goals if any(means.cause == self._action.term for means in goal.means)]
        if any(goal.term in lattice.chains for goal in served):
            return ""
        if served:
            return "it serves only goals that are switched off: " + ", ".join(f'"{goal.name}"' for goal in served)
        return "it is linked to no goal" if any(goal.means for goal in lattice.goals) else ""

    def _unmet(self, actor: Entity, sample: Sample) -> list[Condition]:
        """Return the preconditions that fail, of those on the actor and on the player."""
        domain = self._match.domain
        values: dict[Term, float] = {}
        for entity in {actor.type, domain.me} & sample.tables.keys():
            ids, table = sample.tables[entity]
            for row in table[ids == actor.id] if entity == actor.type else table[:1]:
                values |= zip(domain.terms_of(entity), row, strict=True)
        return [
            condition
            for condition in self._action.preconditions
            if all(term in values for term in condition.terms)
            and any(values[term] >= condition.least for term in condition.terms) == condition.negated
        ]

    def _is_meant(self, text: str) -> bool:
        starts = [phrase for phrase in (self._phrase, *self._longer) if f"{text} ".startswith(f"{phrase} ")]
        return bool(starts) and max(starts, key=len) == self._phrase


def _needed(condition: Condition | str) -> str:
    source = None if isinstance(condition, str) else condition.source
    return f'"{condition}" [{source}]' if source else f'"{condition}"'
