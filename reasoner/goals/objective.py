"""What the edited lattice asks of a player: the goals that count, how much each counts, and what is barred."""

from collections.abc import Collection, Iterator
from functools import cached_property

from reasoner.domain import Domain, Influence, Term
from reasoner.game import Knowledge, Match
from reasoner.goals.operators import Levels, holds, unknown
from reasoner.goals.wishes import Wishes
from reasoner.lattice.structure import Goal, Tradeoff
from reasoner.model import Policy

NEXT_TOP = 0.1  # what each top goal is worth, against the one before it
BEHIND_TOLD = 0.025  # the same behind a top goal of the user's, where the game's own only keep the economy going

Weights = dict[Term, float]


class Objective:
    """One reading of the lattice for every player.

    Whatever depends on the moment takes the turn and `levels`, which reads the state as one actor meets it: its own
    terms, the player's, and those of the entities that it belongs to.
    """

    def __init__(self, domain: Domain, knowledge: Knowledge, match: Match | None = None) -> None:
        """Without a match, wishes cannot be followed, and count for nothing."""
        self.domain, self.model, self._lattice = domain, knowledge.model, knowledge.lattice
        lattice = knowledge.lattice
        self.goals: dict[Term, Goal] = {term: lattice.by_term[term] for term in lattice.chains}
        """The active goals, breadth-first: those that are enabled, with a way up through enabled goals."""
        self.inactive = lattice.by_term.keys() - self.goals.keys()
        self._removed = {edit.terms[0] for edit in knowledge.edits if edit.verb == "remove"} - lattice.by_term.keys()
        self.tops = [top for top in lattice.tops if top in self.goals]
        self.links = [link for link in lattice.links if link.parent in self.goals and link.child in self.goals]
        self.ways = {way.cause: way for link in self.links for way in link.evidence if way.kind == "wins"}
        """The ways to win, and a rival's, by their terms. Worth starts at these, and not at the top goal above them."""
        self.tradeoffs = [each for each in lattice.tradeoffs if all(goal in self.goals for goal in each.goals)]
        self.roles = lattice.roles
        self.propositions = set(domain.propositions)
        self.counted = {relation.count: relation.object for relation in domain.relations if relation.count}
        self.has_conditions = any(policy.where for policy in lattice.policies)  # so weights can differ by actor
        self._priorities = {term: goal.priority for term, goal in self.goals.items() if goal.priority != 1}
        has_wishes = any(self.goals[top].wish for top in self.tops)
        self.wishes = Wishes(self.goals, self.children, match, self.model) if match and has_wishes else None

    @cached_property
    def parents(self) -> dict[Term, dict[Term, tuple[Influence, ...]]]:
        """For each goal, the goals that it serves, with the evidence. Loops count; conflicts do not."""
        index: dict[Term, dict[Term, tuple[Influence, ...]]] = {term: {} for term in self.goals}
        for link in self.links:
            if link.kind != "conflict":
                index[link.child][link.parent] = link.evidence
        return index

    @cached_property
    def children(self) -> dict[Term, list[Term]]:
        """For each goal, the goals that serve it."""
        index: dict[Term, list[Term]] = {term: [] for term in self.goals}
        for link in self.links:
            if link.kind != "conflict":
                index[link.parent].append(link.child)
        return index

    @cached_property
    def influences(self) -> list[Influence]:
        """The influences in force: those of the active goals' links, then the actions that serve or harm them."""
        linked = (influence for link in self.links for influence in link.evidence)
        acted = (influence for goal in self.goals.values() for influence in goal.means + goal.harms)
        return list(dict.fromkeys((*linked, *acted)))

    def name(self, goal: Term) -> str:
        return self._lattice.by_term[goal].name

    def rewards(self) -> dict[Term, float]:
        """Return what a unit of a term is worth in itself. All other worth derives from these.

        A top goal with several ways to win is measured by the one that is a quantity, such as the score.
        """
        tops = [(rank, self.goals[top]) for rank, top in enumerate(self._lattice.tops) if top in self.goals]
        step = NEXT_TOP if self._lattice.tops[0] in {aim.term for aim in self.domain.tops} else BEHIND_TOLD
        rewards = {top.term: top.direction * step**rank for rank, top in tops if not top.wish}
        for term, way in self.ways.items():
            if way.sign > 0 and term not in self.propositions and way.effect in rewards:
                rewards.setdefault(term, rewards[way.effect] * self.goals[way.effect].priority)
        return {term: reward for term, reward in rewards.items() if term not in self._won_by_ways}

    @cached_property
    def _won_by_ways(self) -> set[Term]:
        return {each.effect for each in self.domain.stated if each.kind == "wins"}

    def weights(self, turn: int, levels: Levels = unknown) -> Weights:
        """Return the factor on each goal's worth, where it is not 1: its priority, and policies and wishes."""
        weights = dict(self._priorities)
        for policy in self.policies(turn, levels):
            weights = preferring(weights, policy.prefer, policy.over, policy.factor(turn))
        for goal, factor in self.wishes.weights(levels) if self.wishes else ():
            weights[goal] = weights.get(goal, 1.0) * factor
        return weights

    @cached_property
    def weighed_goals(self) -> set[Term]:
        """The goals whose weight a priority or a policy sets, at any time."""
        named = (term for policy in self._lattice.policies for term in (policy.prefer, policy.over))
        return {*self._priorities, *named} & self.goals.keys()

    @cached_property
    def told_subgoals(self) -> list[Term]:
        """The goals that the user has said serve another, apart from wishes."""
        told = (link for link in self.links if any(each.source.kind == "instruction" for each in link.evidence))
        return [link.child for link in told if link.kind != "conflict" and not self.goals[link.parent].wish]

    def policies(self, turn: int, levels: Levels = unknown) -> list[Policy]:
        """Return the policies and balances in force. One with a condition holds only where that is seen to."""
        timely = (policy for policy in self._lattice.policies if policy.factor(turn) != 1)
        return [policy for policy in timely if policy.where is None or holds(policy.where, levels)]

    def is_achieved(self, goal: Term, levels: Levels) -> bool:
        """Tell whether a goal to achieve something holds already, so that nothing is done for its sake."""
        return self.goals[goal].kind == "achieve" and bool(levels(goal))

    @cached_property
    def unwanted(self) -> dict[Term, str]:
        """The actions never to take and the things never to bring about, each with the reason."""
        switched_off = (goal for goal in self._lattice.goals if not goal.enabled and goal.direction > 0)
        made = (goal for goal in switched_off if goal.term in self.propositions or goal.term in self.counted)
        reasons = {goal.term: f'the goal "{goal.name}" is switched off' for goal in made}
        return reasons | {term: f'an edit forbids "{term}"' for term in self._lattice.forbidden}

    @cached_property
    def always_barred(self) -> dict[Term, str]:
        """The actions that are forbidden, or would bring about something unwanted, each with the reason."""
        barred = {
            influence.cause: self.unwanted[influence.effect]
            for influence in self.model.influences + self._lattice.told
            if influence.effect in self.unwanted and influence.sign > 0 and not self.is_incidental(influence)
        } | self.unwanted
        return {action.term: barred[action.term] for action in self.domain.actions if action.term in barred}

    @cached_property
    def idle(self) -> dict[Term, str]:
        """The actions that serve goals, but only ones that are switched off. A search would find a use for them."""
        goals = self._lattice.goals
        served = {means.cause for goal in goals if goal.term in self.goals for means in goal.means}
        idle = {means.cause for goal in goals for means in goal.means} - served
        return dict.fromkeys(sorted(idle), "it serves only goals that are switched off")

    @cached_property
    def orphaned(self) -> dict[Term, str]:
        """The actions that serve no goal now that the user has removed one whose term they change, beyond a cost."""
        served = {means.cause for goal in self.goals.values() for means in goal.means}
        costs = {(action.term, stock) for action in self.domain.actions for stock, _ in action.costs}
        acts = (each for each in self.model.influences if each.kind == "action" and each.effect in self._removed)
        causes = (each.cause for each in acts if each.cause not in served and (each.cause, each.effect) not in costs)
        return dict.fromkeys(causes, "it served only a goal that was removed")

    def barred(self, turn: int, levels: Levels = unknown) -> dict[Term, str]:
        """Return the actions that an actor must not take now, each with the reason that `why-not` gives."""
        wished = self.wishes.barred(levels) if self.wishes else None
        return wished | self.always_barred if wished else self.always_barred

    def notes(self, chain: Collection[Term], turn: int, levels: Levels = unknown) -> Iterator[str]:
        """Yield, for a trace, what the user or practice has said of the goals on its chain."""
        for term, priority in self._priorities.items():
            if term in chain:
                yield f'priority: "{self.name(term)}" counts ×{priority:g}'
        for policy in self.policies(turn, levels):
            if policy.prefer in chain or policy.over in chain:
                yield f"policy: {policy}"
        yield from self.wishes.notes(chain, levels) if self.wishes else ()

    @cached_property
    def share_policies(self) -> list[Policy]:
        """The policies between two of the player's own shares of one total."""
        shares = (each.goals for each in self.tradeoffs if each.pattern == "shares" and each.extent == "total")
        pairs = [set(pair) for pair in shares if self.propositions.isdisjoint(pair)]
        return [policy for policy in self._lattice.policies if {policy.prefer, policy.over} in pairs]

    def is_in_force(self, policy: Policy, turn: int, levels: Levels) -> bool:
        is_timely = policy.since <= turn and (policy.until is None or turn < policy.until)
        return is_timely and (policy.where is None or bool(holds(policy.where, levels)))

    def tradeoff(self, one: Term, other: Term) -> Tradeoff | None:
        """Return the tradeoff between two goals, if they have one."""
        return self._tradeoffs.get(frozenset((one, other)))

    def is_incidental(self, influence: Influence) -> bool:
        """Tell whether an effect is a side effect on some state, of an action that is for making something else."""
        is_side_effect = influence.cause in self._making and influence.effect in self.propositions
        return is_side_effect and not (names_effect(influence) or influence.source.kind == "instruction")

    @cached_property
    def _tradeoffs(self) -> dict[frozenset[Term], Tradeoff]:
        return {frozenset(tradeoff.goals): tradeoff for tradeoff in self.tradeoffs}

    @cached_property
    def _making(self) -> set[Term]:
        acts = (each for each in self.model.influences if each.kind == "action" and each.sign > 0)
        return {each.cause for each in acts if names_effect(each) or each.effect in self.counted}


def preferring(weights: Weights, prefer: Term, over: Term | None, strength: float) -> Weights:
    """Return weights in which one goal counts `strength` times as much as before against another."""
    factor = strength**0.5
    changed = {prefer: weights.get(prefer, 1.0) * factor}
    return weights | changed | ({over: weights.get(over, 1.0) / factor} if over else {})


def names_effect(influence: Influence) -> bool:
    """Tell whether an action's effect is on the very thing that it names, as "build Granary" on "has Granary"."""
    return influence.cause.argument == influence.effect.argument != ""
