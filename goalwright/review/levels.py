"""A verdict on each level. A win is replayed before it is reported, and a loss alone proves nothing."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any, NamedTuple

from goalwright.match_setup import MatchSetup, Played, prepare
from goalwright.registry import players_of
from goalwright.review.results import LevelReport
from goalwright.review.running import Runner
from kb.errors import InputError
from reasoner.episode import retrace
from reasoner.game import Match
from reasoner.review.critic import Critic
from reasoner.sample import Action, Entity
from reasoner.storage.archive import Recording

STATES = 400_000  # that the search of a level may visit
WEAKER = ("legal", "one-step")  # the players whose win rates measure difficulty, where a family has them
PLANNING_SECONDS = 5.0

_RETRY_STEPS = 500  # the default player tries other seeds until it has taken so many steps
_TRAP_STATES, _TRAP_SEARCHES, _TRAPS = 3000, 120, 3


class Judge(NamedTuple):
    """All that a worker needs to judge a level."""

    critic: Critic
    setup: MatchSetup
    weaker: Sequence[MatchSetup]
    games: int  # for each weaker player; with 0, nobody plays

    def judge(self, level: int) -> tuple[LevelReport, Recording | None]:
        try:
            report = self.proved(level)
            if report.verdict == "unwinnable" or not self.games:
                return report, None
            return self._played(report)
        except InputError as error:
            return LevelReport(level, "unknown", f"it cannot be played: {error}"), None

    def proved(self, level: int) -> LevelReport:
        """Return what a relaxation or a search of all states shows."""
        if why := self.critic.obstacle(level):
            return LevelReport(level, "unwinnable", why.text, file=why.file, line=why.line)
        if not self.critic.can_exhaust(level):
            return LevelReport(level, "unknown", "no proof was found, and with --games 0 it is not played")
        from reasoner.review.exhaustion import exhaust

        match = self._after(level, [])
        verdict, states, actions = exhaust(match, STATES)
        if verdict == "unwinnable":
            return LevelReport(level, verdict, f"none of the {states:,} states that can be reached leads to a win")
        solution = [match.written(match.press(number)) for number in actions]
        if verdict == "unknown" or self._after(level, solution).outcome != "win":
            return LevelReport(level, "unknown", f"the search stopped at {states:,} states, and it was not played")
        return self._won(level, 0, solution, f"the shortest solution has {len(solution)} steps")

    def _played(self, report: LevelReport) -> tuple[LevelReport, Recording | None]:
        level, recording = report.level, None
        tries = {one.player: [one.play(level, seed) for seed in range(self.games)] for one in self.weaker}
        if report.verdict == "unknown":
            own = [self.setup.play(level, 0)]
            while own[-1].episode.outcome == "loss" and len(own) < self.games and _steps(own) < _RETRY_STEPS:
                own.append(self.setup.play(level, len(own)))
            report = self._from_play([*own, *(one for games in tries.values() for one in games)])
            recording = own[-1].packed()
        report.win_rates = {
            name: sum(one.episode.outcome == "win" for one in games) / self.games for name, games in tries.items()
        }
        if report.solution and self.critic.can_exhaust(level):
            report.traps = list(self._traps(level, report.solution))
        return report, recording

    def _from_play(self, games: Sequence[Played]) -> LevelReport:
        """Return the verdict that some games give, the first of which is the default player's."""
        first = games[0].episode
        for played in sorted((one for one in games if one.episode.outcome == "win"), key=lambda one: one.episode.seed):
            episode, solution = played.episode, self._lines(played)
            if self._after(first.level, solution, episode.seed).outcome == "win":
                reason = f"{episode.player} won in {episode.steps} steps" + f" with seed {episode.seed}" * bool(
                    episode.seed
                )
                report = self._won(first.level, episode.seed, solution, reason)
                served = (decision.goals[0] for decision in played.decisions if decision.goals)
                report.subgoals = report.subgoals or [goal for goal, _ in groupby(served)]
                return report
        if first.stats.get("verdict") == "unsolvable":  # a planner's proof
            return LevelReport(first.level, "unwinnable", first.stats["reason"])
        cause = next((f" ({first.stats[key]})" for key in ("error", "reason", "cause") if key in first.stats), "")
        ending = f"{first.player}'s game ended in a {first.outcome} after {first.steps} steps{cause}"
        return LevelReport(first.level, "unknown", f"{ending}, which does not prove that it cannot be won")

    def _won(self, level: int, seed: int, solution: list[str], reason: str) -> LevelReport:
        return LevelReport(level, "winnable", reason, solution, seed, self.critic.subgoals(level, seed, solution))

    def _lines(self, played: Played) -> list[str]:
        """Return an episode's actions in words."""
        lines: list[str] = []
        with closing(self._start(played.episode.level, played.episode.seed)) as match:
            match.forewarn = lambda action: lines.append(match.written(action))
            mine = [(turn, Action(kind, Entity(*actor), aim)) for turn, (kind, actor, aim) in played.moves.histories[0]]
            for _ in retrace(match, [mine]):
                pass
        return lines

    def _start(self, level: int, seed: int) -> Match:
        return self.setup.game.start(level, seed, None, self.setup.settings)

    def _after(self, level: int, lines: Sequence[str], seed: int = 0) -> Any:
        """Return a new match after some actions, taken as `replay` takes them."""
        match = self._start(level, seed)
        for line in lines:
            if match.outcome is None:
                match.act(match.parse(line))
                match.advance()
        return match

    def _traps(self, level: int, solution: Sequence[str]) -> Iterator[str]:
        """Yield some moves off a solution that are proved to end all hope, though not the game."""
        from reasoner.review.exhaustion import exhaust

        start = self._after(level, [])
        moves = [start.written(start.press(number)) for number in range(len(start.arena.actions))]
        turns = [(step, move) for step, right in enumerate(solution) for move in moves if move != right]
        left = _TRAPS
        for step, move in turns[-_TRAP_SEARCHES:]:  # toward the end few states are left, so proofs are cheap
            match = self._after(level, [*solution[:step], move])
            if left and match.outcome is None and exhaust(match, _TRAP_STATES).verdict == "unwinnable":
                left -= 1
                yield f'"{move}" at step {step + 1}'


def _steps(games: Sequence[Played]) -> int:
    return sum(one.episode.steps for one in games)


def judge_levels(
    runner: Runner, critic: Critic, setup: MatchSetup, levels: Sequence[int], games: int
) -> list[LevelReport]:
    """Return a report on each level, and store the default player's games."""
    kinds = players_of(runner.ref.family)
    if "effort" in setup.me.settings:  # a planner: any plan will do, and a second search would be the same
        quick = {**setup.me.settings, "effort": PLANNING_SECONDS, "polish": 0.0, **setup.given}
        setup, kinds, games = setup._replace(me=setup.me._replace(settings=quick)), {}, min(games, 1)
    weaker = [
        prepare(runner.loader, runner.ref, kinds[name], setup.turns)
        for name in WEAKER
        if name in kinds and name != setup.player
    ]
    reports = []
    judge = Judge(critic, setup, weaker, games).judge
    for report, recording in runner.map("judging levels", judge, [(one,) for one in levels]):
        report.episode = runner.keep(setup, recording).id if recording else None
        reports.append(report)
    return reports
