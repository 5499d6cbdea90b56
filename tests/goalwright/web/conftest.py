import json
import shutil
import socket
import threading
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
import uvicorn

from goalwright.web.server import application

# An answer is handed over already read, so the page has done all that it does with it before the next task runs.
HOLDING = """
const realFetch = fetch;
window.held = new Map();
window.holding = new Set();
window.fetch = async (path, request) => {
  const name = path.replace("api/", "");
  const isHeld = holding.has(name);
  const response = await realFetch(path, request);
  const answer = await response.json();
  if (isHeld) await new Promise((resolve) => held.get(name).push(resolve));
  return { ok: response.ok, json: async () => answer };
};
window.awaitHeld = async (name, count) => {
  for (const deadline = Date.now() + 60_000; held.get(name).length < count; ) {
    if (Date.now() > deadline) throw new Error(`the page did not call ${name} ${count} times`);
    await new Promise((done) => setTimeout(done, 10));
  }
};
window.release = async (name) => {
  holding.delete(name);
  for (const resolve of held.get(name).reverse()) await new Promise((done) => (resolve(), setTimeout(done)));
};
"""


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
    page, faults = chromium.new_page(viewport={"width": 1280, "height": 800}), []
    own = ("http://127.0.0.1:", "data:", "blob:", "file:")
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def slow(page):
    """Keep the answers to the page's calls from it: those asked between `hold` and `let_pass`, until `release`."""
    page.add_init_script(HOLDING)
    return SimpleNamespace(
        hold=lambda name: page.evaluate("name => void (holding.add(name), held.set(name, []))", name),
        let_pass=lambda name: page.evaluate("name => holding.delete(name)", name),
        await_held=lambda name, count=1: page.evaluate("given => awaitHeld(...given)", [name, count]),
        release=lambda name: page.evaluate("name => release(name)", name),
    )
