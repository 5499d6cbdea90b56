"""Measure the simulator's true influences by perturbing it, and score the induced model against them.

    python benchmarks/influences.py [RULESET]... [--seeds 5] [--cache FOLDER] [--verbose]

A probe copies a position from a game that the learner has not seen, turns one knob (say, the food of a city) and
nothing upstream of it, and notes which sampled quantities move: at once, or else after one turn. Cities whose order
changes are left out, and so are turns that bring other events. Most probes turn one city of an ordinary game. Some
influences show only in unrest or under another government, so further probes turn all cities in such positions.

A perturbation shows an influence with all that follows from it, so the model is scored likewise: it predicts a pair
when a chain of its influences joins the two with the measured sign. Propositions and actions are not scored, but a
pair that was measured counts as found if the model's chain passes through a city's celebrating.
"""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from freeciv_lite.domain.terms import CITY, PLAYER, City, Flag, Player, Tile
from freeciv_lite.family import FAMILY
from freeciv_lite.game import Freeciv
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim import turn
from freeciv_lite.sim.compiling import kernel
from freeciv_lite.sim.economy import tally
from freeciv_lite.sim.sampling import Sampler
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import FOOD, GOLD, LUXURY, SCIENCE, SHIELD, TRADE, World
from reasoner.domain import Term
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Study
from reasoner.learning.induce import induce_from
from reasoner.learning.watch import FIRST_SEED, watch_instructor
from reasoner.model import Model
from reasoner.sample import Table
from reasoner.settings import with_defaults

ME, SEEDS, PROBED_TURNS = 0, (9001, 9002, 9003), range(45, 131, 12)
LEAST_RESPONSES = 2  # of a quantity to a knob, in one direction, for that to count as an influence

Knob = Callable[["Probe", int, int], None]  # turns a city, or its owner, by an amount
Signs = dict[tuple[Term, Term], set[int]]


@kernel
def retally(w: World, city: int) -> None:
    tally(w.rules, w.cities[city], w.players[w.cities[city].owner])


class Probe(Simulation):
    """A game in which cities' figures can be shifted after each refresh, before their arithmetic is done."""

    shifts: dict[int, list[tuple[str, Any, int]]]

    def refresh(self, cities: Any, rearrange: bool = False) -> None:
        super().refresh(cities, rearrange)
        for city in self.shifts.keys() & np.atleast_1d(cities).tolist():
            for field, index, amount in self.shifts[city]:
                self.cities[field][city, *index] += amount
            retally(self.world, city)

    def own_rules(self) -> Any:
        if self.rules is self.tables.rules:
            self.rules = self.rules.copy()
            self._gather()
        return self.rules


def derived(field: str, *index: int, by: int = 2) -> Knob:
    return lambda probe, city, amount: probe.shifts[city].append((field, index, by * amount))


def stored(records: str, field: str, *index: int, by: int = 1, offset: int = 0) -> Knob:
    def knob(probe: Probe, city: int, amount: int) -> None:
        getattr(probe, records)[field][city if records == "cities" else ME, *index] += offset + by * amount

    return knob


def on_tile(output: int) -> Knob:
    def knob(probe: Probe, city: int, amount: int) -> None:
        """Give the city's own tile a twin of its terrain, with more of one output."""
        tile, terrains = probe.tiles[probe.cities[city]["tile"]], probe.own_rules()["terrains"]
        spare = len(probe.ruleset.terrains) + tile["terrain"]
        terrains[spare] = terrains[tile["terrain"]]
        terrains["output"][spare, output] += 3 * amount
        tile["terrain"] = spare

    return knob


def garrison(probe: Probe, city: int, amount: int) -> None:
    """Add a soldier that no city supports; for the control, its civilian twin."""
    spare, types = len(probe.ruleset.units), probe.own_rules()["unit_types"]
    types[spare] = types[types["military"].argmax()]
    types[spare]["upkeep"], types[spare]["military"] = 0, amount
    probe.add_unit(ME, spare, probe.cities[city]["tile"])


def distance(probe: Probe, city: int, amount: int) -> None:
    """Move the centre of government so that only this city's figures are worked out from there."""
    tile, centres = probe.cities[city]["tile"], probe.players[ME]["centres"]
    before, kept = probe.cities[city]["waste_level"].copy(), centres[0]
    centres[0] = np.argmax(probe.distances(tile, np.arange(len(probe.tiles))) == 2 + 12 * amount)
    probe.refresh(city)
    record, centres[0] = probe.cities[city], kept
    probe.shifts[city] += [("waste_level", (each,), level) for each, level in enumerate(record["waste_level"] - before)]
    probe.shifts[city].append(("distance", (), 12 * amount))


# A rate is raised from above a full 100%, where the split of trade has no leftovers to move between the others.
KNOBS: dict[Term, Knob] = {
    Tile.FOOD: on_tile(FOOD),
    Tile.SHIELDS: on_tile(SHIELD),
    Tile.TRADE: on_tile(TRADE),
    City.FOOD: derived("base", FOOD),
    City.SHIELDS: derived("base", SHIELD),
    City.TRADE: derived("base", TRADE, by=4),
    City.GOLD: derived("base", GOLD),
    City.LUXURY: derived("base", LUXURY),
    City.SCIENCE: derived("base", SCIENCE),
    City.ROUTE_TRADE: derived("route_trade", by=4),
    City.FOOD_UPKEEP: derived("usage", FOOD, by=1),
    City.SHIELD_UPKEEP: derived("usage", SHIELD, by=1),
    City.GOLD_UPKEEP: derived("building_upkeep"),
    City.CONTENTMENT: derived("make_content"),
    City.GARRISON: garrison,
    City.DISTANCE: distance,
    City.SIZE: stored("cities", "size"),
    Player.CULTURE: stored("cities", "history", by=50),
    Player.UNITS_BUILT: stored("players", "units_built", by=10),
    Player.UNITS_KILLED: stored("players", "units_killed", by=3),
    Player.TECHS: stored("players", "n_techs"),
    Player.SCIENCE_RATE: stored("players", "rates", SCIENCE, by=30, offset=100),
    Player.TAX_RATE: stored("players", "rates", GOLD, by=30, offset=100),
    Player.LUXURY_RATE: stored("players", "rates", LUXURY, by=30, offset=100),
}
# These are turned only where there is such waste: some rulesets have none, and then it influences nothing.
WASTE_KNOBS = {FOOD: City.FOOD_WASTE, SHIELD: City.SHIELD_WASTE, TRADE: City.CORRUPTION}


def positions(game: Freeciv) -> Iterator[tuple[Simulation, bool]]:
    """Yield positions from the instructor's games, each with whether all its cities are to be turned."""
    script = PlayerSpec(Instructor, None, {})
    for seed in SEEDS:
        match = game.simulate(seed, PROBED_TURNS[-1] + 1, {})
        for _ in turns(seat(match, seed, script, script)):
            if match.turn in PROBED_TURNS and len(match.sim.cities_of(ME)):
                position = match.sim.copy()
                position.cities["governed"] = False
                position.cities["weights"] = 10, 5, 2, 0, 0, 0  # a new citizen's place must not hang on the rates
                yield position, False
                for government in range(len(game.ruleset.governments)) if match.turn == PROBED_TURNS[-1] else ():
                    if government != position.rules["anarchy"]:
                        other = position.copy()
                        other.players[ME]["government"], other.players[ME]["rates"][GOLD:] = government, (30, 30, 40)
                        yield other, True


class Seen(NamedTuple):
    cities: Table
    player: Any
    moods: Any  # by city: what must be equal for a comparison to be fair
    events: list


def observe(
    sampler: Sampler, position: Simulation, cities: list[int], knob: Knob, amount: int, wide: bool
) -> list[Seen]:
    """Return what is seen now and a turn later. In a wide probe, every other city is restless."""
    probe: Any = position.copy()
    probe.__class__, probe.shifts, sampler.sim = Probe, defaultdict(list), probe
    for city in cities:
        knob(probe, city, amount)
    for city in probe.cities_of(ME)[::2].tolist() if wide else ():
        probe.shifts[city].append(("allowance", (), -4))
    probe.refresh(probe.cities_of(ME))
    seen = []
    for later in (False, True):
        if later:
            turn.advance(probe)
        tables = sampler().tables
        moods = (probe.cities["disorder"] + 2 * wide * probe.cities["was_happy"])[tables[CITY].ids]
        # With all cities turned, it is common that a building is sold or citizens change places: events, too.
        upheavals = [probe.cities["has"].tobytes(), probe.tiles["worked_by"].tobytes()] if wide and later else []
        seen.append(Seen(tables[CITY], tables[PLAYER].values[0], moods, [*probe.events[ME], *upheavals]))
    return seen


def responses(game: Freeciv, control: list[Seen], turned: list[Seen]) -> Iterator[tuple[Term, int]]:
    """Yield each quantity that differs in a fair comparison, with the sign of its first difference."""
    answered, terms = set(game.domain.propositions), game.domain.terms_of(CITY) + game.domain.terms_of(PLAYER)
    for later, (before, after) in enumerate(zip(control, turned, strict=True)):
        if before.events != after.events or not np.array_equal(before.cities.ids, after.cities.ids):
            return
        fair = before.moods == after.moods
        if later and not fair.all():
            return
        changes = np.r_[
            (after.cities.values - before.cities.values)[fair].sum(axis=0), (after.player - before.player) * fair.all()
        ]
        moved = {terms[column]: int(np.sign(changes[column])) for column in np.flatnonzero(changes)}
        yield from ((term, sign) for term, sign in moved.items() if term not in answered)
        answered |= moved.keys()
        if not fair.all():
            return


def measure(game: Freeciv) -> Signs:
    """Return the signs with which each quantity answers each knob."""
    counts: Counter[tuple[Term, Term, int]] = Counter()
    rng = np.random.default_rng(0)
    for position, wide in positions(game):
        mine, sampler = position.cities_of(ME), Sampler(position, game.domain, ME)
        wasted = {term: output for output, term in WASTE_KNOBS.items() if position.cities["waste"][mine, output].any()}
        knobs = KNOBS | {term: derived("waste_level", output, by=40) for term, output in wasted.items()}
        for cause, knob in knobs.items():
            sizes = position.cities["size"][mine] ** 2
            cities = (
                [int(rng.choice(mine, p=sizes / sizes.sum()))]
                if not wide
                else mine[: 1 if cause.entity == PLAYER else None].tolist()
            )
            runs = [observe(sampler, position, cities, knob, amount, wide) for amount in (0, 1)]
            if len(cities) > 1 and not (fair := runs[0][0].moods == runs[1][0].moods).all():
                runs = [observe(sampler, position, mine[fair].tolist(), knob, amount, wide) for amount in (0, 1)]
            counts.update((cause, term, sign) for term, sign in responses(game, *runs) if term != cause)
    signs: Signs = {}
    for (cause, effect, sign), count in counts.items():
        if count >= LEAST_RESPONSES:
            signs.setdefault((cause, effect), set()).add(sign)
    return signs


def predict(model: Model, causes: set[Term], terms: set[Term]) -> Signs:
    """Return the signs of the chains among some terms, from each cause, that are instant or take one turn."""
    edges = defaultdict(list)
    for each in model.influences:
        if each.kind in ("direct", "indirect", "depends", "likelihood") and {each.cause, each.effect} <= terms:
            edges[each.cause].append(each)
    signs: Signs = defaultdict(set)
    for cause in causes:
        waiting, reached = [(cause, 1, False)], set()
        while waiting:
            term, sign, delayed = waiting.pop()
            for edge in edges[term]:
                step = (edge.effect, sign * edge.sign, delayed or edge.kind == "direct")
                if step not in reached and edge.effect != cause and not (delayed and edge.kind == "direct"):
                    reached.add(step)
                    waiting.append(step)
        for term, sign, _ in reached:
            if term.entity in (PLAYER, CITY):
                signs[cause, term].add(sign)
    return signs


def score(game: Freeciv, model: Model, true: Signs, verbose: bool) -> tuple[float, float]:
    """Return a model's precision and recall."""
    causes, quantities = {cause for cause, _ in true}, set(game.domain.quantities)
    predicted, festive = (predict(model, causes, terms) for terms in (quantities, quantities | {Flag.CELEBRATING}))
    right, found = (
        {pair for pair in each.keys() & true.keys() if each[pair] & true[pair]} for each in (predicted, festive)
    )
    for label, pairs in (("missed", true.keys() - found), ("wrong", predicted.keys() - right)) if verbose else ():
        print(f"  {label}: " + "; ".join(f"{cause} > {effect}" for cause, effect in sorted(pairs)))
    return len(right) / max(1, len(predicted)), len(found) / len(true)


@click.command(help=__doc__)
@click.argument("rulesets", nargs=-1)
@click.option("--seeds", default=5, help="How many sets of demonstrations to learn from.")
@click.option(
    "--cache", type=Path, help="A folder in which to keep the measured truth, for as long as the engine stays."
)
@click.option("--verbose", is_flag=True, help="List the pairs that are missed and those wrongly predicted.")
def main(rulesets: tuple[str, ...], seeds: int, cache: Path | None, verbose: bool) -> None:
    study = Study(with_defaults({}, FAMILY.settings), lambda *_: None)
    for ruleset in rulesets or ["classic"]:
        if not (folder := FAMILY.bundled.get(ruleset) or FAMILY.locate(Path(ruleset))):
            raise click.UsageError(f'there is no ruleset "{ruleset}"')
        game, kept = Freeciv(folder, {}), cache and cache / f"{folder.name}.pickle"
        true = pickle.loads(kept.read_bytes()) if kept and kept.exists() else measure(game)
        if kept:
            kept.write_bytes(pickle.dumps(true))
        lessons = (watch_instructor(game, study, FIRST_SEED + 1000 * seed) for seed in range(seeds))
        scores = np.array([score(game, induce_from(game.domain, each), true, verbose) for each in lessons])
        (precision, recall), (least_precision, least_recall) = scores.mean(axis=0), scores.min(axis=0)
        print(
            f"{folder.name}: {len(true)} true pairs; precision {precision:.3f} (least {least_precision:.3f}), "
            f"recall {recall:.3f} (least {least_recall:.3f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
