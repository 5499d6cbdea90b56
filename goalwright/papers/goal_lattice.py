"""Hinrichs & Forbus, "Beyond the Rational Player": its three players side by side, and its figures for the game."""

from contextlib import closing
from pkgutil import resolve_name
from timeit import Timer

from goalwright.experiments.tables import Table
from goalwright.papers.lab import Lab
from goalwright.registry import find
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Match
from reasoner.lattice.compile import compile_lattice
from reasoner.statistics import mean_interval

GAME = "freeciv"
IN_THE_PAPER = {
    "legal": "abysmal (4.1)",
    "rational": "plays by the lattice; no score (4.2)",
    "instructor": "a person",
    "reflective": "future work (4.3)",
}
LATE_TURN = 150


def reproduce(lab: Lab) -> list[Table]:
    """Play each player on the bundled ruleset, count the legal actions, and time the fetching of subgoals."""
    seeds, length = (range(5), 60) if lab.quick else (range(10), 100)
    lab.agent.learn(GAME)
    rows = []
    for player, said in IN_THE_PAPER.items():
        episodes = lab.run(GAME, player, seeds, turns=length)
        figures = [
            [one.score for one in episodes],
            *([one.stats[key] for one in episodes] for key in ("cities", "techs")),
        ]
        rows.append([player, *map(mean_interval, figures), said])
    note = f"Means and 95% intervals at turn {length}, over {len(seeds)} seeds. The paper reports no scores."
    players = Table("The players (section 4)", ("player", "score", "cities", "techs", "paper"), rows, note, "intervals")
    return [players, _figures(lab)]


def _figures(lab: Lab) -> Table:
    game = lab.agent.loader.load(find(GAME).configured({})).game
    first, last = _legal_actions(game)
    rows = [
        ["legal actions at the first turn (4.1)", "72", first],
        [f"legal actions after {LATE_TURN} turns (4.1)", "388", last],
        ["fetching subgoals against deriving them (3.5)", "36 to 250 times as fast", _saving(lab, game)],
    ]
    note = "Ours are of the instructor's game, and count each of a unit's 40 nearest destinations as an action."
    return Table("Figures from the text", ("figure", "paper", "ours"), rows, note)


def _legal_actions(game: Game) -> tuple[int, int]:
    """Return how many actions are legal at the start and at the end of a long game."""

    def count(match: Match) -> int:
        return sum(len(match.options(actor).types) for actor in match.actors())

    instructor = PlayerSpec(resolve_name(game.instructor), None, {})
    with closing(game.start(0, 0, LATE_TURN, {})) as match:
        first = count(match)
        for _ in turns(seat(match, 0, instructor, instructor)):
            pass
        return first, count(match)


def _saving(lab: Lab, game: Game) -> float:
    """Return how many times longer it takes to derive the lattice than to fetch every goal's subgoals from it."""
    model = lab.agent.goals(GAME).store.model
    lattice = compile_lattice(game.domain, model)
    deriving = min(Timer(lambda: compile_lattice(game.domain, model)).repeat(3, 1))
    fetching = min(Timer(lambda: [lattice.below[goal.term] for goal in lattice.goals]).repeat(5, 1))
    return deriving / fetching
