"""Parsing the syntax that rule files and maps share."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from gvgp_games.rts.sections import Entry, Item, Section
from kb.errors import InputError, did_you_mean

_NUMBER = re.compile(r"[-+]?\d[\d_.]*")


def parse_sections(text: str, file: Path, categories: Collection[str]) -> list[Section]:
    """Return a file's sections, in lower case, refusing an unknown or repeated heading."""
    try:
        parsed: Any = _parser().parse(text + "\n")
    except UnexpectedInput as error:
        line = min(max(error.line, 1), text.count("\n") + 1)
        found = text.split("\n")[line - 1].strip()[:60]
        raise InputError(f'expected a [heading] or, under one, "key = value"; found "{found}"', file, line) from None
    sections: dict[str, Section] = {}
    for tree in parsed.children:
        heading = [part for part in tree.children if isinstance(part, Token)]
        entries = [part for part in tree.children if isinstance(part, Entry)]
        section = Section(file, heading[0].line or 0, _phrase(heading[:1]), _phrase(heading[1:]), entries)
        if section.category not in categories:
            hint = did_you_mean(section.category, categories) or f"; the sections are {', '.join(categories)}"
            raise section.error("", f'there is no section "{section.category}"{hint}')
        if first := sections.get(str(section)):
            raise section.error("", f"{section} is already on line {first.line}")
        sections[str(section)] = section
    return list(sections.values())


def _phrase(words: Iterable[str]) -> str:
    return " ".join(words).casefold()


class _Entries(Transformer):
    def item(self, words: list[Token]) -> Item:
        numbers = tuple(map(str, takewhile(_NUMBER.fullmatch, words)))
        return Item(numbers, _phrase(words[len(numbers) :]))

    def entry(self, parts: list[Token | Item]) -> Entry:
        key = [part for part in parts if isinstance(part, Token)]
        return Entry(_phrase(key), tuple(part for part in parts if isinstance(part, Item)), key[0].line or 0)


@cache
def _parser() -> Lark:
    return Lark.open("sections.lark", rel_to=__file__, parser="lalr", transformer=_Entries())
