"""What a side sees, as the domain's terms and as a picture. There is no fog."""

import numpy as np
from numpy.typing import NDArray

from gvgp_games.rts.battlefield import Battlefield, Ids
from gvgp_games.rts.domain import DEPOSIT, ENEMY, PLAYER, TREE, UNIT
from gvgp_games.rts.maps import NEUTRAL
from gvgp_games.rts.world import HARVEST
from gvgp_games.rts.world import TREE as WOODED
from reasoner.board import Board, Look, Mark
from reasoner.sample import Sample, Table

NEAR = 10  # cells from one of my buildings or workers within which an armed enemy unit intrudes
WORKER = 0.5  # of its strength: a worker fights back only when it is idle

_GRASS = Look("grass", "#b5cf8e")
_GROUNDS = (_GRASS, Look("water", "#6ea6d8", "~"), Look("tree", "#2f6b3a", "T"), Look("site", "#b9a47c", "+"), _GRASS)
_SIDES = (("my ", "#1f4fbf"), ("enemy ", "#c62f2f"), ("", "#e0b020"))


class Sampler:
    """Measures the domain's terms for one side."""

    def __init__(self, field: Battlefield, side: int) -> None:
        self.field, self.side = field, side
        kinds = field.rules.kinds
        self._owned = np.array([not kind.neutral for kind in kinds])
        self._is = np.eye(len(kinds), dtype=np.float32)[:, self._owned]
        self._mobile = np.array([kind.mobile for kind in kinds])
        self._soldier = np.array([kind.soldier for kind in kinds])
        self._strength = np.array([kind.strength for kind in kinds])
        self._army, self._defence = self._strength * self._soldier, self._strength * ~self._mobile
        self.resistance = self._strength * np.where(self._mobile & ~self._soldier, WORKER, 1)  # by kind
        self._x, self._y = field.world.cells["x"], field.world.cells["y"]
        self._surveyed = (-1, 0, 0)  # the state of the terrain and the sides for which the next three hold
        self._trees, self._barrier, self._reaches = Table(np.zeros(0, np.int64), np.zeros((0, 1), np.float32)), 0, False

    def sample(self, won: bool, lost: bool) -> Sample:
        field = self.field
        mine, theirs, deposits = (field.units_of(owner) for owner in (self.side, 1 - self.side, NEUTRAL))
        my_kinds, their_kinds = field.kind[mine], field.kind[theirs]
        self._survey(mine, theirs)
        intrudes, strengths = self.intruders(), self._strength[their_kinds]
        counts = np.bincount(my_kinds, minlength=len(self._owned))
        harvested = field.product[mine[field.order[mine] == HARVEST]]
        figures = (
            counts @ self._army,
            counts @ self._defence,
            (self._army + self._defence)[their_kinds].sum(),
            strengths @ intrudes,
            len(theirs),
            field.hit_points[mine].sum(),
            self._barrier,
            *(self._reaches, won, lost),
        )
        workers = np.bincount(harvested, minlength=len(field.rules.resources))
        player = np.concatenate((field.spendable(self.side), workers, counts[self._owned], figures), dtype=np.float32)
        tables = {
            PLAYER: Table(np.zeros(1, np.int64), player[None]),
            UNIT: _table(mine, field.hit_points[mine], self._is[my_kinds]),
            ENEMY: _table(theirs, field.hit_points[theirs], strengths, intrudes, self._is[their_kinds]),
            DEPOSIT: _table(deposits, field.holds[deposits]),
            TREE: self._trees,
        }
        return Sample(tables, {"commands": _all_of(len(mine)), "faces": _all_of(len(theirs))})

    def intruders(self) -> NDArray[np.bool_]:
        """Return which of the enemy's things are soldiers near my workers or buildings."""
        field = self.field
        mine, theirs = field.units_of(self.side), field.units_of(1 - self.side)
        home, there = field.cell[mine[~self._soldier[field.kind[mine]]]], field.cell[theirs, None]
        near = (abs(self._x[there] - self._x[home]) <= NEAR) & (abs(self._y[there] - self._y[home]) <= NEAR)
        intruders: NDArray[np.bool_] = near.any(axis=1) & self._soldier[field.kind[theirs]]
        return intruders

    def _survey(self, mine: Ids, theirs: Ids) -> None:
        """Find the trees, and which part my oldest walker from the enemy; again only when something has changed."""
        field = self.field
        changes = (int(field.state["terrain"]), len(mine), len(theirs))
        if changes != self._surveyed:
            walkers = mine[self._mobile[field.kind[mine]]]
            barrier = field.trees_in_the_way(walkers[0], theirs) if len(walkers) and len(theirs) else None
            trees = np.flatnonzero(field.ground == WOODED)
            self._trees = _table(trees, np.zeros(len(trees)))
            self._trees.values[np.searchsorted(trees, barrier or [])] = 1
            self._surveyed, self._barrier, self._reaches = changes, len(barrier or ()), barrier == []


def _table(ids: Ids, *columns: NDArray) -> Table:
    return Table(ids, np.column_stack(columns).astype(np.float32))


def _all_of(count: int) -> NDArray[np.int64]:
    pairs = np.zeros((count, 2), np.int64)
    pairs[:, 1] = np.arange(count)
    return pairs


def name_of(field: Battlefield, unit: int) -> str:
    return f"{field.rules.kinds[field.kind[unit]].name} {unit}"


def draw(field: Battlefield, side: int) -> Board:
    """Return the map with my things in blue and the enemy's in red."""
    looks, marks, kinds = list(_GROUNDS), [], field.rules.kinds
    for owner, (whose, colour) in zip((side, 1 - side, NEUTRAL), _SIDES, strict=True):
        first = len(looks)
        shown = [number for number, kind in enumerate(kinds) if kind.neutral == (owner == NEUTRAL)]
        for kind in (kinds[number] for number in shown):
            glyph = "$" if owner == NEUTRAL else kind.name[0] if kind.mobile else kind.name[0].upper()[0]
            looks.append(Look(whose + kind.name, colour, glyph, "circle" if kind.mobile else "square"))
        for unit in field.units_of(owner).tolist():
            look, size = first + shown.index(field.kind[unit]), kinds[field.kind[unit]].size
            actor = name_of(field, unit) if owner == side else ""
            marks.append(Mark(look, *field.position(field.cell[unit]), size, size, looks[look].glyph, actor))
    ground = field.ground.reshape(field.height, field.width)[1:-1, 1:-1].ravel().tolist()
    gauges = [*zip(field.rules.resource_names, field.world.stocks[side].tolist(), strict=True)]
    gauges += [("my units", int(field.counts[side])), ("enemy units", int(field.counts[1 - side]))]
    return Board(field.width - 2, field.height - 2, tuple(looks), tuple(ground), tuple(marks), gauges=tuple(gauges))
