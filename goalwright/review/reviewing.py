"""A whole review."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pkgutil import resolve_name

from goalwright.loader import GameLoader
from goalwright.match_setup import MatchSetup, prepare
from goalwright.omissions import caveat
from goalwright.registry import GameName, GameRef
from goalwright.review.against import compared, other_setup
from goalwright.review.levels import judge_levels
from goalwright.review.results import Review
from goalwright.review.running import Runner
from goalwright.review.solving import Solver
from goalwright.review.usage import UsageStudy
from kb.errors import InputError
from reasoner.game import Knowledge
from reasoner.review.critic import Critic
from reasoner.review.findings import ranked
from reasoner.storage.revisions import Revision

MAX_GAMES = 10_000
EFFORT, MAX_EFFORT = 4.0, 86_400  # CPU seconds a level


def review(
    loader: GameLoader,
    ref: GameRef,
    against: GameName | bool,
    levels: Sequence[int] | None,
    games: int,
    turns: int | None,
    workers: int | None,
    effort: float = EFFORT,
) -> Review:
    """Review the rules as they are. Verdicts and comparisons leave out the user's edits of the lattice."""
    if not 0 <= games <= MAX_GAMES or games == 1:
        raise InputError(f"the number of games is 0, or from 2 to {MAX_GAMES:,}, not {games}")
    if not 0 < effort <= MAX_EFFORT:
        raise InputError(f"the effort is above 0 and at most {MAX_EFFORT:,} seconds, not {effort:g}")
    if workers is not None and workers < 1:
        raise InputError("there must be at least one worker")
    loader.kb.check_writable()
    runner, advised = Runner(loader, ref, workers), prepare(loader, ref, ref.player(None), turns)
    store = loader.store(ref, to_play=True)
    setup = advised._replace(me=advised.me._replace(knowledge=Knowledge(store.model, store.learned)))
    levels = list(dict.fromkeys(setup.game.levels if levels is None else levels))
    for level in levels:
        setup.check(level, 0)
    other = other_setup(runner, setup, against) if against else None
    critic, has_rivals = _critic(ref, setup), _has_rivals(setup, levels)
    result = Review(ref.name, ranked(critic.findings()), notes=list(critic.notes()))
    if not (unjudged := critic.no_verdicts()):
        result.levels = judge_levels(runner, critic, setup, levels, games, effort)
        lost = (one for one in result.levels if one.verdict == "unwinnable")
        result.findings = ranked([*result.findings, *(one.finding() for one in lost)])
    if games and levels and (study := UsageStudy(runner, critic, advised, levels, games, has_rivals)).items:
        result.findings = ranked(study.findings(result.findings))
        result.usage, result.trials = study.usage(), study.trials
    result.notes += filter(None, [unjudged, caveat(setup.game.rules)])
    if other:
        name, old = other
        shared = [level for level in levels if level in old.game.levels]
        revisions, hopeless = _level_revisions(result, Solver(_critic(ref, old), old, plays=False), effort / 4)
        result.changes = compared(runner, name, old, setup, [one for one in shared if one not in hopeless], games)
        result.changes.levels = revisions
    return result


def _critic(ref: GameRef, setup: MatchSetup) -> Critic:
    critic: Critic = resolve_name(ref.family.critic)(setup.game, setup.me.knowledge)
    return critic


def _has_rivals(setup: MatchSetup, levels: Sequence[int]) -> bool:
    for level in levels[:1]:
        with suppress(InputError), closing(setup.game.start(level, 0, setup.turns, setup.settings)) as match:
            return bool(match.rivals())
    return False


def _level_revisions(result: Review, old: Solver, seconds: float) -> tuple[list[Revision], set[int]]:
    """Return the levels that are proved unwinnable in one game only, and all that are in either."""
    revisions, hopeless = [], set()
    for now in (one for one in result.levels if one.level in old.setup.game.levels):
        was = old.first_try(now.level, seconds).report
        if "unwinnable" in (was.verdict, now.verdict):
            hopeless.add(now.level)
            if was.verdict != now.verdict:
                text = "now unwinnable" if now.verdict == "unwinnable" else f"was unwinnable, and is now {now.verdict}"
                revisions.append(Revision(f"level {now.level}", text))
        elif all("shortest" in one.reason for one in (was, now)) and len(was.solution) != len(now.solution):
            text = f"the shortest solution has {len(now.solution)} steps, not {len(was.solution)}"
            revisions.append(Revision(f"level {now.level}", text))
    return revisions, hopeless
