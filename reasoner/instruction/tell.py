"""Reading what the user says: sentences in, edits out, or an error that points at the words. Nothing is guessed."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from kb.errors import InputError
from reasoner.instruction.lexicon import Lexicon
from reasoner.instruction.sentences import Interpreter
from reasoner.instruction.syntax import Node, parses
from reasoner.instruction.words import Misreading, TwoReadings, stem
from reasoner.lattice.conflicts import settled
from reasoner.lattice.edits import Basis, Edit, apply
from reasoner.lattice.structure import Lattice
from reasoner.lattice.wording import confirmation

MAX_LENGTH = 2000
HINTS = 3
TRIES = 8  # sentences that are tried in the search for hints

_BETWEEN_SENTENCES = re.compile(r"[;\r\n]|(?<=\w{3})[.!]\s+|(?<=\d)[.!]\s+")  # the stop of an initial ends no sentence


class Meaning(NamedTuple):
    """The edits that a sentence makes, those edits in words, and where they clash with earlier wishes."""

    edits: list[Edit]
    understood: str
    conflicts: list[str]


def read_instruction(text: str, basis: Basis, trial: Callable[[Sequence[Edit]], Lattice]) -> list[Meaning]:
    """Return the meaning of each sentence. `trial` gives the lattice as the sentences before have left it."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"an instruction has at most {MAX_LENGTH:,} characters")
    sentences = map(tidied, _BETWEEN_SENTENCES.split(text))
    meanings: list[Meaning] = []
    for sentence in list(filter(None, sentences)) or [""]:
        lattice = trial([edit for meaning in meanings for edit in meaning.edits])
        meanings.append(read_sentence(sentence, basis, lattice))
    return meanings


def tidied(sentence: str) -> str:
    """Return a sentence with single spaces, and with no full stop or unprintable character."""
    words = " ".join(sentence.lstrip("\ufeff").split()).rstrip(".! ")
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

    def meaning(self, sentence: str) -> Meaning:
        """Return the one meaning of the plainest parses. Raise `Misreading` if they have none, or several."""
        words = self.lexicon.words(sentence)
        interpreter, faults = Interpreter(self.lexicon, sentence), []
        readings: dict[frozenset[Edit], list[Edit]] = {}
        least = None
        for cost, parse in sorted(((_cost(one), one) for one in parses(words, self.lexicon.could_mean)), key=_order):
            if least is not None and cost > least:
                break
            try:
                edits = interpreter.edits(parse)
            except TwoReadings:
                raise
            except Misreading as fault:
                faults.append(fault)
            else:
                least = cost
                readings.setdefault(frozenset(edits), edits)
        if not readings:
            raise max(faults, key=lambda fault: bool(fault.instead))
        if len(readings) > 1:
            said = "".join(
                f"\n  - {confirmation(edits, self.basis.domain, self.lattice)}"
                for edits in islice(readings.values(), HINTS)
            )
            raise Misreading(f"this can be read in more than one way, so nothing is changed:{said}", words)
        edits, conflicts = settled(next(iter(readings.values())), self.basis, self.lattice)
        return Meaning(edits, confirmation(edits, self.basis.domain, self.lattice), conflicts)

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


def _cost(parse: Node) -> int:
    """Return how roundabout a parse is. The plainest has the longest phrases, and the game's own verbs.

    A word that can be either is a verb in a request ("never trade"), and a noun elsewhere ("focus on trade").
    """
    cost = 0
    for node in parse.walk():
        cost += _COSTS.get(node.name, 0) + 5 * (node.name == "verb" and not node.has("phrase"))
        cost += 3 * (node.name == "preference" and node.has("BEATS"))
        cost += 9 * (node.name == "subject" and not node.words[0].classes.isdisjoint(("RAISE", "MAKE", "GET")))
        cost += 20 * (node.name == "mood" and node.has("KEEP_ON", "PERFECT", "NO"))
        cost += node.name == ("wanted" if node.has("verb") else "request")
    return cost


_COSTS = {"phrase": 4, "clause": 3, "purpose": 6, "scope": 1, "subject": 1, "qualifier": 1, "extent": 1, "terse": 12}


def _order(entry: tuple[int, Node]) -> tuple[int, list[str]]:
    return entry[0], [node.name for node in entry[1].walk()]
