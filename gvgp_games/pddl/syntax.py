"""PDDL text as nested lists that know their lines, and back."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from kb.errors import InputError

MAX_DEPTH = 150


class Word(str):
    line: int


class Form(list[Any]):
    """A list in parentheses, of words and forms."""

    line = 0
    depth = 1

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""


def parse_forms(text: str, file: str, first_line: int = 1) -> Form:
    """Return all that a text holds, in lower case, as one form."""
    text = "\n" * (first_line - 1) + text.lower()
    try:
        forms: Any = _parser().parse(text)
    except UnexpectedInput as error:
        if getattr(error, "token", None) == ")":
            raise InputError('this ")" closes nothing; there is one too many here or above', file, error.line) from None
        raise InputError('a "(" on this line is never closed', file, _unclosed(text)) from None
    if forms.depth > MAX_DEPTH:
        raise InputError(f"parentheses are nested deeper than the limit of {MAX_DEPTH}", file, forms[0].line)
    return forms


def written(item: Form | str, keeps_lines: bool = False) -> str:
    """Return a form as text: on one line, or with each part on the line that it came from."""
    pieces, line = [], getattr(item, "line", 0)

    def write(part: Form | str, gap: str) -> None:
        nonlocal line
        down = max(0, getattr(part, "line", 0) - line) * keeps_lines
        line += down
        pieces.append("\n" * down or gap)
        pieces.append(part if isinstance(part, str) else "(")
        if isinstance(part, Form):
            for place, each in enumerate(part):
                write(each, " " * (place > 0))
            pieces.append(")")

    write(item, "")
    return "".join(pieces)


def _unclosed(text: str) -> int:
    """Return the line of the innermost "(" that is open at the end, or where a section begins inside another."""
    opened: list[int] = []
    for found in re.finditer(r";[^\n]*|\(\s*:|[()]|:effect\b", text):
        if (found[0] == ":effect" and len(opened) > 2) or (found[0][0] + found[0][-1] == "(:" and len(opened) > 1):
            break
        if found[0][0] == "(":
            opened.append(found.start())
        elif found[0] == ")":
            opened = opened[:-1]
    return text.count("\n", 0, opened[-1] if opened else len(text)) + 1


class _Forms(Transformer):
    def WORD(self, token: Token) -> Word:
        word = Word(token)
        word.line = token.line or 0
        return word

    def FLAT(self, token: Token) -> Form:
        form = Form(token[1:-1].split())
        form.line = token.line or 0
        return form

    def form(self, items: list[Any]) -> Form:
        form = self.start(items[1:])
        form.line = items[0].line
        return form

    def start(self, items: list[Any]) -> Form:
        form = Form(items)
        form.depth = 1 + max((item.depth for item in items if isinstance(item, Form)), default=0)
        return form


@cache
def _parser() -> Lark:
    return Lark.open("forms.lark", rel_to=__file__, parser="lalr", lexer="basic", transformer=_Forms())
