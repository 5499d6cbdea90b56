"""Relearning, moving and importing lose nothing."""

import json
import os
import shutil
from pathlib import Path

import pytest

from goalwright import Agent, InputError
from reasoner.model import Model


def shown(agent, game):
    return [(one["name"], len(one["entries"])) for one in agent.goals(game).store.model.memory["demonstrations"]]


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def taught(agent, write, tmp_path):
    """A strategy game that has watched a file, which is gone since, and has practised twice."""
    rts, mine = write.rts(tmp_path / "old"), write.demonstration(tmp_path / "mine.jsonl")
    agent.learn(rts, watch=[mine], practice=2)
    mine.unlink()
    return rts


def test_a_comment_moves_the_citations_and_nothing_is_learned_again(agent, taught, monkeypatch):
    before = agent.goals(taught).store.model
    change(taught, "[game]", "# a remark\n[game]")
    monkeypatch.setattr(agent.loader, "_learn", None)
    after = agent.goals(taught).store.model
    assert (after.memory, after.curve, len(agent.editions(taught))) == (before.memory, before.curve, 1)
    assert [one.source.line for one in after.influences] == [
        one.source.line + bool(one.source.line) for one in before.influences
    ]


@pytest.mark.parametrize(
    "command", [lambda a, game: a.goals(game).log(), lambda a, game: a.query("ask {}"), Agent.learn]
)
def test_a_changed_rule_is_learned_with_the_demonstrations_and_practice(agent, taught, command):
    change(taught, "cost = 600 gold\n", "cost = 650 gold\n")
    command(agent, taught)
    first, second = agent.editions(taught)
    assert (first.in_force, second.watched, [str(one) for one in second.rules]) == (
        False,
        ["mine.jsonl"],
        ["footman: cost gold 600 to 650"],
    )
    assert (shown(agent, taught), len(agent.goals(taught).store.model.curve)) == ([("mine", 2)], 2)


def test_learning_again_keeps_all_until_it_is_asked_to_start_afresh(agent, taught):
    assert len(agent.learn(taught, practice=1).curve) == 3
    model = agent.goals(taught).store.model
    assert (agent.learn(taught).replaced, agent.goals(taught).store.model) == (0, model)
    assert shown(agent, taught) == [("mine", 2)]
    assert agent.learn(taught, afresh=True).curve == []
    agent.restore(taught)
    assert agent.goals(taught).store.model == model


def test_a_demonstration_that_no_longer_fits_is_kept_for_when_it_does(agent, taught):
    for file in taught.parent.iterdir():
        change(file, "peasant", "serf")
    assert "kept, but not used: mine.jsonl:1" in str(agent.learn(taught))
    for file in taught.parent.iterdir():
        change(file, "serf", "peasant")
    assert shown(agent, taught) == [("mine", 2)]


def test_relearning_says_what_changed_and_can_be_undone(cli, write, tmp_path):
    mine = write.hive(tmp_path)
    cli("goals priority my.hive 'keeper bees' 3")
    before = cli("goals tree my.hive").stdout, json.loads(cli("play my.hive --json").stdout)["score"]
    change(mine, "mites -2", "mites 4")
    said = cli("learn my.hive").stdout
    assert all(part in said for part in ("mites: yield -2 to 4", "keeper mites adds each turn", "now to maximize"))
    assert "mites: yield 4 to -2" in cli("editions restore my.hive").stdout
    Path("another.hive").touch()
    assert (cli("goals tree my.hive").stdout, json.loads(cli("play my.hive --json").stdout)["score"]) == before
    change(mine, "mites 4", "mites 5")
    assert "maximize keeper mites" in cli("goals tree my.hive").stdout
    assert "in force" in cli("editions delete my.hive 2-3", 2).stderr
    cli("editions delete my.hive 1-2")
    assert [one["edition"] for one in json.loads(cli("editions list my.hive --json").stdout)] == [3]
    assert "no edition 1" in cli("editions restore my.hive", 2).stderr
    cli("why-not 'add mites' --episode 1")


def test_an_earlier_edition_can_be_loaded_without_restoring_it(agent, write, tmp_path):
    mine = write.hive(tmp_path)
    before = agent.goals(mine).lattice
    change(mine, "mites -2", "mites 4")
    game, store = agent.loader.edition(agent.loader.find(mine))
    assert (game.rules.facts[2].value, store.lattice) == (-2, before)
    assert agent.goals(mine).lattice != before


def test_undo_brings_back_the_model_that_an_import_replaced(agent, taught, tmp_path):
    with Agent(tmp_path / "other.db") as other:
        other.goals(taught).export(tmp_path / "theirs.ttl")
    model = agent.goals(taught).store.model
    agent.goals(taught).import_(tmp_path / "theirs.ttl")
    assert agent.goals(taught).store.model != model
    agent.goals(taught).undo()
    assert agent.goals(taught).store.model == model


def test_an_import_marks_what_it_replaces_and_is_undone_whole_or_edit_by_edit(cli):
    cli("goals disable hive 'keeper mites'")
    Path("my.goals").write_text('priority "keeper bees" 2\npriority "keeper clover" 3\n')
    cli("goals import hive my.goals")
    cli("goals import hive my.goals")
    log = json.loads(cli("goals log hive --json").stdout)
    assert [(one["replaced_by"], one["part_of"]) for one in log] == [(2, 0), (0, 0), (0, 2), (0, 2)]
    assert "[replaced by 2]" in cli("goals log hive").stdout
    assert "undo that one first" in cli("goals undo hive 1", 2).stderr
    cli("goals undo hive 3")
    assert cli("goals diff hive").stdout == "~ maximize keeper clover: priority 1 to 3\n"
    cli("goals undo hive")
    assert cli("goals diff hive").stdout == "~ minimize keeper mites: disabled\n"


def test_an_edit_that_changes_nothing_is_not_logged(agent):
    goals = agent.goals("hive")
    for _ in range(2):
        goals.disable("keeper mites")
        goals.priority("keeper bees", 1)
    assert len(goals.log()) == 1


def test_a_new_level_is_noticed_and_leaves_old_episodes_alone(agent, write, tmp_path):
    cave, rts = write.cave(tmp_path), write.rts(tmp_path)
    agent.play(cave, "legal", turns=5)
    shutil.copy(tmp_path / "cave_lvl0.txt", tmp_path / "cave_lvl1.txt")
    assert agent.play(cave, "legal", level=1, turns=5).level == 1
    assert agent.why_not("press LEFT", episode=1)
    (tmp_path / "my_lvl0.map").rename(tmp_path / "map.away")
    agent.learn(rts)
    (tmp_path / "map.away").rename(tmp_path / "my_lvl0.map")
    agent.goals(rts).tree()
    assert agent.goals(rts).store.rules.counts["maps"] == 1


@pytest.mark.parametrize("new", ["new/cave.txt", "old/grotto.txt"])
def test_a_game_that_has_moved_or_been_renamed_is_followed(cli, write, tmp_path, new):
    write.cave(tmp_path / "old")
    cli("goals rename old/cave.txt 'game is won' victory")
    cli("learn old/cave.txt --set rules=read --set slips=tolerate")
    cli("play old/cave.txt --player legal --turns 5")
    iri = "query 'select ?g { ?g rdfs:label \"victory\" }'"
    before = cli(iri).stdout
    os.renames("old/cave.txt", new)
    os.renames("old/cave_lvl0.txt", new.replace(".txt", "_lvl0.txt"))
    assert "victory" in cli("goals export old/cave.txt").stdout
    assert [one["game"] for one in json.loads(cli(f"episodes list --game {new} --json").stdout)] == [
        str(tmp_path / new)
    ]
    for name in (new, "old/cave.txt"):
        assert "victory" in cli(f"goals log {name}").stdout
    assert len(json.loads(cli(f"editions list {new} --set slips=tolerate --json").stdout)) == 1
    assert cli(iri).stdout == before
    cli("why-not 'press LEFT'")


def test_a_copy_is_another_game(agent, write, tmp_path):
    agent.goals(write.hive(tmp_path / "old")).disable("keeper mites")
    assert agent.goals(write.hive(tmp_path / "new")).log() == []


def test_a_game_that_moved_and_changed_is_relinked_by_one_command(agent, taught, tmp_path, caplog):
    agent.goals(taught).priority("player wood", 2)
    agent.play(taught)
    moved = taught.parent.rename(tmp_path / "new") / "my.rts"
    change(moved, "cost = 600 gold\n", "cost = 650 gold\n")
    agent.goals(moved).priority("player gold", 3)
    agent.play(moved)
    assert "goalwright relink" in caplog.text
    assert agent.relink(tmp_path / "old", tmp_path / "new") == [str(moved)]
    assert [agent.goals(moved).show(goal).priority for goal in ("player wood", "player gold")] == [2, 3]
    assert (shown(agent, moved), len(agent.episodes(moved))) == ([("mine", 2)], 2)
    assert agent.query("select (count(distinct ?g) as ?n) { ?s gw:game ?g }") == [{"n": 1}]
    with pytest.raises(InputError, match="no stored game has moved"):
        agent.relink(tmp_path / "elsewhere", moved)


def test_a_board_is_known_by_its_file(agent, write, tmp_path, monkeypatch):
    def log(folder, board):
        monkeypatch.chdir(tmp_path / folder)
        return agent.goals("tag", {"board": board}).log()

    agent.goals("tag", {"board": write.board(tmp_path / "A")}).priority("runner utility", 2)
    agent.play("tag", "legal", turns=3, settings={"board": tmp_path / "A" / "g.edges"})
    write.board(tmp_path / "B", places=9)
    assert [len(log(*named)) for named in (("A", "g.edges"), ("A", "./g.edges"), ("B", "g.edges"))] == [1, 1, 0]
    (tmp_path / "A").rename(tmp_path / "C")
    assert len(log("C", "g.edges")) == 1
    assert agent.episodes()[0].settings == {"board": str(tmp_path / "C" / "g.edges")}


def test_a_setting_for_learning_is_obeyed_by_the_play_that_learns(agent, monkeypatch, caplog):
    import hive
    from hive.game import Hive

    from goalwright import registry
    from reasoner.settings import Setting

    family = hive.FAMILY._replace(settings=(Setting("effort", 5, "", guides_learning=True), Setting("size", 1, "")))
    monkeypatch.setattr(registry, "families", lambda: [family])
    studies, learn = [], Hive.learn
    monkeypatch.setattr(Hive, "learn", lambda game, study: studies.append(study.settings) or learn(game, study))
    agent.play("hive", settings={"effort": 0, "size": 2})
    assert (studies, caplog.text) == ([{"effort": 0, "size": 1}], "")
    agent.play("hive", settings={"effort": 3})
    assert "effort=3 changes nothing here" in caplog.text


def test_a_folder_of_savegames_is_kept_and_watched_again(agent, tmp_path, monkeypatch):
    def learn(game, study):
        watched.append((study.settings["seat"], [[file.name for file in path.iterdir()] for path in study.watch]))
        return Model(game.domain.stated)

    watched = []
    monkeypatch.setattr("freeciv_lite.game.Freeciv.learn", learn)
    (saves := tmp_path / "saves").mkdir()
    for name in ("t1.sav.gz", "diary.txt"):
        (saves / name).write_text(name)
    agent.learn("freeciv", {"seat": "Ada"}, watch=[saves])
    shutil.rmtree(saves)
    agent.learn("freeciv")
    assert watched[1] == ("Ada", [["t1.sav.gz"]])


def test_an_edition_can_be_restored_over_a_file_with_a_fault(agent, write, tmp_path):
    mine = write.hive(tmp_path)
    before = agent.goals(mine).lattice
    mine.write_text("bees many\n")
    with pytest.raises(InputError, match=r"my\.hive:1"):
        agent.goals(mine).tree()
    agent.restore(mine, 1)
    assert agent.goals(mine).lattice == before
