"""Laying out a level in memory: its `World`, and the empty state that the engine builds it in."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.description import Description, Dialect, Level
from gvgp_games.vgdl.engine import layout
from gvgp_games.vgdl.engine.layout import Effect, Pace
from gvgp_games.vgdl.engine.rows import Row, Rows
from gvgp_games.vgdl.engine.space import GROUND_DEPTH
from gvgp_games.vgdl.ontology import ACTIONS, MAX_TICKS, Behaviour
from kb.errors import InputError
from reasoner.native.structs import dtype, set_far_link

Bytes = NDArray[np.uint8]

MOST_SPRITES = 10_000  # GVGAI makes no sprite while there are more; we raise it to twice a larger level's own
MOST_OVERLAPS = 250_000  # in one tick, or ten for each sprite of a larger level
MOST_PUSHES = 1000  # in one tick of RC_RL's dialect
PATH_ROWS = 1024
CACHE_LINE = 64
MAX_BYTES = 2**30  # links are 32 bits wide


class Tables:
    """A level, ready to run. A `concealing` one has forward models that show only what GVGAI shows a player."""

    def __init__(self, rules: Description, level: Level, concealing: bool = False) -> None:
        self.rules, self.level = rules, level
        self.rows = rows = Rows(rules, level.block_size)
        self.names, self.actions = tuple(rules.sprites), rows.analysis.actions
        self.keys = tuple(dict.fromkeys((*self.actions, *ACTIONS)))  # and then those that no avatar has
        self.kinds = _table(layout.Kind, rows.kinds)
        placed = np.array([(rows.numbers[name], x, y) for name, x, y in level.placements()], np.int32)
        is_fixed = self.kinds["pace"][placed[:, 0]] == Pace.FIXED
        self.placed, self.fixed = placed, placed[is_fixed][np.argsort(placed[is_fixed, 0], kind="stable")]
        self.most_sprites = max(MOST_SPRITES, 2 * len(placed))
        self.most_overlaps = max(MOST_OVERLAPS, 10 * len(placed))
        self.world = np.zeros((), dtype(layout.World))
        self._describe_level(placed[~is_fixed] * [1, level.block_size, level.block_size])
        if concealing:
            self._conceal()
        self._plan_grid()
        self.blank = self._plan_state()
        self.slot_bytes = int(self.world["slot_bytes"])
        self._image, self._world_bytes = self._lay_out()

    @cached_property
    def observed(self) -> tuple[str, ...]:
        """The types that players can observe: those that have a class and are not hidden."""
        sprites = self.rules.sprites.items()
        return tuple(name for name, sprite in sprites if sprite.sprite_class and not sprite.parameters["hidden"])

    @cached_property
    def planes(self) -> NDArray[np.int64]:
        """By kind: its place among the observed, or -1."""
        return np.array([self.observed.index(name) if name in self.observed else -1 for name in self.names])

    @cached_property
    def background(self) -> Bytes:
        """The observation grid of the fixed sprites."""
        grid = np.zeros((len(self.observed), self.level.height, self.level.width), np.uint8)
        kinds, x, y = self.fixed[self.planes[self.fixed[:, 0]] >= 0].T
        grid[self.planes[kinds], y, x] = 1
        return grid

    def new_world(self, room: int | None = None) -> Bytes:
        """Return a world with scratch space of its own, whose slots hold states of `room` bytes, or any state."""
        world = np.zeros(self._world_bytes, np.uint8)
        world[: len(self._image)] = self._image
        if room and room < self.slot_bytes:
            fields = np.frombuffer(world, dtype(layout.World), 1)
            spare = int(self.world["record_bytes"]) * (self._most_timers() + 1)
            fields["room"], fields["slot_bytes"] = room, _slot_size(room + spare)
        return world

    def _set(self, **fields: Any) -> None:
        for name, value in fields.items():
            self.world[name] = value

    def _describe_level(self, placements: NDArray[Any]) -> None:
        rows, kinds, block = self.rows, self.kinds, self.level.block_size
        active = np.flatnonzero(kinds["pace"] == Pace.ACTIVE)
        acting = np.flatnonzero(kinds["pace"] <= Pace.AVATAR)
        start, _ = rows.span(map(ACTIONS.index, self.keys))
        avatar = next(kind for kind in self.placed[:, 0] if kinds["pace"][kind] == Pace.AVATAR)
        self._set(
            py_vgdl=rows.py_vgdl,
            paths_are_level=int(kinds["actions"][avatar]).bit_count() == 3,
            kind_count=len(kinds),
            rule_count=rows.rule_count,
            ending_count=len(rows.endings),
            resource_count=len(rows.resources),
            turns=rows.span(active[np.argsort(kinds["turn"][active])]),
            order=rows.span(acting[np.argsort(kinds["turn"][acting])]),
            pursuers=rows.span(np.flatnonzero(kinds["behaviour"] == Behaviour.PURSUER)),
            caps=rows.span(self.rules.resource_limits.values()),
            placements=rows.span(placements.ravel().tolist()),
            first_timers=rows.span(rows.first_timers),
            actions=(start, start + len(self.actions)),
            block=block,
            per_block=-(-(2**32) // block),
            columns=self.level.width,
            rows=self.level.height,
            most_sprites=self.most_sprites,
            most_overlaps=self.most_overlaps,
            most_pushes=MOST_PUSHES,
        )

    def _conceal(self) -> None:
        sprites = self.rules.sprites.values()
        shots = {name for sprite in sprites if sprite.is_avatar for name in sprite.parameters.get("stype") or ()}
        self.kinds["is_players"] = [sprite.is_avatar or sprite.name in shots for sprite in sprites]
        self.kinds["concealed"] = [not (sprite.is_avatar or sprite.name in self.observed) for sprite in sprites]
        self._set(concealing=True)

    def _plan_grid(self) -> None:
        """Choose enough cells for the level, and so many that no search around a sprite meets one twice."""
        width, height = (
            max(cells, 2 * (int(self.kinds[side].max()) + GROUND_DEPTH) // self.level.block_size + 5)
            for cells, side in ((self.level.width, "width"), (self.level.height, "height"))
        )
        self._set(grid_width=width, grid_size=width * height)

    def _plan_state(self) -> Bytes:
        """Size a slot for the most sprites and timers that the game can have, and return the state before building."""
        held = _offset(layout.Sprite, "held") + dtype(layout.Number).itemsize * max(len(self.rows.resources), 1)
        pursuit = dtype(layout.Pursuit).itemsize * int((self.kinds["behaviour"] == Behaviour.PURSUER).any())
        record, groups = _round_up(held + pursuit, 8), _offset(layout.State, "groups")
        cells = groups + dtype(layout.Group).itemsize * len(self.kinds)
        size = _round_up(cells + dtype(layout.Cell).itemsize * (int(self.world["grid_size"]) + 1), 8)
        records = self.most_sprites + 1 - len(self.fixed) + self._most_timers()
        slot = _slot_size(size + record * records)
        if slot + record * len(self.fixed) > MAX_BYTES:
            raise InputError(
                f"this level's sprites and timers could outgrow the limit of {MAX_BYTES:,} bytes", self.level.file
            )
        self._set(record_bytes=record, pursuit_offset=pursuit and held, cells_offset=cells, slot_bytes=slot, room=slot)
        blank = np.zeros(size, np.uint8)
        state = blank[: dtype(layout.State).itemsize].view(dtype(layout.State))
        state["size"], state["clock"], state["population"] = size, -1, len(self.fixed)
        blank[groups:cells].view(dtype(layout.Group))["count"] = np.bincount(
            self.fixed[:, 0], minlength=len(self.kinds)
        )
        return blank

    def _most_timers(self) -> int:
        """In one tick a rule queues one record, which counts its collisions; a TIME rule queues itself too."""
        setters = [row for row in self.rows.rules if row["effect"] == Effect.addTimer]
        waits = (MAX_TICKS if row["repeating"] else min(max(row["timer"], 0), MAX_TICKS) for row in setters)
        return len(self.rows.first_timers) + sum(wait + 2 for wait in waits)

    def _lay_out(self) -> tuple[Bytes, int]:
        """Return the world's bytes up to its scratch space, and its whole size."""
        terrain = np.zeros(self.level.width * self.level.height, dtype(layout.Terrain))
        fixed = np.zeros((len(self.fixed), int(self.world["record_bytes"])), np.uint8)
        tables: dict[str, NDArray[Any]] = {
            "rules": _table(layout.Rule, self.rows.rules),
            "endings": _table(layout.Ending, self.rows.endings),
            "lists": np.array(self.rows.lists, np.int32),
            "pairs": self._pairs(),
            "kinds": self.kinds,
            "fixed": fixed,
            "terrain": terrain,
        }
        offsets, ends, size = {}, {}, _round_up(self.world.nbytes, CACHE_LINE)
        for name, length in ({name: table.nbytes for name, table in tables.items()} | self._scratch()).items():
            offsets[name], ends[name], size = size, size + length, _round_up(size + length, CACHE_LINE)
        # Kinds and terrain have links to the fixed sprites, which lie between them.
        extents = {name: range(offsets[name], ends[name]) for name in offsets if name != "fixed"}
        extents |= {
            "kinds": range(offsets["kinds"], ends["fixed"]),
            "terrain": range(offsets["fixed"], ends["terrain"]),
        }
        for name, extent in extents.items():
            set_far_link(self.world, name, offsets[name], extent)
        self._fix_sprites(fixed, terrain, offsets)
        image = np.zeros(ends["terrain"], np.uint8)
        for offset, table in ((0, self.world), *((offsets[name], table) for name, table in tables.items())):
            image[offset : offset + table.nbytes] = np.frombuffer(table.tobytes(), np.uint8)
        return image, size

    def _pairs(self) -> NDArray[Any]:
        pairs = np.zeros((len(self.kinds), len(self.kinds)), dtype(layout.Pair))
        for number, family in enumerate(self.kinds["family"].tolist()):
            pairs["related"][number, self.rows.lists[slice(*family)]] = True
        return pairs

    def _scratch(self) -> dict[str, int]:
        cells, sprites = (
            self.level.width * self.level.height,
            2 * (self.most_sprites + 2),
        )  # a pursuer lists a target twice
        finds_paths = np.isin(self.kinds["behaviour"], (Behaviour.PATH_CHASER, Behaviour.PURSUER)).any()
        starts = min(cells, PATH_ROWS) if finds_paths else 0
        self._set(path_count=starts)
        is_rc_rl = self.rules.dialect is Dialect.RC_RL
        return dict.fromkeys(("neighbours", "seconds", "doomed"), dtype(layout.Entry).itemsize * sprites) | {
            "events": dtype(layout.Event).itemsize * len(self.kinds) ** 2,
            "targets": dtype(layout.Target).itemsize * sprites,
            "choices": 4 * sprites,
            "path_starts": dtype(layout.Number).itemsize * starts,
            "frontier": dtype(layout.Waypoint).itemsize * cells,
            "path_steps": starts * cells,
            "meetings": dtype(layout.Meeting).itemsize * layout.MEETINGS * is_rc_rl,
            "pushes": dtype(layout.Push).itemsize * MOST_PUSHES * is_rc_rl,
        }

    def _fix_sprites(self, records: Bytes, terrain: NDArray[Any], offsets: dict[str, int]) -> None:
        """Write the fixed sprites, chained by kind and by cell, and mark the cells that block paths."""
        (number, x, y), block, stride = self.fixed.T, self.level.block_size, records.shape[1]
        kinds, places = self.kinds[number], offsets["fixed"] + stride * np.arange(len(number))
        sprites = np.zeros(len(number), dtype(layout.Sprite))
        sprites["kind"], sprites["serial"] = number, np.arange(-len(number), 0)
        sprites["x"] = sprites["last_x"] = x * block
        sprites["y"] = sprites["last_y"] = y * block
        sprites["width"] = sprites["height"] = sprites["last_width"] = sprites["last_height"] = block
        for field in ("dx", "dy", "speed"):
            sprites[field] = kinds[field]
        sprites["oriented"] = kinds["is_oriented"]
        sprites["next"][:-1] = stride * (number[:-1] == number[1:])
        firsts = np.flatnonzero(np.diff(number, prepend=-1))
        present = number[firsts]
        self.kinds["fixed"][present] = places[firsts] - offsets["kinds"] - present * self.kinds.itemsize
        cells = y * self.level.width + x
        tops: dict[int, int] = {}
        for index in np.flatnonzero(kinds["is_a"]).tolist():
            sprites["below"][index] = tops.get(cells[index], places[index]) - places[index]
            tops[cells[index]] = places[index]
        occupied = np.array(list(tops), int)
        terrain["top"][occupied] = np.array(list(tops.values()), int) - offsets["terrain"] - occupied * terrain.itemsize
        np.bitwise_or.at(terrain["is_a"], cells, kinds["is_a"])
        records[:, : sprites.itemsize] = sprites.view(np.uint8).reshape(-1, sprites.itemsize)
        obstacles = [name for name in self.rules.obstacles if not self.rules.sprites[name].parameters.get("hidden")]
        _, x, y = self.placed[np.isin(self.placed[:, 0], [self.rows.numbers[name] for name in obstacles])].T
        terrain["blocked"][y * self.level.width + x] = True


def _table(struct: type, rows: list[Row]) -> NDArray[Any]:
    table = np.zeros(len(rows), dtype(struct))
    for record, row in zip(table, rows, strict=True):
        for field, value in row.items():
            record[field] = value
    return table


def _offset(struct: type, field: str) -> int:
    fields: Any = dtype(struct).fields
    return int(fields[field][1])


def _slot_size(needed: int) -> int:
    """Return an odd number of cache lines, so that slots share few cache sets."""
    return _round_up(needed, 2 * CACHE_LINE) + CACHE_LINE


def _round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
