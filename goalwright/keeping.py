"""Looking after what is stored of a game: listing and restoring its editions, and changing its facts."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalwright.loader import GameLoader
from goalwright.registry import GameRef
from goalwright.results import Listing, changes_in_brief
from goalwright.whereabouts import follow_move, ref_to
from kb.errors import DamageError, InputError
from kb.games import game_rows
from reasoner.domain import Rules
from reasoner.lattice.difference import Difference
from reasoner.storage.citations import portable
from reasoner.storage.editions import Edition
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import identity_in
from reasoner.storage.revisions import Revision, rule_revisions
from reasoner.storage.rule_store import RuleStore

_NAMED = 3  # of the changes to an edition's rules
_SHOWN = 20  # of the changes that an update makes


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


class Updated(Struct):
    game: str
    changes: Sequence[Revision]

    def __str__(self) -> str:
        more = [f"and {len(self.changes) - _SHOWN:,} more"] * (len(self.changes) > _SHOWN)
        return "\n  ".join([f"Changed the rules of {self.game}:", *map(str, self.changes[:_SHOWN]), *more])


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
    renewal, edition = loader.restore(ref, number), GameStore(loader.kb, ref.key).edition
    assert edition
    changes = {"rules": renewal.rules, "influences": renewal.influences}
    return Restored(ref.key, edition.number, renewal.replaced, changes, renewal.lattice)


def update(loader: GameLoader, sparql: str) -> Listing[Updated]:
    """Carry out an update, unless it changes nothing or leaves a game with facts that it cannot be built from."""
    from kb.sparql import change

    kb, updated = loader.kb, Listing[Updated]()
    kb.check_writable()
    if not game_rows(kb):
        raise InputError('no game is stored yet; "goalwright rules GAME" reads one', kb.path)
    loader.refresh(learns=False)
    with kb.writing():
        before = {row.id: RuleStore(kb, row.key).sound_version() for row in game_rows(kb)}
        touched = change(kb, sparql)
        for row in (row for row in game_rows(kb) if row.id in touched):
            store, old = RuleStore(kb, row.key), before[row.id]
            if not ((version := store.version()) and old and old.is_whole):
                raise InputError(f"{row.key} is built from its files and not from its facts, so they cannot be changed")
            rules = store.rules(version)
            ref = ref_to(identity_in(kb, row))
            game = loader.reader.build(ref, rules)
            if game.rules.omissions:
                _check_used(loader, ref, store.rules(old), game.rules)
            store.describe(rules, portable(game.domain, version.files))
            if changes := rule_revisions(store.at(old.facts).facts, rules.facts):
                updated.append(Updated(row.key, changes))
        if not updated:
            raise InputError('the update changes no fact; try its WHERE part with "goalwright query"')
    return updated


def _check_used(loader: GameLoader, ref: GameRef, before: Rules, after: Rules) -> None:
    """Refuse facts that the game would pass over, as it does the rules in a file that it does not simulate."""
    with suppress(InputError):  # the update may be mending the earlier facts
        before = loader.reader.build(ref, before).rules
    had = {(one.kind, one.name): len(one.sources) for one in before.omissions}
    for one in after.omissions:
        if len(one.sources) > had.get((one.kind, one.name), -1):
            cause = "a name is misspelt, or the rule is not simulated"
            raise InputError(f'the game would ignore this value of the {one.kind} "{one.name}": {cause}')
