"""Tables 1 to 3 of Ross's thesis on goal-oriented general video game playing."""

from goalwright.experiments.tables import Table
from goalwright.papers.arcade import LEVELS, game_named, percent_won, whose_games
from goalwright.papers.lab import Lab

CALLS = 100  # a step. The thesis had 40 ms of a far slower engine, and does not say how many calls that made
GAMES = (
    *("aliens", "boulderdash", "butterflies", "chase", "frogs"),
    *("portals", "missilecommand", "sokoban", "survivezombies", "zelda"),
)
PUBLISHED = {"legal": 2, "one-step": 3, "n-step": 4, "mcts": 10, "ga": 16, "ehc": 14, "astar": 15}  # wins of 50


def reproduce(lab: Lab) -> list[Table]:
    return [wins(lab, 1 if lab.quick else 3)]


def wins(lab: Lab, repeats: int, players: tuple[str, ...] = (*PUBLISHED, "lattice")) -> Table:
    """Return each player's wins by game, and its share beside the thesis's."""
    levels, turns = (LEVELS[:1], 600) if lab.quick else (LEVELS, None)
    rows = []
    for player in players:
        settings = {} if player == "legal" else {"budget_calls": CALLS}
        played = [lab.run(game_named(lab, game), player, range(repeats), levels, turns, settings) for game in GAMES]
        counts = [sum(episode.outcome == "win" for episode in episodes) for episodes in played]
        published = 2 * PUBLISHED[player] if player in PUBLISHED else None
        rows.append([player, published, percent_won([episode for some in played for episode in some]), *counts])
    note = f"A game's column has the wins of {repeats * len(levels)}. {whose_games(lab)}"
    columns = ["player", "% won, thesis", "% won", *GAMES]
    return Table(f"Tables 1 to 3: wins with {CALLS} calls a step", columns, rows, note, "intervals")
