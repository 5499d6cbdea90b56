"""Tables II and III of Perez-Liebana et al., "Introducing Real World Physics and Macro-Actions to GVGAI"."""

from goalwright.experiments.tables import Table
from goalwright.papers.arcade import LEVELS, game_named, percent_won, whose_games
from goalwright.papers.lab import Lab
from reasoner.trace import Episode

CALLS = 900
REPEATS = 4  # of each level; the paper has 20
PLAYERS = {
    "RHEA-1": ("rhea", {"population": 1}),
    "RHEA-5": ("rhea", {"population": 5}),
    "RHEA-10": ("rhea", {"population": 10}),
    "MCTS": ("mcts", {}),
}
TABLE_II = {  # % won, in the order of PLAYERS
    "artillery": (39, 35, 32, 41),
    "asteroids": (3, 10, 17, 31),
    "bird": (0, 0, 0, 0),
    "bubble": (23, 53, 72, 77),
    "candy": (3, 2, 2, 4),
    "lander": (0, 2, 3, 8),
    "mario": (0, 0, 0, 0),
    "pong": (69, 68, 63, 67),
    "ptsp": (1, 4, 3, 4),
    "racing": (30, 52, 55, 66),
}
TABLE_III = {(30, 1): 46.0, (5, 6): 48.4, (3, 10): 41.3, (2, 15): 20.5}  # MCTS, by L and M, looking 30 steps ahead


def reproduce(lab: Lab) -> list[Table]:
    return [table_ii(lab, 1 if lab.quick else REPEATS), *([] if lab.quick else [table_iii(lab)])]


def _play(lab: Lab, game: str, player: str, repeats: int, **settings: int) -> list[Episode]:
    levels, turns = (LEVELS[:1], 600) if lab.quick else (LEVELS, None)
    return lab.run(game_named(lab, game), player, range(repeats), levels, turns, {"budget_calls": CALLS, **settings})


def table_ii(lab: Lab, repeats: int) -> Table:
    """Return the wins with ten single actions of look-ahead, each beside the paper's."""
    entries = [*PLAYERS.values(), ("lattice", {})]
    played = {game: [_play(lab, game, name, repeats, **given) for name, given in entries] for game in TABLE_II}
    published = {**TABLE_II, "all": tuple(sum(column) / len(column) for column in zip(*TABLE_II.values(), strict=True))}
    played["all"] = [[episode for game in TABLE_II for episode in played[game][at]] for at in range(len(entries))]
    rows = []
    for game, (*reruns, ours) in played.items():
        pairs = zip(published[game], map(percent_won, reruns), strict=True)
        rows.append([game, *(cell for pair in pairs for cell in pair), percent_won(ours)])
    columns = ["game", *(column for name in PLAYERS for column in (f"{name}, paper", name)), "lattice"]
    title = f"Table II: % won with L = 10 and {CALLS} calls a step"
    return Table(title, columns, rows, whose_games(lab), "intervals", "% won")


def table_iii(lab: Lab) -> Table:
    """Return MCTS's wins by the length of its macro-actions."""
    rows = []
    for (depth, macro), published in TABLE_III.items():
        episodes = [episode for game in TABLE_II for episode in _play(lab, game, "mcts", 1, depth=depth, macro=macro)]
        rows.append([f"{depth} × {macro}", published, percent_won(episodes)])
    return Table("Table III: % won by MCTS", ["L × M", "% won, paper", "% won"], rows, whose_games(lab), "intervals")
