"""Telling the user where a game differs from its rule files: in full for `rules`, and in a line otherwise."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from reasoner.domain import Omission, Rules

_NOTES_SHOWN, _NAMES_SHOWN, _PLACES_SHOWN = 3, 5, 3
_CITES_A_LINE = re.compile(r"\S:\d+\b")


class LeftOut(Struct):
    """Something that the rule files say and that is not simulated."""

    kind: str
    name: str
    file: str  # where it is first written
    line: int
    places: list[str]  # every FILE:LINE
    instead: str
    changes_game: bool

    @classmethod
    def of(cls, omission: Omission) -> "LeftOut":
        first, places = omission.sources[0], [f"{source.file}:{source.line}" for source in omission.sources]
        return cls(omission.kind, omission.name, first.file, first.line, places, omission.instead, omission.matters)

    def __str__(self) -> str:
        instead = f"; {self.instead}" if self.instead else ""
        return f"{self.kind} {self.name}: {_some(self.places, _PLACES_SHOWN)}{instead}"


def listing(left_out: Sequence[LeftOut]) -> Iterator[str]:
    """Yield a line for each thing that changes the game, after one for each kind of those that do not."""
    harmless: dict[str, list[str]] = {}
    for each in left_out:
        if not each.changes_game:
            harmless.setdefault(each.kind, []).append(f"{each.name} ({each.places[0]})")
    if harmless:
        yield "Left out, with no effect on a game (pictures, texts, labels, hints for the built-in AI):"
        yield from (f"  {kind}: {', '.join(names)}" for kind, names in sorted(harmless.items()))
    if lines := sorted(f"  {each}" for each in left_out if each.changes_game):
        yield from ("Not simulated:", *lines)


def caveat(rules: Rules) -> str:
    """Return one line on whatever makes the game differ from its files; empty if nothing does."""
    slips = [note.rstrip(".") for note in rules.notes if _CITES_A_LINE.search(note)]
    parts = [_some(slips, _NOTES_SHOWN, "; ")] if slips else []
    if rules.not_simulated:
        parts.append(f"not simulated: {_some(rules.not_simulated, _NAMES_SHOWN)}")
    return f"Note: {'; '.join(parts)}. `goalwright rules` lists it all." if parts else ""


def _some(items: Sequence[str], most: int, separator: str = ", ") -> str:
    return separator.join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")
