"""Play the real Freeciv server: scores against its AI, orders that it rejects, and the simulator's forecasts.

python benchmarks/freeciv_server.py classic --seeds 101-120 --opponent hard --script ../shared/freeciv/benchmark.serv
With no arguments it plays one game of 100 turns, which takes under 40 s.
"""

import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name
from statistics import mean

import click

from freeciv_lite.family import FAMILY
from freeciv_lite.game import Freeciv
from freeciv_lite.real.forecast import advance_both
from reasoner.episode import Entrant, seat
from reasoner.game import Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.settings import with_defaults


def knowledge_of(game, settings):
    model = game.learn(Study(settings, lambda *progress: None))
    return Knowledge(model, compile_lattice(game.domain, model))


def play(game, entrant, seed, turns, settings):
    """Return a game's score, its figures, its forecasts, and its rejected orders by kind."""
    began, forecasts = time.perf_counter(), []
    with closing(game.start(0, seed, turns, settings)) as match:
        (player,) = seat(match, seed, entrant)
        while match.outcome is None:
            list(player.play())
            forecasts += advance_both(match)
        stats = match.stats() | {"seconds": time.perf_counter() - began}
        return match.score, stats, forecasts, +match.messenger.rejected


def report(games):
    scores, stats, forecasts, rejected = zip(*games, strict=True)
    theirs = [each["opponent_score"] for each in stats]
    ahead = sum(mine > other for mine, other in zip(scores, theirs, strict=True))
    print(f"ahead in {ahead} of {len(games)}; mean {mean(scores):.1f} against {mean(theirs):.1f}", end="")
    print(f" ({mean(scores) / mean(theirs):.2f}x); {mean(each['seconds'] for each in stats):.1f} s a game")
    refused, sent = sum(rejected, Counter()), sum(each["orders"] for each in stats)
    print(f"orders rejected: {refused.total()} of {sent} ({refused.total() / sent:.2%}) {dict(refused)}")
    forecasts = [each for game in forecasts for each in game]
    for figure in (*dict.fromkeys(each.figure for each in forecasts), "all"):
        hits = [each.simulated == each.real for each in forecasts if figure in (each.figure, "all")]
        print(f"forecast exactly, {figure}: {mean(hits):.2%} of {len(hits)}")


@click.command(help=__doc__)
@click.argument("ruleset", default="classic")
@click.option("--player", default="reflective", type=click.Choice([kind.name for kind in FAMILY.players]))
@click.option("--opponent", default="hard", help="easy, normal or hard")
@click.option("--seeds", default="101-101", help="FIRST-LAST")
@click.option("--turns", default=100)
@click.option("--script", default="", help="further server settings")
@click.option("--watched", is_flag=True, help="learn by watching the built-in AI, not the instructor")
@click.option("--differences", is_flag=True, help="list every forecast that was wrong")
def main(ruleset, player, opponent, seeds, turns, script, watched, differences):
    kind = next(kind for kind in FAMILY.players if kind.name == player)
    with tempfile.TemporaryDirectory() as saves:
        chosen = {"engine": "server", "opponent": opponent, "script": script, "saves": saves, "patience": 60}
        settings, simulated = with_defaults(chosen, FAMILY.settings), with_defaults({}, FAMILY.settings)
        game = Freeciv(FAMILY.bundled.get(ruleset) or FAMILY.locate(Path(ruleset)), settings)
        knowledge = knowledge_of(game, settings if watched else simulated) if kind.uses_lattice else None
        entrant = Entrant(resolve_name(kind.player), knowledge, settings | with_defaults({}, kind.settings))
        first, _, last = seeds.partition("-")
        games = []
        for seed in range(int(first), int(last or first) + 1):
            games.append(play(game, entrant, seed, turns, settings))
            score, stats, forecasts, _ = games[-1]
            shown = ("cities", "citizens", "techs", "units_lost", "government")
            print(f"seed {seed}: {score} to {stats['opponent_score']}", {key: stats[key] for key in shown}, flush=True)
            for each in forecasts if differences else ():
                if each.simulated != each.real:
                    print("  ", *each)
    report(games)


if __name__ == "__main__":
    main()
