"""Keeping other sites out. A page elsewhere can make a browser send requests here, even under a name of its own."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)  # any port, for a tunnel
_ANSWER_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def is_own(headers: Headers) -> bool:
    """Tell whether a request names this computer as its host, and comes from no other site's page."""
    host = headers.get("host", "")
    is_link = headers.get("sec-fetch-mode") == "navigate"
    return (
        bool(_LOOPBACK.fullmatch(host))
        and headers.get("origin", f"http://{host}").casefold() == f"http://{host}".casefold()
        and (is_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none"))
    )


class OwnRequestsOnly:
    """Middleware that refuses every other request, and forbids the page to load anything from elsewhere."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ANSWER_HEADERS)
            await send(message)

        refusal = PlainTextResponse("The workbench answers only its own page, on this computer.", 403)
        await (self._app if is_own(Headers(scope=scope)) else refusal)(scope, receive, send_guarded)
