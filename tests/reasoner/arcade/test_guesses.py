"""What the player guesses and concludes about winning, with the rules hidden."""

from types import SimpleNamespace

import numpy as np
import pytest

from reasoner.arcade.vocabulary import (
    LOST,
    ME,
    TOUCHES,
    WON,
    Change,
    SpriteTypes,
    at_least,
    at_most,
    caused,
    ending,
    number,
)
from reasoner.domain import Influence, Source, Term
from reasoner.game import Knowledge
from reasoner.learning.collisions.evidence import PAIR
from reasoner.learning.collisions.growth import PRACTISED, GrowingLattice, blank, merged
from reasoner.learning.collisions.induction import _recycled
from reasoner.model import Model
from reasoner.search.category import Category

HIDDEN = {"rules": "hidden"}
SEEN = Source("experiment", "it was simulated")
KITCHEN = """
BasicGame
    SpriteSet
        fruit > Immovable
            plum >
            pear >
        dough > Immovable
        loaf > Immovable
        oven > Immovable
        avatar > MovingAvatar
    InteractionSet
        avatar wall > stepBack
        fruit avatar > killSprite
    TerminationSet
        SpriteCounter stype=fruit limit=0 win=True
    LevelMapping
        A > avatar
        l > plum
        r > pear
        o > oven
"""
BAKING = {
    "fruit avatar > killSprite": "dough avatar > transformTo stype=loaf\n        plum avatar > transformTo stype=dough",
    "SpriteCounter stype=fruit limit=0": "SpriteCounterMore stype=loaf limit=1",
}
NO_WIN = {"SpriteCounter stype=fruit limit=0 win=True": "Timeout limit=500 win=False"}


def about_winning(agent, game, kind):
    links = agent.goals(game, settings=HIDDEN).lattice.links
    return {way for link in links for way in link.evidence if way.effect == WON and way.kind == kind}


def wins(agent, game):
    return {frozenset(map(str, way.conditions)) for way in about_winning(agent, game, "limit")}


def guessed(agent, game):
    return {str(way.cause) for way in about_winning(agent, game, "likelihood")}


def cleared(kind):
    return ending(True, at_most(number(kind), 0), SEEN)


def growing(influences):
    kinds = dict.fromkeys(("plum", "pear", "oven"), Category.STATIC) | {"avatar": Category.AVATAR}
    types = SpriteTypes(kinds, {}, ())
    domain = types.domain(["NIL"], ())
    stored = Knowledge(Model(tuple(influences), memory={PRACTISED: True}), blank(domain).lattice)
    return GrowingLattice(domain, stored, types)


def test_a_win_needs_all_the_kinds_that_no_win_has_left(agent, write_game):
    """A plum turns into a pear, so it is never the last to go."""
    rules = {"fruit avatar > killSprite": "pear avatar > killSprite\n        plum avatar > transformTo stype=pear"}
    game = write_game(KITCHEN, "wwwwwwww\nwlA.l..w\nwwwwwwww", rules)
    assert wins(agent, game) == {frozenset({"not (plum count)", "not (pear count)"})}


def test_a_count_that_had_run_out_before_is_not_taken_for_the_win(agent, write_game):
    """The dough goes in the step that wins, but there was none at the start either."""
    game = write_game(KITCHEN, "wwwwww\nwA.l.w\nwwwwww", BAKING)
    assert wins(agent, game) == {frozenset({"loaf count"})}


def test_levels_that_were_won_by_clearing_different_kinds_share_one_win():
    both = at_most(number("plum"), 0), at_most(number("pear"), 0)
    assert {way.conditions for way in merged([cleared("plum")], [cleared("pear")])} == {both}


def test_only_things_that_turn_into_each_other_in_a_circle_count_as_recycled():
    def turning(cause, old, new):
        return caused(cause, [Change(number(old), -1), Change(number(new), 1)], SEEN)

    kick, stop = Term(ME, TOUCHES, "ball"), Term("shot", TOUCHES, "wall")
    baking = turning(Term(ME, TOUCHES, "dough"), "dough", "loaf")
    found = [*turning(kick, "ball", "shot"), *turning(stop, "shot", "ball"), *baking]
    assert _recycled(found) == {number("ball"), number("shot")}


def test_what_a_hidden_switch_brings_to_light_is_not_guessed_to_need_clearing(agent, write_game):
    """Or the avatar would shun the switch."""
    rules = NO_WIN | {
        "dough > Immovable": "dough > Immovable hidden=True",
        "loaf > Immovable": "switch > Immovable hidden=True",
        "stepBack": "stepBack\n        avatar switch > transformToAll stype=dough stypeTo=plum",
        "o > oven": "s > switch\n        d > dough",
    }
    assert guessed(agent, write_game(KITCHEN, "wwwwwwwwww\nwrA.s.d.dw\nwwwwwwwwww", rules)) == {"pear count"}


def test_a_win_from_practice_gives_way_to_guesses_where_it_holds_and_the_game_goes_on():
    lattice = growing([cleared("plum")])
    guess = Influence("likelihood", number("pear"), WON, -1, Source("implicit", "a guess"))
    evidence = SimpleNamespace(pairs=np.zeros(1, PAIR), totals=np.zeros(3, int))
    for plums, expected in ((1, cleared("plum")), (0, guess)):
        lattice.refute({number("plum"): plums}.get)
        lattice.absorb(lambda: [guess], evidence, 0)
        assert lattice.influences == [expected]


def test_a_narrow_search_guesses_only_at_things_never_touched():
    lattice = growing([])
    untouched = Influence("likelihood", Term(ME, TOUCHES, "oven"), WON, 1, SEEN)
    lattice.influences = [untouched, Influence("likelihood", number("pear"), WON, -1, SEEN)]
    assert len(lattice.knowledge().model.questions) == 2
    assert lattice.knowledge(narrow=True).model.questions == (untouched,)


@pytest.mark.parametrize(
    "counter", ["SpriteCounterMore stype=loaf", "MultiSpriteCounter stype1=loaf"], ids=["from there on", "only there"]
)
def test_a_count_that_sometimes_leaps_past_its_limit_is_still_found_to_end_the_game(agent, write_game, counter):
    """One step bakes one loaf or two, by the oven that the avatar enters."""
    rules = {
        "fruit avatar > killSprite": "oven avatar > transformTo stype=loaf",
        "SpriteCounter stype=fruit limit=0 win=True": f"{counter} limit=1 win=False",
        "o > oven": "o > oven\n        O > oven oven",
    }
    game = write_game(KITCHEN, "wwwwwww\nwo.A.Ow\nwwwwwww", rules)
    ways = {way for link in agent.goals(game, settings=HIDDEN).lattice.links for way in link.evidence}
    assert [way.conditions for way in ways if way.effect == LOST] == [(at_least(number("loaf"), 1),)]
