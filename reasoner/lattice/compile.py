"""Compiling a goal lattice from an influence model (Hinrichs & Forbus, sections 3.2 to 3.5)."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from reasoner.domain import Aim, Condition, Domain, GoalKind, Influence, Source, Term, by_effect
from reasoner.lattice.naming import Scopes, direction_of
from reasoner.lattice.roles import infer_roles
from reasoner.lattice.structure import Goal, Lattice, Link
from reasoner.lattice.tradeoffs import infer_tradeoffs
from reasoner.model import Model


def compile_lattice(domain: Domain, model: Model, tops: Sequence[Aim] = ()) -> Lattice:
    """Return the lattice under the game's top goals, or under `tops`."""
    tops = tops or domain.tops
    empty = Lattice(tuple(top.term for top in tops), (), (), roles=infer_roles(domain), policies=model.policies)
    draft = Draft(domain, model, empty)
    for top in tops:
        if top.term not in draft.goals:
            draft.post(top)
        draft.elaborate()
    draft.post_questions()
    return draft.finish()


class Draft:
    """A lattice under elaboration. Only the goals posted since it was opened are expanded.

    Expansion is breadth-first and gives each term one goal, in the direction that first reaches it; an influence that
    pulls the other way becomes a conflict. Having less of something that an action provides is posted last, so that
    a thing's cost does not turn it into something to prevent before its use has been seen.
    """

    def __init__(self, domain: Domain, model: Model, lattice: Lattice) -> None:
        self.domain, self.model, self.lattice = domain, model, lattice
        self.goals = dict(lattice.by_term)
        self._links = {(link.parent, link.child, link.kind == "conflict"): link for link in lattice.links}
        self._parents = {term: [link.parent for link in links] for term, links in lattice.above.items()}
        self._into = by_effect(model.influences + lattice.told)
        self._actions = {action.term: action for action in domain.actions}
        self._propositions = set(domain.propositions)
        self._shares = {term for total in model.totals for term in total.terms} - self._propositions
        self._scopes = Scopes(domain)
        self._waiting: deque[Term] = deque()
        self._deferred: deque[tuple[Term, Influence]] = deque()

    def post(self, aim: Aim, scope: tuple[str, ...] | None = None) -> None:
        """Add a goal, to be expanded by the next `elaborate`."""
        scope = self._scopes.default(aim.term.entity) if scope is None else scope
        direction = direction_of(aim.kind)
        acts = [influence for influence in self._into.get(aim.term, ()) if influence.kind == "action"]
        self.goals[aim.term] = Goal(
            name=f"{aim.kind} {aim.term}",
            kind=aim.kind,
            term=aim.term,
            direction=direction,
            expansion=self._scopes.expansion(aim, scope),
            scope=scope,
            means=tuple(act for act in acts if act.sign == direction),
            harms=tuple(act for act in acts if act.sign != direction),
        )
        self._parents[aim.term] = []
        self._waiting.append(aim.term)

    def elaborate(self) -> None:
        """Expand the posted goals down to the leaves of the model."""
        while self._waiting or self._deferred:
            if self._waiting:
                term = self._waiting.popleft()
                for influence in self._into.get(term, ()):
                    self._follow(term, influence)
            else:
                self.join(*self._deferred.popleft())

    def absorb(self, influence: Influence) -> None:
        """Take in an influence that the lattice's `told` already holds, and elaborate what it adds."""
        if goal := self.goals.get(influence.effect):
            if influence.kind == "action" and influence.sign == goal.direction:
                self.goals[goal.term] = replace(goal, means=(*goal.means, influence))
            elif influence.kind == "action":
                self.goals[goal.term] = replace(goal, harms=(*goal.harms, influence))
            self._follow(goal.term, influence)
            self.elaborate()

    def post_questions(self) -> None:
        """Put a learning goal under each goal that an uncertain influence bears on."""
        for question in self.model.questions:
            term = Term("", "whether", str(question))
            if question.effect in self.goals and term not in self.goals:
                self.goals[term] = Goal(f"learn {term}", "learn", term, 1, f"learn {term}")
                self._parents[term] = [question.effect]
                self._links[question.effect, term, False] = Link(question.effect, term, (question,))

    def join(self, parent: Term, influence: Influence) -> None:
        """Link the goal of an influence's cause under `parent`, posting that goal if it is new."""
        child, wanted = influence.cause, self._wanted(parent, influence)
        if child not in self.goals:
            scope = self._scopes.extend(self.goals[parent].scope, influence.relation, child.entity)
            self.post(Aim(self._kind(child, wanted), child), scope)
        key = (parent, child, self.goals[child].direction != wanted)
        if known := self._links.get(key):
            if influence not in known.evidence:
                self._links[key] = replace(known, evidence=(*known.evidence, influence))
        elif self.goals[child].direction != wanted:
            self._links[key] = Link(parent, child, (influence,), "conflict")
        elif child in self.lattice.tops or self.is_above(child, parent):
            self._links[key] = Link(parent, child, (influence,), "loop")
        else:
            self._links[key] = Link(parent, child, (influence,))
            self._parents[child].append(parent)

    def is_above(self, upper: Term, lower: Term) -> bool:
        """Tell whether subgoal links lead from `upper` down to `lower`."""
        seen, waiting = {lower}, [lower]
        while waiting and upper not in seen:
            fresh = [parent for parent in self._parents[waiting.pop()] if parent not in seen]
            seen.update(fresh)
            waiting += fresh
        return upper in seen

    def finish(self) -> Lattice:
        """Return the lattice, with its tradeoffs inferred afresh."""
        lattice = replace(self.lattice, goals=tuple(self.goals.values()), links=tuple(self._links.values()))
        return replace(lattice, tradeoffs=infer_tradeoffs(self.domain, self.model, lattice))

    def _follow(self, parent: Term, influence: Influence) -> None:
        """Join what an influence makes desirable: its cause and, if the cause is wanted, what that needs."""
        wanted = self._wanted(parent, influence)
        if influence.kind != "action" and influence.cause != parent:
            if wanted < 0 and influence.cause not in self.goals and self._is_provided(influence.cause):
                self._deferred.append((parent, influence))
            else:
                self.join(parent, influence)
        if wanted > 0:
            for need in self._needs(influence):
                if need.cause != parent and need.cause in self._into:
                    self.join(parent, need)

    def _needs(self, influence: Influence) -> Iterator[Influence]:
        """Regress through an influence: its own conditions, and an action's preconditions and costs."""
        enabled = influence.cause if influence.kind == "action" else influence.effect
        conditions: Iterable[Condition] = influence.conditions
        if influence.kind == "action" and (action := self._actions.get(influence.cause)):
            named = {term for condition in action.preconditions for term in condition.terms}
            stocks = (Condition((stock,)) for stock, _ in action.costs if stock not in named)
            conditions = (*conditions, *action.preconditions, *stocks)
        for condition in conditions:
            source = condition.source or Source("implicit", f"{influence.cause} needs {condition}")
            for term in () if condition.negated else condition.terms:
                yield Influence("enables", term, enabled, 1, source)

    def _wanted(self, parent: Term, influence: Influence) -> int:
        return 1 if influence.kind == "enables" else influence.sign * self.goals[parent].direction

    def _is_provided(self, term: Term) -> bool:
        return any(influence.kind == "action" and influence.sign > 0 for influence in self._into.get(term, ()))

    def _kind(self, term: Term, direction: int) -> GoalKind:
        if term in self._propositions:
            return "prevent" if direction < 0 else "maintain" if term in self.model.standing else "achieve"
        return "minimize" if direction < 0 else "balance" if term in self._shares else "maximize"
