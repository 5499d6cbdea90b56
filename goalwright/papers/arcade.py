"""What the two papers on arcade games share: finding their games, and counting wins."""

from collections.abc import Sequence

from goalwright.papers.lab import Lab
from goalwright.registry import GameName
from kb.errors import InputError
from reasoner.statistics import Interval, rate_interval
from reasoner.trace import Episode

LEVELS = range(5)


def game_named(lab: Lab, name: str) -> GameName:
    """Return the paper's own game if the lab has the originals, or else our game of that name."""
    if lab.originals is None:
        return name
    found = sorted(lab.originals.rglob(f"{name}.txt"), key=lambda file: ("physics" not in file.parent.name, file))
    if not found:
        raise InputError(f"there is no {name}.txt in this folder or below it", lab.originals)
    return found[0]


def whose_games(lab: Lab) -> str:
    """Return the caution that goes under a table."""
    return "On the original games." if lab.originals else "On the bundled games, which are not the paper's own."


def percent_won(episodes: Sequence[Episode]) -> Interval:
    """Return the share of wins in %, with its 95% interval."""
    rate = rate_interval(sum(episode.outcome == "win" for episode in episodes), len(episodes))
    return Interval(*(100 * figure for figure in rate))
