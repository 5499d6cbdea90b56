"""A lattice as a tree, for printing and drawing."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from reasoner.lattice.structure import Goal, Lattice


class Outline(NamedTuple):
    """A lattice as a tree, by names: each goal stands once, under its parent nearest the top."""

    roots: Sequence[str]
    children: dict[str, list[str]]  # parents before their children
    questions: Collection[str] = ()  # the learning goals, which no player acts for

    @classmethod
    def of(cls, lattice: Lattice, root: Goal | None = None) -> "Outline":
        """Return the outline under one goal, or under the top goals and those that have no parent."""
        parentless = (goal.term for goal in lattice.goals if not lattice.above[goal.term])
        roots = [root.term] if root else list(dict.fromkeys([*lattice.tops, *parentless]))
        goals, seen, children = lattice.by_term, set(roots), dict[str, list[str]]()
        for top in roots:
            children[goals[top].name] = []
            for link in lattice.descend([top], lambda term: term not in seen):
                seen.add(link.child)
                children[goals[link.parent].name].append(goals[link.child].name)
                children[goals[link.child].name] = []
        questions = {goal.name for goal in lattice.goals if goal.kind == "learn"}
        return cls([goals[term].name for term in roots], children, questions)

    def forks(self) -> dict[str, int]:
        """Return for each goal how many of those in its branch have subgoals there: how much there is to unfold."""
        forks: dict[str, int] = {}
        for name, below in reversed(self.children.items()):
            forks[name] = bool(below) + sum(map(forks.__getitem__, below))
        return forks

    def largest_first(self) -> "Outline":
        """Return the outline with each goal's branches in the order of their `forks`, and learning goals last."""
        forks = self.forks()
        order = {name: (name in self.questions, -forks[name]) for name in forks}.__getitem__
        return self._replace(children={name: sorted(below, key=order) for name, below in self.children.items()})

    def way_to(self, name: str) -> list[str]:
        """Return the names from a root down to a goal; none if it is not in the outline."""
        if name not in self.children:
            return []
        parents = {child: parent for parent, below in self.children.items() for child in below}
        way = [name]
        while way[-1] in parents:
            way.append(parents[way[-1]])
        return way[::-1]
