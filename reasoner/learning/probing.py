"""Influences by experiment, in a game whose state can be set: change one value, and see what else differs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from reasoner.domain import Influence, InfluenceKind, Source, Term
from reasoner.model import Model
from reasoner.sample import Action
from reasoner.simple import PLAYER, Move, SimpleGame, State

GAMES = 12
LONGEST_GAME = 100
MOST_TRIALS = 60_000  # of one rule on one state
STATES = 150  # at most, for each rule
LEVELS = (0, 1, 2, 3, 4, 5, 7, 10, 20, 50, 100, 1000)  # tried beside the values that play has shown
CONDITION_SIZE = 0.1  # the magnitude given to a condition, which has none of its own

Rule = Callable[[State], bool]  # applies itself, or says that it is illegal


def probe(game: SimpleGame) -> Model:
    """Return what each action and the end of a turn change, and which values that depends on."""
    probes, terms = _Probes(game), game.domain.terms_of(PLAYER.type)
    influences: list[Influence] = []
    rules = [(move.term, partial(_take, move), move.source) for move in game.moves]
    for action, rule, source in [*rules, (None, partial(_end, game), game.source_of(game.end_turn))]:
        changes, slopes, gates = probes.trials(
            rule, max(8, min(STATES, MOST_TRIALS // (2 * len(terms) * (len(rules) + 1))))
        )
        name = f'"{action.phrase}"' if action else "the end of a turn"

        def found(kind: InfluenceKind, cause: Term, effect: int, size: float, text: str, at: Source = source) -> None:
            if size and cause != terms[effect]:
                cited, sign = Source("experiment", text, at.file, at.line), 1 if size > 0 else -1
                kind = "depends" if cause in game.domain.propositions else kind
                influences.append(Influence(kind, cause, terms[effect], sign, cited, magnitude=abs(size)))

        for effect, sizes in changes.items() if action else ():
            text = f"{name} changed it in {len(sizes)} trials"
            found("action", action, effect, _usual(sizes), text)  # type: ignore[arg-type]
            for cause, ways in gates.items() if _usual(sizes) > 0 or terms[effect] in _wanted_low(game) else ():
                size = CONDITION_SIZE * np.sign(_usual(ways)) * np.sign(_usual(sizes))
                found("indirect", terms[cause], effect, float(size), f"whether {name} is allowed depends on it")
        for (cause, effect), sizes in slopes.items():
            found(
                "indirect" if action else "direct",
                terms[cause],
                effect,
                _usual(sizes),
                f"what {name} does depends on it",
            )
    first = game.values(probes.states[0])
    return Model(
        tuple(influences),
        standing=tuple(
            term for term, value in zip(terms, first, strict=True) if term in game.domain.propositions and value
        ),
    )


def _wanted_low(game: SimpleGame) -> set[Term]:
    return {top.term for top in game.domain.tops if top.kind in ("minimize", "prevent")}


def _usual(sizes: list[float]) -> float:
    """Return the median of the commoner sign. Probes set extreme values, which would drown a mean."""
    sign = 1 if fmean(size > 0 for size in sizes) >= 0.5 else -1
    return float(np.median([size for size in sizes if size * sign > 0]))


def _take(move: Move, state: State) -> bool:
    if is_legal := move.is_legal(state):
        move.apply(state)
    return is_legal


def _end(game: SimpleGame, state: State) -> bool:
    game.end_turn(state)
    return True


class _Probes:
    def __init__(self, game: SimpleGame) -> None:
        self.game, self.rng, self.chance = game, np.random.default_rng(0), np.random.default_rng(1)
        self.states = [state for seed in range(GAMES) for state in self._random_game(seed)]
        seen, amounts = zip(*map(game.values, self.states), strict=True), len(game.domain.quantities)
        self.levels = [
            sorted({*own, *LEVELS}) if column < amounts else [False, True] for column, own in enumerate(seen)
        ]

    def trials(
        self, rule: Rule, count: int
    ) -> tuple[dict[int, list[float]], dict[tuple[int, int], list[float]], dict[int, list[float]]]:
        """Return a rule's changes by column, their slopes by cause and effect, and how columns move its legality."""
        changes: dict[int, list[float]] = defaultdict(list)
        slopes: dict[tuple[int, int], list[float]] = defaultdict(list)
        gates: dict[int, list[float]] = defaultdict(list)
        for trial in range(count):
            luck = np.random.default_rng(trial).bit_generator.state
            for _ in range(20):  # a state in which it is legal says most
                if (base := self._change(rule, state := self._state(self.rng.choice([0, 0.2, 0.9])), luck)) is not None:
                    break
            else:
                continue
            for effect in np.flatnonzero(base).tolist():
                changes[effect].append(base[effect])
            for cause, value in enumerate(self.game.values(state)):
                for level in {0, self._level(cause)} - {value}:
                    other = self._change(rule, self._with(state.copy(self.chance), cause, level), luck)
                    if other is None:
                        gates[cause].append(value - level)
                    for effect in () if other is None else np.flatnonzero(np.abs(other - base) > 1e-9).tolist():
                        slopes[cause, effect].append((other[effect] - base[effect]) / (level - value))  # type: ignore[index]
        return changes, slopes, gates

    def _random_game(self, seed: int) -> Iterator[State]:
        match = self.game.start(self.game.levels[seed % len(self.game.levels)], seed, None, {})
        while match.outcome is None and match.turn < LONGEST_GAME:
            match.sample()  # it refuses a state whose shape has changed
            yield match.now.copy(self.chance)
            if len(types := match.options(PLAYER).types):
                match.act(Action(int(self.rng.choice(types)), PLAYER))
            match.advance()

    def _state(self, share: float) -> State:
        """Return a state from play, with a share of its values drawn anew."""
        state = self.states[self.rng.integers(len(self.states))].copy(self.chance)
        for column in np.flatnonzero(self.rng.random(len(self.levels)) < share).tolist():
            self._with(state, column, self._level(column))
        return state

    def _level(self, column: int) -> float:
        level: float = self.levels[column][self.rng.integers(len(self.levels[column]))]
        return level

    def _with(self, state: State, column: int, level: float) -> State:
        name, key = self.game.places[column]
        if key is None:
            state[name] = level
        elif isinstance(state[name], tuple):
            state[name] = (*state[name][:key], level, *state[name][key + 1 :])
        else:
            state[name][key] = level
        return state

    def _change(self, rule: Rule, state: State, luck: Mapping[str, Any]) -> np.ndarray | None:
        """Return what a rule adds to each column, with the same luck each time; None if it cannot be applied."""
        self.chance.bit_generator.state, after = luck, state.copy(self.chance)
        try:
            return np.subtract(self.game.values(after), self.game.values(state), dtype=float) if rule(after) else None
        except Exception:  # the state was made up, and may be one that the game never has to cope with
            return None
