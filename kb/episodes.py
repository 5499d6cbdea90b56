"""Stored episodes. Each has a summary, its traces and moves, and a snapshot of the lattice that it was played by."""

import zlib
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, NamedTuple

from kb.database import KnowledgeBase
from kb.errors import InputError


class Job(NamedTuple):
    """An episode's place in a sweep that is not finished yet."""

    sweep: str
    position: int


def pack(body: bytes) -> bytes:
    return zlib.compress(body, 1)


def add_snapshot(kb: KnowledgeBase, body: bytes) -> str:
    """Keep a document once, however many episodes refer to it, and return its digest."""
    digest = sha256(body).hexdigest()
    with kb.writing() as connection:
        if not kb.value("select 1 from snapshots where digest = ?", [digest]):
            connection.execute("insert into snapshots values (?, ?)", [digest, pack(body)])
    return digest


def add_episode(
    kb: KnowledgeBase, game: str, summary: bytes, packed: tuple[bytes, bytes], snapshot: str | None, job: Job | None
) -> int:
    """Store an episode with its packed traces and moves, and return its id."""
    with kb.writing() as connection:
        row = [game, *(job or (None, None)), summary]
        episode = connection.execute("insert into episodes values (null, ?, ?, ?, ?)", row).lastrowid or 0
        connection.execute("insert into recordings values (?, ?, ?, ?)", [episode, snapshot, *packed])
    return episode


def summary(kb: KnowledgeBase, episode: int | None) -> tuple[int, bytes]:
    """Return the id and summary of an episode, by default the last."""
    if episode is None:
        rows = kb.rows("select id, body from episodes order by id desc limit 1")
    else:
        rows = kb.rows("select id, body from episodes where id = ?", [episode if abs(episode) < 2**63 else 0])
    if not rows:
        which = "no episode yet: play one first" if episode is None else f"no episode {episode}"
        raise InputError(f"there is {which}", kb.path)
    return rows[0][0], rows[0][1]


def summaries(kb: KnowledgeBase, game: str | None, last: int | None) -> list[tuple[int, bytes]]:
    """Return the id and summary of all or the last episodes, of all games or one, oldest first."""
    where, given = ("where game = ?", [game]) if game else ("", [])
    limit = -1 if last is None else min(last, 2**62)
    return kb.rows(f"select id, body from episodes {where} order by id desc limit ?", [*given, limit])[::-1]


def recorded(kb: KnowledgeBase, episode: int, part: Literal["traces", "moves", "snapshot"]) -> bytes | None:
    column = "(select body from snapshots where digest = snapshot)" if part == "snapshot" else part
    body = kb.value(f"select {column} from recordings where episode = ?", [episode])
    return zlib.decompress(body) if body else None


def finished_jobs(kb: KnowledgeBase, sweep: str) -> list[tuple[int, int, bytes]]:
    """Return the position, id and summary of each episode that an unfinished sweep has stored."""
    return kb.rows("select job, id, body from episodes where sweep = ?", [sweep])


def close_sweep(kb: KnowledgeBase, sweep: str) -> None:
    with kb.writing() as connection:
        connection.execute("update episodes set sweep = null, job = null where sweep = ?", [sweep])


def delete_episodes(kb: KnowledgeBase, episodes: Iterable[int]) -> None:
    rows = [(episode,) for episode in episodes]
    with kb.writing() as connection:
        connection.executemany("delete from episodes where id = ?", rows)
        connection.executemany("delete from recordings where episode = ?", rows)
        connection.execute("delete from snapshots where not exists (select 1 from recordings where snapshot = digest)")
