"""Who has won a game on the server, and how."""

from collections import Counter
from typing import NamedTuple

from freeciv_lite.real.position import Position
from freeciv_lite.real.wire import Values
from reasoner.trace import Outcome

SPACESHIP_EVENT, GAME_END_EVENT = 27, 47
FROM_THE_SERVER = -1  # in place of the connection that sent a message

# The final scores name the winners, but only a message names the victory. The first of these that is heard counts.
ANNOUNCEMENTS = {
    "Scenario victory to ": "scenario",
    "Team victory to ": "team",
    "Allied victory to ": "allied",
    "Game ended in conquest victory for ": "conquest",
    "Game ended in cultural domination victory for ": "culture",
    "Game ended in victory for ": "space",
}
ARRIVAL = "spaceship has arrived at Alpha Centauri"


class Verdict(NamedTuple):
    """How the game has ended for me."""

    outcome: Outcome
    victory: str | None  # if somebody has won


def rivals(position: Position) -> list[int]:
    """Return the players who could beat me: neither my team nor barbarians."""
    team = position.nations[position.me].team
    return [number for number, each in position.nations.items() if each.team != team and not each.is_barbarian]


class Ending:
    """What the server says as a game ends."""

    def __init__(self) -> None:
        self.scores: dict[int, int] = {}
        self.winners: set[int] = set()
        self.victory: str | None = None
        self.arrival_turn: int | None = None  # of the last spaceship

    def hear(self, message: Values) -> None:
        if message["sender"] != FROM_THE_SERVER:
            return
        if message["event"] == SPACESHIP_EVENT and ARRIVAL in message["text"]:
            self.arrival_turn = message["turn"]
        elif message["event"] == GAME_END_EVENT and not self.victory:
            self.victory = next((kind for words, kind in ANNOUNCEMENTS.items() if words in message["text"]), None)
            if self.victory == "team" and self.arrival_turn == message["turn"]:
                self.victory = "space"

    def score(self, packet: Values) -> None:
        self.scores[packet["id"]] = packet["score"]
        if packet["winner"]:
            self.winners.add(packet["id"])

    def scores_in(self, position: Position) -> dict[int, int]:
        """Return the final scores, or before the end those that are shown to me."""
        return {number: nation.score for number, nation in position.nations.items()} | self.scores

    def verdict(self, position: Position, is_over: bool) -> Verdict | None:
        """Return the server's verdict. Without one, a finished game goes to the team with the highest score."""
        nations, me = position.nations, position.nations[position.me]
        living = {number for number, nation in nations.items() if nation.alive and not nation.is_barbarian}
        if is_over and self.winners:
            unannounced = "conquest" if living <= self.winners else "other"  # the server speaks another language
            return Verdict("win" if position.me in self.winners else "loss", self.victory or unannounced)
        if not me.alive and not (is_over and living - set(rivals(position))):
            return Verdict("loss", "conquest" if len(living) == 1 and living <= set(rivals(position)) else None)
        if not is_over:
            return None
        totals, scores = Counter[int](), self.scores_in(position)
        for number in living:
            totals[nations[number].team] += scores[number]
        mine, theirs = totals.pop(me.team), sorted(totals.values(), reverse=True)
        lead = mine - theirs[0] if theirs else 1
        is_shared = lead == 0 or (lead < 0 and theirs.count(theirs[0]) > 1)
        return Verdict("win" if lead > 0 else "loss" if lead < 0 else "tie", None if is_shared else "score")
