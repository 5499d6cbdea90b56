"""The word lists: english.words, which every game shares, and a family's everyday.words. They have one format."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from kb.files import read_text
from reasoner.domain import Synonym
from reasoner.instruction.words import Phrase, stem

Texts = tuple[str, ...]

HARMING = frozenset({"DESTROY", "SEIZE"})  # the classes of verbs for what is done to somebody else's things


class English(NamedTuple):
    """The word list that every game shares. Its keys are in lower case, and have no "the"."""

    classes: dict[Texts, set[str]]  # by words, as they are written
    verbs: dict[Texts, set[str]]  # the same, with the first word as a stem
    rewrites: dict[Texts, str]
    templates: dict[Texts, str]  # the rewrites that have gaps
    alike: dict[str, list[str]]  # by stem: the nouns that people use for the same thing
    written: list[str]  # the first form of every entry of a class

    def classes_of(self, words: Phrase) -> set[str]:
        first, *rest = (word.folded for word in words)
        return self.classes.get((first, *rest), set()) | self.verbs.get((stem(first), *rest), set())


def spelt_out(entries: str) -> Iterator[Texts]:
    """Yield the words of every form of some entries.

    >>> [" ".join(words) for words in spelt_out("sail, go/set_off to? sea")]
    ['sail', 'go to sea', 'go sea', 'set off to sea', 'set off sea']
    """
    for entry in entries.split(", "):
        slots = (slot.rstrip("?").split("/") + [""] * slot.endswith("?") for slot in entry.split())
        yield from (tuple(" ".join(words).replace("_", " ").split()) for words in product(*slots))


def read_synonyms(file: Path) -> list[Synonym]:
    """Return the entries of a word list that have the form `words, words = meaning`."""
    return [Synonym(" ".join(said), (meaning,)) for said, meaning in _rewrites(read_text(file))]


def _rewrites(text: str) -> Iterator[tuple[Texts, str]]:
    for entries, meaning in re.findall(r"^([^#~A-Z\n].*) =(.*)", text, re.MULTILINE):
        yield from ((said, meaning.strip()) for said in spelt_out(entries))


@cache
def english() -> English:
    text = read_text(Path(__file__).with_name("english.words"))
    known = English({}, {}, {}, {}, {}, [])
    for said, meaning in _rewrites(text):
        (known.templates if "{1}" in said else known.rewrites)[said] = meaning
    for name, are_verbs, entries in re.findall(r"^([A-Z_]+)( verbs)?: (.*)", text, re.MULTILINE):
        known.written.extend(re.sub(r" ?\S+\?|/\S+", "", entries).replace("_", " ").split(", "))
        for first, *rest in spelt_out(entries):
            table = known.verbs if are_verbs else known.classes
            table.setdefault((stem(first) if are_verbs else first, *rest), set()).add(name)
    for line in re.findall(r"^~ (.*)", text, re.MULTILINE):
        for noun in (nouns := line.split(", ")):
            known.alike.setdefault(stem(noun), []).extend(other for other in nouns if other != noun)
    return known
