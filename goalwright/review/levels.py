"""A report on each level: its verdict, and how hard it is."""

from collections.abc import Sequence
from contextlib import closing, suppress
from time import process_time

from goalwright.match_setup import MatchSetup, prepare
from goalwright.registry import players_of
from goalwright.review.results import LevelReport
from goalwright.review.running import Runner
from goalwright.review.solving import Solver, Verdict
from kb.errors import InputError
from reasoner.episode import seat, turns
from reasoner.review.critic import Critic

WEAKER = ("legal", "one-step")  # the players whose win rates measure difficulty, where a family has them
SHORT = 25  # steps: a level with so short a solution is not called hard

_FIRST_SHARE = 0.4  # of a level's effort, for its first try
_MOST_POOLED = 2  # times its own effort, that a hard level may have of what the easy ones left
_GRADING_SHARE = 0.1  # of a level's effort, for each weaker player and for the traps


def judge_levels(
    runner: Runner, critic: Critic, setup: MatchSetup, levels: Sequence[int], games: int, effort: float
) -> list[LevelReport]:
    """Return a report on each level, and store the default player's games. `effort` is CPU seconds a level."""
    kinds, is_planner = players_of(runner.ref.family), "effort" in setup.me.settings
    if is_planner:  # any plan will do
        quick = {**setup.me.settings, "effort": effort, "polish": 0.0, **setup.given}
        setup = setup._replace(me=setup.me._replace(settings=quick))
    solver = Solver(critic, setup, plays=games > 0)
    verdicts = runner.map("judging levels", solver.first_try, [(level, effort * _FIRST_SHARE) for level in levels])
    hard = [at for at, one in enumerate(verdicts) if one.report.verdict == "unknown" and one.seconds and not is_planner]
    left = effort * len(levels) - sum(one.seconds for one in verdicts)
    if hard and left > 0:
        calls = [(levels[at], verdicts[at].attempts, min(left / len(hard), effort * _MOST_POOLED)) for at in hard]
        for at, again in zip(hard, runner.map("solving the hard ones", solver.second_try, calls), strict=True):
            verdicts[at] = again
    names = [name for name in WEAKER if name in kinds and name != setup.player and not is_planner]
    weaker = [prepare(runner.loader, runner.ref, kinds[name], setup.turns) for name in names if games]
    reports = [_stored(runner, setup, one) for one in verdicts]
    if not weaker:
        return reports
    return runner.map(
        "grading levels", _graded, [(solver, weaker, one, games, effort * _GRADING_SHARE) for one in reports]
    )


def _stored(runner: Runner, setup: MatchSetup, verdict: Verdict) -> LevelReport:
    verdict.report.episode = runner.keep(setup, verdict.episode).id if verdict.episode else None
    return verdict.report


def _graded(
    solver: Solver, weaker: Sequence[MatchSetup], report: LevelReport, games: int, seconds: float
) -> LevelReport:
    """Add the weaker players' win rates, and the traps. A weaker player's win settles a level that was unknown."""
    if report.verdict == "unwinnable":
        return report
    rates = {}
    for setup in weaker:
        try:
            wins = _wins(setup, report.level, games, seconds)
        except InputError:  # the verdict says why it cannot be played
            return report
        rates[setup.player] = sum(wins) / len(wins)
        if any(wins) and report.verdict == "unknown":
            report = solver.settled(setup.play(report.level, wins.index(True)), seconds) or report
    report.win_rates, report.traps = rates, solver.traps(report.level, report.solution, seconds)
    if report.verdict == "winnable":
        best = max(rates.values())
        report.difficulty = "easy" if best >= 0.5 else "medium" if best or report.steps <= SHORT else "hard"
    return report


def _wins(setup: MatchSetup, level: int, games: int, seconds: float) -> list[bool]:
    """Return whether a player wins under each seed. Long games are fewer than asked for, but at least two."""
    wins: list[bool] = []
    deadline = process_time() + seconds * games / 2
    while len(wins) < games and (len(wins) < 2 or process_time() < deadline):
        with closing(setup.game.start(level, len(wins), setup.turns, setup.settings)) as match:
            players = seat(match, len(wins), setup.me, None if isinstance(setup.opponent, str) else setup.opponent)
            with suppress(InputError):  # a game that outgrows the engine's limits is not won
                for _ in turns(players):
                    pass
            wins.append(match.outcome == "win")
    return wins
