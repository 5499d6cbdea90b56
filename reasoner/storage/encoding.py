"""Records as bytes, and back."""

from typing import Any, TypeVar

import msgspec

from kb.database import KnowledgeBase
from kb.errors import DamageError

Stored = TypeVar("Stored")


def encode(value: object) -> bytes:
    """Return a value as JSON. NumPy's numbers and arrays, which players' figures often are, count as plain ones."""
    return msgspec.json.encode(value, enc_hook=plain_value)


def decode(kb: KnowledgeBase, body: bytes, kind: type[Stored], complaint: str, codec: Any = msgspec.json) -> Stored:
    """Return a stored record. `complaint` is what the user is told if it is damaged."""
    try:
        record: Stored = codec.decode(body, type=kind)
    except (msgspec.DecodeError, ValueError, TypeError, RecursionError) as error:
        raise DamageError(complaint, kb.path) from error
    return record


def plain_value(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise NotImplementedError(f"a {type(value).__name__} cannot be stored")
    return value.tolist()
