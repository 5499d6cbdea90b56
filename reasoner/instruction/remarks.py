"""Remarks, which give a reason or a feeling and ask for nothing: "because they are slow", "I am in a hurry".

They are the only content words that a sentence may leave unread, and the user is told of each.
"""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from reasoner.instruction.requests import Noun
from reasoner.instruction.words import Phrase, Word

_REASONS = ("because", "since", "as", "cause")
_SPEAKERS = ("i", "we", "you", "they", "it", "that", "those", "these", "this", "he", "there")
_DEMANDING = frozenset(
    {"WANT", "LET", "STOP", "AVOID", "ONLY", "FORBIDDEN", "ALLOWED", "MAY", "GOAL", "ENOUGH", "EXCEPT"}
)
_QUALIFYING = frozenset(
    {"NUMBER", "IF", "UNLESS", "UNTIL", "BEFORE", "AFTER", "EARLY", "LATE", "FIRST", "SOON", "INSTEAD"}
)


def without_remarks(words: Phrase) -> Iterator[tuple[Phrase, list[Phrase]]]:
    """Yield a sentence whole; then, if it has remarks beside something else, the rest of it with those."""
    yield words, []
    parts: list[list[Word]] = [[]]
    for word in words:
        if parts[-1][1:] and ("COMMA" in word.classes or word.folded in (*_REASONS, "so")):
            parts.append([])
        parts[-1].append(word)
    remarks = [_unjoined(part) for part in parts if is_remark(part)]
    kept = [word for part in parts if not is_remark(part) for word in part]
    if remarks and kept:
        yield _unjoined(kept), remarks


def is_remark(words: Phrase) -> bool:
    """Tell whether some words only say how things are, with nothing that could narrow or add to a request."""
    words = _unjoined(words)
    is_reason = bool(words) and words[0].folded in _REASONS
    rest = words[is_reason:]
    subject = list(takewhile(lambda word: "IS" not in word.classes, rest))
    is_described = 0 < len(subject) < len(rest) and not rest[len(subject)].folded.startswith("be")
    is_described &= all("WORD" in word.classes and "ACT" not in word.classes for word in subject)
    is_spoken = bool(rest[1:]) and rest[0].folded in _SPEAKERS
    if is_spoken and not is_reason:  # "they cost too much" is a remark, and "you go left" is none
        is_spoken = rest[0].folded not in ("we", "you") or "IS" in rest[1].classes
    modals = [word for word in rest if "MUST" in word.classes and word.folded in ("should", "must", "have to", "ought")]
    places = [one for one, after in pairwise(rest) if one.folded in ("in", "for", "on") and "WORD" in after.classes]
    barred = _QUALIFYING | (frozenset({"ONLY", "EXCEPT"}) if is_reason else _DEMANDING)
    is_harmless = not (modals or (places and not is_reason)) and all(word.classes.isdisjoint(barred) for word in rest)
    return (is_described or is_spoken or (is_reason and words[0].folded == "because")) and is_harmless


def topic_of(remark: Phrase) -> tuple[Noun, ...]:
    """Return the "rats" of "rats are scary", which a later "them" stands for."""
    subject = list(takewhile(lambda word: "WORD" in word.classes and "IS" not in word.classes, remark))
    return (Noun(subject),) if subject else ()


def _unjoined(words: Phrase) -> Phrase:
    while words and not words[0].classes.isdisjoint(("COMMA", "SO", "AND", "BUT")):
        words = words[1:]
    return words
