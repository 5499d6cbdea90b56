"""Splitting a sentence into words, and reducing each to its stem."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Stems = tuple[str, ...]
Form = Literal["", "s", "ing", "ed"]

# The words of a term that may go unsaid.
GLUE = frozenset(["a", "an", "at", "be", "by", "for", "in", "of", "on", "the", "to"])

_WORD = re.compile(
    r"(?<!\S)-\d+|\d{1,3}(?:,\d{3})+(?!\d)|\d+\.\d+k?|[^\W_]+(?:['’][^\W\d_]+)?|[<>]=|[^\s\"“”'‘’()_?!*]"
)
_HYPHEN_OR_STOP = re.compile(r"(?<=[^\W\d])[-.](?=[^\W_]|\s)|(?<=\d)-(?=[^\W\d])")
_SHORT = {"can't": "can not", "cant": "can not", "cannot": "can not", "won't": "will not", "wont": "will not"}
_SHORT |= {"let's": "let us", "lets": "let us", "&": "and", "twice": "2 times", "thrice": "3 times", "im": "i am"}
_SHORT |= {"u": "you", "ur": "your", "youre": "you are", "theyre": "they are", "id": "i would", "thru": "through"}
_SHORT |= {"wanna": "want to", "gonna": "going to", "gotta": "have to", "gimme": "give me", "em": "them"}
_SHORT |= {"b4": "before", "cuz": "because", "bc": "because", "coz": "because", "til": "until", "lotsa": "lots of"}
_SHORT |= {f"{word}{mark}s": f"{word} is" for word in ("that", "there", "what") for mark in ("'", "")}
_SHORT |= {f"{verb}nt": f"{verb} not" for verb in ("do", "does", "did", "is", "are", "should", "must", "would")}
_SHORT |= {"it's": "it is", "he's": "he is"}
_SUFFIXES = {"n't": " not", "'re": " are", "'m": " am", "'ve": " have", "'d": " would", "'ll": " will", "'s": ""}
_PARTICIPLES = {
    "win": "won",
    "lose": "lost",
    "build": "built",
    "get": "got gotten",
    "go": "gone went",
    "know": "known knew",
    "make": "made",
    "hold": "held",
    "keep": "kept",
    "take": "took taken",
    "fall": "fell fallen",
    "grow": "grew grown",
    "catch": "caught",
    "buy": "bought",
    "eat": "eaten ate",
    "fight": "fought",
    "spend": "spent",
    "slay": "slain",
    "dig": "dug",
    "sell": "sold",
    "drive": "driven drove",
}
_PAST = {form: base for base, forms in _PARTICIPLES.items() for form in forms.split()}
_OTHER_FORMS = {
    "be": "is are am was were been being",
    "have": "has had having",
    "go": "goes going",
    "use": "uses used using",
    "buy": "buys buying",
    "die": "dies died dying",
    "try": "tries tried trying",
    "loaf": "loaves",
    "edifice": "buildings",  # so that the noun is not taken for the verb
}
_BASE = _PAST | {form: base for base, forms in _OTHER_FORMS.items() for form in forms.split()}
_ENDING = re.compile(r"(?<=..)(?:ie[sd]?|iness|ys?|ying|yed)$|(?<=...)(?:ions?|ings?|ness|ed|es|e|(?<!s)s)$")
_DOUBLED = re.compile(r"([bgmnpt])\1$")
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: float(n) for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen twenty".split())}
_NUMBERS |= {word: 30.0 + 10 * n for n, word in enumerate(["thirty", "forty", "fifty", "sixty", "seventy", "eighty"])}
_NUMBERS |= {"ninety": 90.0, "dozen": 12.0, "hundred": 100.0, "thousand": 1000.0}
ORDINALS = {"once": 1.0, "second": 2.0, "2nd": 2.0, "third": 3.0, "3rd": 3.0, "fourth": 4.0, "fifth": 5.0}


class Word(NamedTuple):
    """One word of a sentence, or several that go together, such as "at least"."""

    text: str
    start: int  # where it was typed, or the words that it is read in the place of
    end: int
    form: Form = ""  # the ending that it was typed with
    classes: frozenset[str] = frozenset()  # the terminals of the grammar that it can be
    marks: frozenset[str] = frozenset()  # "my" or "total", if such a word stood beside it

    @property
    def folded(self) -> str:
        return self.text.casefold()

    @property
    def number(self) -> float:
        return number_of(self.text) or ORDINALS.get(self.folded, 0.0)


Phrase = Sequence[Word]


class Misreading(Exception):
    """Why the words from `start` to `end` of a sentence cannot be understood, and other words to try there."""

    def __init__(self, cause: str, words: Phrase = (), instead: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.cause, self.instead = cause, instead
        self.start, self.end = min((w.start for w in words), default=0), max((w.end for w in words), default=0)


class Misparse(Misreading):
    """The words do not go together in this way. If another parse fails too, its cause tells the user more."""


class Refusal(Misreading):
    """The plainest parse could mean two things, or asks for what cannot be, so no other is tried."""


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
    return stemmed(split(text))


def stemmed(words: Iterable[Word]) -> Stems:
    return tuple(stem(part) for word in words for part in word.text.split())


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def form_of(word: str) -> Form:
    """
    >>> [form_of(word) for word in ("oarsmen", "rowing", "built", "speed", "mass")]
    ['s', 'ing', 'ed', '', '']
    """
    if word in _PAST or re.search(r"\w[^e]ed$", word):
        return "ed"
    return "ing" if re.search(r"[aeiouy]\w*ing$", word) else "s" if re.search(r"[^su]s$|men$", word) else ""


def split(text: str) -> list[Word]:
    """Return the words, numbers and marks of a text, with contractions written out."""
    words = []
    for match in _WORD.finditer(_HYPHEN_OR_STOP.sub(" ", text)):
        folded = match[0].casefold().replace("’", "'")
        suffix = next((suffix for suffix in _SUFFIXES if folded.endswith(suffix)), "") if "'" in folded else ""
        written = _SHORT.get(folded) or (folded.removesuffix(suffix) + _SUFFIXES[suffix] if suffix else match[0])
        words += [Word(part, *match.span(), form_of(part.casefold())) for part in written.split()]
    return words


def number_of(text: str) -> float | None:
    """Return the value of a number in digits or in words.

    >>> number_of("1.5k"), number_of("two hundred fifty"), number_of("two three")
    (1500.0, 250.0, None)
    """
    total, room = 0.0, float("inf")  # what a further word may add
    for place, word in enumerate(text.casefold().split()):
        digits = re.fullmatch(r"([0-9][0-9,]{0,14}(?:\.[0-9]{1,12})?)(k?)", word)
        value = float(digits[1].replace(",", "")) * (1000 if digits[2] else 1) if digits else _NUMBERS.get(word)
        if value and place and word in ("dozen", "hundred", "thousand"):
            total, room = total * value, value
        elif value is None or value >= room or (digits and place):
            return None
        else:
            total, room = total + value, 10 if value >= 20 and not digits else 0
    return total
