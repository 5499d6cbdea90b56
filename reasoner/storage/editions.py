"""What is kept of each reading of a game's rules, and of each time that it was learned."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Literal

from reasoner.domain import Record

Values = dict[str, str | int | float | bool]

WORDS = 1  # the format of word lists that `tell` reads. Raise it when a change of the grammar would misread stored ones


class RulesVersion(Record):
    """One state of a game's rules: its facts, and the files that they were read from."""

    files: tuple[str, ...]
    digest: str  # of the files' contents when they were read
    facts: str  # the digest of the snapshot of the `Rules`, with the changes made in the knowledge base
    as_read: str  # the same without those changes
    is_whole: bool = False  # the game can be built from the facts alone
    seen: str = ""  # how the disk looked at the last look: the files are read again when it looks otherwise
    reader: str = ""  # marks the code that read them
    passed_over: str = ""  # of restored rules: the digest of the files then. While they have it, they are not read

    @property
    def fingerprint(self) -> str:
        """What tells these rules from others in any knowledge base, and in any release."""
        return self.digest if self.facts == self.as_read else self.facts

    def has_same_rules(self, other: "RulesVersion") -> bool:
        return self.facts == other.facts and (self.digest == other.digest or (self.is_whole and other.is_whole))

    def has_same_text(self, later: "RulesVersion") -> bool:
        """Tell whether the files are unchanged, though newer code may read more of them, or find them elsewhere."""
        by_name = {Path(file).name: file for file in later.files}
        files = (file if file in later.files else by_name.get(Path(file).name, file) for file in self.files)
        return self.digest == later.digest or self.digest == digest_of(files)


class Watched(Record):
    """A file or folder that the user gave to learn from."""

    path: str
    contents: dict[str, str]  # the digest of each file's snapshot, by its name in the folder; "" for a lone file


class Training(Record):
    """What the user has put into a model. It is put into the next one too."""

    watched: tuple[Watched, ...] = ()
    practice: int = 0  # games
    settings: Values = {}  # noqa: RUF012  # those that were given to `learn`


class Edition(Record):
    """Rules, with the model and lattice that were learned of them. The user's edits lie over whichever is in force."""

    rules: RulesVersion
    domain: str  # these three are digests of snapshots
    model: str
    lattice: str
    training: Training = Training()
    origin: Literal["learned", "imported", "migrated"] = "learned"
    number: int = 0
    replaced: int = 0  # the edition that was in force before it, if any
    made: str = ""
    words: int = 0  # the format of the everyday words in its domain

    @property
    def snapshots(self) -> set[str]:
        watched = (digest for one in self.training.watched for digest in one.contents.values())
        return {self.rules.facts, self.rules.as_read, self.domain, self.model, self.lattice, *watched}


def digest_of(files: Iterable[str]) -> str:
    """Return a digest of the files' contents; empty if one cannot be read."""
    try:
        paths = [Path(file) for file in files]
        if not all(path.is_file() for path in paths):  # reading a pipe might never end
            return ""
        return sha256(b"".join(sha256(path.read_bytes()).digest() for path in paths)).hexdigest()
    except (OSError, ValueError):
        return ""
