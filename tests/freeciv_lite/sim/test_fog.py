"""What a player is shown does not depend on what it cannot see."""

import numpy as np

from freeciv_lite.domain.actions import Verb
from reasoner.game import Options
from reasoner.sample import Entity
from reasoner.storage.encoding import encode


def kinds(match, verb):
    return np.array([number for number, order in enumerate(match.orders) if order.verb == verb])


def test_a_city_and_a_road_made_under_fog_change_nothing_until_they_are_seen(grass):
    me, settlers = grass.seats[0], Entity("unit", grass.unit("Settlers", 5, 5))

    def shown():
        sites = me.prospects(settlers, kinds(me, Verb.FOUND_CITY), [])
        worths = me.preview(settlers, Options(sites.types, sites.targets))
        return encode([me.sample().tables["tile"], sites, worths])

    grass.unit("Warriors", 20, 20, player=1)
    grass.advance()
    before = shown()
    grass.city(11, 5, player=1)
    grass.lay("Road", (5, 8))
    grass.advance()
    assert shown() == before
    assert grass.sim.tiles["owner"][grass.at(8, 5)] == 1
    grass.unit("Warriors", 7, 6)
    grass.advance()
    assert shown() != before


def test_the_odds_against_a_city_do_not_tell_who_is_inside(field, classic):
    def shown(defender):
        grass = field(classic, "Grassland")
        grass.city(6, 5, player=1)
        grass.unit(defender, 6, 5, player=1)
        me, archers = grass.seats[0], Entity("unit", grass.unit("Archers", 5, 5))
        return me.preview(archers, Options(kinds(me, Verb.ATTACK), np.array([grass.at(6, 5)]))).changes

    assert shown("Warriors").any()
    assert (shown("Warriors") == shown("Musketeers")).all()
