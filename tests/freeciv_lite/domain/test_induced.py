import numpy as np
import pytest

from freeciv_lite.domain.terms import CITY, PLAYER, TILE, City, Flag
from freeciv_lite.family import FAMILY
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim.sampling import Sampler
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Study
from reasoner.lattice.compile import compile_lattice
from reasoner.learning.induce import induce
from reasoner.learning.rewinding import Rewinder
from reasoner.learning.watch import watch_instructor
from reasoner.settings import with_defaults

SETTINGS = with_defaults({}, FAMILY.settings)


@pytest.fixture(scope="module")
def game():
    return Freeciv(BUNDLED, SETTINGS)


@pytest.fixture(scope="module")
def model(game):
    return induce(game, Study(SETTINGS, lambda *_: None))


def causes(model, effect, *kinds):
    into = (each for each in model.influences if str(each.effect) == effect and each.kind in kinds)
    return {str(each.cause): each.sign * each.magnitude for each in into if each.source.kind == "demonstration"}


def test_the_score_formula_is_recovered(model):
    assert causes(model, "player score", "indirect", "depends") == {
        "player citizens": 1,
        "player techs": 2,
        "player wonders": 5,
        "player culture": pytest.approx(0.02, rel=0.1),
        "player units built": 0.1,
        "player units killed": 0.333,
    }


def test_food_fills_the_granary_and_a_full_granary_grows_the_city(model):
    assert causes(model, "city food", "indirect")["tile food"] == 1
    assert causes(model, "city food surplus", "indirect") == {"city food": 1, "city food upkeep": -1}
    assert causes(model, "city food stock", "direct") == {"city food surplus": 1}
    assert list(causes(model, "city size", "limit")) == ["city food stock"]
    assert (City.FOOD_STOCK, "city grew", City.FOOD_LIMIT) in {(x.quantity, x.event, x.bound) for x in model.limits}


@pytest.mark.parametrize(("output", "rate"), [("science", "science"), ("gold", "tax"), ("luxury", "luxury")])
def test_each_share_of_trade_follows_its_rate_and_not_the_other_shares(model, output, rate):
    assert set(causes(model, f"city {output}", "indirect")) == {"city net trade", f"player {rate} rate"}


@pytest.mark.parametrize("effect", ["city contentment", "city corruption"])
def test_no_law_is_made_up_where_the_rules_give_one(model, effect):
    assert causes(model, effect, "indirect", "depends") == {}


def test_war_and_unrest_give_goals_to_maintain_and_prevent(game, model):
    lattice = compile_lattice(game.domain, model)
    wanted = {"maintain city held", "minimize city threat", "maximize city defense", "prevent city in disorder"}
    assert wanted <= set(lattice.by_name)
    assert "achieve player governed by Anarchy" not in lattice.by_name


def test_triggers_and_plans_are_those_of_the_paper(model):
    triggers = {(each.event, each.verb) for each in model.triggers}
    assert {("tech learned", "research"), ("city finished building", "build")} <= triggers
    assert "go to, then make Irrigation" in {plan.name for plan in model.plans}


def test_samples_show_only_what_the_player_knows_and_never_go_stale(game):
    match, script = game.simulate(3, 40, SETTINGS), PlayerSpec(Instructor, None, SETTINGS)
    for _ in turns(seat(match, 3, script, script)):
        kept, fresh = match.sample(), Sampler(match.sim, game.domain, match.me)()
        known = np.flatnonzero(match.sim.tiles["known"] & 1)
        assert kept.tables[TILE].ids.tolist() == known.tolist()
        assert (match.sim.cities["owner"][kept.tables[CITY].ids] == match.me).all()
        assert kept.tables[PLAYER].values[0, 0] == match.score
        column = game.domain.terms_of(TILE).index
        assert not kept.tables[TILE].values[match.sim.tiles["seen"][known] & 1 == 0, column(Flag.ENEMY)].any()
        assert (kept.tables[TILE].values == fresh.tables[TILE].values).all()
    assert len(known) < len(match.sim.tiles)


def test_going_back_by_checkpoints_finds_the_game_that_replaying_does(game):
    *_, war = watch_instructor(game, Study(SETTINGS, lambda *_: None))
    list(war.moments)
    by_copies, by_replays = Rewinder([war.replay]), Rewinder([war.replay._replace(game=None)])
    for turn in (8, 4, 8, 13, 0, 99):
        one, other = by_copies.match_at(0, turn), by_replays.match_at(0, turn)
        assert one.turn == min(turn, one.last_turn) or one.outcome
        for match in (one, other):
            match.advance()  # what happens to a match that was handed out must not reach a checkpoint
        assert (one.history, one.board(), one.stats()) == (other.history, other.board(), other.stats())
