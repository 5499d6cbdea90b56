"""The server: the page's files, and `POST /api/NAME` for each method of `WebApi`, with its arguments as JSON."""

import inspect
import mimetypes
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from goalwright.drawing.svg import stylesheet
from goalwright.web.api import CALLS, WebApi
from goalwright.web.guards import OwnRequestsOnly
from goalwright.web.sessions import Sessions
from kb.errors import InputError
from kb.files import MAX_FILE_BYTES
from reasoner.storage.encoding import encode

HOST = "127.0.0.1"
JSON = "application/json"


class ApiPool:
    """An API object for each request under way, so that a long game holds up no edit. The warmest is used first."""

    def __init__(self, kb: Path, game: str | None) -> None:
        self._kb, self._game, self._sessions = kb, game, Sessions()
        self._free: list[WebApi] = []

    def answer(self, call: str, body: bytes) -> Response:
        """Return the answer to a call, or its refusal."""
        try:
            arguments = msgspec.structs.asdict(msgspec.json.decode(body or b"{}", type=_arguments(call)))
        except (ValueError, RecursionError) as error:
            return _refusal(f"cannot read the request: {error}", 400)
        try:
            with self._borrowed() as api:
                return Response(encode(getattr(api, call)(**arguments)), media_type=JSON)
        except InputError as error:
            return _refusal(" ".join([str(error), *getattr(error, "__notes__", ())]), 400)

    @contextmanager
    def _borrowed(self) -> Iterator[WebApi]:
        try:
            api = self._free.pop()
        except IndexError:
            api = WebApi(self._kb, self._game, self._sessions)
        try:
            yield api
        finally:
            self._free.append(api)


@cache
def _arguments(call: str) -> type[msgspec.Struct]:
    """Return the record type of a call's arguments, by which a request is checked."""
    _, *parameters = inspect.signature(getattr(WebApi, call)).parameters.values()
    fields = [
        (one.name, one.annotation, msgspec.NODEFAULT if one.default is one.empty else one.default) for one in parameters
    ]
    return msgspec.defstruct(call, fields, kw_only=True, forbid_unknown_fields=True)


def _refusal(cause: str, status: int) -> Response:
    return Response(encode({"error": cause}), status, media_type=JSON)


def application(kb: Path, game: str | None = None) -> Starlette:
    """Return the workbench of a knowledge base, as an ASGI application."""
    apis = ApiPool(kb, game)
    mimetypes.add_type(
        "text/javascript", ".js"
    )  # Windows' registry may say otherwise, and a browser then runs no module

    async def call(request: Request) -> Response:
        if request.path_params["call"] not in CALLS:
            return _refusal("there is no such call", 404)
        if not request.headers.get("content-type", "").startswith(JSON):  # no form of another site can send this
            return _refusal(f"send {JSON}", 415)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_FILE_BYTES:
                return _refusal(f"the request is larger than the limit of {MAX_FILE_BYTES:,} bytes", 413)
        return await run_in_threadpool(apis.answer, request.path_params["call"], bytes(body))

    routes = [
        Route("/api/{call}", call, methods=["POST"]),
        Route("/drawing.css", lambda request: Response(stylesheet(), media_type="text/css")),
        Mount("/", StaticFiles(directory=str(files(__package__) / "static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(OwnRequestsOnly)])


def serve(kb: Path, game: str | None, port: int, announce: Callable[[str], None]) -> None:
    """Serve on loopback until interrupted."""
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno).lower() if isinstance(error, OSError) and error.errno else error
        raise InputError(f"cannot listen on port {port}: {cause}; choose another, or 0 for any") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        application(kb, game), log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1
    )
    with listener, suppress(KeyboardInterrupt):
        announce(f"http://{HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
