"""A connection to a Freeciv server: joining, sending requests, and waiting with a deadline."""

import socket
import time
from collections.abc import Callable

from freeciv_lite.real.packets import CAPABILITIES, VERSION, Packet
from freeciv_lite.real.wire import Codec, Values
from kb.errors import InputError


class ServerError(InputError):
    """The server cannot be started, joined or reached any more."""


class Connection:
    """Hands every packet to `handle`, and answers pings.

    The server has `patience` seconds to send something other than a ping. Where `others_play`, a turn can take any
    time, so a silent server is asked for a sign of life before it is given up.
    """

    def __init__(
        self, link: socket.socket, handle: Callable[[Packet, Values], None], patience: float, others_play: bool
    ) -> None:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.link, self.handle, self.patience, self.others_play = link, handle, patience, others_play
        self.codec = Codec()
        self.id: int | None = None
        self.unanswered = 0
        self.heard = time.monotonic()

    def join(self, user: str) -> None:
        """Log in, or say why the server refuses."""
        self.send(Packet.JOIN_REQUEST, user, CAPABILITIES, "", *VERSION)
        self.wait(lambda: self.id is not None and not self.unanswered)

    def send(self, kind: Packet, *values: int | str) -> None:
        """Send a request without waiting for its effects."""
        self.unanswered += 1
        self.link.settimeout(self.patience)
        try:
            self.link.sendall(self.codec.encode(kind, *values))
        except OSError as error:
            raise ServerError(f"the connection to the Freeciv server was lost: {error}") from error

    def request(self, kind: Packet, *values: int | str) -> None:
        """Send a request, and take in its effects."""
        self.send(kind, *values)
        self.settle()

    def settle(self) -> None:
        """Take in the effects of all requests."""
        self.wait(lambda: not self.unanswered)

    def wait(self, done: Callable[[], bool]) -> None:
        """Take in packets, one at a time, until the condition holds."""
        self.heard = time.monotonic()
        try:
            while not done():
                for kind, values in self.codec.packets():
                    self._take(kind, values)
                    if done():
                        return
                self._receive()
        except (ValueError, LookupError) as error:
            raise ServerError(f"the server does not speak Freeciv's 3.0 protocol: {error}") from error

    def close(self) -> None:
        self.link.close()

    def _receive(self) -> None:
        left = self.heard + self.patience - time.monotonic()
        if left <= 0:
            raise ServerError(f"the Freeciv server has not answered for {self.patience:g} s (the setting patience)")
        self.link.settimeout(min(left, self.patience / 4))
        try:
            data = self.link.recv(2**16)
        except TimeoutError:
            if self.others_play and not self.unanswered:
                self.send(Packet.HEARTBEAT)
            return
        except OSError as error:
            raise ServerError(f"the connection to the Freeciv server was lost: {error}") from error
        if not data:
            raise ServerError("the Freeciv server closed the connection")
        self.codec.buffer += data

    def _take(self, kind: Packet, values: Values) -> None:
        if kind == Packet.PING:
            self.send(Packet.PONG)
            return
        if kind != Packet.PROCESSING_FINISHED or self.others_play:
            self.heard = time.monotonic()
        if kind == Packet.PROCESSING_FINISHED:
            self.unanswered = max(0, self.unanswered - 1)
        elif kind == Packet.JOIN_REPLY:
            self._joined(values)
        elif kind == Packet.PASSWORD_REQUEST:
            raise ServerError("the Freeciv server refused the login: it asks for a password; start it without --auth")
        elif kind == Packet.SHUTDOWN:
            raise ServerError("the Freeciv server shut down")
        else:
            self.handle(kind, values)

    def _joined(self, reply: Values) -> None:
        theirs = reply["capabilities"].split()
        if not set(theirs) >= set(CAPABILITIES.split()):
            version = theirs[0] if theirs else "unknown"
            raise ServerError(
                f"the server has another protocol version ({version}); this client needs Freeciv 3.0.6 or a later 3.0"
            )
        if not reply["accepted"]:
            raise ServerError(f"the Freeciv server refused the login: {' '.join(reply['message'].split())}")
        self.id = reply["connection"]


def dial(address: str, patience: float) -> socket.socket:
    """Return a socket that is connected to HOST:PORT."""
    host, _, port = address.rpartition(":")
    if not (host and port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 2**16):
        raise InputError(f'connect takes HOST:PORT, such as localhost:5556, not "{address}"')
    try:
        return socket.create_connection((host.strip("[]"), int(port)), patience)
    except (OSError, UnicodeError) as error:
        raise ServerError(f"cannot reach a Freeciv server at {address}: {error}") from error
