"""A game in one Python file, through every kind of command."""

import pickle
from pathlib import Path

import pytest

from goalwright import Agent, InputError
from goalwright.python_games.loading import PythonGame

GAMES = Path(__file__).parents[2] / "examples" / "games"
WORKSHOP = GAMES / "workshop.py"
QUICK = {"steps": 4000}


@pytest.fixture
def own(tmp_path):
    with Agent(tmp_path / "kb.db") as agent:
        yield agent


def changed(tmp_path, old, new):
    assert old in WORKSHOP.read_text()
    (tmp_path / "mine.py").write_text(WORKSHOP.read_text().replace(old, new))
    return tmp_path / "mine.py"


def test_it_learns_the_chain_and_plays_near_the_optimum_of_59(own):
    assert own.check(WORKSHOP) == []
    assert own.play(WORKSHOP, settings=QUICK).score >= 54
    assert own.why(action="chop")[0].goals[:2] == ("maximize player logs", "maximize player planks")
    chop = own.why(action="chop")[0]
    spent_at = next(step.turn for step in own.why(action="saw") if step.turn > chop.turn)
    assert chop.purpose == f'for +2 logs, to spend on "saw" at turn {spent_at}'
    assert all(step.goals[-1] == "maximize player coins" for step in own.why())
    (refusal,) = own.why_not("make table", turn=0)
    assert refusal.verdict == "illegal" and "5 planks" in refusal.reason


def test_a_maze_is_left_by_the_shortest_way(own):
    episode = own.play(GAMES / "maze.py")
    assert (episode.outcome, episode.steps) == ("win", 68)
    assert own.why(turn=5)[0].purpose.endswith("which ends in a win at turn 68")


def test_with_chance_it_banks_a_large_pot_and_never_a_small_one(own, tmp_path):
    own.play(GAMES / "dice.py", seed=3, settings=QUICK)
    (tmp_path / "moves").write_text(own.actions())
    states = own.replay(GAMES / "dice.py", tmp_path / "moves", seed=3)
    pots = [states[step.turn]["values"]["pot"] for step in own.why(action="bank") if step.turn < 15]
    assert states[-1]["score"] == own.episodes()[-1].score and pots and min(pots) >= 6


@pytest.mark.parametrize("sentence", ["never build bench", "make stool at least 5 times", "don't chop before turn 4"])
def test_a_sentence_is_obeyed(own, sentence):
    own.tell(WORKSHOP, sentence)
    told = own.play(WORKSHOP, settings=QUICK)
    assert told.stats["wishes"][0]["met"] and 20 < told.score < 59


def test_check_says_when_no_action_serves_a_goal(own, tmp_path):
    (fault,) = own.check(changed(tmp_path, "s.coins +=", "s.logs +="))
    assert "no action serves any goal" in fault


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("s.logs += 2", "s.logs += ", 13, "invalid syntax"),
        ("s.logs += 2", "s.lgos += 2", 13, "AttributeError"),
        ("s.logs += 2", "s.lgos = 2", None, 'did you mean "logs"'),
        ('{"logs": 1}', '{"log": 1}', 15, 'did you mean "logs"'),
        ("maximize coins", "maximize cons", None, "the goal cannot be read"),
        ("(SimpleGame)", "", None, "should define one subclass"),
    ],
)
def test_a_mistake_gets_its_place_and_cause(own, tmp_path, old, new, line, cause):
    with pytest.raises(InputError) as caught:
        own.play(file := changed(tmp_path, old, new))
    assert (str(caught.value.file), caught.value.line) == (str(file), line) and cause in caught.value.cause


TWO_ACTORS = """
import copy
import numpy as np
from reasoner.domain import ActionType, Aim, Domain, Term
from reasoner.game import Game, Match, Options
from reasoner.sample import Entity, Sample, Table

ORE, DEPTH = Term("camp", "ore"), Term("camp", "depth")

class Camp(Game):
    actions = (ActionType(Term("miner", "dig")), ActionType(Term("miner", "haul")))
    domain = Domain("camp", (Aim("maximize", ORE),), (ORE, DEPTH), actions)

    def start(self, level, seed, turns, settings):
        shift = Shift(self.domain)
        shift.last_turn = turns or 6
        return shift

class Shift(Match):
    turn = score = depth = 0
    outcome = property(lambda self: "tie" if self.turn == self.last_turn else None)

    def actors(self):
        return [Entity("miner", 0), Entity("miner", 1)]

    def options(self, actor):
        return Options(np.arange(2), np.full(2, -1))

    def perform(self, action):
        self.score, self.depth = self.score + action.type * self.depth, self.depth + 1 - action.type
        return True

    def advance(self):
        self.turn += 1

    def sample(self):
        return Sample({"camp": Table(np.array([0]), np.array([[self.score, self.depth]], np.float32))}, {})

    def fork(self, rng):
        other = copy.copy(self)
        other.history = []
        return other
"""


def test_the_full_protocol_with_a_fork_gets_look_ahead_for_several_actors(own, tmp_path):
    (file := tmp_path / "camp.py").write_text(TWO_ACTORS)
    assert own.check(file) == []
    assert own.play(file).score == 6 * 6


def test_an_action_may_have_the_name_of_a_method_and_use_numpy_s_numbers(own, tmp_path):
    file = changed(
        tmp_path, "chop(self, s):\n        s.logs += 2", "start(self, s):\n        s.logs += s.rng.integers(2, 4)"
    )
    assert own.play(file, turns=6, settings={"steps": 500}).score > 0
    assert own.why()[0].action == "start" and own.check(file) == []


def test_a_script_that_is_no_game_is_not_run(own, tmp_path):
    (tmp_path / "script.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="was not run"):
        own.play(tmp_path / "script.py")
    assert not (tmp_path / "ran").exists()


def test_a_worker_needs_no_file(tmp_path):
    sent = pickle.dumps(PythonGame(file := changed(tmp_path, "turns = 24", "turns = 7"), {}))
    file.unlink()
    assert pickle.loads(sent).start(0, 0, None, {}).last_turn == 7


@pytest.mark.parametrize(("game", "turns"), [("freeciv", 4), ("rts", 300), ("tag", 10)])
def test_the_actions_of_any_family_replay_to_the_same_score(own, tmp_path, game, turns):
    episode = own.play(game, "legal", seed=2, turns=turns)
    (tmp_path / "moves").write_text(own.actions())
    last = own.replay(game, tmp_path / "moves", seed=2)[-1]
    assert (last["tick"], last["score"]) == (episode.steps, episode.score)
