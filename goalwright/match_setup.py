"""A game and its players, ready to be played anywhere: a setup needs neither the knowledge base nor any file."""

import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from msgspec.structs import replace

from goalwright.loader import GameLoader
from goalwright.omissions import caveat
from goalwright.registry import GameRef, players_of
from goalwright.run import BoardObserver, Observer, Run
from kb.episodes import Snapshots
from kb.errors import InputError, did_you_mean
from reasoner.board import Board
from reasoner.episode import PlayerSpec
from reasoner.family import PlayerKind
from reasoner.game import Game, Knowledge, Match, Player
from reasoner.settings import Settings, with_defaults
from reasoner.storage.archive import Archive, Moves, Recording
from reasoner.storage.editions import RulesVersion
from reasoner.storage.game_store import GameStore
from reasoner.trace import Decision, Episode

MAX_SEED = 2**63 - 1
MAX_TURNS = 10**7

Watch = Callable[[Board, Sequence[Decision]], None]


class PlayedEpisode(NamedTuple):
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
    model: str = ""  # the digest of the player's model

    def check(self, level: int, seed: int) -> None:
        check_start(self.name, self.game, level, seed)

    def play(self, level: int, seed: int, watch: Watch | None = None) -> PlayedEpisode:
        """Play one episode. Bad input is raised before it starts; a fault on the way ends it as a failure."""
        began, fault = time.perf_counter(), None
        run, observer = self.start(level, seed), BoardObserver(watch) if watch else Observer()
        with closing(run.match):
            try:
                while not run.is_over:
                    run.step(observer)
            except Exception as error:
                fault = error
            return self.result(run, level, time.perf_counter() - began, fault)

    def start(self, level: int, seed: int) -> Run:
        """Begin an episode. The caller closes its match."""
        self.check(level, seed)
        return self.seated(self.game.start(level, seed, self.turns, self.settings), seed)

    def seated(self, match: Match, seed: int) -> Run:
        """Seat the players at a match, as it stands."""
        with ExitStack() as on_refusal:
            on_refusal.callback(match.close)
            if isinstance(self.opponent, str) and match.rivals():
                raise InputError(self.opponent)
            run = Run(match, seed, self.me, None if isinstance(self.opponent, str) else self.opponent)
            on_refusal.pop_all()
        return run

    def result(self, run: Run, level: int, seconds: float, fault: Exception | None = None) -> PlayedEpisode:
        """Return the record of a run that has ended, or that a fault has cut short."""
        match, me = run.match, run.players[0]
        try:
            stats = _described(fault) if fault else run.stats()
        except Exception as error:
            fault, stats = error, _described(error)
        episode = replace(
            self._episode(level, run.seed, stats),
            outcome="failure" if fault else match.outcome,
            score=float(match.score),
            steps=match.turn - run.first_turn,
            seconds=round(seconds, 4),
        )
        moves = Moves(
            self.rules.fingerprint,
            tuple(one.match.history for one in run.players),
            run.heat,
            run.boards,
            self.rules.reader,
            me.knowledge.lattice if me.knowledge and me.knowledge is not run.knowledge else None,
            [*run.passes, *me.passes],
            self.model,
            self.me.knowledge.edits if self.me.knowledge else (),
            tuple(run.interventions),
        )
        return PlayedEpisode(episode, run.decisions, moves, fault)

    def store(self, archive: Archive, key: str, played: PlayedEpisode) -> Episode:
        """Store an episode of the game that is filed under `key`. If it failed, its error is then raised."""
        recording = played.packed()
        with archive.kb.writing():
            episode = archive.add(key, recording, self.snapshots(archive))
        if played.error:
            played.error.add_note(f"What was played is kept as episode {episode.id}.")
            raise played.error
        return episode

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
    model = edition.model if me.knowledge and (edition := GameStore(loader.kb, ref.key).edition) else ""
    return MatchSetup(ref.name, game, version, ref.settings, ref.given, turn_limit, kind.name, me, opponent, model)


def prepare_episode(
    loader: GameLoader, ref: GameRef, kind: PlayerKind, level: int | None, seed: int, turn_limit: int | None
) -> tuple[MatchSetup, int]:
    """Return the setup and the level of one episode that is to be stored. Bad input is refused before any learning."""
    loader.kb.check_writable()
    game = loader.load(ref).game
    level = min(game.levels, default=0) if level is None else level
    check_start(ref.name, game, level, seed)
    setup = prepare(loader, ref, kind, turn_limit)
    if line := caveat(setup.game.rules):
        loader.warn_once(line)
    return setup, level


def check_start(name: str, game: Game, level: int, seed: int) -> None:
    if not game.levels:
        stem = Path(name).stem
        raise InputError(f"{name} has no levels: they are files beside it, named {stem}_lvl0, {stem}_lvl1 and so on")
    if level not in game.levels:
        raise InputError(f"{name} has no level {level}; its levels are {', '.join(map(str, game.levels))}")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed is from 0 to {MAX_SEED}, not {seed}")


def _create(player: str, *arguments: Any) -> Player:
    created: Player = resolve_name(player)(*arguments)
    return created


def _described(error: BaseException) -> dict[str, Any]:
    return {"error": "".join(traceback.format_exception_only(error)).strip()}
