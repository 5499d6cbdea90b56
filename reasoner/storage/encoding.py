"""Records as JSON."""

from typing import Any

import msgspec


def encode(value: object) -> bytes:
    """Return a value as JSON. NumPy's numbers and arrays, which players' figures often are, count as plain ones."""
    return msgspec.json.encode(value, enc_hook=_plain)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise NotImplementedError(f"a {type(value).__name__} cannot be stored")
    return value.tolist()
