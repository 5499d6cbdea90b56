"""Learning by watching a real game: its positions turn by turn, and the orders that lead from each to the next."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

from freeciv_lite.domain.actions import Verb
from freeciv_lite.domain.terms import Happening
from freeciv_lite.real.match import WatchedMatch
from freeciv_lite.real.position import Position, Unit
from freeciv_lite.real.replica import ME
from freeciv_lite.real.savegame import read_position
from freeciv_lite.real.session import WATCHER_LOGIN, Session
from freeciv_lite.ruleset.model import NOTHING, Ruleset
from freeciv_lite.sim.state import GOLD, NOBODY
from kb.errors import InputError
from reasoner.game import Study
from reasoner.learning.watch import FIRST_SEED, Recorder
from reasoner.sample import Moment

GAMES = 2  # of the built-in AI


def games(ruleset: Ruleset, study: Study) -> Iterable[list[Position]]:
    """Return the games in the user's savegames, or the user's own game, or games of the built-in AI."""
    if study.watch:
        return _saved(ruleset, study)
    count = 1 if study.settings["connect"] else GAMES
    return (_observed(ruleset, study, FIRST_SEED + number) for number in range(count))


def _saved(ruleset: Ruleset, study: Study) -> list[list[Position]]:
    """Return the runs of savegames that follow each other turn by turn."""
    files = [file for path in study.watch for file in _savegames_in(path)]
    by_turn = {}
    for done, file in enumerate(files):
        study.progress("reading savegames", done, len(files))
        position = read_position(file, ruleset, study.settings["seat"])
        by_turn[position.game, position.turn] = position
    runs: list[list[Position]] = []
    for game, turn in sorted(by_turn):
        if (game, turn - 1) not in by_turn:
            runs.append([])
        runs[-1].append(by_turn[game, turn])
    if not (runs := [run for run in runs if len(run) > 1]):
        raise InputError("learning needs savegames of successive turns; the server writes them after: set saveturns 1")
    return runs


def _savegames_in(path: Path) -> list[Path]:
    return sorted(path.glob("*.sav*")) if path.is_dir() else [path]


def _observed(ruleset: Ruleset, study: Study, seed: int) -> list[Position]:
    """Return the position at the start of each turn. The server does not wait, so nothing else is done meanwhile."""
    positions: list[Position] = []
    with closing(Session(ruleset, study.settings, seed, None, WATCHER_LOGIN)) as session:
        session.observe()
        while session.await_turn(ends_quietly=len(positions) > 1):
            study.progress("watching", session.position.turn, session.position.settings["endturn"])
            positions.append(deepcopy(session.position))
    if len(positions) < 2:
        raise InputError("the game ended before two of its turns were seen")
    return positions


def moments(match: WatchedMatch, positions: Sequence[Position]) -> Iterator[Moment]:
    """Yield samples around each inferred order and each change of turn."""
    recorder, rerun = Recorder(match), _Rerun(match)
    for before, after in pairwise(positions):
        rerun.give_orders(before, after)
        recorder.flush()
        recorder.advance()
        yield from recorder.take()


class _Rerun:
    """Gives on the replica the orders that the watched player must have given."""

    def __init__(self, match: WatchedMatch) -> None:
        self.match, self.replica = match, match.replica

    def give_orders(self, before: Position, after: Position) -> None:
        """Give the orders of one turn. What was chosen on finishing something already shows as the turn begins."""
        self._of_player(before, after)
        self.match.rest_units()
        for id, unit in before.units.items():
            if unit.owner == before.me:
                self._of_unit(self.replica.units[id], unit, after.units.get(id), before, after)
        prompts = (Happening.CITY_FINISHED, Happening.CITY_FOUNDED)
        prompted = {event.entity.id for event in self.match.events() if event.name in prompts}
        for id, city in after.cities.items():
            row = int(self.match.sim.tiles[city.tile]["city"])
            if city.owner == after.me and row != NOBODY:
                old = before.cities.get(id, city)
                item = city.item if city.last_built == old.last_built else old.item
                if item and (row in prompted or item != old.item):
                    self.match.order(Verb.BUILD_UNIT if item.is_unit else Verb.BUILD, row, item.id)

    def _of_player(self, before: Position, after: Position) -> None:
        old, new = before.nations[before.me], after.nations[after.me]
        tech = new.researching if new.techs == old.techs else old.researching
        if tech != NOTHING and (tech != old.researching or self.match.sim.players[ME]["got_tech"]):
            self.match.order(Verb.RESEARCH, ME, tech)
        if new.next_government not in (old.next_government, NOTHING):
            self.match.order(Verb.ADOPT, ME, new.next_government)
        rates = self.match.sim.players[ME]["rates"][GOLD:]
        while (gap := new.rates - rates).any() and gap.max() >= 10:
            if not self.match.order(Verb.SHIFT, ME, 3 * int(gap.argmin()) + int(gap.argmax())):
                break

    def _of_unit(self, row: int, old: Unit, new: Unit | None, before: Position, after: Position) -> None:
        order = self.match.order
        if new is None:
            if any(city.tile == old.tile and id not in before.cities for id, city in after.cities.items()):
                order(Verb.FOUND_CITY, row, target=old.tile)
            return
        if new.tile != old.tile:
            order(Verb.GO_TO, row, target=new.tile)
        if (new.activity, new.target) != (old.activity, old.target) or new.tile != old.tile:
            if new.target != NOTHING:
                order(Verb.MAKE, row, new.target, new.tile)
            elif new.activity in ("fortifying", "fortified"):
                order(Verb.FORTIFY, row)
