"""Inspecting and editing one game's lattice. The command line and the web page edit through this class."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from goalwright.loader import GameLoader
from goalwright.outputs import check_outputs, folders_of, write_output
from goalwright.registry import GameRef
from goalwright.results import Listing
from goalwright.views import GoalSheet, Imported, Told, Tree
from kb.errors import InputError
from kb.files import read_text
from reasoner.lattice.commands import read_command
from reasoner.lattice.difference import Difference, difference
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import Lattice
from reasoner.storage.edit_log import Change
from reasoner.storage.game_store import GameStore

if TYPE_CHECKING:
    from reasoner.instruction.completion import Completion


class Goals:
    """Every call sees the knowledge base as it is now. An edit returns how the lattice changed."""

    def __init__(self, loader: GameLoader, ref: GameRef) -> None:
        self.loader, self.ref = loader, ref

    @property
    def store(self) -> GameStore:
        return self.loader.store(self.ref)

    @property
    def lattice(self) -> Lattice:
        return self.store.lattice

    def tree(self) -> Tree:
        return Tree.of(self.lattice)

    def _repr_svg_(self) -> str:
        return self.tree()._repr_svg_()

    def show(self, goal: str) -> GoalSheet:
        lattice = self.lattice
        return GoalSheet.of(lattice, lattice.named(goal))

    def top(self, goal: str) -> Difference:
        """Set another top goal, such as "maximize gold", and compile its lattice."""
        return self.edit("top", goal)

    def add(self, goal: str, under: str | None = None) -> Difference:
        """Add a goal with its subgoals, under the top goal or another."""
        return self.edit("add", goal, *([under] if under else []))

    def remove(self, *goals: str) -> Difference:
        """Remove goals, with the subgoals that serve nothing else."""
        return self.edit("remove", *goals)

    def enable(self, *goals: str) -> Difference:
        return self.edit("enable", *goals)

    def disable(self, *goals: str) -> Difference:
        return self.edit("disable", *goals)

    def link(self, parent: str, child: str) -> Difference:
        return self.edit("link", parent, child)

    def unlink(self, parent: str, child: str) -> Difference:
        return self.edit("unlink", parent, child)

    def priority(self, goal: str, factor: float) -> Difference:
        """Multiply a goal's worth by `factor`; 1 is as learned."""
        return self.edit("priority", goal, str(factor))

    def rename(self, goal: str, name: str) -> Difference:
        return self.edit("rename", goal, name)

    def balance(self, goal: str, other: str, share: float) -> Difference:
        """Give the first goal of a tradeoff a share between 0 and 1; 0.5 favours neither."""
        return self.edit("balance", goal, other, str(share))

    def forbid(self, *actions: str) -> Difference:
        return self.edit("forbid", *actions)

    def allow(self, *actions: str) -> Difference:
        return self.edit("allow", *actions)

    def edit(self, *words: str) -> Difference:
        """Make an edit given as a verb and its words."""
        return self.change(lambda store: read_command(words, store, store.lattice))

    def change(self, read: Callable[[GameStore], Sequence[Edit]], sentence: str = "") -> Difference:
        """Make the edits that `read` returns as one change, or none of them. Nobody else writes meanwhile."""
        with self._editing() as store:
            return self._commit(store, read(store), sentence)

    def tell(self, instruction: str) -> Told:
        """Follow sentences such as "never load Ore", as one change. Asking for what is so already logs nothing."""
        from reasoner.instruction.tell import read_instruction, tidied

        with self._editing() as store:
            meanings = read_instruction(instruction, store, store.trial)
            edits = [edit for meaning in meanings for edit in meaning.edits]
            changed = self._commit(store, edits, tidied(instruction)) if edits else Difference((), (), ())
            conflicts = [note for one in meanings for note in one.conflicts]
            remarks = [remark for one in meanings for remark in one.passed_over]
            return Told([one.understood for one in meanings], changed, conflicts, remarks)

    def complete(self, text: str) -> "Completion":
        """Return what a sentence means so far, and how it could go on."""
        from reasoner.instruction.completion import completed
        from reasoner.instruction.tell import Reader

        store = self.store
        return completed(text, Reader(store, store.lattice))

    def undo(self, change: int | None = None) -> Difference:
        """Undo a change by its number in the log, by default the last. An import is undone whole, or edit by edit."""
        with self._editing() as store:
            return store.undo(change)

    def redo(self, change: int) -> Difference:
        """Let a change that was undone count again, by its number in the log."""
        with self._editing() as store:
            return store.redo(change)

    def log(self) -> Listing[Change]:
        store = self.store
        with self.loader.kb.reading():
            return Listing(store.log())

    def diff(self) -> Difference:
        """Return what the edits have made of the learned lattice."""
        store = self.store
        with self.loader.kb.reading():
            return difference(store.learned, store.lattice)

    def export(self, file: str | PathLike[str] | None = None, format: str | None = None) -> str:
        """Return the lattice as text, turtle, dot, graphml, json or svg, and write it to `file` if one is given.

        The format is by default that of the file's suffix, and without a file, text.
        """
        from goalwright.exchange import FORMATS
        from goalwright.exchange.files import exported, format_of

        path = None if file is None else Path(file)
        kind = format_of(path, format)
        if path and path.suffix and not kind:
            suffixes = ", ".join(suffixes[0] for suffixes in FORMATS.values())
            raise InputError(f"no format has this suffix; use {suffixes}, or name the format", path)
        check_outputs(self.loader, path)
        text = exported(self.store, kind or "text", folders_of(self.loader))
        if path:
            write_output(self.loader, path, text)
        return text

    def import_(self, file: str | PathLike[str], format: str | None = None) -> Imported:
        """Put the edits of an exported text or Turtle file in the place of the present ones, all or none."""
        from goalwright.importing import import_text

        return import_text(self.loader, self.ref, read_text(Path(file)), Path(file), format)

    def _commit(self, store: GameStore, edits: Sequence[Edit], sentence: str) -> Difference:
        """Make edits, unless the game's players could not follow one of them."""
        for edit in edits if self.ref.family.objection else ():
            if cause := resolve_name(self.ref.family.objection)(edit, store.domain):
                raise InputError(f"the player of this game cannot follow the edit {edit}: {cause}")
        return store.commit(edits, sentence)

    @contextmanager
    def _editing(self) -> Iterator[GameStore]:
        """Hold the write lock, and yield a store that has read nothing before."""
        store = self.store
        with self.loader.kb.writing():
            yield store
