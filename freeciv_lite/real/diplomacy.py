"""Making and breaking peace on a real server, where peace takes a cease-fire first and then a treaty."""

from freeciv_lite.real.packets import Packet
from freeciv_lite.real.session import Session

CEASEFIRE, PEACE = 5, 6  # the server's numbers for clauses
NEXT_CLAUSE = {"war": CEASEFIRE, "cease-fire": PEACE}
TREATIES = ("alliance", "peace", "armistice", "cease-fire")  # each is broken in turn
ASK_EVERY = 4  # turns


class Envoy:
    """Asks for the next step to peace and takes it when it is offered. Any other deal is turned down."""

    def __init__(self, session: Session) -> None:
        self.session, self.position, self.request = session, session.position, session.connection.request
        self.asked: dict[int, int] = {}  # by rival: the turn

    def negotiate(self, friends: set[int]) -> None:
        """Pursue peace with these players."""
        for other in sorted(friends & self.position.nations.keys()):
            clause, table = NEXT_CLAUSE.get(self.position.nations[other].relation), self.session.meetings
            if other in table and table[other] != {clause}:
                self.request(Packet.CANCEL_MEETING, other=other)
            due = self.position.turn >= self.asked.get(other, -ASK_EVERY) + ASK_EVERY
            if clause is None or not (due or other in table):
                continue
            self.asked[other] = self.position.turn
            if other not in table:
                self.request(Packet.OPEN_MEETING, other=other)
                self.request(Packet.PROPOSE, other=other, giver=self.position.me, kind=clause, value=0)
            if table.get(other) == {clause} and other not in self.session.accepted:
                self.request(Packet.ACCEPT_TREATY, other=other)

    def break_treaties(self, enemies: set[int]) -> None:
        """Go to war with these players."""
        for other in sorted(enemies & self.position.nations.keys()):
            nation = self.position.nations[other]
            for treaty in TREATIES:
                if nation.relation == treaty:
                    self.request(Packet.CANCEL_PACT, other=other, clause=CEASEFIRE)
