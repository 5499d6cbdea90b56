"""The short text form: the edits, one a line, and in comments the lattice that they make."""

import logging
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from goalwright.exchange import TEXT_HEADING
from goalwright.exchange.script import EditScript
from goalwright.views import Tree
from kb.errors import InputError
from kb.files import read_text
from reasoner.lattice.edits import Edit
from reasoner.storage.encoding import encode
from reasoner.storage.game_store import GameStore

_LEARNED = "# learned lattice: "
_HELP = """\
# One edit a line: a verb of "goalwright goals" with its words, or tell and a sentence. For example:
#   disable "GOAL"      priority "GOAL" 2      link "PARENT" "CHILD"      tell "prefer A to B until turn 50"
# "goalwright goals import GAME FILE" puts these edits in the place of the game's present ones."""


def as_text(store: GameStore) -> str:
    """Return a game's edits as a script, with the outline of the edited lattice for reference."""
    return "\n".join(_lines(store)) + "\n"


def _lines(store: GameStore) -> Iterator[str]:
    yield from _comment(TEXT_HEADING.removeprefix("# ") + store.identity.short)
    yield from (_LEARNED + _fingerprint(store), _HELP, "")
    for line in EditScript(store, store.learned).lines(store.edits()):
        yield from _comment(line.remark)
        yield line.command
    yield from ("", "# The lattice with these edits. It is here to read and to copy names from; import skips comments.")
    yield from _comment(str(Tree.of(store.lattice)))


def _comment(words: str) -> list[str]:
    return [f"# {line}" for line in words.splitlines()]


def _fingerprint(store: GameStore) -> str:
    return sha256(encode(store.learned)).hexdigest()[:12]


def read_script(text: str, file: Path, store: GameStore) -> tuple[list[Edit], list[str]]:
    """Return the edits of a text, and what the user should know of them."""
    if not text.strip():
        raise InputError("the file is empty; to drop every edit, import a file with a comment alone", file)
    script, notes = EditScript(store, store.learned), []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line.startswith(_LEARNED) and line.removeprefix(_LEARNED) != _fingerprint(store):
            notes = ["These edits were made on a lattice that was learned otherwise; Turtle carries what was learned."]
        elif line and not line.startswith("#"):
            try:
                script.run(line)
            except InputError as error:
                raise InputError(error.cause, file, number) from error
    return script.edits, notes


def follow_advice(file: Path, store: GameStore) -> None:
    """Make each line of a game's own `.goals` file a change in the log. One that was ever logged is not made again,
    so what the user has undone stays undone. The caller holds the write lock.
    """
    logged = {change.sentence for change in store.log()}
    for number, line in enumerate(map(str.strip, read_text(file).split("\n")), start=1):
        if line and not line.startswith("#") and (sentence := f"{file.name}: {line}") not in logged:
            script = EditScript(store, store.lattice)
            try:
                script.run(line)
                store.commit(script.edits, sentence)
            except InputError as error:
                logging.getLogger("goalwright").warning("%s:%d is left out: %s", file, number, error.cause)
