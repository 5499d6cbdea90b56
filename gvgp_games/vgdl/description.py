"""What a VGDL file says, with every default filled in and in one vocabulary for all dialects."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from gvgp_games.vgdl.ontology import CLASSES

EOS = "EOS"  # as a rule's second sprite: the edge of the screen
TIME = "TIME"  # as a rule's second sprite: the clock

Parameters = Mapping[str, Any]


class Dialect(StrEnum):
    """Whose reading of the words applies."""

    GVGAI = "gvgai"
    PY_VGDL = "py-vgdl"
    RC_RL = "rc-rl"


@dataclass(frozen=True)
class Note:
    """Something that we tolerate or assume, and that the user should know."""

    text: str
    file: str  # its name alone
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.text}" if self.line else f"{self.file}: {self.text}"


@dataclass(frozen=True)
class Unsimulated:
    """A word or a line that the engine leaves out."""

    kind: str
    name: str
    reason: str
    line: int
    sprites: tuple[str, ...]  # a level that can have a sprite of one of these types cannot be played


@dataclass(frozen=True)
class SpriteType:
    """A line of the SpriteSet. A parameter that names sprite types holds a tuple of names."""

    name: str
    ancestors: tuple[str, ...]  # root first
    family: tuple[str, ...]  # the types whose sprites a rule or a count that names this one applies to
    sprite_class: str | None  # None for a type that only groups others
    parameters: Parameters  # its class's defaults, then its ancestors' values, then its own
    is_leaf: bool
    line: int | None  # None for a wall or an avatar that the file leaves implicit

    @property
    def is_avatar(self) -> bool:
        """Whether a player can steer it."""
        return bool(self.actions)

    @property
    def actions(self) -> tuple[str, ...]:
        """The actions of its class, without ACTION_NIL."""
        return CLASSES[self.sprite_class].actions if self.sprite_class else ()


@dataclass(frozen=True)
class Interaction:
    """One pair of a line of the InteractionSet. A parameter that names a sprite type holds its name, or None."""

    first: str
    second: str  # a sprite type, EOS or TIME
    effect: str
    parameters: Parameters  # an addTimer also holds those of its ftype
    line: int
    precedence: float = 0  # in RC_RL's dialect, rules run from the highest to the lowest


@dataclass(frozen=True)
class Termination:
    """A line of the TerminationSet."""

    condition: str
    counted: tuple[str, ...]  # the sprite types that it counts, or the resource
    parameters: Parameters  # at least win, limit and scoreChange
    line: int


@dataclass(frozen=True)
class CharacterMapping:
    """A line of the LevelMapping."""

    sprites: tuple[str, ...]
    line: int | None  # None for an implicit w or A


@dataclass(frozen=True)
class Description:
    """A game's rules. Sprite types, interactions and terminations are in file order."""

    file: Path  # its name alone
    dialect: Dialect
    tolerated: tuple[str, ...]  # the words that are slips of a published game, if this is one
    square_size: int | None  # a cell's pixels; None where they follow from the level's size
    obstacles: tuple[str, ...]  # the types that path-finding sprites walk around
    sprites: Mapping[str, SpriteType]
    interactions: tuple[Interaction, ...]
    terminations: tuple[Termination, ...]
    mapping: Mapping[str, CharacterMapping]
    resource_limits: Mapping[str, int]  # by every resource that a rule or a sprite type names
    notes: tuple[Note, ...]
    unsimulated: tuple[Unsimulated, ...] = ()

    def family(self, name: str) -> tuple[str, ...]:
        """Return the types that a rule naming `name` applies to."""
        return self.sprites[name].family


@dataclass(frozen=True)
class Level:
    """A level as the engine builds it."""

    file: Path  # its name alone
    width: int
    height: int
    block_size: int  # a cell's pixels
    cells: tuple[tuple[tuple[str, ...], ...], ...]  # by row and column: the sprite types made there
    notes: tuple[Note, ...]

    def placements(self) -> Iterator[tuple[str, int, int]]:
        """Yield each sprite's type, column and row, in order of creation."""
        for y, row in enumerate(self.cells):
            for x, names in enumerate(row):
                for name in names:
                    yield name, x, y
