"""Completing a sentence as it is typed."""

from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from reasoner.instruction.tagging import bare
from reasoner.instruction.tell import MAX_LENGTH, Reader, tidied
from reasoner.instruction.words import Misreading

MOST_SHOWN = 8
MOST_TRIED = 24
LONGEST_BEGINNING = 3  # words of a name that may have been typed already


class Completion(NamedTuple):
    understood: str  # what the text means as it stands; empty if it is not a sentence yet
    texts: list[str]  # the text with its last word finished, or one more; whole sentences come first


def completed(text: str, reader: Reader) -> Completion:
    """Return what a text means so far, and how it could go on. It changes nothing."""
    text, understood = text[:MAX_LENGTH].lstrip(), ""
    with suppress(Misreading):
        understood = reader.meaning(tidied(text)).understood if reader.works(tidied(text)) else ""
    words, vocabulary = text.split(" "), reader.lexicon.vocabulary()
    longer: dict[str, None] = {}
    for begun in range(min(LONGEST_BEGINNING, len(words)), 0, -1):
        beginning = " ".join(words[-begun:])
        for entry in vocabulary:
            if entry.casefold().startswith(beginning.casefold()) and len(entry) > len(beginning):
                longer[text[: len(text) - len(beginning)] + entry] = None
    # What the game has a phrase for comes first: "build Settlers" before "build Sailing".
    tried = sorted(longer, key=lambda each: not _ends_in_a_phrase(each, reader))[:MOST_TRIED]
    whole = list(islice(filter(reader.works, tried), MOST_SHOWN))
    partial = [each for each in tried if each not in whole] if words[-1] else []
    return Completion(understood, (whole + partial)[:MOST_SHOWN])


def _ends_in_a_phrase(text: str, reader: Reader) -> bool:
    words = bare(text)
    return any(reader.lexicon.could_mean(words[-length:]) for length in range(2, LONGEST_BEGINNING + 2))
