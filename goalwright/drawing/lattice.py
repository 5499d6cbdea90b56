"""A lattice as a drawing, with only the unfolded goals laid out. Ovals have tradeoffs, as in the paper's Figure 2."""

from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise

from goalwright.drawing.svg import Drawing, Edge, Node, caption_and_label
from goalwright.outline import Outline
from reasoner.lattice.structure import Goal, Lattice
from reasoner.trace import Decision

ROWS, COLUMNS = 14, 5  # of a first view
AT_FIRST, UNDER_A_TRUNK = 3, 7  # the subgoals that it shows of a goal; of a root, or one with most of the lattice below
SHOWN_WHOLE = 32  # a lattice of so few goals is not folded
MOST_DRAWN = 1000
BESIDE_A_CHAIN = 3
LONGEST_NAME = 22  # characters, on one line
LEGEND = "Each goal serves those on its left. Ovals have tradeoffs. +N: subgoals that are folded away."
CHAIN_LEGEND = "Each goal serves the one above it. Ovals have tradeoffs. +N: subgoals that are left out."

Unfolded = Mapping[str, int]  # by goal: how many of its subgoals are shown

_TINTS = {"maximize": "more", "balance": "more", "minimize": "less", "prevent": "less", "learn": "learn"}


def overview(outline: Outline) -> dict[str, int]:
    """Unfold the branches with the most to show, until they fill a screen."""
    if len(outline.children) <= SHOWN_WHOLE:
        return _everything(outline)
    forks, unfolded, rows = outline.forks(), {}, len(outline.roots)
    waiting = [(-forks[name], 1, name) for name in outline.roots]
    heapify(waiting)
    while waiting:
        _, column, name = heappop(waiting)
        pursued = [child for child in outline.children[name] if child not in outline.questions]
        is_trunk = column == 1 or 2 * forks[name] > sum(forks[root] for root in outline.roots)
        shown = pursued[: min(UNDER_A_TRUNK if is_trunk else AT_FIRST, max(ROWS - rows, 0) + 1)]
        if shown and column < COLUMNS:
            unfolded[name] = len(shown)
            rows += len(shown) - 1
            for child in shown:
                heappush(waiting, (-forks[child], column + 1, child))
    return unfolded


def _everything(outline: Outline) -> dict[str, int]:
    return {name: len(below) for name, below in outline.children.items() if below}


def whole(lattice: Lattice) -> Drawing:
    """Draw as much of a lattice as one picture can hold."""
    outline = Outline.of(lattice).largest_first()
    return drawing(lattice, outline, _everything(outline))


def summary(lattice: Lattice) -> Drawing:
    """Draw the upper part of a lattice."""
    outline = Outline.of(lattice).largest_first()
    return drawing(lattice, outline, overview(outline))


def chain(lattice: Lattice, goals: Sequence[str], beside: int = BESIDE_A_CHAIN) -> Drawing:
    """Draw a chain of goals, given leaf first, from the top down, lit among a few of their siblings."""
    goals = [name for name in dict.fromkeys(goals) if name in lattice.by_name]
    children: dict[str, list[str]] = {name: [] for name in goals}
    for below, name in reversed(list(pairwise(goals))):
        subgoals = (lattice.by_term[link.child].name for link in lattice.below[lattice.by_name[name].term])
        others = [other for other in subgoals if other not in children][: beside - 1]
        children |= {other: [] for other in others}
        children[name] = [*others[: len(others) // 2], below, *others[len(others) // 2 :]]
    outline = Outline(goals[-1:], children)
    title, nodes, edges, _ = drawing(lattice, outline, _everything(outline), lit=goals, is_excerpt=True)
    return Drawing(title, nodes, [edge for edge in edges if edge.places], is_downward=True)


def decision(lattice: Lattice, made: Decision, beside: int = BESIDE_A_CHAIN) -> Drawing:
    """Draw a decision's chain of goals, with the action at its end."""
    title, nodes, edges, _ = chain(lattice, made.goals, beside)
    ends = [Edge(at, len(nodes), "lit") for at, node in enumerate(nodes) if (node.key,) == made.goals[:1]]
    action = Node(made.action, f"turn {made.turn}: {made.actor}", made.action, "action")
    return Drawing(title, [*nodes, action], [*edges, *ends], is_downward=True)


def drawing(
    lattice: Lattice,
    outline: Outline,
    unfolded: Unfolded,
    revealed: Sequence[str] = (),
    lit: Sequence[str] = (),
    is_excerpt: bool = False,
) -> Drawing:
    """Draw the unfolded goals, and the ways down to `revealed` and `lit` ones. The outline's links place them.

    A goal's count of hidden subgoals is of those in the outline or, if that is only an excerpt, in the lattice.
    """
    way = {name for end in (*revealed, *lit) for name in outline.way_to(end)}
    shown = list(outline.roots[:MOST_DRAWN])
    parents: dict[str, str] = {}
    for name in shown:
        count = min(unfolded.get(name, 0), MOST_DRAWN - len(shown))
        below = [child for at, child in enumerate(outline.children[name]) if at < count or child in way]
        parents |= dict.fromkeys(below, name)
        shown += below
    at = {name: position for position, name in enumerate(shown)}
    traded = {term for tradeoff in lattice.tradeoffs for term in tradeoff.goals}
    lit_links, nodes, edges = set(pairwise(lit)), [], []
    for name in shown:
        goal = lattice.by_name[name]
        links = {lattice.by_term[link.child].name: link for link in lattice.below[goal.term]}
        hidden = sum(child not in at for child in (links if is_excerpt else outline.children[name]))
        nodes.append(_node(lattice, goal, goal.term in traded, name in lit, hidden))
        for child in dict.fromkeys(child for child in (*outline.children[name], *links) if child in at):
            places = parents.get(child) == name
            told = child in links and any(one.source.kind == "instruction" for one in links[child].evidence)
            look = "lit" if (child, name) in lit_links else "told" if told else "" if places else "across"
            edges.append(Edge(at[name], at[child], look, places))
    return Drawing("The goal lattice", nodes, edges)


def _is_barred(lattice: Lattice, goal: Goal) -> bool:
    """Tell whether a goal is forbidden to be brought about, or every action that serves it is forbidden."""
    has_no_way = bool(goal.means) and all(means.cause in lattice.forbidden for means in goal.means)
    return has_no_way or (goal.direction > 0 and goal.term in lattice.forbidden)


def _on_two_lines(name: str) -> tuple[str, str]:
    """Part a long name, such as a wish's, at the space nearest its middle.

    >>> _on_two_lines("keep player treasury at least 100")
    ('keep player treasury', 'at least 100')
    """
    spaces = [at for at, letter in enumerate(name) if letter == " "]
    if len(name) <= LONGEST_NAME or not spaces:
        return "", name
    at = min(spaces, key=lambda at: abs(at - len(name) / 2))
    return name[:at], name[at + 1 :]


def _node(lattice: Lattice, goal: Goal, is_traded: bool, is_lit: bool, hidden: int) -> Node:
    caption, label = caption_and_label(goal.term)
    is_standard = goal.name == f"{goal.kind} {goal.term}"
    caption, label = (f"{goal.kind} {caption}", label) if is_standard else _on_two_lines(goal.name)
    states = {
        "top": goal.term in lattice.tops,
        "idle": goal.term not in lattice.chains,
        "disabled": not goal.enabled,
        "lit": is_lit,
        "wish": bool(goal.wish),
        "barred": _is_barred(lattice, goal),
    }
    classes = " ".join(["goal", _TINTS.get(goal.kind, "true"), *(state for state in states if states[state])])
    factor = f"×{float(f'{goal.priority:.3g}'):g}"
    marks = ["wish"] * states["wish"] + ["forbidden"] * states["barred"] + [factor] * (goal.priority != 1)
    flag = " ".join(marks)
    return Node(goal.name, caption.strip(), label, classes, is_traded, f"{goal.name}\n{goal.expansion}", flag, hidden)
