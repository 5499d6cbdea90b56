"""Gymnasium environments. Importing this module registers "VGDL-v0", for `gymnasium.make` and `gymnasium.make_vec`."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from gvgp_games.vgdl.drawing import Painter
from gvgp_games.vgdl.engine.slots import new_model
from gvgp_games.vgdl.engine.watching import KEEP, Planes, step_all
from gvgp_games.vgdl.game import load
from gvgp_games.vgdl.state import GameState
from reasoner.board import Board
from reasoner.search.model import ONGOING, TIE, WIN

CELL_PIXELS = 16
_SEEDS = 2**31

Info = dict[str, Any]


class VgdlEnv(gymnasium.Env[Planes, np.int64]):
    """One level. The observation is `GameState.grid`, the reward the change in score, and `state` the forward model."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012

    def __init__(
        self, game: str | PathLike[str], level: int = 0, render_mode: str | None = None, **settings: str
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f'render_mode is "rgb_array" or None, not {render_mode!r}')
        self.game = load(game, **settings)
        self.state = self._start = self.game.new_state(level)
        tables = self.state.tables
        self.actions, self.sprite_types = tables.actions, tables.observed
        self.resource_types = tuple(tables.rules.resource_limits)
        self.action_space, self.observation_space = (
            Discrete(len(self.actions)),
            Box(0, 1, tables.background.shape, np.uint8),
        )
        self.render_mode, self.painter = render_mode, Painter(tables)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Planes, Info]:
        """Start the level again. A seed gives the random numbers that it gives in GVGAI."""
        super().reset(seed=seed)
        self.state = self._start.clone()
        self.state.seed(int(self.np_random.integers(_SEEDS)) if seed is None else seed)
        return self.state.grid(), self._info()

    def step(self, action: np.int64) -> tuple[Planes, float, bool, bool, Info]:
        """Play a tick. GVGAI's limit on ticks is a rule by which the game is lost, so it terminates too."""
        if not 0 <= action < len(self.actions):
            raise ValueError(f"an action is from 0 to {len(self.actions) - 1}, not {action}")
        state, before = self.state, self.state.score
        state.advance(self.actions[action])
        return state.grid(), float(state.score - before), state.outcome is not None, False, self._info()

    def _info(self) -> Info:
        state = self.state
        held = dict.fromkeys(self.resource_types, 0) | state.resources if self.resource_types else {}
        return {"won": state.outcome == "win", "health": state.health, "resources": held}

    def render(self) -> Any:
        """Return the board as an array of rows, columns and RGB."""
        return _picture(self.painter.board(self.state)) if self.render_mode else None


class VgdlVectorEnv(VectorEnv[Planes, NDArray[np.int64], Any]):
    """Many games of one level, all stepped by one compiled call. A game that ends starts again at the next step."""

    metadata = {**VgdlEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        game: str | PathLike[str],
        num_envs: int = 1,
        level: int = 0,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **settings: str,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs is at least 1, not {num_envs}")
        if max_episode_steps is not None and max_episode_steps < 1:
            raise ValueError(f"max_episode_steps is at least 1, not {max_episode_steps}")
        self._single = single = VgdlEnv(game, level, render_mode, **settings)
        self.num_envs, self.render_mode, self.max_episode_steps = num_envs, render_mode, max_episode_steps
        self.actions, self.sprite_types, self.resource_types = (
            single.actions,
            single.sprite_types,
            single.resource_types,
        )
        self.single_action_space, self.single_observation_space = single.action_space, single.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.game, self._tables = single.game, single.state.tables
        self._model = new_model(self._tables, num_envs + 1)
        self._generators = [np.random.default_rng() for _ in range(num_envs)]  # of the seeds of unseeded resets
        self._ended = np.zeros(num_envs, bool)
        self.reset()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Planes, Info]:
        """Start the games again: all, or those of the option `reset_mask`. One seed means seed, seed + 1 and so on."""
        count, options = self.num_envs, dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", np.ones(count, bool)))
        if options or chosen.shape != (count,) or chosen.dtype != bool:
            raise ValueError(f"the only option is reset_mask, an array of {count} booleans")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        seeds = [None] * count if seed is None else seed
        if len(seeds) != count:
            raise ValueError(f"expected {count} seeds, not {len(seeds)}")
        for game in np.flatnonzero(chosen).tolist():
            if (one := seeds[game]) is not None:
                self._generators[game] = seeding.np_random(int(one))[0]
            self._single.reset(seed=int(self._generators[game].integers(_SEEDS) if one is None else one))
            self._single.state.write_to(self._model, game + 1)
        self._ended[chosen] = False
        grids, _, readings = self._run(np.full(count, KEEP), np.zeros(count, bool))
        return grids, self._info(readings, chosen)

    def step(self, actions: NDArray[np.int64]) -> tuple[Planes, Any, Any, Any, Info]:
        """Play a tick in every game."""
        count, actions = self.num_envs, np.array(actions, np.int64)
        if actions.shape != (count,) or actions.view(np.uint64).max() >= len(self.actions):
            raise ValueError(f"expected {count} actions, each from 0 to {len(self.actions) - 1}")
        grids, rewards, readings = self._run(actions, self._ended)
        terminated, truncated = readings[0] != ONGOING, readings[1] >= (self.max_episode_steps or np.inf)
        if readings[0].max() == TIE:
            self.state_of(int(readings[0].argmax()))  # raises, with the limit that the game has passed
        self._ended = terminated | truncated
        return grids, rewards, terminated, truncated, self._info(readings, np.ones(count, bool))

    def state_of(self, game: int) -> GameState:
        """Return a copy of one game's state."""
        state = self._single.state.clone()
        state.read_from(self._model, range(self.num_envs)[game] + 1)
        return state

    def render(self) -> Any:
        """Return each game's board as an array of rows, columns and RGB."""
        if not self.render_mode:
            return None
        painter = self._single.painter
        return tuple(_picture(painter.board(self.state_of(game))) for game in range(self.num_envs))

    def _run(self, actions: NDArray[np.int64], restarts: NDArray[np.bool_]) -> tuple[Planes, Any, NDArray[np.int64]]:
        count, tables = self.num_envs, self._tables
        grids = np.empty((count, *tables.background.shape), np.uint8)
        rewards, readings = np.empty(count), np.empty((3 + len(self.resource_types), count), np.int64)
        step_all(self._model, actions, restarts, tables.planes, tables.background, grids, rewards, readings)
        return grids, rewards, readings

    def _info(self, readings: NDArray[np.int64], given: NDArray[np.bool_]) -> Info:
        held = _masked(dict(zip(self.resource_types, readings[3:], strict=True)), given)
        return _masked({"won": readings[0] == WIN, "health": readings[2], "resources": held}, given)


def _masked(values: Info, given: NDArray[np.bool_]) -> Info:
    """Add, as Gymnasium does, a key `_name` that says which games have a value."""
    return values | {f"_{name}": given for name in values}


def _picture(board: Board) -> NDArray[np.uint8]:
    colours = np.array(
        [[*bytes.fromhex(look.colour[1:])] for look in board.looks] + [[0, 0, 0]], np.uint8
    )  # the last is BARE's
    looks = np.reshape(board.ground, (board.height, board.width)).repeat(CELL_PIXELS, 0).repeat(CELL_PIXELS, 1)
    for mark in board.marks:
        edges = mark.y, mark.y + mark.height, mark.x, mark.x + mark.width
        top, bottom, left, right = (max(round(edge * CELL_PIXELS), 0) for edge in edges)
        looks[top:bottom, left:right] = mark.look
    picture: NDArray[np.uint8] = colours[looks]
    return picture


gymnasium.register("VGDL-v0", entry_point=f"{__name__}:VgdlEnv", vector_entry_point=f"{__name__}:VgdlVectorEnv")
