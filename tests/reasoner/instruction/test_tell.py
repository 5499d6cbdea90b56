from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import freeciv_lite
from freeciv_lite.domain.build import domain_of
from freeciv_lite.ruleset.load import load_ruleset
from kb.errors import InputError
from reasoner.domain import Influence, Source, Term
from reasoner.instruction.tell import read_instruction
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.edits import apply
from reasoner.model import Model

REPUBLIC, SCIENCE, GOLD = Term("player", "knows", "The Republic"), Term("city", "science"), Term("city", "gold")


def game_of(folder):
    """A ruleset's stated influences, and in place of what play would teach, that a city's outputs raise the score."""
    domain = domain_of(load_ruleset(folder))
    outputs = [*(Term("city", name) for name in ("science", "gold", "food", "shields")), Term("player", "science")]
    seen = [Influence("indirect", term, domain.tops[0].term, 1, Source("demonstration")) for term in outputs]
    model = Model((*domain.stated, *seen))
    return SimpleNamespace(domain=domain, model=model, lattice=compile_lattice(domain, model))


@pytest.fixture(scope="module")
def riverlands():
    return game_of(Path(freeciv_lite.__file__).with_name("rulesets") / "riverlands")


@pytest.fixture(scope="module", params=["riverlands", "classic"])
def either(request, riverlands):
    return riverlands if request.param == "riverlands" else game_of(request.getfixturevalue("freeciv_data") / "classic")


def told(game, text):
    def trial(edits):
        lattice = game.lattice
        for edit in edits:
            lattice = apply(game, lattice, edit)
        return lattice

    return trial([edit for meaning in read_instruction(text, game, trial) for edit in meaning.edits])


def understood(game, text):
    return read_instruction(text, game, lambda edits: game.lattice)[0].understood


def test_an_influence_that_the_rules_state_is_kept_without_counting_twice(either):
    (influence,) = told(either, "irrigation increases food production").told
    assert (str(influence), influence.magnitude) == ("tile has Irrigation raises tile food", 0)
    assert influence.source == Source("instruction", "irrigation increases food production")


def test_a_preference_weighs_two_goals_until_its_turn(either):
    lattice = told(either, "prefer science to gold until turn 50")
    assert (lattice.weights(49), lattice.weights(50)) == ({SCIENCE: 2, GOLD: 0.5}, {})


def test_what_is_preferred_becomes_a_goal_and_what_it_is_preferred_to_does_not(riverlands):
    culture = Term("player", "culture")
    assert culture in told(riverlands, "prefer culture to gold").chains
    assert told(riverlands, "culture is important").by_term[culture].priority == 10
    lattice = told(riverlands, "prefer gold to culture")
    assert culture not in lattice.by_term and lattice.weights(0)[GOLD] == 2


def test_a_prohibition_names_the_action(either):
    assert told(either, "never build Barracks").forbidden == (Term("city", "build", "Barracks"),)


def test_a_goal_goes_under_the_top_goal_with_a_high_priority(either):
    lattice = told(either, "know The Republic")
    assert lattice.chains[REPUBLIC] == ("achieve player knows The Republic", "maximize player score")
    assert lattice.by_term[REPUBLIC].priority == 100


def test_a_new_influence_grows_the_lattice_by_its_cause_and_what_that_needs(riverlands):
    lattice = told(riverlands, "walls increase city gold by 50%")
    (influence,) = lattice.told
    assert (influence.kind, influence.magnitude, influence.proportional) == ("depends", 0.5, True)
    assert lattice.chains[Term("city", "has", "Walls")][1] == "maximize city gold"
    assert Term("city", "has", "Walls") not in riverlands.lattice.by_term


@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [
        ("  NEVER   build barracks.\r\n", 'never take the action "city build Barracks"'),
        ("don't shift tax to science", 'never take the action "player shift tax to science"'),
        ("avoid war", 'never bring about "player at war"'),
        ("you may build Walls", 'it may take the action "city build Walls"'),
        ("gold is twice as important", '"maximize city gold" has priority 2'),
        ("gold matters less", '"maximize city gold" has priority 0.5'),
        ("set the priority of city science to 3.5", '"maximize city science" has priority 3.5'),
        ("gold is less important than science", "the policy prefer city science to city gold (×4)"),
        (
            "strongly prefer gold over science from turn 10, fading until turn 60 where city has no Library",
            "the policy prefer city gold to city science (×16) from turn 10, fading until turn 60"
            " where not (city has Library)",
        ),
        ("ignore gold", 'disable the goal "maximize city gold"'),
        ("the top goal is to maximise the treasury", 'the top goal is "maximize player treasury"'),
        ("make know The Republic the top goal", 'the top goal is "achieve player knows The Republic"'),
        ("have a Temple in order to maximize gold", 'the goal "achieve city has Temple", for "maximize city gold"'),
        ("reduce corruption", 'the goal "minimize city corruption", for "maximize player score", with priority 10'),
        ("gold depends on Walls", 'the influence "city has Walls raises city gold"'),
        ("temples are bad for science", 'the influence "city has Temple lowers city science"'),
    ],
)
def test_each_form_is_understood(riverlands, sentence, meaning):
    assert understood(riverlands, sentence) == meaning


def test_lists_and_several_sentences_build_on_each_other(riverlands):
    lattice = told(riverlands, "Never build Barracks, Walls or a Temple. Maximize culture; prefer culture to gold")
    assert [term.argument for term in lattice.forbidden] == ["Barracks", "Walls", "Temple"]
    assert lattice.policies[0].prefer == Term("player", "culture")


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("prefer sience to gold", ["column 8", 'did you mean "science"', "\n         ^^^^^^\n", "prefer A to B"]),
        ("never build Baracks", ["column 7", 'did you mean "build Barracks"']),
        ("prefr science to gold", ["fits no form", "prefer A to B"]),
        ("prefer science to gold until turn fifty", ["column 35", "in digits"]),
        ("prefer science to gold from turn 9 until turn 3", ["before it begins"]),
        ("ignore culture", ["column 8", '"maximize player culture" would add one']),
        ("maximize surplus", ['could be "city food surplus" or "city shield surplus"']),
        ("purple monkeys", ["The forms are", "never|avoid|allow A"]),
        ("", ["no sentence"]),
        ("very " * 50, ["at most 40 words"]),
    ],
)
def test_a_sentence_that_cannot_be_read_gets_the_place_and_what_is_near(riverlands, sentence, parts):
    with pytest.raises(InputError) as refusal:
        told(riverlands, sentence)
    assert [part for part in parts if part not in str(refusal.value)] == []


WORDS = (
    "prefer to until turn 0 50 never build Barracks science gold increases by % is more important than or , if no top"
)


@settings(max_examples=150)
@given(text=st.text(max_size=30) | st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_any_text_is_followed_or_refused(riverlands, text):
    try:
        assert told(riverlands, text).tops
    except InputError as error:
        assert error.cause
