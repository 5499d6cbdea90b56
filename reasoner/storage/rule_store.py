"""One game's rules in the knowledge base. The triples are the source; a snapshot of them is their cache."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from kb import games
from kb.database import KnowledgeBase
from kb.documents import read_document, write_documents
from kb.errors import DamageError, damaged_game
from kb.facts import read_facts, replace_facts
from kb.schema import RULES
from kb.snapshots import add_snapshot, read_snapshot
from reasoner.domain import Domain, Rules
from reasoner.storage.editions import RulesVersion
from reasoner.storage.encoding import decode, encode
from reasoner.storage.rule_facts import facts_of, packed, triples_of
from reasoner.storage.statements import Describer


def rules_at(kb: KnowledgeBase, digest: str, what: str) -> Rules:
    """Return the rules in a snapshot. Their `files` are bare names."""
    return decode(kb, read_snapshot(kb, digest, what), Rules, what, msgspec.msgpack)


class RuleStore:
    """Every call sees the knowledge base as it is now."""

    def __init__(self, kb: KnowledgeBase, key: str) -> None:
        self.kb, self.key = kb, key
        self._complaint = damaged_game(f"the stored copy of the rules of {key}")

    def version(self) -> RulesVersion | None:
        """Return the state of the stored facts. If they were changed since the last call, that is taken in first."""
        with self.kb.reading():
            row = games.game_row(self.kb, self.key)
            if not (row and row.rules):
                return None
            version = decode(self.kb, row.rules, RulesVersion, self._complaint)
            if read_document(self.kb, row.id, RULES) == version.facts.encode():
                return version
        with self.kb.upkeep(), self.kb.writing():
            row = self._row()
            version = decode(self.kb, row.rules or b"", RulesVersion, self._complaint)
            facts = facts_of(read_facts(self.kb, row.id, RULES))
            return self.put(version, replace(self.at(version.as_read), facts=facts))

    def rules(self, version: RulesVersion) -> Rules:
        """Return the rules of a version, with the paths of its files."""
        return replace(self.at(version.facts), files=version.files)

    def at(self, digest: str) -> Rules:
        return rules_at(self.kb, digest, self._complaint)

    def put(self, version: RulesVersion, rules: Rules, domain: Domain | None = None) -> RulesVersion:
        """Make these the stored facts, and return the version with their digest."""
        with self.kb.writing():
            game = self._row().id
            version = replace(version, facts=add_snapshot(self.kb, packed(rules)))
            if read_document(self.kb, game, RULES) != version.facts.encode():
                replace_facts(self.kb, game, {RULES: triples_of(rules.facts, game)})
                write_documents(self.kb, game, {RULES: version.facts.encode()})
                self.describe(rules, None)
            if domain:
                replace_facts(self.kb, game, {"domain": Describer(game).domain(domain, rules.facts)})
            games.update_game(self.kb, game, rules=encode(version))
        return version

    def describe(self, rules: Rules, domain: Domain | None) -> None:
        """Write the facts that follow from the rules' own: their things and, given the domain, its terms."""
        game = self._row().id
        replace_facts(self.kb, game, {"things": Describer(game).things(self.key, rules.facts)})
        if domain:
            replace_facts(self.kb, game, {"domain": Describer(game).domain(domain, rules.facts)})

    def sound_version(self) -> RulesVersion | None:
        """Return the version, or None if it is too damaged to build on."""
        with suppress(DamageError):
            return self.version()
        return None

    def _row(self) -> games.GameRow:
        row = games.game_row(self.kb, self.key)
        assert row, "a game is registered before its rules are stored"
        return row
