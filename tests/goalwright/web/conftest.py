import json
import shutil
import socket
import threading
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
import uvicorn

from goalwright.web.server import application


@pytest.fixture
def server(agent):
    """The workbench of the agent's knowledge base, opened on the example game."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = uvicorn.Server(uvicorn.Config(application(agent.kb.path, "hive"), log_config=None, lifespan="off"))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        port = listener.getsockname()[1]

        def send(method, path, body=None, headers=()):
            connection = HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request(method, path, body, {"Content-Type": "application/json", **dict(headers)})
            response = connection.getresponse()
            response.body = response.read()
            connection.close()
            return response

        def call(name, **arguments):
            return json.loads(send("POST", f"/api/{name}", json.dumps(arguments)).body)

        yield SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}/", send=send, call=call)
        running.should_exit = running.force_exit = True
        thread.join()


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(chromium):
    """A browser's page. A script that fails, or a request that leaves this computer, fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page, faults = chromium.new_page(viewport={"width": 1440, "height": 900}), []
    own = ("http://127.0.0.1:", "data:", "blob:", "file:")
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
