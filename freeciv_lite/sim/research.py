"""Research: what can be researched, what it costs, and what learning it brings."""

import numpy as np

from freeciv_lite.domain.terms import PLAYER, Happening
from freeciv_lite.sim.simulation import Rows, Simulation, about
from freeciv_lite.sim.state import NOBODY, Effect

_RISING_COSTS = "civ i|ii"


def available(sim: Simulation, player: int) -> Rows:
    """Return the techs whose prerequisites a player knows."""
    unknown = ~sim.players[player]["knows"][: len(sim.ruleset.techs)]
    open_ = unknown & ~(sim.tables.prerequisites & unknown).any(axis=1)
    for tech, reqs in sim.tables.research_reqs.items():
        open_[tech] &= sim.holds(reqs, about(player))
    return np.flatnonzero(open_)


def cost(sim: Simulation, player: int, tech: int) -> int:
    """Return the bulbs that a tech costs a player; for NOBODY, those of a future tech."""
    record, parameters = sim.players[player], sim.ruleset.parameters
    if tech == NOBODY or parameters.tech_cost_style == _RISING_COSTS:
        bulbs = float(parameters.base_tech_cost * (1 + record["n_techs"] + record["future_techs"]))
    else:
        bulbs = sim.ruleset.techs[tech].cost
    bulbs *= sim.effect(Effect.TECH_COST_FACTOR, about(player))
    leakage = parameters.tech_leakage
    if tech != NOBODY and leakage != "none" and (leakage != "embassies" or _has_embassies(sim, player)):
        bulbs *= 1 - sim.players["knows"][sim.players["alive"], tech].mean()
    return max(1, int(bulbs * sim.setup.sciencebox / 100))


def _has_embassies(sim: Simulation, player: int) -> bool:
    return sim.effect(Effect.HAVE_EMBASSIES, about(player)) > 0


def upkeep(sim: Simulation, player: int) -> int:
    """Return the bulbs that a player pays each turn for what it knows."""
    record, parameters, at = sim.players[player], sim.ruleset.parameters, about(player)
    if parameters.tech_upkeep_style == "none":
        return 0
    if parameters.tech_cost_style == _RISING_COSTS:
        bulbs = parameters.base_tech_cost * (record["n_techs"] + 1) * (record["n_techs"] + 2) / 2
    else:
        bulbs = sum(sim.ruleset.techs[tech].cost for tech in np.flatnonzero(record["knows"]))
    bulbs *= (sim.effect(Effect.TECH_COST_FACTOR, at) + 1) * sim.setup.sciencebox / 100
    bulbs = bulbs / max(1, parameters.tech_upkeep_divider) - sim.effect(Effect.TECH_UPKEEP_FREE, at)
    return max(0, int(bulbs * (record["n_cities"] if parameters.tech_upkeep_style == "cities" else 1)))


def choose(sim: Simulation, player: int, tech: int) -> None:
    """Turn to another tech. Unless one has just been learned, that forfeits the bulbs gathered."""
    record = sim.players[player]
    if record["researching"] not in (NOBODY, tech) and not record["got_tech"] and record["bulbs"] > 0:
        record["bulbs"] -= record["bulbs"] * sim.setup.techpenalty // 100
    record["researching"] = tech


def choose_if_idle(sim: Simulation, player: int) -> None:
    """Pick a tech at random for a player who has picked none."""
    if sim.players[player]["researching"] == NOBODY and len(choices := available(sim, player)):
        sim.players[player]["researching"] = sim.rng.choice(choices)


def learn(sim: Simulation, player: int, tech: int) -> None:
    """Give a player a tech. The first in the world to learn a bonus tech gets another."""
    record, first = sim.players[player], not sim.game["discovered"][tech]
    record["knows"][tech] = record["got_tech"] = sim.game["discovered"][tech] = True
    if record["researching"] == tech:
        record["researching"] = NOBODY
    for each in np.flatnonzero(sim.players["alive"]).tolist() if first else [player]:
        sim.review(each)
    sim.report(player, Happening.TECH_LEARNED, PLAYER, player)
    if first and sim.rules["techs"][tech]["brings_another"]:
        grant(sim, player)


def grant(sim: Simulation, player: int) -> None:
    """Give a player a free tech: the one that it is researching, or else any that it could."""
    choose_if_idle(sim, player)
    if (tech := sim.players[player]["researching"]) != NOBODY:
        learn(sim, player, tech)


def take_from(sim: Simulation, player: int, other: int) -> None:
    """Give a player one of the techs that another knows and it does not."""
    if len(loot := np.flatnonzero(sim.players[other]["knows"] & ~sim.players[player]["knows"])):
        learn(sim, player, sim.rng.choice(loot))


def copy_common_tech(sim: Simulation, player: int) -> None:
    """Give a player a tech that enough others know, if an effect lets it."""
    by_share = sim.setup.players * sim.effect(Effect.TECH_PARASITE_PCT_MAX, about(player)) // 100
    if needed := min(
        (count for count in (sim.effect(Effect.TECH_PARASITE, about(player)), by_share) if count > 0), default=0
    ):
        common = (sim.players["knows"][sim.players["alive"]].sum(axis=0) >= needed) & ~sim.players[player]["knows"]
        if common.any():
            learn(sim, player, sim.rng.choice(np.flatnonzero(common)))


def add_bulbs(sim: Simulation, player: int, bulbs: int) -> None:
    """Add a turn's science, less upkeep. Enough bulbs bring the tech; a deep enough debt loses one."""
    record = sim.players[player]
    record["bulbs"] += bulbs - upkeep(sim, player)
    tech = record["researching"]
    price = cost(sim, player, tech)
    if record["bulbs"] >= price and tech != NOBODY:
        record["bulbs"] -= price
        learn(sim, player, tech)
    elif record["bulbs"] >= price and not len(available(sim, player)):
        record["bulbs"] -= price
        record["future_techs"] += 1
    elif 0 <= sim.setup.techlossforgiveness < -100 * record["bulbs"] / price:
        _forget(sim, player)


def _forget(sim: Simulation, player: int) -> None:
    record = sim.players[player]
    known = record["knows"][: len(sim.ruleset.techs)]
    if len(leaves := np.flatnonzero(known & ~sim.tables.prerequisites[known].any(axis=0))):
        known[tech := sim.rng.choice(leaves)] = False
        record["bulbs"] += cost(sim, player, tech) * sim.setup.techlossrestore // 100
        record["researching"] = NOBODY
        sim.forget_lost_techs()
        sim.review(player)
