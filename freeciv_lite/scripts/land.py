"""How the scripted players choose city sites and jobs on the land."""

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.sim import cities
from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import NOBODY, WORKING

_OUTPUT_WORTH, _JOB_WORTH = np.array([4.0, 1.5, 1.5]), np.array([3.0, 1.5, 2.5])
_UNKNOWN_WORTH, _BEST_TILES, _ELBOW_ROOM_SQ = 6.0, 5, 4
_HORIZON = 120  # tiles that a unit looks through
_SITE_DISCOUNT = 0.9  # a turn


def site_worths(sim: Simulation, me: int) -> NDArray[np.float64]:
    """Return what each tile is worth as a city site, by its own yield and its best free neighbours; 0 if unfit."""
    tiles, count = sim.tiles, len(sim.tiles)
    known = np.flatnonzero(tiles["known"] >> me & 1)
    worth = np.full(count + 1, _UNKNOWN_WORTH)
    worth[known], worth[NOBODY] = sim.tile_outputs(me, known) @ _OUTPUT_WORTH, 0
    centres = sim.cities["tile"][sim.cities_of(me)]
    sites = known[cities.sites(sim, me, known)]
    sites = sites[~np.isin(sites, sim.around[centres, : sim.rules["within"][_ELBOW_ROOM_SQ]])]
    own = worth[sites]
    radius = sim.rules["within"][sim.rules["city_radius_sq"]]
    worth[np.unique(sim.around[centres, :radius])] *= 0.5
    worths = np.zeros(count)
    worths[sites] = 2 * own + np.sort(worth[sim.around[sites, 1:radius]], axis=1)[:, -_BEST_TILES:].sum(axis=1)
    return worths


def best_site(sim: Simulation, unit: int, worths: NDArray[np.float64]) -> int:
    """Return the site that is best for a settler once the walk is counted, or NOBODY."""
    me = sim.units[unit]["owner"]
    tiles, turns = sim.reachable(unit, 3 * _HORIZON)
    merit = worths[tiles] * _SITE_DISCOUNT**turns * cities.sites(sim, me, tiles)
    merit[0] *= 1.05  # a settler that has arrived does not dither
    others = sim.units_of(me)
    goals = sim.units["goal"][others[sim.rules["unit_types"]["founds"][sim.units["type"][others]]]]
    merit[np.isin(tiles, sim.around[goals[goals != NOBODY], : sim.rules["within"][_ELBOW_ROOM_SQ]])] = 0
    return int(tiles[merit.argmax()]) if merit.max() > 0 else NOBODY


def best_job(sim: Simulation, unit: int) -> tuple[int, int]:
    """Return the tile and the extra that gain the most for the time, on land that my cities work; or NOBODY twice."""
    me, unit_type = sim.units[unit]["owner"], sim.units[unit]["type"]
    tiles, turns = sim.reachable(unit, _HORIZON)
    others = sim.units_of(me)
    taken = np.where(sim.units["activity"][others] == WORKING, sim.units["tile"][others], sim.units["goal"][others])
    worker = sim.tiles["worked_by"][tiles]
    useful = (worker != NOBODY) & (sim.cities["owner"][worker] == me) & ~np.isin(tiles, taken)
    tiles, turns = tiles[useful], turns[useful]
    best, choice = 0.0, (NOBODY, NOBODY)
    for extra in sim.tables.workable_extras if len(tiles) else ():
        times = sim.job_times(me, unit_type, extra, tiles)
        if (able := times > 0).any():
            merit = _gains(sim, me, extra, tiles[able]) / (1 + turns[able] + times[able])
            if merit.max() > best:
                best, choice = merit.max(), (int(tiles[able][merit.argmax()]), extra)
    return choice


def _gains(sim: Simulation, me: int, extra: int, tiles: Rows) -> NDArray[np.float64]:
    """Return what an extra would add to each tile, and a little for a road's own sake; nothing if it replaces one."""
    extras, before = sim.tiles["extras"], sim.tile_outputs(me, tiles)
    extras[tiles, extra] = True
    gain = (sim.tile_outputs(me, tiles) - before) @ _JOB_WORTH + 0.4 * bool(sim.ruleset.extras[extra].road)
    extras[tiles, extra] = False
    return np.asarray(gain * ~(extras[tiles] & sim.rules["jobs"][extra]["conflicts"]).any(axis=1))
