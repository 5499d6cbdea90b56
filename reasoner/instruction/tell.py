"""Reading what the user says: sentences in, edits out, or an error that points at the words."""

import re
from collections.abc import Callable, Sequence

from kb.errors import InputError
from reasoner.instruction.meaning import Interpreter, Meaning
from reasoner.instruction.syntax import FORMS, Misreading, nearest_forms, parses
from reasoner.lattice.edits import Basis, Edit
from reasoner.lattice.structure import Lattice

MAX_LENGTH = 2000

_BETWEEN_SENTENCES = re.compile(r"[;\r\n]|(?<=\w{3})[.!]\s+")  # the stop of an initial ends no sentence
_TURN_IN_WORDS = re.compile(r"\b(?:until|till|before|from|after) turn ([^\d\s]\S*)", re.IGNORECASE)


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
    return "".join(character if character.isprintable() else "?" for character in words)


def read_sentence(sentence: str, basis: Basis, lattice: Lattice) -> Meaning:
    """Return the meaning of the first parse whose phrases are all known, or say what is wrong with the likeliest."""
    try:
        trees = parses(sentence)
    except Misreading as fault:
        raise InputError(_report(sentence, fault, "wish")) from None
    interpreter, faults = Interpreter(sentence, basis, lattice), []
    for tree in trees:
        try:
            return interpreter.meaning(tree)
        except Misreading as fault:
            faults.append((fault, str(tree.data)))
    if (turn := _TURN_IN_WORDS.search(sentence)) and faults[0][1] in ("policy", "ranking"):
        raise InputError(_report(sentence, Misreading("write the turn in digits", *turn.span(1)), faults[0][1]))
    raise InputError(_report(sentence, *min(faults, key=lambda entry: entry[1] == "wish")))


def _report(sentence: str, fault: Misreading, rule: str) -> str:
    """Return the cause, the sentence with the words at fault underlined, and the forms that may have been meant."""
    forms = [FORMS[rule][0]] if rule in FORMS else nearest_forms(sentence)
    heading = "The nearest form is:" if len(forms) == 1 else "The nearest forms are:" if forms else "The forms are:"
    unfit = "this fits no form, and " if rule not in FORMS and forms else ""
    underline = " " * fault.start + "^" * max(fault.end - fault.start, 1)
    listed = [f"  {form}" for form in forms or [form for form, _ in FORMS.values()]]
    cause = f"column {fault.start + 1}: {unfit}{fault.cause}"
    return "\n".join([cause, f"  {sentence}", f"  {underline}", heading, *listed])
