"""Splitting a sentence into words, and telling what each can be: English of some class, a number, or the game's own."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from kb.files import read_text
from reasoner.domain import Synonym

Stems = tuple[str, ...]

LONGEST = 8  # words in one entry of a word list
GLUE = frozenset(
    ["a", "an", "at", "be", "by", "for", "in", "of", "on", "the", "to"]
)  # a term's words that may go unsaid

_WORD = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+\.\d+|[^\W_]+(?:['’][^\W\d_]+)?|[<>]=|[^\s\"“”'‘’()_?]")
_CONTRACTED = {"can't": "cannot", "won't": "will not", "let's": "let us", "it's": "it is", "there's": "there is"}
_CONTRACTED |= {"dont": "do not", "doesnt": "does not", "&": "and", "twice": "2 times", "thrice": "3 times"}
_SUFFIXES = {"n't": " not", "'re": " are", "'m": " am", "'ve": " have", "'d": " would", "'ll": " will", "'s": ""}
_IRREGULAR = {
    "be": "is are am was were been being",
    "have": "has had having",
    "win": "wins won winning",
    "lose": "lost",
    "build": "built",
    "get": "got gotten getting",
    "go": "goes going gone went",
    "use": "uses used using",
    "know": "known knew",
    "make": "made",
    "hold": "held",
    "keep": "kept",
    "take": "took taken",
    "fall": "fell fallen",
    "grow": "grew grown",
    "catch": "caught",
    "buy": "bought buys buying",
    "die": "dies died dying",
    "eat": "eaten ate",
    "shoot": "shot",
    "edifice": "buildings",  # so that the noun is not taken for the verb
}
_BASE = {form: base for base, forms in _IRREGULAR.items() for form in forms.split()}
_ENDING = re.compile(r"(?<=..)(?:ie[sd]?|iness|ys?|ying)$|(?<=...)(?:ions?|ings?|ness|ed|es|e|(?<!s)s)$")
_DOUBLED = re.compile(r"([bgmnpt])\1$")
_REASONS = {(mark, *words.split()) for mark in ",-—" for words in ("they are", "it is", "that is", "those are")}
_QUALIFYING = {",", "after", "and", "before", "but", "except", "if", "instead", "not", "only", "so", "then", "unless"}
_QUALIFYING |= {"until", "when"}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: float(n) for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen twenty".split())}
_NUMBERS |= {word: 30.0 + 10 * n for n, word in enumerate(["thirty", "forty", "fifty", "sixty", "seventy", "eighty"])}
_NUMBERS |= {"ninety": 90.0, "half": 0.5}


class Misreading(Exception):
    """Why the words from `start` to `end` of a sentence cannot be understood, and other words to try there."""

    def __init__(self, cause: str, words: Sequence["Word"] = (), instead: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.cause, self.instead = cause, instead
        self.start, self.end = (words[0].start, words[-1].end) if words else (0, 0)


class TwoReadings(Misreading):
    """The plainest parse could mean two things, so no other is tried."""


class Word(NamedTuple):
    """One word of a sentence, or several that go together, such as "at least"."""

    text: str
    start: int  # where it was typed, or the words that it is read in the place of
    end: int
    classes: frozenset[str] = frozenset()  # the terminals of the grammar that it can be
    is_mine: bool = False  # "my" or the like stood before it

    @property
    def number(self) -> float:
        return _number(self.text) or 0.0


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """Return a word without its ending.

    >>> stem("loading") == stem("loads"), stem("shipped") == stem("ship")
    (True, True)
    """
    word = word.casefold()
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _BASE.get(word) or re.sub("men$", "man", word)))


@lru_cache(maxsize=2**16)
def stems(text: str) -> Stems:
    return tuple(stem(word.text) for word in split(text))


def split(text: str) -> list[Word]:
    """Return the words, numbers and marks of a text, with contractions written out."""
    words = []
    for match in _WORD.finditer(re.sub(r"(?<=[^\W\d])[-.](?=[^\W\d]|\s)|(?<=\d)-(?=[^\W\d])", " ", text)):
        folded = match[0].casefold().replace("’", "'")
        suffix = next((suffix for suffix in _SUFFIXES if folded.endswith(suffix)), "")
        written = _CONTRACTED.get(folded) or (folded.removesuffix(suffix) + _SUFFIXES[suffix] if suffix else match[0])
        words += [Word(part, *match.span()) for part in written.split()]
    return words


def read_synonyms(file: Path) -> list[Synonym]:
    """Return the entries of a word list that have the form `words, words = meaning`."""
    entries = (line.rpartition(" =") for line in read_text(file).splitlines() if re.match(r"[^#A-Z].* =( |$)", line))
    return [Synonym(said, (meaning.strip(),)) for sayings, _, meaning in entries for said in sayings.split(", ")]


class English(NamedTuple):
    """The word list that every game shares."""

    classes: dict[tuple[str, ...], set[str]]  # by words, as they are written
    verbs: dict[Stems, set[str]]  # by stems
    rewrites: dict[tuple[str, ...], str]
    written: list[str]  # every entry of a class

    def classes_of(self, words: Sequence[Word]) -> set[str]:
        texts = _texts(words)
        return self.classes.get(texts, set()) | self.verbs.get((stem(texts[0]), *texts[1:]), set())


@cache
def english() -> English:
    file = Path(__file__).with_name("english.words")
    known = English({}, {}, {_texts(bare(each.said)): each.means[0] for each in read_synonyms(file)}, [])
    for name, are_verbs, entries in re.findall(r"^([A-Z_]+)( verbs)?: (.*)", read_text(file), re.MULTILINE):
        known.written.extend(entries.split(", "))
        for first, *rest in ([word for word in entry.split() if word != "the"] for entry in entries.split(", ")):
            table = known.verbs if are_verbs else known.classes
            table.setdefault((stem(first) if are_verbs else first, *rest), set()).add(name)
    return known


class GameWords(NamedTuple):
    """What a game adds to English."""

    own: Container[str]  # the stems of its words
    names: Container[Stems]  # which are never taken apart
    spellings: Container[str]  # its names and everyday words in lower case, which are not reworded when written so
    idioms: Mapping[Stems, str]  # what to read in the place of other everyday words, as written and as stems


def classified(sentence: str, game: GameWords) -> list[Word]:
    """Return a sentence's words with their classes. The longest entry wins, and among equals the game's own."""
    words = bare(sentence, game.names)
    for _ in range(2):  # what replaces an idiom can form another with its neighbours
        words = list(_reworded(words, game))
    words = _with_antecedents(list(_grouped(_without_asides(words), game)))
    for word in words:
        if not word.classes:
            typed = sentence[word.start : word.end]
            if word.text.casefold() not in typed.casefold():  # the word stands in for an idiom
                raise Misreading(f'"{typed}" is not something that this game has', [word])
            raise Misreading(f'"{word.text}" is not a word that I know here', [word])
    return words


def bare(text: str, names: Container[Stems] = ()) -> list[Word]:
    """Return the words of a text without "the" and "my", unless a name has them. "My" leaves its mark on the next."""
    words, kept, is_mine = split(text), [], False
    for at, word in enumerate(words):
        folded = word.text.casefold()
        is_named = word.text.istitle() and at and any(stemmed(span) in names for span in _spans(words, at))
        if is_named or folded not in ("the", "my", "our", "your", "its"):
            kept.append(word._replace(is_mine=is_mine))
        is_mine = folded in ("my", "our", "your", "its") or (is_mine and folded == "own")
    return kept


def stemmed(words: Iterable[Word]) -> Stems:
    return tuple(stem(word.text) for word in words)


def _texts(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple(word.text.casefold() for word in words)


def _spans(words: Sequence[Word], at: int) -> Iterator[Sequence[Word]]:
    """Yield the runs of words that begin at a position, the longest first."""
    return (words[at : at + length] for length in range(min(LONGEST, len(words) - at), 0, -1))


def _reworded(words: Sequence[Word], game: GameWords) -> Iterator[Word]:
    """Yield the words, with those that a word list has others for replaced."""
    at, general = 0, english()
    while at < len(words):
        for span in _spans(words, at):
            other = game.idioms.get(_texts(span), game.idioms.get(stemmed(span), general.rewrites.get(_texts(span))))
            written, end = " ".join(_texts(span)), at + len(span)
            overlapping = (
                name for inner in range(at + 1, end) for name in _spans(words, inner) if inner + len(name) > end
            )
            if other is not None and any(stemmed(name) in game.names for name in overlapping):
                continue  # it would cut a name in two
            if written in game.spellings or (stemmed(span) in game.names and (other is None or written.endswith("s"))):
                yield from span
            elif other is not None:
                replaced, is_inflected = [word.text for word in bare(other)], _texts(span) not in game.idioms
                if is_inflected and stemmed(span) in game.idioms and span[0].text.endswith("ing") and replaced:
                    is_verb = (stem(replaced[0]) in game.own or (stem(replaced[0]),) in general.verbs) and stems(
                        replaced[0]
                    ) not in game.names
                    replaced[0] += "ing" * (
                        is_verb and stem(replaced[0] + "ing") == stem(replaced[0])
                    )  # it stays a gerund
                yield from (Word(text, span[0].start, span[-1].end) for text in replaced)
            elif len(span) == 1 or general.classes_of(span):
                yield from span
            else:
                continue
            at += len(span)
            break


def _without_asides(words: Sequence[Word]) -> list[Word]:
    """Return the words without stray commas, and without a closing reason ("because …") that qualifies nothing."""
    texts = _texts(words)
    for at in range(1, len(words)):
        is_reason = texts[at] == "because" or texts[at : at + 3] in _REASONS
        if is_reason and _QUALIFYING.isdisjoint(texts[at + 1 :]) and not any(map(_number, texts[at:])):
            words = words[:at]
            break
    ends = (*texts[1:], ",")
    words = [
        word
        for word, after in zip(words, ends, strict=False)
        if (word.text.casefold(), after) not in (("too", ","), ("around", ","), ("there", ","))
    ]
    kept = [
        word for word, after in zip(words, (*_texts(words)[1:], ","), strict=False) if (word.text, after) != (",", ",")
    ]
    return kept[1:] if _texts(kept[:1]) == (",",) else kept


def _with_antecedents(words: Sequence[Word]) -> list[Word]:
    """Return the words with "them" or "it" replaced by what an earlier clause names, if it names only one thing."""
    found: list[Word] = []
    for before, word in zip([None, *words], words, strict=False):
        is_object = (
            before is not None and "PRONOUN" in word.classes and before.classes.isdisjoint(("COMMA", "AND", "IF"))
        )
        runs = groupby(found[:-1], key=lambda each: each.classes == {"WORD"})
        nouns = [list(run) for is_noun, run in runs if is_noun] if is_object else []
        nouns = [noun for noun in nouns if noun[-1] is not found[-2]]  # that is its own verb
        found += [each._replace(start=word.start, end=word.end) for each in nouns[0]] if len(nouns) == 1 else [word]
    return found


def _grouped(words: Sequence[Word], game: GameWords) -> Iterator[Word]:
    at, general = 0, english()
    while at < len(words):
        spans = _spans(words, at)
        span = next(one for one in spans if len(one) == 1 or stemmed(one) in game.names or general.classes_of(one))
        text = " ".join(word.text for word in span)
        classes = general.classes_of(span) | ({"NUMBER"} if _number(text) is not None else set())
        if all(each in game.own for each in stemmed(span)):
            classes = classes | {"WORD"}
        yield Word(text, span[0].start, span[-1].end, frozenset(classes), span[0].is_mine)
        at += len(span)


def _number(text: str) -> float | None:
    if digits := re.fullmatch(r"([0-9][0-9,]{0,14}(?:\.[0-9]{1,12})?)(k?)", text.casefold()):
        return float(digits[1].replace(",", "")) * (1000 if digits[2] else 1)
    return _NUMBERS.get(text.casefold())
