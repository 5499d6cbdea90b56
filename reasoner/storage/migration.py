"""Bringing a knowledge base of format 1 up to format 2.

Format 1 filed a game under its path, and kept one model and lattice as documents. Those become its first edition. Its
facts were a summary that no game can be built from, so they stand only until the files are next read.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from kb import games
from kb.database import KnowledgeBase
from kb.documents import drop_documents, write_documents
from kb.errors import DamageError
from kb.facts import drop_facts, read_facts, replace_value
from kb.schema import FORMAT_VERSION, RULES, lay_out
from kb.snapshots import add_snapshot
from kb.vocabulary import name
from reasoner.domain import Record, Rules
from reasoner.storage.archive import Archive
from reasoner.storage.citations import portable_rules
from reasoner.storage.editions import Edition, RulesVersion, Values
from reasoner.storage.encoding import decode, encode
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import Identity, register
from reasoner.storage.rule_facts import digest_of_rules, facts_of
from reasoner.storage.rule_store import RuleStore
from reasoner.storage.upkeep import absorb


class OldReading(Record):
    """What format 1 called an edition."""

    game: str
    settings: Values
    files: tuple[str, ...]
    digest: str


def migrate(kb: KnowledgeBase) -> None:
    """Migrate in one transaction; a read-only file, in a private copy."""
    if kb.value("pragma user_version") in (None, FORMAT_VERSION):
        return
    with kb.upkeep(), kb.writing() as connection:
        if kb.value("pragma user_version") == FORMAT_VERSION:  # another process was first
            return
        lay_out(connection)
        old: dict[str, dict[str, bytes]] = {key: {} for (key,) in kb.rows("select distinct game from changes")}
        for key, part, body in kb.rows("select game, part, body from documents order by rowid"):
            old.setdefault(key, {})[part] = body
        for key in dict.fromkeys(_migrate_game(kb, key, documents) for key, documents in old.items()):
            with suppress(DamageError):  # it is reported when the game is used, and `learn` mends it
                if (store := GameStore(kb, key)).edition:
                    store.describe()


def _migrate_game(kb: KnowledgeBase, key: str, documents: dict[str, bytes]) -> str:
    """Return the game's new key."""
    read, learned = (_reading(kb, documents.get(part)) for part in ("edition", "learned edition"))
    reading = learned or read or OldReading(key, {}, (), "")
    identity = Identity(reading.game, settings={k: _located(v, reading.files) for k, v in reading.settings.items()})
    twin = games.game_row(kb, identity.key)  # the same board, once named in other words
    game = register(kb, replace(identity, name=f"{key} again") if twin else identity)
    new_key = replace(identity, name=f"{key} again").key if twin else identity.key

    rules = portable_rules(Rules(reading.files, facts_of(read_facts(kb, key, RULES)), {}))
    drop_facts(kb, key, "*")
    drop_documents(kb, key)
    with kb.writing() as connection:
        connection.execute("update changes set game = ? where game = ?", [game, key])
    replace_value(kb, "game", name("game", sha256(key.encode()).hexdigest()[:8]), name("game", game))
    version = RuleStore(kb, new_key).put(RulesVersion(reading.files, reading.digest, "", digest_of_rules(rules)), rules)

    if learned:
        parts = (documents.get(part) or b"" for part in ("domain", "model", "learned lattice"))
        domain, model, lattice = (add_snapshot(kb, body.encode() if isinstance(body, str) else body) for body in parts)
        games.write_edition(kb, game, 1, encode(Edition(version, domain, model, lattice, origin="migrated", number=1)))
        games.update_game(kb, game, edition=1)
        write_documents(kb, game, {part: documents[part] for part in ("lattice", "adjustments") if part in documents})
    if identity.settings != reading.settings:
        _relabel_episodes(kb, reading, identity, new_key)
    if twin and (row := games.game_row(kb, new_key)):
        absorb(kb, row, twin.id)
    return identity.key


def _reading(kb: KnowledgeBase, body: bytes | None) -> OldReading | None:
    with suppress(DamageError):
        return decode(kb, body or b"", OldReading, "")
    return None


def _located(value: str | float, files: tuple[str, ...]) -> str | float:
    """Return a setting that named one of the game's files, as it was typed, as that file's path."""
    named = [file for file in files if isinstance(value, str) and value and Path(file).name == Path(value).name]
    return str(Path(named[0]).resolve()) if named else value


def _relabel_episodes(kb: KnowledgeBase, reading: OldReading, identity: Identity, key: str) -> None:
    archive = Archive(kb)
    with suppress(DamageError):
        for episode in archive.episodes(reading.game):
            if reading.settings.items() <= episode.settings.items():
                archive.rewrite(key, replace(episode, settings=episode.settings | identity.settings))
