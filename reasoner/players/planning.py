"""The reflective player in a game that states its operators: it plans to the goal, within what the lattice allows."""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from reasoner.capabilities import Plannable, required
from reasoner.domain import Term
from reasoner.game import Knowledge, Match, Player
from reasoner.goals.constraints import Constraints
from reasoner.goals.explanation import Explainer
from reasoner.goals.objective import Objective
from reasoner.goals.plannable import objection
from reasoner.plans import Marking, Stage
from reasoner.players.kinds import EFFORT, POLISH
from reasoner.search.planning.causes import Link, causal_links, nearest_ways
from reasoner.search.planning.portfolio import Result, Solver
from reasoner.search.planning.tables import State
from reasoner.settings import Settings
from reasoner.trace import Decision

_GOALS_NAMED = 3
_LINKS_SHOWN = 5
_STEPS_DRAWN = 12

_log = logging.getLogger("goalwright")


class Planning(Player):
    """Follows its plan while the game goes as the plan expects, and plans again when it does not."""

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(match, knowledge, settings, rng)
        assert knowledge
        self.game, self.objective = required(match, Plannable, "reflective"), Objective(match.domain, knowledge)
        self.explainer = Explainer(self.objective)
        self.constraints = Constraints(self.game.task, self.objective, self.game.now)
        self.task = self.constraints.task
        self.plan: list[int] = []
        self.states = [self.task.derived(self.game.now)]  # before each step of the plan, and after the last
        self._step, self._first_turn = 0, match.turn
        self._links: list[list[Link]] = []
        self._ways: list[Link | None] = []
        self._to_go: list[float] = []  # by step: the cost from there on, as the edits weigh it
        self._chains: list[list[Term]] = []
        self._figures: dict[str, Any] = {"plans": 0, "states": 0}
        for edit in knowledge.edits:  # such an edit is refused when it is made, but a whole file of them is imported
            if cause := objection(edit, match.domain):
                _log.warning("The plan does not follow the edit %s: %s.", edit, cause)

    def play(self) -> Iterator[Decision]:
        expected, now = self.states[self._step], self.game.now
        is_surprised = not all(
            np.array_equal(a[: len(b)], b, equal_nan=True) for a, b in zip(expected, now, strict=True)
        )
        if is_surprised or self._step == len(self.plan):
            expected.truth[: len(now.truth)], expected.values[: len(now.values)] = now
            self._adopt(self.task.derived(expected))
        if self.plan:
            decision = self._decision(self._step)
            if self.match.act(self.game.action(self.plan[self._step])):
                self._step += 1
                yield decision

    def search(self, start: State, share: float = 1.0) -> Result:
        """Return the best plan from a state that a share of the usual effort finds."""
        limits = self.constraints
        minds_cost = any(top not in self.objective.propositions for top in self.objective.tops)
        effort, polish = (self.settings.get(each.name, each.default) * share for each in (EFFORT, POLISH))
        return Solver(self.task, start, limits.usable, limits.factors, limits.always).solve(effort, polish * minds_cost)

    def failure(self, result: Result) -> str:
        """Say why a search gave no plan."""
        edits = [*self.constraints.reasons, *(f'the wish "{name}" holds' for name in self.constraints.guards.values())]
        under = f", given that {' and '.join(dict.fromkeys(edits))}" if edits else ""
        if result.unreachable and (obstacles := self.game.obstacles()):
            return "; and ".join(obstacles[:_GOALS_NAMED])
        if result.unreachable:
            goals = " or ".join(map(self._words, result.unreachable[:_GOALS_NAMED]))
            return f"nothing can bring about {goals}{under}"
        if result.verdict == "unsolvable":
            return f"every way leads to a dead end{under}: it tried {result.states:,} states, and none is left"
        return f"none was found in {result.states:,} states{under}; --set {EFFORT.name}=SECONDS searches longer"

    def stats(self) -> dict[str, Any]:
        return self._figures

    def _adopt(self, start: State) -> None:
        top = self.match.domain.tops[0].term
        result = self.search(start) if top in self.objective.goals else Result("unknown", [], 0)
        self.plan, self._step, self._first_turn = result.plan, 0, self.match.turn
        self.states = [start, *self.task.states(start, self.plan)]
        self._figures |= {"plans": self._figures["plans"] + 1, "states": self._figures["states"] + result.states}
        self._figures["verdict"] = result.verdict
        if not self.plan:
            off = f'the goal "{self.objective.name(top)}" is switched off'
            self._figures["reason"] = self.failure(result) if top in self.objective.goals else off
            _log.warning("There is no plan: %s.", self._figures["reason"])
            return
        self._to_go = np.cumsum(result.prices[::-1])[::-1].tolist()
        self._links = causal_links(self.task, self.plan, self.states)
        self._ways = nearest_ways(self._links)
        terms = {
            (is_variable, item): term
            for is_variable, table in enumerate((self.task.atoms, self.task.variables))
            for term, rows in reversed(list(table.items()))
            for item in rows.items.tolist()
        }
        self._chains = [[] for _ in self.plan] + [[top]]
        for step, way in reversed(list(enumerate(self._ways))):
            if way:
                wish = self.constraints.wished.get(way.condition) if way.condition is not None else None
                later = [wish] if wish and way.consumer == len(self.plan) else self._chains[way.consumer]
                self._chains[step] = self.explainer.extended(terms.get((way.is_variable, way.item)), later)

    def _decision(self, step: int) -> Decision:
        metric = [float(np.nan_to_num(self.states[each].values[self.task.metric])) for each in (step, step + 1, -1)]
        numbers = [("cost of this step", metric[1] - metric[0]), ("cost of the rest", metric[2] - metric[1])]
        factor = float(self.constraints.factors[self.plan[step]])
        numbers += [("edits multiply this step's cost by", factor)] * (factor != 1)
        chain, way = self._chains[step], self._way(step)
        notes = [
            f"plan: step {step + 1} of {len(self.plan)}",
            *self._said(way),
            *self.objective.notes(chain, self.match.turn),
        ]
        notes += [f"ruled out: {len(ruled):,} steps, as {reason}" for reason, ruled in self.constraints.reasons.items()]
        return Decision(
            self.match.turn,
            self.match.name(self.game.action(self.plan[step]).actor),
            self.task.operator_name(self.plan[step]),
            tuple(map(self.objective.name, chain or self._chains[-1])),
            value=-self._to_go[step],
            numbers=tuple(numbers),
            notes=tuple(notes),
            plan=self._marking(step),
            purpose=self._purpose(step, way),
        )

    def _way(self, step: int) -> list[Link]:
        """Return the causal links from a step to a goal."""
        way = []
        while step < len(self.plan) and (link := self._ways[step]):
            way.append(link)
            step = link.consumer
        return way

    def _purpose(self, step: int, way: Sequence[Link]) -> str:
        """Name what a step gives, the first step of another kind that this leads to, and the goal at the end."""
        if not way:
            return "so that the steps after it are not ruled out"
        goal = f"the goal {self._about(way[-1])}"
        if len(way) == 1:
            return f"for {goal}"
        kind, later = self.game.action(self.plan[step]).type, [self.plan[link.consumer] for link in way[:-1]]
        milestone = next((each for each in later if self.game.action(each).type != kind), later[-1])
        return f'for {self._about(way[0])}, on the way to "{self.task.operator_name(milestone)}" and {goal}'

    def _said(self, way: Sequence[Link]) -> Iterator[str]:
        hidden = range(_LINKS_SHOWN - 1, len(way) - 1) if len(way) > _LINKS_SHOWN + 1 else range(0)
        for place, link in enumerate(way):
            if place in hidden:
                yield from [f"and so on, through {len(hidden)} more links"] * (place == hidden[0])
                continue
            verb = "works toward" if link.is_variable else "gives"
            gives = f"{'that step' if place else 'it'} {verb} {self._about(link)}"
            if link.consumer == len(self.plan):
                yield f"{gives}, which is a goal"
            else:
                later = self.task.operator_name(self.plan[link.consumer])
                yield f'{gives}, which "{later}" needs at turn {self._first_turn + link.consumer}'

    def _about(self, link: Link) -> str:
        return (
            f"the amount of {self.task.slot_words(link.item)}"
            if link.condition is None
            else self._words(link.condition)
        )

    def _words(self, condition: int) -> str:
        wish = self.constraints.wished.get(condition)
        return f'"{self.objective.name(wish)}"' if wish else self.task.words(condition)

    def _marking(self, step: int) -> Marking:
        first = max(0, min(step - _STEPS_DRAWN // 3, len(self.plan) - _STEPS_DRAWN))
        shown = range(first, min(first + _STEPS_DRAWN, len(self.plan)))
        stages: list[Stage] = ["done" if each < step else "running" if each == step else "waiting" for each in shown]
        names = (self.task.operator_name(self.plan[each]) for each in shown)
        order = tuple(pairwise(range(len(shown))))
        return Marking(
            f"steps {first + 1} to {shown[-1] + 1} of {len(self.plan)}", tuple(zip(names, stages, strict=True)), order
        )
