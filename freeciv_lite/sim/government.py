"""Governments, revolutions, tax rates, war and peace."""

from freeciv_lite.domain.terms import PLAYER, Happening
from freeciv_lite.sim.simulation import Simulation, about
from freeciv_lite.sim.state import GOLD, LUXURY, NOBODY, SCIENCE, Effect

RATE_STEP = 10


def available(sim: Simulation, player: int) -> list[int]:
    """Return the governments that a player can turn to."""
    record, at = sim.players[player], about(player)
    anything = sim.effect(Effect.ANY_GOVERNMENT, at) > 0
    current = record["government"], record["next_government"], sim.rules["anarchy"]
    choices = enumerate(sim.tables.government_reqs)
    return [each for each, reqs in choices if each not in current and (anything or sim.holds(reqs, at))]


def revolt(sim: Simulation, player: int, government: int) -> None:
    """Start a revolution, or change the aim of one. In the turn that one ends, another change is free."""
    record = sim.players[player]
    if record["revolution_ends"] == NOBODY:
        record["revolution_ends"] = sim.turn + _revolution_length(sim, player, government)
    record["government"], record["next_government"] = sim.rules["anarchy"], government
    continue_revolution(sim, player)
    if record["next_government"] != NOBODY:
        _take_effect(sim, player)


def _revolution_length(sim: Simulation, player: int, government: int) -> int:
    if sim.effect(Effect.NO_ANARCHY, about(player)) > 0:
        return 0
    style, turns = sim.setup.revolentype.upper(), sim.setup.revolen
    turns = max(1, turns - sim.adoptions[government] * ("QUICK" in style))
    return int(sim.rng.integers(turns)) + 1 if "RAND" in style else turns


def continue_revolution(sim: Simulation, player: int) -> None:
    """Install the next government when its time has come."""
    record = sim.players[player]
    if record["next_government"] == NOBODY:
        if record["revolution_ends"] < sim.turn:
            record["revolution_ends"] = NOBODY
    elif record["revolution_ends"] <= sim.turn:
        record["government"], record["next_government"] = record["next_government"], NOBODY
        sim.adoptions[record["government"]] += 1
        _take_effect(sim, player)
        sim.report(player, Happening.GOVERNMENT_CHANGED, PLAYER, player)


def _take_effect(sim: Simulation, player: int) -> None:
    sim.review(player)
    fit_rates(sim, player)
    sim.refresh(sim.cities_of(player))


def fit_rates(sim: Simulation, player: int) -> None:
    """Move whatever exceeds the government's limit to science, then tax, then luxury."""
    rates, parameters = sim.players[player]["rates"], sim.ruleset.parameters
    if not parameters.changable_tax:
        rates[GOLD:] = parameters.forced_rates
        return
    most = max(40, sim.players[player]["max_rate"] // RATE_STEP * RATE_STEP)
    rates[:] = rates.clip(max=most)
    for output in (SCIENCE, GOLD, LUXURY):
        rates[output] = min(most, rates[output] + 100 - rates.sum())


def can_shift(sim: Simulation, player: int, giver: int, taker: int) -> bool:
    """Tell whether a step of trade can go from one output to another."""
    record = sim.players[player]
    room = record["rates"][giver] >= RATE_STEP and record["rates"][taker] + RATE_STEP <= record["max_rate"]
    return bool(room) and sim.ruleset.parameters.changable_tax


def shift(sim: Simulation, player: int, giver: int, taker: int) -> None:
    """Move a step of trade from one output to another."""
    rates = sim.players[player]["rates"]
    rates[giver] -= RATE_STEP
    rates[taker] += RATE_STEP
    sim.refresh(sim.cities_of(player))


def rivals(sim: Simulation, player: int) -> list[int]:
    """Return the other living players, met or not. Barbarians are no rivals: they cannot win."""
    contending = sim.players["alive"] & ~sim.players["is_barbarian"]
    return [each for each in contending.nonzero()[0].tolist() if each != player]


def _marked(sim: Simulation, player: int, field: str) -> list[int]:
    bits = sim.players[player][field]
    return [each for each in range(len(sim.players)) if each != player and bits >> each & sim.players[each]["alive"]]


def enemies(sim: Simulation, player: int) -> list[int]:
    """Return the living players that one has met and is not at peace with. As on the server, contact means war."""
    return [each for each in _marked(sim, player, "met") if sim.at_war(player, each)]


def can_offer_peace(sim: Simulation, player: int) -> bool:
    return any(not sim.players[player]["offers"] >> each & 1 for each in enemies(sim, player))


def offer_peace(sim: Simulation, player: int) -> None:
    """Offer peace to every enemy. It holds with each that has offered it too, or later does."""
    for each in enemies(sim, player):
        sim.players[player]["offers"] |= 1 << each
        if sim.players[each]["offers"] >> player & 1:
            _set_peace(sim, player, each, True)


def can_declare_war(sim: Simulation, player: int) -> bool:
    """Tell whether there is a peace to break, and no senate to forbid it."""
    return bool(_marked(sim, player, "peace")) and sim.effect(Effect.HAS_SENATE, about(player)) <= 0


def wronged(sim: Simulation, player: int, tile: int = NOBODY) -> list[int]:
    """Return whose peace a declaration of war breaks: the owner's if it names a city's tile, or else all."""
    friends, city = _marked(sim, player, "peace"), NOBODY if tile == NOBODY else sim.tiles["city"][tile]
    return [each for each in friends if city == NOBODY or each == sim.cities["owner"][city]]


def declare_war(sim: Simulation, player: int, tile: int = NOBODY) -> None:
    for each in wronged(sim, player, tile):
        _set_peace(sim, player, each, False)


def _set_peace(sim: Simulation, one: int, other: int, peace: bool) -> None:
    for player, rival in ((one, other), (other, one)):
        record = sim.players[player]
        record["offers"] &= ~(1 << rival)
        record["peace"] = record["peace"] & ~(1 << rival) | peace << rival
