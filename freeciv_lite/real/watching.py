"""Learning by watching a real game: its positions turn by turn, from savegames or from a server."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

from freeciv_lite.real.match import WatchedMatch
from freeciv_lite.real.position import Position
from freeciv_lite.real.rerun import Rerun
from freeciv_lite.real.savegame import read_position
from freeciv_lite.real.session import WATCHER_LOGIN, Session
from freeciv_lite.ruleset.model import Ruleset
from kb.errors import InputError
from reasoner.game import Study
from reasoner.learning.watch import FIRST_SEED, Recorder
from reasoner.sample import Moment
from reasoner.settings import Settings

# The games of the built-in AI: the opening, and a later age on a crowded map, where wonders and wars come soon.
GAMES: tuple[tuple[int, Settings], ...] = ((80, {}), (60, {"xsize": 20, "ysize": 20, "techlevel": 12, "gold": 20_000}))


def games(ruleset: Ruleset, study: Study) -> Iterable[list[Position]]:
    """Return the games in the user's savegames, or the user's own game, or games of the built-in AI."""
    if study.watch:
        return _saved(ruleset, study)
    lessons = GAMES[:1] if study.settings["connect"] else GAMES
    return (
        _observed(ruleset, study._replace(settings={**study.settings, **setup}), FIRST_SEED + number, turns)
        for number, (turns, setup) in enumerate(lessons)
    )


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


def _observed(ruleset: Ruleset, study: Study, seed: int, turns: int) -> list[Position]:
    """Return the position at the start of each turn. The server does not wait, so nothing else is done meanwhile."""
    positions: list[Position] = []
    with closing(
        Session(ruleset, study.settings, seed, None if study.settings["script"] else turns, WATCHER_LOGIN)
    ) as session:
        session.observe()
        while session.await_turn(ends_quietly=len(positions) > 1):
            study.progress("watching", session.position.turn, session.position.settings["endturn"])
            positions.append(deepcopy(session.position))
    if len(positions) < 2:
        raise InputError("the game ended before two of its turns were seen")
    return positions


def moments(match: WatchedMatch, positions: Sequence[Position]) -> Iterator[Moment]:
    """Yield samples around each inferred order and each change of turn."""
    recorder, rerun = Recorder(match), Rerun(match)
    for before, after in pairwise(positions):
        rerun.give_orders(before, after)
        recorder.flush()
        recorder.advance()
        yield from recorder.take()
