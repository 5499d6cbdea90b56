"""The edits that make a lattice as a file describes it, for a file that was changed by hand."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from goalwright.exchange.script import EditScript
from kb.errors import InputError
from reasoner.lattice.structure import Goal


class DescribedGoal(NamedTuple):
    """A goal as a file has it. Terms are in words."""

    term: str
    kind: str
    name: str
    enabled: bool
    priority: float
    subgoals: list[str]


def described_edits(script: EditScript, goals: Sequence[DescribedGoal]) -> None:
    """Add to a script the edits after which its lattice has these goals and links; none if it has them already."""
    for what, names in (("term", [goal.term for goal in goals]), ("name", [goal.name for goal in goals])):
        for name, count in Counter(names).items():
            if count > 1:
                raise InputError(f'{count} goals have the {what} "{name}"')
    before, wanted = _present(script), {goal.term: goal for goal in goals}
    had = _links(script)
    links = {(goal.term, child) for goal in goals for child in goal.subgoals}
    parents = {child: parent for parent, child in sorted(links)}
    for goal in goals:
        if goal.term not in before or before[goal.term].kind != goal.kind:
            _add(script, goal, parents.get(goal.term))
    for verb, pairs in (("unlink", had - links), ("link", links - _links(script))):
        for pair in sorted(pairs):
            if (pair in _links(script)) == (verb == "unlink") and wanted.keys() >= set(pair):
                _run(script, verb, *(_name(script, term) for term in pair))
    for term in before:
        if term not in wanted and term in _present(script):
            _run(script, "remove", _name(script, term))
    present = _present(script)
    for goal in goals:
        if goal.term not in present:
            raise InputError(f'"{goal.name}" serves only goals that the file leaves out; link it or leave it out too')
        _adjust(script, present[goal.term], goal)


def _add(script: EditScript, goal: DescribedGoal, parent: str | None) -> None:
    present = _present(script)
    if goal.term not in present or present[goal.term].kind != goal.kind:  # another's elaboration may have added it
        _run(script, "add", f"{goal.kind} {goal.term}", *([present[parent].name] if parent in present else []))


def _adjust(script: EditScript, old: Goal, new: DescribedGoal) -> None:
    if old.enabled != new.enabled:
        _run(script, "enable" if new.enabled else "disable", old.name)
    if old.priority != new.priority:
        _run(script, "priority", old.name, repr(new.priority))
    if old.name != new.name:
        _run(script, "rename", old.name, new.name)


def _run(script: EditScript, *words: str) -> None:
    script.run(shlex.join(words))


def _name(script: EditScript, term: str) -> str:
    goal = _present(script).get(term)
    return goal.name if goal else term


def _present(script: EditScript) -> dict[str, Goal]:
    return {str(goal.term): goal for goal in script.lattice.goals}


def _links(script: EditScript) -> set[tuple[str, str]]:
    return {(str(link.parent), str(link.child)) for link in script.lattice.links if link.kind == "subgoal"}
