"""One game of tag, as the runner sees it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gvgp_games.tag.adversaries import DISCOUNT, AdversarySettings, compile_tables
from gvgp_games.tag.engine import RUNNER, STATUS, UNSEEN, TagModel, step
from gvgp_games.tag.game_graph import GameGraph
from gvgp_games.tag.picture import picture
from gvgp_games.tag.terms import CAUGHT, DISTANCE, WAYS_OUT
from reasoner.belief.players import Places
from reasoner.board import Board
from reasoner.domain import Domain, Term
from reasoner.game import Match, Options
from reasoner.sample import Action, Entity, Sample, Table
from reasoner.search.model import PRESENT
from reasoner.search.rng import new_stream
from reasoner.settings import Settings
from reasoner.trace import Outcome

ME = Entity("runner", 0)
_PLACES_NAMED = 3


class TagMatch(Match):
    """The runner cannot stand still: given no move, it repeats its last."""

    ending = CAUGHT

    def __init__(self, domain: Domain, game_graph: GameGraph, seed: int, turns: int, settings: Settings) -> None:
        super().__init__(domain)
        self.last_turn, self._ground, self._settings = turns, game_graph, settings
        self._tables = compile_tables(
            game_graph, AdversarySettings(*(settings[name] for name in AdversarySettings._fields))
        )
        self.factored = self._tables.factored
        self.independent = not settings["cooperate"] or len(self._tables.kinds) == 1
        self._ways_out = (game_graph.successors != np.arange(len(game_graph.successors))[:, None]).sum(axis=1)
        self._real, self._copy = self._new_model(1), self._new_model(1)
        self._real.places[PRESENT] = game_graph.starts(len(self._tables.kinds))
        self._real.status["seen"] = True
        self._real.streams[PRESENT] = new_stream(seed)
        self._turn, self._utility, self._move = 0, 0.0, 0
        self._taken: tuple[Action | None, int] = None, 0  # the last move, and the place that it was made from

    @property
    def turn(self) -> int:
        return self._turn

    @property
    def score(self) -> float:
        return self._utility

    @property
    def outcome(self) -> Outcome | None:
        return "loss" if self._real.status[PRESENT]["caught"] else "win" if self._turn == self.last_turn else None

    def actors(self) -> Sequence[Entity]:
        return (ME,)

    def options(self, actor: Entity) -> Options:
        moves = len(self._ground.moves)
        return Options(np.arange(moves), np.full(moves, -1))

    def perform(self, action: Action) -> bool:
        if legal := 0 <= action.type < len(self._ground.moves):
            self._move, self._taken = action.type, (action, int(self._real.places[PRESENT, RUNNER]))
        return legal

    def types_of(self, action: Action) -> Sequence[int]:
        here = self._taken[1] if action is self._taken[0] else self._real.places[PRESENT, RUNNER]
        is_bump = self._ground.successors[here, action.type] == here
        return (action.type, len(self._ground.moves)) if is_bump else (action.type,)

    def advance(self) -> None:
        before = float(self._real.status[PRESENT]["reward"])
        step(self._real, PRESENT, self._move)
        self._utility += DISCOUNT**self._turn * (float(self._real.status[PRESENT]["reward"]) - before)
        self._turn += 1

    def reseed(self, seed: int) -> None:
        self._real.streams[PRESENT] = new_stream(seed)

    def sample(self) -> Sample:
        runner, *others = self._visible()
        seen = np.flatnonzero(np.array(others) != UNSEEN)
        mine = np.array([[self._utility, self._ways_out[runner], self.outcome == "loss"]], np.float32)
        distances = self._ground.steps[runner, others][seen, None].astype(np.float32)
        pairs = np.column_stack([np.zeros_like(seen), np.arange(len(seen))])
        return Sample({"runner": Table(np.array([ME.id]), mine), "adversary": Table(seen, distances)}, {"sees": pairs})

    def board(self) -> Board:
        runner, *others = self._visible().tolist()
        seen = [(kind, place) for kind, place in zip(self._tables.kinds, others, strict=True) if place != UNSEEN]
        return picture(self._ground, runner, seen, self._utility)

    def name(self, entity: Entity) -> str:
        return "the runner" if entity == ME else f"{self._tables.kinds[entity.id]} {entity.id + 1}"

    def describe(self, action: Action) -> str:
        here = self._real.places[PRESENT, RUNNER]
        there = self._ground.successors[here, action.type]
        where = "" if self._ground.on_cells else " (a wall)" if here == there else f" to {self._ground.names[there]}"
        return super().describe(action) + where

    def state(self) -> dict[str, Any]:
        runner, *others = (None if place == UNSEEN else self._ground.names[place] for place in self._visible())
        return super().state() | {"runner": runner, "adversaries": others}

    def stats(self) -> dict[str, Any]:
        if self.outcome != "loss":
            return {}
        runner, *others = self._real.places[PRESENT]
        catcher = self.name(Entity("adversary", int(self._ground.steps[runner, others].argmin())))
        return {"cause": f"{catcher} caught the runner at {self._ground.names[runner]} in turn {self._turn}"}

    def forward_model(self, slots: int = 1) -> TagModel:
        if len(self._copy.places) < slots:
            self._copy = self._new_model(slots)
        self._copy.places[PRESENT], self._copy.status[PRESENT] = self._visible(), self._real.status[PRESENT]
        return self._copy

    def places(self, model: TagModel) -> Places:
        return model.places

    def measure(self, places: Places) -> dict[Term, NDArray[np.number]]:
        nearest = self._ground.steps[places[:, :1], places[:, 1:]].min(axis=1)
        return {DISTANCE: nearest, WAYS_OUT: self._ways_out[places[:, RUNNER]]}

    def paint(self, places: Places) -> Sequence[float]:
        x, y = self._ground.cells.T
        heat = np.zeros((y.max() + 1, x.max() + 1))
        heat[y.max() - y, x] = np.bincount(places[:, 1:].ravel(), minlength=len(x)) / len(places)
        return list(np.sqrt(heat.ravel().clip(max=1)).round(2).tolist())

    def whereabouts(self, places: Places) -> Sequence[str]:
        beliefs = []
        for number, column in enumerate(places[:, 1:].T):
            shares = np.bincount(column) / len(column)
            likeliest = [place for place in np.argsort(-shares, kind="stable")[:_PLACES_NAMED] if shares[place]]
            where = ", ".join(f"{self._ground.names[place]} {shares[place]:.0%}" for place in likeliest)
            who = self.name(Entity("adversary", number))
            seen = self._visible()[1 + number]
            beliefs.append(
                f"believed {who} at {where}" if seen == UNSEEN else f"saw {who} at {self._ground.names[seen]}"
            )
        return [f"from {self._ground.names[places[0, RUNNER]]}, it {'; it '.join(beliefs)}"]

    def _visible(self) -> NDArray[np.int32]:
        places = self._real.places[PRESENT].copy()
        if not self._real.status[PRESENT]["seen"]:
            places[1:] = UNSEEN
        return places

    def _new_model(self, slots: int) -> TagModel:
        tables, factored, settings = self._tables, self._tables.factored, self._settings
        return TagModel(
            places=np.zeros((slots, 1 + len(tables.kinds)), np.int32),
            status=np.zeros(slots, STATUS),
            streams=np.zeros((slots, 1), np.uint64),
            successors=factored.successors,
            chances=factored.chances,
            ways=factored.ways,
            kinds=np.array(factored.kinds),
            rewards=factored.rewards,
            toward=tables.toward,
            far_side=tables.far_side,
            distances=self._ground.distances,
            cooperate=settings["cooperate"],
            radar=float(settings["radar"]),
            threshold=float(settings["threshold"]),
            endless=1 / (1 - DISCOUNT),
        )
