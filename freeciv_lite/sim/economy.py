"""A city's arithmetic, given its effects: bonuses, waste, taxes, moods and upkeep."""

from typing import Any

from freeciv_lite.sim.compiling import inner
from freeciv_lite.sim.state import (
    ANGRY,
    CONTENT,
    FOOD,
    GOLD,
    HAPPY,
    LUXURY,
    N_OUTPUTS,
    SCIENCE,
    SHIELD,
    TRADE,
    UNHAPPY,
)

_PLENTY = 1 << 20


@inner
def _shift(city: Any, source: int, target: int, cost: int, points: int) -> int:
    """Move citizens from one mood to another at a cost each, and return the points left."""
    moved = min(city.moods[source], max(points, 0) // cost)
    city.moods[source] -= moved
    city.moods[target] += moved
    return points - moved * cost


@inner
def _calm(city: Any, points: int) -> None:
    _shift(city, UNHAPPY, CONTENT, 1, _shift(city, ANGRY, UNHAPPY, 1, points))


@inner
def _upset(city: Any, points: int) -> None:
    _shift(city, HAPPY, CONTENT, 1, _shift(city, HAPPY, UNHAPPY, 2, _shift(city, CONTENT, UNHAPPY, 1, points)))


@inner
def _settle_moods(rules: Any, city: Any) -> None:
    """Run the six stages of happiness: base, luxury, buildings, nationality, units, wonders."""
    moods, workers = city.moods, city.size - city.n_specialists
    moods[HAPPY] = 0
    moods[CONTENT] = max(0, min(city.size, city.allowance) - city.n_specialists)
    moods[ANGRY] = min(max(0, -city.allowance), workers) * rules.angry_citizens
    moods[UNHAPPY] = workers - moods[CONTENT] - moods[ANGRY]
    steps = city.production[LUXURY] // rules.happy_cost if rules.happy_cost else _PLENTY
    steps = _shift(city, CONTENT, HAPPY, 1, _shift(city, ANGRY, UNHAPPY, 1, steps))
    _shift(city, UNHAPPY, CONTENT, 1, _shift(city, UNHAPPY, HAPPY, 2, steps))
    _calm(city, city.make_content)
    _upset(city, city.foreign_unrest)
    _calm(city, city.martial_law)
    _upset(city, city.military_unrest)
    left = _shift(city, UNHAPPY, HAPPY, 2, _shift(city, CONTENT, HAPPY, 1, city.make_happy))
    _calm(city, _PLENTY if city.no_unhappy else left + city.force_content)
    city.disorder = moods[HAPPY] < moods[UNHAPPY] + 2 * moods[ANGRY]
    city.happy = (
        (city.size >= rules.celebrate_size) & (moods[UNHAPPY] + moods[ANGRY] == 0) & (2 * moods[HAPPY] >= city.size)
    )


@inner
def _split_trade(city: Any, player: Any, trade: int) -> None:
    """Share trade out by the rates. Leftovers go to the largest remainder, then the smaller share, then science."""
    left, served = trade, 0
    for output in range(GOLD, N_OUTPUTS):
        city.production[output] += trade * player.rates[output] // 100
        left -= trade * player.rates[output] // 100
    for _ in range(left):
        best, best_claim = 0, -_PLENTY
        for turn in range(3):
            output = GOLD + (turn + 2) % 3
            share = trade * player.rates[output]
            claim = share % 100 * _PLENTY - share // 100
            if (claim > best_claim) & (served >> output & 1 == 0):
                best, best_claim = output, claim
        city.production[best] += 1
        served |= 1 << best


@inner
def _with_bonus(city: Any, output: int) -> int:
    return max(0, city.production[output] * city.bonus[output] // 100 + city.bonus_added[output])


@inner
def _waste(rules: Any, city: Any, output: int) -> int:
    """Return what is lost of an output: of trade, first a share for a city that is too small."""
    total, for_size = _with_bonus(city, output), 0
    if (output == TRADE) & (city.size < max(rules.full_trade_size, rules.no_trade_size + 1)):
        steps = max(1, rules.full_trade_size - rules.no_trade_size)
        for_size = total if city.size <= rules.no_trade_size else total * (rules.full_trade_size - city.size) // steps
    lost = (total - for_size) * city.waste_level[output] // 100
    lost -= lost * city.waste_cut[output] // 100
    return for_size + max(0, min(lost, total - for_size))


@inner
def tally(rules: Any, city: Any, player: Any) -> None:
    """Work out a city's production, moods and surplus from `city.base` and its effects."""
    made = city.production
    for output in range(N_OUTPUTS):
        made[output] = city.base[output]
    made[TRADE] += city.route_trade
    made[GOLD] += city.tithes
    for output in range(N_OUTPUTS):
        city.waste[output] = _waste(rules, city, output)
    trade = _with_bonus(city, TRADE) - city.waste[TRADE]
    if player.government == rules.anarchy:
        made[LUXURY] += trade
    else:
        _split_trade(city, player, trade)
    for output in range(N_OUTPUTS):
        made[output] = _with_bonus(city, output) - city.waste[output]
    _settle_moods(rules, city)
    if city.disorder:
        made[FOOD] = min(made[FOOD], city.usage[FOOD])
        made[SHIELD] = min(made[SHIELD], city.usage[SHIELD])
        made[GOLD] = made[SCIENCE] = 0
    for output in range(N_OUTPUTS):
        left = made[output] - city.usage[output]
        city.surplus[output] = left - max(0, left) * city.surplus_waste[output] // 100
