"""How two lattices differ."""

from collections.abc import Iterator

from reasoner.domain import Record
from reasoner.lattice.structure import Goal, Lattice


class Difference(Record, omit_defaults=False):
    """The differences between two lattices, each in words."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)

    def __str__(self) -> str:
        marked = zip("+-~", (self.added, self.removed, self.changed), strict=True)
        return "\n".join(f"{mark} {line}" for mark, lines in marked for line in lines) or "no change to the lattice"


def difference(before: Lattice, after: Lattice) -> Difference:
    changed = [
        f"{old.name}: {change}"
        for goal in (() if before.goals is after.goals else after.goals)
        if (old := before.by_term.get(goal.term)) and old is not goal
        for change in _changes(old, goal)
    ]
    old_tops, tops = ([top for top in one.tops if not one.by_term[top].wish] for one in (before, after))
    if old_tops != tops:
        changed.insert(0, "top goal: " + ", ".join(after.by_term[top].name for top in tops))
    return Difference(tuple(_only_in(after, before)), tuple(_only_in(before, after)), tuple(changed))


def _only_in(one: Lattice, other: Lattice) -> Iterator[str]:
    """Yield what `one` has and `other` lacks. A goal stands for its links and tradeoffs too."""
    shared, goals = other.by_term, one.by_term
    yield from (f"{'wish' if goal.wish else 'goal'} {goal.name}" for goal in one.goals if goal.term not in shared)
    if one.links is not other.links:
        links = {(link.parent, link.child, link.kind) for link in other.links}
        for link in one.links:
            if (link.parent, link.child, link.kind) not in links and link.parent in shared and link.child in shared:
                yield f"{link.kind} {goals[link.child].name}, under {goals[link.parent].name}"
    yield from (f"influence {influence}" for influence in one.told if influence not in other.told)
    yield from (f"policy {policy}" for policy in one.policies if policy not in other.policies)
    yield from (f"never {term}" for term in one.forbidden if term not in other.forbidden)


def _changes(old: Goal, new: Goal) -> Iterator[str]:
    if old.kind != new.kind:
        yield f"now to {new.kind}"
    elif old.name != new.name:
        yield f"renamed to {new.name}"
    if old.enabled != new.enabled:
        yield "enabled" if new.enabled else "disabled"
    if old.priority != new.priority:
        yield f"priority {old.priority:g} to {new.priority:g}"
    had, has = (dict.fromkeys(means.cause.phrase for means in goal.means) for goal in (old, new))
    if had != has:
        yield "served by " + (", ".join(has) or "no action")
