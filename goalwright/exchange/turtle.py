"""Turtle: the goals as facts, the edits that made them, and the learned model beneath."""

import base64
import json
import logging
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from rdflib import RDF, RDFS, Graph, Literal, Namespace, URIRef
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.term import Node

from goalwright.exchange.described import DescribedGoal, described_edits
from goalwright.exchange.script import EditScript
from kb.errors import InputError
from kb.facts import read_facts
from kb.vocabulary import LABEL, NAMESPACE, TYPE, Name, Value, parts_of
from reasoner.lattice.edits import Edit
from reasoner.model import Model
from reasoner.storage.citations import portable
from reasoner.storage.encoding import encode
from reasoner.storage.game_store import GameStore
from reasoner.storage.lattice_store import OWNERS

GW = Namespace(NAMESPACE)
MAX_MODEL_BYTES = 256 * 2**20

_LEFT_OUT = ("game", "source", "evidence")  # they lead to facts that the file does not have
_MODEL = "what_was_learned"  # it comes last, so that a file which is cut short is refused
_COMMENT = str(RDFS.comment)
_SHORT_NAMES = {TYPE: "a", LABEL: "rdfs:label", _COMMENT: "rdfs:comment"}
_HEADING = """\
# A goal lattice of goalwright. On import, the goals are made to be as this file describes them: rdfs:label, gw:kind,
# gw:enabled, gw:priority and gw:subgoal can be changed by hand, and goals can be added or taken out.
@prefix gw: <urn:goalwright:> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class Exported(NamedTuple):
    """What a Turtle file holds."""

    rules: str  # their digest
    model: Model
    commands: list[str]
    goals: list[DescribedGoal]


def as_turtle(store: GameStore, folders: Collection[str]) -> str:
    """Return all that it takes to have the same lattice, and the same play, in another knowledge base."""
    subjects: dict[str, dict[str, dict[Value, None]]] = {}  # by subject and predicate: the values, each once
    about: dict[str, Value]
    for position, line in enumerate(EditScript(store, store.learned).lines(store.edits()), start=1):
        about = {TYPE: Name("Edit"), "position": position, "command": line.command, _COMMENT: line.remark}
        subjects[f"edit/{position:04}"] = {key: {value: None} for key, value in about.items() if value != ""}
    for subject, predicate, value, source in (one for part in OWNERS for one in read_facts(store.kb, store.id, part)):
        if not (predicate in _LEFT_OUT or subject == source or subject.startswith("influence/")):
            subjects.setdefault(subject, {}).setdefault(predicate, {})[value] = None
    assert store.edition
    packed = base64.b64encode(zlib.compress(encode(portable(store.model, folders=folders)))).decode()
    about = {TYPE: Name("Model"), "rules": store.edition.rules.fingerprint, "body": packed}
    subjects[_MODEL] = {key: {value: None} for key, value in about.items()}
    order = sorted(subjects, key=lambda subject: (subject == _MODEL, subject.partition("/")[0]))
    return _HEADING + "".join(_paragraph(subject, subjects[subject]) for subject in order)


def _paragraph(subject: str, about: Mapping[str, Iterable[Value]]) -> str:
    """Return all that is said of one subject. rdflib's own writer takes as long as all the rest of the command."""
    lines = (_written(Name(key)) + " " + ",\n        ".join(map(_written, values)) for key, values in about.items())
    return f"\n{_written(Name(subject))} " + " ;\n    ".join(lines) + " .\n"


def _written(value: Value) -> str:
    if isinstance(value, Name):
        return _SHORT_NAMES.get(value) or (f"gw:{value}" if value.isidentifier() else f"<{NAMESPACE}{value}>")
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)  # Turtle has all of JSON's escapes
    if isinstance(value, float):  # as a decimal, since a reader may round a double
        return f"{digits}.0" if "." not in (digits := f"{Decimal(repr(value)):f}") else digits
    return str(value).lower()


def read_turtle(text: str, file: Path) -> Exported:
    """Read an exported file. Only its own text is parsed: nothing that it names is opened."""
    graph = _parsed(text, file)
    try:
        models = list(graph.subjects(RDF.type, GW.Model))
        if len(models) != 1:
            raise InputError("this is not a whole export of one lattice: it must have one gw:Model, which comes last")
        edits = sorted(
            graph.subjects(RDF.type, GW.Edit), key=lambda edit: (_value(graph, edit, GW.position, float), edit)
        )
        commands = [_value(graph, edit, GW.command, str) for edit in edits]
        rules, body = (_value(graph, models[0], predicate, str) for predicate in (GW.rules, GW.body))
        return Exported(rules, _unpacked(body), commands, _goals(graph))
    except InputError as error:
        raise InputError(error.cause, file) from error


def edits_of(exported: Exported, file: Path, store: GameStore, is_same_game: bool) -> list[Edit]:
    """Return a file's edits and, if the rules are the same, those that make the goals as it describes them."""
    script = EditScript(store, store.learned)
    for position, command in enumerate(exported.commands, start=1):
        try:
            script.run(command)
        except InputError as error:
            raise InputError(f"edit {position}, {command[:200]}: {error.cause}", file) from error
    try:
        if is_same_game:
            described_edits(script, exported.goals)
        elif {goal.term for goal in exported.goals}.isdisjoint(map(str, store.learned.by_term)):
            raise InputError("these are the goals of another game")
    except InputError as error:
        raise InputError(error.cause, file) from error
    return script.edits


def _parsed(text: str, file: Path) -> Graph:
    try:
        with _quiet_rdflib():
            return Graph().parse(data=text, format="turtle", publicID=NAMESPACE)
    except BadSyntax as error:
        raise InputError(f"this is not Turtle: {error._why}", file, min(error.lines, text.count("\n")) + 1) from error
    except Exception as error:  # rdflib fails in many ways on a file that is cut short or nested deeply
        raise InputError("this is not Turtle, or it is cut short", file, text.count("\n") + 1) from error


@contextmanager
def _quiet_rdflib() -> Iterator[None]:
    """Keep rdflib from logging a traceback for each literal that does not suit its type."""
    logger = logging.getLogger("rdflib.term")
    was, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was


def _goals(graph: Graph) -> list[DescribedGoal]:
    terms = {goal: _term_of(graph, goal) for goal in sorted(graph.subjects(RDF.type, GW.Goal), key=str)}
    goals = []
    for goal, term in terms.items():
        kind, subgoals = _value(graph, goal, GW.kind, str), sorted(graph.objects(goal, GW.subgoal), key=str)
        for unknown in (subgoal for subgoal in subgoals if subgoal not in terms):
            raise InputError(f'"{term}" has the subgoal <{unknown}>, which the file does not describe as a gw:Goal')
        name = _value(graph, goal, RDFS.label, str, f"{kind} {term}")
        enabled, priority = _value(graph, goal, GW.enabled, bool, True), _value(graph, goal, GW.priority, float, 1.0)
        goals.append(DescribedGoal(term, kind, name, enabled, priority, [terms[subgoal] for subgoal in subgoals]))
    return goals


def _term_of(graph: Graph, goal: Node) -> str:
    """Return a goal's term in words: the label of its gw:term, or the text that stands in the place of one."""
    terms = list(graph.objects(goal, GW["term"]))
    if len(terms) == 1 and not isinstance(terms[0], Literal):
        return str(_value(graph, terms[0], RDFS.label, str, parts_of(str(terms[0]))[-1]))
    return str(_value(graph, goal, GW["term"], str))


def _value(graph: Graph, subject: Node, predicate: URIRef, kind: type, default: Any = None) -> Any:
    """Return a subject's one value for a predicate."""
    values = [node.value if isinstance(node, Literal) else None for node in graph.objects(subject, predicate)]
    if not values and default is not None:
        return default
    try:
        (value,) = values
        is_number = kind is float and not isinstance(value, str | bool)
        return msgspec.convert(float(value) if is_number else value, kind)  # type: ignore[arg-type]
    except (ValueError, TypeError, OverflowError) as error:
        wanted = {str: "text", bool: "truth value", float: "number"}[kind]
        name = predicate.replace(NAMESPACE, "gw:").replace(str(RDFS), "rdfs:")
        raise InputError(f"<{subject}> needs one {wanted} as its {name}") from error


def _unpacked(body: str) -> Model:
    try:
        unpacker = zlib.decompressobj()
        model = unpacker.decompress(base64.b64decode(body), MAX_MODEL_BYTES)
        if not unpacker.eof:
            raise ValueError("it is cut short or too large")
        return msgspec.json.decode(model, type=Model)
    except (ValueError, zlib.error, RecursionError) as error:
        raise InputError(f"the learned model in gw:body is damaged: {error}") from error
