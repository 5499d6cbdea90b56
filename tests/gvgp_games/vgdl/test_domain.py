import pytest

from gvgp_games.vgdl.domain import domain_of
from gvgp_games.vgdl.family import BUNDLED
from gvgp_games.vgdl.game import load
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model
from tests.gvgp_games.vgdl.reading import read_game

UNWINNABLE = ("invest", "waferthinmints")  # no termination of theirs wins


def stated(game, text):
    return next(influence for influence in load(game).domain.stated if str(influence) == text)


def test_an_influence_cites_the_line_that_states_it():
    source = stated("zelda", "seeker touches key raises avatar is keybearer").source
    assert source.file == "zelda.txt"
    assert "seeker key > transformTo" in BUNDLED["zelda"].read_text().splitlines()[source.line - 1]


def test_an_effect_that_tests_a_resource_has_it_as_a_condition():
    [condition] = stated("boulderdash", "avatar touches exit lowers exit count").conditions
    assert str(condition) == "avatar holds gem at least 10"


@pytest.mark.parametrize(
    ("game", "goal", "top"),
    [
        ("sokoban", "achieve avatar touches crate", "achieve game is won"),
        ("boulderdash", "maximize avatar holds gem", "achieve game is won"),
        ("aliens", "maximize laser count", "achieve game is won"),
        ("survivezombies", "achieve avatar touches coin", "prevent game is lost"),
        ("missilecommand", "maximize city count", "prevent game is lost"),
        ("frogs", "prevent avatar touches river", "prevent game is lost"),
    ],
)
def test_the_rules_lead_from_the_top_goals_down_to_the_contacts(agent, game, goal, top):
    lattice = agent.goals(game).lattice
    assert lattice.way_up(lattice.named(goal).term, lattice.named(top).term)


def test_hidden_rules_state_nothing():
    assert load("zelda", rules="hidden").domain.stated == ()


def test_scenery_yields_no_goal(agent):
    assert not [name for name in agent.goals("zelda").lattice.by_name if "wall" in name or "ground" in name]


def test_every_published_game_states_only_terms_of_its_domain_and_a_way_to_win(shared):
    for level in sorted((shared / "vgdl" / "games").glob("*/*_lvl0.txt")):
        domain = domain_of(read_game(level.with_name(level.name.replace("_lvl0", ""))), hidden=False)
        known = {*domain.quantities, *domain.propositions, *(action.term for action in domain.actions)}
        for influence in domain.stated:
            conditions = (term for condition in influence.conditions for term in condition.terms)
            assert known >= {influence.cause, influence.effect, *conditions}, (level.name, influence)
        lattice = compile_lattice(domain, Model(domain.stated))
        assert lattice.below[lattice.tops[0]] or level.stem.removesuffix("_lvl0") in UNWINNABLE, level.name
