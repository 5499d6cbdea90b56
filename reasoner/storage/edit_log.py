"""The log of a game's edits, and which of them count."""

from collections.abc import Sequence

from msgspec.structs import replace

from kb.changes import logged_changes
from kb.database import KnowledgeBase
from kb.errors import DamageError
from reasoner.domain import Record
from reasoner.lattice.edits import Edit
from reasoner.storage.encoding import decode


class Change(Record, omit_defaults=False):
    """The edits of one command or sentence, which are undone together. An import has a change for each of its edits."""

    edits: tuple[Edit, ...]
    sentence: str = ""
    id: int = 0
    made: str = ""
    undone: bool = False
    replaces: bool = False  # it is an import: while it stands, the changes before it do not count
    idle: tuple[str, ...] = ()  # for each of its edits that no longer applies, why
    replaced_by: int = 0  # the import that it does not count for, if there is one
    part_of: int = 0  # the import that brought it, if one did
    edition_before: int = 0  # of an import that brought a model: the edition that undoing it brings back

    def __str__(self) -> str:
        what = "  " * bool(self.part_of) + (self.sentence or "; ".join(map(str, self.edits)))
        idle = "".join(f" [no longer applies: {cause}]" for cause in self.idle)
        state = " [undone]" if self.undone else f" [replaced by {self.replaced_by}]" * bool(self.replaced_by)
        return f"{self.id:>3}  {self.made}  {what}{state}{idle}"


def read_log(kb: KnowledgeBase, game: str) -> list[Change]:
    """Return every change, oldest first."""
    changes, next_import = [], 0
    for id, made, body, undone in reversed(logged_changes(kb, game)):
        try:
            change = decode(kb, body, Change, "")
        except DamageError:  # one entry must not put the others out of reach
            change = Change((), "(this entry is damaged, and has no effect)")
        changes.append(replace(change, id=id, made=made, undone=bool(undone), replaced_by=0 if undone else next_import))
        next_import = id if change.replaces and not undone else next_import
    return changes[::-1]


def in_force(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if not (change.undone or change.replaced_by)]
