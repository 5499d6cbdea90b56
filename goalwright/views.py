"""A lattice, and one goal, as people read them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reasoner.domain import Term
from reasoner.explain import cited
from reasoner.lattice.structure import Goal, Lattice, Link, Tradeoff


class GoalEntry(Struct):
    name: str
    kind: str
    enabled: bool
    active: bool  # enabled, and reached from a top goal through enabled goals
    priority: float
    expansion: str
    actions: list[str]

    @classmethod
    def of(cls, lattice: Lattice, goal: Goal) -> "GoalEntry":
        actions = list(dict.fromkeys(means.cause.phrase for means in goal.means))
        active = goal.term in lattice.chains
        return cls(goal.name, goal.kind, goal.enabled, active, goal.priority, goal.expansion, actions)

    def __str__(self) -> str:
        marks = ["disabled"] * (not self.enabled) + [f"priority {self.priority:g}"] * (self.priority != 1)
        actions = ", ".join(self.actions[:3]) + (f" and {len(self.actions) - 3} more" if self.actions[3:] else "")
        return self.name + "".join(f" [{mark}]" for mark in marks) + (f"  ← {actions}" if actions else "")


class Tree(Struct):
    """A whole lattice. It prints each goal once, under its parent nearest the top."""

    tops: list[str]
    goals: list[GoalEntry]
    subgoals: list[dict[str, str]]
    tradeoffs: list[dict[str, Any]]
    roles: list[dict[str, Any]]
    policies: list[str]
    forbidden: list[str]

    @classmethod
    def of(cls, lattice: Lattice) -> "Tree":
        names = {goal.term: goal.name for goal in lattice.goals}
        return cls(
            tops=[names[top] for top in lattice.tops],
            goals=[GoalEntry.of(lattice, goal) for goal in lattice.goals],
            subgoals=[
                {"parent": names[link.parent], "child": names[link.child]}
                for link in lattice.links
                if link.kind == "subgoal"
            ],
            tradeoffs=[_tradeoff(lattice, tradeoff) for tradeoff in lattice.tradeoffs],
            roles=[
                {"name": role.name, "actors": list(role.actors), "actions": [term.phrase for term in role.actions]}
                for role in lattice.roles
            ],
            policies=[str(policy) for policy in lattice.policies],
            forbidden=[str(term) for term in lattice.forbidden],
        )

    def __str__(self) -> str:
        return self.text()

    def text(self, depth: int | None = None, width: int | None = None) -> str:
        """Return the tree, at most `depth` levels down and with at most `width` subgoals of each goal."""
        totals = f"{len(self.goals)} goals, {len(self.tradeoffs)} tradeoffs (marked ⇄), {len(self.roles)} roles"
        rules = [*self.policies, *(f"never {term}" for term in self.forbidden)]
        return "\n".join([*self._lines(depth, width), totals, *rules])

    def _lines(self, depth: int | None, width: int | None) -> Iterator[str]:
        roots, children = self._spanning_tree()
        traded = {name for tradeoff in self.tradeoffs for name in tradeoff["goals"]}
        labels = {
            goal.name: str(goal).replace(goal.name, goal.name + " ⇄" * (goal.name in traded), 1) for goal in self.goals
        }
        waiting = [(name, "", "", 0) for name in reversed(roots)]
        while waiting:
            name, branch, indent, level = waiting.pop()
            below = children.get(name, [])
            folded = bool(below) and level == depth
            yield branch + labels.get(name, name) + (f" (+{len(below)})" if folded else "")
            if width is not None and len(below) > width + 1:
                below = [*sorted(below, key=lambda child: not children[child])[:width], f"… {len(below) - width} more"]
            for at, child in enumerate(() if folded else reversed(below)):
                waiting.append((child, indent + ("├─ " if at else "└─ "), indent + ("│  " if at else "   "), level + 1))

    def _spanning_tree(self) -> tuple[list[str], dict[str, list[str]]]:
        """Return the goals with no parent, and the children that a breadth-first walk gives each goal."""
        below: dict[str, list[str]] = {goal.name: [] for goal in self.goals}
        for link in self.subgoals:
            below[link["parent"]].append(link["child"])
        seen = {link["child"] for link in self.subgoals}
        roots = [*self.tops, *(name for name in below if name not in seen and name not in self.tops)]
        seen, children = set(roots), {}
        for root in roots:
            walk = [root]
            for name in walk:
                children[name] = [child for child in below[name] if child not in seen]
                seen.update(children[name])
                walk += children[name]
        return roots, children


class GoalSheet(GoalEntry):
    """One goal, with everything that touches it."""

    chain: list[str]
    parents: list[dict[str, Any]]
    subgoals: list[dict[str, Any]]
    means: list[str]
    harms: list[str]
    tradeoffs: list[dict[str, Any]]
    roles: list[str]

    @classmethod
    def of(cls, lattice: Lattice, goal: Goal) -> "GoalSheet":
        def neighbour(term: Term, link: Link) -> dict[str, Any]:
            return {"name": lattice.by_term[term].name, "kind": link.kind, "evidence": [*map(cited, link.evidence)]}

        entry, actions = GoalEntry.of(lattice, goal), {means.cause for means in goal.means}
        return cls(
            **{field: getattr(entry, field) for field in entry.__struct_fields__},
            chain=list(lattice.chains.get(goal.term, ())),
            parents=[neighbour(link.parent, link) for link in lattice.links if link.child == goal.term],
            subgoals=[neighbour(link.child, link) for link in lattice.links if link.parent == goal.term],
            means=[*map(cited, goal.means)],
            harms=[*map(cited, goal.harms)],
            tradeoffs=[_tradeoff(lattice, tradeoff) for tradeoff in lattice.tradeoffs if goal.term in tradeoff.goals],
            roles=[role.name for role in lattice.roles if not actions.isdisjoint(role.actions)],
        )

    def __str__(self) -> str:
        state = "active" if self.active else "enabled, but cut off from the top goal" if self.enabled else "disabled"
        lines = [self.name, f"  {self.expansion}", f"  {state}, priority {self.priority:g}"]
        sections = {
            "Serves": _neighbours(self.parents, "subgoal", "loop"),
            "Works against": _neighbours(self.parents, "conflict"),
            "Subgoals": _neighbours(self.subgoals, "subgoal", "loop"),
            "Hindered by": _neighbours(self.subgoals, "conflict"),
            "Actions for it": self.means,
            "Actions against it": self.harms,
            "Tradeoffs": [f"{' ⇄ '.join(one['goals'])} ({one['extent']}, {one['pace']})" for one in self.tradeoffs],
            "Roles": self.roles,
        }
        for heading, items in sections.items():
            lines += [f"{heading}:"] * bool(items) + [f"  {item}" for item in items]
        return "\n".join(lines)


def _neighbours(links: list[dict[str, Any]], *kinds: str) -> list[str]:
    return [
        line
        for link in links
        if link["kind"] in kinds
        for line in (
            link["name"] + " (a cut loop)" * (link["kind"] == "loop"),
            *(f"    {one}" for one in link["evidence"]),
        )
    ]


def _tradeoff(lattice: Lattice, tradeoff: Tradeoff) -> dict[str, Any]:
    goals = [lattice.by_term[term].name for term in tradeoff.goals]
    return {"goals": goals, "extent": tradeoff.extent, "pace": tradeoff.pace, "pattern": tradeoff.pattern}
