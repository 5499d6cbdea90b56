"""A finding: one thing that a designer should know, with the line that causes it."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec.structs import replace

from reasoner.domain import Record, Source

Kind = Literal["dominant", "unreachable", "dead-rule", "useless", "never-chosen"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # the gravest first


class Finding(Record, omit_defaults=False):
    kind: Kind
    subject: str  # its name in the rules
    text: str
    file: str = ""
    line: int = 0
    evidence: str = ""  # from play; the text holds what the rules alone show
    episode: int | None = None  # a stored game that shows it
    follows: str = ""  # the subject of the `unreachable` finding of which it is only a consequence

    def __str__(self) -> str:
        place = f" ({self.file}:{self.line})" if self.file else ""
        episode = f" See episode {self.episode}." if self.episode else ""
        return " ".join(filter(None, [f"{self.kind}: {self.subject}{place}:", self.text, self.evidence])) + episode


def found(kind: Kind, subject: str, text: str, source: Source | None, follows: str = "") -> Finding:
    """Return a finding whose text is one sentence."""
    file, line = (source.file, source.line) if source else ("", 0)
    return Finding(kind, subject, f"{text[0].upper()}{text[1:]}.", file, line, follows=follows)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Return the first finding of each kind, subject and line, by kind.

    What is unreachable gets no other finding, and that a player passes by what is dominant is left to its evidence.
    """
    first: dict[tuple[str, str, int], Finding] = {}
    for one in findings:
        first.setdefault((one.kind, one.subject, one.line if one.kind == "dead-rule" else 0), one)
    gone = {one.subject for one in first.values() if one.kind == "unreachable"}
    kept = (one for one in first.values() if one.kind == "unreachable" or one.subject not in gone)
    kept = (one for one in kept if one.kind != "never-chosen" or ("dominant", one.subject, 0) not in first)
    return _with_roots(sorted(kept, key=lambda one: KINDS.index(one.kind)))


def _with_roots(findings: list[Finding]) -> list[Finding]:
    """Make each consequence follow the first thing that its cause's line puts out of reach."""
    out = [one for one in findings if one.kind == "unreachable" and one.file]
    firsts = {(one.file, one.line): one.subject for one in reversed(out)}
    roots = {one.subject: firsts[one.file, one.line] for one in out}
    follows = (roots.get(one.subject if one.kind == "unreachable" else one.follows, "") for one in findings)
    return [replace(one, follows=root * (root != one.subject)) for one, root in zip(findings, follows, strict=True)]
