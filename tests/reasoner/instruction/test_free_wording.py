"""One sentence for each construction of everyday English, and for each way in which a guess would go wrong."""

import pytest

from reasoner.instruction.words import Misreading

MEANINGS = {
    "freeciv": {
        "would you mind building some Lancers?": "build Lancers more often",
        "don't build many Militia": "build Militia less often",
        "build more Bowmen than Militia": (
            "the policy prefer unit is Bowmen to unit is Militia (×4); build Bowmen more often; build "
            "Militia less often"
        ),
        "don't let my cities get captured": "never lower player cities",
        "never let them kill our units": "never lower player units",
        "keep the capital well defended": "keep city garrison at least 1 for each city, where city has Palace",
        "garrison each city with two units": "keep city garrison at least 2 for each city",
        "a Temple in every city except the capital": (
            "achieve and keep city has Temple for each city, where not (city has Palace)"
        ),
        "if a city has no Temple, build one": (
            "achieve and keep city has Temple for each city, as soon as possible, where not (city has Temple)"
        ),
        "when a city is threatened, build Spearmen there": "build Spearmen more often (×16), where city threat",
        "size 1 cities should not build Settlers": "never build Settlers, where city size is 1",
        "no city larger than 8": "keep city size at most 8 for each city",
        "limit city size to 5": "keep city size at most 5 for each city",
        "irrigate meadow and steppe": "make Irrigation more often, where tile terrain Meadow or Steppe",
        "put 60% into science": "keep player science rate exactly 60",
        "stop maximizing gold": 'disable the goal "maximize player treasury"',
        "put gold last": '"maximize player treasury" has priority 0.5',
        "increase the size of my cities": "have more city size",
        "keep the capital": "never lower the count of city has Palace",
        "hold on to all our cities": "never lower player cities",
        "don't get our units killed": "never lower player units",
        "don't waste gold": "buy less often",
        "science first, gold second": "have more player science (×16); have more player treasury",
        "once you know Kingship, switch to Kingdom": (
            "achieve and keep player governed by Kingdom, once player knows Kingship"
        ),
        "get Smelting and then build Lancers": (
            "achieve and keep player knows Smelting, as soon as possible; build Lancers more often, once "
            "player knows Smelting"
        ),
        "earn at least 10 gold per turn": "keep player income at least 10",
        "six cities is plenty, stop there": "keep player cities at most 6",
        "research is too slow": "have more player science",
        "set taxes to 30 and science to 70": "keep player tax rate exactly 30; keep player science rate exactly 70",
        "you don't have to build Temples": "build Temple less often (×16)",
        "I don't mind if you go to war": 'it may bring about "player at war"',
        "make sure every city has walls by turn 90": "achieve and keep city has Walls for each city, by turn 90",
        "build Libraries only where there is a Temple": "never build Library, where not (city has Temple)",
        "we could use another worker": "build Workers: at least 1 in all",
        "you have 15 turns to found a second city": "keep player cities at least 2, by turn 15",
        "keep about 100 gold": "keep player treasury between 90 and 110",
        "keep about 100 gold in reserve": "keep player treasury at least 100",
        "our cities are too small": "have more city size",
        "grow the capital to size 12": "keep city size at least 12 for each city, where city has Palace",
        "make peace if we lose a city": "make peace more often, once player cities has fallen by 1",
        "once the treasury hits 500, lower taxes": "have less player tax rate, once player treasury is at least 500",
        "once Lancers are available, build them": "build Lancers more often, once player knows Stirrups",
        "under Kingdom, never buy": "never buy, where player governed by Kingdom",
        "Workers should prioritize roads": "make Road more often (×16), where unit is Workers",
        "only build Walls when needed": "build Walls less often",
        "increase science by building Libraries": "have more player science; build Library more often",
        "every city except the capital should build Settlers": "build Settlers more often, where not (city has Palace)",
        "any city without a Granary should start on one": (
            "achieve and keep city has Granary for each city, where not (city has Granary)"
        ),
        "found nine cities and put a Granary in each of them": (
            "keep player cities at least 9; achieve and keep city has Granary for each city"
        ),
    },
    "rts": {
        "only train footmen from the barracks": (
            "never train peasant or archer or catapult or knight, where unit is barracks"
        ),
        "just train at least 3 footmen": "train footman: at least 3 in all",
        "attack the enemy army": "attack more often, where enemy is footman or archer or catapult or knight",
        "kill their units": "attack more often, where enemy is peasant or footman or archer or catapult or knight",
        "replace footmen with archers": (
            'never take the action "unit train footman"; the policy prefer player count of archer to player '
            "count of footman (×16); train archer more often (×16)"
        ),
        "don't lose more than 3 peasants": "lower player count of peasant by at most 3",
        "don't let the peasants die": "never lower player count of peasant",
        "keep threat under 10": "keep player threat at most 9",
        "barracks done by tick 800": "keep player count of barracks at least 1, by turn 800",
        "destroy their barracks, then their towers": (
            "attack more often, where enemy is barracks; "
            "attack more often, where enemy is tower, once the count of enemy is barracks is 0"
        ),
        "stop mining": 'never take the action "unit harvest gold"',
        "never build a second townhall": "keep player count of town hall at most 1",
        "build a tower whenever you have 900 gold": "build tower more often (×16), where player gold is at least 900",
        "kill their archers before their footmen": (
            "attack more often, where enemy is archer; attack less often, where enemy is footman"
        ),
        "spare their peasants": "never attack, where enemy is peasant",
        "never run out of gold": "keep player gold at least 1",
        "don't attack until you have 5 knights": "never attack, until player count of knight is at least 5",
    },
    "zelda": {
        "no more than three kills": "lower monster count by at most 3",
        "I'd rather you dodge the monsters than fight them": (
            'the policy prefer "prevent avatar touches monster" to "minimize monster count" (×16)'
        ),
        "no sword after turn 50": "never press USE, from turn 50",
        "kill slimes rather than bats": 'the policy prefer "minimize slime count" to "minimize bat count" (×16)',
        "key first, monsters later": (
            "achieve and keep seeker touches key, as soon as possible; have less monster count, once seeker touches key"
        ),
        "only kill bats": "never lower slime count",
        "kill everything except the bats": "keep slime count at 0; never lower bat count",
        "kill all monsters within 200 ticks": "keep monster count at 0, by turn 200",
        "stop chasing monsters": "never lower monster count",
        "use the sword five times at most": "press USE at most 5 times",
        "stand still for the first 10 ticks": "never press UP or LEFT or DOWN or RIGHT, until turn 10",
        "win without using the sword": 'never take the action "avatar press USE"; achieve and keep game is won',
        "get a high score": "have more game score",
        "never take the key until you have killed 2 monsters": (
            "never bring about avatar touches key, until monster count has fallen by 2"
        ),
        "keep moving up": "press UP more often",
        "only go to the door when all monsters are dead": (
            "never bring about avatar touches door, where monster count is at least 1"
        ),
    },
    "aliens": {
        "dodge the bullets": 'never bring about "avatar touches plasma"',
        "fire fewer lasers": "press USE less often",
    },
    "butterflies": {
        "keep the butterflies away from the mushrooms": 'never bring about "butterfly touches mushroom"',
        "mushrooms matter more than points": "the policy prefer mushroom count to game score (×4)",
    },
    "sokoban": {
        "sink at least 2 crates": "lower crate count by at least 2",
        "push the boxes into the holes": "have more crate touches pit",
    },
    "mario": {
        "don't jump": 'never take the action "avatar press USE"',
    },
    "tag": {
        "if you have only one way out, move up": "move up more often (×16), where runner ways out is under 2",
        "minimize the risk of capture": 'never bring about "runner is caught"',
        "never let the distance fall to 1": "keep adversary distance at least 2 for each adversary",
        "only go to squares with 3 or more exits": "keep runner ways out at least 3",
        "minimize the distance": "have less adversary distance",
    },
    "couriers": {
        "never drive to cedar": 'never take the action "planner drive to cedar"',
    },
}
REFUSALS = {
    "freeciv": {
        "cities": "say what you want",
        "build more": "needs a noun",
        "at least 8 cities but no more than 3 cities": "contradicts",
        "destroy my cities": "done to my own",
        "avoid being attacked": "done to my own",
        "build stronger units": "does not tell which",
        "increase science by 20%": "not a share",
        "improve the capital": "say what is wanted",
        "keep a defender in every city while expanding": "no state that tells",
        "build Settlers while researching Writing": "no state that tells",
        "stay away from hills": "what not to do there",
        "found cities next to rivers": '"next to"',
        "gold 100": '"at least" or "at most"',
        "leave Chiefdom": "how many to leave",
        "build -3 Militia": "not a word",
        "when the treasury is low, raise taxes": "give a number",
        "start a revolution": "say which one",
        "only build Walls if possible": "stops short",
        "get Writing by 1950": 'say "turn"',
        "two units in the capital, minimum": "beside its number",
        "adopt Republic only if every city has a Temple": "not about every one",
        "use the Lancers for defence": "what these are to do",
        "have more cities than any other player": 'called "player"',
        "our biggest city should build a Library": "those that meet a condition",
        "we are at war": "how things are",
    },
    "rts": {"destroy 3 enemy buildings": "does not count", "just gather 2000 gold": "say which"},
    "zelda": {"kill at least two slimes only after turn 20": '"only" could limit'},
    "boulderdash": {"don't push rocks": "only of an amount"},
    "tag": {"avoid places with two exits": '"more than" or "less than"'},
}


def cases(table):
    return [(game, *pair) for game, pairs in table.items() for pair in pairs.items()]


@pytest.mark.parametrize(("game", "sentence", "meaning"), cases(MEANINGS))
def test_a_sentence_is_understood_as_meant(reader, game, sentence, meaning):
    assert reader(game).meaning(sentence).understood == meaning
    assert reader(game).works(sentence)


@pytest.mark.parametrize(("game", "sentence", "cause"), cases(REFUSALS))
def test_a_sentence_that_could_be_misread_is_refused(reader, game, sentence, cause):
    with pytest.raises(Misreading) as refusal:
        reader(game).meaning(sentence)
    assert cause in refusal.value.cause


def test_a_remark_is_passed_over_aloud_and_a_pronoun_reaches_back_to_it(pupil):
    told = pupil.tell("freeciv", "Barracks are ugly. Never build them.")
    assert str(told).splitlines()[:2] == [
        'Understood: never take the action "city build Barracks".',
        'Passed over as a remark: "Barracks are ugly".',
    ]


def test_a_sentence_that_begins_with_then_waits_for_the_one_before(pupil):
    (understood,) = pupil.tell("freeciv", "Research Farming. Then build Granaries.").understood
    assert understood.endswith("build Granary more often, once player knows Farming")
