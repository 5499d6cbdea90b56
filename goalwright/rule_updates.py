"""Changing a stored game's rules with a SPARQL update."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from goalwright.loader import GameLoader
from goalwright.registry import GameRef
from goalwright.relocation import ref_to
from goalwright.results import Listing
from kb.errors import InputError
from kb.games import game_rows
from reasoner.domain import Rules
from reasoner.storage.citations import portable
from reasoner.storage.identity import identity_in
from reasoner.storage.revisions import Revision, rule_revisions
from reasoner.storage.rule_store import RuleStore

_SHOWN = 20  # of the changes that an update makes


class Updated(Struct):
    game: str
    changes: Sequence[Revision]

    def __str__(self) -> str:
        more = [f"and {len(self.changes) - _SHOWN:,} more"] * (len(self.changes) > _SHOWN)
        return "\n  ".join([f"Changed the rules of {self.game}:", *map(str, self.changes[:_SHOWN]), *more])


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
