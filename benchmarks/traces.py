"""How true the traces are: each share is counted against the game's engine and the record, not the explainer's word.

    python benchmarks/traces.py sandbox --turns 100
    python benchmarks/traces.py rts tag zelda frogs couriers examples/games/mill.py --seeds 901-903

tests/reasoner/goals/test_true_traces.py holds every registered game to the same measures, on shorter games.
"""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from goalwright import Agent
from goalwright.match_setup import prepare
from goalwright.replay import replay_episode
from reasoner.arcade.vocabulary import TOUCHES
from reasoner.domain import Term
from reasoner.family import Family
from reasoner.game import Match
from reasoner.goals.state import StateView
from reasoner.lattice.structure import Goal
from reasoner.sample import Action, Entity
from reasoner.trace import Decision

JUDGED = 0.7  # the share of a game cut short whose chains are judged by what the player then went on to do
BUDGETS = {"budget_calls": 2000, "polish": 0.1, "steps": 8000}  # of the players that search
LOWERED, LOWERED_FOR_SEARCH = 0.9, 0.1  # factors on a priority: a search takes another course, which hides a small one


class Case(NamedTuple):
    is_true: bool
    about: object
    is_other_line: bool = (
        False  # a search, run again, came upon a line that it had missed, so the values are of two lines
    )


class Played:
    """One stored episode, and the means to stand at the start of any of its turns again."""

    def __init__(self, agent: Agent, game: str, player: str, seed: int, turns: int | None) -> None:
        ref = agent.loader.find(game)
        kind = ref.player(player)
        settings = {each.name: BUDGETS[each.name] for each in kind.settings if each.name in BUDGETS}
        self.is_search = bool(settings)
        self.agent, self.setup = agent, prepare(agent.loader, ref.configured(settings, kind), kind, turns)
        level = self.setup.game.levels[seed % len(self.setup.game.levels)]
        self.episode = agent.play(game, player, level, seed, turns, settings)
        self.decisions, self.moves = agent.archive.decisions(self.episode.id), agent.archive.moves(self.episode.id)
        self.lattice, self.domain = agent.archive.lattice(self.episode.id), self.setup.game.domain
        self.reasoned = [decision for decision in self.decisions if decision.goals]

    def replay(self) -> Iterator[Match]:
        return replay_episode(self.agent.loader, self.episode, self.moves)

    def some_turns(self, count: int) -> list[int]:
        busy = sorted({decision.turn for decision in self.reasoned})
        return busy[:: max(1, -(-len(busy) // count))]

    def follows_links(self) -> Iterator[Case]:
        """Each goal of a chain is linked to the next, and the last is a top goal."""
        names = {goal.term: goal.name for goal in self.lattice.goals}
        links = {(names[link.child], names[link.parent]) for link in self.lattice.links if link.kind != "conflict"}
        tops = {names[top] for top in self.lattice.tops}
        return (
            Case(links.issuperset(pairwise(one.goals)) and one.goals[-1] in tops, (one.turn, one.action, one.goals))
            for one in self.reasoned
        )

    def has_largest(self) -> Iterator[Case]:
        """The goal with the largest number is on the chain. A plan's step has no number for a goal, but a cost."""
        for one in self.reasoned:
            numbers = {name: number for name, number in one.numbers if name in self.lattice.by_name}
            yield Case(not numbers or max(numbers.values()) in map(numbers.get, one.goals), one)

    def is_open(self) -> Iterator[Case]:
        """No goal on the chain is achieved already, nor a thing that the player never in that game sets out to get."""
        achieved: dict[int, set[str]] = {}
        taken = {self.domain.actions[action[0]].term for _, action in self.moves.histories[0]}
        to_achieve = [
            goal for goal in self.lattice.goals if goal.kind == "achieve" and goal.term.predicate != TOUCHES
        ]  # a contact is over at once
        for match in self.replay():
            state = StateView(match)
            achieved[match.turn] = {goal.name for goal in to_achieve if state.mine(goal.term)}
        sent_for = {
            action.term for action in self.domain.actions for one in self._errands() if one == action.term.phrase
        }
        idle = {goal.name for goal in self._things() if (taken | sent_for).isdisjoint(one.cause for one in goal.means)}
        idle = idle if self.episode.outcome != "loss" else set()  # a defeat hides what it would have gone on to do
        until = self.episode.steps * (JUDGED if self.episode.steps == self.episode.turns else 1)
        for one in (one for one in self.reasoned if one.turn <= until):
            wrong = (achieved[one.turn] | idle).intersection(one.goals)
            yield Case(not wrong, (one.turn, one.actor, one.action, wrong))

    def _errands(self) -> set[str]:
        """Return what actors were sent somewhere to do."""
        return {one.action.rpartition(" to ")[2] for one in self.decisions}

    def _things(self) -> list[Goal]:
        """Return the goals, below the top, to have something that an action makes."""
        made = {*self.domain.propositions, *(relation.count for relation in self.domain.relations)}
        made |= {means.effect for goal in self.lattice.goals for means in goal.means if _names(means.cause, goal.term)}
        wanted = (goal for goal in self.lattice.goals if goal.kind in ("achieve", "maximize") and goal.means)
        return [goal for goal in wanted if goal.term in made and goal.term not in self.lattice.tops]

    def falls_with_priority(self, turns: int) -> Iterator[Case]:
        """Lowering the priority of a goal on the chain lowers the action's value, in the same state."""
        chosen = self.some_turns(turns)
        for match in (match for match in self.replay() if match.turn in chosen and match.outcome is None):
            before = {(made.actor, made.action): made for made in reversed(self._decided(match))}
            for goal in sorted({goal for made in before.values() for goal in made.goals}):
                after = self._decided(match, goal)
                for made in (made for made in before.values() if goal in made.goals):
                    if (value := self._value_of(made, after)) is not None:
                        about = match.turn, made.actor, made.action, goal, made.value, value
                        lines = {(one.action, one.purpose, one.plan) for one in (made, *after)}
                        yield Case(value < made.value, about, self.is_search and len(lines) > 1)

    def _value_of(self, made: Decision, decisions: list[Decision]) -> float | None:
        """Return an action's value in other decisions. One that a search has dropped is worth at most what it chose."""
        own = [one for one in decisions if one.actor == made.actor]
        weighed = (each for one in own for each in (one, *(other for other in one.alternatives if other.is_valued)))
        bound = own[0].value if own and self.is_search else None
        return next((each.value for each in weighed if each.action == made.action), bound)

    def _decided(self, match: Match, lowered: str = "") -> list[Decision]:
        """Return the decisions of a new player in a state that its actions leave as it is."""
        me, lattice = self.setup.me, self.setup.me.knowledge.lattice
        factor = LOWERED_FOR_SEARCH if self.is_search else LOWERED
        if lowered:
            lattice = lattice.with_goal(replace(goal := lattice.by_name[lowered], priority=factor * goal.priority))
        with patch.object(match, "act", lambda action: True):
            knowledge = me.knowledge._replace(lattice=lattice)
            return list(me.player(match, knowledge, me.settings, np.random.default_rng(0)).play())

    def why_not_is_right(self, turns: int, questions: int) -> Iterator[Case]:
        """The verdict agrees with the recorded rankings and, where they are silent, with what the engine allowed."""
        rng = np.random.default_rng(self.episode.seed)
        for turn, seen in self._legality(self.some_turns(turns)).items():
            actors = list(seen)
            for _ in range(questions):
                name, entity = actor = actors[rng.integers(len(actors))]
                kinds = [at for at, kind in enumerate(self.domain.actions) if kind.term.entity == entity.type]
                legal = sorted(set().union(*seen[actor]))
                number = int(rng.choice(legal if legal and rng.random() < 0.5 else kinds))
                if not self.domain.actions[number].is_group:
                    phrase = self.domain.actions[number].term.phrase
                    answer = next(
                        one for one in self.agent.why_not(phrase, self.episode.id, turn, name) if one.actor == name
                    )
                    right = self._verdicts(turn, name, number, [number in each for each in seen[actor]])
                    yield Case(answer.verdict in right, (answer, right))

    def _verdicts(self, turn: int, actor: str, number: int, was_legal: list[bool]) -> set[str]:
        """Return the verdicts that are right. Where legality changed within the turn, either side of that is."""
        phrase = self.domain.actions[number].term.phrase
        mine = [one for one in self.decisions if (one.turn, one.actor) == (turn, actor)]
        if any(self._type_of(one.action) == phrase for one in mine):
            return {"chosen"}
        if any(one.action.endswith(f" to {phrase}") for one in mine):
            return {"planned"}
        if any(self._type_of(other.action) == phrase for one in mine for other in one.alternatives):
            return {"outranked"}
        is_passed = any((one.turn, one.actor) == (turn, actor) and number in one.actions for one in self.moves.passes)
        earlier = [one for one in self.decisions if one.actor == actor and one.turn < turn]
        right = {"outranked"} if is_passed else set()
        right |= {"planned"} if earlier and not mine and earlier[-1].action.endswith(f" to {phrase}") else set()
        right |= {"outranked", "not due", "no goal"} if any(was_legal) else set()
        return right | ({"illegal"} if not all(was_legal) else set())

    def _type_of(self, words: str) -> str:
        phrases = (action.term.phrase for action in self.domain.actions if not action.is_group)
        return max((phrase for phrase in phrases if f"{words} ".startswith(f"{phrase} ")), key=len, default="")

    def _legality(self, turns: list[int]) -> dict[int, dict[tuple[str, Entity], list[set[int]]]]:
        """Return, by turn and by actor that acted in it, the action types that were legal before each of its acts."""
        found: dict[int, dict[tuple[str, Entity], list[set[int]]]] = {}
        for match in self.replay():

            def look(action: Action, match: Match = match) -> None:
                legal = set(match.options(action.actor).types.tolist())
                found.setdefault(match.turn, {}).setdefault((match.name(action.actor), action.actor), []).append(legal)

            match.forewarn = look if match.turn in turns else None
        return found


def _names(action: Term, goal: Term) -> bool:
    return action.argument == goal.argument != ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+")
    parser.add_argument("--seeds", default="901-903")
    parser.add_argument("--turns", type=int)
    parser.add_argument("--kb", help="a knowledge base that has learned the games")
    parser.add_argument("--show", type=int, default=0, help="print so many of each measure's failures")
    options = parser.parse_args()
    first, last = map(int, options.seeds.split("-"))
    with tempfile.TemporaryDirectory() as folder, Agent(options.kb or Path(folder) / "traces.db") as agent:
        for _, group in groupby(options.games, lambda game: agent.loader.find(game).family.name):
            games = list(group)
            for player in lattice_players(family := agent.loader.find(games[0]).family):
                seeds = range(first, last + 1)
                print(f"{family.name}, {player}:")
                report(
                    [Played(agent, game, player, seed, options.turns) for game in games for seed in seeds], options.show
                )


def report(episodes: list[Played], shown: int) -> None:
    """Print each measure over some episodes, with some of its failures."""
    measures = {
        "along links": Played.follows_links,
        "largest on the chain": Played.has_largest,
        "open and worked towards": Played.is_open,
        "falls with priority": partial(Played.falls_with_priority, turns=3),
        "why-not right": partial(Played.why_not_is_right, turns=4, questions=3),
    }
    for name, measure in measures.items():
        cases = [case for one in episodes for case in measure(one)]
        failures = [case for case in cases if not case.is_true]
        missed = sum(case.is_other_line for case in failures)
        other = f"; in {missed} failures the search found another line" * bool(missed)
        print(f"  {name}: {len(cases) - len(failures):,} of {len(cases):,}{other}", flush=True)
        for case in failures[:: 1 + len(failures) // (shown or 1)][:shown]:
            print(f"      {case.about}")


def lattice_players(family: Family) -> list[str]:
    """Return a family's own lattice players, each once. The papers' baselines are left as published."""
    kinds = (kind for kind in family.players if kind.uses_lattice)
    return list({kind.player: kind.name for kind in kinds if kind.player.startswith("reasoner.players.")}.values())


if __name__ == "__main__":
    main()
