"""The sections that rule files and maps are made of, and checked access to their values."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from kb.errors import InputError, did_you_mean

MAX_BYTES = 2**18
MAX_NUMBER = 10_000_000


class Item(NamedTuple):
    """One of the values after an equals sign, such as `600 gold`."""

    numbers: tuple[str, ...]
    name: str


class Entry(NamedTuple):
    key: str
    items: tuple[Item, ...]
    line: int


class Section:
    """A heading and its entries. Every getter raises an `InputError` with the line at fault."""

    def __init__(self, file: Path, line: int, category: str, name: str, entries: Iterable[Entry]) -> None:
        self.file, self.line, self.category, self.name = file, line, category, name
        self.entries: dict[str, Entry] = {}
        for entry in entries:
            if first := self.entries.get(entry.key):
                raise InputError(f'"{entry.key}" is already given on line {first.line}', file, entry.line)
            self.entries[entry.key] = entry

    def __str__(self) -> str:
        return f"[{self.category} {self.name}]" if self.name else f"[{self.category}]"

    def line_of(self, key: str) -> int:
        return self.entries[key].line if key in self.entries else self.line

    def error(self, key: str, cause: str) -> InputError:
        return InputError(cause, self.file, self.line_of(key))

    def allow(self, keys: Collection[str]) -> None:
        """Refuse any other key."""
        for key in self.entries:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"; it takes {', '.join(keys)}"
                raise self.error(key, f'{self} takes no "{key}"{hint}')

    def items(self, key: str) -> tuple[Item, ...]:
        return self.entries[key].items if key in self.entries else ()

    def whole(self, key: str, text: str, least: int = 0, most: int = MAX_NUMBER) -> int:
        """Return one of an entry's numbers."""
        if not (re.fullmatch(r"\d{1,9}", text) and least <= int(text) <= most):
            raise self.error(key, f'"{key}" takes a whole number from {least} to {most}, not {text[:20]}')
        return int(text)

    def number(self, key: str, default: int | None = None, least: int = 0, most: int = MAX_NUMBER) -> int:
        """Return an entry that is a single number; without a default it must be there."""
        if key not in self.entries:
            if default is None:
                raise self.error(key, f'{self} lacks "{key}"')
            return default
        items = self.items(key)
        if len(items) != 1 or items[0].name or len(items[0].numbers) != 1:
            raise self.error(key, f'"{key}" takes one number, in digits with no separator')
        return self.whole(key, items[0].numbers[0], least, most)

    def names(self, key: str, known: Collection[str], what: str) -> tuple[str, ...]:
        """Return an entry that is a list of known names."""
        if any(item.numbers for item in self.items(key)):
            raise self.error(key, f'"{key}" takes names, without numbers')
        return tuple(self._known(key, item.name, known, what) for item in self.items(key))

    def one(self, key: str, known: Collection[str], what: str) -> str:
        """Return an entry that is a single known name."""
        names = self.names(key, known, what)
        if len(names) != 1:
            raise self.error(key, f'{self} needs "{key}" to name one {what}')
        return names[0]

    def amounts(self, key: str, known: Collection[str], what: str) -> list[tuple[int, str]]:
        """Return an entry such as `500 gold, 50 wood`."""
        if any(len(item.numbers) != 1 or not item.name for item in self.items(key)):
            raise self.error(key, f'each part of "{key}" is a number and then a {what}, with commas between the parts')
        return [
            (self.whole(key, item.numbers[0]), self._known(key, item.name, known, what)) for item in self.items(key)
        ]

    def totals(self, key: str, resources: list[str]) -> tuple[int, ...]:
        """Return an entry of amounts, by resource."""
        amounts = self.amounts(key, resources, "resource")
        if len({name for _, name in amounts}) < len(amounts):
            raise self.error(key, f'"{key}" names a resource twice')
        return tuple(sum(amount for amount, name in amounts if name == resource) for resource in resources)

    def _known(self, key: str, name: str, known: Collection[str], what: str) -> str:
        if name not in known:
            raise self.error(key, f'no {what} is named "{name}"{did_you_mean(name, known)}')
        return name
