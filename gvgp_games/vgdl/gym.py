"""Gymnasium environments. Importing this module registers "VGDL-v0", for `gymnasium.make` and `gymnasium.make_vec`."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from gvgp_games.vgdl.drawing import Painter
from gvgp_games.vgdl.engine.slots import new_model
from gvgp_games.vgdl.engine.watching import Planes, step_all
from gvgp_games.vgdl.game import load
from reasoner.board import Board
from reasoner.search.model import ONGOING, WIN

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
        self.state = self._start = load(game, **settings).new_state(level)
        tables = self.state.tables
        self.actions, self.sprite_types = tables.actions, tables.observed
        self.action_space, self.observation_space = (
            Discrete(len(self.actions)),
            Box(0, 1, tables.background.shape, np.uint8),
        )
        self.render_mode, self._painter = render_mode, Painter(tables)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Planes, Info]:
        """Start the level again. A seed gives the random numbers that it gives in GVGAI."""
        super().reset(seed=seed)
        self.state = self._start.clone()
        self.state.seed(int(self.np_random.integers(_SEEDS)) if seed is None else seed)
        return self.state.grid(), {"won": False}

    def step(self, action: np.int64) -> tuple[Planes, float, bool, bool, Info]:
        """Play a tick. GVGAI's limit on ticks is a rule by which the game is lost, so it terminates too."""
        if not 0 <= action < len(self.actions):
            raise ValueError(f"an action is from 0 to {len(self.actions) - 1}, not {action}")
        state, before = self.state, self.state.score
        state.advance(self.actions[action])
        outcome = state.outcome
        return state.grid(), float(state.score - before), outcome is not None, False, {"won": outcome == "win"}

    def render(self) -> Any:
        """Return the board as an array of rows, columns and RGB."""
        return _picture(self._painter.board(self.state)) if self.render_mode else None


class VgdlVectorEnv(VectorEnv[Planes, NDArray[np.int64], Any]):
    """Many games of one level, all stepped by one compiled call. A game that ends starts again at the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, game: str | PathLike[str], num_envs: int = 1, level: int = 0, **settings: str) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs is at least 1, not {num_envs}")
        self._single = VgdlEnv(game, level, None, **settings)
        self.num_envs, self.actions, self.sprite_types = num_envs, self._single.actions, self._single.sprite_types
        self.single_action_space, self.single_observation_space = (
            self._single.action_space,
            self._single.observation_space,
        )
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._tables = self._single.state.tables
        self._model = new_model(self._tables, num_envs + 1)
        self.reset()

    def reset(self, *, seed: int | Sequence[int] | None = None, options: Info | None = None) -> tuple[Planes, Info]:
        """Start all games again: with the given seeds, or with `seed`, `seed + 1` and so on."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = self.np_random.integers(_SEEDS, size=self.num_envs) if seed is None else seed
        grids = []
        for game, one in zip(range(self.num_envs), seeds, strict=True):
            grids.append(self._single.reset(seed=int(one))[0])
            self._single.state.write_to(self._model, game + 1)
        return np.stack(grids), self._info(np.zeros(self.num_envs, bool))

    def step(self, actions: NDArray[np.int64]) -> tuple[Planes, Any, Any, Any, Info]:
        """Play a tick in every game."""
        count, tables, actions = self.num_envs, self._tables, np.array(actions, np.int64)
        if actions.shape != (count,) or actions.view(np.uint64).max() >= len(self.actions):
            raise ValueError(f"expected {count} actions, each from 0 to {len(self.actions) - 1}")
        grids = np.empty((count, *tables.background.shape), np.uint8)
        rewards, outcomes = np.empty(count), np.empty(count, np.int8)
        step_all(self._model, actions, tables.planes, tables.background, grids, rewards, outcomes)
        return grids, rewards, outcomes != ONGOING, np.zeros(count, bool), self._info(outcomes == WIN)

    def _info(self, won: NDArray[np.bool_]) -> Info:
        return {"won": won, "_won": np.ones(self.num_envs, bool)}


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
