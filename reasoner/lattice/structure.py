"""The goal lattice as a value (Hinrichs & Forbus, section 3). A goal is identified by its term, and shown by name."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from kb.errors import InputError, did_you_mean
from reasoner.domain import GoalKind, Influence, Record, Source, Term
from reasoner.lattice.wish import Wish
from reasoner.model import Extent, Pace, Policy

if TYPE_CHECKING:
    import networkx as nx


class Goal(Record):
    """A type-level, indexical goal."""

    name: str
    kind: GoalKind
    term: Term
    direction: int  # +1: more, or true; -1: less, or false
    expansion: str
    scope: tuple[str, ...] = ()  # the relations that lead from me to its entities
    means: tuple[Influence, ...] = ()  # the actions that serve it
    harms: tuple[Influence, ...] = ()  # the actions that work against it
    enabled: bool = True
    priority: float = 1.0  # multiplies its worth
    wish: Wish | None = None  # if the user asked for it: its target, scope and time. Its term is then only a name


class Link(Record):
    """The influences of one goal's term on another's.

    A subgoal serves its parent. A loop does too, but was cut to keep the lattice acyclic. In a conflict, pursuing the
    child works against the parent.
    """

    parent: Term
    child: Term
    evidence: tuple[Influence, ...]
    kind: Literal["subgoal", "loop", "conflict"] = "subgoal"

    @property
    def is_way(self) -> bool:
        """Whether the child is one of the ways to win."""
        return bool(self.evidence) and self.evidence[0].kind == "wins"


class Tradeoff(Record):
    """Two goals that compete (section 3.6)."""

    goals: tuple[Term, Term]
    pattern: Literal["shares", "inverse", "build-grow"]
    extent: Extent
    pace: Pace
    source: Source


class Role(Record):
    """Kinds of actor that can do the same group of actions (section 3.7)."""

    name: str
    actors: tuple[str, ...]
    actions: tuple[Term, ...]


class Lattice(Struct, frozen=True, omit_defaults=True, dict=True):
    """Goals and their links. The indexes are built on first use; an edit makes a new lattice."""

    tops: tuple[Term, ...]
    goals: tuple[Goal, ...]
    links: tuple[Link, ...]
    tradeoffs: tuple[Tradeoff, ...] = ()
    roles: tuple[Role, ...] = ()
    policies: tuple[Policy, ...] = ()  # learned ones, then the user's, a tradeoff's balance among them
    forbidden: tuple[Term, ...] = ()  # actions never to take, and propositions never to bring about
    told: tuple[Influence, ...] = ()  # influences from instruction

    @cached_property
    def by_term(self) -> dict[Term, Goal]:
        return {goal.term: goal for goal in self.goals}

    @cached_property
    def wishes(self) -> list[Goal]:
        """The goals that stand for the user's wishes, oldest first. Each is a top goal, after the game's own."""
        return [self.by_term[top] for top in self.tops if self.by_term[top].wish]

    @cached_property
    def below(self) -> dict[Term, list[Link]]:
        """Each goal's links to its subgoals."""
        index: dict[Term, list[Link]] = {goal.term: [] for goal in self.goals}
        for link in self.links:
            if link.kind == "subgoal":
                index[link.parent].append(link)
        return index

    @cached_property
    def above(self) -> dict[Term, list[Link]]:
        """Each goal's links to the goals that it is a subgoal of."""
        index: dict[Term, list[Link]] = {goal.term: [] for goal in self.goals}
        for link in self.links:
            if link.kind == "subgoal":
                index[link.child].append(link)
        return index

    @cached_property
    def chains(self) -> dict[Term, tuple[str, ...]]:
        """The active goals, breadth-first, each with the names on its shortest way up to a top goal, its own first.

        A goal is active when it is enabled and enabled goals lead to it from a top goal. Players serve no other.
        """
        tops = [self.by_term[top] for top in self.tops]
        found: dict[Term, tuple[str, ...]] = {top.term: (top.name,) for top in tops if top.enabled}
        for link in self.descend(list(found), lambda term: self.by_term[term].enabled and term not in found):
            found[link.child] = (self.by_term[link.child].name, *found[link.parent])
        return found

    def measure(self, term: Term) -> Term:
        """Return the way to win that is a quantity to raise, such as the score, if a goal has one; else the goal."""
        ways = (link.child for link in self.below.get(term, ()) if link.is_way)
        return next((way for way in ways if self.by_term[way].kind == "maximize"), term)

    def descend(self, roots: Iterable[Term], is_open: Callable[[Term], bool]) -> Iterator[Link]:
        """Yield the subgoal links to open goals, breadth-first. Each way to win is gone through before the next."""
        waiting, ways = deque(roots), deque[Link]()
        while waiting or ways:
            if waiting:
                links = self.below[waiting.popleft()]
                ways += (link for link in links if link.is_way)
                links = [link for link in links if not link.is_way]
            else:
                links = [ways.popleft()]
            for link in links:
                if is_open(link.child):
                    yield link
                    waiting.append(link.child)

    @cached_property
    def graph(self) -> "nx.DiGraph":
        """The active goals' terms, with an edge from each to its subgoals that holds the `link`."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.chains)
        for term in self.chains:
            graph.add_edges_from((term, link.child, {"link": link}) for link in self.below[term] if link.child in graph)
        return graph

    def links_from(self, parents: Iterable[Term]) -> dict[Term, list[Link]]:
        """Return these goals' links downward, of every kind."""
        index: dict[Term, list[Link]] = {parent: [] for parent in parents}
        for link in self.links:
            if link.parent in index:
                index[link.parent].append(link)
        return index

    def with_goal(self, goal: Goal) -> "Lattice":
        """Return the lattice with another goal for the same term. It takes over the indexes that stay true."""
        by_term = self.by_term | {goal.term: goal}
        changed = replace(self, goals=tuple(by_term.values()))
        kept = {index: built for index, built in vars(self).items() if index in ("below", "above")}
        vars(changed).update(kept, by_term=by_term)
        return changed

    def weights(self, turn: int) -> dict[Term, float]:
        """Return the factor on each goal's worth, where it is not 1: its priority, and the total policies in force."""
        weights = dict(self._priorities)
        for policy in self.policies:
            if policy.where is None and (factor := policy.factor(turn) ** 0.5) != 1:
                weights[policy.prefer] = weights.get(policy.prefer, 1.0) * factor
                weights[policy.over] = weights.get(policy.over, 1.0) / factor
        return weights

    @cached_property
    def _priorities(self) -> dict[Term, float]:
        return {goal.term: goal.priority for goal in self.goals if goal.priority != 1}

    @cached_property
    def by_name(self) -> dict[str, Goal]:
        return {goal.name: goal for goal in self.goals}

    def matching(self, name: str) -> list[Goal]:
        """Return the goals that a typed name or term could mean: in any case, and with hyphens for spaces."""
        typed = plain(name)
        return [goal for goal in self.goals if typed in (plain(goal.name), plain(str(goal.term)))]

    def named(self, name: str) -> Goal:
        """Return the one goal that a typed name means."""
        found = [self.by_name[name]] if name in self.by_name else self.matching(name)
        if len(found) != 1:
            raise InputError(f'no goal is named "{name}"{did_you_mean(name, self.by_name)}')
        return found[0]

    def evidence(self, child: str, parent: str) -> tuple[Influence, ...]:
        """Return the influences that make one goal a subgoal of another, both by name; none if it is not one."""
        links = self.above[self.by_name[child].term] if child in self.by_name else ()
        return next((link.evidence for link in links if self.by_term[link.parent].name == parent), ())

    def way_up(self, lower: Term, upper: Term) -> tuple[str, ...]:
        """Return the names on a shortest chain of subgoal links from `lower` up to `upper`; none if there is none."""
        found: dict[Term, tuple[str, ...]] = {lower: (self.by_term[lower].name,)}
        waiting = deque(found)
        while waiting and upper not in found:
            for link in self.above[waiting.popleft()]:
                if link.parent not in found:
                    found[link.parent] = (*found[link.child], self.by_term[link.parent].name)
                    waiting.append(link.parent)
        return found.get(upper, ())


def plain(name: str) -> str:
    """Return a name without the differences that typing it makes.

    >>> plain(" Maximize-ship_speed ")
    'maximize ship speed'
    """
    return " ".join(name.casefold().replace("-", " ").replace("_", " ").split())
