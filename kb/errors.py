"""The one error that bad input raises. Libraries raise it; only the front door prints it."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class InputError(Exception):
    """Something that the user gave us is wrong: the cause and, where there is one, the place.

    >>> str(InputError('no tech is named "Potery"', "units.ruleset", 212))
    'units.ruleset:212: no tech is named "Potery"'
    """

    def __init__(self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.cause}" if place else self.cause


class DamageError(InputError):
    """Something in a knowledge base cannot be read back."""


def damaged_game(what: str) -> str:
    return f'{what} is damaged; "goalwright learn" repairs it, and keeps the edits'


def damaged_episode(episode: int) -> str:
    return f'episode {episode} is damaged; "goalwright episodes delete {episode}" removes it'


def did_you_mean(word: str, names: Iterable[str], most: int = 3) -> str:
    """Return a clause that names the nearest of `names`, to append to a cause; empty if none is near.

    >>> did_you_mean("potery", ["Pottery", "Writing"])
    '; did you mean "Pottery"?'
    """
    by_folded = {name.casefold(): name for name in names}
    word = word.casefold()
    near = get_close_matches(word, by_folded, n=most) or [name for name in by_folded if word and word in name][:most]
    return "; did you mean " + " or ".join(f'"{by_folded[name]}"' for name in near) + "?" if near else ""
