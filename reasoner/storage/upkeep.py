"""Changes to a knowledge base as a whole: following a game that has moved, and freeing space."""

from contextlib import suppress

from msgspec.structs import replace

from kb import games
from kb.database import KnowledgeBase
from kb.documents import drop_documents
from kb.errors import DamageError, InputError, damaged_game
from kb.facts import replace_value
from kb.snapshots import drop_snapshots
from kb.vocabulary import name
from reasoner.storage.editions import Edition, RulesVersion
from reasoner.storage.encoding import decode, encode
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import Identity


def rename(kb: KnowledgeBase, key: str, identity: Identity, files: dict[str, str]) -> None:
    """File a game under another identity, with the new path of each of its files. Hold the write lock.

    If a game is stored under that already, its edits and editions are added to those of this one.
    """
    row = games.game_row(kb, key)
    assert row
    if identity.key != key and (other := games.game_row(kb, identity.key)):
        absorb(kb, other, row.id)
    games.update_game(kb, row.id, key=identity.key, identity=encode(identity))

    def moved(version: RulesVersion) -> RulesVersion:
        return replace(version, files=tuple(files.get(file, file) for file in version.files))

    if row.rules:
        games.update_game(kb, row.id, rules=encode(moved(decode(kb, row.rules, RulesVersion, damaged_game(key)))))
    for edition in GameStore(kb, identity.key).editions():
        games.write_edition(kb, row.id, edition.number, encode(replace(edition, rules=moved(edition.rules))))


def absorb(kb: KnowledgeBase, other: games.GameRow, game: str) -> None:
    """Make all that is stored of one game part of another. The edition in force stays that of `game`, if it has one."""
    last = max(games.edition_numbers(kb, game), default=0)
    for edition in GameStore(kb, other.key).editions():
        edition = replace(edition, number=edition.number + last, replaced=edition.replaced and edition.replaced + last)
        games.write_edition(kb, game, edition.number, encode(edition))
    if not last:
        games.update_game(kb, game, edition=other.edition)
    games.absorb_game(kb, other.id, game)
    replace_value(kb, "game", name("game", other.id), name("game", game))
    drop_documents(kb, game)


def delete_editions(kb: KnowledgeBase, key: str, numbers: list[int]) -> None:
    """Delete editions, or none if one is in force or not there."""
    with kb.writing():
        row = games.game_row(kb, key)
        for number in dict.fromkeys(numbers):
            if not row or games.edition_body(kb, row.id, number) is None:
                raise InputError(f"{key} has no edition {number}", kb.path)
            if number == row.edition:
                raise InputError(f"edition {number} is in force; restore another before deleting it")
            games.delete_edition(kb, row.id, number)


def free_space(kb: KnowledgeBase) -> None:
    """Delete the snapshots that nothing refers to, and shrink the file."""
    with suppress(DamageError), kb.writing():  # a damaged record might refer to any of them
        keep: set[str] = set()
        for row in games.game_rows(kb):
            if row.rules:
                version = decode(kb, row.rules, RulesVersion, "")
                keep |= {version.facts, version.as_read}
            for number in games.edition_numbers(kb, row.id):
                keep |= decode(kb, games.edition_body(kb, row.id, number) or b"", Edition, "").snapshots
        drop_snapshots(kb, keep)
    kb.shrink()
