"""Reading SPARQL, and refusing whatever would reach outside the knowledge base."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from pyparsing import ParseBaseException, ParseResults
from rdflib import RDF, RDFS, XSD
from rdflib.plugins.sparql.algebra import translateQuery, translateUpdate
from rdflib.plugins.sparql.parser import parseQuery, parseUpdate
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.plugins.sparql.sparql import Query, Update

from kb.errors import InputError
from kb.vocabulary import PREFIXES

MAX_QUERY_LENGTH = 100_000

Prepared = TypeVar("Prepared")

_NAMESPACES = {**PREFIXES, "rdf": RDF, "rdfs": RDFS, "xsd": XSD}
_OUTSIDE = {"ServiceGraphPattern": "SERVICE", "DatasetClause": "FROM", "UsingClause": "USING", "Load": "LOAD"}
_WHOLE_GRAPHS = ("Clear", "Drop", "Create", "Add", "Move", "Copy")
_UPDATE = re.compile(r"\b(insert|delete|load|clear|drop|create|copy|move|add)\b", re.IGNORECASE)


def prepare_query(text: str) -> Query:
    return _prepare(text, "query", parseQuery, translateQuery, {})


def prepare_update(text: str, namespaces: Mapping[str, Any] | None = None) -> Update:
    update = _prepare(text, "update", parseUpdate, translateUpdate, namespaces or {})
    if not isinstance(update, Update):  # rdflib gives an empty list for an empty request
        raise InputError("the update is empty")
    return update


def _prepare(
    text: str, kind: str, parse: Callable[[str], Any], translate: Callable[..., Prepared], names: Mapping[str, Any]
) -> Prepared:
    if len(text) > MAX_QUERY_LENGTH:
        raise InputError(f"the {kind} is longer than the limit of {MAX_QUERY_LENGTH:,} characters")
    try:
        parsed = parse(text.removeprefix("\ufeff"))
        for part in list(_parts(parsed)):
            if part.name in _OUTSIDE:
                raise InputError(f"{_OUTSIDE[part.name]} is refused: the {kind} sees this knowledge base and no more")
            if part.name in _WHOLE_GRAPHS:
                raise InputError(f"{part.name.upper()} is refused: change facts with DELETE and INSERT")
            if "groupby" in part:
                _drop_empty_group(part)
        return translate(parsed, initNs={**_NAMESPACES, **names})
    except ParseBaseException as error:
        if kind == "query" and _UPDATE.match(error.pstr, error.loc):
            raise InputError('a query can only read: use SELECT, ASK, CONSTRUCT or DESCRIBE, or "update"') from error
        raise InputError(f"cannot read column {error.column}: {error.msg}", kind, error.lineno) from error
    except RecursionError as error:
        raise InputError(f"the {kind} is nested too deeply") from error
    except InputError:
        raise
    except Exception as error:  # an unknown prefix is a bare Exception in rdflib
        raise InputError(f"cannot read the {kind}: {error}") from error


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
