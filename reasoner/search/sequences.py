"""Searches over whole sequences of actions: exhaustive look-ahead, rolling horizon evolution, and the microbial GA."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inner, kernel
from reasoner.search.integers import wide
from reasoner.search.model import ONGOING, Model, outcome
from reasoner.search.playout import PLAYOUT, START, Horizon, highest, plan_value
from reasoner.search.rng import Stream, below, new_stream, uniform
from reasoner.search.spatial import Records

INFECTION = 0.1  # the chance that the loser of a microbial tournament takes a gene from the winner


class Population(NamedTuple):
    """Sequences of macro-actions and their values."""

    plans: NDArray[np.int64]  # by individual and depth; the last row is spare
    fitness: NDArray[np.float64]  # by individual; NaN until it is evaluated
    values: NDArray[np.float64]  # by first action: the best fitness seen, or NaN
    evaluated: NDArray[np.int64]  # one element: how many evaluations have been made
    playout: Records  # one element
    stream: Stream


class _SequenceSearch:
    def __init__(self, actions: int, horizon: Horizon, seed: int, size: int) -> None:
        self.horizon = horizon
        self._generator = np.random.default_rng(seed)
        plans = np.zeros((size + 1, horizon.depth), np.int64)
        counters = np.zeros(1, np.int64), np.zeros(1, PLAYOUT)
        self._population = Population(plans, np.zeros(size), np.zeros(actions), *counters, new_stream(seed))
        self.reset()

    def reset(self) -> None:
        """Draw a new population."""
        population = self._population
        population.plans[:] = self._generator.integers(len(population.values), size=population.plans.shape)
        population.fitness[:] = population.values[:] = np.nan
        population.evaluated[0] = 0

    def values(self) -> NDArray[np.float64]:
        """Return by first action the best value of a sequence that begins with it."""
        return self._population.values

    def best(self) -> int:
        """Return the first action of the best sequence."""
        return highest(self._population.values, self._generator)


class Lookahead(_SequenceSearch):
    """Try every sequence of `horizon.depth` actions, or as many as the budget allows. Ross, section 5.1."""

    def __init__(self, actions: int, horizon: Horizon, seed: int) -> None:
        super().__init__(actions, horizon, seed, size=0)

    def run(self, model: Model, calls: int) -> int:
        """Go on through the sequences."""
        total = min(len(self._population.values) ** self.horizon.depth, 2**62)
        return enumerate_plans(model, self._population, self.horizon, total, calls)


class Rhea(_SequenceSearch):
    """The rolling horizon evolutionary algorithm. Perez-Liebana et al., section IV-A."""

    def run(self, model: Model, calls: int) -> int:
        """Breed until the calls are spent."""
        return evolve(model, self._population, self.horizon, calls)

    def best(self) -> int:
        """Return the first action of the fittest individual."""
        return int(self._population.plans[highest(self._population.fitness, self._generator), 0])


class Microbial(_SequenceSearch):
    """The genetic algorithm of Ross, section 4.2.1: microbial tournaments, in one population for each first action."""

    def __init__(self, actions: int, horizon: Horizon, seed: int, size: int) -> None:
        super().__init__(actions, horizon, seed, actions * size)

    def run(self, model: Model, calls: int) -> int:
        """Hold tournaments until the calls are spent."""
        return hold_tournaments(model, self._population, self.horizon, calls)


@kernel
def enumerate_plans(model: Model, population: Population, horizon: Horizon, total: int, calls: int) -> int:
    """Count through the sequences with the first action changing fastest, so that a cut favours none."""
    population.playout[0].calls = 0
    actions = len(population.values)
    while population.evaluated[0] < total and _affordable(model, population, horizon, calls, 1):
        number = population.evaluated[0]
        for depth in range(horizon.depth):
            population.plans[0, depth], number = number % actions, number // actions
        _evaluate(model, population, horizon, wide(0), calls)
    return population.playout[0].calls


@kernel
def evolve(model: Model, population: Population, horizon: Horizon, calls: int) -> int:
    """Cross two tournament winners, mutate one gene, and keep the child if it is among the best."""
    population.playout[0].calls = 0
    plans, fitness, stream, size = population.plans, population.fitness, population.stream, len(population.fitness)
    while _affordable(model, population, horizon, calls, 1):
        newcomer = population.evaluated[0]
        if newcomer < size:
            fitness[newcomer] = _evaluate(model, population, horizon, newcomer, calls)
            continue
        mother, father = _tournament(population), _tournament(population)
        for depth in range(horizon.depth):
            plans[size, depth] = plans[mother if below(stream, 2) else father, depth]
        plans[size, below(stream, horizon.depth)] = below(stream, len(population.values))
        value, worst = _evaluate(model, population, horizon, size, calls), 0
        for individual in range(size):
            worst = individual if fitness[individual] < fitness[worst] else worst
        if value > fitness[worst]:
            fitness[worst] = value
            for depth in range(horizon.depth):
                plans[worst, depth] = plans[size, depth]
    return population.playout[0].calls


@kernel
def hold_tournaments(model: Model, population: Population, horizon: Horizon, calls: int) -> int:
    """For each first action in turn, let two of its individuals compete; the loser is infected and mutated."""
    population.playout[0].calls = 0
    plans, stream, actions = population.plans, population.stream, len(population.values)
    size = len(population.fitness) // actions
    while _affordable(model, population, horizon, calls, 2):
        action = population.evaluated[0] // 2 % actions
        drawn = below(stream, size)
        winner, loser = action * size + drawn, action * size + (drawn + 1 + below(stream, size - 1)) % size
        plans[winner, 0] = plans[loser, 0] = action
        if _evaluate(model, population, horizon, winner, calls) < _evaluate(model, population, horizon, loser, calls):
            winner, loser = loser, winner
        for depth in range(1, horizon.depth):
            if uniform(stream) < INFECTION:
                plans[loser, depth] = plans[winner, depth]
            if uniform(stream) < 1 / horizon.depth:
                plans[loser, depth] = below(stream, actions)
    return population.playout[0].calls


@inner
def _affordable(model: Model, population: Population, horizon: Horizon, calls: int, evaluations: int) -> bool:
    """Tell whether so many more evaluations fit. The very first is made anyway, and is cut off with the calls."""
    needed = evaluations * horizon.depth * horizon.macro if population.evaluated[0] else 1
    return population.playout[0].calls + needed <= calls and outcome(model, START) == ONGOING


@inner
def _evaluate(model: Model, population: Population, horizon: Horizon, individual: int, calls: int) -> float:
    plan = population.plans[individual]
    value = plan_value(model, population.playout[0], horizon, plan, population.stream, calls)
    population.evaluated[0] += 1
    if not population.values[plan[0]] >= value:
        population.values[plan[0]] = value
    return value


@inner
def _tournament(population: Population) -> int:
    first, second = below(population.stream, len(population.fitness)), below(population.stream, len(population.fitness))
    return first if population.fitness[first] >= population.fitness[second] else second
