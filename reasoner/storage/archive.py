"""Episodes in the knowledge base."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kb import episodes
from kb.database import KnowledgeBase
from kb.facts import replace_facts
from reasoner.board import Board
from reasoner.domain import Record
from reasoner.lattice.structure import Lattice
from reasoner.storage.encoding import encode
from reasoner.storage.statements import Describer
from reasoner.trace import Decision, Episode

Move = tuple[int, tuple[int, tuple[str, int], int]]  # a turn and an action, as `Match.history` has them


class Moves(Record):
    """What it takes to see an episode again."""

    rules: str = ""  # the digest of the rules that it was played under
    histories: tuple[Sequence[Move], ...] = ()  # by seat
    heat: dict[int, Sequence[float]] = {}  # noqa: RUF012  # by turn: what the player painted on the board
    boards: dict[int, Board] = {}  # noqa: RUF012  # by turn, of a match that cannot be replayed


class Recording(NamedTuple):
    """A finished episode, packed where it was played, so that storing it costs the caller little."""

    episode: Episode
    traces: bytes
    moves: bytes

    @classmethod
    def of(cls, episode: Episode, decisions: Sequence[Decision], moves: Moves) -> "Recording":
        plain = msgspec.json.decode(encode(episode), type=Episode)
        return cls(plain, episodes.pack(encode(decisions)), episodes.pack(encode(moves)))


class Archive:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb

    def snapshot(self, lattice: Lattice) -> str:
        """Keep a lattice as it is now, so that later edits do not change an old episode's explanation."""
        return episodes.add_snapshot(self.kb, encode(lattice))

    def add(self, key: str, recording: Recording, snapshot: str | None, job: episodes.Job | None = None) -> Episode:
        """Store an episode of the game stored under `key`, and return it with its id."""
        episode, traces, moves = recording
        with self.kb.writing():
            id = episodes.add_episode(self.kb, episode.game, encode(episode), (traces, moves), snapshot, job)
            episode = replace(episode, id=id)
            replace_facts(self.kb, "", {f"episode {id}": Describer(key).episode(episode)})
        return episode

    def episode(self, id: int | None = None) -> Episode:
        """Return an episode, by default the last."""
        return _episode(*episodes.summary(self.kb, id))

    def episodes(self, game: str | None = None, last: int | None = None) -> list[Episode]:
        return [_episode(*row) for row in episodes.summaries(self.kb, game, last)]

    def finished(self, sweep: str) -> dict[int, Episode]:
        """Return, by position, the episodes that an interrupted sweep has stored."""
        return {position: _episode(id, body) for position, id, body in episodes.finished_jobs(self.kb, sweep)}

    def decisions(self, id: int) -> list[Decision]:
        return msgspec.json.decode(episodes.recorded(self.kb, id, "traces") or b"[]", type=list[Decision])

    def moves(self, id: int) -> Moves:
        return msgspec.json.decode(episodes.recorded(self.kb, id, "moves") or b"{}", type=Moves)

    def lattice(self, id: int) -> Lattice | None:
        """Return the lattice that an episode was played by, if its player uses one."""
        body = episodes.recorded(self.kb, id, "snapshot")
        return msgspec.json.decode(body, type=Lattice) if body else None

    def delete(self, ids: Sequence[int]) -> None:
        """Delete episodes, or none if one of them is not there."""
        with self.kb.writing():
            episodes.delete_episodes(self.kb, [self.episode(id).id for id in ids])
            replace_facts(self.kb, "", {f"episode {id}": () for id in ids})


def _episode(id: int, body: bytes) -> Episode:
    return replace(msgspec.json.decode(body, type=Episode), id=id)
