"""The `--set KEY=VALUE` settings that games and players declare."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kb.errors import InputError, did_you_mean

Settings = Mapping[str, Any]

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Setting(NamedTuple):
    """One setting. Its type is that of its default."""

    name: str
    default: str | int | float | bool
    help: str
    least: float = -math.inf
    most: float = math.inf
    choices: tuple[str, ...] = ()
    shapes_model: bool = False  # another value makes another game to learn, with a lattice of its own
    is_list: bool = False  # commas belong to the value, so `compare` does not sweep over them
    is_file: bool = False  # the value names a file, and becomes its absolute path however it was typed
    guides_learning: bool = False  # it says how to learn, so it also counts when another command has to learn first

    def parse(self, value: object) -> Any:
        """Return a value as typed or passed, checked and converted."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            if text.casefold() not in _TRUTH:
                raise InputError(f'{self.name} is true or false, not "{text}"')
            return _TRUTH[text.casefold()]
        if not isinstance(self.default, str):
            return self._number(text)
        if self.is_file and text:
            if "\0" in text:
                raise InputError(f"{self.name} is the name of a file, which cannot hold a null character")
            return os.path.realpath(os.path.expanduser(text))  # noqa: PTH111  # pathlib's raises for an unknown user
        if self.choices and text.casefold() not in self.choices:
            raise InputError(f'{self.name} is one of {", ".join(self.choices)}, not "{text}"')
        return text.casefold() if self.choices else text

    def _number(self, text: str) -> float:
        whole = isinstance(self.default, int)
        try:
            number = int(text) if whole else float(text)
        except ValueError:
            raise InputError(f'{self.name} is a {"whole " * whole}number, not "{text}"') from None
        if not (self.least <= number <= self.most and abs(number) < 2**62):
            raise InputError(f"{self.name}={text} is out of range: use {self.least:.4g} to {self.most:.4g}")
        return number


def check(given: Settings, declared: Iterable[Setting]) -> dict[str, Any]:
    """Return the given settings parsed, refusing one that nobody declares."""
    known = {setting.name: setting for setting in declared}
    for name in given:
        if name.casefold() not in known:
            hint = did_you_mean(name, known) or f"; the settings are {', '.join(known) or 'none'}"
            raise InputError(f'there is no setting "{name}" here{hint}')
    return {name.casefold(): known[name.casefold()].parse(value) for name, value in given.items()}


def with_defaults(checked: Settings, declared: Iterable[Setting]) -> dict[str, Any]:
    """Return a value for every declared setting."""
    return {setting.name: checked.get(setting.name, setting.default) for setting in declared}
