"""Episodes in the knowledge base."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kb import episodes, games
from kb.database import KnowledgeBase
from kb.errors import DamageError, damaged_episode
from kb.facts import replace_facts
from kb.snapshots import add_snapshot, pack, read_snapshot
from reasoner.board import Board
from reasoner.domain import Record
from reasoner.explain import Lattices
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import Lattice
from reasoner.storage.encoding import decode, encode
from reasoner.storage.statements import Describer
from reasoner.trace import Decision, Episode, Pass

Move = tuple[int, tuple[int, tuple[str, int], int]]  # a turn and an action, as `Match.history` has them


class Intervention(Record):
    """What the user did at one turn of an episode: put another lattice in force, or force an action."""

    turn: int
    lattice: Lattice | None = None  # in force from the start of the turn
    edits: tuple[Edit, ...] = ()  # all those that made it
    words: str = ""  # what was changed in it
    actor: str = ""
    action: str = ""  # in words; empty if the actor is left to its choice
    after: int = 0  # so many of the actor's actions in this turn come first. It takes the place of the next, if any
    seed: int | None = None  # of all chance from here on, if not the episode's


class Moves(Record):
    """What it takes to see an episode again."""

    rules: str = ""  # the fingerprint of the rules that it was played under
    histories: tuple[Sequence[Move], ...] = ()  # by seat
    heat: dict[int, Sequence[float]] = {}  # noqa: RUF012  # by turn: what the player painted on the board
    boards: dict[int, Board] = {}  # noqa: RUF012  # by turn, of a match that cannot be replayed
    reader: str = ""  # the mark of the code that it was played by
    lattice: Lattice | None = None  # the one that the player grew in this episode, if it did
    passes: Sequence[Pass] = ()  # the player's rankings that led to no action
    model: str = ""  # the digest of the model that it was played by
    edits: tuple[Edit, ...] = ()  # those that made the lattice that it began with
    interventions: tuple[Intervention, ...] = ()


class Recording(NamedTuple):
    """A finished episode, packed where it was played, so that storing it costs the caller little."""

    episode: Episode
    traces: bytes
    moves: bytes

    @classmethod
    def of(cls, episode: Episode, decisions: Sequence[Decision], moves: Moves) -> "Recording":
        plain = msgspec.json.decode(encode(episode), type=Episode)
        return cls(plain, pack(encode(decisions)), pack(encode(moves)))


class Archive:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb

    def snapshot(self, lattice: Lattice) -> str:
        """Keep a lattice as it is now, so that later edits do not change an old episode's explanation."""
        return add_snapshot(self.kb, encode(lattice))

    def add(
        self, key: str, recording: Recording, snapshots: episodes.Snapshots, job: episodes.Job | None = None
    ) -> Episode:
        """Store an episode of the game that is stored under `key`, and return it with its id."""
        episode, traces, moves = recording
        with self.kb.writing():
            id = episodes.add_episode(self.kb, episode.game, encode(episode), (traces, moves), snapshots, job)
            episode = replace(episode, id=id)
            self._describe(key, episode)
        return episode

    def rewrite(self, key: str, episode: Episode) -> None:
        """Store an episode's summary anew, after its game has moved."""
        episodes.rewrite_summary(self.kb, episode.id, episode.game, encode(episode))
        self._describe(key, episode)

    def attach_rules(self, game: str, fingerprint: str, snapshot: str) -> None:
        """Give the rules' snapshot to the episodes that were played under them before it was taken, as in format 1."""
        for id in episodes.without_rules(self.kb, game):
            with suppress(DamageError):
                if self.moves(id).rules == fingerprint:
                    episodes.set_rules(self.kb, id, snapshot)

    def episode(self, id: int | None = None) -> Episode:
        """Return an episode, by default the last."""
        return self._episode(*episodes.summary(self.kb, id))

    def episodes(self, game: str | None = None, last: int | None = None) -> list[Episode]:
        return [self._episode(*row) for row in episodes.summaries(self.kb, game, last)]

    def finished(self, sweep: str) -> dict[int, Episode]:
        """Return, by position, the episodes that an interrupted sweep has stored."""
        return {position: self._episode(id, body) for position, id, body in episodes.finished_jobs(self.kb, sweep)}

    def decisions(self, id: int) -> list[Decision]:
        return decode(self.kb, episodes.recorded(self.kb, id, "traces"), list[Decision], damaged_episode(id))

    def moves(self, id: int) -> Moves:
        return decode(self.kb, episodes.recorded(self.kb, id, "moves"), Moves, damaged_episode(id))

    def lattice(self, id: int) -> Lattice | None:
        """Return the lattice that explains an episode, up to any edit that was made in it."""
        return self.moves(id).lattice or self.first_lattice(id)

    def lattices(self, id: int) -> Lattices:
        """Return the lattices that explain an episode, each from the turn at which it came into force."""
        moves = self.moves(id)
        revised = {one.turn: one.lattice for one in moves.interventions if one.lattice and not moves.lattice}
        return Lattices({0: moves.lattice or self.first_lattice(id)} | revised)

    def first_lattice(self, id: int) -> Lattice | None:
        """Return the lattice that an episode's player was given at the start, if it uses one."""
        digest, what = episodes.snapshots_of(self.kb, id).lattice, damaged_episode(id)
        return decode(self.kb, read_snapshot(self.kb, digest, what), Lattice, what) if digest else None

    def delete(self, ids: Sequence[int]) -> None:
        """Delete episodes, or none if one of them is not there."""
        with self.kb.writing():
            episodes.delete_episodes(self.kb, [episodes.summary(self.kb, id)[0] for id in ids])
            replace_facts(self.kb, "", {f"episode {id}": () for id in ids})

    def _describe(self, key: str, episode: Episode) -> None:
        row = games.game_row(self.kb, key)
        replace_facts(self.kb, "", {f"episode {episode.id}": Describer(row.id if row else "").episode(episode)})

    def _episode(self, id: int, body: bytes) -> Episode:
        return replace(decode(self.kb, body, Episode, damaged_episode(id)), id=id)
