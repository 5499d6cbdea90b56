"""Compiling a goal lattice from an influence model (Hinrichs & Forbus, sections 3.2 to 3.5)."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from reasoner.domain import Aim, Condition, Domain, GoalKind, Influence, Source, Term, by_effect
from reasoner.lattice.naming import Scopes, direction_of
from reasoner.lattice.net_effects import Sizes, net_directions
from reasoner.lattice.reachability import is_dead, unreachable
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
    draft.post_learning_goals()
    return draft.finish()


class Draft:
    """A lattice under elaboration. Only the goals posted since it was opened are expanded.

    Expansion is breadth-first and gives each term one goal, in the direction of its net effect on the goals that were
    posted. Where it pulls the other way, its link is a conflict. What can never come to hold gets no goal.
    """

    def __init__(self, domain: Domain, model: Model, lattice: Lattice) -> None:
        self.domain, self.model, self.lattice = domain, model, lattice
        self.goals = dict(lattice.by_term)
        self._links = {(link.parent, link.child): link for link in lattice.links}
        self._parents = {term: [link.parent for link in links] for term, links in lattice.above.items()}
        self._out_of_reach = unreachable(domain, model, lattice.told)
        live = (each for each in model.influences + lattice.told if not is_dead(each, self._out_of_reach))
        self._into = by_effect(each for each in live if each.effect not in self._out_of_reach)
        self._actions = {action.term: action for action in domain.actions}
        self._currencies = {stock for action in domain.actions for stock, _ in action.costs}
        self._propositions = set(domain.propositions)
        self._shares = {term for total in model.totals for term in total.terms} - self._propositions
        self._scopes, self._sizes = Scopes(domain), Sizes(domain, model)
        self._directions: dict[Term, int] = {}  # of the terms that have no goal yet
        self._waiting: deque[Term] = deque()
        self._deferred: deque[tuple[Term, list[Influence]]] = deque()
        self._ways: deque[tuple[Term, list[Influence]]] = deque()  # to win: each is expanded in full before the next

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
        self._weigh(self._waiting)
        self._expand()

    def absorb(self, influence: Influence) -> None:
        """Take in an influence that the lattice's `told` already holds, and elaborate what it adds."""
        if goal := self.goals.get(influence.effect):
            if influence.kind == "action" and influence.sign == goal.direction:
                self.goals[goal.term] = replace(goal, means=(*goal.means, influence))
            elif influence.kind == "action":
                self.goals[goal.term] = replace(goal, harms=(*goal.harms, influence))
            self._weigh([goal.term])
            self._follow(goal.term, [influence])
            self._expand()

    def post_learning_goals(self) -> None:
        """Put a learning goal under each goal that an unsure influence bears on, and one for each gap in the model."""
        asked = [(Term("", "whether", str(each)), each) for each in self.model.questions]
        for gap in self.model.unexplained:
            term = Term("", "what", f"{gap.term} does" if gap.term in self._actions else f"changes {gap.term}")
            parent = gap.term if gap.term in self.goals else self.lattice.tops[0]
            asked.append((term, Influence("enables", term, parent, 1, Source("experiment", gap.evidence), magnitude=0)))
        for term, influence in asked:
            if influence.effect in self.goals and term not in self.goals:
                self.goals[term] = Goal(f"learn {term}", "learn", term, 1, f"learn {term}")
                self._parents[term] = [influence.effect]
                self._links[influence.effect, term] = Link(influence.effect, term, (influence,))

    def join(self, parent: Term, *influences: Influence) -> None:
        """Link the goal of some influences' one cause under `parent`, posting that goal if it is new."""
        child, known = influences[0].cause, self._links.get((parent, influences[0].cause))
        evidence = list(dict.fromkeys((*(known.evidence if known else ()), *influences)))
        wanted = self._net(parent, evidence)
        if child not in self.goals:
            scope = self._scopes.extend(self.goals[parent].scope, influences[0].relation, child.entity)
            self.post(Aim(self._kind(child, wanted), child), scope)
        evidence.sort(key=lambda each: self._wanted(parent, each) != wanted)  # what decides the link comes first
        kind: Literal["subgoal", "loop", "conflict"]
        if self.goals[child].direction != wanted:
            kind = "conflict"
        elif known and known.kind != "conflict":
            kind = known.kind
        else:
            kind = "loop" if child in self.lattice.tops or self.is_above(child, parent) else "subgoal"
        self._parents[child] = [each for each in self._parents[child] if each != parent] + [parent] * (
            kind == "subgoal"
        )
        self._links[parent, child] = Link(parent, child, tuple(evidence), kind)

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

    def _weigh(self, terms: Iterable[Term]) -> None:
        seeds = {term: self.goals[term].direction for term in terms}
        self._directions = net_directions(seeds, self._into, self.goals, self.domain, self._sizes)

    def _expand(self) -> None:
        while self._waiting or self._deferred or self._ways:
            if self._waiting:
                term = self._waiting.popleft()
                self._follow(term, self._into.get(term, []))
            else:
                parent, influences = (self._deferred or self._ways).popleft()
                self.join(parent, *influences)

    def _follow(self, parent: Term, influences: Iterable[Influence]) -> None:
        """Join what influences make desirable: their causes and, where a cause is wanted, what that needs.

        A term that is on the whole wanted the other way waits until the link that agrees has posted its goal.
        """
        by_cause: dict[Term, list[Influence]] = {}
        for influence in influences:
            needs = self._needs(influence) if self._wanted(parent, influence) > 0 else ()
            for each in (*[influence] * (influence.kind != "action"), *needs):
                by_cause.setdefault(each.cause, []).append(each)
        by_cause.pop(parent, None)
        for cause, joining in by_cause.items():
            if joining[0].kind == "wins":
                self._ways.append((parent, joining))
            elif cause in self.goals or self._directions.get(cause) == self._net(parent, joining):
                self.join(parent, *joining)
            else:
                self._deferred.append((parent, joining))

    def _needs(self, influence: Influence) -> Iterator[Influence]:
        """Regress through an influence: its own conditions, and an action's preconditions and costs."""
        enabled = influence.cause if influence.kind == "action" else influence.effect
        conditions: Iterable[Condition] = influence.conditions
        stated: list[Influence] = []  # further lines of the rules that make something a need of this action
        if influence.kind == "action" and (action := self._actions.get(influence.cause)):
            named = {term for condition in action.preconditions for term in condition.terms}
            stocks = (Condition((stock,)) for stock, _ in action.costs if stock not in named)
            conditions, stated = (*conditions, *action.preconditions, *stocks), self._into.get(enabled, [])
        for condition in (each for each in conditions if not (each.negated or each.passive)):
            for term in condition.terms:
                if term in self._into and not self._defeats(term, influence):
                    yield from (lines := [each for each in stated if each.cause == term])
                    if condition.source or not lines:
                        source = condition.source or Source("implicit", f"{influence.cause} needs {condition}")
                        yield Influence("enables", term, enabled, 1, source)

    def _defeats(self, need: Term, served: Influence) -> bool:
        """Tell whether every way to meet a need takes back what it is for, like a war begun in order to be ended.

        To spend a currency on something that lasts is no such case; to spend it on an actor that is used up in giving
        it back, as settlers are who join a city, is. But a stock that fills in each entity is worth pooling in one.
        """
        ways, parent = {each.cause for each in self._into[need] if each.sign > 0 and each.kind != "rate"}, served.effect
        if parent not in self._currencies:
            return bool(ways) and ways <= {each.cause for each in self.goals[parent].harms}
        if any(each.kind == "direct" for each in self._into.get(parent, ())):
            return False
        counts = (each.count for each in self.domain.relations if each.count and each.object == need.entity)
        used_up = any(
            each.cause == served.cause and each.sign < 0 for count in counts for each in self._into.get(count, ())
        )
        costs = [dict(self._actions[way].costs).get(parent, 0) if way in self._actions else 0 for way in ways]
        return used_up and min(costs, default=0) >= 0.9 * served.magnitude

    def _wanted(self, parent: Term, influence: Influence) -> int:
        return 1 if influence.kind == "enables" else influence.sign * self.goals[parent].direction

    def _net(self, parent: Term, influences: Sequence[Influence]) -> int:
        """Return whether more (+1) or less (-1) of one cause serves a goal. The user's word outweighs the model's."""
        told = [each for each in influences if each.source.kind == "instruction"][-1:]
        if decisive := told or [each for each in influences if each.kind == "enables"]:
            return self._wanted(parent, decisive[0])
        direction = self.goals[parent].direction
        net = direction * self._sizes.together(influences, direction)
        return (1 if net > 0 else -1) if net else self._wanted(parent, influences[0])

    def _kind(self, term: Term, direction: int) -> GoalKind:
        if term in self._propositions:
            return "prevent" if direction < 0 else "maintain" if term in self.model.standing else "achieve"
        return "minimize" if direction < 0 else "balance" if term in self._shares else "maximize"
