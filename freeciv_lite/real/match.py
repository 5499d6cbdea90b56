"""Matches on real positions: a savegame, a recorded game, and a seat at a server."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, UNIT
from freeciv_lite.match import FreecivMatch
from freeciv_lite.real.orders import Messenger
from freeciv_lite.real.position import Position
from freeciv_lite.real.replica import ME, Replica
from freeciv_lite.real.session import Session
from freeciv_lite.real.verdict import Verdict, rivals
from freeciv_lite.ruleset.model import Ruleset
from freeciv_lite.sim import movement
from freeciv_lite.sim.state import IDLE, NOBODY
from reasoner.domain import Domain
from reasoner.game import Match, Options, Prospects
from reasoner.sample import Action, Entity
from reasoner.trace import Outcome

HORIZON = 100  # the turns that advice looks ahead
UNLIMITED = 5000  # the server's default last turn


class RealMatch(FreecivMatch):
    """A real position in a replica. Orders are carried out on the replica alone."""

    replayable = False

    def __init__(
        self, domain: Domain, orders: Sequence[Order], ruleset: Ruleset, position: Position, governed: bool
    ) -> None:
        self.position, self.replica = position, Replica(ruleset, position, governed)
        super().__init__(domain, orders, self.replica.sim, ME, position.turn + HORIZON)

    @property
    def score(self) -> float:
        return self.position.nations[self.position.me].score

    @property
    def outcome(self) -> Outcome | None:
        return None

    def _score_of(self, rival: int) -> int:
        shown = (self.position.nations.get(number) for number, row in self.replica.players.items() if row == rival)
        return max((nation.score for nation in shown if nation), default=0)

    def rivals(self) -> Sequence[Match]:
        return ()

    def rest_units(self) -> None:
        """Give every unit its full moves, as if its turn had only now begun."""
        for unit in self.sim.units_of(ME).tolist():
            self.sim.units[unit]["moves"] = movement.move_rate(self.sim.world, unit)

    def name(self, entity: Entity) -> str:
        """Return a city's own name, and a unit's type and number as Freeciv has them."""
        if entity.type == CITY and (city := self.position.cities.get(self.sim.cities[entity.id]["ident"])):
            return f"city {city.name}"
        if entity.type == UNIT:
            unit = self.sim.units[entity.id]
            return f"{self.sim.ruleset.units[unit['type']].name} {unit['ident']}"
        return super().name(entity)


class SavedMatch(RealMatch):
    """A position to advise on, in which every unit is asked what it does. One in the middle of a job stays with it."""

    def __init__(self, domain: Domain, orders: Sequence[Order], ruleset: Ruleset, position: Position) -> None:
        super().__init__(domain, orders, ruleset, position, governed=True)
        self.rest_units()
        mine, records = self.sim.units_of(ME), self.sim.units
        self._jobs = {
            Entity(UNIT, unit): job
            for unit in mine[records["progress"][mine] > 0].tolist()
            if (job := self.type_of.get(Order(Verb.MAKE, int(records[unit]["job"])))) is not None
        }
        records["activity"][mine] = IDLE

    @property
    def turn(self) -> int:
        return self.position.turn

    def options(self, actor: Entity) -> Options:
        options = super().options(actor)
        kept = options.types == self._jobs[actor] if actor in self._jobs else slice(None)
        return Options(options.types[kept], options.targets[kept])

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects | None:
        return None if actor in self._jobs else super().prospects(actor, types, taken)


class WatchedMatch(RealMatch):
    """A recorded game. Whatever orders are given, the next turn is the recorded one."""

    def __init__(
        self, domain: Domain, orders: Sequence[Order], ruleset: Ruleset, positions: Sequence[Position]
    ) -> None:
        super().__init__(domain, orders, ruleset, positions[0], governed=False)
        self._later = iter(positions[1:])

    def advance(self) -> None:
        self.position = next(self._later)
        self.replica.reconcile(self.position)
        self.replica.begin_turn(self.position)
        if self.sim.players[ME]["got_tech"]:  # the next one is still to be chosen
            self.sim.players[ME]["researching"] = NOBODY


class ServerMatch(RealMatch):
    """A seat at a Freeciv server. Orders go to the server, and the replica follows what it reports."""

    def __init__(self, domain: Domain, orders: Sequence[Order], session: Session, turns: int | None) -> None:
        session.play()
        super().__init__(domain, orders, session.mirror.ruleset, session.position, governed=True)
        self.session, self.messenger = session, Messenger(session, self.replica)
        self.last_turn = min(self.position.settings.get("endturn", UNLIMITED), self.turn + (turns or UNLIMITED))
        self.savegame: Path | None = None

    @property
    def score(self) -> float:
        return self._scores()[self.position.me]

    @property
    def outcome(self) -> Outcome | None:
        return verdict.outcome if (verdict := self._verdict()) else None

    def _victory(self) -> str | None:
        return verdict.victory if (verdict := self._verdict()) else None

    def _verdict(self) -> Verdict | None:
        ending = self.session.mirror.ending
        return ending.verdict(self.position, self.session.over or self.turn >= self.last_turn)

    def _scores(self) -> dict[int, int]:
        return self.session.mirror.ending.scores_in(self.position)

    def _best_rival_score(self) -> int:
        scores = self._scores()
        return max((scores[number] for number in rivals(self.position)), default=0)

    def perform(self, action: Action) -> bool:
        verb, id = self.orders[action.type]
        return self.allows(action) and self.messenger.carry_out(verb, action.actor.id, id, action.target)

    def advance(self) -> None:
        self.end_turn()
        if self.outcome is None:
            self.messenger.resume_orders()

    def end_turn(self) -> None:
        """Hand the turn to the server, and take in the next one."""
        self.messenger.place_citizens()
        self.session.end_turn()
        self.replica.begin_turn(self.position)

    def stats(self) -> dict[str, Any]:
        if self.outcome and not self.savegame:
            self.savegame = self.session.keep_savegame()
        stats = super().stats() | {"orders": self.messenger.sent, "orders_rejected": self.messenger.rejected.total()}
        return stats | ({"savegame": str(self.savegame)} if self.savegame else {})

    def close(self) -> None:
        """Stop the server, keeping its last savegame if the game was cut short."""
        with closing(self.session):
            if self.outcome is None:
                self.session.keep_savegame()
