"""Tag's generative model (sections III-C and III-D). The real game is one slot of a model of its own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.belief.hidden import guess, observation
from reasoner.jit import by_reference, inner, kernel
from reasoner.search import model as forward
from reasoner.search.model import LOSS, ONGOING, PRESENT
from reasoner.search.rng import below, mix, uniform

STATUS = np.dtype([("reward", "f8"), ("caught", "?"), ("seen", "?")], align=True)
RUNNER, UNSEEN = 0, -1


@by_reference
class TagModel(NamedTuple):
    places: NDArray[np.int32]  # by slot: the runner's, then each adversary's
    status: NDArray[np.record]  # by slot
    streams: NDArray[np.uint64]  # by slot, one element each
    successors: NDArray[np.int32]  # these five are those of `Factored`
    chances: NDArray[np.float32]
    ways: NDArray[np.int8]
    kinds: NDArray[np.int64]
    rewards: NDArray[np.float32]
    toward: NDArray[np.int8]  # by target, then place
    far_side: NDArray[np.int32]  # by the runner's place, then an adversary's
    distances: NDArray[np.float64]
    cooperate: bool
    radar: float
    threshold: float
    endless: float  # the utility of never being caught


@kernel
def step(model: TagModel, slot: int, action: int) -> None:
    """Everybody moves at once. Sharing a place afterwards is capture; swapping places is not."""
    places, status = model.places[slot], model.status[slot]
    runner = places[RUNNER]
    leader = places[_nearest(model, slot)] if model.cooperate else UNSEEN
    places[RUNNER] = _moved(model, slot, runner, action)
    for adversary in range(1, len(places)):
        place = places[adversary]
        way = model.ways[model.kinds[adversary - 1], runner, action, place]
        if model.cooperate and model.distances[runner, place] > model.distances[runner, leader]:
            way = model.toward[model.far_side[runner, leader], place]
        places[adversary] = _moved(model, slot, place, int(way))
        status["caught"] |= places[adversary] == places[RUNNER]
    status["reward"] += model.rewards[runner, action]
    status["seen"] = uniform(model.streams[slot]) < model.radar or status["caught"]


@inner
def _moved(model: TagModel, slot: int, place: int, way: int) -> int:
    luck, branch = uniform(model.streams[slot]), 0
    for earlier in range(model.successors.shape[1] - 1):
        luck -= model.chances[place, way, earlier]
        branch += luck >= 0
    return model.successors[place, branch]


@inner
def _nearest(model: TagModel, slot: int) -> int:
    places, nearest = model.places[slot], 1
    for adversary in range(2, len(places)):
        if model.distances[places[RUNNER], places[adversary]] < model.distances[places[RUNNER], places[nearest]]:
            nearest = adversary
    return nearest


@inner
def _copy(model: TagModel, source: int, target: int) -> None:
    for index in range(model.places.shape[1]):
        model.places[target, index] = model.places[source, index]
    model.status[target] = model.status[source]
    model.streams[target, 0] = model.streams[source, 0]


@inner
def _reseed(model: TagModel, slot: int, seed: int) -> None:
    model.streams[slot, 0] = mix(seed, 0)


@inner
def _action_count(model: TagModel, slot: int) -> int:
    return model.successors.shape[1]


@inner
def _score(model: TagModel, slot: int) -> float:
    return model.status[slot]["reward"]


@inner
def _outcome(model: TagModel, slot: int) -> int:
    return LOSS if model.status[slot]["caught"] else ONGOING


@inner
def _estimate(model: TagModel, slot: int) -> float:
    """The paper's equation 2."""
    distance = model.distances[model.places[slot, RUNNER], model.places[slot, _nearest(model, slot)]]
    return model.endless * min(1.0, distance / model.threshold)


@inner
def _observation(model: TagModel, slot: int) -> int:
    seen = int(model.places[slot, RUNNER])
    for adversary in range(1, model.places.shape[1] if model.status[slot]["seen"] else 1):
        seen = mix(seen + 1, model.places[slot, adversary])
    return seen


@inner
def _guess(model: TagModel, slot: int) -> None:
    count = len(model.successors)
    for index in range(model.places.shape[1]):
        place = model.places[PRESENT, index]
        elsewhere = (model.places[PRESENT, RUNNER] + 1 + below(model.streams[slot], count - 1)) % count
        model.places[slot, index] = elsewhere if place == UNSEEN else place
    model.status[slot] = model.status[PRESENT]


forward.implement(
    TagModel,
    {
        forward.copy_state: _copy,
        forward.advance: step,
        forward.reseed: _reseed,
        forward.action_count: _action_count,
        forward.score: _score,
        forward.outcome: _outcome,
        forward.estimate: _estimate,
        observation: _observation,
        guess: _guess,
    },
)
