"""Measure the simulator's true influences by perturbing it, and score the induced model against them.

    python benchmarks/influences.py [RULESET] [--verbose]

A probe copies a position from a game that the learner has not seen, turns one knob (say, the food of one city) and
nothing upstream of it, and notes which sampled quantities move: at once, or else after one turn. Probes in which a
city's order changes, or the turn brings other events, are left out. A perturbation shows an influence with all that
follows from it, so the model is scored likewise: it predicts a pair when a chain of its influences joins the two with
the measured sign. Propositions and actions are not scored.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from freeciv_lite.domain.terms import CITY, PLAYER, City, Player, Tile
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
from reasoner.learning.induce import induce
from reasoner.model import Model
from reasoner.settings import with_defaults

ME, SEEDS, PROBED_TURNS = 0, (9001, 9002, 9003), range(45, 131, 12)
LEAST_RESPONSES = 2  # of a quantity to a knob, in one direction, for that to count as an influence

Knob = Callable[["Probe", int], None]  # turns the probe's city, or its owner, by an amount
Signs = dict[tuple[Term, Term], set[int]]


@kernel
def retally(w: World, city: int) -> None:
    tally(w.rules, w.cities[city], w.players[w.cities[city].owner])


class Probe(Simulation):
    """A game in which one city's figures can be shifted after each refresh, before its arithmetic is done."""

    city: int
    shifts: list[tuple[str, Any, int]]

    def refresh(self, cities: Any, rearrange: bool = False) -> None:
        super().refresh(cities, rearrange)
        if self.city in np.atleast_1d(cities):
            for field, index, amount in self.shifts:
                self.cities[field][self.city, *index] += amount
            retally(self.world, self.city)


def derived(field: str, *index: int, by: int = 2) -> Knob:
    return lambda probe, amount: probe.shifts.append((field, index, by * amount))


def stored(records: str, field: str, *index: int, by: int = 1, offset: int = 0) -> Knob:
    def knob(probe: Probe, amount: int) -> None:
        getattr(probe, records)[field][probe.city if records == "cities" else ME, *index] += offset + by * amount

    return knob


def on_tile(output: int) -> Knob:
    def knob(probe: Probe, amount: int) -> None:
        """Give the city's own tile a terrain of its own, with more of one output."""
        tile, spare = probe.tiles[probe.cities[probe.city]["tile"]], len(probe.ruleset.terrains)
        probe.rules = probe.rules.copy()
        probe.rules["terrains"][spare] = probe.rules["terrains"][tile["terrain"]]
        probe.rules["terrains"]["output"][spare, output] += 3 * amount
        tile["terrain"] = spare
        probe._gather()

    return knob


def garrison(probe: Probe, amount: int) -> None:
    """Add a soldier that no city supports and that has no strength."""
    spare = len(probe.ruleset.units)
    probe.rules = probe.rules.copy()
    probe.rules["unit_types"][spare] = probe.rules["unit_types"][probe.rules["unit_types"]["military"].argmax()]
    probe.rules["unit_types"][spare]["defense"] = probe.rules["unit_types"][spare]["attack"] = 0
    probe.rules["unit_types"][spare]["upkeep"], probe.rules["unit_types"][spare]["military"] = 0, amount
    probe._gather()
    probe.add_unit(ME, spare, probe.cities[probe.city]["tile"])


def distance(probe: Probe, amount: int) -> None:
    """Move the centre of government so that only this city's figures are worked out from there."""
    tile, centres = probe.cities[probe.city]["tile"], probe.players[ME]["centres"]
    before, kept = probe.cities[probe.city]["waste_level"].copy(), centres[0]
    centres[0] = np.argmax(probe.distances(tile, range(len(probe.tiles))) == 2 + 12 * amount)
    probe.refresh(probe.city)
    record, centres[0] = probe.cities[probe.city], kept
    probe.shifts += [("waste_level", (each,), level) for each, level in enumerate(record["waste_level"] - before)]
    probe.shifts.append(("distance", (), 12 * amount))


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
    City.CORRUPTION: derived("waste_level", TRADE, by=40),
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
WASTE_KNOBS = {FOOD: City.FOOD_WASTE, SHIELD: City.SHIELD_WASTE}


def positions(game: Freeciv) -> Iterator[Simulation]:
    """Yield positions from the instructor's games, with every citizen left where it is."""
    script = PlayerSpec(Instructor, None, {})
    for seed in SEEDS:
        match = game.simulate(seed, PROBED_TURNS[-1] + 1, {})
        for _ in turns(seat(match, seed, script, script)):
            if match.turn in PROBED_TURNS and len(match.sim.cities_of(ME)):
                position = match.sim.copy()
                position.cities["governed"] = False
                position.cities["weights"] = 10, 5, 2, 0, 0, 0  # a new citizen's place must not hang on the rates
                yield position


def observe(game: Freeciv, position: Simulation, city: int, knob: Knob, amount: int) -> list[tuple[Any, Any]]:
    """Return the quantities, now and a turn later, each with what must be equal for a comparison to be fair."""
    probe: Any = position.copy()
    probe.__class__, probe.city, probe.shifts = Probe, city, []
    knob(probe, amount)
    probe.refresh(probe.cities_of(ME))
    sampler, seen = Sampler(probe, game.domain, ME), []
    for _ in range(2):
        tables, figures = sampler().tables, {}
        for entity in (PLAYER, CITY):
            figures |= zip(game.domain.terms_of(entity), tables[entity].values.sum(axis=0).tolist(), strict=True)
        seen.append((figures, (probe.cities["disorder"].tobytes(), list(probe.events[ME]))))
        turn.advance(probe)
    return seen


def measure(game: Freeciv) -> Signs:
    """Return the signs with which each quantity answers each knob."""
    responses: Counter[tuple[Term, Term, int]] = Counter()
    rng = np.random.default_rng(0)
    for position in positions(game):
        mine = position.cities_of(ME)
        wasted = {term: output for output, term in WASTE_KNOBS.items() if position.cities["waste"][mine, output].any()}
        knobs = KNOBS | {term: derived("waste_level", output, by=40) for term, output in wasted.items()}
        for cause, knob in knobs.items():
            sizes = position.cities["size"][mine] ** 2
            city = rng.choice(mine, p=sizes / sizes.sum())
            answered = {cause}
            runs = [observe(game, position, city, knob, amount) for amount in (0, 1)]
            for (before, setting), (after, other_setting) in zip(*runs, strict=True):
                if setting != other_setting:
                    break
                moved = {term for term in game.domain.quantities if after.get(term) != before.get(term)} - answered
                responses.update((cause, term, int(np.sign(after[term] - before[term]))) for term in moved)
                answered |= moved
    signs: Signs = defaultdict(set)
    for (cause, effect, sign), count in responses.items():
        if count >= LEAST_RESPONSES:
            signs[cause, effect].add(sign)
    return signs


def predict(model: Model, causes: set[Term], quantities: set[Term]) -> Signs:
    """Return the signs of the chains from each cause that are instant or pass through one rate."""
    edges = defaultdict(list)
    for each in model.influences:
        if each.kind in ("direct", "indirect") and {each.cause, each.effect} <= quantities:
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


@click.command(help=__doc__)
@click.argument("ruleset", default="classic")
@click.option("--verbose", is_flag=True, help="List the pairs that are missed and those wrongly predicted.")
def main(ruleset: str, verbose: bool) -> None:
    if not (folder := FAMILY.locate(Path(ruleset))):
        raise click.UsageError(f'there is no ruleset "{ruleset}"')
    game = Freeciv(folder, {})
    model = induce(game, Study(with_defaults({}, FAMILY.settings), lambda *_: None))
    true = measure(game)
    predicted = predict(model, {cause for cause, _ in true}, set(game.domain.quantities))
    right = {pair for pair in predicted.keys() & true.keys() if predicted[pair] & true[pair]}
    for label, signs in (("missed", true), ("wrong", predicted)) if verbose else ():
        for cause, effect in sorted(signs.keys() - right):
            print(f"{label}: {cause} -> {effect} {sorted(signs[cause, effect])}")
    print(f"{len(game.lessons)} demonstrations; {len(true)} true pairs, {len(predicted)} predicted, {len(right)} right")
    print(f"precision {len(right) / max(1, len(predicted)):.3f}, recall {len(right) / len(true):.3f}")


if __name__ == "__main__":
    main()
