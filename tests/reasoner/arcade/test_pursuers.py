"""Pursuers that close in too slowly for the search to see the end."""

import pytest

from reasoner.arcade.evaluator import CORNERED
from reasoner.arcade.worth import HINT
from reasoner.players.search import LatticePlayer

ALLEY = """
BasicGame
    SpriteSet
        broom > Flicker
        snail > Chaser stype=avatar cooldown=40
        avatar > MovingAvatar
    InteractionSet
        avatar wall > stepBack
        snail wall > stepBack
        avatar snail > killSprite
    TerminationSet
        SpriteCounter stype=avatar limit=0 win=False
        Timeout limit=250 win=True
    LevelMapping
        A > avatar
        s > snail
"""
BLIND = """
wwwwwwwwwwwwwwwwwwwwww
wwwwwwwwwwwwww.......w
wwwwwwwwwwwwww.......w
ws.......A...w.......w
wwwwwwwwwwwwww.......w
wwwwwwwwwwwwwwwwwwwwww
"""
ARMED = {"MovingAvatar": "ShootAvatar stype=broom", "snail wall > stepBack": "snail broom > killSprite"}


@pytest.mark.parametrize(
    ("level", "rules", "is_cornered"),
    [(BLIND, {}, True), (BLIND.replace("A...w", "A...."), {}, False), (BLIND, ARMED, False)],
    ids=["blind alley", "a way out", "it can fight"],
)
def test_being_shut_in_by_a_pursuer_costs_far_more_than_its_nearness(
    write_game, play, monkeypatch, level, rules, is_cornered
):
    costs, decide = [], LatticePlayer.decide

    def probe(player):
        evaluation = player.driver.state.evaluator.evaluation
        wary, evaluation["wary"] = evaluation["wary"].copy(), True
        player._look()
        costs.append(float(evaluation["repulsion"][0]))
        evaluation["wary"] = wary
        return decide(player)

    monkeypatch.setattr(LatticePlayer, "decide", probe)
    play(write_game(ALLEY, level, rules), turns=30)
    assert (costs[-1] > HINT * CORNERED / 2) == is_cornered
