"""Telling what each word of a sentence can be: English of some class, a number, or the game's own."""

import re
from collections.abc import Container, Iterator, Mapping
from itertools import dropwhile
from typing import NamedTuple

from reasoner.instruction.templates import is_gap, matches
from reasoner.instruction.word_lists import HARMING, Texts, english
from reasoner.instruction.words import Misreading, Phrase, Stems, Word, number_of, split, stem, stemmed, text_of

LONGEST = 8  # words in one entry of a word list
MOST_LITERAL = 4  # idioms of one sentence that are also tried word for word

_MARKS = dict.fromkeys(("my", "our", "your", "its", "own"), "my") | {"the": ""}
_MARKS |= dict.fromkeys(("total", "overall", "altogether", "combined"), "total")
# The entries of these classes mean what their words do, so they may be taken apart: "matters more than".
_SEPARABLE = {"OVER", "UNDER", "OR_MORE", "OR_LESS", "FIRST", "MORE", "MANY", "MATTERS", "PRESENT", "GOOD", "MUST"}
_SEPARABLE |= {"ANY", "THEN", "HIGH", "ALL", "RAISES", "AND", "SO_THAT", "BEATS", "PER_TURN", "LIKE", "ALONE"}
_SEPARABLE |= {"WANT"}
_CONDITIONAL = ("if", "when", "whenever", "where", "wherever", "as", "once")
_OPENERS = ("so", "and", "but")
_PARTICLES = ("up", "down", "out", "off", "back", "away")
_UTMOST = [(*start.split(),) for start in ("as possible", "as you can", "as we can", "as you possibly can")]


class GameWords(NamedTuple):
    """What a game adds to English."""

    own: Container[str]  # the stems of its words
    verbs: Container[str]  # those that an action or an event begins with
    names: Container[Stems]  # which are never taken apart
    spellings: Container[str]  # its names and everyday words in lower case, which are not reworded when written so
    idioms: Mapping[Texts, str]  # what to read in the place of other everyday words, as written and as stems
    templates: Mapping[Texts, str]  # the same, for those that have gaps


def wordings(sentence: str, game: GameWords) -> Iterator[list[Word]]:
    """Yield a sentence's words with their classes; then again, with one of the game's idioms taken word for word.

    The longest entry of a word list wins, and among equals the game's own. An unknown word has no class.
    """
    words = _without_utmost(bare(sentence, game.names))
    tagger = _Tagger(game)
    yield tagger.tagged(words)
    for literal in tagger.idioms_met[:MOST_LITERAL]:
        yield _Tagger(game, literal).tagged(words)


def check_known(words: Phrase, sentence: str) -> None:
    for word in words:
        if not word.classes:
            typed = sentence[word.start : word.end]
            if word.folded not in typed.casefold():  # the word stands in for an idiom
                raise Misreading(f'"{typed}" is not something that this game has', [word])
            raise Misreading(f'"{word.text}" is not a word that I know here', [word])


def bare(text: str, names: Container[Stems] = ()) -> list[Word]:
    """Return the words of a text without "the", "my" and "total", unless a name has them. They mark a neighbour."""
    words = split(text)
    kept: list[Word] = []
    marks: set[str] = set()
    for at, word in enumerate(words):
        mark = _MARKS.get(word.folded)
        may_be_named = mark == "total" or (mark == "" and word.text.istitle() and at)
        if mark is None or (may_be_named and any(stemmed(span) in names for span in _spans(words, at))):
            kept.append(word._replace(marks=frozenset(marks)))
            marks = set()
        elif mark == "total" and kept and kept[-1].folded == "in":
            marks = {mark, *kept.pop().marks}
        elif mark:
            marks.add(mark)
    return [*kept[:-1], *(last._replace(marks=last.marks | marks) for last in kept[-1:])]


def _texts(words: Phrase) -> Texts:
    return tuple(word.folded for word in words)


def _spans(words: Phrase, at: int) -> Iterator[Phrase]:
    """Yield the runs of words that begin at a position, the longest first."""
    return (words[at : at + length] for length in range(min(LONGEST, len(words) - at), 0, -1))


def _without_utmost(words: list[Word]) -> list[Word]:
    """Read "as much ore as you can" as "much ore", and "as early as possible" as "soon"."""
    texts = _texts(words)
    for at, ending in ((at, ending) for at in range(len(words)) for ending in _UTMOST):
        if texts[at : at + len(ending)] == ending and "as" in texts[:at]:
            start = at - 1 - texts[:at][::-1].index("as")
            inner = [word._replace(text="soon") if word.folded == "early" else word for word in words[start + 1 : at]]
            return _without_utmost([*words[:start], *inner, *words[at + len(ending) :]])
    return words


class _Tagger:
    def __init__(self, game: GameWords, literal: tuple[int, int] | None = None) -> None:
        self.game, self.english, self.literal = game, english(), literal
        self.idioms_met: list[tuple[int, int]] = []  # where they start and end

    def tagged(self, words: list[Word]) -> list[Word]:
        words = list(self._reworded(words, only_idle=True))
        self.idioms_met.clear()
        words = list(self._filled(words))
        for _ in range(3):  # what replaces an idiom can form another with its neighbours
            words = self._with_particles(list(self._reworded(words)))
        words = [word for word in self._grouped(words) if "CLOSING" not in word.classes]
        following = (*_texts(words)[1:], ",")
        words = [word for word, after in zip(words, following, strict=False) if not word.text == after == ","]
        return list(dropwhile(lambda word: word.folded in _OPENERS or "COMMA" in word.classes, words))

    def _filled(self, words: Phrase) -> Iterator[Word]:
        """Yield the words, with each idiom that has gaps replaced."""
        at, templates = 0, [*self.game.templates.items(), *self.english.templates.items()]
        while at < len(words):
            found = ((*match, other) for pattern, other in templates for match in matches(pattern, words[at:], {}))
            length, gaps, other = next(found, (1, {}, ""))
            span = words[at : at + length]
            place = span[0].start, span[-1].end
            if not gaps or place == self.literal or stemmed(span) in self.game.idioms:
                length, span = 1, span[:1]
            else:
                self.idioms_met.append(place)
                runs = enumerate(filter(None, re.split(r" ?(\{\d\}) ?", other)))
                parts = (
                    gaps[run] if is_gap(run) else _in_place_of(_cited(span, not order), run) for order, run in runs
                )
                span = [word for part in parts for word in part]
            yield from span
            at += length

    def _reworded(self, words: Phrase, only_idle: bool = False) -> Iterator[Word]:
        """Yield the words, with those that a word list has others for replaced."""
        at = 0
        while at < len(words):
            span, other = next(found for span in _spans(words, at) if (found := self._entry(words, at, span)))
            yield from span if other is None or (only_idle and (other or span[1:])) else _in_place_of(span, other)
            at += len(span)

    def _entry(self, words: Phrase, at: int, span: Phrase) -> tuple[Phrase, str | None] | None:
        """Return a run of words if it goes together, with what to read in its place."""
        game, texts, roots, end = self.game, _texts(span), stemmed(span), at + len(span)
        place = span[0].start, span[-1].end
        idiom = None if place == self.literal else game.idioms.get(texts, game.idioms.get(roots))
        other = self.english.rewrites.get(texts) if idiom is None else idiom
        if " ".join(texts) in game.spellings or (roots in game.names and (other is None or span[-1].form == "s")):
            return span, None
        if other is None:
            if len(span) > 1:
                return (span, None) if self.english.classes_of(span) else None
            return span, None if roots[0] in game.own or self.english.classes_of(span) else self._namesake(roots[0])
        longer = (name for inner in range(at + 1, end) for name in _spans(words, inner) if inner + len(name) > end)
        if any(stemmed(name) in game.names for name in longer):
            return None  # it would cut a name in two
        if self.english.classes_of(span[:1]) & HARMING and any("my" in word.marks for word in span[1:]):
            return None  # an idiom of harm is about somebody else's things
        if not other and texts[0] in _CONDITIONAL and "only" in _texts(words[:at]):
            return None  # without its condition, "only sail if needed" would forbid all else
        if idiom is not None and place not in self.idioms_met:
            self.idioms_met.append(place)
        return span, other

    def _namesake(self, root: str) -> str | None:
        """Return the game's word for a thing, if it has exactly one of those that people use for it."""
        alike = self.english.alike.get(root, ())
        known = [noun for noun in alike if noun in self.game.spellings]
        known = known or [noun for noun in alike if (stem(noun),) in self.game.names]
        return known[0] if len(known) == 1 else None

    def _with_particles(self, words: list[Word]) -> list[Word]:
        """Read "hunt the rats down" as "hunt down the rats"."""
        for at, particle in enumerate(words):
            is_free = (
                particle.folded in _PARTICLES
                and stem(words[at - 1].text) not in self.game.verbs
                and all(
                    len(span) == 1
                    or not (stemmed(span) in self.game.names or self.english.classes_of(span) - {"MOST", "UNTIL"})
                    for start in range(max(at - 1, 0), at + 1)
                    for span in _spans(words, start)
                    if start + len(span) > at
                )
            )
            for start in range(at - 2, max(at - 6, -1), -1) if is_free else ():
                if self.english.classes_of([words[start], particle]):
                    return [*words[: start + 1], particle, *words[start + 1 : at], *words[at + 1 :]]
                if words[start + 1].folded in (",", "and", "or", "to") or words[start + 1].form == "ing":
                    break
        return words

    def _grouped(self, words: Phrase) -> Iterator[Word]:
        at = 0
        while at < len(words):
            spans = ((span, self._classes(span)) for span in _spans(words, at))
            spans = (
                (span, classes) for span, classes in spans if not self._cuts_a_bound(words, at + len(span) - 1, span)
            )
            ends = [len(words), *(place for place, word in enumerate(words) if word.folded in (",", "and", "but"))]
            spans = ((span, classes if at + len(span) in ends else classes - {"CLOSING"}) for span, classes in spans)
            span, classes = next((span, classes) for span, classes in spans if classes or len(span) == 1)
            form = span[-1].form if stemmed(span) in self.game.names else span[0].form
            marks = frozenset(mark for word in span for mark in word.marks)
            yield Word(text_of(span), span[0].start, span[-1].end, form, frozenset(classes), marks)
            at += len(span)

    def _cuts_a_bound(self, words: Phrase, last: int, span: Phrase) -> bool:
        """Tell whether the last word of "shoot at" belongs to the "at most" that follows."""
        longer = (other for other in _spans(words, last) if span[1:] and other[1:])
        return any(
            not self.english.classes_of(other).isdisjoint(("LEAST", "MOST", "WITHIN", "EARLY", "LATE", "SOON"))
            for other in longer
        )

    def _classes(self, span: Phrase) -> set[str]:
        roots, classes, place = stemmed(span), self.english.classes_of(span), (span[0].start, span[-1].end)
        if span[1:] and not classes.isdisjoint(_SEPARABLE):
            if place == self.literal:
                return set()
            self.idioms_met.append(place)
        if number_of(text_of(span)) is not None:
            classes = classes | {"NUMBER"}
        if (classes or len(span) == 1 or roots in self.game.names) and all(root in self.game.own for root in roots):
            classes = classes | ({"WORD", "ACT"} if roots[0] in self.game.verbs else {"WORD"})
        return classes


def _cited(span: Phrase, is_verb: bool) -> list[Word]:
    """Return one word at the place of a whole idiom. It has the idiom's ending if it stands for its verb."""
    return [Word("", span[0].start, span[-1].end, span[0].form if is_verb else "")]


def _in_place_of(span: Phrase, other: str) -> list[Word]:
    """Return other words at the place of some, with their marks, and the ending of their verb or their noun."""
    words = [word._replace(start=span[0].start, end=span[-1].end) for word in bare(other)]
    if words:
        marks = frozenset(mark for word in (*span, words[0]) for mark in word.marks)
        form = span[0].form if span[0].form in ("ing", "ed") else span[-1].form * (len(words) == 1)
        words[0] = words[0]._replace(form=form or words[0].form, marks=marks)  # type: ignore[arg-type]
    return words
