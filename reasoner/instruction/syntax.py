"""The parses of a sentence, by english.lark."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedEOF

from kb.files import read_text
from reasoner.instruction.words import Misreading, Word

MAX_WORDS = 40
MAX_PARSES = 20_000


class Node(NamedTuple):
    """A part of a parse: a rule of the grammar with its parts, or a terminal with its word."""

    name: str
    parts: tuple["Node", ...]
    words: tuple[Word, ...]

    def all(self, *names: str) -> list["Node"]:
        return [part for part in self.parts if part.name in names]

    def one(self, *names: str) -> "Node | None":
        return next((part for part in self.parts if part.name in names), None)

    def has(self, *names: str) -> bool:
        return self.one(*names) is not None

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def numbers(self) -> list[float]:
        return [node.words[0].number for node in self.walk() if node.name == "NUMBER"]


@cache
def _parser() -> Lark:
    """Return the parser. It gets each word as the list of its classes, so that a word can be several terminals."""
    grammar = re.sub("//.*", "", read_text(Path(__file__).with_name("english.lark")))
    terminals = (rf"{name}: /<[^>]*\b{name}\b[^>]*>/" for name in sorted(set(re.findall(r"\b[A-Z_]+\b", grammar))))
    return Lark("\n".join([grammar, *terminals]), ambiguity="explicit", maybe_placeholders=False, ordered_sets=False)


def parses(words: Sequence[Word], could_mean: Callable[[Sequence[Word]], bool]) -> list[Node]:
    """Return the parses in which every phrase could mean something, or failing that some other."""
    if len(words) > MAX_WORDS:
        raise Misreading(f"a sentence has at most {MAX_WORDS} words", words)
    if not words:
        raise Misreading("there is no sentence here")
    cells = [f"<{' '.join(word.classes)}>" for word in words]
    by_offset = dict(zip(accumulate(map(len, cells), initial=0), words, strict=False))
    try:
        forest = _parser().parse("".join(cells))
    except UnexpectedCharacters as error:
        word = by_offset[error.pos_in_stream or 0]
        raise Misreading(f'I cannot make sense of "{word.text}" at this place', [word]) from None
    except UnexpectedEOF:
        raise Misreading("the sentence stops short", words[-1:]) from None

    def unpacked(tree: Tree | Token, keep: Callable[[Sequence[Word]], bool], done: dict[int, list[Node]]) -> list[Node]:
        if isinstance(tree, Token):
            return [Node(tree.type, (), (by_offset[tree.start_pos or 0],))]
        if id(tree) not in done:
            choices = [unpacked(child, keep, done) for child in tree.children]
            nodes: dict[Node, None] = {}
            for parts in [()] if tree.data == "_ambig" else product(*choices):
                nodes[Node(str(tree.data), parts, tuple(word for part in parts for word in part.words))] = None
                if len(nodes) > MAX_PARSES:
                    raise Misreading("this can be read in too many ways; split it into shorter sentences", words)
            found = dict.fromkeys(node for choice in choices for node in choice) if tree.data == "_ambig" else nodes
            done[id(tree)] = [node for node in found if node.name != "phrase" or keep(node.words)]
        return done[id(tree)]

    return unpacked(forest, could_mean, {}) or unpacked(forest, lambda words: True, {})
