import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from kb.errors import InputError
from reasoner.domain import Source, Synonym, Term
from reasoner.instruction.completion import completed
from reasoner.instruction.word_lists import english
from reasoner.instruction.words import Misreading

SCIENCE, GOLD = Term("city", "science"), Term("city", "gold")
NO_BARRACKS = 'never take the action "city build Barracks"'

MEANINGS = {
    "freeciv": {
        "  NEVER   build barracks": NO_BARRACKS,
        "don't build Barracks, build Libraries": f"{NO_BARRACKS}; build Library more often",
        "no Barracks, more Temples": f"{NO_BARRACKS}; build Temple more often",
        "don't waste shields on Barracks because they cost too much": NO_BARRACKS,
        "Never build Barracks, Walls or a Temple": 'never take the action "city build Barracks or Walls or Temple"',
        "don't declare war, make peace": 'never take the action "player declare war"; make peace more often',
        "don't shift tax to science": 'never take the action "player shift tax to science"',
        "avoid war": 'never bring about "player at war"',
        "you may build Walls": 'it may take the action "city build Walls"',
        "focus on Barracks": "build Barracks more often (×16)",
        "focus on research": '"maximize player science" has priority 10; have more player science',
        "kill more units": "have more player units killed",
        "destroy cities": "conquer more often",
        "conquer an enemy city": "conquer at least 1 time",
        "attack the enemy": "attack more often",
        "go to war": "achieve and keep player at war",
        "keep at least 100 gold": "keep player treasury at least 100",
        "don't let the treasury drop below 50": "keep player treasury at least 50",
        "build only 3 cities": "keep player cities at most 3",
        "stop expanding after 5 cities": "never found city, once player cities is at least 5",
        "defend coastal cities": "keep city garrison at least 1 for each city, where city is coastal",
        "keep two defenders in each city": "keep city garrison at least 2 for each city",
        "put Walls in border cities": "achieve and keep city has Walls for each city, where city on the border",
        "build Libraries in cities larger than 4": (
            "achieve and keep city has Library for each city, where city size is at least 5"
        ),
        "if a city is threatened, build Spearmen": "build Spearmen more often (×16), where city threat",
        "never build Settlers after turn 30": "never build Settlers, from turn 30",
        "only build Workers after turn 20": "never build Workers, until turn 20",
        "don't build so many Militia": "build Militia less often",
        "grow big cities instead of many small ones": "the policy prefer city size to player cities (×16)",
        "set the science rate to 60%": "keep player science rate exactly 60",
        "keep science at 60% or more": "keep player science rate at least 60",
        "don't raise taxes": "never raise player tax rate",
        "I want more gold": "have more player treasury",
        "research Copper Working first": "achieve and keep player knows Copper Working, as soon as possible",
        "research Writing before Ritual": (
            "achieve and keep player knows Writing, as soon as possible; "
            "never research Ritual, until player knows Writing"
        ),
        "know The Republic": "achieve and keep player knows The Republic",
        "switch to Republic": "achieve and keep player governed by Republic",
        "get to Republic as fast as possible": "achieve and keep player governed by Republic, as soon as possible",
        "build Walls in the capital only": "never build Walls, where not (city has Palace)",
        "we have too few cities": "have more player cities",
        "rush The Republic": "achieve and keep player knows The Republic, as soon as possible",
        "I'd like an army of Lancers": "build Lancers more often",
        "enough with the scouts": 'never take the action "city build Scouts"',
        "Granaries are useful, build them": "build Granary more often",
        "until turn 40 only research Writing": (
            "never research Farming or Copper Working or Tally Marks or Ritual or 35 others, until turn 40"
        ),
        "get out of Chiefdom": "end and prevent player governed by Chiefdom",
        "build neither Barracks nor Walls": 'never take the action "city build Barracks or Walls"',
        "build roads": "make Road more often",
        "build more cities": "have more player cities",
        "explore the map": "explore more often",
        "reduce corruption": "have less city corruption",
        "gold is twice as important": '"maximize player treasury" has priority 2',
        "set the priority of city science to 3.5": '"maximize city science" has priority 3.5',
        "gold is less important than science": "the policy prefer city science to city gold (×4)",
        "strongly prefer gold over science from turn 10, fading until turn 60 where city has no Library": (
            "the policy prefer city gold to city science (×16) from turn 10, fading until turn 60"
            " where not (city has Library)"
        ),
        "ignore wonders": 'disable the goal "maximize player wonders"',
        "the top goal is to maximise gold": 'the top goal is "maximize player treasury"',
        "make know The Republic the top goal": 'the top goal is "achieve player knows The Republic"',
        "have a Temple in order to maximize gold": 'the goal "achieve city has Temple", for "maximize city gold"',
        "gold depends on Walls": 'the influence "city has Walls raises city gold", by 1',
        "temples are bad for science": 'the influence "city has Temple lowers city science", by 1',
    },
    "zelda": {
        "avoid bats and get the key": 'never bring about "avatar touches bat"; achieve and keep seeker touches key',
        "kill all the bats": "keep bat count at 0",
        "kill at least two slimes": "lower slime count by at least 2",
        "leave the bats alone": "never lower bat count",
        "don't use the sword": 'never take the action "avatar press USE"',
        "there should never be more than 2 bats": "keep bat count at most 2",
        "hold fire until turn 20": "never press USE, until turn 20",
    },
    "survivezombies": {"get your health up to 5": "keep avatar health at least 5"},
    "boulderdash": {"watch out for falling rocks": 'never bring about "avatar touches rock"'},
    "butterflies": {
        "keep at least 2 mushrooms alive": "keep mushroom count at least 2",
        "protect the mushrooms": "never lower mushroom count",
    },
    "tag": {
        "keep at least 3 steps away from the adversary": "keep adversary distance at least 3 for each adversary",
        "only move left or right": 'never take the action "runner move up or down"',
    },
}


@pytest.mark.parametrize(
    ("game", "sentence", "meaning"), [(game, *pair) for game, pairs in MEANINGS.items() for pair in pairs.items()]
)
def test_a_sentence_is_understood_as_meant(reader, game, sentence, meaning):
    assert reader(game).meaning(sentence).understood == meaning
    assert reader(game).works(sentence)


def test_a_preference_weighs_two_goals_until_its_turn(pupil):
    pupil.tell("freeciv", "prefer science to gold until turn 50")
    (policy,) = (one for one in pupil.goals("freeciv").lattice.policies if one.source.kind == "instruction")
    assert (policy.prefer, policy.over, policy.factor(49), policy.factor(50)) == (SCIENCE, GOLD, 4, 1)


def test_an_influence_that_the_rules_state_is_kept_without_counting_twice(pupil):
    pupil.tell("freeciv", "irrigation increases food production. Walls increase city gold by 50%")
    lattice = pupil.goals("freeciv").lattice
    known, new = lattice.told
    assert (str(known), known.magnitude) == ("tile has Irrigation raises tile food", 0)
    assert known.source == Source("instruction", "irrigation increases food production")
    assert (new.kind, new.magnitude, new.proportional) == ("depends", 0.5, True)
    assert GOLD in {link.parent for link in lattice.links if link.child == Term("city", "has", "Walls")}


def test_wanting_what_the_lattice_prevents_turns_that_goal_round(pupil):
    goals, temple = pupil.goals("freeciv"), Term("city", "has", "Temple")
    goals.add("prevent city has Temple")
    goals.tell("focus on Temples")
    assert goals.lattice.by_term[temple].kind == "achieve"
    assert goals.lattice.wishes[0].term in {link.parent for link in goals.lattice.above[temple]}


def test_a_wish_is_a_goal_that_can_be_seen_edited_and_exported(pupil, tmp_path):
    goals, name = pupil.goals("freeciv"), "keep city garrison at least 2 for each city, from turn 30"
    goals.tell("after turn 30, keep two defenders in each city and no Barracks")
    wish = goals.show(name).wish
    assert (wish["least"], wish["each"], wish["since"], wish["terms"]) == (2, "city", 30, ["city garrison"])
    assert f"{name} [wish]" in str(goals.tree())
    goals.disable(name)
    edited = goals.lattice
    for file in (tmp_path / "mine.goals", tmp_path / "mine.ttl"):
        text = goals.export(file)
        goals.import_(file)
        assert goals.lattice == edited
        assert "after turn 30, keep two defenders" in text and "\nrecord" not in text
    goals.remove(name)
    assert [goal.name for goal in goals.lattice.wishes] == ["never build Barracks, from turn 30"]


@pytest.mark.parametrize(
    ("first", "second", "note", "standing"),
    [
        ("keep at least 100 gold", "keep at most 50 gold", "which it replaces", 1),
        ("keep at least 100 gold", "keep at least 50 gold", "This replaces", 1),
        ("never build Temples", "a Temple in every city", "which it replaces", 1),
        ("switch to Kingdom", "switch to Republic", "which it replaces", 1),
        ("never build Temples after turn 30", "build Temples", '"never build Temple, from turn 30" prevails', 2),
        ("never research Ritual", "a Temple in every city", "cannot be met while", 1),
        ("no more than 3 cities", "build more cities", "is held back by", 2),
        ("keep the tax rate above 50", "keep the science rate above 60", "percentages of one total", 2),
        ("never build Temples before turn 30", "build Temples after turn 30", "", 2),
    ],
)
def test_wishes_that_conflict_are_pointed_out_when_the_second_is_made(pupil, first, second, note, standing):
    assert pupil.tell("freeciv", first).conflicts == []
    conflicts = pupil.tell("freeciv", second).conflicts
    assert [note in each for each in conflicts] == [True] * bool(note)
    assert len(pupil.goals("freeciv").lattice.wishes) == standing


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("prefer sience to gold", ["column 8", "\n         ^^^^^^\n", "would work:\n  prefer science to gold"]),
        ("never build Baracks", ["column 13", "would work:\n  never build Barracks"]),
        ("prefr science to gold", ["would work:\n  prefer science to gold"]),
        ("prefer science to gold from turn 9 until turn 3", ["before it begins"]),
        ("maximize surplus", ["could be", "  maximize city food surplus", "  maximize city shield surplus"]),
        ("only build Settlers until turn 40", ["nothing else until then, or not afterwards"]),
        ("never build Temples quietly", ['"quietly" is not a word']),
        ("win by spaceship", ['"spaceship" is not a word that I know here']),
        ("don't never build Temples", ["two negations"]),
        (
            "the top goal is tile terrain Hills",
            ['nothing that the agent knows how to do brings about "tile terrain Hills"'],
        ),
        ("", ["no sentence"]),
        ("gold " * 50, ["at most 40 words"]),
    ],
)
def test_a_sentence_that_cannot_be_followed_gets_the_place_and_the_cause(school, sentence, parts):
    with pytest.raises(InputError) as refusal:
        school.tell("freeciv", sentence)
    assert [part for part in parts if part not in str(refusal.value)] == []
    assert school.goals("freeciv").log() == []


def test_no_hint_is_given_where_none_would_work(school):
    with pytest.raises(InputError) as refusal:
        school.tell("freeciv", "keep at least 100 plastics")
    assert "would work" not in str(refusal.value)


def test_a_sentence_is_completed_as_it_is_typed(reader):
    assert completed("never build Barr", reader("freeciv")) == ("", ["never build Barracks"])
    assert "build the Hall of Records" in completed("build the Hall of", reader("freeciv")).texts
    assert completed("never build Barracks", reader("freeciv")).understood == NO_BARRACKS


WORDS = [*english().written, *["Barracks", "science", "gold", "cities", "city", "build", "attack", "3", "0", "50"] * 60]


@settings(max_examples=200)
@given(text=st.text(max_size=30) | st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join))
def test_any_text_is_followed_or_refused(reader, text):
    try:
        assert reader("freeciv").meaning(text).understood
    except Misreading as fault:
        assert reader("freeciv").report(text, fault).startswith("column")


@pytest.mark.parametrize("stored", [(), (Synonym("avoid dead ends", ("never move up",)),)])
def test_a_game_that_an_earlier_release_learned_gets_today_s_everyday_words(agent, monkeypatch, stored):
    game = agent.loader.load(agent.loader.find("tag")).game
    with monkeypatch.context() as patch:
        patch.setattr(game, "domain", replace(game.domain, synonyms=stored))
        patch.setattr("reasoner.storage.game_store.WORDS", 0)
        agent.learn("tag")
    assert agent.tell("tag", "avoid dead ends").understood == ["keep runner ways out at least 2"]
