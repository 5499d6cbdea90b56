"""The parses of a sentence, and what to say of one that cannot be understood."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from itertools import product

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput

MAX_WORDS = 40

# By rule of the grammar: how its sentences go, and the words that suggest that one was meant.
FORMS = {
    "influence": ("A increases|decreases B [by N] [where C]", "increases decreases raises lowers reduces causes"),
    "dependence": ("A depends on B", "depends needs requires"),
    "policy": ("prefer A to B [from turn N] [until turn N] [where C]", "prefer favour until"),
    "ranking": ("A is more important than B [until turn N]", "than"),
    "priority": ("A is [N times as] important", "important priority prioritize focus matters"),
    "switch": ("ignore|resume A", "ignore resume disable enable"),
    "prohibition": ("never|avoid|allow A", "never avoid allow forbid"),
    "top": ("the top goal is to maximize A", "goal"),
    "goal": ("maximize|minimize|achieve|prevent A [in order to B]", "maximize minimize achieve prevent maintain"),
}


class Misreading(Exception):
    """Why the words from `start` to `end` of a sentence cannot be understood."""

    def __init__(self, cause: str, start: int, end: int) -> None:
        super().__init__(cause)
        self.cause, self.start, self.end = cause, start, end


@cache
def _parser() -> Lark:
    return Lark.open("english.lark", rel_to=__file__, ambiguity="explicit", maybe_placeholders=False)


def parses(sentence: str) -> list[Tree]:
    """Return a sentence's parses, those that leave the fewest words to phrases first."""
    if len(sentence.replace(",", " ").split()) > MAX_WORDS:
        raise Misreading(f"a sentence has at most {MAX_WORDS} words", 0, len(sentence))
    try:
        forest = _parser().parse(sentence)
    except UnexpectedInput as error:
        raise Misreading("there is no sentence here", 0, len(sentence)) from error
    return sorted(_trees(forest), key=lambda tree: (len(words_of(tree)), str(tree)))


def _trees(node: Tree | Token) -> Iterator:
    if not isinstance(node, Tree):
        yield node
    elif node.data == "_ambig":
        for choice in node.children:
            yield from _trees(choice)
    else:
        yield from (Tree(str(node.data), list(children)) for children in product(*map(_trees, node.children)))


def words_of(tree: Tree) -> list[Token]:
    """Return the words of all the phrases in a parse."""
    return list(tree.scan_values(lambda token: isinstance(token, Token) and token.type == "WORD"))


def nearest_forms(sentence: str) -> list[str]:
    """Return the forms whose keywords come nearest to the words of a sentence; none if none is near.

    >>> nearest_forms("nevr load Ore")
    ['never|avoid|allow A']
    """
    words = re.findall(r"\w+", sentence.casefold())
    return [
        form
        for form, cues in FORMS.values()
        if any(get_close_matches(word, cues.split(), n=1, cutoff=0.78) for word in words)
    ]
