"""One game's editions and edits in the knowledge base, and the lattice that they make."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from kb import games
from kb.changes import log_change, mark_undone
from kb.database import KnowledgeBase
from kb.errors import DamageError, InputError, damaged_game
from kb.facts import has_facts, replace_facts
from kb.snapshots import add_snapshot, read_snapshot
from reasoner.domain import Domain, Rules, Synonym
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.difference import Difference, difference
from reasoner.lattice.edits import Edit, apply, layer
from reasoner.lattice.structure import Lattice
from reasoner.model import Model
from reasoner.storage.edit_log import Change, in_force, read_log
from reasoner.storage.editions import WORDS, Edition, RulesVersion, Training
from reasoner.storage.encoding import decode, encode
from reasoner.storage.identity import Identity, identity_in
from reasoner.storage.lattice_store import NO_LATTICE, read_lattice, write_lattice
from reasoner.storage.rule_store import RuleStore
from reasoner.storage.statements import Describer

Document = TypeVar("Document")

NO_DIFFERENCE = Difference((), (), ())


class GameStore:
    """Reads each thing once, when first asked. Take a new store to see what others have written since.

    It is of the edition in force. Given the `number` of another, it shows that one under today's edits, to be read.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        key: str,
        number: int | None = None,
        synonyms: Callable[[], tuple[Synonym, ...]] = tuple,
    ) -> None:
        """`synonyms` gives today's everyday words, for a game that was learned with those of an earlier grammar."""
        self.kb, self.key, self._number, self._synonyms = kb, key, number, synonyms

    @property
    def id(self) -> str:
        return self._row.id if self._row else ""

    @property
    def identity(self) -> Identity:
        return identity_in(self.kb, self._row) if self._row else Identity(self.key)

    @cached_property
    def edition(self) -> Edition | None:
        """None if nothing has been learned."""
        number = self._row and self._row.edition if self._number is None else self._number
        return None if number is None else self._edition(number)

    def editions(self) -> list[Edition]:
        """Return those that can be read, oldest first."""
        found = []
        for number in games.edition_numbers(self.kb, self.id):
            with suppress(DamageError):
                found.append(self._edition(number))
        return found

    @cached_property
    def rules(self) -> Rules:
        """The rules that the model was learned of."""
        return RuleStore(self.kb, self.key).rules(self._learned_edition().rules)

    @cached_property
    def domain(self) -> Domain:
        edition = self._learned_edition()
        domain = self._snapshot(edition.domain, Domain, "domain")
        return domain if edition.words == WORDS else replace(domain, synonyms=self._synonyms() or domain.synonyms)

    @cached_property
    def model(self) -> Model:
        return self._snapshot(self._learned_edition().model, Model, "model")

    @cached_property
    def learned(self) -> Lattice:
        """The lattice without the edits."""
        return self._snapshot(self._learned_edition().lattice, Lattice, "lattice")

    @cached_property
    def lattice(self) -> Lattice:
        with self.kb.reading():
            is_in_force = self._row and self._row.edition == self._learned_edition().number and self._is_up_to_date()
            cached = read_lattice(self.kb, self.id, damaged_game(f"the lattice of {self.key}")) if is_in_force else None
            return cached or self._layered(self.edits())

    def put_model(
        self,
        rules: RulesVersion,
        domain: Domain,
        model: Model,
        training: Training = Training(),  # noqa: B008
        is_imported: bool = False,
    ) -> Difference:
        """Compile a model's lattice, put both in force as a new edition, and lay the edits over them.

        If they are just what is in force, no edition is added.
        """
        learned = compile_lattice(domain, model)
        with self.kb.writing():
            self._forget()
            parts = [add_snapshot(self.kb, encode(part)) for part in (domain, model, learned)]
            edition = Edition(rules, parts[0], parts[1], parts[2], training, "imported" if is_imported else "learned")
            present = self.sound_edition()
            if present and present.rules.has_same_rules(rules) and _content(present) == _content(edition):
                edition = replace(present, rules=rules)
            else:
                number = max(games.edition_numbers(self.kb, self.id), default=0) + 1
                made = datetime.now(UTC).isoformat(timespec="seconds")
                edition = replace(edition, number=number, replaced=present.number if present else 0, made=made)
            return self._put_in_force(replace(edition, words=WORDS), domain=domain, model=model, learned=learned)

    def amend(self, rules: RulesVersion, known: tuple[Domain, Model, Lattice] | None = None) -> None:
        """Give the edition in force another reading of the same rules and, if lines have moved, new citations."""
        edition = replace(self._learned_edition(), rules=rules)
        if known:
            domain, model, lattice = (add_snapshot(self.kb, encode(part)) for part in known)
            self._put_in_force(replace(edition, domain=domain, model=model, lattice=lattice))
        else:
            games.write_edition(self.kb, self.id, edition.number, encode(edition))
            self._forget()

    def restore(self, number: int, passed_over: str = "") -> Difference:
        """Put an edition back in force, with its facts. `passed_over` is as in `RulesVersion`."""
        edition, rule_store = self._edition(number), RuleStore(self.kb, self.key)
        present = rule_store.sound_version()
        version = replace(edition.rules, passed_over=passed_over)
        if present and present.is_whole and present.as_read == version.as_read:  # the files' record stays true
            version = present if passed_over in ("", present.digest) else replace(present, passed_over=passed_over)
        rule_store.put(version, rule_store.at(edition.rules.facts))
        return self._put_in_force(edition)

    def sound_edition(self) -> Edition | None:
        """Return the edition in force, unless its record is damaged."""
        with suppress(DamageError):
            return self.edition
        return None

    def is_described(self) -> bool:
        """Tell whether all that is stored of the game can be queried."""
        return all(has_facts(self.kb, self.id, owner) for owner in ["things", *["lattice"] * bool(self.edition)])

    def describe(self) -> None:
        """Write again all the facts that follow from the edition in force."""
        RuleStore(self.kb, self.key).describe(self.rules, self.domain)
        replace_facts(self.kb, self.id, {"model": Describer(self.id).model(self.model)})
        write_lattice(self.kb, self.id, None, self.lattice)

    def log(self) -> list[Change]:
        """Return every change, oldest first, with those of its edits that no longer apply."""
        changes = read_log(self.kb, self.id)
        owners = [(change.id, edit) for change in in_force(changes) for edit in change.edits]
        idle: dict[int, tuple[str, ...]] = {}
        for position, cause in sorted(layer(self, self.learned, [edit for _, edit in owners])[1].items()):
            owner, edit = owners[position]
            idle[owner] = (*idle.get(owner, ()), f"{edit}: {cause}")
        return [replace(change, idle=idle.get(change.id, ())) for change in changes]

    def edits(self) -> list[Edit]:
        """Return the edits that make the lattice of the learned one, in their order."""
        return [edit for change in in_force(read_log(self.kb, self.id)) for edit in change.edits]

    def trial(self, edits: Sequence[Edit]) -> Lattice:
        """Return the lattice as these further edits would make it, or refuse them all."""
        lattice = self.lattice
        for done, edit in enumerate(edits, start=1):
            lattice = apply(self, lattice, edit)
            if edit.verb == "top":
                lattice = self._layered([*self.edits(), *edits[:done]])
        return lattice

    def commit(self, edits: Sequence[Edit], sentence: str = "") -> Difference:
        """Make edits as one change, unless they change nothing.

        The caller holds `kb.writing()` from before this store's first read.
        """
        if (edited := self.trial(edits)) == self.lattice:
            return NO_DIFFERENCE
        log_change(self.kb, self.id, encode(Change(tuple(edits), sentence)))
        return self._put_lattice(self.lattice, edited)

    def replace(self, edits: Sequence[Edit], sentence: str, edition_before: int = 0) -> Difference:
        """Put edits in the place of all others, whether or not they apply. The caller holds the lock."""
        if list(edits) == self.edits() and not edition_before:
            return NO_DIFFERENCE
        head = log_change(self.kb, self.id, encode(Change((), sentence, replaces=True, edition_before=edition_before)))
        for edit in edits:
            log_change(self.kb, self.id, encode(Change((edit,), part_of=head)))
        return self._put_lattice(self.lattice, self._layered(edits))

    def undo(self, change: int | None) -> Difference:
        """Undo one change, by default the last that stands or the whole import that brought it. Hold the lock."""
        log, before = read_log(self.kb, self.id), self.lattice
        standing = {one.id: one for one in log if not one.undone}
        if change is None and standing:
            change = standing[max(standing)].part_of or max(standing)
        if change not in standing:
            raise InputError("there is nothing to undo" if change is None else f"no change {change} stands in the log")
        if later := standing[change].replaced_by:
            raise InputError(f"change {change} has no effect, as change {later} replaced it; undo that one first")
        for one in standing.values():
            if change in (one.id, one.part_of):
                mark_undone(self.kb, one.id)
        number = standing[change].edition_before
        if self._learned_edition().origin == "imported" and number in games.edition_numbers(self.kb, self.id):
            return self.restore(number)
        return self._put_lattice(before, self._layered(self.edits()))

    def redo(self, change: int) -> Difference:
        """Let a change that was undone count again, in its old place in the log. Hold the lock."""
        log, before = {one.id: one for one in read_log(self.kb, self.id)}, self.lattice
        if not (change in log and log[change].undone):
            raise InputError(f"no change {change} is undone in the log")
        if log[change].edition_before:
            raise InputError(f"change {change} brought a model with it; import its file again")
        if (whole := log[change].part_of) and log[whole].undone:
            raise InputError(f"change {change} is part of change {whole}; redo that one")
        if later := [one.id for one in log.values() if one.id > change and one.replaces and not one.undone]:
            raise InputError(f"change {change} would have no effect, as change {later[0]} replaces it")
        for one in log.values():
            if change in (one.id, one.part_of):
                mark_undone(self.kb, one.id, False)
        return self._put_lattice(before, self._layered(self.edits()))

    @cached_property
    def _row(self) -> games.GameRow | None:
        return games.game_row(self.kb, self.key)

    def _is_up_to_date(self) -> bool:
        """Tell whether the cached lattice is still of the edition that this store has read."""
        row = games.game_row(self.kb, self.key)
        return bool(row and self._row and row.edition == self._row.edition)

    def _forget(self) -> None:
        for part in ("_row", "edition", "rules", "domain", "model", "learned", "lattice"):
            vars(self).pop(part, None)

    def _edition(self, number: int) -> Edition:
        body = games.edition_body(self.kb, self.id, number)
        if body is None and not (self._row and number == self._row.edition):
            numbers = ", ".join(map(str, games.edition_numbers(self.kb, self.id))) or "none"
            raise InputError(f"{self.key} has no edition {number}; it has {numbers}", self.kb.path)
        return decode(self.kb, body or b"", Edition, damaged_game(f"edition {number} of {self.key}"))

    def _learned_edition(self) -> Edition:
        if self.edition is None:
            raise InputError(f"nothing has been learned of {self.key} yet", self.kb.path)
        return self.edition

    def _snapshot(self, digest: str, kind: type[Document], part: str) -> Document:
        what = damaged_game(f"the {part} of {self.key}")
        return decode(self.kb, read_snapshot(self.kb, digest, what), kind, what)

    def _put_in_force(self, edition: Edition, **known: object) -> Difference:
        self._forget()
        before = None
        with suppress(InputError):  # there is none, or it is damaged
            before = self.lattice
        games.write_edition(self.kb, self.id, edition.number, encode(edition))
        games.update_game(self.kb, self.id, edition=edition.number)
        self._forget()
        vars(self).update(known)
        describer = Describer(self.id)
        facts = {
            "domain": describer.domain(self.domain, self.rules.facts),
            "model": Describer(self.id).model(self.model),
        }
        replace_facts(self.kb, self.id, facts)
        return self._put_lattice(before, self._layered(self.edits()))

    def _layered(self, edits: Sequence[Edit]) -> Lattice:
        return layer(self, self.learned, edits)[0]

    def _put_lattice(self, before: Lattice | None, after: Lattice) -> Difference:
        write_lattice(self.kb, self.id, before, after)
        vars(self).update(lattice=after)
        return difference(before or NO_LATTICE, after)


def _content(edition: Edition) -> object:
    return edition.domain, edition.model, edition.lattice, edition.training
