"""The reflective player in a game that can be copied: it plays lines out in private, and takes the best."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reasoner.capabilities import Copyable, required
from reasoner.domain import Term
from reasoner.game import Knowledge, Match, Player
from reasoner.goals.explanation import NEGLIGIBLE, Contribution, Explainer, Reason
from reasoner.goals.objective import Objective
from reasoner.goals.utility import Utility
from reasoner.players.expected_line import ExpectedLine
from reasoner.players.kinds import STEPS
from reasoner.sample import Entity
from reasoner.search.lines import HORIZON, Edge, Lines, Node
from reasoner.settings import Settings
from reasoner.trace import Alternative, Decision, Pass
from reasoner.wording import for_change

ROOT_SAMPLES = 96  # of each action that it really has to choose among, where there is chance
SHARE_A_TURN = 0.02  # of the first search, for a state that a game without chance was not expected to reach


class LookAhead(Player):
    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        assert knowledge
        self.game, self.objective = required(match, Copyable, "reflective"), Objective(match.domain, knowledge)
        self.utility, self.explainer = Utility(self.objective, match), Explainer(self.objective)
        self._budget, self._steps = settings.get(STEPS.name, STEPS.default), 0
        self._levels, self._action = self.utility.levels(match), -1
        self._standings: Any = None
        self.lines = Lines(self.utility, match.turn, rng)

    def play(self) -> Iterator[Decision]:
        decided: tuple[Entity, ...] = ()
        while actor := next((each for each in self.match.actors() if each not in decided), None):
            root = self._search(decided)
            edges = sorted(root.edges or (), key=self._value, reverse=True)
            decided, best = (*decided, actor), edges[0]
            self._action = best.action.type if best.action else -1
            if not best.action:
                self._note_pass(actor, edges)
            elif (decision := self._decision(actor, root, edges)) and self.match.act(best.action):
                yield decision

    def stats(self) -> dict[str, Any]:
        return {"simulated_steps": self._steps + self.lines.steps}

    def _search(self, decided: tuple[Entity, ...]) -> Node:
        """Return the present state's node, with the values of its actions."""
        match, levels = self.match, self.utility.levels(self.match)
        self._standings = self.utility.standings(self._standings, self._action, match.turn, self._levels, levels)
        self._levels, end = levels, match.last_turn or np.inf
        if self.lines.last_turn < min(end, match.turn + HORIZON / 2):
            self._steps += self.lines.steps
            self.lines = Lines(self.utility, int(min(end, match.turn + HORIZON)), self.rng)
        lines = self.lines
        root = lines.node(self.game.fork(self.rng.spawn(1)[0]), decided, levels, self._standings)
        if not lines.steps or (root.edges is None and not lines.has_chance):
            lines.grow(root, self._budget if not lines.steps else int(self._budget * SHARE_A_TURN))
        if lines.has_chance or root.edges is None:
            stages = [node.stage for edge in lines.expand(root, ROOT_SAMPLES) for node in edge.results]
            lines.back_up(root.stage, max(stages))
        return root

    def _value(self, edge: Edge) -> float:
        """Without chance, only a line that has been played to its end counts."""
        return round(edge.value if self.lines.has_chance else edge.results[0].proven, 9)

    def _line(self, root: Node, first: Edge) -> ExpectedLine:
        """Return the expected line of play from an action on. Of chance's results, it takes the likeliest."""
        edges, nodes = [first], []
        while True:
            results = edges[-1].results
            nodes.append(max(results, key=lambda node: (bool(node.edges), results.count(node))))
            if not (onward := nodes[-1].edges):
                return ExpectedLine(self.utility, root, edges, nodes)
            edges.append(max(onward, key=self._value))

    def _parts(self, root: Node, edge: Edge) -> list[Contribution]:
        """Return what each goal's change adds to an action's fitted value, against waiting.

        A fit to few states can have a slope of the wrong sign. Such a part is left out, and is no reason.
        """
        waiting = (root.edges or [edge])[0]
        acted, waited = (np.mean([node.features for node in each.results], axis=0) for each in (edge, waiting))
        terms, fit = self.utility.terms, self.lines.layers[edge.results[0].stage].fit
        change = (acted - waited)[: len(terms)]
        columns = np.flatnonzero(change * self.utility.directions)
        if fit and not edge.results[0].is_end:
            undone = np.tile(acted, (len(columns) + 1, 1))
            undone[range(len(columns)), columns] = waited[columns]
            values = fit(undone)
            worths = values[-1] - values[:-1]
        else:
            worths = change[columns] * [self.objective.rewards().get(terms[at], 0.0) for at in columns]
        return [
            Contribution(terms[at], worth, self._change_in_words(terms[at], change[at]))
            for at, worth in zip(columns.tolist(), worths.tolist(), strict=True)
            if worth * change[at] * self.utility.directions[at] > 0
        ]

    def _change_in_words(self, term: Term, change: float) -> str:
        if term in self.objective.propositions:
            return f'to {"bring about" if change > 0 else "end"} "{term.phrase}"'
        return for_change(change, term.phrase) + " on average" * bool(self.lines.has_chance and change % 1)

    def _decision(self, actor: Entity, root: Node, edges: list[Edge]) -> Decision:
        best, match = edges[0], self.match
        assert best.action
        line = self._line(root, best)
        levels = dict(zip(self.utility.terms, root.levels.tolist(), strict=True)).get
        parts = [part._replace(onward=line.after(part.goal, 0)) for part in self._parts(root, best)]
        reason = self.explainer.reason(parts, lambda goal: (), match.turn, levels)
        if not self._reaches_top(reason):  # no fitted slope tells what it is for, but the line itself may
            gains = (
                Contribution(term, 1.0, self._change_in_words(term, change), line.after(term, 0))
                for term, change in line.gains(0)
            )
            found = (self.explainer.reason([gain], lambda goal: (), match.turn, levels) for gain in gains)
            tops = tuple(map(self.objective.name, self.objective.tops[:1]))
            vague = Reason(tops, (), purpose=f"as the next step of the best line that it found, {line.ending()}")
            reason = next(filter(self._reaches_top, found), vague)._replace(numbers=())
        notes = [*line.notes(self.lines.has_chance), *(f"wish: {wish.goal.name}" for wish in self.utility.wishes)]
        others = (
            Alternative(match.describe(edge.action), self._leading(root, edge), self._shown(edge, best))
            for edge in edges[1:]
            if edge.action
        )
        return Decision(
            match.turn,
            match.name(actor),
            match.describe(best.action),
            reason.goals,
            tuple(others),
            self._value(best),
            (*reason.numbers, ("waiting instead", self._shown((root.edges or edges)[0], best))),
            (*notes, *reason.notes),
            purpose=reason.purpose,
        )

    def _reaches_top(self, reason: Reason) -> bool:
        return any(self.objective.name(top) in reason.goals[-1:] for top in self.objective.tops)

    def _shown(self, edge: Edge, best: Edge) -> float:
        """Return an action's value or, if no line from it was played to the end, its fitted one up to the best's."""
        return float(self._value(edge) if np.isfinite(self._value(edge)) else min(edge.value, self._value(best)))

    def _leading(self, root: Node, edge: Edge) -> str:
        best = max(self._parts(root, edge), key=lambda part: part.worth, default=None)
        return self.objective.name(best.goal) if best and best.worth > NEGLIGIBLE else ""

    def _note_pass(self, actor: Entity, edges: list[Edge]) -> None:
        gains = {
            edge.action.type: self._shown(edge, edges[0]) - self._value(edges[0])
            for edge in reversed(edges)
            if edge.action
        }
        types = sorted(gains, key=gains.__getitem__, reverse=True)
        if types:
            values = [min(gains[each], 0.0) for each in types]
            self.passes.append(
                Pass(self.match.turn, self.match.name(actor), types, values, "it did no better than waiting")
            )
