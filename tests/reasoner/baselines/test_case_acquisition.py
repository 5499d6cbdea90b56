"""The worked examples of Ontañón's "Case Acquisition Strategies", and the planner on a game solved on paper."""

import msgspec
import numpy as np
import pytest

from gvgp_games.rts.family import BUNDLED
from gvgp_games.rts.game import RtsGame
from reasoner.baselines.cases import planner
from reasoner.baselines.cases.acquisition import (
    RawPlan,
    Strategy,
    acquire,
    dependency_graph,
    raw_plans,
    substitute,
    task_matrix,
    timely,
)
from reasoner.baselines.cases.kinds import STRATEGIES
from reasoner.baselines.cases.recording import SHOWN, Entry, Recording, record
from reasoner.baselines.cases.situation import Vocabulary
from reasoner.board import Board
from reasoner.domain import ActionType, Aim, Condition, Domain, Influence, Source, Term
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Knowledge, Match, Options
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model
from reasoner.sample import Action, Entity, Sample, Table
from reasoner.settings import with_defaults

VOCABULARY = Vocabulary(RtsGame(BUNDLED, {}).domain)
T1, T2, T3, T4, T5 = TASKS = [Term("me", f"T{number}") for number in range(1, 6)]
TABLE_1 = ["00000"] * 5 + ["00010", "00110", "01110"] + ["01111"] * 3 + ["11111"]

# Times are Figure 1's. Which unit each action makes follows from the ids; durations are the rules'.
FIGURE_3 = [
    Entry(0, "unit harvest gold", 2, "peasant", {}, finished=300),
    Entry(5, "unit train peasant", 4, "town hall", {}, finished=405, made=3),
    Entry(420, "unit harvest wood", 3, "peasant", {}, finished=900),
    Entry(430, "unit train peasant", 4, "town hall", {}, finished=830, made=5),
    Entry(856, "unit build lumber mill", 5, "peasant", {}, finished=1456),
    Entry(1381, "unit build barracks", 5, "peasant", {}, finished=2081, made=6),
    Entry(2000, "unit train archer", 6, "barracks", {}, finished=2500, made=7),
    Entry(2009, "unit build tower", 5, "peasant", {}, finished=2909),
    Entry(2615, "unit train archer", 6, "barracks", {}, finished=3115, made=8),
    Entry(3226, "unit attack", 7, "archer", {}),
    Entry(3230, "unit attack", 8, "archer", {}),
]


def test_table_1_gives_five_plans():
    """We follow the table: a plan ends before the row of its task's first 1. The text takes that row's action too,
    though it was given when the task was already achieved, and row 12 has none. Figure 2's T4 agrees with us.
    """
    matrix = task_matrix(
        [{task.phrase: int(bit) for task, bit in zip(TASKS, row, strict=True)} for row in TABLE_1], TASKS
    )
    assert ["".join(str(int(bit)) for bit in row) for row in matrix] == TABLE_1
    plans = {plan.task: plan.span for plan in raw_plans(matrix, TASKS)}
    assert plans == {T1: range(11), T2: range(7), T3: range(6), T4: range(5), T5: range(8)}


def test_a_task_that_is_lost_and_regained_gives_two_plans():
    matrix = [[bit == "1"] for bit in "0011001"]
    assert [plan.span for plan in raw_plans(matrix, [T1])] == [range(2), range(4, 6)]


def test_figure_2_replaces_a_sequence_by_its_task():
    outer, inner = RawPlan(T3, range(1, 8)), RawPlan(T4, range(1, 6))
    assert substitute(outer, [outer, inner]) == [inner, 6, 7]
    assert substitute(inner, [outer, inner]) == [1, 2, 3, 4, 5]


def numbered(edges):
    return {(earlier + 1, later + 1) for earlier, later in edges}


def test_figure_3_has_an_edge_from_the_latest_provider_of_each_precondition():
    """The edges are worked out from the paper's definition and the figure's eleven actions."""
    units = {(2, 3), (4, 5), (4, 6), (4, 8), (6, 7), (6, 9), (7, 10), (9, 11)}
    lumber_mill = {(5, 7), (5, 8), (5, 9)}
    gold, wood = {(1, later) for later in (2, 4, 5, 6, 7, 8, 9)}, {(3, later) for later in (5, 6, 7, 8, 9)}
    assert numbered(dependency_graph(FIGURE_3, VOCABULARY)) == units | lumber_mill | gold | wood


def test_timespans_remove_dependencies_on_actions_that_had_not_finished():
    edges = dependency_graph(FIGURE_3, VOCABULARY)
    assert numbered(edges - timely(edges, FIGURE_3)) == {(1, 2), (3, 5), (6, 7)}


def test_figure_1_gives_a_case_an_action_or_one_sequence():
    recording = Recording("figure", FIGURE_3, None)
    assert [len(case.plan.steps) for case in acquire(recording, Strategy("none"), VOCABULARY)] == [1] * 11
    (case,) = acquire(recording, Strategy("sequence"), VOCABULARY)
    assert [case.plan.ready(set(range(done))) for done in range(11)] == [[step] for step in range(11)]


COINS, FLOUR, OVEN, BREAD = STOCK = [Term("baker", word) for word in ("coins", "flour", "oven", "bread")]
BAKERY = Domain(
    "baker",
    (Aim("achieve", BREAD),),
    (COINS,),
    (
        ActionType(Term("baker", "buy", "flour"), (Condition((COINS,)),), costs=((COINS, 1),)),
        ActionType(Term("baker", "buy", "oven"), (Condition((COINS,)),), costs=((COINS, 1),)),
        ActionType(Term("baker", "bake"), (Condition((FLOUR,)), Condition((OVEN,)))),
    ),
    (FLOUR, OVEN, BREAD),
)
BAKERY = msgspec.structs.replace(
    BAKERY,
    stated=tuple(
        Influence("action", a.term, made, 1, Source("rule")) for a, made in zip(BAKERY.actions, STOCK[1:], strict=True)
    ),
)
BAKER = Entity("baker", 0)


class Bakery(Match):
    """Flour and an oven make bread. So many of the first bakes burn, and use up the flour."""

    turn = score = 0

    def __init__(self, oven=0, burnt=0):
        super().__init__(BAKERY)
        self.has, self.burnt, self.last = [9, 0, oven, 0], burnt, "succeeded"

    @property
    def outcome(self):
        return "win" if self.has[3] else "tie" if self.turn > 40 else None

    def actors(self):
        return [BAKER]

    def options(self, actor):
        types = np.array([0, 1, 2][: 2 + all(self.has[1:3])])
        return Options(types, np.full(len(types), -1))

    def perform(self, action):
        fails = action.type == 2 and self.burnt > 0
        self.last, self.burnt = "failed" if fails else "succeeded", self.burnt - fails
        self.has[0] -= action.type < 2
        self.has[1 if fails else action.type + 1] = int(not fails)
        return True

    def busy(self, actor):
        return False

    def progress(self, actor):
        return self.last

    def advance(self):
        self.turn += 1

    def sample(self):
        return Sample({"baker": Table(np.zeros(1, np.int64), np.array([self.has], np.float32))}, {})

    def board(self):
        return Board(0, 0, ())


def bake(player, **bakery):
    shown = record("shown", Bakery(), [[(turn, Action(turn, BAKER)) for turn in range(3)]])
    model = Model(BAKERY.stated, memory={SHOWN: msgspec.to_builtins([shown])})
    me = PlayerSpec(player, Knowledge(model, compile_lattice(BAKERY, model)), with_defaults({}, STRATEGIES[0].settings))
    match = Bakery(**bakery)
    decisions = [one for made in turns(seat(match, 0, me)) for one in made]
    assert match.outcome == "win"
    return decisions


PLAYERS = planner.Planner.__subclasses__()


@pytest.mark.parametrize("player", PLAYERS)
def test_a_planner_repeats_a_demonstration_of_any_game_and_drops_needless_steps(player):
    assert [one.action for one in bake(player)] == ["buy flour", "buy oven", "bake"]
    assert [one.action for one in bake(player, oven=1)] == ["buy flour", "bake"]


@pytest.mark.parametrize("player", PLAYERS)
def test_a_failed_step_brings_a_new_retrieval(player):
    decisions = bake(player, burnt=1)
    assert [one.action for one in decisions] == ["buy flour", "buy oven", "bake", "buy flour", "bake"]
    assert any("retrieved" in note for note in decisions[3].notes)
