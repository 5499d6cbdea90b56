"""Watch the built-in AI play on a real server, and compare its cities' figures with the simulator's.

    FREECIV_SERVER=/opt/freeciv-3.2/freeciv-server python benchmarks/server_yields.py classic --turns 200

Every few turns the watched player's position is copied into the simulator, with the citizens where the server has them.
That is done before the AI moves, since a server does not refresh an AI's cities when its units cross a border.
The last line printed is the share of cities whose every output, waste and mood is equal.
"""

from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from freeciv_lite.family import FAMILY, SETTINGS
from freeciv_lite.real.packets import Packet
from freeciv_lite.real.replica import ME, Replica
from freeciv_lite.real.session import WATCHER_LOGIN, Session
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.sim.state import OUTPUTS
from reasoner.settings import with_defaults

MOODS = ("happy", "content", "unhappy", "angry")


def differences(ruleset, mirror):
    """Yield each of the watched player's cities by name, with the figures that differ as (ours, the server's)."""
    replica = Replica(ruleset, mirror.position, governed=False)
    for id, row in replica.cities.items():
        if (city := replica.sim.cities[row])["owner"] == ME:
            report = mirror.city_reports[id]
            pairs = {mood: (ours, report[mood][-1]) for mood, ours in zip(MOODS, city["moods"].tolist(), strict=True)}
            for figure in ("surplus", "waste"):
                names = (f"{output} {figure}" for output in OUTPUTS)
                pairs |= dict(zip(names, zip(city[figure].tolist(), report[figure], strict=True), strict=True))
            yield report["name"], {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


@click.command(help=__doc__)
@click.argument("name", default="classic")
@click.option("--turns", default=200)
@click.option("--every", default=5, help="turns between comparisons")
@click.option("--seed", default=1)
@click.option("--verbose", is_flag=True, help="list every city that differs")
def main(name, turns, every, seed, verbose):
    ruleset = load_ruleset(FAMILY.locate(Path(name)))
    settings = with_defaults({"engine": "server", "patience": 120}, SETTINGS)
    cities = []
    with closing(Session(ruleset, settings, seed, turns, WATCHER_LOGIN)) as session:

        def compare(_):
            if (turn := session.position.turn) % every == 0:
                cities.extend((turn, *each) for each in differences(ruleset, session.mirror))

        session.mirror.handlers[Packet.START_PHASE] = compare
        session.observe()
        while session.await_turn(ends_quietly=False):
            pass
    differing = [(turn, city, wrong) for turn, city, wrong in cities if wrong]
    for turn, city, wrong in differing if verbose else ():
        print(f"turn {turn}, {city}: {wrong}")
    for figure, times in Counter(figure for *_, wrong in differing for figure in wrong).most_common():
        print(f"{figure} differs in {times} cities")
    equal, count = len(cities) - len(differing), len(cities)
    print(f"{equal} of {count} cities have every figure equal")
    print(round(equal / max(1, count), 4))


if __name__ == "__main__":
    main()
