"""A win that was found under one random stream, kept as subgoals that hold under any.

Under another stream the same keys soon go wrong, and a short search would then push the first crate into a corner. So
each state of the winning line is reduced to a *milestone*: the avatar's cell and stock, and the things that change only
by its doing. Later searches are paid for each milestone that they get further, and find their own way between them.
"""

import numpy as np

from reasoner.jit import inner
from reasoner.search.features import StateFeatures, find, thing_cell
from reasoner.search.model import Model
from reasoner.search.novelty.terrain import Terrain
from reasoner.search.rng import mix
from reasoner.search.spatial import Records

PLACES = 1 << 13  # of the table, which is indexed by a milestone's last bits
MILESTONE = np.dtype(
    [
        ("milestone", "i4"),
        ("progress", "i2"),  # its place on the line, from 1; 0 if the entry is empty
        ("action", "i2"),  # that the line took from it
    ],
    align=True,
)


@inner
def arrangement(model: Model, slot: int, features: StateFeatures, terrain: Terrain) -> int:
    """Return a hash of the avatar's stock, the counts of the steady kinds, and the places of those that it pushes."""
    digest = features.summary[0].stock
    for kind in range(len(features.kinds)):
        if terrain.passage[kind].pushed:
            for thing in range(find(model, slot, features, kind)):
                digest += mix(thing_cell(features, thing) + 1, kind + 1) >> 16
        elif terrain.passage[kind].steady:
            digest = digest * 1009 + int(features.amounts[kind])
    return digest


def remember(table: Records, steps: Records) -> None:
    """Fill the table with a line's milestones, leaving out every loop."""
    milestones, actions = steps["milestone"].tolist(), steps["action"].tolist()
    last = {milestone: at for at, milestone in enumerate(milestones)}
    table["progress"], at, progress = 0, 0, 0
    while at < len(milestones):
        at, progress = last[milestones[at]], progress + 1
        table[milestones[at] % PLACES] = milestones[at], progress, actions[at]
        at += 1
