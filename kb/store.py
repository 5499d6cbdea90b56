"""The facts as an rdflib store. Each source is a named graph, and the default graph is their union."""

from collections.abc import Iterator
from typing import Any

from rdflib import Dataset, Graph, URIRef
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.plugins.sparql.sparql import Update
from rdflib.plugins.sparql.update import evalUpdate
from rdflib.plugins.stores.memory import SimpleMemory
from rdflib.store import Store
from rdflib.term import Node

from kb.database import KnowledgeBase
from kb.errors import InputError
from kb.nodes import iri, node_of, value_of
from kb.preparing import prepare_update
from kb.rule_edits import RuleEditor
from kb.vocabulary import PREFIXES, Name, Value, from_cell, to_cell

_NOTHING = ""  # matches no cell


def dataset(kb: KnowledgeBase) -> Dataset:
    """Return the knowledge base as an rdflib dataset. What the rules say of a thing can be changed through it."""
    return Dataset(FactStore(kb), default_union=True)


class FactStore(Store):
    """Answers triple patterns from the indexes of the `facts` table."""

    context_aware = True
    graph_aware = True

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        self._kb, self._editor = kb, RuleEditor(kb)
        self._prefixes = SimpleMemory()
        for prefix, namespace in PREFIXES.items():
            self.bind(prefix, URIRef(namespace))

    def triples(self, triple_pattern: Any, context: Graph | None = None) -> Iterator[Any]:
        subject, predicate, value = triple_pattern
        bound = {"subject": _name(subject), "predicate": _name(predicate), "object": _cell(value)}
        if context is not None and context.identifier != DATASET_DEFAULT_GRAPH_ID:
            bound["source"] = _name(context.identifier)
        given = {column: cell for column, cell in bound.items() if cell is not None}
        where = " and ".join(f"{column} = ?" for column in given) or "true"
        index = "subject" if "subject" in given else "source" if "source" in given else ""
        table = f"facts indexed by facts_by_{index}" if index else "facts"
        sql = f"select subject, predicate, object, group_concat(distinct source) from {table} where {where}"
        for row in self._kb.rows(f"{sql} group by +subject, +predicate, +object", list(given.values())):
            triple = iri(row[0]), iri(row[1]), node_of(from_cell(row[2]))
            yield triple, (Graph(self, iri(source)) for source in row[3].split(","))

    def contexts(self, triple: Any = None) -> Any:
        if triple:
            return (graph for _, graphs in self.triples(triple) for graph in graphs)
        return (Graph(self, iri(source)) for (source,) in self._kb.rows("select distinct source from facts"))

    def __len__(self, context: Graph | None = None) -> int:
        return sum(1 for _ in self.triples((None, None, None), context))

    def __bool__(self) -> bool:
        return True

    def add(self, triple: Any, context: Graph | None, quoted: bool = False) -> None:
        self._editor.add(*_stored(triple))

    def remove(self, triple: Any, context: Graph | None = None) -> None:
        with self._kb.writing():
            for found, _ in list(self.triples(triple, context)):
                self._editor.remove(*_stored(found))

    def update(self, update: Any, initNs: Any, initBindings: Any, queryGraph: str, **options: Any) -> None:
        self.change(prepare_update(update, initNs) if isinstance(update, str) else update, initBindings)

    def change(self, update: Update, bindings: Any = None) -> set[str]:
        """Carry out a SPARQL update, all or nothing, and return the ids of the games whose facts it touched.

        Each operation deletes all that it deletes before it inserts, as the standard says and rdflib does not.
        """
        editor = RuleEditor(self._kb)
        with self._kb.writing():
            for operation in update.algebra:
                asked = _AskedChanges(self._kb)
                evalUpdate(_Updatable(asked, default_union=True), Update(update.prologue, [operation]), bindings)
                for triple in asked.removed:
                    editor.remove(*_stored(triple))
                for triple in asked.added:
                    editor.add(*_stored(triple))
        return editor.games

    def add_graph(self, graph: Graph) -> None:
        """Do nothing: a graph exists when it has facts."""

    def bind(self, prefix: str, namespace: URIRef, override: bool = True) -> None:
        self._prefixes.bind(prefix, namespace, override)

    def prefix(self, namespace: URIRef) -> str | None:
        return self._prefixes.prefix(namespace)

    def namespace(self, prefix: str) -> URIRef | None:
        return self._prefixes.namespace(prefix)

    def namespaces(self) -> Iterator[tuple[str, URIRef]]:
        return self._prefixes.namespaces()


class _AskedChanges(FactStore):
    """Notes the changes that an operation asks for, in order, and makes none."""

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.removed: dict[Any, None] = {}
        self.added: dict[Any, None] = {}

    def add(self, triple: Any, context: Graph | None, quoted: bool = False) -> None:
        self.added[triple] = None

    def remove(self, triple: Any, context: Graph | None = None) -> None:
        self.removed |= {found: None for found, _ in self.triples(triple, context)}


class _Updatable(Dataset):
    def __iadd__(self, triples: Any) -> Any:  # type: ignore[misc]
        """Take triples, which INSERT DATA gives, though rdflib's own dataset wants quads."""
        for triple in triples:
            self.add(triple[:3])
        return self


def _stored(triple: tuple[Node, Node, Node]) -> tuple[str, str, Value]:
    subject, predicate, value = triple
    if (stored := value_of(value)) is None:
        raise InputError(
            f"{value.n3()} cannot be a fact's value: give a number, a truth value, a plain text or a thing"
        )
    return _name(subject) or _NOTHING, _name(predicate) or _NOTHING, stored


def _name(node: Node | None) -> str | None:
    if node is None:
        return None
    return str(value) if isinstance(value := value_of(node), Name) else _NOTHING


def _cell(node: Node | None) -> str | float | None:
    if node is None:
        return None
    return _NOTHING if (value := value_of(node)) is None else to_cell(value)
