"""Stored episodes. Each has a summary, its traces and moves, and snapshots of its lattice and rules."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from kb.database import KnowledgeBase
from kb.errors import InputError, damaged_episode
from kb.snapshots import unpack


class Job(NamedTuple):
    """An episode's place in a sweep that is not finished yet."""

    sweep: str
    position: int


class Snapshots(NamedTuple):
    """The digests of what an episode was played by."""

    lattice: str | None  # None if its player uses none
    rules: str | None  # None if its game cannot be built from facts


def add_episode(
    kb: KnowledgeBase, game: str, summary: bytes, packed: tuple[bytes, bytes], snapshots: Snapshots, job: Job | None
) -> int:
    """Store an episode with its packed traces and moves, and return its id."""
    with kb.writing() as connection:
        row = [game, *(job or (None, None)), summary]
        episode = connection.execute("insert into episodes values (null, ?, ?, ?, ?)", row).lastrowid or 0
        row = [episode, snapshots.lattice, *packed, snapshots.rules]
        connection.execute("insert into recordings values (?, ?, ?, ?, ?)", row)
    return episode


def rewrite_summary(kb: KnowledgeBase, episode: int, game: str, summary: bytes) -> None:
    with kb.writing() as connection:
        connection.execute("update episodes set game = ?, body = ? where id = ?", [game, summary, episode])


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


def recorded(kb: KnowledgeBase, episode: int, part: Literal["traces", "moves"]) -> bytes:
    packed = kb.value(f"select {part} from recordings where episode = ?", [episode])
    return unpack(kb, packed, damaged_episode(episode))


def snapshots_of(kb: KnowledgeBase, episode: int) -> Snapshots:
    rows = kb.rows("select snapshot, rules from recordings where episode = ?", [episode])
    return Snapshots(*rows[0]) if rows else Snapshots(None, None)


def without_rules(kb: KnowledgeBase, game: str) -> list[int]:
    sql = "select id from episodes join recordings on episode = id where game = ? and rules is null"
    return [id for (id,) in kb.rows(sql, [game])]


def set_rules(kb: KnowledgeBase, episode: int, snapshot: str) -> None:
    with kb.writing() as connection:
        connection.execute("update recordings set rules = ? where episode = ?", [snapshot, episode])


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
