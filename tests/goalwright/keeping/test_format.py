"""A knowledge base of each format still opens whole. The samples are never made anew: users have such files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from goalwright import Agent, InputError
from reasoner.storage.encoding import encode

MEADOW = b"bees 3\nclover 1\nmites -2\n"


def load(format, *changes):
    """Write a sample as old.db, with any changes in SQL."""
    with closing(sqlite3.connect("old.db")) as connection:
        connection.executescript(Path(__file__).with_name(f"format_{format}.sql").read_text(encoding="utf-8"))
        connection.executescript(";".join(changes))


def renamed(key, game, settings, file):
    """Return the SQL that files the sample of format 1 under another name."""
    reading = (
        f"json_set(cast(body as text), '$.game', '{game}', '$.files[0]', '{file}', '$.settings', json('{settings}'))"
    )
    episode = f"json_set(cast(body as text), '$.game', '{game}', '$.settings', json('{settings}'))"
    return [
        f"update documents set body = cast({reading} as blob) where part like '%edition'",
        f"update episodes set game = '{game}', body = cast({episode} as blob)",
        *(f"update {table} set game = '{key}' where game = 'hive'" for table in ("documents", "changes", "facts")),
    ]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("meadow.hive").write_bytes(MEADOW)


@pytest.fixture
def old(monkeypatch):
    load(1)
    with Agent("old.db") as agent:
        monkeypatch.setattr(agent.loader, "_learn", lambda *given: pytest.fail("the stored model was not used"))
        yield agent


def test_every_stored_field_is_read(old):
    store = old.goals("hive").store
    with closing(sqlite3.connect("")) as dump:
        dump.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
        stored = dict(dump.execute("select part, body from documents"))
    for part, value in {"domain": store.domain, "model": store.model, "learned lattice": store.learned}.items():
        assert json.loads(encode(value)) == json.loads(stored[part])


def test_its_edits_stand_and_can_be_undone(old):
    goals = old.goals("hive")
    assert [change.undone for change in goals.log()] == [False, True, False, False, False]
    assert [(goal.name, goal.priority) for goal in goals.lattice.goals[1:3]] == [
        ("maximize keeper bees", 2.5),
        ("flowers", 1),
    ]
    assert goals.tree().policies == ["prefer keeper bees to keeper clover (×4) until turn 2"]
    assert goals.tree().forbidden == ["keeper add mites"]
    for _ in range(4):
        goals.undo()
    assert goals.lattice == goals.store.learned


def test_its_episode_is_explained_replayed_and_followed_by_another(old):
    (decision,) = old.why(1, turn=2)
    assert (decision.action, decision.alternatives[0].goal) == ("add bees", "flowers")
    assert "150 of 150 cases" in decision.evidence[0].because[0]
    assert dict(old.boards(1))[3].gauges == (("honey", 51),)
    assert old.query("select ?score { ?e a gw:Episode; gw:score ?score }") == [{"score": 51}]
    assert old.play("hive", "greedy", turns=3).id == 2


def test_its_facts_are_one_graph_and_can_be_changed(old):
    path = '?i gw:cause/rdfs:label "keeper mites"; ^gw:evidence/^gw:top ?game . ?episode a gw:Episode; gw:game ?game'
    assert old.query(f"ask {{ {path} }}") == [{"answer": True}]
    (updated,) = old.update("delete { ?s rule:yield 3 } insert { ?s rule:yield 4 } where { ?s rule:yield 3 }")
    assert str(updated.changes[0]) == "bees: yield 3 to 4"
    assert dict(old.boards(1))[3].gauges == (("honey", 51),)


@pytest.mark.parametrize("locked", ["old.db", "."])
def test_a_read_only_one_is_read_and_stays_as_it_was(read_only, locked):
    load(1)
    before = Path("old.db").read_bytes()
    with read_only(locked), Agent("old.db") as agent:
        assert agent.goals("hive").show("flowers").kind == "maximize"
        assert (len(agent.why(1)), len(list(agent.boards(1)))) == (3, 4)
        assert agent.query("select ?name { ?g a gw:Game; rdfs:label ?name }") == [{"name": "hive"}]
        with pytest.raises(InputError, match="read-only"):
            agent.goals("hive").undo()
    assert (Path("old.db").read_bytes(), sorted(map(str, Path().iterdir()))) == (before, ["meadow.hive", "old.db"])


def test_a_migration_that_fails_leaves_format_1(monkeypatch):
    load(1)
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr("reasoner.storage.game_store.GameStore.describe", lambda store: 1 / 0)
        Agent("old.db")
    with closing(sqlite3.connect("old.db")) as connection:
        assert connection.execute("pragma user_version").fetchall() == [(1,)]
    with Agent("old.db") as agent:
        assert len(agent.goals("hive").log()) == 5


def test_a_game_that_was_moved_before_the_migration_is_found_under_both_paths(tmp_path):
    gone = str(tmp_path / "gone" / "meadow.hive")
    load(1, *renamed(gone, gone, "{}", gone))
    with Agent("old.db") as agent:
        assert '"flowers"' in agent.goals(gone).export()
        with pytest.raises(InputError, match="files have gone"):
            list(agent.boards(1))
        assert len(agent.goals("meadow.hive").log()) == 5
        assert dict(agent.boards(1))[3].gauges == (("honey", 51),)


def test_a_board_that_was_named_by_a_relative_path_gets_its_whole_one(tmp_path):
    board = str(tmp_path / "meadow.hive")
    load(1, *renamed("tag board=./meadow.hive", "tag", '{"board": "./meadow.hive"}', board))
    with Agent("old.db") as agent:
        assert len(agent.goals("tag", {"board": "meadow.hive"}).log()) == 5
        assert agent.episodes()[0].settings == {"board": board}


def test_a_lattice_that_was_damaged_before_the_migration_is_repaired():
    load(1, "update documents set body = substr(body, 1, 50) where part like '%lattice'")
    with Agent("old.db") as agent:
        with pytest.raises(InputError, match="repairs it"):
            agent.goals("hive").tree()
        agent.learn("hive")
        assert agent.goals("hive").show("keeper bees").priority == 2.5


def test_an_episode_that_this_code_would_play_otherwise_says_so(old, monkeypatch):
    monkeypatch.setattr("hive.game.Season.score", property(lambda match: match.honey + 1))
    with pytest.raises(InputError, match="code has changed"):
        list(old.boards(1))


@pytest.fixture
def second():
    """Format 2, with two games whose files have gone."""
    load(2)
    with Agent("old.db") as agent:
        yield agent


def test_format_2_has_its_editions_edits_and_episodes(second, monkeypatch):
    monkeypatch.setattr(second.loader, "_learn", lambda *given: pytest.fail("the stored model was not used"))
    game, goals = "/games/my.hive", second.goals("/games/my.hive")
    assert [[str(one) for one in edition.rules] for edition in second.editions(game)] == [[], ["bees: yield 3 to 5"]]
    assert [(one.replaced_by, one.part_of) for one in goals.log()] == [(2, 0), (0, 0), (0, 2), (0, 2), (0, 0)]
    assert (goals.show("flowers").priority, goals.tree().forbidden) == (2, ["keeper add mites"])
    for episode in second.episodes(game):
        assert dict(second.boards(episode.id))[3].gauges == (("honey", episode.score),)
        assert second.why(episode.id, turn=2)[0].evidence
        assert second.story(episode.id).decisions == 3
        assert second.what_if(game, "never add bees", turn=1, episode=episode.id).seeds[0].score_before == episode.score
    assert second.query('select ?y { ?t rdfs:label "bees"; rule:yield ?y }') == [{"y": 5}]
    second.restore(game)
    assert second.play(game, "greedy", turns=3).score == second.episodes()[0].score


def test_format_2_is_learned_again_from_its_facts_and_what_it_watched(second):
    second.update("delete { ?s rule:hit_points 30 } insert { ?s rule:hit_points 40 } where { ?s rule:hit_points 30 }")
    assert "its copy of what you had it watch: mine.jsonl" in str(second.learn("/games/my.rts"))
    assert second.play("/games/my.rts", "legal").steps == 200
