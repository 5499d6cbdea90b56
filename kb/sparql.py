"""Asking the knowledge base in SPARQL. A query only reads, and reaches neither a file nor the network."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pyparsing import ParseBaseException, ParseResults
from rdflib import RDF, RDFS, XSD, Literal
from rdflib.plugins.sparql.algebra import translateQuery
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.plugins.sparql.sparql import Query

from kb.database import KnowledgeBase
from kb.errors import InputError
from kb.store import dataset
from kb.vocabulary import PREFIXES

MAX_QUERY_LENGTH = 100_000

_TRIPLE = ("subject", "predicate", "object")
_OUTSIDE = {"ServiceGraphPattern": "SERVICE", "DatasetClause": "FROM"}
_UPDATE = re.compile(r"\b(insert|delete|load|clear|drop|create|copy|move|add)\b", re.IGNORECASE)


def ask(kb: KnowledgeBase, text: str) -> list[dict[str, Any]]:
    """Return a query's rows. ASK gives one row, `answer`; CONSTRUCT and DESCRIBE give a row a triple."""
    query = _prepare(text)
    with kb.reading():
        try:
            result = dataset(kb).query(query)
            if result.type == "ASK":
                return [{"answer": bool(result.askAnswer)}]
            if result.graph is not None:
                return [dict(zip(_TRIPLE, map(_plain, triple), strict=True)) for triple in result.graph]
            return [{str(column): _plain(row.get(column)) for column in result.vars or ()} for row in result.bindings]
        except InputError:
            raise
        except Exception as error:  # rdflib has no common type for a query that cannot be evaluated
            raise InputError(f"cannot evaluate the query: {error}") from error


def _prepare(text: str) -> Query:
    if len(text) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than the limit of {MAX_QUERY_LENGTH:,} characters")
    try:
        parsed = parseQuery(text.removeprefix("\ufeff"))
        parts = list(_parts(parsed))
        outside = [_OUTSIDE[part.name] for part in parts if part.name in _OUTSIDE]
        for part in parts:
            if "groupby" in part:
                _drop_empty_group(part)
        query = translateQuery(parsed, initNs={**PREFIXES, "rdf": RDF, "rdfs": RDFS, "xsd": XSD})
    except ParseBaseException as error:
        if _UPDATE.match(error.pstr, error.loc):
            raise InputError("a query can only read: use SELECT, ASK, CONSTRUCT or DESCRIBE") from error
        raise InputError(f"cannot read column {error.column}: {error.msg}", "query", error.lineno) from error
    except RecursionError as error:
        raise InputError("the query is nested too deeply") from error
    except Exception as error:  # an unknown prefix is a bare Exception in rdflib
        raise InputError(f"cannot read the query: {error}") from error
    if outside:
        raise InputError(f"{outside[0]} is refused: a query reads this knowledge base and nothing else")
    return query


def _drop_empty_group(select: CompValue) -> None:
    """Make GROUP BY over no matches give no rows, as the standard says. rdflib gives one with nothing in it."""
    having = parseQuery("ask {} having (count(*) > 0)")[1].having
    if "having" in select:
        having.condition.extend(select.having.condition)
    select["having"] = having


def _parts(node: object) -> Iterator[CompValue]:
    """Yield every construct in a parsed query."""
    if isinstance(node, CompValue):
        yield node
        node = list(node.values())
    for child in node if isinstance(node, list | tuple | ParseResults) else ():
        yield from _parts(child)


def _plain(node: object) -> Any:
    value = node.value if isinstance(node, Literal) else None
    if isinstance(value, int | float | Decimal):
        return float(value) if isinstance(value, Decimal) else value
    return None if node is None else str(node)
