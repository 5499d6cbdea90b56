import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image


def as_json(result):
    return json.loads(result.stdout)


@pytest.fixture
def mine(cli):
    Path("my.hive").write_text("bees 3\nclover 1\nmites -2\n")
    return Path("my.hive")


def test_play_then_why_gives_the_chain_its_evidence_and_the_losers(cli):
    episode = as_json(cli("play hive --player greedy --seed 4 --turns 5 --json"))
    assert episode.keys() >= {"id", "game", "level", "player", "seed", "outcome", "score", "steps", "seconds", "stats"}
    decisions = as_json(cli("why --json"))
    assert [decision["turn"] for decision in decisions] == [0, 1, 2, 3, 4]
    assert decisions[0]["goals"] == ["maximize keeper bees", "maximize keeper honey"]
    assert [other["action"] for other in decisions[0]["alternatives"]] == ["remove mites", "add clover"]
    assert "keeper bees adds each turn to keeper honey" in cli("why 1 --turn 2").stdout


def test_an_old_episode_is_explained_by_the_lattice_that_it_was_played_by(cli):
    cli("play hive --player greedy")
    before = cli("why --turn 0").stdout
    cli("goals remove hive 'maximize keeper bees'")
    assert cli("why --turn 0").stdout == before


@pytest.mark.parametrize(
    ("edit", "question", "verdict"),
    [
        ("", "'add bees' --turn 0", "chosen"),
        ("", "'add clover' --turn 0", "outranked"),
        ("", "'add mites' --turn 0", "no goal"),
        ("", "'add bees' --turn 15", "illegal"),
        ("forbid hive 'add bees'", "'add bees' --turn 0", "forbidden"),
        ("disable hive 'keeper bees'", "'add bees' --turn 0", "no goal"),
    ],
)
def test_why_not_tells_the_causes_apart(cli, edit, question, verdict):
    if edit:
        cli(f"goals {edit}")
    cli("play hive --player greedy")
    (answer,) = as_json(cli(f"why-not {question} --json"))
    assert (answer["verdict"], answer["margin"]) == (verdict, 2 if verdict == "outranked" else None)


def test_what_if_shows_the_first_difference_and_stores_nothing(cli):
    score = as_json(cli("play hive --player greedy --seed 2 --json"))["score"]
    (seed,) = as_json(cli("what-if hive disable 'maximize keeper bees' --json"))["seeds"]
    assert (seed["seed"], seed["score_before"]) == (2, score)
    assert (seed["before"]["action"], seed["after"]["action"]) == ("add bees", "remove mites")
    assert seed["score_after"] < score
    assert (len(as_json(cli("episodes list --json"))), as_json(cli("goals log hive --json"))) == (1, [])


def test_what_if_names_what_it_took_from_the_last_episode(cli):
    cli("play hive --player greedy --turns 4")
    assert cli("what-if hive never add bees").stdout.startswith("Played by greedy on level 0, at most 4 turns.")


def test_a_change_is_redone_in_its_old_place(cli, agent):
    for factor in (2, 3):
        cli(f"goals priority hive 'keeper bees' {factor}")
    assert "is undone" in cli("goals redo hive 1", 2).stderr
    for command in ("undo hive 2", "undo hive 1", "redo hive 2", "redo hive 1"):
        cli(f"goals {command}")
    assert agent.goals("hive").show("keeper bees").priority == 3
    cli("goals export hive mine.goals")
    for command in ("undo hive 1", "undo hive 2", "import hive mine.goals"):
        cli(f"goals {command}")
    assert "change 3 replaces it" in cli("goals redo hive 1", 2).stderr


def test_a_changed_rule_file_changes_facts_lattice_and_play_and_edits_survive(cli, mine):
    cli("goals priority my.hive 'keeper mites' 5")
    mine.write_text("bees 3\nclover 1\nmites 2\n")
    assert as_json(cli("query 'select ?y { ?t rdfs:label \"mites\"; rule:yield ?y }' --json")) == [{"y": 2}]
    assert "maximize keeper mites [priority 5]" in cli("goals tree my.hive").stdout
    cli("play my.hive --player greedy")
    assert as_json(cli("why --turn 0 --json"))[0]["action"] == "add mites"


def test_an_edit_whose_goal_has_gone_is_reported_and_comes_back_with_it(cli, mine):
    cli("goals disable my.hive 'keeper mites'")
    mine.write_text("bees 3\n")
    assert 'no goal for "keeper mites"' in cli("learn my.hive").stdout
    assert "no longer applies" in cli("goals log my.hive").stdout
    mine.write_text("bees 3\nmites -1\n")
    assert "minimize keeper mites [disabled]" in cli("goals tree my.hive").stdout


def test_a_broken_rule_file_is_located_and_leaves_the_knowledge_base_alone(cli, mine):
    cli("learn my.hive")
    before = Path("goalwright.db").read_bytes()
    mine.write_text("bees 3\nclover\n")
    assert "my.hive:2: write a thing's name" in cli("goals tree my.hive", status=2).stderr
    assert Path("goalwright.db").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("play hvie", 'did you mean "hive"'),
        ("play .", "not a game of any kind"),
        ("play hive --player gredy", 'did you mean "greedy"'),
        ("play hive --level 3", "no level 3"),
        ("play hive --seed -1", "a seed is from 0"),
        ("play hive --turns 0", "number of turns"),
        ("play hive --set speed=3", 'no setting "speed"'),
        ("play hive --set speed", "write KEY=VALUE"),
        ("play hive --gif nowhere/a.gif", "cannot write"),
        ("compare hive --seeds 9-0", "rising ranges"),
        ("compare hive --seeds 0-99999999999", "limit"),
        ("compare hive --plot a.doc", ".png, .svg or .pdf"),
        ("why", "no episode yet"),
        ("why 99999999999999999999", "no episode 9"),
        ("replay hive --actions missing", "missing: cannot read"),
        ("games --kb .", "cannot use the knowledge base"),
    ],
)
def test_bad_input_gets_one_message_and_no_knowledge_base(cli, line, cause):
    assert cause in cli(line, status=2).stderr
    assert not list(Path().iterdir())


def test_replay_prints_a_state_a_line_and_locates_a_wrong_action(cli):
    Path("moves").write_bytes(b"\xef\xbb\xbfAdd Bees\r\n\r\nremove mites\r\n")
    states = [json.loads(line) for line in cli("replay hive --actions moves").stdout.splitlines()]
    assert [state["tick"] for state in states] == [0, 1, 2]
    Path("moves").write_text("add bees\nadd bess\n")
    assert 'moves:2: "add bess" is not a legal action' in cli("replay hive --actions moves", status=2).stderr


def test_a_person_plays_from_standard_input_and_is_watched_and_filmed(cli):
    result = cli("play hive --player human --turns 3 --watch --gif a.gif", input="add bees\nnonsense\nadd clover\n")
    assert "turn 1: keeper 0: add clover" in result.stderr
    assert [decision["action"] for decision in as_json(cli("why --json"))] == ["add bees", "add clover"]
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 4


def test_episodes_are_listed_exported_and_deleted(cli):
    cli("compare hive --players greedy --seeds 0-3 --workers 1")
    cli("episodes delete 2 9", status=2)
    cli("episodes delete 2-3")
    cli("episodes export all.json")
    assert [episode["id"] for episode in json.loads(Path("all.json").read_text())] == [1, 4]
    assert as_json(cli("query 'select ?n { ?e a gw:Episode; gw:id ?n } order by ?n' --json")) == [{"n": 1}, {"n": 4}]
    assert as_json(cli("why 4 --json"))[0]["evidence"][0]["because"]


@pytest.mark.parametrize("line", ["--help", "games", "goals tree tag", "why", "rules freeciv", "rules zelda"])
def test_commands_that_do_not_simulate_leave_numba_alone(cli, line):
    cli("play tag --turns 2")
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "goalwright", *line.split()], capture_output=True)
    assert (done.returncode, b"numba" in done.stderr) == (0, False)


def test_the_demo_ends_in_a_chain_from_a_rule_through_play_to_the_win_and_its_command_explains_that(cli):
    decision, *steps, rival, command = (
        cli("demo").stdout.split("5. One decision, and why\n")[1].split("\n\n")[0].splitlines()
    )
    assert "[rule " in "".join(steps) and "[seen in play]" in "".join(steps) and "player wins" in steps[-1]
    assert rival.startswith("  Not ")
    assert decision in cli(command.partition("goalwright ")[2]).stdout
