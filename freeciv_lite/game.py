"""Freeciv as a `Game`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from freeciv_lite.domain.actions import orders_of
from freeciv_lite.domain.build import domain_of
from freeciv_lite.domain.lessons import LESSONS
from freeciv_lite.family import AS_RULESET, INSTRUCTOR
from freeciv_lite.ruleset.load import build_ruleset, load_ruleset
from freeciv_lite.ruleset.model import Ruleset
from freeciv_lite.sim.omissions import notes, omissions
from freeciv_lite.sim.setup import Setup
from reasoner.domain import Rules
from reasoner.game import Game, Match, Study
from reasoner.model import Model
from reasoner.sample import Demonstration
from reasoner.settings import Settings

if TYPE_CHECKING:
    from freeciv_lite.match import FreecivMatch
    from freeciv_lite.sim.tables import Tables

TURNS = 100


def _is_real(settings: Settings) -> bool:
    """Tell whether the settings ask for a real server, as a script for one or an address of one does too."""
    return settings.get("engine") == "server" or bool(settings.get("connect") or settings.get("script"))


def _rules_of(ruleset: Ruleset) -> Rules:
    left_out = omissions(ruleset)
    return Rules(
        files=tuple(str(file.resolve()) for file in ruleset.files),
        facts=ruleset.facts,
        counts=ruleset.counts(),
        not_simulated=tuple(
            each.name if each.kind == "effect" else f"{each.kind} {each.name}" for each in left_out if each.matters
        ),
        notes=notes(ruleset),
        omissions=left_out,
    )


class Freeciv(Game):
    """The game of one ruleset."""

    instructor = INSTRUCTOR.player
    lessons = LESSONS

    def __init__(self, path: Path, settings: Settings) -> None:
        self._adopt(load_ruleset(path))

    @classmethod
    def from_rules(cls, rules: Rules, settings: Settings) -> Self:
        game = cls.__new__(cls)
        game._adopt(build_ruleset(rules.facts, [Path(file) for file in rules.files]))
        return game

    def _adopt(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.domain = domain_of(self.ruleset)
        self.rules = _rules_of(ruleset)
        self.orders = orders_of(self.ruleset)
        self._tables: dict[Setup, Tables] = {}  # the compiled rules, which experiments ask for again and again

    def __getstate__(self) -> dict[str, object]:
        """Leave out the compiled rules: the kernels crash on a record that has been through pickle."""
        return {**vars(self), "_tables": {}}

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        if _is_real(settings):
            from freeciv_lite.real import engine

            return engine.start(self, seed, turns, settings)
        return self.simulate(seed, TURNS if turns is None else turns, settings)

    def learn(self, study: Study) -> Model:
        """Induce a model from demonstrations, then practise with it, always on the simulator."""
        from reasoner.players.practice import practise

        simulated = {
            name: value for name, value in study.settings.items() if name not in ("engine", "connect", "script")
        }
        return practise(self, study._replace(settings=simulated), super().learn(study))

    def resume(self, file: Path, settings: Settings) -> Match:
        from freeciv_lite.real import engine

        return engine.resume(self, file, settings)

    def demonstrations(self, study: Study) -> Iterable[Demonstration]:
        if study.watch or _is_real(study.settings):
            from freeciv_lite.real import engine

            return engine.demonstrations(self, study)
        return super().demonstrations(study)

    def simulate(self, seed: int, turns: int, settings: Settings) -> "FreecivMatch":
        """Return the first seat of a new game on the simulator."""
        from freeciv_lite.match import FreecivMatch
        from freeciv_lite.sim import mapgen
        from freeciv_lite.sim.simulation import Simulation
        from freeciv_lite.sim.tables import Tables

        chosen = {name: value for name, value in settings.items() if value != AS_RULESET}
        if (setup := Setup.of(self.ruleset, chosen)) not in self._tables:
            self._tables = {
                **dict(list(self._tables.items())[-len(self.lessons) :]),
                setup: Tables(self.ruleset, setup),
            }
        sim = Simulation(self._tables[setup], seed)
        mapgen.begin(sim)
        return FreecivMatch(self.domain, self.orders, sim, 0, turns)
