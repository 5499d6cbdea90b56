"""The parses of a sentence by english.lark, the plainest first.

Lark reads the grammar, and a memoized descent parses by it. Lark's own Earley parser takes 30 times as long, because a
word can be several terminals, and it cannot drop a phrase that means nothing in the game.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from heapq import nsmallest
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from lark import Tree
from lark.load_grammar import load_grammar

from kb.files import read_text
from reasoner.instruction.words import GLUE, Misreading, Phrase, Word

MAX_WORDS = 40
MOST_PARSES = 200  # of one rule over one run of words

# How roundabout each part makes a parse. The plainest has the fewest clauses, and the longest phrases.
_COSTS = {"terse": 8, "purpose": 6, "phrase": 4, "clause": 4, "thing": 0.5, "wanted": 0.5, "opening": 0.25}
_COSTS |= dict.fromkeys(("influence", "BEATS", "lack"), 3) | dict.fromkeys(("passive", "PRONOUN", "qualifier"), 2)
_COSTS |= dict.fromkeys(("scope", "subject", "extent", "verb", "PRESENT", "ONCE", "CAUSE", "PREFER"), 1)
_LEADING_VERBS = frozenset(
    {"MAKE", "LIMIT", "RAISE", "LOWER", "SET", "KEEP"}
)  # unlikely to begin a noun of several words
_ADJECTIVES = ("HIGH", "LOW", "MANY", "FEWER", "MATTERS", "GOOD", "BAD", "GOAL")
# A verb of several classes is of the first that makes sense.
_VERBS = ["ACT", "HASTEN", "KEEP", "HAVE", "MAKE", "GET", "USE", "RAISE", "LIMIT", "SET", "FREEZE", "BE", "FALL"]
_VERBS += ["LOWER", "DESTROY", "PROTECT", "LOSE"]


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
        return [node.words[0].number for node in self.walk() if node.name in ("NUMBER", "ONCE")]


Rules = dict[str, list[tuple[str, ...]]]  # by name: its alternatives. One whose name begins with "_" makes no node
Parse = tuple[float, tuple[Node, ...]]  # the cost, and the parts


def plainest_first(words: Phrase, could_mean: Callable[[Phrase], bool]) -> list[list[Node]]:
    """Return the parses in which every phrase could mean something, or else others. Equally plain ones go together."""
    if len(words) > MAX_WORDS:
        raise Misreading(f"a sentence has at most {MAX_WORDS} words", words)
    if not words:
        raise Misreading("there is no sentence here")
    for chart in (_Chart(words, could_mean), _Chart(words, lambda phrase: True)):
        if len(words) in chart.ends(("start",), 0):
            parses = chart.parses(("start",), 0, len(words))
            return [[parts[0] for _, parts in equals] for _, equals in groupby(parses, itemgetter(0))]
    if chart.reached == len(words):
        raise Misreading("the sentence stops short", words[-1:])
    raise Misreading(f'I cannot make sense of "{words[chart.reached].text}" at this place', [words[chart.reached]])


@cache
def _rules() -> Rules:
    """Return the grammar, with a rule for each of its groups, options and repetitions."""
    text = re.sub("//.*", "", read_text(Path(__file__).with_name("english.lark")))
    terminals = " ".join(set(re.findall(r"\b[A-Z][A-Z_]*\b", text)))
    rules: Rules = {}

    def symbol(tree: Tree, name: str = "") -> str:
        if tree.data == "value":
            return str(tree.children[0].name)  # type: ignore[union-attr]
        rules[name := name or f"_{len(rules)}"] = []
        if tree.data == "expr":
            inner, operator = symbol(tree.children[0]), str(tree.children[1])
            rules[name] = {"?": [(), (inner,)], "*": [(), (inner, name)], "+": [(inner,), (inner, name)]}[operator]
        else:
            rules[name] = [tuple(map(symbol, alternative.children)) for alternative in tree.children]
        return name

    grammar, _ = load_grammar(f"{text}\n%declare {terminals}\n", "english.lark", None, False)
    for name, _, tree, _ in grammar.rule_defs:
        symbol(tree, str(name))
    return rules


class _Chart:
    """What the grammar can make of each run of a sentence's words."""

    def __init__(self, words: Phrase, could_mean: Callable[[Phrase], bool]) -> None:
        self.words, self.could_mean, self.rules = tuple(words), could_mean, _rules()
        self.reached = 0  # the most words that any rule has taken
        self.ends, self.parses = cache(self._ends), cache(self._parses)

    def _ends(self, symbols: tuple[str, ...], start: int) -> set[int]:
        """Return where some symbols in a row can end."""
        if len(symbols) != 1:
            middles = self.ends(symbols[:1], start) if symbols else ()
            return {end for middle in middles for end in self.ends(symbols[1:], middle)} if symbols else {start}
        if symbols[0] in self.rules:
            ends = {end for alternative in self.rules[symbols[0]] for end in self.ends(alternative, start)}
            return {end for end in ends if self.could_mean(self.words[start:end])} if symbols == ("phrase",) else ends
        if start == len(self.words) or symbols[0] not in self.words[start].classes:
            return set()
        self.reached = max(self.reached, start + 1)
        return {start + 1}

    def _parses(self, symbols: tuple[str, ...], start: int, end: int) -> list[Parse]:
        """Return the plainest ways in which some symbols in a row take the words from `start` to `end`."""
        if end not in self.ends(symbols, start):
            return []
        if not symbols:
            return [(0.0, ())]
        name, rest, words = symbols[0], symbols[1:], self.words[start:end]
        found: Iterator[Parse]
        if rest:
            middles = (middle for middle in sorted(self.ends((name,), start)) if end in self.ends(rest, middle))
            found = (
                (cost + more, parts + others)
                for middle in middles
                for place, (cost, parts) in enumerate(self.parses((name,), start, middle), start=1)
                for more, others in self.parses(rest, middle, end)[: MOST_PARSES // place]
            )
        elif name in self.rules:
            found = (parse for alternative in self.rules[name] for parse in self.parses(alternative, start, end))
        else:
            found = iter([(0.0, ())])
        if not rest and not name.startswith("_"):
            found = ((cost + _cost(node), (node,)) for cost, parts in found for node in [Node(name, parts, words)])
        return nsmallest(MOST_PARSES, found, key=itemgetter(0))


def _cost(node: Node) -> float:
    """A word that can be either is a verb in a request ("never trade"), and a noun elsewhere ("focus on trade")."""
    cost, first = _COSTS.get(node.name, 0.0), node.words[0]
    if node.name == "verb":
        return cost + _VERBS.index(node.parts[0].name) / 64
    if node.name in _ADJECTIVES and "WORD" in first.classes:
        return 5  # the game's own "up" or "key"
    if node.name == "phrase" and (first.folded in GLUE or (node.words[1:] and first.classes & _LEADING_VERBS)):
        return cost + 3
    if node.name == "wanted" and node.has("verb"):
        return cost + (2 if node.has("things") else 4)
    return cost + (node.name == "request" and not node.has("verb"))
