"""Play the real Freeciv server: scores against its AI, orders that it rejects, and the simulator's forecasts.

python benchmarks/freeciv_server.py classic --seeds 101-120 --opponent hard --script ../shared/freeciv/benchmark.serv
With no arguments it plays one game of 100 turns, which takes under 40 s.
"""

import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import mean

import click

from freeciv_lite.real.forecast import advance_both
from goalwright import Agent
from goalwright.match_setup import prepare
from goalwright.registry import find
from reasoner.episode import seat


def play(setup, seed):
    """Return a game's score, its figures, its forecasts, and its rejected orders by kind."""
    began, forecasts = time.perf_counter(), []
    with closing(setup.game.start(0, seed, setup.turns, setup.settings)) as match:
        (player,) = seat(match, seed, setup.me)
        while match.outcome is None:
            list(player.play())
            forecasts += advance_both(match)
        stats = match.stats() | {"seconds": time.perf_counter() - began, "turn": match.turn}
        stats["ending"] = f"{match.outcome} by {stats.get('victory', 'score')}"
        return match.score, stats, forecasts, +match.messenger.rejected


def report(games):
    scores, stats, forecasts, rejected = zip(*games, strict=True)
    theirs = [each["opponent_score"] for each in stats]
    ahead = sum(mine > other for mine, other in zip(scores, theirs, strict=True))
    print(f"ahead in {ahead} of {len(games)}; mean {mean(scores):.1f} against {mean(theirs):.1f}", end="")
    print(f" ({mean(scores) / mean(theirs):.2f}x); {mean(each['seconds'] for each in stats):.1f} s a game")
    print("ways that games ended:", dict(Counter(each["ending"] for each in stats)))
    refused, sent = sum(rejected, Counter()), sum(each["orders"] for each in stats)
    print(f"orders rejected: {refused.total()} of {sent} ({refused.total() / sent:.2%}) {dict(refused)}")
    forecasts = [each for game in forecasts for each in game]
    for figure in (*dict.fromkeys(each.figure for each in forecasts), "all"):
        hits = [each.simulated == each.real for each in forecasts if figure in (each.figure, "all")]
        print(f"forecast exactly, {figure}: {mean(hits):.2%} of {len(hits)}")


@click.command(help=__doc__)
@click.argument("ruleset", default="classic")
@click.option("--player", default="reflective")
@click.option("--opponent", default="hard", help="easy, normal or hard")
@click.option("--seeds", default="101-101", help="FIRST-LAST")
@click.option("--turns", default=100)
@click.option("--script", default="", help="further server settings")
@click.option("--tell", help='a sentence for the player, such as "win by conquest"')
@click.option("--watched", is_flag=True, help="learn by watching the built-in AI, not the instructor")
@click.option("--differences", is_flag=True, help="list every forecast that was wrong")
@click.option("--kb", help="a knowledge base to keep the lattice in")
def main(ruleset, player, opponent, seeds, turns, script, tell, watched, differences, kb):
    with tempfile.TemporaryDirectory() as scratch, Agent(kb or Path(scratch) / "goalwright.db") as agent:
        settings = {"engine": "server", "opponent": opponent, "script": script, "saves": scratch, "patience": 60}
        if watched:
            agent.learn(ruleset, settings=settings)
        if tell:
            agent.tell(ruleset, tell)
        ref = find(ruleset)
        kind = ref.player(player)
        setup = prepare(agent.loader, ref.configured(settings, kind), kind, turns)
        first, _, last = seeds.partition("-")
        games = []
        for seed in range(int(first), int(last or first) + 1):
            games.append(play(setup, seed))
            score, stats, forecasts, _ = games[-1]
            shown = ("ending", "turn", "cities", "citizens", "techs", "units_lost", "government")
            print(f"seed {seed}: {score} to {stats['opponent_score']}", {key: stats[key] for key in shown}, flush=True)
            for each in forecasts if differences else ():
                if each.simulated != each.real:
                    print("  ", *each)
    report(games)


if __name__ == "__main__":
    main()
