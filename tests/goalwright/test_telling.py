import json
from xml.etree import ElementTree

from reasoner.domain import Term


def test_tell_prints_what_it_understood_and_what_changed_and_play_follows(cli):
    assert cli("tell hive never add bees").stdout.splitlines() == [
        'Understood: never take the action "keeper add bees".',
        "+ never keeper add bees",
    ]
    cli("play hive")
    assert "add bees" not in {decision["action"] for decision in json.loads(cli("why --json").stdout)}
    assert "never add bees" in cli("goals log hive").stdout
    assert cli("goals undo hive").stdout == "- never keeper add bees\n"


def test_one_bad_sentence_refuses_them_all(cli):
    assert "would work:\n  prefer bees to clover" in cli("tell hive 'never add mites; prefer beez to clover'", 2).stderr
    assert json.loads(cli("goals log hive --json").stdout) == []


def test_avoiding_a_sprite_forbids_touching_it(agent):
    agent.tell("zelda", "avoid keys")
    assert agent.goals("zelda").lattice.forbidden == (Term("avatar", "touches", "key"),)


def test_what_if_takes_a_sentence_whole_or_in_words(cli):
    for edit in ("'never add bees'", "never add bees", "tell 'never add bees'", '"don\'t add bees"', "forbid add bees"):
        result = json.loads(cli(f"what-if hive {edit} --player greedy --json").stdout)
        assert result["seeds"][0]["before"]["action"] == "add bees" != result["seeds"][0]["after"]["action"]
    assert 'did you mean "maximize keeper bees"' in cli("what-if hive disable 'maximize keeper beez'", 2).stderr


def test_lattices_and_traces_draw_themselves_in_a_notebook(agent):
    agent.goals("hive").rename("keeper bees", "<b>bees & more</b>")
    agent.play("hive", "greedy")
    for shown in (agent.goals("hive")._repr_svg_(), agent.goals("hive").tree()._repr_svg_()):
        assert "<b>bees & more</b>" in ElementTree.fromstring(shown).itertext()
    trace = ElementTree.fromstring(agent.why(turn=0)[0]._repr_html_())
    lit = [node[0].text.partition("\n")[0] for node in trace.iterfind(".//{*}g") if "lit" in node.get("class").split()]
    assert lit == ["maximize keeper honey", "<b>bees & more</b>"]
    assert agent.why()._repr_html_().count("<svg") == 5
