"""Freeciv's wire format: framing, compression and delta coding."""

import struct
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from freeciv_lite.real.packets import FORGETS, LAYOUTS, OF_ONE_VIEW, WHOLE, Field, Packet, fields

COMPRESSED = 16385  # a length from here up marks a compressed block
JUMBO = 65535  # the real length follows in four bytes
MAX_BLOCK = 16 * 2**20  # the server's own buffer holds half a megabyte
END_OF_DIFF = 255

Values = dict[str, Any]
Reader = Callable[[bytes, int, Values], tuple[Any, int]]  # from the data, an offset and the packet so far


class Codec:
    """Turns one connection's bytes into packets and back. Malformed data raises `ValueError`."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.type_size = 1  # two bytes after the join reply
        self.last: dict[tuple[int, int], Values] = {}
        self.fields = {kind: fields(layout) for kind, layout in LAYOUTS.items()}
        self.readers = {kind: [(f, _reader(f)) for f in layout] for kind, layout in self.fields.items()}
        self.known = {packet.value: packet for packet in Packet}

    def encode(self, kind: Packet, *values: int | str) -> bytes:
        """Return a packet with all its fields, in the layout's order."""
        body, bits = b"", 0
        layout = self.fields.get(kind, [])
        for bit, (field, value) in enumerate(zip(layout, values, strict=True)):
            if field.type == "?" and kind not in WHOLE:
                bits |= bool(value) << bit
            else:
                bits |= 1 << bit
                body += value.encode() + b"\0" if isinstance(value, str) else struct.pack(f">{field.type}", value)
        if kind not in WHOLE:
            body = bits.to_bytes((len(layout) + 7) // 8, "little") + body
        return struct.pack(">H", 2 + self.type_size + len(body)) + kind.to_bytes(self.type_size) + body

    def packets(self) -> Iterator[tuple[Packet, Values]]:
        """Yield the whole packets in the buffer, passing over the types that we do not use."""
        try:
            while frame := self._frame():
                kind = self.known.get(int.from_bytes(frame[2 : 2 + self.type_size]))
                if kind is not None:
                    yield kind, self._decode(kind, frame, 2 + self.type_size)
        except (struct.error, zlib.error, IndexError) as error:
            raise ValueError(str(error)) from error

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
            buffer[:length] = inflater.decompress(buffer[header:length], MAX_BLOCK)
            if not inflater.eof or len(buffer) > 2 * MAX_BLOCK:
                raise ValueError("a compressed block is cut off or too large")
        return b""

    def _decode(self, kind: Packet, data: bytes, at: int) -> Values:
        if kind not in self.readers:
            return {}
        values, at = self._whole(kind, data, at) if kind in WHOLE else self._delta(kind, data, at)
        if at != len(data):
            raise ValueError(f"a packet of type {kind.value} has {len(data)} bytes, not {at}")
        for forgotten in FORGETS.get(kind, ()):
            self.last.pop((forgotten, values["id"]), None)
        if kind == Packet.JOIN_REPLY:
            self.type_size = 2
        return values

    def _whole(self, kind: Packet, data: bytes, at: int) -> tuple[Values, int]:
        values: Values = {}
        for field, read in self.readers[kind]:
            values[field.name], at = read(data, at, values)
        return values, at

    def _delta(self, kind: Packet, data: bytes, at: int) -> tuple[Values, int]:
        """Read a bit for each field, the key, and then the fields that changed. A truth value is its bit."""
        readers = self.readers[kind]
        keyed = readers[0][0].is_key
        end = at + (len(readers) - keyed + 7) // 8
        bits, at = int.from_bytes(data[at:end], "little"), end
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


def _zero(field: Field) -> Any:
    """Return a field's value before any was sent."""
    if field.length:
        size = field.length.removeprefix("diff")
        return (0,) * int(size) if size.isdigit() else ()
    return "" if field.type == "s" else 0


def _reader(field: Field) -> Reader:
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

    def array(data: bytes, at: int, values: Values) -> tuple[tuple[int, ...], int]:
        if field.length == "own":
            count, at = data[at], at + 1
        else:
            count = int(field.length) if field.length.isdigit() else values[field.length]
        return struct.unpack_from(f">{count}{field.type}", data, at), at + count * item.size

    def changes(data: bytes, at: int, values: Values) -> tuple[tuple[int, ...], int]:
        items = list(values[field.name])
        while data[at] != END_OF_DIFF:
            items[data[at]], at = number(data, at + 1, values)
        return tuple(items), at + 1

    if field.type == "s":
        return texts if field.length else text
    if field.type[0] == "x":
        return bit_vector
    item = struct.Struct(f">{field.type}")
    return changes if field.length.startswith("diff") else array if field.length else number
