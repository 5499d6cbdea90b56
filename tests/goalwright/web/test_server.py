import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import pytest

HIVE = {"name": "hive"}
DISABLE = json.dumps({"game": HIVE, "words": ["disable", "keeper bees"]})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "127.0.0.1.elsewhere.example"}, 403),
        ({"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_another_sites_request_changes_nothing(server, agent, headers, status):
    assert server.send("POST", "/api/edit", DISABLE, headers).status == status
    assert agent.goals("hive").log() == []


def test_the_pages_own_request_is_answered_under_any_name_of_this_computer(server, agent):
    for host in (f"127.0.0.1:{server.port}", "localhost:9000"):
        assert server.send("POST", "/api/edit", DISABLE, {"Host": host, "Origin": f"http://{host}"}).status == 200
    assert not agent.goals("hive").show("keeper bees").enabled


def test_only_the_pages_files_are_served_and_no_other_site_may_frame_them(server):
    assert "frame-ancestors 'none'" in server.send("GET", "/").headers["content-security-policy"]
    assert server.send("GET", "/", headers={"Host": "elsewhere.example"}).status == 403
    for path in ("/../api.py", "/%2e%2e/api.py", "/api/edit"):
        assert server.send("GET", path).status == 404


@pytest.mark.parametrize(
    ("call", "body", "cause"),
    [
        ("_goals", "{}", "no such call"),
        ("edit", "{", "cannot read the request"),
        ("edit", b'{"game": {"name": "\xff"}, "words": []}', "cannot read the request"),
        ("edit", '{"game": {"name": "hive"}, "words": [1]}', "$.words[0]"),
        ("edit", '{"game": {"name": "hive"}, "words": ["link", "keeper bees", "keeper honey"]}', "cycle"),
        ("lattice", '{"game": {"name": "hiev"}, "view": {}}', "did you mean"),
        ("episode", '{"id": 99999999999999999999}', "no episode"),
        ("play", '{"game": {"name": "hive"}, "match": {"player": "Human"}, "seed": 0}', "in a terminal"),
        (
            "play",
            '{"game": {"name": "rts"}, "match": {"settings": {"opponent": " Human"}}, "seed": 0}',
            "in a terminal",
        ),
        ("adopt", '{"game": {"name": "hive"}, "edit": "never add bees", "stamp": "old"}', "has changed since"),
        ("query", '{"sparql": "DELETE WHERE { ?s ?p ?o }"}', "can only read"),
    ],
)
def test_a_bad_request_gets_its_cause(server, call, body, cause):
    response = server.send("POST", f"/api/{call}", body)
    assert response.status in (400, 404) and cause in json.loads(response.body)["error"]


def test_a_query_that_would_never_end_is_stopped(server, monkeypatch):
    monkeypatch.setattr("goalwright.web.querying.SECONDS", 0.2)
    endless = f'ask {{ filter regex("{"a" * 80}!", "^(a+)+$") }}'
    assert "more than 0.2 s" in server.call("query", sparql=endless)["error"]


def test_the_page_and_another_writer_lose_none_of_each_others_edits(server, agent):
    agent.learn("hive")

    def through_the_page(factor):
        return server.call("edit", game=HIVE, words=["priority", "keeper bees", str(factor)])

    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(through_the_page, range(2, 42))
        for factor in range(2, 42):
            agent.goals("hive").priority("keeper clover", factor)
        assert all(answer["said"].startswith("~ maximize keeper bees") for answer in answers)
    through_the_page(50)
    agent.goals("hive").disable("keeper mites")
    through_the_page(60)
    assert len(server.call("log", game=HIVE)) == 83
    edited = {goal.term.predicate: (goal.priority, goal.enabled) for goal in agent.goals("hive").lattice.goals[1:]}
    assert edited == {"bees": (60, True), "clover": (41, True), "mites": (1, False)}


def test_an_episode_whose_rules_have_changed_keeps_its_traces_and_boards(server, agent, tmp_path):
    (tmp_path / "my.hive").write_text("bees 3\n")
    agent.play(tmp_path / "my.hive", turns=3)
    boards = server.call("boards", id=1)
    assert [frame["turn"] for frame in boards["frames"]] == [0, 1, 2, 3]
    (tmp_path / "my.hive").write_text("bees 2\n")
    assert server.call("boards", id=1) == boards
    assert len(server.call("episode", id=1)["decisions"]) == 3


def test_serve_listens_on_loopback_until_interrupted_and_refuses_a_port_in_use(cli):
    command = [sys.executable, "-m", "goalwright", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert b"<title>goalwright" in build_opener(ProxyHandler({})).open(url, timeout=60).read()
            assert "already in use" in cli(f"serve --port {url.split(':')[2].strip('/')}", 2).stderr
        finally:
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
