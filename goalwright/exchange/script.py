"""Edits as lines of text: a `goals` command, a `tell`, or the stored record of an edit that has no such form."""

import math
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from kb.errors import InputError, did_you_mean
from reasoner.lattice.commands import USAGE, read_command, split_words
from reasoner.lattice.edits import Basis, Edit, apply, layer
from reasoner.lattice.structure import Lattice

MAX_LINE = 20_000
MOST_OF_A_SENTENCE = 12  # edits to look ahead for the sentence that made them
RECORD = "record"

_TERMS = {"add": (1, 2), "link": (2,), "unlink": (2,), "balance": (2,), "influence": (0,), "policy": (0,)}


class ScriptLine(NamedTuple):
    command: str
    remark: str = ""


class EditScript:
    """Edits made one after another, as a user made them, from a learned lattice on."""

    def __init__(self, basis: Basis, learned: Lattice) -> None:
        self.basis, self.learned, self.lattice = basis, learned, learned
        self.edits: list[Edit] = []

    def run(self, command: str) -> None:
        """Make the edits of one line. Only a record may be of an edit that does not apply."""
        if len(command) > MAX_LINE:
            raise InputError(f"a line has at most {MAX_LINE:,} characters")
        for edit in self._read(command):
            cause = self._make(edit)
            if cause and _verb(command) != RECORD:
                raise InputError(cause)

    def lines(self, edits: Sequence[Edit]) -> Iterator[ScriptLine]:
        """Make edits, and yield for each a line that means exactly that edit at that point."""
        at = 0
        while at < len(edits):
            command, count = self._in_words(edits[at:])
            causes = [self._make(edit) for edit in edits[at : at + count]]
            if command and not any(causes):
                yield ScriptLine(command)
            for edit, cause in zip(edits[at:], causes, strict=False) if not command or any(causes) else ():
                remark = f"{edit} (no longer applies: {cause})" if cause else str(edit)
                yield ScriptLine(f"{RECORD} {msgspec.json.encode(edit).decode()}", remark)
            at += count

    def _make(self, edit: Edit) -> str:
        """Add an edit to the script, and return why it does not apply, if it does not."""
        self.edits.append(edit)
        try:
            self.lattice = apply(self.basis, self.lattice, edit)
        except InputError as error:
            return error.cause
        if edit.verb == "top":
            self.lattice = layer(self.basis, self.learned, self.edits)[0]
        return ""

    def _read(self, command: str) -> list[Edit]:
        verb, rest = _verb(command), "".join(command.split(maxsplit=1)[1:])
        if verb == RECORD:
            return [_recorded(rest)]
        if verb == "tell":
            from reasoner.instruction.tell import read_sentence, tidied

            sentence = " ".join(split_words(rest)) if rest.startswith(('"', "'")) else rest.partition(" #")[0]
            return read_sentence(tidied(sentence), self.basis, self.lattice).edits
        if verb not in USAGE:
            verbs = [*USAGE, "tell"]
            raise InputError(
                f'"{repr(verb[:40])[1:-1]}" is not an edit{did_you_mean(verb, verbs) or "; use " + ", ".join(verbs)}'
            )
        return read_command(split_words(command), self.basis, self.lattice)

    def _in_words(self, edits: Sequence[Edit]) -> tuple[str, int]:
        """Return the command that reads back as the first few edits, and how many; nothing for one that has none."""
        told = (edit.influence or edit.policy or edit.wish for edit in edits[:MOST_OF_A_SENTENCE])
        sentences = [["tell", _quoted(first.source.text)] for first in filter(None, told)][:1]
        for words in (*sentences, self._words(edits[0])):
            with suppress(InputError):
                command = " ".join(words)
                if command.isprintable() and (read := self._read(command)) == list(edits[: len(read)]):
                    return command, len(read)
        return "", 1

    def _words(self, edit: Edit) -> list[str]:
        goals = {} if edit.verb in ("forbid", "allow") else self.lattice.by_term
        names = [goals[term].name if term in goals else str(term) for term in edit.terms]
        if edit.verb in ("top", "add"):
            names[0] = f"{edit.kind} {edit.terms[0]}"
        names += [edit.name] * (edit.verb == "rename")
        number = [repr(edit.number).removesuffix(".0")] * (edit.verb in ("priority", "balance"))
        return [edit.verb, *map(_quoted, names), *number]


def _verb(command: str) -> str:
    return "".join(command.split(maxsplit=1)[:1]).casefold()


def _quoted(name: str) -> str:
    return shlex.quote(name) if '"' in name or "\\" in name else f'"{name}"'


def _recorded(text: str) -> Edit:
    """Return the edit that a record holds, if it is one that could have been made."""
    try:
        edit = msgspec.json.decode(text, type=Edit)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"this is not the record of an edit: {error}") from error
    told, policy = edit.influence, edit.policy
    faults = {
        "its terms do not suit its verb": len(edit.terms) not in _TERMS.get(edit.verb, (1,)),
        "it lacks what it tells": (edit.verb == "influence" and not told) or (edit.verb == "policy" and not policy),
        "it lacks its wish": edit.verb == "wish" and not (edit.wish and edit.wish.terms + edit.wish.actions),
        "a sign is 1 or -1, and a size is not negative": told
        and not (abs(told.sign) == 1 and 0 <= told.magnitude < math.inf and told.delay >= 0 and told.typical > 0),
        "it ends before it begins": policy and policy.until is not None and policy.until <= policy.since,
    }
    for cause in filter(faults.get, faults):
        raise InputError(f"this is not the record of an edit: {cause}")
    return edit
