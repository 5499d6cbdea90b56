"""What each goal was worth at each decision of a run, and how much there was of it at each turn."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from goalwright.run import Observer, Run
from reasoner.domain import Term
from reasoner.game import Match, Player
from reasoner.goals.state import StateView
from reasoner.lattice.structure import Goal, Lattice
from reasoner.trace import Decision
from reasoner.worths import GoalWorths

_PARENTS_SHOWN = 2


class GoalValue(Struct, omit_defaults=True):
    """One goal at one decision."""

    worth: float | None = None  # of one more unit of its term, so negative for a thing to avoid
    shares: dict[str, float] = {}  # by parent: its part of all that the parents gave
    level: float | None = None  # at the start of the turn: the actor's own, or else the mean over those in sight
    is_mean: bool = False  # of the level
    state: str = ""  # "achieved", "unreachable", "priced" (a stock, worth what it buys) or "needed" for an action


class Values(Struct):
    """The goals as one decision saw them."""

    meaning: str  # of a worth; empty if the player keeps none for each goal
    goals: dict[str, GoalValue]

    def __str__(self) -> str:
        if not self.meaning:
            return 'This player keeps no worth for each goal; "why" gives the parts of each decision\'s value.'
        lines = [f"A goal's worth is {self.meaning}."]
        for name, goal in sorted(self.goals.items(), key=lambda entry: -abs(entry[1].worth or 0)):
            largest = sorted(goal.shares.items(), key=lambda entry: -abs(entry[1]))[:_PARENTS_SHOWN]
            shares = ", ".join(f"{share:.0%} from {parent}" for parent, share in largest)
            about = f" [{goal.state}]" * bool(goal.state) + f"  ← {shares}" * bool(shares)
            lines += [f"{goal.worth:10.4g}  {name}{about}"] if goal.worth else []
        return "\n".join(lines)


class GoalHistory(Struct):
    """One goal over a game, by turn."""

    turns: list[int]
    worths: list[float | None]  # None in a turn with no decision
    levels: list[float | None]


class WorthTable(NamedTuple):
    """`GoalWorths` as they stood, in arrays. A goal goes by its place in the lattice."""

    lattice: Lattice
    meaning: str
    worths: NDArray[np.float64]  # NaN for a goal that has none
    links: NDArray[np.float32]  # a row is a goal, a parent, and what that gave it
    states: dict[Term, str]


class WorthLog(Observer):
    def __init__(self, match: Match) -> None:
        self._state, self._me = StateView(match), match.domain.me
        self._tables: list[WorthTable | None] = []  # by decision
        self._deciders: dict[int, dict[str, int]] = {}  # by turn, then by actor: its first decision
        self._means: dict[int, dict[str, NDArray[np.float32]]] = {}  # by turn, then by entity type
        self._own: dict[tuple[int, str], tuple[str, NDArray[np.float32]]] = {}  # by turn and actor: its type and row
        self._read: dict[int, tuple[object, WorthTable]] = {}  # this turn's, by the identity of the player's own
        self._acted = 0
        self.turn_begins(match)

    def turn_begins(self, match: Match) -> None:
        self._state.match, self._read, self._acted = match, {}, len(match.history)
        self._state.forget()
        tables = self._state.sample.tables.items()
        self._means[match.turn] = {kind: table.values.mean(axis=0) for kind, table in tables if len(table.ids)}

    def decided(self, player: Player, decision: Decision) -> None:
        self._deciders.setdefault(decision.turn, {}).setdefault(decision.actor, len(self._tables))
        shown = player.worths() if player.knowledge else None
        if shown and player.knowledge and id(shown.table) not in self._read:
            self._read[id(shown.table)] = shown.table, _tabulated(shown, player.knowledge.lattice)
        self._tables.append(self._read[id(shown.table)][1] if shown else None)

    def all_have_acted(self, run: Run, made: Sequence[Decision]) -> None:
        for _, (_, actor, _) in run.match.history[self._acted :]:
            if (row := self._state.row(actor)) is not None:
                values = self._state.sample.tables[actor.type].values[row].copy()
                self._own[run.match.turn, run.match.name(actor)] = actor.type, values

    def forget(self, count: int) -> None:
        """Keep the worths of only so many decisions, because the later ones were not the episode's."""
        del self._tables[count:]

    def values(self, number: int, decision: Decision, lattice: Lattice) -> Values:
        """Return the goals as a decision saw them, given its place among all. `lattice` is for want of a table."""
        table = self._table(number)
        lattice = table.lattice if table else lattice
        goals = [GoalValue(level=self._level(goal.term, decision.turn, decision.actor)) for goal in lattice.goals]
        own = self._own.get((decision.turn, decision.actor), (self._me,))[0]
        for at, (goal, value) in enumerate(zip(lattice.goals, goals, strict=True)):
            is_achieved = goal.kind == "achieve" and value.level and goal.term.entity in (own, self._me)
            value.state = "achieved" if is_achieved else table.states.get(goal.term, "") if table else ""
            value.worth = _number(table.worths[at]) if table else None
            value.is_mean = value.level is not None and goal.term.entity not in (own, self._me)
        if table:
            children, parents = table.links[:, :2].T.astype(int)
            shares = table.links[:, 2] / np.bincount(children, np.abs(table.links[:, 2]))[children]
            for child, parent, share in zip(children.tolist(), parents.tolist(), shares.round(4).tolist(), strict=True):
                goals[child].shares[lattice.goals[parent].name] = share
        named = {goal.name: value for goal, value in zip(lattice.goals, goals, strict=True)}
        return Values(table.meaning if table else "", named)

    def course(self, term: Term, actor: str = "") -> GoalHistory:
        """Return a goal's worth and level by turn. The worth is an actor's where it decided, else the first's.

        A player can fall back on another measure of worth. Only its usual one is taken, so that all have one scale.
        """
        turns, worths = list(self._means), []
        meanings = Counter(table.meaning for table in list(self._tables) if table)
        usual = max(meanings, key=meanings.__getitem__, default="")
        places: dict[int, int | None] = {}  # by lattice
        for turn in turns:
            deciders = dict(self._deciders.get(turn, {}))
            tables = map(self._table, [deciders.get(actor, len(self._tables)), *deciders.values()])
            table = next((one for one in tables if one and one.meaning == usual), None)
            if table and id(table.lattice) not in places:
                found = (at for at, goal in enumerate(table.lattice.goals) if goal.term == term)
                places[id(table.lattice)] = next(found, None)
            at = places[id(table.lattice)] if table else None
            worths.append(None if at is None or not table else _number(table.worths[at]))
        return GoalHistory(turns, worths, [self._level(term, turn) for turn in turns])

    def _table(self, number: int) -> WorthTable | None:
        return self._tables[number] if number < len(self._tables) else None

    def _level(self, term: Term, turn: int, actor: str = "") -> float | None:
        kind, row = self._own.get((turn, actor), ("", None))
        row = row if kind == term.entity else self._means.get(turn, {}).get(term.entity)
        column = self._state.columns.get(term)
        return None if row is None or column is None else _number(float(f"{row[column]:.7g}"))


def _tabulated(shown: GoalWorths, lattice: Lattice) -> WorthTable:
    places = {goal.term: at for at, goal in enumerate(lattice.goals)}
    worths = [shown.worth(term) for term in places]
    for top in lattice.tops:  # one that is pursued by several ways, as winning is, leaves its worth to them
        worths[places[top]] = worths[places[top]] or None
    given: dict[tuple[int, int], float] = {}
    for (term, at), worth in zip(places.items(), worths, strict=True):
        for parent, part in shown.given(term) if worth and term not in shown.priced else ():
            given[at, places[parent]] = given.get((at, places[parent]), 0.0) + part
    links = np.array([(*ends, part) for ends, part in given.items()], np.float32).reshape(-1, 3)
    needed = (goal.term for goal, worth in zip(lattice.goals, worths, strict=True) if _is_needed(lattice, goal, worth))
    states = dict.fromkeys(needed, "needed") | dict.fromkeys(shown.unreachable(), "unreachable")
    states |= dict.fromkeys(shown.priced, "priced")
    counted = np.isfinite(links[:, 2]) & (links[:, 2] != 0)
    return WorthTable(lattice, shown.meaning, np.array(worths, np.float64), links[counted], states)


def _is_needed(lattice: Lattice, goal: Goal, worth: float | None) -> bool:
    """Tell whether a goal is wanted only for an action that needs it. By themselves, Settlers just cost upkeep."""
    if goal.kind != "achieve" or worth is None or worth > 0:
        return False
    return any(one.kind == "enables" for link in lattice.above[goal.term] for one in link.evidence)


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
