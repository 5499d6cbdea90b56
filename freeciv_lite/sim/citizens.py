"""Sharing a city's citizens among the kinds of work: by its governor or, if it has none, as the server does."""

from typing import Any, NamedTuple

from freeciv_lite.sim.compiling import inner
from freeciv_lite.sim.economy import tally
from freeciv_lite.sim.state import ANGRY, FOOD, GOLD, HAPPY, LUXURY, N_OUTPUTS, NOBODY, SCIENCE, SHIELD, TRADE, UNHAPPY

_WORTHLESS = -(1 << 20)
_OUTPUT_BASE = 16  # of the number whose digits are a kind of work's outputs
_SHORTFALL, _DISORDER, _FAMINE = 1 << 12, 1 << 16, 1 << 24
"""What the placing of citizens gives up to avoid each point of a deficit, each point of disorder, and famine."""


class Demands(NamedTuple):
    """The least surpluses that a placing should leave, and whether it should keep order (1) or not (0)."""

    food: int
    shields: int
    order: int


@inner
def employ(city: Any, kind: Any, count: int) -> None:
    """Put citizens to a kind of work, or take them off it."""
    kind.taken += count
    if kind.specialist != NOBODY:
        city.n_specialists += count
    for output in range(N_OUTPUTS):
        city.base[output] += count * kind.output[output]


@inner
def _penalty(city: Any, demands: Demands) -> int:
    """Return what it costs that a tallied city misses the demands. A governor also minds deficits, and famine most."""
    food, shields = city.surplus[FOOD], city.surplus[SHIELD]
    lacking = max(0, demands.food - food) + max(0, demands.shields - shields)
    unrest = max(0, city.moods[UNHAPPY] + 2 * city.moods[ANGRY] - city.moods[HAPPY]) + city.disorder
    penalty = _SHORTFALL * lacking + _DISORDER * unrest * demands.order
    if city.governed:
        famine = (food < 0) & (city.size == 1)  # in a larger city, famine cures unrest by shrinking it
        penalty += _SHORTFALL * (4 * max(0, -food) + 3 * max(0, -shields)) + _FAMINE * famine
    if city.weights[LUXURY]:  # a governor who values luxury wants a celebration
        sad = city.moods[UNHAPPY] + 2 * city.moods[ANGRY] + max(0, (city.size + 1) // 2 - city.moods[HAPPY])
        penalty += _SHORTFALL // 4 * sad
    return penalty


@inner
def _fitness(rules: Any, game: Any, city: Any, player: Any, demands: Demands) -> int:
    """Return the weighted surplus, less the penalty."""
    tally(rules, city, player)
    fitness = 0
    for output in range(N_OUTPUTS):
        fitness += game.spare[output] * city.surplus[output]
    return fitness - _penalty(city, demands)


@inner
def _choose_weights(game: Any, city: Any) -> None:
    """Put the city's own weights in `game.spare`, or the server's if it has none."""
    weights, total = game.spare, 0
    for output in range(N_OUTPUTS):
        weights[output] = city.weights[output]
        total += weights[output]
    if total == 0:
        weights[FOOD] = 20 if city.size == 1 else 10 * (city.food_stock != city.granary)
        weights[SHIELD], weights[GOLD], weights[SCIENCE] = 5, 2, 2


@inner
def _precedence(game: Any, city: Any, player: Any, kind: Any) -> int:
    """Return how early the server tries a kind of work: by a rough worth, then by its outputs from food on."""
    worth = outputs = 0
    for output in range(N_OUTPUTS):
        percents = 100 * kind.output[output] + player.rates[output] * kind.output[TRADE]
        worth += percents * city.bonus[output] * (game.spare[output] + (output == LUXURY))
        outputs = outputs * _OUTPUT_BASE + min(kind.output[output], _OUTPUT_BASE - 1)
    return worth * _OUTPUT_BASE**N_OUTPUTS + outputs


@inner
def _place_greedily(game: Any, city: Any) -> None:
    weights = game.spare
    for _ in range(city.size):
        best, best_worth = 0, _WORTHLESS
        for k in range(game.n_kinds):
            kind, worth = game.kinds[k], game.kinds[k].output[TRADE] * max(weights[GOLD], weights[SCIENCE])
            for output in range(N_OUTPUTS):
                worth += weights[output] * kind.output[output]
            if (kind.taken < kind.supply) & (worth > best_worth):
                best, best_worth = k, worth
        employ(city, game.kinds[best], 1)


@inner
def _improve(rules: Any, game: Any, city: Any, player: Any, demands: Demands) -> None:
    """Make the best single change for as long as one helps. Among equals the server keeps the first that it tries."""
    fittest, source, target = _fitness(rules, game, city, player, demands), 0, 0
    while source != NOBODY:
        employ(city, game.kinds[source], -1)
        employ(city, game.kinds[target], 1)
        source, earliest = NOBODY, 0
        for old in range(game.n_kinds):
            for new in range(game.n_kinds if game.kinds[old].taken else 0):
                if (new != old) & (game.kinds[new].taken < game.kinds[new].supply):
                    employ(city, game.kinds[old], -1)
                    employ(city, game.kinds[new], 1)
                    fitness, earlier = _fitness(rules, game, city, player, demands), 0
                    employ(city, game.kinds[new], -1)
                    employ(city, game.kinds[old], 1)
                    if (fitness >= fittest) & ~city.governed:
                        earlier += _precedence(game, city, player, game.kinds[new])
                        earlier -= _precedence(game, city, player, game.kinds[old])
                    if (fitness > fittest) | ((fitness == fittest) & (earlier > earliest)):
                        fittest, earliest, source, target = fitness, earlier, old, new
    tally(rules, city, player)


@inner
def choose_kinds(rules: Any, game: Any, city: Any, player: Any) -> None:
    """Share the citizens among `game.kinds`.

    The server wants food and shields to spare, and order. Failing that it wants no deficit, and order; and failing
    that, no deficit worse than the city's `surplus` shows now.
    """
    no_worse = Demands(min(city.surplus[FOOD], 0), min(city.surplus[SHIELD], 0), 0)
    _choose_weights(game, city)
    _place_greedily(game, city)
    for demands in (Demands(int(game.spare[FOOD] > 0), 1, 1), Demands(0, 0, 1), no_worse):
        _improve(rules, game, city, player, demands)
        if city.governed or _penalty(city, demands) == 0:
            break
