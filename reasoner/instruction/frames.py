"""What the words around a request say of it: "I do not think that you should", "it would be nice if we"."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misparse, Misreading, Phrase, stemmed

NEGATIONS = ("NOT", "NO", "STOP", "AVOID", "DISLIKE", "BAD", "FORBIDDEN")
_NEUTRAL = frozenset({"YOU", "IS", "PERFECT", "NOT", "NO", "ONLY"})  # with these alone, a clause tells how things are
_ASKING = ("do", "does", "did", "should", "is", "are")


class Frame(NamedTuple):
    """The mood and the polarity of a clause."""

    negated: bool = False
    classes: frozenset[str] = frozenset()
    words: Phrase = ()
    last: str = ""  # the class of its last word
    is_permission: bool = False

    def has(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    def says(self, *verbs: str) -> bool:
        return any(word.folded.startswith(verbs) for word in self.words)

    @property
    def is_neutral(self) -> bool:
        """Whether nothing in it asks for anything. "Do" only carries a negation or a question."""
        modals = [word for word in self.words if "MUST" in word.classes and word.folded not in ("do", "does", "did")]
        return not modals and self.classes <= _NEUTRAL | {"MUST"}


def frame_of(nodes: Sequence[Node], subject: Phrase = ()) -> Frame:
    """Return what some frames say together. One negation turns a request round, and "never stop" is none."""
    parts = [part for node in nodes for part in (node.parts or (node,))]
    names, words = [part.name for part in parts], [word for part in parts for word in part.words]
    negations = [part for part in parts if part.name in NEGATIONS]
    kinds = [part.name for part in negations]
    if kinds == ["NOT", "STOP"] and stemmed(negations[1].words)[0] in ("stop", "forget", "fail", "neglect", "quit"):
        negations = []
    if len(negations) > 1:
        raise Misreading("two negations leave it unclear what is wanted", words)
    if "OUT_OF" in names and not (names[-1] == "OUT_OF" and len(nodes) > 1 and {*kinds} <= {"STOP", "AVOID"}):
        raise Misreading("it is unclear what this keeps from what", words)
    if names[:1] == ["THAT"]:
        raise Misparse("this belongs to something before it", words)
    is_inverted = names[1:2] == ["YOU"] or (bool(subject) and bool(words) and words[0].start < subject[0].start)
    if is_inverted and words[0].folded in _ASKING and not {"THINK", "NOT", *NEGATIONS} & {*names}:
        raise Misreading("this asks a question", words)
    leave = [
        at
        for at, name in enumerate(names)
        if name == "ALLOWED"
        or (name == "MAY" and (names[at + 1 : at + 2] != ["YOU"] or " " in parts[at].words[0].text))
    ]
    is_permission = bool(leave) and not negations and not {"WANT", "IF", "TRY"} & {*names[: leave[0]]}
    return Frame(bool(negations) or "OUT_OF" in names, frozenset(names), words, (*names[::-1], "")[0], is_permission)
