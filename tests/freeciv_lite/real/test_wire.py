import socket
import struct
import threading
import zlib
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from freeciv_lite.real.connection import Connection, ServerError, dial
from freeciv_lite.real.packets import Packet
from freeciv_lite.real.versions import CAPABILITIES, V3_0, V3_2, VERSIONS
from freeciv_lite.real.wire import Codec


def frame(kind, body=b"", type_size=1):
    return struct.pack(">H", 2 + type_size + len(body)) + kind.to_bytes(type_size) + body


def decode(data, version=V3_0):
    codec = Codec()
    codec.version = version
    codec.buffer += data
    return [codec.decode(*each) for each in codec.frames()]


def test_unsent_fields_keep_their_last_value():
    first, second = decode(frame(Packet.MAP, b"\x07\x00\x20\x00\x10\x01") + frame(Packet.MAP, b"\x02\x00\x18"))
    assert (first, second) == ({"width": 32, "height": 16, "topology": 1}, {"width": 32, "height": 24, "topology": 1})


def test_a_removed_unit_starts_again_from_zero():
    at_tile_9, unchanged = (frame(Packet.FOREIGN_UNIT, body) for body in (b"\x02\0\0\x65\0\0\0\x09", b"\0\0\0\x65"))
    packets = decode(at_tile_9 + unchanged + frame(Packet.UNIT_REMOVE, b"\x01\0\x65") + unchanged)
    assert [packet.get("tile") for packet in packets] == [9, 9, None, 0]


def test_a_later_version_has_wider_and_further_fields():
    assert decode(frame(Packet.UNIT_REMOVE, b"\x01\0\x01\0\x02"), V3_2) == [{"id": 65538}]
    assert decode(frame(Packet.MAP, b"\x08\x03"), V3_2)[0]["wrap"] == 3


def test_a_truth_value_is_sent_as_its_bit_alone():
    assert Codec().encode(Packet.READY, {"player": 3, "ready": True}) == frame(Packet.READY, b"\x03\x03")
    assert Codec().encode(Packet.READY, {"player": 3, "ready": False}) == frame(Packet.READY, b"\x01\x03")


def test_both_kinds_of_compressed_block_are_unpacked_even_byte_by_byte():
    block = zlib.compress(frame(Packet.START_PHASE, b"\x01\0\x05") * 2)
    data = struct.pack(">H", 16385 + 2 + len(block)) + block + struct.pack(">HI", 65535, 6 + len(block)) + block
    codec, phases = Codec(), []
    for byte in data:
        codec.buffer.append(byte)
        phases += [codec.decode(*each)["phase"] for each in codec.frames()]
    assert phases == [5] * 4


@settings(max_examples=300)
@given(st.sampled_from(list(VERSIONS.values())), st.sampled_from(Packet), st.binary(max_size=60), st.binary(max_size=8))
def test_any_bytes_give_packets_or_a_value_error(version, kind, body, rest):
    with suppress(ValueError):
        assert len(decode(frame(kind, body) + rest, version)) >= 1


def reply(accepted, message, capabilities):
    return frame(Packet.JOIN_REPLY, bytes([accepted]) + f"{message}\0{capabilities}\0\0".encode() + b"\0\x01")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply(False, "Incompatible", "+Freeciv-3.3-network"), r"another protocol version \(\+Freeciv-3.3"),
        (reply(False, "Name taken", CAPABILITIES), "refused the login: Name taken"),
        (frame(Packet.PASSWORD_REQUEST), "asks for a password"),
        (b"HTTP/1.1 400 Bad Request\r\n" * 200, "does not speak"),
        (b"", "closed the connection"),
        (None, "has not answered for 0.3 s"),
    ],
    ids=["version", "refusal", "password", "another service", "dropped", "silent"],
)
def test_a_server_that_will_not_have_us_is_named_as_such(answer, cause):
    def serve():
        with listener.accept()[0] as link, suppress(OSError):
            link.recv(4096)
            link.recv(1) if answer is None else link.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=serve)).start()
        link = dial(f"127.0.0.1:{listener.getsockname()[1]}", 5)
        connection = Connection(link, lambda *packet: None, 0.3 if answer is None else 10, others_play=True)
        with closing(connection), pytest.raises(ServerError, match=cause):
            connection.join("tester")
        thread.join()


def test_a_ping_is_answered_while_the_player_is_away_and_nothing_is_lost():
    seen = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        link = dial(f"127.0.0.1:{listener.getsockname()[1]}", 5)
        connection = Connection(link, lambda kind, values: seen.append(kind), 10, others_play=True)
        with closing(connection), listener.accept()[0] as server:
            server.settimeout(30)
            server.sendall(reply(True, "", "+Freeciv-3.1-network") + frame(Packet.PROCESSING_FINISHED, type_size=2))
            connection.join("tester")
            server.recv(4096)
            server.sendall(frame(Packet.BEGIN_TURN, type_size=2) + frame(Packet.PING, type_size=2))
            assert server.recv(4096) == frame(Packet.PONG, type_size=2)
            assert (connection.version.name, seen) == ("3.1", [])
            connection.wait(lambda: seen == [Packet.BEGIN_TURN])
