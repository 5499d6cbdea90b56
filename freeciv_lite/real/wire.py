"""Freeciv's wire format: framing, compression and delta coding."""

import struct
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from freeciv_lite.real.packets import FORGETS, LAYOUTS, OF_ONE_VIEW, UNREAD, WHOLE, Field, Packet, fields
from freeciv_lite.real.versions import V3_0, Version

COMPRESSED = 16385  # a length from here up marks a compressed block
JUMBO = 65535  # the real length follows in four bytes
MAX_BLOCK = 16 * 2**20  # the server's own buffer holds half a megabyte

Values = dict[str, Any]
Reader = Callable[[bytes, int, Values], tuple[Any, int]]  # from the data, an offset and the packet so far

_KNOWN = {packet.value: packet for packet in Packet}


class Codec:
    """Turns one connection's bytes into packets and back. Malformed data raises `ValueError`.

    Joining is the same in every version; `speak` then switches to the server's.
    """

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.version, self.type_size = V3_0, 1
        self.last: dict[tuple[int, int], Values] = {}

    def speak(self, version: Version) -> None:
        self.version, self.type_size = version, 2

    def encode(self, kind: Packet, values: Values) -> bytes:
        """Return a packet with all its fields. Values that this version has no field for are left out."""
        body, bits = b"", 0
        layout = [field for field, _ in _readers(kind, self.version)]
        for bit, field in enumerate(layout):
            value = 0 if field.name.isdigit() else values[field.name]
            if field.type == "?" and kind not in WHOLE:
                bits |= bool(value) << bit
            else:
                bits |= 1 << bit
                body += _packed(field, value)
        if kind not in WHOLE:
            body = bits.to_bytes((len(layout) + 7) // 8, "little") + body
        return struct.pack(">H", 2 + self.type_size + len(body)) + kind.to_bytes(self.type_size) + body

    def frames(self) -> Iterator[tuple[Packet, bytes]]:
        """Take the whole packets off the buffer, as type and body, passing over the types that we do not use."""
        while frame := self._frame():
            if kind := _KNOWN.get(int.from_bytes(frame[2 : 2 + self.type_size])):
                yield kind, frame[2 + self.type_size :]

    def decode(self, kind: Packet, body: bytes) -> Values:
        """Return a packet's fields. Packets must be decoded in the order in which they came."""
        if not (readers := _readers(kind, self.version)):
            return {}
        try:
            values, at = self._whole(kind, body) if kind in WHOLE else self._delta(kind, body)
        except (struct.error, IndexError) as error:
            raise ValueError(f"a packet of type {kind.value} is cut short") from error
        if at != len(body) and readers[-1][0].type != UNREAD:
            raise ValueError(f"a packet of type {kind.value} has {len(body)} bytes, not {at}")
        for forgotten in FORGETS.get(kind, ()):
            self.last.pop((forgotten, values["id"]), None)
        return values

    def forget_view(self) -> None:
        """Forget what the server forgets when the connection changes its player."""
        self.last = {key: values for key, values in self.last.items() if key[0] not in OF_ONE_VIEW}

    def _frame(self) -> bytes:
        """Take the next packet off the buffer, unpacking a compressed block in place; nothing if it is incomplete."""
        buffer = self.buffer
        while len(buffer) >= 2:
            length, header = int.from_bytes(buffer[:2]), 0
            if length == JUMBO:
                if len(buffer) < 6:
                    break
                length, header = int.from_bytes(buffer[2:6]), 6
            elif length >= COMPRESSED:
                length, header = length - COMPRESSED, 2
            if not 2 + self.type_size <= length <= MAX_BLOCK:
                raise ValueError(f"a packet has the length {length}")
            if len(buffer) < length:
                break
            if not header:
                frame = bytes(buffer[:length])
                del buffer[:length]
                return frame
            inflater = zlib.decompressobj()
            try:
                buffer[:length] = inflater.decompress(buffer[header:length], MAX_BLOCK)
            except zlib.error as error:
                raise ValueError(str(error)) from error
            if not inflater.eof or len(buffer) > 2 * MAX_BLOCK:
                raise ValueError("a compressed block is cut off or too large")
        return b""

    def _whole(self, kind: Packet, data: bytes) -> tuple[Values, int]:
        values: Values = {}
        at = 0
        for field, read in _readers(kind, self.version):
            values[field.name], at = read(data, at, values)
        return values, at

    def _delta(self, kind: Packet, data: bytes) -> tuple[Values, int]:
        """Read a bit for each field, the key, and then the fields that changed. A truth value is its bit."""
        readers = _readers(kind, self.version)
        keyed = readers[0][0].is_key
        at = (len(readers) - keyed + 7) // 8
        bits = int.from_bytes(data[:at], "little")
        key, at = readers[0][1](data, at, {}) if keyed else (0, at)
        values = dict(self.last.get((kind, key)) or {field.name: _zero(field) for field, _ in readers})
        if keyed:
            values["id"] = key
        for field, read in readers[keyed:]:
            if field.type == "?" and not field.length:
                values[field.name] = bool(bits & 1)
            elif bits & 1:
                values[field.name], at = read(data, at, values)
            bits >>= 1
        self.last[kind, key] = values
        return values, at


def _packed(field: Field, value: Any) -> bytes:
    if field.type == "s":
        return bytes(value.encode() + b"\0")
    return struct.pack(f">{field.type.strip('()')}", *(value if field.type[0] == "(" else (value,)))


def _zero(field: Field) -> Any:
    """Return a field's value before any was sent."""
    if field.length:
        size = field.length.removeprefix("diff")
        return (_zero(field._replace(length="")),) * int(size) if size.isdigit() else ()
    return "" if field.type == "s" else (0,) * (len(field.type) - 2) if field.type[0] == "(" else 0


@cache
def _readers(kind: Packet, version: Version) -> list[tuple[Field, Reader]]:
    return [(field, _reader(field, version)) for field in fields(LAYOUTS.get(kind, ""), version)]


def _reader(field: Field, version: Version) -> Reader:
    """Return the function that reads a field."""

    def text(data: bytes, at: int, values: Values) -> tuple[str, int]:
        end = data.index(0, at)
        return data[at:end].decode(errors="replace"), end + 1

    def texts(data: bytes, at: int, values: Values) -> tuple[list[str], int]:
        items = []
        for _ in range(values[field.length]):
            word, at = text(data, at, values)
            items.append(word)
        return items, at

    def bit_vector(data: bytes, at: int, values: Values) -> tuple[int, int]:
        end = at + int(field.type[1:])
        return int.from_bytes(data[at:end], "little"), end

    def number(data: bytes, at: int, values: Values) -> tuple[int, int]:
        return item.unpack_from(data, at)[0], at + item.size

    def array(data: bytes, at: int, values: Values) -> tuple[tuple[Any, ...], int]:
        if field.length == "own":
            count, at = data[at], at + 1
        else:
            count = int(field.length) if field.length.isdigit() else values[field.length]
        end = at + count * item.size
        if field.type[0] == "(":
            return tuple(item.unpack_from(data, start) for start in range(at, end, item.size)), end
        return struct.unpack_from(f">{count}{field.type}", data, at), end

    def changes(data: bytes, at: int, values: Values) -> tuple[tuple[int, ...], int]:
        items = list(values[field.name])
        index = struct.Struct(">B" if len(items) < 2**8 else ">H")
        while (place := index.unpack_from(data, at)[0]) != (version.diff_end or len(items)):
            items[place], at = number(data, at + index.size, values)
        return tuple(items), at + index.size

    if field.type == UNREAD:
        return lambda data, at, values: (0, at)
    if field.type == "s":
        return texts if field.length else text
    if field.type[0] == "x":
        return bit_vector
    item = struct.Struct(f">{field.type.strip('()')}")
    return changes if field.length.startswith("diff") else array if field.length else number
