"""The files and lines that stored records cite. They are rewritten in the JSON, wherever a `Source` is nested."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from kb.files import without_folders
from reasoner.domain import Fact, Record, Rules
from reasoner.storage.encoding import encode

Citing = TypeVar("Citing", bound=msgspec.Struct)
Place = tuple[str, int]  # a file's name and a line

_TEXT = rb'"(?:[^"\\]|\\.)*"'
_FILE = re.compile(rb'"file":(%s)' % _TEXT)
_PLACE = re.compile(rb'"file":(%s),"line":(\d+)' % _TEXT)


def portable(record: Citing, files: Iterable[str] = (), folders: Iterable[str] = ()) -> Citing:
    """Return a record as it reads back when stored. Sources name no folder, and texts none of these or of `files`."""
    bare = _FILE.sub(lambda found: b'"file":' + _bare(found[1]), encode(record))
    bare = without_folders(bare.decode(), [*folders, *(str(Path(file).parent) for file in files)]).encode()
    return msgspec.json.decode(bare, type=type(record))


def portable_rules(rules: Rules) -> Rules:
    """Return rules that are the same wherever their files lie. The facts' values are left as they are."""
    rest = portable(replace(rules, facts=(), files=tuple(Path(file).name for file in rules.files)), rules.files)
    return replace(rest, facts=tuple(map(_storable, rules.facts)))


def _storable(fact: Fact) -> Fact:
    if (name := _name_of(fact.source.file)) != fact.source.file:
        fact = replace(fact, source=replace(fact.source, file=name))
    is_huge = type(fact.value) is int and not -(2**63) <= fact.value < 2**64
    return replace(fact, value=str(fact.value)) if is_huge else fact


def places_in(record: Record) -> list[Place]:
    return [(msgspec.json.decode(file), int(line)) for file, line in _PLACE.findall(encode(record))]


def recited(record: Citing, moves: Mapping[Place, Place]) -> Citing:
    """Return a record whose sources cite the places that their lines have moved to."""

    def moved(found: re.Match[bytes]) -> bytes:
        place = msgspec.json.decode(found[1]), int(found[2])
        file, line = moves.get(place, place)
        return b'"file":%s,"line":%d' % (encode(file), line)

    return msgspec.json.decode(_PLACE.sub(moved, encode(record)), type=type(record))


@lru_cache(maxsize=256)
def _bare(quoted: bytes) -> bytes:
    return encode(_name_of(msgspec.json.decode(quoted)))


@lru_cache(maxsize=256)
def _name_of(file: str) -> str:
    return Path(file).name if Path(file).is_absolute() else file
