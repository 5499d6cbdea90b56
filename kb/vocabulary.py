"""The names and values in facts, as the `facts` table holds them."""

from typing import NamedTuple
from urllib.parse import quote, unquote

NAMESPACE = "urn:goalwright:"
RULE = "rule:"  # begins the predicate of each fact that a game is built from
PREFIXES = {"gw": NAMESPACE, "rule": NAMESPACE + RULE}
RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
RDFS_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"

_LARGEST_INTEGER = 2**63 - 1


class Name(str):
    """An IRI, as against a text. Ours are held without the namespace."""


TYPE, LABEL = Name(RDF_TYPE), Name(RDFS_LABEL)

Value = Name | str | int | float | bool


class Statement(NamedTuple):
    """A fact, with the name of its source: the named graph that it stands in."""

    subject: Name
    predicate: str
    object: Value
    source: Name


def name(*parts: str) -> Name:
    """Return the name of a resource. Any text may be a part.

    >>> name("goal", "my game", "a/b")
    'goal/my%20game/a%2Fb'
    """
    return Name("/".join(quote(part, safe="") for part in parts))


def parts_of(resource: str) -> list[str]:
    """Return the parts that a name was made of."""
    return [unquote(part) for part in resource.split("/")]


def to_cell(value: Value) -> str | int | float:
    """Return a value as a cell: a number as itself, anything else as text whose first character tells its kind."""
    if isinstance(value, str):
        return ("<" if isinstance(value, Name) else '"') + value
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if abs(value) <= _LARGEST_INTEGER else f"#{value}"  # too large for SQLite, or not finite


def from_cell(cell: str | int | float) -> Value:
    if not isinstance(cell, str):
        return cell if isinstance(cell, int | float) else ""  # only damage leaves anything else
    kind, text = cell[:1], cell[1:]
    if kind == "#":
        return int(text) if text.lstrip("-").isdigit() else float(text)
    return Name(text) if kind == "<" else text if kind == '"' else cell == "true" if cell in ("true", "false") else cell
