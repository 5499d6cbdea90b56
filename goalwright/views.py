"""A lattice, and one goal, as people read them."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from goalwright.outline import Outline
from reasoner.domain import Influence, Term
from reasoner.lattice.difference import Difference
from reasoner.lattice.structure import Goal, Lattice, Link, Tradeoff
from reasoner.storage.game_store import GameStore
from reasoner.wording import cited

_CHANGES_SHOWN = 20


class GoalEntry(Struct):
    name: str
    kind: str
    enabled: bool
    active: bool  # enabled, and reached from a top goal through enabled goals
    priority: float
    expansion: str
    actions: list[str]
    wish: dict[str, Any] | None  # if the user asked for it: its target, scope and time

    @classmethod
    def of(cls, lattice: Lattice, goal: Goal) -> "GoalEntry":
        actions = list(dict.fromkeys(means.cause.phrase for means in goal.means))
        active = goal.term in lattice.chains
        return cls(goal.name, goal.kind, goal.enabled, active, goal.priority, goal.expansion, actions, _wish(goal))

    def __str__(self) -> str:
        marks = (
            ["wish"] * bool(self.wish)
            + ["disabled"] * (not self.enabled)
            + [f"priority {self.priority:g}"] * (self.priority != 1)
        )
        actions = ", ".join(self.actions[:3]) + (f" and {len(self.actions) - 3} more" if self.actions[3:] else "")
        return self.name + "".join(f" [{mark}]" for mark in marks) + (f"  ← {actions}" if actions else "")


class Tree(Struct, dict=True):
    """A whole lattice. It prints as its outline, and draws itself in a notebook."""

    tops: list[str]
    goals: list[GoalEntry]
    subgoals: list[dict[str, str]]
    tradeoffs: list[dict[str, Any]]
    roles: list[dict[str, Any]]
    policies: list[str]
    forbidden: list[str]
    loops: list[dict[str, str]] = []  # links that serve too, but were cut to keep the lattice acyclic

    @classmethod
    def of(cls, lattice: Lattice) -> "Tree":
        names = {goal.term: goal.name for goal in lattice.goals}
        tree = cls(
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
            loops=[
                {"parent": names[link.parent], "child": names[link.child]}
                for link in lattice.links
                if link.kind == "loop"
            ],
        )
        vars(tree)["lattice"] = lattice  # beside the fields, so that it is no part of the JSON
        return tree

    def _repr_svg_(self) -> str:
        from goalwright.drawing.lattice import LEGEND, summary

        return summary(vars(self)["lattice"]).svg(legend=LEGEND)

    def __str__(self) -> str:
        return self.text()

    def text(self, depth: int | None = None, width: int | None = None) -> str:
        """Return the tree, at most `depth` levels down and with at most `width` subgoals of each goal."""
        totals = f"{len(self.goals)} goals, {len(self.tradeoffs)} tradeoffs (marked ⇄), {len(self.roles)} roles"
        rules = [*self.policies, *(f"never {term}" for term in self.forbidden)]
        return "\n".join([*self._lines(depth, width), totals, *rules])

    def _lines(self, depth: int | None, width: int | None) -> Iterator[str]:
        roots, children, _ = Outline.of(vars(self)["lattice"])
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


class GoalSheet(GoalEntry):
    """One goal, with everything that touches it."""

    term: str
    chain: list[str]
    parents: list[dict[str, Any]]
    subgoals: list[dict[str, Any]]
    means: list[str]
    harms: list[str]
    tradeoffs: list[dict[str, Any]]
    roles: list[str]

    @classmethod
    def of(cls, lattice: Lattice, goal: Goal) -> "GoalSheet":
        def cite(influences: Sequence[Influence]) -> list[str]:
            return [cited(influence, lattice) for influence in influences]

        def neighbour(term: Term, link: Link) -> dict[str, Any]:
            return {"name": lattice.by_term[term].name, "kind": link.kind, "evidence": cite(link.evidence)}

        entry, actions = GoalEntry.of(lattice, goal), {means.cause for means in goal.means}
        return cls(
            **{field: getattr(entry, field) for field in entry.__struct_fields__},
            term=str(goal.term),
            chain=list(lattice.chains.get(goal.term, ())),
            parents=[neighbour(link.parent, link) for link in lattice.links if link.child == goal.term],
            subgoals=[neighbour(link.child, link) for link in lattice.links if link.parent == goal.term],
            means=cite(goal.means),
            harms=cite(goal.harms),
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


class Told(Struct):
    """What was understood of an instruction, and how the lattice changed."""

    understood: list[str]  # by sentence
    difference: Difference
    conflicts: list[str] = []  # with earlier wishes
    passed_over: list[str] = []  # remarks that ask for nothing

    def __str__(self) -> str:
        said = [f"Understood: {words}." for words in self.understood]
        said += [f'Passed over as a remark: "{remark}".' for remark in self.passed_over]
        return "\n".join([*said, *self.conflicts, in_brief(self.difference)])


class Imported(Struct):
    """What an import did."""

    edits: int
    difference: Difference
    notes: list[str]

    @classmethod
    def of(cls, store: GameStore, difference: Difference, notes: list[str]) -> "Imported":
        idle = [f"This edit does not apply, and is kept: {cause}" for change in store.log() for cause in change.idle]
        return cls(len(store.edits()), difference, notes + idle)

    def __str__(self) -> str:
        return "\n".join(
            [f"Imported {self.edits} edit{'s' * (self.edits != 1)}.", in_brief(self.difference), *self.notes]
        )


def in_brief(difference: Difference) -> str:
    """Return a difference with only the first lines of each long part."""
    parts = (
        (*lines[:_CHANGES_SHOWN], f"and {len(lines) - _CHANGES_SHOWN:,} more") if lines[_CHANGES_SHOWN + 1 :] else lines
        for lines in (difference.added, difference.removed, difference.changed)
    )
    return str(Difference(*parts))


def _wish(goal: Goal) -> dict[str, Any] | None:
    if not (wish := goal.wish):
        return None
    occasion = wish.occasion
    named = {"terms": wish.terms, "actions": wish.actions, "where": occasion.where}
    named |= {"after": occasion.after, "before": occasion.before}
    figures = {field: getattr(wish, field) for field in ("kind", "least", "most", "each", "change", "due", "strength")}
    lists = {field: [str(each) for each in items] for field, items in named.items()}
    return {"sentence": wish.source.text, **figures, **lists, "since": occasion.since, "until": occasion.until}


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
    odds = 1.0
    for policy in lattice.policies:
        if {policy.prefer, policy.over} == set(tradeoff.goals) and not (policy.since or policy.until or policy.where):
            odds = policy.strength if policy.prefer == tradeoff.goals[0] else 1 / policy.strength
    about = {"extent": tradeoff.extent, "pace": tradeoff.pace, "pattern": tradeoff.pattern}
    return {"goals": goals, **about, "balance": round(odds / (1 + odds), 6)}
