"""One game's rules, model, lattice and edits in the knowledge base."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from kb.changes import log_change, logged_changes, mark_undone
from kb.database import KnowledgeBase
from kb.documents import read_document, write_documents
from kb.errors import InputError
from kb.facts import drop_facts, has_facts, replace_facts
from kb.vocabulary import Statement
from reasoner.domain import Domain, Record, Rules, Term
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.difference import Difference, difference
from reasoner.lattice.edits import Edit, apply, layer
from reasoner.lattice.structure import Goal, Lattice
from reasoner.model import Model, Policy
from reasoner.storage.encoding import encode
from reasoner.storage.statements import Describer

Document = TypeVar("Document")
Facts = dict[str, Iterable[Statement]]  # by owner

_NO_LATTICE = Lattice((), (), ())


class RulesVersion(Record):
    """Which rules were read: the game as the user names it, and a digest of its files."""

    game: str
    settings: dict[str, str | int | float | bool]  # those that shape the model
    files: tuple[str, ...]
    digest: str

    def is_current(self) -> bool:
        return self.digest == digest_of(self.files)


class Change(Record, omit_defaults=False):
    """The edits of one command or sentence, which are undone together."""

    edits: tuple[Edit, ...]
    sentence: str = ""
    id: int = 0
    made: str = ""
    undone: bool = False
    replaces: bool = False  # while it stands, the changes before it do not count
    idle: tuple[str, ...] = ()  # for each of its edits that no longer applies, why

    def __str__(self) -> str:
        what = self.sentence or "; ".join(map(str, self.edits))
        idle = "".join(f" [no longer applies: {cause}]" for cause in self.idle)
        return f"{self.id:>3}  {self.made}  {what}{' [undone]' * self.undone}{idle}"


class Adjustments(Record):
    """What has changed in a lattice since it was stored whole. Most edits move no link, and write only this."""

    goals: dict[int, Goal]  # by position
    policies: tuple[Policy, ...]
    forbidden: tuple[Term, ...]

    def applied(self, lattice: Lattice) -> Lattice:
        goals = tuple(self.goals.get(position, goal) for position, goal in enumerate(lattice.goals))
        return msgspec.structs.replace(lattice, goals=goals, policies=self.policies, forbidden=self.forbidden)


def digest_of(files: Iterable[str]) -> str:
    """Return a digest of the files' contents; empty if one cannot be read."""
    try:
        return sha256(b"".join(sha256(Path(file).read_bytes()).digest() for file in files)).hexdigest()
    except OSError:
        return ""


class GameStore:
    """Reads each document once, when first asked. Take a new store to see what others have written since."""

    def __init__(self, kb: KnowledgeBase, key: str) -> None:
        self.kb, self.key = kb, key

    @property
    def version(self) -> RulesVersion | None:
        """The rules whose facts are stored."""
        return self._read("edition", RulesVersion)

    @property
    def learned_version(self) -> RulesVersion | None:
        """The rules that the stored model was learned from."""
        return self._read("learned edition", RulesVersion)

    @cached_property
    def domain(self) -> Domain:
        return self._required("domain", Domain)

    @cached_property
    def model(self) -> Model:
        return self._required("model", Model)

    @cached_property
    def learned(self) -> Lattice:
        """The lattice without the edits."""
        return self._required("learned lattice", Lattice)

    @cached_property
    def lattice(self) -> Lattice:
        with self.kb.reading():
            return self._adjusted(self._required("lattice", Lattice))

    def put_rules(self, version: RulesVersion, rules: Rules, domain: Domain) -> None:
        if version != self.version or not has_facts(self.kb, self.key, "rules"):
            facts = list(Describer(self.key).rules(rules, domain))
            with self.kb.writing():
                self._write({"edition": version})
                replace_facts(self.kb, self.key, {"rules": facts})

    def put_model(self, version: RulesVersion, rules: Rules, domain: Domain, model: Model) -> Difference:
        """Store a model, compile its lattice, and lay the edits over it. Only the goals that change are rewritten."""
        learned, facts = compile_lattice(domain, model), list(Describer(self.key).model(model))
        with self.kb.writing():
            before = self._adjusted(self._read("lattice", Lattice) or _NO_LATTICE)
            self.put_rules(version, rules, domain)
            self._write({"learned edition": version, "domain": domain, "model": model, "learned lattice": learned})
            replace_facts(self.kb, self.key, {"model": facts})
            vars(self).update(domain=domain, model=model, learned=learned)
            return self._put_lattice(before, self._layered(self.edits()))

    def has_facts(self) -> bool:
        """Tell whether all that is stored of the game can be queried."""
        owners = ["rules", "lattice"] if self.learned_version else ["rules"]
        return all(has_facts(self.kb, self.key, owner) for owner in owners)

    def withdraw_facts(self) -> None:
        """Take the game out of sight of queries. Its documents and edits stay, so the facts can be restored."""
        drop_facts(self.kb, self.key)

    def log(self) -> list[Change]:
        """Return every change, oldest first, with those of its edits that no longer apply."""
        changes = self._changes()
        owners = [(change.id, edit) for change in _in_force(changes) for edit in change.edits]
        idle: dict[int, tuple[str, ...]] = {}
        for position, cause in sorted(layer(self, self.learned, [edit for _, edit in owners])[1].items()):
            owner, edit = owners[position]
            idle[owner] = (*idle.get(owner, ()), f"{edit}: {cause}")
        return [msgspec.structs.replace(change, idle=idle.get(change.id, ())) for change in changes]

    def edits(self) -> list[Edit]:
        """Return the edits that make the lattice of the learned one, in their order."""
        return [edit for change in _in_force(self._changes()) for edit in change.edits]

    def trial(self, edits: Sequence[Edit]) -> Lattice:
        """Return the lattice as these further edits would make it, or refuse them all."""
        lattice = self.lattice
        for done, edit in enumerate(edits, start=1):
            lattice = apply(self, lattice, edit)
            if edit.verb == "top":
                lattice = self._layered([*self.edits(), *edits[:done]])
        return lattice

    def commit(self, edits: Sequence[Edit], sentence: str = "") -> Difference:
        """Make edits as one change. The caller holds `kb.writing()` from before this store's first read."""
        edited = self.trial(edits)
        log_change(self.kb, self.key, msgspec.json.encode(Change(tuple(edits), sentence)))
        return self._put_lattice(self.lattice, edited)

    def replace(self, edits: Sequence[Edit], sentence: str) -> Difference:
        """Put edits in the place of all others, as one change, whether or not they apply. The caller holds the lock."""
        log_change(self.kb, self.key, msgspec.json.encode(Change(tuple(edits), sentence, replaces=True)))
        return self._put_lattice(self.lattice, self._layered(edits))

    def undo(self, change: int | None) -> Difference:
        """Undo one change, by default the last that stands. The caller holds the lock, as for `commit`."""
        standing = [one for one in self._changes() if not one.undone and change in (None, one.id)]
        if not standing:
            raise InputError("there is nothing to undo" if change is None else f"no change {change} stands in the log")
        mark_undone(self.kb, standing[-1].id)
        return self._put_lattice(self.lattice, self._layered(self.edits()))

    def _changes(self) -> list[Change]:
        return [
            msgspec.structs.replace(msgspec.json.decode(body, type=Change), id=id, made=made, undone=bool(undone))
            for id, made, body, undone in logged_changes(self.kb, self.key)
        ]

    def _layered(self, edits: Sequence[Edit]) -> Lattice:
        return layer(self, self.learned, edits)[0]

    def _adjusted(self, whole: Lattice) -> Lattice:
        adjustments = self._read("adjustments", Adjustments)
        return adjustments.applied(whole) if adjustments else whole

    def _put_lattice(self, before: Lattice, after: Lattice) -> Difference:
        """Store a lattice in the place of `before`, which is the stored one."""
        is_described = has_facts(self.kb, self.key, "lattice")
        changed = _adjusted_goals(before, after) if is_described else None
        if changed is None:
            self._write({"lattice": after, "adjustments": Adjustments({}, after.policies, after.forbidden)})
            facts = self._changed_facts(before if is_described else _NO_LATTICE, after)
        else:
            earlier = self._read("adjustments", Adjustments)
            goals = (earlier.goals if earlier else {}) | changed
            self._write({"adjustments": Adjustments(goals, after.policies, after.forbidden)})
            facts = self._adjusted_facts(before, after, {goal.term: goal for goal in changed.values()})
        replace_facts(self.kb, self.key, facts)
        vars(self).update(lattice=after)
        return difference(before, after)

    def _adjusted_facts(self, before: Lattice, after: Lattice, goals: dict[Term, Goal]) -> Facts:
        links = after.links_from(goals)
        facts: Facts = {f"goal {term}": Describer(self.key).goal(goals[term], links[term]) for term in goals}
        if (before.policies, before.forbidden) != (after.policies, after.forbidden):
            facts["lattice"] = Describer(self.key).overall(after)
        return facts

    def _changed_facts(self, before: Lattice, after: Lattice) -> Facts:
        """Return the statements of each part of the lattice that differs. Each part describes its own sources."""
        old, new = before.links_from(before.by_term), after.links_from(after.by_term)
        facts: Facts = {"lattice": Describer(self.key).overall(after)}
        if before.tradeoffs != after.tradeoffs:
            facts["tradeoffs"] = Describer(self.key).tradeoffs(after)
        facts |= {f"goal {term}": () for term in old if term not in new}
        for goal in after.goals:
            if (goal, new[goal.term]) != (before.by_term.get(goal.term), old.get(goal.term)):
                facts[f"goal {goal.term}"] = Describer(self.key).goal(goal, new[goal.term])
        return facts

    def _read(self, part: str, kind: type[Document]) -> Document | None:
        body = read_document(self.kb, self.key, part)
        return None if body is None else msgspec.json.decode(body, type=kind)

    def _required(self, part: str, kind: type[Document]) -> Document:
        if (document := self._read(part, kind)) is None:
            raise InputError(f"nothing has been learned of {self.key} yet", self.kb.path)
        return document

    def _write(self, parts: dict[str, object]) -> None:
        write_documents(self.kb, self.key, {part: encode(document) for part, document in parts.items()})


def _in_force(changes: Sequence[Change]) -> list[Change]:
    standing = [change for change in changes if not change.undone]
    return standing[max((position for position, change in enumerate(standing) if change.replaces), default=0) :]


def _adjusted_goals(before: Lattice, after: Lattice) -> dict[int, Goal] | None:
    """Return by position the goals that differ, if nothing else does but policies and prohibitions."""
    shapes = [(len(one.goals), one.tops, one.links, one.tradeoffs, one.roles, one.told) for one in (before, after)]
    if shapes[0] != shapes[1]:
        return None
    changed = {at: new for at, (old, new) in enumerate(zip(before.goals, after.goals, strict=True)) if old != new}
    return changed if all(before.goals[at].term == goal.term for at, goal in changed.items()) else None
