"""Listing and restoring a game's editions."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalwright.loader import GameLoader
from goalwright.registry import GameRef
from goalwright.relocation import follow_move
from goalwright.results import Listing, changes_in_brief
from kb.errors import DamageError
from reasoner.lattice.difference import Difference
from reasoner.storage.editions import Edition
from reasoner.storage.game_store import GameStore
from reasoner.storage.revisions import Revision, rule_revisions
from reasoner.storage.rule_store import RuleStore

_NAMED = 3  # of the changes to an edition's rules


class EditionEntry(Struct):
    edition: int
    made: str
    in_force: bool
    origin: str  # learned, imported, or migrated from format 1
    replaced: int  # the edition that was in force before it; 0 if none
    watched: list[str]
    practice: int
    rules: Sequence[Revision]  # how they differ from those of the edition that it replaced

    def __str__(self) -> str:
        about = [self.origin, *(f"watched {name}" for name in self.watched)]
        about += [f"practice {self.practice}"] * bool(self.practice) + [str(one) for one in self.rules[:_NAMED]]
        about += [f"{len(self.rules) - _NAMED:,} more changes to the rules"] * (len(self.rules) > _NAMED)
        return f"{'*' if self.in_force else ' '}{self.edition:>3}  {self.made:25}  {'; '.join(about)}"


class Restored(Struct):
    game: str
    edition: int
    replaced: int
    changes: dict[str, Sequence[Revision]]
    difference: Difference

    def __str__(self) -> str:
        heading = f"Edition {self.edition} of {self.game} is in force"
        if self.replaced == self.edition:
            return f"{heading}."
        stays = ['Its rules stay until the files change, or are read by "learn".'] * bool(self.changes["rules"])
        changes = changes_in_brief(self.changes, self.difference)
        return "\n".join([f"{heading}, in the place of edition {self.replaced}.", *changes, *stays])


def editions(loader: GameLoader, ref: GameRef) -> Listing[EditionEntry]:
    follow_move(loader.kb, ref)
    with loader.kb.reading():
        store, rules = GameStore(loader.kb, ref.key), RuleStore(loader.kb, ref.key)
        stored, present = {one.number: one for one in store.editions()}, store.sound_edition()

        def entry(one: Edition) -> EditionEntry:
            earlier, changes = stored.get(one.replaced), []
            if earlier and earlier.rules.facts != one.rules.facts and earlier.rules.is_whole == one.rules.is_whole:
                with suppress(DamageError):
                    changes = rule_revisions(rules.at(earlier.rules.facts).facts, rules.at(one.rules.facts).facts)
            watched, practice = [Path(file.path).name for file in one.training.watched], one.training.practice
            return EditionEntry(
                one.number, one.made, one == present, one.origin, one.replaced, watched, practice, changes
            )

        return Listing(map(entry, stored.values()))


def restore(loader: GameLoader, ref: GameRef, number: int | None) -> Restored:
    follow_move(loader.kb, ref)
    edition_change, edition = loader.restore(ref, number), GameStore(loader.kb, ref.key).edition
    assert edition
    changes = {"rules": edition_change.rules, "influences": edition_change.influences}
    return Restored(ref.key, edition.number, edition_change.replaced, changes, edition_change.lattice)
