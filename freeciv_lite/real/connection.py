"""A connection to a Freeciv server: joining, sending requests, and waiting with a deadline."""

import select
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from freeciv_lite.real.packets import Packet
from freeciv_lite.real.versions import CAPABILITIES, SUPPORTED, Version, version_with
from freeciv_lite.real.wire import Codec, Values
from kb.errors import InputError

ATTEND_SECONDS = 0.25  # between looks at the socket while the player thinks
MAX_BACKLOG = 10**6  # packets that may wait for the player


class ServerError(InputError):
    """The server cannot be started, joined or reached any more."""


class Connection:
    """Hands every packet to `handle`, and answers pings, even while the player is busy or waits for a person.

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
        self.backlog: deque[tuple[Packet, bytes]] = deque()  # what came while nobody was waiting
        self.lock, self.closed = threading.RLock(), threading.Event()

    @property
    def version(self) -> Version:
        """The server's, once it is joined."""
        return self.codec.version

    def join(self, user: str) -> None:
        """Log in, or say why the server refuses."""
        self.send(Packet.JOIN_REQUEST, user=user, capabilities=CAPABILITIES, label="", major=3, minor=0, patch=6)
        self.wait(lambda: self.id is not None and not self.unanswered)
        threading.Thread(target=self._attend, name="freeciv-pings", daemon=True).start()

    def send(self, packet: Packet, /, **values: Any) -> None:
        """Send a request without waiting for its effects."""
        with self.lock:
            self.unanswered += 1
            try:
                self.link.settimeout(self.patience)
                self.link.sendall(self.codec.encode(packet, values))
            except OSError as error:
                raise ServerError(f"the connection to the Freeciv server was lost: {error}") from error

    def request(self, packet: Packet, /, **values: Any) -> None:
        """Send a request, and take in its effects."""
        self.send(packet, **values)
        self.settle()

    def settle(self) -> None:
        """Take in the effects of all requests."""
        self.wait(lambda: not self.unanswered)

    def wait(self, done: Callable[[], bool]) -> None:
        """Take in packets, one at a time, until the condition holds."""
        with self.lock:
            self.heard = time.monotonic()
            try:
                while not done():
                    if frame := self.backlog.popleft() if self.backlog else next(self.codec.frames(), None):
                        self._take(frame[0], self.codec.decode(*frame))
                    else:
                        self._receive()
            except (ValueError, LookupError) as error:
                name = "" if self.id is None else f" {self.version.name}"
                raise ServerError(f"the server does not speak Freeciv's{name} protocol: {error}") from error

    def close(self) -> None:
        self.closed.set()
        with self.lock:
            self.link.close()

    def _attend(self) -> None:
        """Answer pings whenever nobody is waiting, and keep all else for later. A fault is left for `wait` to meet."""
        with suppress(OSError, ValueError, ServerError):
            while not self.closed.wait(ATTEND_SECONDS):
                with self.lock:
                    self._put_aside()
                    while len(self.backlog) < MAX_BACKLOG and select.select([self.link], [], [], 0)[0]:
                        if not (data := self.link.recv(2**16)):
                            return
                        self.codec.buffer += data
                        self._put_aside()

    def _put_aside(self) -> None:
        for frame in self.codec.frames():
            if frame[0] == Packet.PING:
                self.send(Packet.PONG)
            else:
                self.backlog.append(frame)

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
        if (version := version_with(theirs)) is None:
            name = theirs[0] if theirs else "unknown"
            raise ServerError(f"the server has another protocol version ({name}); this client speaks {SUPPORTED}")
        if not reply["accepted"]:
            raise ServerError(f"the Freeciv server refused the login: {' '.join(reply['message'].split())}")
        self.id = reply["connection"]
        self.codec.speak(version)


def dial(address: str, patience: float) -> socket.socket:
    """Return a socket that is connected to HOST:PORT."""
    host, _, port = address.rpartition(":")
    if not (host and port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 2**16):
        raise InputError(f'connect takes HOST:PORT, such as localhost:5556, not "{address}"')
    try:
        return socket.create_connection((host.strip("[]"), int(port)), patience)
    except (OSError, UnicodeError) as error:
        raise ServerError(f"cannot reach a Freeciv server at {address}: {error}") from error
