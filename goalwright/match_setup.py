"""A game and its players, ready to be played anywhere: a setup needs neither the knowledge base nor any file."""

import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from goalwright.loader import GameLoader
from goalwright.registry import GameRef, players_of
from kb.episodes import Snapshots
from kb.errors import InputError, did_you_mean
from reasoner.board import Board
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.family import PlayerKind
from reasoner.game import Game, Knowledge, Player
from reasoner.goals.verdicts import Referee
from reasoner.settings import Settings, with_defaults
from reasoner.storage.archive import Archive, Moves, Recording
from reasoner.storage.editions import RulesVersion
from reasoner.trace import Decision, Episode

MAX_SEED = 2**63 - 1
MAX_TURNS = 10**7

Watch = Callable[[Board, Sequence[Decision]], None]


class Played(NamedTuple):
    """An episode, and the error that cut it short, if one did."""

    episode: Episode
    decisions: list[Decision]
    moves: Moves
    error: Exception | None

    def packed(self) -> Recording:
        return Recording.of(self.episode, self.decisions, self.moves)


class MatchSetup(NamedTuple):
    name: str
    game: Game
    rules: RulesVersion
    settings: Settings  # the family's
    given: dict[str, Any]  # those that the user set
    turns: int | None
    player: str
    me: PlayerSpec
    opponent: PlayerSpec | str  # or why there is none

    def check(self, level: int, seed: int) -> None:
        check_start(self.name, self.game, level, seed)

    def play(self, level: int, seed: int, watch: Watch | None = None) -> Played:
        """Play one episode. Bad input is raised before it starts; a fault on the way ends it as a failure."""
        self.check(level, seed)
        began = time.perf_counter()
        with closing(self.game.start(level, seed, self.turns, self.settings)) as match:
            if isinstance(self.opponent, str) and match.rivals():
                raise InputError(self.opponent)
            players = seat(match, seed, self.me, None if isinstance(self.opponent, str) else self.opponent)
            decisions: list[Decision] = []
            moves = Moves(
                self.rules.fingerprint,
                tuple(one.match.history for one in players),
                {},
                {},
                self.rules.reader,
                passes=players[0].passes,
            )
            first, fault = match.turn, None
            try:
                referee = Referee(match, self.me.knowledge)
                for made in turns(players):
                    referee.observe()
                    decisions += made
                    _observe(players[0], made, moves, watch)
                _observe(players[0], [], moves, watch)
                stats = {**match.stats(), **players[0].stats(), **referee.stats()}
            except Exception as error:
                fault, stats = error, _described(error)
            result = self._episode(level, seed, stats)
            outcome = "failure" if fault else match.outcome
            seconds = round(time.perf_counter() - began, 4)
            result = replace(
                result, outcome=outcome, score=float(match.score), steps=match.turn - first, seconds=seconds
            )
            if (grown := players[0].knowledge) and grown is not self.me.knowledge:
                moves = replace(moves, lattice=grown.lattice)
            return Played(result, decisions, moves, fault)

    def snapshots(self, archive: Archive) -> Snapshots:
        """Store the lattice that its episodes are played by, and return what each of them refers to."""
        lattice = archive.snapshot(self.me.knowledge.lattice) if self.me.knowledge else None
        return Snapshots(lattice, self.rules.facts if self.rules.is_whole else None)

    def failed(self, level: int, seed: int, error: BaseException) -> Recording:
        """Return the record of an episode that left nothing behind."""
        return Recording.of(self._episode(level, seed, _described(error)), [], Moves())

    def _episode(self, level: int, seed: int, stats: dict[str, Any]) -> Episode:
        return Episode(
            game=self.name,
            level=level,
            player=self.player,
            seed=seed,
            outcome="failure",
            score=0.0,
            steps=0,
            seconds=0.0,
            stats=stats,
            turns=self.turns,
            settings=self.given,
        )


def prepare(loader: GameLoader, ref: GameRef, kind: PlayerKind, turn_limit: int | None) -> MatchSetup:
    """Return the setup for a player, learning first if need be. An opponent plays without the user's edits."""
    if turn_limit is not None and not 1 <= turn_limit <= MAX_TURNS:
        raise InputError(f"the number of turns is from 1 to {MAX_TURNS:,}, not {turn_limit}")
    game, version = loader.reader.keep(ref)

    def spec(kind: PlayerKind, given: Settings, edited: bool) -> PlayerSpec:
        knowledge = None
        if kind.uses_lattice:
            store = loader.store(ref, to_play=True)
            with loader.kb.reading():
                layer = (store.lattice, tuple(store.edits())) if edited else (store.learned, ())
                knowledge = Knowledge(store.model, *layer)
        return PlayerSpec(partial(_create, kind.player), knowledge, ref.settings | with_defaults(given, kind.settings))

    kinds, rival = players_of(ref.family), ref.settings.get("opponent", "legal").casefold()
    unknown = f'{ref.name} has no player "{rival}"{did_you_mean(rival, kinds) or "; use " + ", ".join(kinds)}'
    opponent = spec(kinds[rival], {}, edited=False) if rival in kinds else unknown
    me = spec(kind, ref.given, edited=True)
    return MatchSetup(ref.name, game, version, ref.settings, ref.given, turn_limit, kind.name, me, opponent)


def check_start(name: str, game: Game, level: int, seed: int) -> None:
    if not game.levels:
        stem = Path(name).stem
        raise InputError(f"{name} has no levels: they are files beside it, named {stem}_lvl0, {stem}_lvl1 and so on")
    if level not in game.levels:
        raise InputError(f"{name} has no level {level}; its levels are {', '.join(map(str, game.levels))}")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed is from 0 to {MAX_SEED}, not {seed}")


def _observe(player: Player, made: Sequence[Decision], moves: Moves, watch: Watch | None) -> None:
    match = player.match
    if len(heat := player.heat()):
        moves.heat[match.turn] = np.round(heat, 3).tolist()
    if not match.replayable:
        moves.boards[match.turn] = match.board()
    if watch:
        watch(painted(match.board(), moves, match.turn), made)


def painted(board: Board, moves: Moves, turn: int) -> Board:
    """Return a board with what the player painted on it at that turn."""
    return replace(board, heat=tuple(moves.heat[turn])) if turn in moves.heat else board


def _create(player: str, *arguments: Any) -> Player:
    created: Player = resolve_name(player)(*arguments)
    return created


def _described(error: BaseException) -> dict[str, Any]:
    return {"error": "".join(traceback.format_exception_only(error)).strip()}
