"""The learner's test of its own model, its experiments, and what it says that it lacks."""

from functools import cache

import numpy as np
import pytest

from reasoner.domain import ActionType, Aim, Domain, Influence, Source
from reasoner.game import Player
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.gaps import gaps
from reasoner.learning.action_effects import spans_of
from reasoner.learning.experiments import Experiments
from reasoner.learning.findings import Findings
from reasoner.learning.induce import induce_from
from reasoner.learning.observations import Observations
from reasoner.learning.validation import Validation
from reasoner.learning.watch import watch_instructor
from reasoner.sample import Demonstration, Moment, Sample, Table
from tests.reasoner.learning.paper_games import STUDY, PaperGame, PaperMatch, term, terms


class MarshMatch(PaperMatch):
    def begin(self):
        self.me.update(grain=0, land=2, due=[])

    def do(self, action, me, target):
        me["due"] += [self.turn + 3] * (action.predicate == "drain")
        if action.predicate == "pray":
            self.rng.random()  # it only stirs the dice

    def tick(self):
        self.me["grain"] += self.me["land"]
        self.me["land"] += self.me["due"].count(self.turn)
        self.me["frogs"] = self.rng.integers(10)


class Idler(Player):
    def play(self):
        return ()


class Marsh(PaperGame):
    """Land adds to grain. Draining gives land three turns later; praying does nothing. Nobody shows either."""

    match, turns, lessons = MarshMatch, 40, PaperGame.lessons[:3]
    instructor = f"{__name__}:Idler"
    domain = Domain(
        me="fen",
        tops=(Aim("maximize", term("fen/grain")),),
        quantities=terms("fen", "grain, land, frogs"),
        actions=tuple(map(ActionType, terms("fen", "drain, pray"))),
    )


@cache
def marsh():
    return Marsh().learn(STUDY)


def said(domain, model):
    return list(gaps(domain, model, compile_lattice(domain, model)).lines())


def series(names, columns, flags=()):
    domain = Domain("it", (Aim("maximize", terms("it", names)[0]),), terms("it", names), (), flags)
    samples = (Sample({"it": Table(np.array([0]), row[None])}, {}) for row in np.array(columns, np.float32).T)
    shown = [Demonstration("series", [Moment(turn, each) for turn, each in enumerate(samples)])]
    return induce_from(domain, shown), Observations(domain, shown).held_out


def test_an_experiment_finds_a_late_effect_and_is_not_fooled_by_noise():
    (drained,) = (each for each in marsh().influences if each.kind == "action")
    assert (str(drained), drained.magnitude, drained.source.kind) == ("fen drain leads to fen land", 1, "experiment")


def test_what_stays_unexplained_is_said_and_kept_as_a_learning_goal():
    assert said(Marsh.domain, marsh()) == [
        "Still unexplained, and kept as learning goals: fen frogs, fen pray.",
        "Actions that serve no goal: fen pray.",
    ]
    goals = {goal.name for goal in compile_lattice(Marsh.domain, marsh()).goals if goal.kind == "learn"}
    assert goals == {"learn what changes fen frogs", "learn what fen pray does"}


def test_it_says_when_nothing_leads_to_the_top_goal():
    unreplayable = (shown._replace(replay=None) for shown in watch_instructor(Marsh(), STUDY))
    assert said(Marsh.domain, induce_from(Marsh.domain, unreplayable))[-1] == (
        'Nothing leads to the top goal, "maximize fen grain": no known rule or action raises "fen land".'
    )


def test_an_experiment_confirms_a_true_question_and_refutes_a_false_one():
    data, findings = Observations(Marsh.domain, watch_instructor(Marsh(), STUDY)), Findings(())
    true, false = (
        Influence("action", each, term("fen/land"), 1, Source("demonstration")) for each in terms("fen", "drain, pray")
    )
    findings.questions += [true, false]
    Experiments(data, findings).run([], Validation(data, spans_of(data), (), findings))
    assert findings.questions == []
    assert [(str(each), each.source.kind) for each in findings.into(true.effect)] == [(str(true), "experiment")]


def test_a_law_that_fails_on_the_held_out_turns_is_not_believed():
    a, b, noise = np.random.default_rng(4).integers(0, 30, (3, 300))
    model, held_out = series("total, a, b", [a + b, a, b])
    assert len(model.influences) == 2
    assert "changes on held-out turns" in model.influences[0].source.text
    model, _ = series("total, a, b", [np.where(held_out, noise, a + b), a, b])
    assert not [each for each in model.influences if "=" in each.source.text]


@pytest.mark.parametrize("share", [0.02, 0.45])
def test_a_law_outlives_exceptions_whether_rare_or_common(share):
    rng = np.random.default_rng(5)
    (a, b), strike, mishap = rng.integers(5, 30, (2, 400)), rng.random(400) < share, rng.random(400) < 0.03
    model, _ = series("output, a, b", [(a + b + 40 * mishap) * ~strike, a, b, strike], terms("it", "on strike"))
    assert {str(each) for each in model.influences} == {
        "it a raises it output",
        "it b raises it output",
        "it on strike lowers it output",
    }


@pytest.mark.parametrize("bonus", [0.7, 1, 1.5])
def test_a_share_is_found_under_a_bonus_that_always_applies(bonus):
    rng = np.random.default_rng(6)
    trade, rate = rng.integers(2, 20, 400), 10 * rng.integers(2, 9, 400)
    science = np.rint(trade * rate / 100)
    model, _ = series(
        "science, gold, trade, lab rate, tax rate", [science * bonus // 1, trade - science, trade, rate, 100 - rate]
    )
    assert {str(each.cause) for each in model.influences if each.effect == term("it/science")} == {
        "it trade",
        "it lab rate",
    }
