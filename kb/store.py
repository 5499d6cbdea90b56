"""The facts as an rdflib store. Each source is a named graph, and the default graph is their union."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from rdflib import Dataset, Graph, Literal, URIRef
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.store import Store
from rdflib.term import Node

from kb.database import KnowledgeBase
from kb.vocabulary import NAMESPACE, RDF_TYPE, RDFS_LABEL, Name, from_cell, to_cell

_NOTHING = ""  # matches no cell


def dataset(kb: KnowledgeBase) -> Dataset:
    """Return the knowledge base as an rdflib dataset, for reading."""
    return Dataset(FactStore(kb), default_union=True)


class FactStore(Store):
    """Answers triple patterns from the indexes of the `facts` table. Facts are written through `kb.facts`."""

    context_aware = True
    graph_aware = True

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        self._kb = kb

    def triples(self, triple_pattern: Any, context: Graph | None = None) -> Iterator[Any]:
        subject, predicate, value = triple_pattern
        bound = {"subject": _name(subject), "predicate": _name(predicate), "object": _cell(value)}
        if context is not None and context.identifier != DATASET_DEFAULT_GRAPH_ID:
            bound["source"] = _name(context.identifier)
        given = {column: cell for column, cell in bound.items() if cell is not None}
        where = " and ".join(f"{column} = ?" for column in given) or "true"
        index = " indexed by facts_by_source" if "source" in given and subject is None else ""
        sql = f"select subject, predicate, object, group_concat(distinct source) from facts{index} where {where}"
        for row in self._kb.rows(f"{sql} group by +subject, +predicate, +object", list(given.values())):
            found = from_cell(row[2])
            triple = _iri(row[0]), _iri(row[1]), _iri(found) if isinstance(found, Name) else Literal(found)
            yield triple, (Graph(self, _iri(source)) for source in row[3].split(","))

    def contexts(self, triple: Any = None) -> Any:
        if triple:
            return (graph for _, graphs in self.triples(triple) for graph in graphs)
        return (Graph(self, _iri(source)) for (source,) in self._kb.rows("select distinct source from facts"))

    def __len__(self, context: Graph | None = None) -> int:
        return sum(1 for _ in self.triples((None, None, None), context))

    def __bool__(self) -> bool:
        return True

    def add(self, triple: Any, context: Graph, quoted: bool = False) -> None:
        raise PermissionError("the knowledge base is changed by learning and editing, not through its graph")

    def remove(self, triple: Any, context: Graph | None = None) -> None:
        raise PermissionError("the knowledge base is changed by learning and editing, not through its graph")

    def add_graph(self, graph: Graph) -> None:
        """Do nothing: a graph exists when it has facts."""


def _iri(name: str) -> URIRef:
    return URIRef(name if name in (RDF_TYPE, RDFS_LABEL) else NAMESPACE + name)


def _name(node: Node | None) -> str | None:
    if node is None:
        return None
    if isinstance(node, URIRef) and (node.startswith(NAMESPACE) or str(node) in (RDF_TYPE, RDFS_LABEL)):
        return str(node).removeprefix(NAMESPACE)
    return _NOTHING


def _cell(node: Node | None) -> str | float | None:
    if isinstance(node, Literal):
        value = node.value
        if node.language or not isinstance(value, str | int | float | Decimal):
            return _NOTHING
        return to_cell(float(value) if isinstance(value, Decimal) else value)
    return None if (name := _name(node)) is None else to_cell(Name(name))
