"""Whether each wish was met in an episode, and if not, why. This watches the match, and takes no player's word."""

from typing import Any

from reasoner.domain import Source
from reasoner.game import Knowledge, Match
from reasoner.goals.progress import ALL, Progress, progress_of, seen_at
from reasoner.goals.state import StateView
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import Wish, listed
from reasoner.sample import Action, Entity


class Referee:
    """Follows the standing wishes and prohibitions through one match. Call `observe` in each turn."""

    def __init__(self, match: Match, knowledge: Knowledge | None) -> None:
        self.records: list[_Record] = []
        if not knowledge or not (knowledge.lattice.forbidden or knowledge.lattice.wishes):
            return
        lattice, self.match, self.state = knowledge.lattice, match, StateView(match)
        actions, goals = {action.term for action in match.domain.actions}, []
        for are_actions in (True, False):
            if barred := tuple(term for term in lattice.forbidden if (term in actions) == are_actions):
                wish = Wish("never", Source("instruction"), **{"actions" if are_actions else "terms": barred})  # type: ignore[arg-type]
                goals.append(Goal(str(wish), "prevent", barred[0], -1, "", wish=wish))
        goals += (goal for goal in lattice.wishes if goal.enabled)
        self.records = [_Record(each, knowledge) for each in progress_of(goals, self.state, knowledge.model)]
        match.forewarn = self._before
        self.observe()

    def observe(self) -> None:
        if self.records:
            self.state.forget()
        for record in self.records:
            record.observe()

    def stats(self) -> dict[str, Any]:
        """Return, at the end, each wish's name, whether it was met, and what was measured or what went wrong."""
        self.observe()
        found = ((record.progress.goal.name, *record.verdict()) for record in self.records)
        verdicts = [{"wish": name, "met": met, "note": note} for name, met, note in found]
        return {"wishes": verdicts} if verdicts else {}

    def _before(self, action: Action) -> None:
        for record in self.records:
            if not record.progress.types.isdisjoint(self.match.types_of(action)):
                self.state.forget()
                record.attempt(action)


class _Record:
    """What has become of one wish."""

    def __init__(self, progress: Progress, knowledge: Knowledge) -> None:
        self.progress, self.wish, self.match, self.knowledge = progress, progress.wish, progress.match, knowledge
        self.has_applied = False
        self._present: dict[Entity, list[Entity]] = {}  # by place, for a floor on those that are at each
        self.attempts: dict[int, Action] = {}  # while it applied, by their places in the history if they were accepted
        self.reached: dict[Entity, int] = {}  # the turn at which each first met the target
        self.breach = ""  # the first time that the target was lost again, or a forbidden state came about
        self.levels: dict[Entity, float] = {}  # the latest, while it applied
        self.amounts: list[float] = []  # the first and the latest

    def attempt(self, action: Action) -> None:
        self.progress.update()
        if self.progress.applies(seen_at(self.progress.state, action)):
            self.attempts[len(self.match.history)] = action

    def observe(self) -> None:
        progress, wish, turn = self.progress, self.wish, self.match.turn
        was_in_force = progress.in_force
        progress.update()
        self.has_applied |= progress.applies()
        if wish.kind == "never" and wish.terms and was_in_force and progress.applies() and progress.amount():
            self.breach = self.breach or f'"{listed(wish.terms)}" came about at turn {turn}{self._events(ALL)}'
        elif wish.terms and not progress.has_target and progress.applies():
            count = max(1, progress.state.count(wish.terms[0].entity))
            is_mean = wish.terms[0] in self.match.domain.quantities
            self.amounts[1:] = [progress.amount() / (count if is_mean else 1)]
        elif progress.has_target and progress.in_force:
            passing = self._passing()
            self.levels = progress.levels() or (self.levels if progress.is_general() else {})
            for entity, level in self.levels.items():
                if not progress.gap(level):
                    if level - passing.get(entity, 0) >= progress.least:
                        self.reached.setdefault(entity, turn)
                elif entity in self.reached and not self.breach:
                    self.breach = f"{self._named(entity)} was {level:g} at turn {turn}{self._events(entity)}"

    def _passing(self) -> dict[Entity, int]:
        """Return how many have only just come to each place. They may be on their way through, and so reach nothing."""
        if not (self.progress.counted and self.wish.each):
            return {}
        before, self._present = self._present, self.progress.state.by_subject(self.progress.counted)
        return {place: len({*now} - {*before.get(place, ())}) for place, now in self._present.items()}

    def verdict(self) -> tuple[bool, str]:
        wish, history = self.wish, self.match.history
        taken = [
            history[at][0] for at, action in self.attempts.items() if history[at:][:1] and history[at][1] == action
        ]
        times = f"{len(taken)} time{'s' * (len(taken) != 1)}"
        if not self.has_applied and not taken:
            return True, "its occasion never came"
        if wish.kind == "never":
            cause = f"it was done {times}, first at turn {taken[0]}" if taken else self.breach
            return not cause, cause or "it never happened"
        if self.progress.has_target:
            return self._of_target()
        if wish.actions:
            is_met = bool(taken) or wish.kind == "less"
            return is_met, f"done {times}" if is_met else f"it was never done{self._obstacle()}"
        first, last = self.amounts[0], self.amounts[-1]
        is_met = last > first if wish.kind == "more" else last < first or last == 0
        moved = f"{listed(wish.terms)} went from {first:.4g} to {last:.4g}"
        return is_met, moved + ("" if is_met else self._obstacle())

    def _of_target(self) -> tuple[bool, str]:
        progress, each = self.progress, self.wish.each
        short = {entity: level for entity, level in self.levels.items() if progress.gap(level)}
        late = [turn for turn in self.reached.values() if progress.due and turn > progress.due]
        if short and each:
            names = ", ".join(map(self.match.name, list(short)[:3])) + ", …" * (len(short) > 3)
            cause = f"; {self.breach}" if self.breach else self._obstacle(*short)
            return False, f"at the end {len(short)} of {len(self.levels)} fell short ({names}){cause}"
        if self.breach:
            return False, self.breach + ("" if short else ", and was on target again at the end")
        if short:
            level = f"it ended at {short[ALL]:g}" if self.wish.kind == "level" else "it was never so"
            return False, level + self._obstacle()
        if late and not each:
            return False, f"it was reached only at turn {late[0]}"
        if each:
            return True, f"all {len(self.levels)} met it at the end" if self.levels else "none was left to meet it"
        since = f"from turn {self.reached[ALL]} on" if self.reached.get(ALL) else "throughout"
        return True, f"done at turn {self.reached[ALL]}" if progress.is_event else f"it held {since}"

    def _named(self, entity: Entity) -> str:
        measure = listed(self.wish.terms) or "the count"
        measure = f"the {'rise' if self.wish.change > 0 else 'fall'} in {measure}" if self.wish.change else measure
        return measure if entity == ALL else f"{measure} of {self.match.name(entity)}"

    def _events(self, entity: Entity) -> str:
        """Return what the game reported in the last turn, of an entity or of the type that the wish counts."""
        counted = {relation.object for relation in self.match.domain.relations if relation.count in self.wish.terms}
        types = counted | {term.entity for term in self.wish.terms}
        events = (
            event
            for event in self.match.events()
            if event.entity == entity or event.entity.type in types - {entity.type}
        )
        names = list(dict.fromkeys(event.name for event in events))
        return f", after: {', '.join(names[:3])}" if names else ""

    def _obstacle(self, *entities: Entity) -> str:
        """Return what, at the end, stood in the way of the actions that serve the wish."""
        wish, lattice, state = self.wish, self.knowledge.lattice, self.progress.state
        sizes, direction = self.progress.sizes, wish.direction or 1
        kinds = self.match.domain.actions
        means = [each for each in kinds if each.term in wish.actions] or [
            each for each in kinds if sizes.get(each.term, 0) * direction > 0
        ]
        means = [each for each in means if each.term.entity == wish.each] or means
        causes, levels = [], state.seen_by(entities[0]) if entities else state.mine
        for action in means:
            unmet = (need for need in action.preconditions if not self.progress.holds(need, levels))
            if action.term in lattice.forbidden:
                causes.append(f'"{action.term.phrase}" is forbidden')
            elif need := next((need for need in unmet if state.count(need.terms[0].entity) or not need.negated), None):
                causes.append(f'"{action.term.phrase}" needs {"not " * need.negated}{listed(need.terms)}')
        if means and len(causes) == len(means):
            return f": {causes[0]}"
        ending = "the game was lost" if self.match.outcome == "loss" else "the game ended"
        return f": {ending} at turn {self.match.turn}, before the agent had managed it"
