"""Asking and changing the knowledge base in SPARQL. Neither reaches a file or the network."""

from decimal import Decimal
from typing import Any

from rdflib import Literal

from kb.database import KnowledgeBase
from kb.errors import InputError
from kb.preparing import prepare_query, prepare_update
from kb.store import FactStore, dataset

_TRIPLE = ("subject", "predicate", "object")


def ask(kb: KnowledgeBase, text: str) -> list[dict[str, Any]]:
    """Return a query's rows. ASK gives one row, `answer`; CONSTRUCT and DESCRIBE give a row a triple."""
    query = prepare_query(text)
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


def change(kb: KnowledgeBase, text: str) -> set[str]:
    """Carry out an update, all or nothing, and return the ids of the games whose facts it touched."""
    update = prepare_update(text)
    try:
        return FactStore(kb).change(update)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot evaluate the update: {error}") from error


def _plain(node: object) -> Any:
    value = node.value if isinstance(node, Literal) else None
    if isinstance(value, int | float | Decimal):
        return float(value) if isinstance(value, Decimal) else value
    return None if node is None else str(node)
