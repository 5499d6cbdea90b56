"""The lattice player as a policy for the Gymnasium environments, for those who want an expert to imitate."""

from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv

from gvgp_games.vgdl.family import FAMILY
from gvgp_games.vgdl.gym import VgdlEnv, VgdlVectorEnv
from gvgp_games.vgdl.match import VgdlMatch
from gvgp_games.vgdl.state import GameState
from reasoner.game import Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.structure import Lattice
from reasoner.players.search import LatticePlayer
from reasoner.settings import check, with_defaults
from reasoner.trace import Decision


class LatticePolicy:
    """Call it for the action that the lattice player would take in an environment's present state.

    It reads that state, and searches copies of it under random streams of its own. The environment need not take its
    advice. `lattice` is an edited one, such as `Agent.goals(game).lattice`; `settings` are the player's.
    """

    def __init__(self, env: Any, lattice: Lattice | None = None, seed: int = 0, **settings: Any) -> None:
        self._env, self._rng = env.unwrapped, np.random.default_rng(seed)
        first = self._env.envs[0].unwrapped if isinstance(self._env, SyncVectorEnv) else self._env
        if not isinstance(first, VgdlEnv | VgdlVectorEnv):
            raise TypeError(f"the policy reads the state of a VGDL-v0 environment in this process, not of {first}")
        self._game, offered = first.game, FAMILY.players[0].settings
        rules = {"rules": "hidden" if self._game.hidden else "read"}
        self._settings = rules | with_defaults(check(settings, offered), offered)
        model = self._game.learn(Study(with_defaults(rules, FAMILY.settings), lambda *progress: None))
        self._knowledge = Knowledge(model, lattice or compile_lattice(self._game.domain, model))
        self._seats: dict[int, tuple[VgdlMatch, LatticePlayer, int]] = {}  # by game, with the tick last asked about
        self.decisions: dict[int, Decision] = {}  # by game: the trace of its latest action

    def __call__(self, observation: object = None) -> Any:
        """Return an action, or for a vector environment an array of them. The observation is not needed."""
        if isinstance(self._env, VgdlEnv):
            return self._action(0, self._env.state.clone())
        return np.array([self._action(game, self._state_of(game)) for game in range(self._env.num_envs)])

    def _state_of(self, game: int) -> GameState:
        is_sync = isinstance(self._env, SyncVectorEnv)
        state: GameState = self._env.envs[game].unwrapped.state.clone() if is_sync else self._env.state_of(game)
        return state

    def _action(self, game: int, state: GameState) -> int:
        if state.outcome is not None:
            return 0
        if game not in self._seats or state.tick <= self._seats[game][2]:  # a new episode
            match = VgdlMatch(self._game.domain, state, int(self._rng.integers(2**62)), None, self._game.hidden)
            self._seats[game] = match, LatticePlayer(match, self._knowledge, self._settings, self._rng), state.tick
        match, player, _ = self._seats[game]
        match.follow(state)
        self._seats[game] = match, player, state.tick
        [self.decisions[game]] = player.play()
        return player.presses.index(match.history[-1][1])
