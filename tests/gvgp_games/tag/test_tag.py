import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goalwright import InputError
from goalwright.registry import find
from gvgp_games.tag.boards import graph_of, read_board
from gvgp_games.tag.engine import step
from gvgp_games.tag.game import Tag
from gvgp_games.tag.terms import DISTANCE, WAYS_OUT
from reasoner.belief.particles import Belief
from reasoner.belief.tabular import action_values
from reasoner.domain import Condition, Source
from reasoner.lattice.edits import Edit
from reasoner.model import Policy
from reasoner.sample import Action

LEFT, UP, DOWN, RIGHT = range(4)
RING = "#####\n#P..#\n#.#.#\n#..A#\n#####\n"


def start(seed=0, **settings):
    ref = find("tag").configured(settings)
    return Tag(ref.path, ref.settings).start(0, seed, None, ref.settings)


def after(places, action, **settings):
    """Return where everybody is one step after standing at these (x, y) of the 10 × 10 grid, without jitter."""
    model = start(jitter=0, **settings).forward_model()
    model.places[0] = [10 * x + y for x, y in places]
    step(model, 0, action)
    return [divmod(place, 10) for place in model.places[0].tolist()], bool(model.status[0]["caught"])


@pytest.mark.parametrize(
    ("kind", "runner", "adversary", "arrives"),
    [
        ("chase", (5, 5), (0, 0), (0, 1)),  # a tie goes up before right
        ("chase", (5, 5), (0, 4), (1, 4)),  # the straight line breaks a tie
        ("ambush", (5, 5), (5, 7), (5, 8)),  # three steps ahead of a runner going up
        ("feign", (5, 5), (0, 5), (1, 5)),
        ("patrol", (9, 0), (2, 3), (2, 4)),
        ("patrol", (9, 0), (2, 7), (3, 7)),
        ("patrol", (9, 0), (0, 5), (1, 5)),  # back to its loop
        ("patrol", (4, 3), (2, 3), (3, 3)),  # gives chase
    ],
)
def test_each_adversary_makes_for_its_target(kind, runner, adversary, arrives):
    assert after([runner, adversary], UP, adversaries=kind)[0][1] == arrives


def test_swapping_places_is_no_capture_but_a_wall_holds_the_runner_for_one():
    assert after([(1, 0), (2, 0)], RIGHT) == ([(2, 0), (1, 0)], False)
    assert after([(1, 0), (2, 0)], DOWN) == ([(1, 0), (1, 0)], True)


def test_a_cooperating_adversary_makes_for_the_far_side():
    places = [(5, 5), (3, 5), (6, 8)]
    assert after(places, UP, adversaries="chase,chase")[0][2] == (6, 7)
    assert after([(5, 5), (5, 3), (8, 7)], UP, adversaries="chase,chase", cooperate=True)[0][2] == (7, 7)
    assert after([(5, 5), (5, 4), (4, 6)], LEFT, adversaries="chase,chase", cooperate=True)[0][2] == (4, 7)


def test_a_move_slips_each_other_way_with_the_chance_of_jitter():
    model, ends = start(jitter=0.1).forward_model(), Counter()
    for _ in range(5000):
        model.places[0] = 55, 0
        step(model, 0, UP)
        ends[int(model.places[0, 0])] += 1 / 5000
    assert ends == pytest.approx({56: 0.7, 54: 0.1, 45: 0.1, 65: 0.1}, abs=0.02)


def test_bumping_a_wall_costs_the_penalty():
    match = start(size=3, jitter=0, bump=5, adversaries="patrol", pursue_distance=0, patrol_inset=0)
    for _ in range(2):
        match.act(Action(RIGHT, match.actors()[0]))
        match.advance()
    assert match.score == pytest.approx(1 + 0.99 * (1 - 5))


def test_nothing_shows_an_adversary_that_radar_missed():
    match = start(radar=0)
    match.advance()
    assert match.forward_model().places[0, 1] == -1
    assert (len(match.sample().tables["adversary"].ids), len(match.board().marks)) == (0, 1)
    assert match.state()["adversaries"] == [None]


def test_value_iteration_finds_the_exact_best_utilities(shared):
    for row in csv.DictReader((shared / "tag" / "optimal.tsv").read_text().splitlines(), delimiter="\t"):
        match = start(size=row["size"], jitter=row["jitter"])
        mine, other = match.forward_model().places[0]
        value = action_values(match.factored, (0,), 230)[mine, :, other].max()
        assert value == pytest.approx(float(row["utility"]), abs=0.01)


def test_the_tables_and_the_generative_model_agree_on_two_unlike_adversaries(agent):
    settings = {"size": 4, "radar": 1, "adversaries": "ambush,feign", "feign_distance": 2, "particles": 1}
    episodes = agent.compare("tag", ["value-iteration"], range(300), turns=20, settings=settings, workers=1)
    assert fmean(one.score for one in episodes) == pytest.approx(episodes[0].stats["value"], abs=0.9)


def test_the_belief_recovers_when_no_particle_fits():
    match, belief = start(radar=1), Belief(50, 0)
    model = match.forward_model(belief.slots)
    belief.begin(model)
    model.places[0] = 56, 99  # the adversary cannot have got there
    belief.update(model, UP)
    assert belief.recoveries == 1
    assert np.unique(model.places[belief.first : belief.first + 50], axis=0).tolist() == [[56, 99]]


def test_the_players_rank_as_their_knowledge_does(agent):
    episodes = agent.compare("tag", ["legal", "pomcp", "mcts", "lattice"], range(12), turns=100, workers=1)
    mean = {name: fmean(one.score for one in episodes if one.player == name) for name in {e.player for e in episodes}}
    assert 1.3 * mean["legal"] < min(mean["pomcp"], mean["mcts"])
    assert 1.2 * max(mean["pomcp"], mean["mcts"]) < mean["lattice"]


def test_the_goals_are_learned_and_a_priority_changes_the_play(agent):
    def distance():
        episode = agent.play("tag", turns=40, settings={"radar": 1, "adversaries": "stochastic"})
        marks = [board.marks for _, board in agent.boards(episode.id)]
        return fmean(abs(runner.x - other.x) + abs(runner.y - other.y) for runner, other in marks)

    goals = agent.goals("tag")
    assert goals.show("adversary distance").chain == [
        "maximize adversary distance",
        "prevent runner is caught",
        "maximize runner utility",
    ]
    assert goals.show("runner ways out").kind == "maximize"
    goals.priority("runner ways out", 1e5)
    central = distance()
    goals.undo()
    goals.priority("adversary distance", 1e5)
    assert distance() > central + 2


def test_a_trace_adds_up_and_holds_the_belief_and_each_risk(agent):
    agent.play("tag", turns=12)
    for decision in agent.why():
        numbers = dict(decision.numbers)
        assert 0 <= numbers.pop("risk") <= 1
        assert sum(numbers.values()) == pytest.approx(decision.value)
        assert re.search(r"believed chase 1 at \(\d, \d\) \d+%|saw chase 1 at \(\d, \d\)$", decision.notes[0])
        assert all(other.value <= decision.value and "to lose" in other.reason for other in decision.alternatives)
    assert "saw" in agent.why(turn=0)[0].notes[0]
    assert max(next(agent.boards())[1].heat) == 1


def test_a_decision_names_the_place_where_the_board_draws_the_runner(agent):
    episode = agent.play("tag", turns=12)
    for decision, (_, board) in zip(agent.why(), agent.boards(episode.id), strict=False):
        assert decision.notes[0].startswith(f"from ({board.marks[0].x}, {board.marks[0].y})")


@pytest.mark.parametrize("goal", ["maximize adversary distance", "prevent runner is caught", "maximize runner utility"])
def test_the_largest_part_leads_the_chain_and_a_lower_priority_lowers_it(agent, goal):
    def values():
        agent.play("tag", turns=1, seed=5, settings={"size": 4})
        [decision] = agent.why()
        return decision, {one.action: one.value for one in (decision, *decision.alternatives)}

    agent.goals("tag").priority("maximize adversary distance", 1000)
    before, _ = values()
    assert before.goals[0] == max(before.numbers[:-1], key=lambda number: number[1])[0]
    assert goal in before.goals
    agent.goals("tag").priority(goal, 0.5)
    assert values()[1][before.action] < before.value


def test_a_preference_with_a_condition_counts_only_where_that_holds(agent):
    policy = Policy(WAYS_OUT, DISTANCE, Source("instruction"), 10_000, where=Condition((DISTANCE,), 4))
    agent.goals("tag").change(lambda store: [Edit("policy", policy=policy)])
    episode = agent.play("tag", turns=60, settings={"radar": 1})
    gaps = [abs(me.x - it.x) + abs(me.y - it.y) for me, it in (board.marks for _, board in agent.boards(episode.id))]
    counted = [len(decision.numbers) > 2 for decision in agent.why()]
    assert 0 < sum(counted) < len(counted)
    assert all(gap >= 4 for gap, counts in zip(gaps, counted, strict=False) if counts)


def test_a_forbidden_move_is_never_made_and_why_not_says_so(agent):
    agent.goals("tag").forbid("move left")
    agent.play("tag", turns=30)
    assert "move left" not in {decision.action for decision in agent.why()}
    assert {refusal.verdict for refusal in agent.why_not("move left", turn=3)} == {"forbidden"}


def test_wishes_move_the_runner_as_they_say(agent):
    def played():
        moves, beside_a_wall = Counter(), 0
        for seed in range(3):
            episode = agent.play("tag", seed=seed, turns=60, settings={"size": 7, "particles": 200})
            moves.update(decision.action for decision in agent.why())
            beside_a_wall += sum(bool({b.marks[0].x, b.marks[0].y} & {0, 6}) for _, b in agent.boards(episode.id))
        return moves["move right"] / moves.total(), beside_a_wall / moves.total()

    rightward, cornered = played()
    agent.tell("tag", "prefer going right")
    assert played()[0] > rightward
    agent.goals("tag").undo()
    agent.tell("tag", "always have at least 4 ways out")
    assert played()[1] < cornered


def test_it_can_be_told_not_to_bump_into_walls(agent):
    def bumps():
        agent.play("tag", turns=40, settings={"size": 4, "jitter": 0, "adversaries": "stochastic"})
        return sum(one == other for one, other in pairwise(board.marks[0] for _, board in agent.boards()))

    assert bumps() > 0
    agent.tell("tag", "don't walk into walls")
    assert bumps() == 0


def test_a_changed_rule_changes_the_play(agent):
    def bumps(penalty):
        agent.play("tag", turns=40, settings={"size": 4, "jitter": 0, "bump": penalty, "adversaries": "stochastic"})
        runners = [board.marks[0] for _, board in agent.boards()]
        return sum(one == other for one, other in pairwise(runners))

    assert bumps(0) > bumps(50) == 0


def test_a_graph_plays_alike_in_every_format_and_under_other_names(agent, tmp_path):
    graph = nx.Graph(list(nx.dodecahedral_graph().edges))
    nx.write_edgelist(graph, tmp_path / "a.edges")
    nx.write_graphml(graph_of(read_board(tmp_path / "a.edges").facts), tmp_path / "b.graphml")
    lines = "".join(f'"x {one}" , x {other}\r\n\r\n' for one, other in graph.edges)
    (tmp_path / "c.csv").write_text("\ufeffSource,Target\r\n" + lines, encoding="utf-8")
    played = [agent.play("tag", "value-iteration", settings={"board": file}) for file in sorted(tmp_path.glob("?.*"))]
    assert len(played) == 3
    assert np.ptp([episode.stats["value"] for episode in played]) < 1


def test_a_map_gives_walls_and_starts(tmp_path):
    (tmp_path / "ring.txt").write_text(RING)
    match = start(board=tmp_path / "ring.txt")
    assert match.state() | {"tick": 0} == {
        "tick": 0,
        "score": 0,
        "outcome": None,
        "runner": "(0, 0)",
        "adversaries": ["(2, 2)"],
    }
    assert match.board().ground.count(-1) == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "", "0 places"),
        ("a.txt", "..#..\n", r"a.txt:1: the board is not connected"),
        ("a.txt", "...\n.x.\n", r"a.txt:2: 'x' is not a cell"),
        ("a.edges", "a b\nb c d\n", "a.edges:2: an edge is"),
        ("a.edges", "a b\nc d\n", "a.edges:2: the board is not connected"),
        ("a.graphml", "<graphml>\n<graph>", "a.graphml:2: this is not XML"),
        ("a.graphml", "<html/>", "not GraphML"),
    ],
)
def test_a_bad_board_is_located(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        graph_of(read_board(tmp_path / name).facts)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"jitter": 0.4}, "use 0 to 0.3333"),
        ({"adversaries": "chaser"}, 'did you mean "chase"'),
        ({"adversaries": "chase,chase,chase"}, "100,000,000 states.*use --player lattice"),
        ({"adversaries": "chase,chase", "cooperate": True}, "ignore each other"),
    ],
)
def test_what_cannot_be_played_is_refused_with_what_to_do(agent, settings, cause):
    with pytest.raises(InputError, match=cause):
        agent.play("tag", "value-iteration", settings=settings)


@given(st.sampled_from([".txt", ".edges", ".graphml"]), st.text('.#PA ab,\n\t"<>/{', max_size=30))
def test_any_file_gives_a_playable_board_or_an_input_error(tmp_path_factory, suffix, text):
    file = tmp_path_factory.mktemp("boards") / f"board{suffix}"
    file.write_text(text)
    with suppress(InputError):
        match = start(board=file, adversaries="chase,patrol,ambush,feign")
        match.advance()
        assert match.score == 1
