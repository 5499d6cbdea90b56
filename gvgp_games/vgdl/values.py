"""Checking a line's parameters, and deciding which slips to refuse."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gvgp_games.vgdl.description import Note
from gvgp_games.vgdl.ontology import DIRECTIONS, Direction, Names
from kb.errors import InputError, did_you_mean

MAX_NUMBER = 1_000_000

_WHOLE = re.compile(r"[-+]?\d{1,18}", re.ASCII)
_DECIMAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_RANGES = {"wMult": (0.01, 20), "hMult": (0.01, 20), "repeat": (0, 100), "speed": (-1000, 1000), "mass": (1e-3, 1e6)}
_RANGES |= {
    "square_size": (1, 1000),
    "block_size": (1, 1000),
    "offset": (-100, 100),
    "air_slowdown_factor": (0.01, 100),
}
_BY_PLAYER = ("win", "hidden", "invisible", "scoreChange", "scoreChangeIfKilled")  # may list one value a player


@dataclass
class Slips:
    """Refuses a slip in one file, unless the user or a published game asks us to go on as its engine does."""

    file: Path
    tolerated: Collection[str]  # the words that are slips of a published game, if this is one
    tolerate: bool = False
    notes: dict[Note, None] = field(default_factory=dict)

    def slip(self, word: str, cause: str, line: int, consequence: str) -> None:
        """Raise the cause, or note it with what we do instead."""
        if not self.tolerate and word not in self.tolerated:
            raise InputError(cause, self.file, line)
        self.tolerate_slip(cause, line, consequence)

    def tolerate_slip(self, cause: str, line: int, consequence: str) -> None:
        """Note a slip, with what we do about it."""
        self.note(f"{cause} (as in the original engine, {consequence})", line)

    def note(self, text: str, line: int | None = None) -> None:
        """Tell the user something, once."""
        self.notes[Note(text, self.file.name, line)] = None


def literal(text: str) -> str | int | float | bool:
    """Return the number or truth value that a text spells, or else the text."""
    if text.casefold() in ("true", "false"):
        return text.casefold() == "true"
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) and abs(float(text)) <= MAX_NUMBER else text


def convert(name: str, text: str, default: Any) -> Any:
    """Return a parameter's value in the type of its default, or raise ValueError with what it should be."""
    first = text.partition(",")[0] if name in _BY_PLAYER else text
    if isinstance(default, bool):
        if first.casefold() not in ("true", "false"):
            raise ValueError(f'{name} is True or False, not "{text}"')
        return first.casefold() == "true"
    if isinstance(default, int | float):
        return _number(name, first, whole=isinstance(default, int))
    if isinstance(default, Direction):
        return _direction(name, text)
    if name == "physicstype":
        return _physics(text)
    return tuple(text.split(",")) if isinstance(default, Names) else text


def _number(name: str, text: str, whole: bool) -> float:
    if not (_WHOLE if whole else _DECIMAL).fullmatch(text):
        raise ValueError(f'{name} is a {"whole " * whole}number, not "{text}"')
    number = int(text) if whole else float(text)
    least, most = _RANGES.get(name, (-MAX_NUMBER, MAX_NUMBER))
    if not least <= number <= most:
        raise ValueError(f"{name}={text} is out of range: use {least:,} to {most:,}")
    return number


def _direction(name: str, text: str) -> Direction:
    if direction := DIRECTIONS.get(text) or DIRECTIONS.get(text.removeprefix("D")):
        return direction
    raise ValueError(f'{name} is UP, LEFT, DOWN or RIGHT, not "{text}"{did_you_mean(text, DIRECTIONS, most=1)}')


def _physics(text: str) -> str:
    names: Mapping[str, str] = {"GRID": "GRID", "0": "GRID", "GridPhysics": "GRID", "CONT": "CONT", "1": "CONT"}
    if text not in names:
        raise ValueError(f'physicstype is GRID or CONT, not "{text}"')
    return names[text]
