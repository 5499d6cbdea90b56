"""The five adversaries (section III-B), compiled to tables. Each picks a target, and moves to get closest to it."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gvgp_games.tag.family import KINDS
from gvgp_games.tag.game_graph import GameGraph
from kb.errors import InputError, did_you_mean
from reasoner.belief.tabular import Factored

DISCOUNT = 0.99
MAX_ADVERSARIES = 100
FLANK = 2  # steps beyond the runner at which a cooperating adversary aims

Ways = NDArray[np.int8]


class AdversarySettings(NamedTuple):
    """The settings that the tables depend on."""

    adversaries: str
    jitter: float
    bump: float
    look_ahead: int
    feign_distance: float
    pursue_distance: float
    patrol_inset: float


class AdversaryTables(NamedTuple):
    kinds: list[str]  # by adversary
    factored: Factored  # its ways are the moves, then wandering
    toward: Ways  # by target, then place
    far_side: NDArray[np.int32]  # by the runner's place, then an adversary's


@lru_cache(maxsize=4)
def compile_tables(game_graph: GameGraph, settings: AdversarySettings) -> AdversaryTables:
    kinds = _kinds(settings.adversaries)
    places, moves = game_graph.successors.shape
    slips = np.where(np.eye(moves), 1 - 3 * settings.jitter, 3 * settings.jitter / (moves - 1))
    toward = np.stack(
        [np.round(row[game_graph.successors] @ slips.T, 9).argmin(axis=1) for row in game_graph.distances]
    )
    toward = toward.astype(np.int8)
    wandering = np.stack([np.bincount(column, minlength=moves) for column in toward.T]) / places @ slips
    chances = np.concatenate([np.broadcast_to(slips, (places, moves, moves)), wandering[:, None]], axis=1)
    distinct = list(dict.fromkeys(kinds))
    ways = [np.broadcast_to(_ways(kind, game_graph, settings, toward), (places, moves, places)) for kind in distinct]
    rewards = 1 - settings.bump * (game_graph.successors == np.arange(places)[:, None])
    factored = Factored(
        game_graph.successors,
        np.ascontiguousarray(chances, np.float32),
        np.ascontiguousarray(ways, np.int8),
        tuple(map(distinct.index, kinds)),
        rewards.astype(np.float32),
        DISCOUNT,
    )
    return AdversaryTables(kinds, factored, toward, _far_side(game_graph))


def _kinds(text: str) -> list[str]:
    kinds = text.casefold().replace(",", " ").split()
    if not 1 <= len(kinds) <= MAX_ADVERSARIES:
        raise InputError(f"adversaries is a list of 1 to {MAX_ADVERSARIES} of {', '.join(KINDS)}")
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(
                f'there is no adversary "{kind}"{did_you_mean(kind, KINDS) or "; use " + ", ".join(KINDS)}'
            )
    return kinds


def _ways(kind: str, game_graph: GameGraph, settings: AdversarySettings, toward: Ways) -> NDArray[np.integer]:
    """Return an adversary's way, to be broadcast by the runner's place, the runner's move and its own place."""
    places, moves = game_graph.successors.shape
    chase, wander, distances = toward[:, None], np.int8(moves), game_graph.distances[:, None]
    match kind:
        case "stochastic":
            return np.array(wander)
        case "ambush":
            ahead = np.broadcast_to(np.arange(places, dtype=np.int32)[:, None], (places, moves))
            for _ in range(settings.look_ahead):
                ahead = game_graph.successors[ahead, np.arange(moves)]
            return toward[ahead]
        case "feign":
            return np.where(distances > settings.feign_distance, chase, wander)
        case "patrol":
            on_its_round = toward[_patrol_targets(game_graph, settings.patrol_inset), np.arange(places)]
            return np.where(distances < settings.pursue_distance, chase, on_its_round)
    return chase


def _patrol_targets(game_graph: GameGraph, inset: float) -> NDArray[np.int64]:
    """Return by place the next place of the loop or, off the loop, its nearest."""
    corners = game_graph.loop_corners(inset)
    loop = corners[:1]
    for corner in (*corners[1:], corners[0]):
        while loop[-1] != corner:
            exits = game_graph.successors[loop[-1]]
            loop.append(int(exits[game_graph.distances[corner, exits].argmin()]))
    targets = np.array(loop)[game_graph.distances[:, loop].argmin(axis=1)]
    for place, following in pairwise(loop):
        targets[place] = following
    return np.asarray(targets)


def _far_side(game_graph: GameGraph) -> NDArray[np.int32]:
    near = (np.flatnonzero(row <= FLANK) for row in game_graph.steps)
    return np.stack([places[game_graph.distances[places].argmax(axis=0)] for places in near]).astype(np.int32)
