"""Stored names and values as rdflib's nodes, and back. Queries and Turtle files both see the facts through these."""

from decimal import Decimal

from rdflib import Literal, URIRef
from rdflib.term import Node

from kb.vocabulary import NAMESPACE, RDF_TYPE, RDFS_LABEL, Name, Value


def iri(name: str) -> URIRef:
    return URIRef(name if name in (RDF_TYPE, RDFS_LABEL) else NAMESPACE + name)


def node_of(value: Value) -> Node:
    return iri(value) if isinstance(value, Name) else Literal(value)


def value_of(node: Node) -> Value | None:
    """Return what a node is stored as; None if no fact can hold it."""
    if isinstance(node, Literal):
        value = node.value
        if node.language or not isinstance(value, str | int | float | Decimal):
            return None
        return float(value) if isinstance(value, Decimal) else value
    if isinstance(node, URIRef) and (node.startswith(NAMESPACE) or str(node) in (RDF_TYPE, RDFS_LABEL)):
        return Name(str(node).removeprefix(NAMESPACE))
    return None
