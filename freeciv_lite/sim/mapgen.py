"""Seeded maps, in the proportions of the server's RANDOM generator, and the start of a game on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.terms import PLAYER, UNIT, Happening
from freeciv_lite.sim import government, huts, research
from freeciv_lite.sim.flags import START_ROLES
from freeciv_lite.sim.movement import look
from freeciv_lite.sim.simulation import Rows, Simulation
from freeciv_lite.sim.state import FOOD, NOBODY, SHIELD, TRADE
from kb.errors import InputError

# Shares of the land, by the terrain property that each is drawn by. The rest is green.
_RELIEF, _FOREST, _DESERT, _SWAMP, _RIVERS = 0.2, 0.18, 0.06, 0.075, 0.12
_ROOM, _LEAST_ISLAND = 20, 4  # in start tiles: for each player on a shared continent, and of an island for one


def begin(sim: Simulation) -> None:
    """Make the map, and give each player its first units, techs and rates."""
    _raise_land(sim)
    number_continents(sim)
    _scatter_resources(sim)
    for player, tile in enumerate(_start_tiles(sim)):
        sim.players[player]["knows"][list(sim.ruleset.parameters.init_techs)] = True
        for _ in range(sim.setup.techlevel):
            if len(choices := research.available(sim, player)):
                sim.players[player]["knows"][sim.rng.choice(choices)] = True
        sim.review(player)
        government.fit_rates(sim, player)
        look(sim.world, player, tile, sim.ruleset.parameters.init_vis_radius_sq)
        sim.report(player, Happening.GAME_BEGAN, PLAYER, player)
        for letter in sim.setup.startunits:
            if able := [unit.id for unit in sim.ruleset.units if START_ROLES.get(letter) in unit.roles]:
                sim.report(player, Happening.UNIT_IDLE, UNIT, sim.add_unit(player, able[0], tile))
    huts.scatter(sim)


def _neighbours(sim: Simulation, cardinal: bool = False) -> Any:
    """Return each tile's neighbours; beyond an edge, the tile itself."""
    around = sim.around[:, 1 : 1 + sim.rules["n_cardinal" if cardinal else "n_adjacent"]]
    return np.where(around == NOBODY, sim.around[:, :1], around)


def _noise(sim: Simulation, smoothing: int) -> NDArray[np.float64]:
    field, neighbours = sim.rng.random(len(sim.tiles)), _neighbours(sim)
    for _ in range(smoothing):
        field = (field + field[neighbours].sum(axis=1)) / (1 + neighbours.shape[1])
    return np.asarray((field - field.mean()) / field.std())


def _paint(sim: Simulation, tiles: Rows, ocean: bool, wanted: str, preferred: str = "") -> None:
    """Give tiles terrains drawn in proportion to one property, and more so if they have another."""
    rules = sim.rules["terrains"]
    terrains = [t for t in sim.ruleset.terrains if t.is_ocean == ocean and not rules[t.id]["not_generated"]]
    terrains = [t for t in terrains if not rules[t.id]["fresh_water"]] or terrains or list(sim.ruleset.terrains)
    if wanted in ("shallow", "deep"):
        terrains = [(min if wanted == "shallow" else max)(terrains, key=lambda t: t.properties.get("ocean_depth", 0))]
    weights = np.array([t.properties.get(wanted, 0) * (10 + t.properties.get(preferred, 0)) for t in terrains]).clip(0)
    weights = weights if weights.any() else np.array([t.properties.get("green", 0) for t in terrains]).clip(0)
    chances = (weights + 1e-9) / (weights + 1e-9).sum()
    sim.tiles["terrain"][tiles] = sim.rng.choice([t.id for t in terrains], len(tiles), p=chances)


def _raise_land(sim: Simulation) -> None:
    count, height = len(sim.tiles), sim.setup.ysize
    from_edge = np.minimum(row := np.arange(count) // sim.setup.xsize, height - 1 - row)
    from_pole = np.full(count, height) if sim.rules["wrap_y"] else from_edge
    altitude = _noise(sim, 6) + 0.3 * _noise(sim, 1) - 9 * (from_pole < 3)
    ranked = np.argsort(-altitude, kind="stable")
    ranked = ranked[from_pole[ranked] > 0]
    poles = np.flatnonzero(from_pole == 0)
    land, sea = np.split(ranked, [max(1, count * sim.setup.landmass // 100 - len(poles))])
    coastal = np.isin(_neighbours(sim)[sea], land).any(axis=1)
    _paint(sim, sea, True, "deep")
    _paint(sim, sea[coastal | (altitude[sea] > np.median(altitude) - 1.5)], True, "shallow")
    _paint(sim, poles, False, "frozen")
    left = land
    for share, leaning, wanted, preferred in (
        (_RELIEF, 0.6 * altitude, "mountainous", "green"),
        (_SWAMP, -altitude, "wet", "cold"),
        (_DESERT, 0, "dry", "tropical"),
        (_FOREST, 0, "foliage", "temperate"),
    ):
        order = np.argsort(-(_noise(sim, 1) + 0.7 * _noise(sim, 0) + leaning)[left], kind="stable")
        chosen, left = np.split(left[order], [int(share * len(land))])
        _paint(sim, chosen, False, wanted, preferred)
    _paint(sim, left, False, "green", "temperate")
    _run_rivers(sim, land, altitude)


def _run_rivers(sim: Simulation, land: Rows, altitude: NDArray[np.float64]) -> None:
    """Let rivers run downhill from random springs until they meet the sea, a river or a hollow."""
    rivers = np.flatnonzero(sim.rules["jobs"]["river"]).tolist()
    fit = sim.rules["terrains"]["has_rivers"][sim.tiles["terrain"]]
    neighbours, left = _neighbours(sim, cardinal=True), int(_RIVERS * len(land)) * bool(rivers)
    for tile in sim.rng.permutation(land)[: 2 * left]:
        wet = sim.tiles["extras"][:, sim.rng.choice(rivers)]
        while left > 0 and fit[tile] and not wet[tile]:
            wet[tile], left = True, left - 1
            tile = neighbours[tile, np.argmin(altitude[neighbours[tile]])]


def number_continents(sim: Simulation) -> None:
    """Give each connected stretch of land, and each of water, a number of its own."""
    ocean, neighbours = sim.rules["terrains"]["ocean"][sim.tiles["terrain"]], _neighbours(sim)
    label = np.arange(len(ocean))
    alike = np.where(ocean[neighbours] == ocean[:, None], neighbours, label[:, None])
    while not np.array_equal(label, lower := np.minimum(label, label[alike].min(axis=1))):
        label = lower[lower]
    sim.tiles["continent"] = label


def _scatter_resources(sim: Simulation) -> None:
    """Put resources on land and coasts, never two side by side."""
    tiles, neighbours = sim.tiles, _neighbours(sim)
    ocean = sim.rules["terrains"]["ocean"][tiles["terrain"]]
    drawn = (sim.rng.random(len(tiles)) * 1000 < sim.setup.specials) & ~(ocean & ocean[neighbours].all(axis=1))
    for tile in np.flatnonzero(drawn):
        choices = sim.ruleset.terrains[tiles[tile]["terrain"]].resources
        if choices and (tiles["resource"][neighbours[tile]] == NOBODY).all():
            tiles[tile]["resource"] = resource = choices[sim.rng.integers(len(choices))]
            tiles[tile]["extras"][resource] = True


def _start_tiles(sim: Simulation) -> list[int]:
    """Return fertile tiles far from each other, on the continents that the setting startpos asks for."""
    tiles, terrains, players = sim.tiles, sim.rules["terrains"][sim.tiles["terrain"]], sim.setup.players
    habitable = ~terrains["ocean"] & ~terrains["no_cities"]
    sites = np.flatnonzero(habitable & terrains["starter"] if sim.rules["terrains"]["starter"].any() else habitable)
    if len(sites) < players:
        raise InputError(f"the map has no room for {players} players: raise xsize, ysize or landmass")
    output = terrains["output"] + sim.rules["jobs"]["output"][tiles["resource"]] * (tiles["resource"] >= 0)[:, None]
    output = output + sim.tiles["extras"] @ sim.rules["jobs"]["road_constant"][: tiles["extras"].shape[1]]
    worth = np.append(2 * output[:, FOOD] + output[:, SHIELD] + output[:, TRADE] / 2 - 2 * terrains["ocean"], 0)
    chosen: list[int] = []
    for area, count in _homelands(sim, sites):
        fertility = worth[sim.around[area, : sim.rules["within"][8]]].sum(axis=1)
        area = area[np.argsort(-fertility, kind="stable")[: max(count, len(area) // 3)]]
        picked, apart = [int(sim.rng.choice(area))], np.full(len(area), len(tiles))
        while len(picked) < count:
            apart = np.minimum(apart, sim.distances(picked[-1], area))
            picked.append(int(sim.rng.choice(area[apart >= max(1, 0.85 * apart.max())])))
        chosen += picked
    return [int(tile) for tile in sim.rng.permutation(chosen)]


def _homelands(sim: Simulation, sites: Rows) -> list[tuple[Rows, int]]:
    """Share the players among the continents: return the sites of each that gets some, and how many."""
    players, style, continents = sim.setup.players, sim.setup.startpos.upper(), sim.tiles["continent"][sites]
    sizes = np.bincount(continents)
    if style == "ALL":
        return [(sites[continents == sizes.argmax()] if sizes.max() >= _ROOM * players else sites, players)]
    if style == "SINGLE" and (islands := np.count_nonzero(sizes >= _LEAST_ISLAND)) < players:
        raise InputError(
            f"this map has {islands} habitable islands for {players} players: lower landmass, or enlarge it"
        )
    counts = np.zeros_like(sizes)
    for _ in range(players):
        counts[np.argmax(sizes * (counts == 0) if style == "SINGLE" else sizes / (counts + 1) * (counts < sizes))] += 1
    return [(sites[continents == each], counts[each]) for each in np.flatnonzero(counts)]
