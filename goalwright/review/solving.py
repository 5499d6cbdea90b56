"""The verdict on one level. A win is replayed before it is reported, and a loss alone proves nothing."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import count, cycle, groupby
from math import inf
from pathlib import Path
from time import perf_counter, process_time
from typing import Any, NamedTuple

from goalwright.action_files import action_lines, followed
from goalwright.match_setup import MatchSetup, PlayedEpisode
from goalwright.review.results import LevelReport
from goalwright.run import Observer
from kb.errors import InputError
from reasoner.arcade.player import ArcadePlayer
from reasoner.episode import retrace
from reasoner.review.critic import Critic
from reasoner.sample import Action, Entity
from reasoner.storage.archive import Recording

STATES = 2_000_000  # that the search of all states may visit

# A search that succeeds at all mostly does so early, and another seed is a new chance, so the player starts again and
# again. Each attempt has some calls of the forward model a step, and a share of the time.
Attempt = tuple[int, float]
_FIRST_ATTEMPTS = [(300, 1.0)]
_PUZZLING = [(4000, 0.1), (4000, 0.15), (4000, 1.0)]  # where it stands and thinks, a step's budget only costs time
_LONG = [(300, 0.5), (1000, 1.0)]  # where it was still playing when its time ran out
_HARD = [(1000, 0.5), (3000, 1.0)]  # where it lost
_THINKING = 50  # steps, mostly without a move, that show a player to be solving a puzzle
_MOST_ATTEMPTS = 12
_RETRACED = 0.2  # a win that took less than this share of the time is played again with its traces, and stored
_TRAP_STATES, _TRAPS = 3000, 3


class Verdict(NamedTuple):
    report: LevelReport
    episode: Recording | None = None  # the player's win, or else its last whole game, if it has traces
    seconds: float = 0.0  # of CPU time that the player took
    attempts: Sequence[Attempt] = ()  # that suit the way in which it failed


class Solver(NamedTuple):
    """All that a worker needs to judge a level."""

    critic: Critic
    setup: MatchSetup
    plays: bool

    def first_try(self, level: int, seconds: float) -> Verdict:
        """Try the proofs, and then the player with a small budget."""
        try:
            if why := self.critic.obstacle(level):
                return Verdict(LevelReport(level, "unwinnable", why.text, file=why.file, line=why.line))
            report = self._searched(level, seconds / 4 if self.plays else seconds)
            if report.verdict != "unknown" or not self.plays:
                return Verdict(report)
            return self._played(level, _FIRST_ATTEMPTS, 0, seconds * 3 / 4)
        except InputError as error:
            return Verdict(LevelReport(level, "unknown", f"it cannot be played: {error}"))

    def second_try(self, level: int, attempts: Sequence[Attempt], seconds: float) -> Verdict:
        """Let the player start again under other seeds with larger budgets, and then search all states for longer."""
        if self.critic.identity_hints(level) is None:
            return self._played(level, attempts, _MOST_ATTEMPTS, seconds)
        played = self._played(level, attempts, _MOST_ATTEMPTS, seconds * 0.9)
        if played.report.verdict == "unknown" and (found := self._searched(level, seconds * 0.1)).verdict != "unknown":
            return Verdict(found)
        return played

    def traps(self, level: int, solution: Sequence[str], seconds: float) -> list[str]:
        """Return some moves off a solution that are proved to end all hope, though not the game."""
        if (hints := self.critic.identity_hints(level)) is None:
            return []
        from reasoner.review.exhaustion import exhaust

        exhaust(self._after(level, []), hints, 1, 0)  # to load its kernel before the clock starts
        traps: list[str] = []
        moves, deadline = self._moves(level), process_time() + seconds
        for step in reversed(range(len(solution))):  # toward the end few states are left, so proofs are cheap
            for move in (move for move in moves if move != solution[step]):
                if len(traps) == _TRAPS or process_time() > deadline:
                    return traps
                match = self._after(level, [*solution[:step], move])
                found = exhaust(match, hints, _TRAP_STATES, seconds) if match.outcome is None else None
                if found and found.verdict == "unwinnable":
                    traps.insert(0, f'"{move}" at step {step + 1}')
                    break
        return traps

    def _searched(self, level: int, seconds: float) -> LevelReport:
        """Return what doing nothing, and then a search of all states, shows of a level without chance."""
        if (hints := self.critic.identity_hints(level)) is None:
            return LevelReport(level, "unknown", "no proof was found, and with --games 0 it is not played")
        from reasoner.review.exhaustion import exhaust
        from reasoner.review.shortening import shortened

        match, moves = self._after(level, []), self._moves(level)
        verdict, states, actions = exhaust(match, hints, STATES, seconds)
        if verdict == "unwinnable":
            why = self.critic.dead_end(level, len(actions))
            reason = f"of the states that can be reached ({states:,}), none wins{', ' * bool(why.text)}{why.text}"
            return LevelReport(level, verdict, reason, file=why.file, line=why.line)
        how = "the shortest solution has"
        if verdict == "unknown":
            how, actions = "doing nothing wins, in", shortened(match, [0] * match.arena.last_step, 0) or []
        if actions and self._wins(level, solution := [moves[number] for number in actions], 0):
            return self._won(level, 0, solution, f"{how} {_steps(len(solution))}")
        return LevelReport(level, "unknown", f"the search stopped at {states:,} states, and it was not played")

    def _played(self, level: int, attempts: Sequence[Attempt], first_seed: int, seconds: float) -> Verdict:
        """Let the player try until it wins or the time is gone. One that has no budget of calls ends each game."""
        games: list[PlayedEpisode] = []
        used, is_budgeted = 0.0, "budget_calls" in self.setup.me.settings
        for seed, (calls, share) in zip(count(first_seed), cycle(attempts)):
            setup, limit = self.setup, min(share * seconds, seconds - used) if is_budgeted else inf
            if is_budgeted and not {"budget_calls", "budget_ms"} & setup.given.keys():
                budget = {"budget_calls": calls}
                setup = setup._replace(
                    me=setup.me._replace(settings={**setup.me.settings, **budget}), given={**setup.given, **budget}
                )
            played, taken = _timed(setup, level, seed, limit)
            games.append(played)
            used += taken
            if report := self.settled(played, seconds / 8):
                if is_budgeted and taken < _RETRACED * seconds:  # it had no traces, and a quick game is worth repeating
                    played = setup.play(level, seed)
                is_traced = played.episode.outcome == "win" and any(one.goals for one in played.decisions)
                return Verdict(report, played.packed() if is_traced else None, used)
            if used >= seconds or len(games) == _MOST_ATTEMPTS or "verdict" in played.episode.stats:
                break  # a planner, which gives a verdict of its own, would only repeat its search
        whole = [one for one in games if not isinstance(one.error, TimeoutError)]
        return Verdict(
            LevelReport(level, "unknown", _why_unknown(games, whole)),
            whole[-1].packed() if whole and not is_budgeted else None,
            used,
            _next_attempts(games[0]),
        )

    def settled(self, played: PlayedEpisode, seconds: float) -> LevelReport | None:
        """Return the verdict that a game gives, if it gives one."""
        episode, level = played.episode, played.episode.level
        if episode.stats.get("verdict") == "unsolvable":  # a planner's proof
            why = self.critic.dead_end(level, 0)
            return LevelReport(level, "unwinnable", episode.stats["reason"], file=why.file, line=why.line)
        if episode.outcome != "win":
            return None
        solution, seed, how = self._lines(played), episode.seed, f"{episode.player} won"
        how += f" against {rival}" if (rival := self.setup.settings.get("opponent")) else ""
        how += f" in {_steps(steps := episode.steps)}" + f" with seed {seed}" * bool(seed)
        if self.critic.identity_hints(level) is not None:
            from reasoner.review.shortening import shortened

            moves = self._moves(level)
            if short := shortened(self._after(level, []), list(map(moves.index, solution)), seconds):
                solution, seed, steps = [moves[number] for number in short], 0, len(short)
                how = f"a solution has {_steps(len(short))}, and there may be a shorter one"
        if not self._wins(level, solution, seed):
            return None
        report = self._won(level, seed, solution, how, steps)
        served = (decision.goals[0] for decision in played.decisions if decision.goals)
        report.subgoals = report.subgoals or _milestones(list(served))
        return report

    def _won(self, level: int, seed: int, solution: list[str], reason: str, steps: int = 0) -> LevelReport:
        subgoals = self.critic.subgoals(level, seed, solution)
        return LevelReport(level, "winnable", reason, solution, seed, subgoals, steps=steps or len(solution))

    def _moves(self, level: int) -> list[str]:
        """Return the words of the forward model's actions, by number."""
        match = self._after(level, [])
        return [match.written(match.press(number)) for number in range(len(match.arena.actions))]

    def _lines(self, played: PlayedEpisode) -> list[str]:
        """Return an episode's actions as `replay` reads them."""
        episode, setup = played.episode, self.setup
        histories = [
            [(turn, Action(kind, Entity(*actor), aim)) for turn, (kind, actor, aim) in history]
            for history in played.moves.histories
        ]
        with closing(setup.game.start(episode.level, episode.seed, setup.turns, setup.settings)) as match:
            return action_lines(retrace(match, histories), setup.turns)

    def _wins(self, level: int, lines: Sequence[str], seed: int) -> bool:
        with suppress(InputError), closing(self._after(level, lines, seed)) as match:
            return bool(match.outcome == "win")
        return False

    def _after(self, level: int, lines: Sequence[str], seed: int = 0) -> Any:
        """Return a new match after some actions, taken as `replay` takes them."""
        steps = followed(self.setup.game, self.setup.settings, level, seed, lines, Path("solution"))
        return deque(steps, maxlen=1)[0]


def _timed(setup: MatchSetup, level: int, seed: int, seconds: float) -> tuple[PlayedEpisode, float]:
    """Return a game that fails if it takes too long, and the CPU time of its moves. Compiling comes before those."""
    run, observer, fault = setup.start(level, seed), Observer(), None
    if isinstance(player := run.players[0], ArcadePlayer):
        player.explains = False  # its traces would take most of the time
    began, first_move = perf_counter(), process_time()
    with closing(run.match):
        try:
            while not run.is_over:
                if process_time() - first_move > seconds:
                    raise TimeoutError("its time ran out")
                run.step(observer)
        except Exception as error:
            fault = error.with_traceback(None)  # whose frames would keep the player's memory
        return setup.result(run, level, perf_counter() - began, fault), process_time() - first_move


def _next_attempts(failed: PlayedEpisode) -> Sequence[Attempt]:
    actions = [kind for _, (kind, _, _) in failed.moves.histories[0]]
    if 2 * actions.count(0) > len(actions) and failed.episode.steps > _THINKING:
        return _PUZZLING
    return _LONG if failed.error else _HARD


def _milestones(served: list[str]) -> list[str]:
    """Return the goals that were served, in order. A goal that was come back to many times is named once."""
    runs = [goal for goal, _ in groupby(served)]
    return runs if len(runs) <= 2 * len(set(runs)) else list(dict.fromkeys(runs))


def _why_unknown(games: Sequence[PlayedEpisode], whole: Sequence[PlayedEpisode]) -> str:
    tries = f"{games[0].episode.player} did not win in {len(games)} {'try' if len(games) == 1 else 'tries'}"
    if not whole:
        return f"{tries}, which proves nothing; --effort gives it longer"
    last = whole[-1].episode
    cause = next((f": {last.stats[key]}" for key in ("error", "reason", "cause") if key in last.stats), "")
    return f"{tries}, which proves nothing. One ended in a {last.outcome} after {_steps(last.steps)}{cause}"


def _steps(number: int) -> str:
    return f"{number:,} step{'s' * (number != 1)}"
