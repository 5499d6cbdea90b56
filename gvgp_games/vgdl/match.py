"""A VGDL episode as the game protocol has it: one actor, who presses one key a turn."""

import sys
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from gvgp_games.vgdl.domain import categories
from gvgp_games.vgdl.drawing import Painter
from gvgp_games.vgdl.engine.model import Model, reseed
from gvgp_games.vgdl.engine.slots import new_model
from gvgp_games.vgdl.ontology import ACTIONS, DIRECTIONS, MAX_TICKS
from gvgp_games.vgdl.review.losses import cause_of_loss
from gvgp_games.vgdl.sampling import sample_of
from gvgp_games.vgdl.state import GameState
from kb.errors import InputError, did_you_mean
from reasoner.board import Board
from reasoner.domain import Domain
from reasoner.game import Match, Options
from reasoner.sample import Action, Entity, Sample
from reasoner.search.model import PRESENT
from reasoner.search.spatial import Arena
from reasoner.trace import Outcome

PAGE_BYTES = 4096
ADDRESS_SPACE = 2**30  # for all the slots of a search, unless the state is too large for its share
_KEYS = tuple(action.removeprefix("ACTION_") for action in ACTIONS)


class VgdlMatch(Match):
    """An episode. The domain's actions are those of `ontology.ACTIONS`, in that order."""

    def __init__(self, domain: Domain, state: GameState, seed: int, turns: int | None, hidden: bool) -> None:
        super().__init__(domain)
        self._state, self._seed, self._hidden = state, seed, hidden
        self.last_turn: int = MAX_TICKS if turns is None else min(turns, MAX_TICKS)
        self._me = Entity(domain.me, 0)
        self._pressed: str | None = None
        self._last_action: str | None = None
        self._model, self._slots, self._room = state.model, 0, 0
        self._listings: dict[int, dict[str, list[list[int]]] | None] = {}

    @property
    def turn(self) -> int:
        return self._state.tick

    @property
    def score(self) -> float:
        return self._state.score

    @property
    def outcome(self) -> Outcome | None:
        return self._state.outcome or ("tie" if self.turn >= self.last_turn else None)

    def actors(self) -> Sequence[Entity]:
        return () if self._pressed or self.outcome else (self._me,)

    def options(self, actor: Entity) -> Options:
        types = sorted(map(ACTIONS.index, self._state.actions)) if actor in self.actors() else []
        return Options(np.array(types, int), np.full(len(types), -1))

    def perform(self, action: Action) -> bool:
        """Press a key for this turn. As in GVGAI, one that the avatar lacks does nothing."""
        if action.actor not in self.actors() or not 0 <= action.type < len(ACTIONS):
            return False
        self._pressed = ACTIONS[action.type]
        return True

    def advance(self) -> None:
        if self.outcome is None:
            self._last_action, self._pressed = self._pressed or ACTIONS[0], None
            self._state.advance(self._last_action)

    def reseed(self, seed: int) -> None:
        self._state.seed(seed)

    def follow(self, state: GameState) -> None:
        """Take on a state of this level that was played elsewhere, in place of `advance`."""
        self._state, self._pressed = state, None

    def press(self, number: int) -> Action:
        """Return the action that has this number in the forward model."""
        return Action(ACTIONS.index(self._state.tables.actions[number]), self._me)

    def parse(self, text: str) -> Action:
        key = text.upper().removeprefix("PRESS ").strip().removeprefix("ACTION_")
        if key not in _KEYS:
            hint = did_you_mean(f"ACTION_{key}", ACTIONS, most=1) or f"; the actions are {', '.join(ACTIONS)}"
            raise InputError(f'there is no action "{text[:80]}"{hint}')
        return Action(_KEYS.index(key), self._me)

    def name(self, entity: Entity) -> str:
        return entity.type

    def sample(self) -> Sample:
        arena = self.arena
        visible = [kind for kind, seen in zip(arena.kinds, arena.visible, strict=True) if seen or not self._hidden]
        return sample_of(self._state, self.domain, visible)

    def board(self) -> Board:
        return self._painter.board(self._state, self.name(self._me))

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self._state.tables)

    def state(self) -> dict[str, Any]:
        """Return a line of a trace. If the tick before was asked for too, it lists only the sprites that changed."""
        state = self._state
        before, now = self._listings.get(state.tick - 1), state.sprites(with_fixed=False)
        self._listings = {state.tick - 1: before, state.tick: now}
        if before is None:
            changed = state.sprites()
        else:
            changed = {name: now.get(name, []) for name in before | now if now.get(name) != before.get(name)}
        line = {"tick": state.tick, "action": self._last_action, "score": state.score, "outcome": self.outcome}
        return line | {"resources": state.resources, "health": state.health, "sprites": changed}

    def stats(self) -> dict[str, Any]:
        refused = {"sprites_refused": self._state.refused} if self._state.refused else {}
        return refused | ({"cause": cause_of_loss(self._state)} if self.outcome == "loss" else {})

    def forward_model(self, slots: int = 2) -> Model:
        """Return a model with the present state in its first slot, and a random stream that is not the game's."""
        if slots > self._slots or 2 * self._state.size > self._room:
            self._slots = max(slots, self._slots)
            self._room = max(ADDRESS_SPACE // self._slots, 4 * self._state.size)
            self._model = new_model(self._state.tables, self._slots, self._room)
            if self._room >= self._state.tables.slot_bytes:  # no state outgrows these slots
                self._room = sys.maxsize
        self._state.write_to(self._model)
        reseed(self._model, PRESENT, int.from_bytes(sha256(f"{self._seed} {self.turn}".encode()).digest()[:7]))
        return self._model

    @cached_property
    def arena(self) -> Arena:
        """What stays the same through the level."""
        tables = self._state.tables
        arrows = (DIRECTIONS.get(action.removeprefix("ACTION_")) for action in tables.actions[1:])
        return Arena(
            width=tables.level.width,
            height=tables.level.height,
            kinds=tables.names,
            categories=tuple(categories(tables.rules).values()),
            visible=tuple(name in tables.observed for name in tables.names),
            resources=tuple(tables.rules.resource_limits),
            actions=tables.actions,
            directions=((0, 0), *((int(arrow.x), int(arrow.y)) if arrow else (0, 0) for arrow in arrows)),
            last_step=self.last_turn,
            state_bytes=2 * self._state.size + PAGE_BYTES,
        )
