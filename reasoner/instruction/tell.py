"""Reading what the user says: sentences in, edits out, or an error that points at the words. Nothing is guessed."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from kb.errors import InputError
from reasoner.instruction.lexicon import Lexicon
from reasoner.instruction.remarks import is_remark, topic_of, without_remarks
from reasoner.instruction.requests import Noun
from reasoner.instruction.sentences import Interpreter
from reasoner.instruction.syntax import plainest_first
from reasoner.instruction.tagging import check_known, wordings
from reasoner.instruction.words import Misparse, Misreading, Phrase, Refusal, stem
from reasoner.lattice.conflicts import settled
from reasoner.lattice.edits import Basis, Edit, apply
from reasoner.lattice.structure import Lattice
from reasoner.lattice.wording import confirmation

MAX_LENGTH = 2000
HINTS = 3
TRIES = 8  # sentences that are tried in the search for hints

_BETWEEN_SENTENCES = re.compile(r"[;\r\n]|(?<=\w{3})\.+\s+|(?<=\d)\.\s+|[!?]+\s+")  # an initial ends no sentence
_BEFORE_A_SEQUEL = re.compile(r"[.;!]+ +(?=(?:and )?(?:then|after that|afterwards?)\b)", re.IGNORECASE)


class Meaning(NamedTuple):
    """The edits that a sentence makes, those edits in words, and where they clash with earlier wishes."""

    edits: list[Edit]
    understood: str
    conflicts: list[str]
    passed_over: tuple[str, ...] = ()  # remarks that ask for nothing
    about: tuple[Noun, ...] = ()  # what a pronoun in the next sentence stands for


def read_instruction(text: str, basis: Basis, trial: Callable[[Sequence[Edit]], Lattice]) -> list[Meaning]:
    """Return the meaning of each sentence. `trial` gives the lattice as the sentences before have left it."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"an instruction has at most {MAX_LENGTH:,} characters")
    sentences = list(filter(None, map(tidied, _BETWEEN_SENTENCES.split(_BEFORE_A_SEQUEL.sub(", ", text))))) or [""]
    meanings: list[Meaning] = []
    about: tuple[Noun, ...] = ()
    remarks: list[tuple[str, InputError]] = []
    for sentence in sentences:
        reader = Reader(basis, trial([edit for meaning in meanings for edit in meaning.edits]))
        try:
            meanings.append(reader.meaning(sentence, about))
            about = meanings[-1].about
        except Misreading as fault:
            words, refusal = (
                next(wordings(sentence, reader.lexicon.game_words)),
                InputError(reader.report(sentence, fault)),
            )
            if words and not is_remark(words):
                raise refusal from None
            remarks.append((sentence * bool(words), refusal))
            about = topic_of(words) or about
    if not meanings:
        raise remarks[0][1]
    passed_over = (*(sentence for sentence, _ in remarks if sentence), *meanings[0].passed_over)
    return [meanings[0]._replace(passed_over=passed_over), *meanings[1:]]


def tidied(sentence: str) -> str:
    """Return a sentence with single spaces, and with no full stop or unprintable character."""
    words = " ".join(sentence.lstrip("\ufeff").split()).rstrip(".!? ")
    return "".join(character if character.isprintable() else "\ufffd" for character in words)


def read_sentence(sentence: str, basis: Basis, lattice: Lattice) -> Meaning:
    """Return what a sentence means, or say what is wrong with it and what would work."""
    reader = Reader(basis, lattice)
    try:
        return reader.meaning(sentence)
    except Misreading as fault:
        raise InputError(reader.report(sentence, fault)) from None


class Reader:
    """Reads sentences against one lattice."""

    def __init__(self, basis: Basis, lattice: Lattice) -> None:
        self.basis, self.lattice, self.lexicon = basis, lattice, Lexicon(basis, lattice)

    def meaning(self, sentence: str, about: Sequence[Noun] = ()) -> Meaning:
        """Return the one meaning of a sentence: of all its words or, failing that, of those that are no remark."""
        faults = []
        for words in wordings(sentence, self.lexicon.game_words):
            for kept, remarks in without_remarks(words):
                try:
                    check_known(kept, sentence)
                    earlier = [remark for remark in remarks if kept and remark[0].start < kept[0].start]
                    meaning = self._plainest(sentence, kept, topic_of(earlier[-1]) or about if earlier else about)
                    typed = (re.split(r",|;| so | [-–—] ", sentence[remark[0].start :])[0] for remark in remarks)
                    return meaning._replace(passed_over=tuple(typed))
                except Refusal:
                    raise
                except Misreading as fault:
                    faults.append(fault)
        raise faults[0]

    def _plainest(self, sentence: str, words: Phrase, about: Sequence[Noun]) -> Meaning:
        """Return the meaning of the plainest parses that have one. Raise `Misreading` if they differ."""
        readings: dict[frozenset[Edit], tuple[list[Edit], tuple[Noun, ...]]] = {}
        faults = []
        for equals in plainest_first(words, self.lexicon.could_mean):
            for parse in equals:
                interpreter = Interpreter(self.lexicon, sentence, about)
                try:
                    edits = interpreter.edits(parse)
                    readings.setdefault(frozenset(edits), (edits, interpreter.discourse.about))
                except Refusal:
                    raise
                except Misreading as fault:
                    faults.append(fault)
            if readings:
                break
        if not readings:
            raise max(faults, key=lambda fault: (bool(fault.instead), not isinstance(fault, Misparse)))
        if len(readings) > 1:
            said = "".join(
                f"\n  - {confirmation(edits, self.basis.domain, self.lattice)}"
                for edits, _ in islice(readings.values(), HINTS)
            )
            raise Refusal(f"this can be read in more than one way, so nothing is changed:{said}", words)
        ((edits, about),) = readings.values()
        try:
            edits, conflicts = settled(edits, self.basis, self.lattice)
        except InputError as error:
            raise Refusal(error.cause, words) from None
        return Meaning(edits, confirmation(edits, self.basis.domain, self.lattice), conflicts, about=about)

    def works(self, sentence: str) -> bool:
        """Tell whether a sentence is understood, and its edits can be made."""
        with suppress(Misreading, InputError):
            lattice = self.lattice
            for edit in self.meaning(sentence).edits:
                lattice = apply(self.basis, lattice, edit)
            return True
        return False

    def report(self, sentence: str, fault: Misreading) -> str:
        """Return the cause, the sentence with the words at fault underlined, and sentences like it that work."""
        underline = " " * fault.start + "^" * max(fault.end - fault.start, 1)
        hints = list(islice(filter(self.works, islice(self._mended(sentence, fault), TRIES)), HINTS))
        heading = [f"{'These' if hints[1:] else 'This'} would work:"] * bool(hints)
        lines = [f"column {fault.start + 1}: {fault.cause}", f"  {sentence}", f"  {underline}", *heading]
        return "\n".join([*lines, *(f"  {hint}" for hint in hints)])

    def _mended(self, sentence: str, fault: Misreading) -> Iterator[str]:
        """Yield the sentence with the words at fault spelt out or respelt, then without their clause."""
        typed, spellings = sentence[fault.start : fault.end], {one.casefold(): one for one in self.lexicon.vocabulary()}
        is_unknown = typed.casefold() not in spellings
        near = get_close_matches(typed.casefold(), spellings, HINTS, cutoff=0.75) if is_unknown else []
        described = self._described_by(typed) if is_unknown and not near else []
        for other in (*fault.instead, *(spellings[one] for one in near), *described):
            yield sentence[: fault.start] + other + sentence[fault.end :]
        for comma in re.finditer(r", (?:so |and |but )?", sentence):  # the other clause may be the whole point
            rest = sentence[comma.end() :] if fault.end <= comma.start() else sentence[: comma.start()]
            yield from [rest] * (fault.end <= comma.start() or fault.start > comma.start())

    def _described_by(self, word: str) -> list[str]:
        """Return the few things whose help text in the rules has a word; none if many have."""
        rules, names = getattr(self.basis, "rules", None), {term.argument for term in self.lexicon.terms}
        texts = (fact for fact in (rules.facts if rules else ()) if fact.subject in names and " " in str(fact.value))
        things = {fact.subject: None for fact in texts if stem(word) in map(stem, re.findall(r"\w+", str(fact.value)))}
        return list(things) if len(things) <= HINTS else []
