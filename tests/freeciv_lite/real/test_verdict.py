import pytest

from freeciv_lite.real.position import Map, Nation, Position
from freeciv_lite.real.verdict import GAME_END_EVENT, SPACESHIP_EVENT, Ending

ARRIVED = SPACESHIP_EVENT, "The Roman spaceship has arrived at Alpha Centauri."
TEAM = GAME_END_EVENT, "Team victory to Team 1."


def verdict(scores, winners=(), said=(), teams=(0, 1, 2), dead=(), over=True, sender=-1):
    ending, position = Ending(), Position(Map.unknown(0, 0, frozenset(), 0))
    for number, score in enumerate(scores):
        position.nations[number] = Nation(alive=number not in dead, team=teams[number], score=score)
        ending.score({"id": number, "score": score, "winner": number in winners})
    for event, text in said:
        ending.hear({"event": event, "text": text, "turn": 9, "sender": sender})
    return ending.verdict(position, over)


@pytest.mark.parametrize(
    ("said", "victory"),
    [
        ([(GAME_END_EVENT, "Allied victory to the Romans, the Greeks.")], "allied"),
        ([(GAME_END_EVENT, "Game ended in cultural domination victory for Ada.")], "culture"),
        (
            [ARRIVED, (GAME_END_EVENT, "Game ended in victory for Ada."), (GAME_END_EVENT, "The game is over...")],
            "space",
        ),
        ([TEAM], "team"),
        ([ARRIVED, TEAM], "space"),
        ([(GAME_END_EVENT, "Szenariosieg für die Römer.")], "other"),
    ],
)
def test_the_winner_is_the_servers_whatever_the_scores(said, victory):
    assert verdict((5, 90), {0}, said) == ("win", victory)
    assert verdict((90, 5), {1}, said) == ("loss", victory)


def test_a_players_words_announce_nothing():
    assert verdict((5, 90), {0}, [TEAM], dead={1}, sender=2) == ("win", "conquest")


def test_at_the_last_turn_a_teams_scores_count_together():
    assert verdict((5, 90, 60), teams=(0, 0, 1)) == ("win", "score")
    assert verdict((70, 40, 40), teams=(0, 1, 1)) == ("loss", "score")
    assert verdict((40, 40, 10)) == ("tie", None)
    assert verdict((40, 90, 10), dead={1}) == ("win", "score")


def test_a_player_who_is_wiped_out_has_lost_before_anyone_has_won():
    assert verdict((0, 9, 9), dead={0}, over=False) == ("loss", None)
    assert verdict((0, 9), dead={0}, over=False) == ("loss", "conquest")
    assert verdict((0, 9), over=False) is None
