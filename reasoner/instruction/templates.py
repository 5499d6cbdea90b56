"""Idioms with gaps, such as `keep {1} away from {2} = never let {1} touch {2}`."""

from collections.abc import Iterator, Mapping

from reasoner.instruction.word_lists import Texts, english
from reasoner.instruction.words import Phrase, stem

LONGEST_GAP = 5  # words
_ENDS_A_GAP = frozenset(
    {"COMMA", "AND", "BUT", "THEN", "IF", "UNLESS", "UNTIL", "BEFORE", "AFTER", "BY", "SOON", "FIRST"}
)


def is_gap(text: str) -> bool:
    return text.startswith("{")


def matches(pattern: Texts, words: Phrase, gaps: Mapping[str, Phrase]) -> Iterator[tuple[int, Mapping[str, Phrase]]]:
    """Yield how many of some words a pattern takes from their start, and those in its gaps; the longest first."""
    if not pattern:
        yield 0, gaps
    elif is_gap(pattern[0]):
        ends = (at for at, word in enumerate(words) if not _ENDS_A_GAP.isdisjoint(english().classes_of([word])))
        for length in range(min(next(ends, len(words)), LONGEST_GAP), 0, -1):
            for rest, filled in matches(pattern[1:], words[length:], {**gaps, pattern[0]: words[:length]}):
                yield length + rest, filled
    elif words and _is_form_of(words[0].folded, pattern[0]):
        yield from ((1 + rest, filled) for rest, filled in matches(pattern[1:], words[1:], gaps))


def _is_form_of(typed: str, written: str) -> bool:
    """A word of a pattern stands for all its forms, unless it is a participle."""
    return typed == written or (stem(typed) == stem(written) and not written.endswith("ed"))
