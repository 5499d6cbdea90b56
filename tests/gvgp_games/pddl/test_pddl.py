"""PDDL through the front door, on problems small enough to solve on paper."""

import shutil
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goalwright import Agent, InputError
from gvgp_games.pddl.family import FAMILY
from gvgp_games.pddl.game import PddlGame

QUICK = {"polish": 0.2}
COURIERS = FAMILY.bundled["couriers"].parent


@pytest.fixture
def planner(tmp_path):
    with Agent(tmp_path / "kb.db") as agent:
        yield agent


def write(folder, domain, problem):
    (folder / "domain.pddl").write_text(f"(define (domain d)\n{domain})")
    (folder / "p.pddl").write_text(f"(define (problem p) (:domain d)\n{problem})")
    return folder / "domain.pddl"


def match_of(file):
    return PddlGame(file, {}).start(0, 0, None, {})


def changed(tmp_path, name, old, new):
    folder = shutil.copytree(COURIERS, tmp_path / "couriers")
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))
    return folder / "domain.pddl"


@pytest.mark.parametrize(("game", "cost"), [("couriers", 15), ("bakery", 6.4)])
def test_it_finds_the_cheapest_plan_and_the_plan_replays(planner, tmp_path, game, cost):
    episode = planner.play(game, settings=QUICK)
    assert (episode.outcome, episode.stats["cost"]) == ("win", cost)
    (tmp_path / "plan").write_text(planner.actions().upper() + "; cost\n")
    assert planner.replay(game, tmp_path / "plan")[-1]["outcome"] == "win"


def test_a_trace_follows_causal_links_along_the_lattice(planner):
    planner.play("bakery", settings=QUICK)
    lattice = planner.goals("bakery").lattice
    links = {(link.child, link.parent) for link in lattice.links}
    for step in planner.why():
        assert step.goals[-1] == "achieve planner reaches the goal" and "(loaves) >= 6" in step.purpose
        assert set(pairwise(lattice.by_name[name].term for name in step.goals)) <= links
    assert planner.why(action="mill")[0].goals[:2] == ("maximize planner flour", "achieve tray raw")


@pytest.mark.parametrize(
    ("game", "sentence", "is_obeyed"),
    [
        ("couriers", "never use truck 2", lambda plan: not any("truck2" in step for step in plan)),
        ("couriers", "avoid truck 2", lambda plan: not any("truck2" in step for step in plan)),
        ("couriers", "prefer truck1", lambda plan: all("truck1" in step for step in plan)),
        ("couriers", "don't use truck2 before turn 3", lambda plan: "truck2" not in "".join(plan[:3])),
        ("couriers", "I want every truck to have a pass", lambda plan: "".join(plan).count("buy-pass") == 2),
        ("bakery", "fire at least twice", lambda plan: plan.count("(fire brick)") == 2),
        ("bakery", "get at least 3 coins", lambda plan: plan.count("(sell)") >= 2),
    ],
)
def test_a_sentence_changes_the_plan(planner, game, sentence, is_obeyed):
    planner.play(game, settings=QUICK)
    assert not is_obeyed(planner.actions().splitlines())
    planner.tell(game, sentence)
    episode = planner.play(game, settings=QUICK)
    assert episode.outcome == "win" and is_obeyed(planner.actions().splitlines())
    assert all(wish["met"] is not False for wish in episode.stats["wishes"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["tell", "drive less often after turn 3"], "cannot depend on the turn"),
        (["tell", "prefer truck has-pass to parcel in truck until turn 3"], "cannot depend on the turn"),
        (["tell", "never drive late in the game"], "no fixed length"),
        (["top", "achieve truck has-pass"], "each problem's own goal"),
        (["link", "achieve parcel in truck", "achieve truck has-pass"], "knows all that each step does"),
    ],
)
def test_an_edit_that_no_plan_can_follow_is_refused_when_it_is_made(planner, words, cause):
    goals = planner.goals("couriers")
    with pytest.raises(InputError, match=cause):
        goals.tell(words[1]) if words[0] == "tell" else goals.edit(*words)
    assert not goals.log()


def test_an_imported_edit_that_no_plan_can_follow_is_warned_of(planner, tmp_path, caplog):
    (file := tmp_path / "mine.goals").write_text('tell "drive less often after turn 3"')
    planner.goals("couriers").import_(file)
    assert planner.play("couriers", settings=QUICK).outcome == "win"
    assert "does not follow the edit" in caplog.text


def test_a_priority_makes_a_goal_s_steps_cheaper(planner):
    planner.goals("couriers").priority("achieve truck has-pass", 5)
    planner.play("couriers", settings=QUICK)
    assert "buy-pass" in planner.actions()


def test_an_edit_that_leaves_no_plan_is_named(planner):
    planner.goals("couriers").disable("achieve parcel in truck")
    episode = planner.play("couriers")
    assert episode.outcome == "loss" and '"achieve parcel in truck" is switched off' in episode.stats["reason"]


def test_why_not_gives_the_failed_precondition_or_the_cost(planner):
    planner.play("couriers", settings=QUICK)
    (illegal,), (dearer,) = (
        planner.why_not("drive truck1 ash dale", turn=0),
        planner.why_not("drive truck1 ash birch", turn=0),
    )
    assert illegal.verdict == "illegal" and "(road ash dale) [rule domain.pddl:17]" in illegal.reason
    assert (dearer.verdict, dearer.margin) == ("outranked", 3)
    (nearest,) = planner.why_not("unload", turn=0)
    assert nearest.action.startswith("unload parcel") and "it needs (in parcel" in nearest.reason


def test_an_unsolvable_problem_names_the_need_that_nothing_supplies(planner, tmp_path):
    file = changed(tmp_path, "p1.pddl", "(road birch cedar)", "")
    file.with_name("p1.pddl").write_text(file.with_name("p1.pddl").read_text().replace("(road dale cedar)", ""))
    (level,) = planner.review(file, levels=[0], workers=1).levels
    assert level.verdict == "unwinnable" and "(at parcel2 cedar)" in level.reason
    assert "(road ?from cedar) [domain.pddl:17]" in level.reason


def test_goals_that_exclude_each_other_are_shown_unsolvable_by_search(planner, tmp_path):
    file = changed(tmp_path, "p1.pddl", "(at parcel2 cedar)", "(at parcel1 ash)")
    assert planner.play(file).stats["verdict"] == "unsolvable"


def test_review_finds_an_action_that_no_problem_allows(planner, tmp_path):
    file = changed(tmp_path, "domain.pddl", "(sells-passes ?t) (not", "(road ?t ?t) (not")
    review = planner.review(file, workers=1)
    assert [(one.kind, one.subject, one.line) for one in review.findings] == [("unreachable", "buy-pass", 34)]
    assert [level.verdict for level in review.levels] == ["winnable"] * 2


@pytest.mark.parametrize(
    ("domain", "problem", "outcome"),
    [
        ("(:predicates (p))", "(:goal (p))", "loss"),
        ("(:predicates (p))", "(:init (p)) (:goal (and))", "win"),
        (
            "(:types t) (:predicates (p ?x - t)) (:action a :parameters (?x - t) :effect (p ?x))",
            "(:goal (exists (?x - t) (p ?x)))",
            "loss",
        ),
        (
            "(:functions (x)) (:action set :effect (assign (x) 0.1)) (:action add :effect (increase x 0.1))",
            "(:goal (= (x) 0.3)) (:metric maximize (- (total-time)))",
            "win",
        ),
    ],
)
def test_an_empty_or_odd_task_is_played(planner, tmp_path, domain, problem, outcome):
    assert planner.play(write(tmp_path, domain, problem), settings=QUICK).outcome == outcome


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("domain.pddl", "(road ?from ?to)\n", "(raod ?from ?to)\n", 17, 'did you mean "road"'),
        ("domain.pddl", "(at ?p ?t) (at ?v ?t)", "(at ?p) (at ?v ?t)", 24, "takes 2 arguments, not 1"),
        ("domain.pddl", "(in ?p ?v) (at ?v ?t)", "(in ?q ?v) (at ?v ?t)", 29, 'no parameter is named "?q"'),
        ("domain.pddl", "(?v - truck ?t - town)", "(?v - truk ?t - town)", 33, 'no type is named "truk"'),
        ("domain.pddl", "(and (at ?p ?t) (at ?v ?t))", "(and (at ?p ?t) (at ?v ?t)", 24, "never closed"),
        ("domain.pddl", "(:action load", "(:durative-action load", 22, "durative actions are not supported"),
        ("domain.pddl", "(:action load", "(:process load", 22, "processes are not supported"),
        ("p1.pddl", "(at truck1 ash)", "(at truck9 ash)", 6, 'no object is named "truck9"'),
        ("p1.pddl", "(at truck1 ash)", "(at 5 (at truck1 ash))", 6, "timed initial literals"),
        ("p1.pddl", "(at truck1 ash)", "(at ash truck1)", 6, '"ash" is no thing'),
        ("p1.pddl", "(:metric", "(:metrik", 16, 'did you mean ":metric"'),
    ],
)
def test_bad_pddl_gets_file_line_and_cause(planner, tmp_path, name, old, new, line, cause):
    with pytest.raises(InputError) as caught:
        planner.play(changed(tmp_path, name, old, new))
    assert str(caught.value.file).endswith(name) and caught.value.line == line and cause in caught.value.cause


def test_a_problem_too_large_to_ground_is_refused(tmp_path):
    domain = "(:predicates (p ?a ?b ?c ?d ?e)) (:action a :parameters (?a ?b ?c ?d ?e) :effect (p ?a ?b ?c ?d ?e))"
    file = write(tmp_path, domain, f"(:objects {' '.join(f'o{n}' for n in range(60))}) (:goal (p o1 o1 o1 o1 o2))")
    with pytest.raises(InputError, match='too large to ground: "a"'):
        match_of(file)


def test_effects_read_the_state_before_and_an_add_beats_a_delete(tmp_path):
    domain = """(:predicates (p) (q)) (:functions (x) (y) (unset))
        (:action swap :effect (and (assign (x) (y)) (assign (y) (x)) (not (p)) (p) (when (p) (q))))
        (:action undefined :effect (increase (unset) 1))"""
    match = match_of(write(tmp_path, domain, "(:init (= (x) 1) (= (y) 2)) (:goal (q))"))
    assert match.options(match.actors()[0]).types.tolist() == [0]
    match.act(match.parse("(swap)"))
    assert {"(x) = 2", "(y) = 1", "(p)"} <= set(match.state()["facts"]) and "(q)" not in match.state()["facts"]


def test_it_plans_through_rates_products_and_derived_predicates(planner, tmp_path):
    domain = """(:predicates (far)) (:functions (x) (rate)) (:derived (far) (= (* (x) (x)) 900))
        (:action faster :precondition (< (rate) 5) :effect (increase (rate) 1))
        (:action go :effect (increase (x) (rate)))"""
    episode = planner.play(write(tmp_path, domain, "(:init (= (x) 0) (= (rate) 0)) (:goal (far))"), settings=QUICK)
    assert (episode.outcome, episode.steps) == ("win", 11)


OBJECTS = ("a", "b")
ATOMS = [(name, each) for name in ("fixed", "free") for each in OBJECTS]
FORMULAS = st.recursive(
    st.tuples(st.sampled_from(["fixed", "free"]), st.sampled_from([*OBJECTS, "?v"])),
    lambda inner: (
        st.tuples(st.sampled_from(["and", "or", "imply"]), inner, inner)
        | st.tuples(st.sampled_from(["not", "forall", "exists"]), inner)
    ),
    max_leaves=6,
)


def text_of(formula):
    head, *parts = formula
    inner = " ".join(part if isinstance(part, str) else text_of(part) for part in parts)
    return f"({head} (?v) {inner})" if head in ("forall", "exists") else f"({head} {inner})"


def is_true(formula, state, v):
    head, *parts = formula
    if head in ("forall", "exists"):
        return (all if head == "forall" else any)(is_true(parts[0], state, each) for each in OBJECTS)
    if isinstance(parts[0], str):
        return (head, v if parts[0] == "?v" else parts[0]) in state
    one, *other = (is_true(part, state, v) for part in parts)
    return {"not": not one, "and": one and all(other), "or": one or any(other), "imply": not one or all(other)}[head]


@settings(max_examples=60)
@given(FORMULAS, st.sets(st.sampled_from(ATOMS)))
def test_a_ground_precondition_means_what_its_formula_does(tmp_path_factory, formula, state):
    domain = f"""(:constants a b) (:predicates (fixed ?x) (free ?x) (done))
        (:action test :parameters (?v) :precondition {text_of(formula)} :effect (done))
        (:action set :parameters (?v) :effect (free ?v))"""
    match = match_of(
        write(tmp_path_factory.mktemp("d"), domain, f"(:init {' '.join(map(text_of, state))}) (:goal (done))")
    )
    legal = {match.task.operator_name(each) for each in match.task.applicable(match.now)}
    assert [f"test {v}" in legal for (v,) in product(OBJECTS)] == [is_true(formula, state, v) for v in OBJECTS]


def test_every_competition_domain_is_read_and_its_first_problem_grounded(shared):
    files = sorted(shared.glob("pddl/*/*/domain.pddl"))
    assert files and all(match_of(file).task.size for file in files)
