"""Before and after: a game beside another, or beside its own previous edition."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from goalwright.match_setup import MatchSetup, prepare
from goalwright.registry import GameName
from goalwright.review.results import Changes
from goalwright.review.running import Runner
from kb.errors import InputError
from reasoner.game import Knowledge
from reasoner.review.changes import consequences
from reasoner.statistics import mean_interval
from reasoner.trace import Episode


def other_setup(runner: Runner, setup: MatchSetup, against: GameName | bool) -> tuple[str, MatchSetup]:
    """Return the name and the setup of another game or, given True, of the previous edition."""
    loader, ref = runner.loader, runner.ref
    if not isinstance(against, bool):
        other = loader.find(against)
        if other.family.name != ref.family.name:
            raise InputError(
                f"{other.name} is a {other.family.name} game, so it does not compare with a {ref.family.name} one"
            )
        other = other._replace(given=ref.given)
        store, name = loader.store(other, to_play=True), Path(other.name).name
        setup = prepare(loader, other, other.player(None), setup.turns)
    else:
        if not setup.rules.is_whole:
            raise InputError(f"the earlier code of {ref.path.name} is not kept; give --against a copy of it")
        game, store = loader.edition(ref)
        assert store.edition
        name, setup = f"edition {store.edition.number}", setup._replace(game=game)
    knowledge, rival = Knowledge(store.model, store.learned), setup.opponent
    if not isinstance(rival, str) and rival.knowledge:
        rival = rival._replace(knowledge=knowledge)
    return name, setup._replace(me=setup.me._replace(knowledge=knowledge), opponent=rival)


def compared(runner: Runner, name: str, old: MatchSetup, new: MatchSetup, levels: Sequence[int], games: int) -> Changes:
    """Return what differs, with the paired difference in play on some levels that both games have."""
    assert old.me.knowledge and new.me.knowledge
    found = consequences(old.game, old.me.knowledge.model, new.game, new.me.knowledge.model)
    changes = Changes(name, found.rules, found.influences, found.goals)
    starts = list(zip(cycle(levels), range(games))) if found.rules else []
    episodes = runner.map("playing both", _played, [(setup, *start) for start in starts for setup in (old, new)])
    pairs = [
        (a, b) for a, b in zip(episodes[::2], episodes[1::2], strict=True) if "failure" not in (a.outcome, b.outcome)
    ]
    if len(pairs) > 1:
        changes.games = len(pairs)
        changes.score = mean_interval([b.score - a.score for a, b in pairs])
        wins = mean_interval([(b.outcome == "win") - (a.outcome == "win") for a, b in pairs])
        changes.wins = wins._replace(low=max(wins.low, -1.0), high=min(wins.high, 1.0))
    return changes


def _played(setup: MatchSetup, level: int, seed: int) -> Episode:
    return setup.play(level, seed).episode
