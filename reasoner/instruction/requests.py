"""A request as it was said, with its pronouns and gaps filled in from what was said before. The game plays no part."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reasoner.instruction.amounts import Amount, amount_of
from reasoner.instruction.frames import Frame, frame_of
from reasoner.instruction.syntax import Node
from reasoner.instruction.word_lists import HARMING
from reasoner.instruction.words import Form, Misparse, Misreading, Phrase, text_of

OWN = "ACT"  # the class of a verb that is the game's own
_RESULTS = ("PRESENT", "AVAILABLE", "ALONE", "PER_TURN")
_NOTHING = ("nothing", "nobody", "no one")


class Verb(NamedTuple):
    kind: str = ""  # a class of english.words
    words: Phrase = ()

    @property
    def is_harm(self) -> bool:
        return self.can_be(*HARMING)

    @property
    def form(self) -> Form:
        return self.words[0].form if self.words else ""

    def can_be(self, *kinds: str) -> bool:
        return bool(self.words) and not self.words[0].classes.isdisjoint(kinds)


NO_VERB = Verb()


class Noun(NamedTuple):
    words: Phrase = ()  # none for "anything"
    amount: Amount = Amount()
    qualifiers: tuple["Request", ...] = ()  # each says something of the things that it means
    pronoun: str = ""  # the word that stood for it, or "-" for a gap
    is_only: bool = False


class Request(NamedTuple):
    words: Phrase
    frame: Frame = Frame()
    verb: Verb = Verb()
    objects: tuple[Noun, ...] = ()
    extent: Amount = Amount()
    subjects: tuple[Noun, ...] = ()
    results: frozenset[str] = frozenset()  # the classes of "alive", "available", "alone" and "a turn"
    is_choice: bool = False  # its objects are joined by "or"
    is_passive: bool = False

    @property
    def is_uncounted(self) -> bool:
        return not self.extent.is_level and not any(noun.amount.is_level for noun in self.objects)

    @property
    def is_lack(self) -> bool:
        return self.verb.kind == "HAVE" and (self.frame.negated or any(one.amount.kind == "no" for one in self.objects))

    @property
    def is_bare(self) -> bool:
        """Whether it is nothing but nouns."""
        amounts = [noun.amount.kind for noun in self.objects if noun.amount.kind != "a"]
        return not (self.frame.words or self.verb.kind or self.subjects or self.extent.kind or any(amounts))


class Adjunct(NamedTuple):
    node: Node  # a time, a condition, a scope, …, or a single word
    is_only: bool
    requests: list[Request]
    nouns: tuple[Noun, ...]


class Discourse:
    """Reads the requests of a text in their order, and remembers what each was about."""

    def __init__(self, foe: Phrase, about: Sequence[Noun], is_entity: Callable[[Phrase], bool]) -> None:
        """`foe` is the game's word for "they" where that stands for nothing before it."""
        self.foe, self.about, self.is_entity = Noun(foe), tuple(about), is_entity
        self.last: Request | None = None
        self.entities: tuple[Noun, ...] = ()  # the latest that were named
        self.has_asked = bool(about)  # a bare verb can take its object from an earlier clause, but not from a condition

    def request(self, node: Node, frames: Sequence[Node] = (), is_main: bool = False) -> Request:
        """Read a `request`, a `said` or a `wanted`, inside some frames. Only a main clause may be a bare verb."""
        if node.name == "said":
            return self.request(node.parts[-1], node.all("frame"))
        causing = [part._replace(name="LET") for part in node.all("CAUSE", "GIVE")]
        frame = frame_of(
            [*frames, *causing, *node.all("frame", "TO", "NOT", "AVOID")],
            [word for one in node.all("subject") for word in one.words],
        )
        said = next((passive.parts[0] for passive in node.all("passive")), node.one("verb"))
        verb, listing, subject = (
            Verb(said.parts[0].name, said.words) if said else Verb(),
            node.one("things"),
            node.one("subject"),
        )
        subjects = self.nouns(subject.parts[0], is_subject=True) if subject else ()
        if subject and (excepted := subject.one("thing")):  # "every ship but the flagship"
            other = Request(excepted.words, Frame(True), Verb("BE"), self.nouns(excepted))
            subjects = tuple(noun._replace(qualifiers=(*noun.qualifiers, other)) for noun in subjects)
        lacked = (said.objects for noun in subjects for said in noun.qualifiers if said.is_lack)
        self.about = next(lacked, ()) or subjects or self.about  # "a ship without a sail should get one"
        objects = self.nouns(listing, verb) if listing else ()
        extents, results = node.all("extent"), frozenset(part.name for part in node.all(*_RESULTS))
        is_passive = _check(node, frame, verb)
        may_have_gap = (is_main and (self.has_asked or bool(extents))) or (
            node.name == "request" and any(extent.has("level") for extent in extents)
        )
        self.has_asked |= is_main
        if is_main and not subject and frame.words and frame.words[0].folded in ("is", "are"):
            raise Misparse("this belongs to something before it", frame.words)
        if not (objects or subjects or is_passive) and may_have_gap and _needs_object(verb, frame):
            objects = tuple(noun._replace(amount=Amount(), pronoun="-") for noun in self.about)
        if is_passive and not objects:
            subjects, objects = (), subjects
        if is_passive and not objects:
            raise Misreading("say to what this is done", node.words)
        if len(extents) > 1:
            raise Misreading("there are two amounts here", [word for extent in extents for word in extent.words])
        extent = amount_of(extents[0] if extents else None)
        is_choice = bool(listing and listing.has("OR"))
        self.last = Request(node.words, frame, verb, objects, extent, subjects, results, is_choice, is_passive)
        self.about = (subjects if frame.last == "IS" else ()) or objects or self.about
        return self.last

    def adjunct(self, adjunct: Node) -> Adjunct:
        node = next(part for part in adjunct.parts if part.name != "ONLY")
        requests = [self.request(said) for said in node.all("said")]
        listing = (node.one("scope") or node).one("thing", "things")
        about = self.about
        if node.name == "scope" and self.entities:  # "build ships, and put a sail on each of them"
            self.about = self.entities
        nouns = self.nouns(listing) if listing else ()
        self.about = nouns or about
        return Adjunct(node, adjunct.has("ONLY"), requests, nouns)

    def nouns(self, listing: Node, verb: Verb = NO_VERB, is_subject: bool = False) -> tuple[Noun, ...]:
        """Read some `things`, or one. In "3 ships and 2 more", the second is what the first is."""
        nouns: list[Noun] = []
        for thing in listing.all("thing") or [listing]:
            counted, phrase = thing.one("amount"), thing.one("phrase")
            noun = Noun(
                phrase.words if phrase else (), amount_of(counted), is_only=bool(counted and counted.has("ONLY"))
            )
            if anything := thing.one("ANYTHING"):
                nouns.append(noun._replace(amount=Amount("no") if anything.words[0].folded in _NOTHING else Amount()))
            elif phrase:
                nouns.append(noun._replace(qualifiers=tuple(map(self._qualifier, thing.all("qualifier")))))
            else:
                pronoun = thing.words[-1].folded if thing.has("PRONOUN") else "-"
                if pronoun == "-" and nouns and not nouns[-1].amount.kind:  # "ore: at least 5"
                    raise Misparse("this belongs to something before it", thing.words)
                meant = self._meant(pronoun, nouns[-1:] or self.about, verb, is_subject, thing.words)
                noun = noun._replace(amount=Amount("a")) if text_of(thing.words).casefold() == "one" else noun
                nouns += [one._replace(amount=noun.amount, pronoun=pronoun, is_only=noun.is_only) for one in meant]
        self.entities = tuple(noun for noun in nouns if self.is_entity(noun.words)) or self.entities
        return tuple(nouns)

    def _meant(
        self, pronoun: str, about: Sequence[Noun], verb: Verb, is_subject: bool, words: Phrase
    ) -> Sequence[Noun]:
        """Return what a pronoun or a gap stands for: the last topic or, for "they" and "them", perhaps the foe."""
        if pronoun in ("they", "them", "him"):
            is_mine = self.last is not None and self.last.verb.can_be("MAKE", "HAVE", "KEEP") and verb.can_be("DESTROY")
            if not about or is_mine or (is_subject and not self.is_entity(about[0].words)):
                return [
                    self.foe._replace(
                        words=[word._replace(start=words[0].start, end=words[-1].end) for word in self.foe.words]
                    )
                ]
        if not about or (pronoun in ("it", "that", "this") and len(about) > 1):
            raise Misreading("it is unclear what this stands for" if pronoun != "-" else "this needs a noun", words)
        return about

    def _qualifier(self, node: Node) -> Request:
        about, last = self.about, self.last
        self.about = ()
        if said := node.one("said"):
            request = self.request(said)
        elif thing := node.one("thing"):
            extent, frame = amount_of(node.one("extent")), Frame(node.has("WITHOUT"))
            request = Request(node.words, frame, Verb("HAVE"), self.nouns(thing), extent)
        else:
            request = Request(node.words, extent=amount_of(node.parts[0]))
        self.about, self.last = about, last
        return request


def _needs_object(verb: Verb, frame: Frame) -> bool:
    """Tell whether a verb without an object has that of the clause before. "Attack" has none, but "build" has."""
    return verb.kind != OWN or (verb.can_be("MAKE", "GET") and not verb.can_be("DESTROY") and not frame.has("KEEP_ON"))


def _check(node: Node, frame: Frame, verb: Verb) -> bool:
    """Refuse words that do not go together, and tell whether the verb is in the passive."""
    form, has_verb = verb.form, node.has("verb")
    is_passive = node.has("passive") or (frame.last == "IS" and form == "ed" and node.has("subject"))
    is_wrong = node.has("passive") and (form != "ed" or len(node.all("passive")) > 1)
    if has_verb and node.has("passive"):
        is_wrong |= node.all("verb")[0].parts[0].name not in ("GET", "HAVE", "KEEP")
    elif has_verb:
        is_wrong |= frame.last in ("KEEP_ON", "NO", "AVOID") and form != "ing"
        is_wrong |= frame.last == "PERFECT" and form != "ed" and not node.has("subject")
        is_wrong |= frame.last == "IS" and form not in ("ing", "ed") and not frame.has("THINK")
    else:
        is_wrong |= frame.last in ("KEEP_ON", "PERFECT", "NO", "TO", "THAT", "IF") and not is_passive
        is_wrong |= node.has("CAUSE") and frame.last not in ("OUT_OF", "IS")
    is_wrong |= (
        frame.last == "LET" and not frame.negated and "MAY" in frame.words[-1].classes and not node.has("subject")
    )  # "allow ships"
    is_wrong |= frame.has("OUT_OF") and not (frame.has("STOP", "AVOID") or frame.says("keep"))
    if is_wrong:
        raise Misparse("these verbs do not go together", [*frame.words, *node.words])
    if node.has("WASTE") and not frame.negated:
        raise Misreading("say what to have more of, and not what to pay with", node.words)
    return is_passive
