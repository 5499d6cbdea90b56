import json
import re
import socket
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goalwright import Agent, InputError

HOSTILE = "a \"b\" \\ <script>&amp; 'c' # d"
RULES = "bees 3\nclover 1\nmites -2\nwasps -1\nflies 0\n"
THINGS = ["bees", "clover", "mites", "wasps", "flies", "honey"]


def commands(terms, actions):
    term, kind = st.sampled_from(terms), st.sampled_from(["maximize", "minimize", "achieve", "prevent"])
    sentences = ["{} increases {}", "{} lowers {} by 3", "prefer {} to {} until turn 9", "{} matters more; ignore {}"]
    return st.lists(
        st.tuples(st.sampled_from(["disable", "enable", "remove"]), term)
        | st.tuples(st.sampled_from(["link", "unlink"]), term, term)
        | st.tuples(st.sampled_from(["add", "top"]), st.builds("{} {}".format, kind, term))
        | st.tuples(st.just("priority"), term, st.floats(0, 1e6).map(repr))
        | st.tuples(st.just("balance"), term, term, st.just("0.3"))
        | st.tuples(st.just("rename"), term, st.sampled_from([HOSTILE, "“ü”", "1"]) | st.text(max_size=5))
        | st.tuples(st.sampled_from(["forbid", "allow"]), st.sampled_from(actions))
        | st.tuples(st.just("tell"), st.builds(str.format, st.sampled_from(sentences), term, term))
        | st.just(("undo",)),
        min_size=4,
        max_size=12,
    )


def make(goals, edits):
    for verb, *words in edits:
        with suppress(InputError):
            getattr(goals, verb)(*words) if verb in ("tell", "undo") else goals.edit(verb, *words)


def play(agent, game):
    return agent.play(game, "reflective", turns=12).score, [str(decision) for decision in agent.why()]


@settings(max_examples=25)
@given(
    edits=commands([f"keeper {thing}" for thing in THINGS], ["add bees", "remove wasps"]),
    suffix=st.sampled_from([".goals", ".ttl"]),
    later_rules=st.sampled_from([RULES, "bees -3\nclover 1\nflies 2\n"]),
)
def test_export_then_import_gives_the_same_lattice_and_play(tmp_path_factory, edits, suffix, later_rules):
    folder = tmp_path_factory.mktemp("trip")
    game, file = folder / "my.hive", folder / f"lattice{suffix}"
    game.write_text(RULES)
    with Agent(folder / "one.db") as one, Agent(folder / "other.db") as other:
        make(one.goals(game), edits)
        game.write_text(later_rules)  # some edits may then no longer apply
        exported = one.goals(game).export(file)
        other.goals(game).import_(file)
        assert other.goals(game).lattice == one.goals(game).lattice
        assert play(other, game) == play(one, game)
        assert other.goals(game).export(format=suffix[1:]) == exported
        game.write_text(RULES)  # and apply again
        assert other.goals(game).lattice == one.goals(game).lattice


@settings(max_examples=15)
@given(data=st.data(), suffix=st.sampled_from([".goals", ".ttl"]))
def test_the_round_trip_holds_for_propositions_tradeoffs_and_several_tops(tmp_path_factory, data, suffix):
    folder = tmp_path_factory.mktemp("trip")
    with Agent(folder / "one.db") as one, Agent(folder / "other.db") as other:
        goals = one.goals("zelda")
        make(goals, data.draw(commands([str(term) for term in goals.lattice.by_term], ["press UP"])))
        goals.export(folder / f"lattice{suffix}")
        other.goals("zelda").import_(folder / f"lattice{suffix}")
        assert other.goals("zelda").lattice == goals.lattice


def test_turtle_carries_what_was_learned_and_text_warns_that_it_does_not(agent, tmp_path):
    agent.learn("hive")
    goals, (game, version) = agent.goals("hive"), agent.loader.load(agent.goals("hive").ref)
    model = goals.store.model
    goals.store.put_model(version, game.domain, type(model)(model.influences[:-1]))
    for name in ("lattice.ttl", "lattice.goals"):
        goals.export(tmp_path / name)
    with Agent(tmp_path / "other.db") as other:
        assert "learned otherwise" in str(other.goals("hive").import_(tmp_path / "lattice.goals"))
        assert other.goals("hive").lattice != goals.lattice
        other.goals("hive").import_(tmp_path / "lattice.ttl")
        assert other.goals("hive").lattice == goals.lattice


def test_text_typed_by_hand_takes_the_place_of_the_edits_and_is_undone_in_one_step(cli):
    cli("goals disable hive 'keeper clover'")
    before = cli("goals tree hive --json").stdout
    typed = "\ufeff# mine\r\n\r\n\tPRIORITY\t“Keeper Bees” 3  # a lot\r\ntell don't add mites\r\n"
    Path("mine.txt").write_bytes(typed.encode())
    assert cli("goals import hive mine.txt").stdout.splitlines() == [
        "Imported 2 edits.",
        "+ never keeper add mites",
        "~ maximize keeper bees: priority 1 to 3",
        "~ maximize keeper clover: enabled",
    ]
    cli("goals undo hive")
    assert cli("goals tree hive --json").stdout == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('disable "maximize keeper beez"', 'did you mean "maximize keeper bees"'),
        ('disabel "keeper bees"', 'did you mean "disable"'),
        ('link "keeper bees" "keeper honey"', "cycle"),
        ('rename "keeper bees" "maximize keeper clover"', "already named"),
        ('priority "keeper bees" nan', "a priority is a factor"),
        ('disable "keeper bees', "no closing quotation"),
        ("tell prefer bees to", "stops short"),
        ('record {"verb":"link","terms":[]}', "terms do not suit"),
        ('record {"verb":"policy"}', "lacks what it tells"),
        ("record " + "[" * 5000, "not the record of an edit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_text_is_refused_whole_with_its_line(cli, line, cause):
    Path("bad.goals").write_text(f'disable "keeper mites"\n{line}\n')
    error = cli("goals import hive bad.goals", 2).stderr
    assert "bad.goals:2: " in error and cause in error
    assert json.loads(cli("goals log hive --json").stdout) == []


def with_fact(turtle, goal, fact):
    """Return an exported file with one more fact about a goal. {bees} in the fact stands for that goal's address."""
    addresses = {thing: address for address, thing in re.findall(r"(<urn:goalwright:goal/\w+/keeper%20(\w+)>)", turtle)}
    return f"{turtle}{addresses[goal]} {fact.format(**addresses)} .\n"


def test_changes_made_by_hand_to_turtle_become_edits(cli):
    turtle = cli("goals export hive --format turtle").stdout.replace('"maximize keeper bees"', '"a swarm"')
    Path("my.ttl").write_text(with_fact(turtle, "bees", "gw:subgoal {clover}"))
    assert cli("goals import hive my.ttl").stdout.splitlines()[1:] == [
        "+ subgoal maximize keeper clover, under a swarm",
        "~ maximize keeper bees: renamed to a swarm",
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: with_fact(text, "bees", "gw:subgoal {honey}"), "cycle"),
        (lambda text: with_fact(text, "bees", "gw:subgoal gw:nothing"), "does not describe"),
        (lambda text: with_fact(text, "bees", "gw:priority 7"), "needs one number"),
        (lambda text: text.replace('"maximize keeper bees"', '"maximize keeper clover"'), "2 goals have the name"),
        (lambda text: text.replace('label "keeper bees"', 'label "keeper beez"'), 'did you mean "keeper bees"'),
        (lambda text: text.replace('gw:body "', 'gw:body "AAAA'), "damaged"),
        (lambda text: text[: len(text) // 2], "bad.ttl:"),
        (lambda text: text[: text.rindex("gw:what_was_learned")], "not a whole export"),
        (lambda text: "<a> <b> " + "(" * 5000, "not Turtle"),
    ],
)
def test_broken_turtle_is_refused_whole(cli, spoil, cause):
    cli("goals priority hive 'keeper clover' 2")
    Path("bad.ttl").write_text(spoil(cli("goals export hive --format ttl").stdout))
    assert cause in cli("goals import hive bad.ttl --kb new.db", 2).stderr
    assert json.loads(cli("query 'select ?g { ?g a gw:Goal }' --kb new.db --json").stdout) == []


def test_another_games_file_is_refused(cli):
    cli("goals export zelda zelda.ttl")
    assert "another game" in cli("goals import hive zelda.ttl", 2).stderr


def test_import_opens_nothing_that_the_file_names(cli, tmp_path):
    (tmp_path / "more.ttl").write_text("this would be refused if it were read")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        places = f"<http://127.0.0.1:{listener.getsockname()[1]}/>, <{(tmp_path / 'more.ttl').as_uri()}>"
        imports = f"<> <http://www.w3.org/2002/07/owl#imports> {places} .\n"
        Path("my.ttl").write_text(cli("goals export hive --format turtle").stdout + imports)
        cli("goals import hive my.ttl")
        with pytest.raises(BlockingIOError):
            listener.accept()


@settings(max_examples=60)
@given(data=st.data(), kind=st.sampled_from(["text", "turtle"]))
def test_a_file_spoiled_anywhere_is_imported_or_refused_by_name(tmp_path_factory, data, kind):
    folder = tmp_path_factory.getbasetemp() / "spoiled"
    folder.mkdir(exist_ok=True)
    with Agent(folder / "kb.db") as agent:
        goals = agent.goals("hive")
        if not goals.log():
            goals.tell("prefer bees to clover until turn 5; bees lower mites; never add mites")
            goals.export(folder / "text", "text"), goals.export(folder / "turtle", "turtle")
        text = (folder / kind).read_text()
        start, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 30))
        (folder / "spoiled").write_text(text[:start] + data.draw(st.text(max_size=4)) + text[start + length :])
        before = goals.lattice
        try:
            goals.import_(folder / "spoiled", kind)
        except InputError as error:
            assert (error.file, goals.lattice) == (folder / "spoiled", before)


def test_names_stay_text_in_every_format(cli):
    with Agent() as agent:
        agent.goals("hive").rename("keeper bees", HOSTILE)
    for name in ("a.svg", "a.graphml", "a.JSON", "a.dot"):
        cli(f"goals export hive {name}")
    assert f"{HOSTILE}\nmaximize my bees" in ElementTree.parse("a.svg").getroot().itertext()  # shown on hovering
    graph = nx.read_graphml("a.graphml")
    assert HOSTILE in [graph.nodes[node]["label"] for node in graph.successors("g0")]
    assert json.loads(Path("a.JSON").read_text()) == json.loads(cli("goals tree hive --json").stdout)
    assert 'g1 [label="a \\"b\\" \\\\ <script>&amp;amp; \'c\' # d"' in Path("a.dot").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("export hive a.png", "no format has this suffix"),
        ("export hive --format turtel", 'did you mean "turtle"'),
        ("export hive goalwright.db --format text", "is a database"),
        ("import hive missing.ttl", "cannot read the file"),
        ("import hive a.json", "for export only"),
    ],
)
def test_a_wrong_file_or_format_is_refused(cli, line, cause):
    cli("goals export hive a.json")
    assert cause in cli(f"goals {line}", 2).stderr


def test_turtle_that_is_cut_between_two_goals_is_refused(cli):
    paragraphs = cli("goals export hive --format turtle").stdout.split("\n\n")
    Path("cut.ttl").write_text("\n\n".join(paragraphs[:-1]))
    assert "not a whole export" in cli("goals import hive cut.ttl", 2).stderr
