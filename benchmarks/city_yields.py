"""Set up each city of a city-yields file in the simulator, and compare every output with the real server's.

    python benchmarks/city_yields.py ../shared/freeciv/city_yields_classic.jsonl.gz

Each line names its ruleset, which must be installed. The last line printed is the share of cities that agree.
"""

import gzip
import json
from collections import Counter
from functools import cache
from pathlib import Path

import click

from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.paths import find_ruleset
from freeciv_lite.sim.staging import Stage


@cache
def stage_for(name: str) -> Stage:
    if not (folder := find_ruleset(name)):
        raise click.UsageError(f'the ruleset "{name}" is not installed: apt-get install freeciv-data')
    return Stage(load_ruleset(folder))


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(file: Path) -> None:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig") as lines:
        cities = [json.loads(line) for line in lines if line.strip()]
    differing: Counter[str] = Counter()
    equal = 0
    for city in cities:
        ours = stage_for(city["ruleset"]).outputs(city["input"])
        wrong = [name for name, value in city["output"].items() if ours[name] != value]
        differing.update(wrong)
        equal += not wrong
    for name, count in differing.most_common():
        print(f"{name} differs in {count} cities")
    print(f"{equal} of {len(cities)} cities have every output equal")
    print(round(equal / max(1, len(cities)), 4))


if __name__ == "__main__":
    main()
