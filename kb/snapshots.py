"""Snapshots: bodies that never change, each kept once under its digest, however many records refer to it."""

import zlib
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256

from kb.database import KnowledgeBase
from kb.errors import DamageError


def pack(body: bytes) -> bytes:
    return zlib.compress(body, 1)


def unpack(kb: KnowledgeBase, packed: bytes, complaint: str) -> bytes:
    try:
        return zlib.decompress(packed)
    except (zlib.error, TypeError) as error:
        raise DamageError(complaint, kb.path) from error


def add_snapshot(kb: KnowledgeBase, body: bytes) -> str:
    """Keep a body and return its digest. A damaged copy of it is mended."""
    digest = sha256(body).hexdigest()
    with kb.writing() as connection:
        with suppress(DamageError):
            if read_snapshot(kb, digest, "") == body:
                return digest
        connection.execute("insert or replace into snapshots values (?, ?)", [digest, pack(body)])
    return digest


def read_snapshot(kb: KnowledgeBase, digest: str, complaint: str) -> bytes:
    """Return a body. `complaint` is what the user is told if it is damaged or missing."""
    return unpack(kb, kb.value("select body from snapshots where digest = ?", [digest]), complaint)


def drop_snapshots(kb: KnowledgeBase, keep: Collection[str]) -> None:
    """Delete the snapshots that are neither in `keep` nor an episode's."""
    unused = "select digest from snapshots except select snapshot from recordings except select rules from recordings"
    with kb.writing() as connection:
        connection.executemany(
            "delete from snapshots where digest = ?", [r for r in kb.rows(unused) if r[0] not in keep]
        )
