"""Each turn the keeper adds or removes one thing, and every thing yields honey. The yields are left to be learned."""

import re
from pathlib import Path

import numpy as np

from kb.errors import InputError
from kb.files import read_text
from reasoner.board import Board, Look, Mark
from reasoner.domain import ActionType, Aim, Domain, Fact, Rules, Source, Term
from reasoner.game import Game, Match, Options
from reasoner.sample import Action, Entity, Sample, Table
from reasoner.settings import Settings
from reasoner.trace import Outcome

KEEPER, HONEY, ROOM = Entity("keeper", 0), Term("keeper", "honey"), 12


class Hive(Game):
    def __init__(self, path: Path, settings: Settings) -> None:
        facts = {}
        for number, line in enumerate(read_text(path).splitlines(), start=1):
            if found := re.fullmatch(r"\s*(?!honey\b)([a-z]+)\s+(-?\d{1,4})\s*", line.lower()):
                facts[found[1]] = Fact("thing", found[1], "yield", int(found[2]), Source("rule", "", path.name, number))
            elif line.strip():
                raise InputError("write a thing's name and its yield of honey", path, number)
        self.build_from(Rules((str(path),), tuple(facts.values()), {"things": len(facts)}), settings)

    def build_from(self, rules: Rules, settings: Settings) -> None:
        names = [fact.subject for fact in rules.facts]
        if not names:
            raise InputError("a hive needs at least one thing", *rules.files[:1])
        for fact in rules.facts:
            if fact.predicate != "yield" or type(fact.value) is not int or names.count(fact.subject) > 1:
                raise InputError("a thing has one fact: its yield, a whole number", fact.source.file, fact.source.line)
        self.rules = rules
        self.domain = Domain(
            me="keeper",
            tops=(Aim("maximize", HONEY),),
            quantities=(HONEY, *(Term("keeper", name) for name in names)),
            actions=tuple(ActionType(Term("keeper", verb, name)) for verb in ("add", "remove") for name in names),
        )

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        return Season(self, seed, turns or 30)


class Season(Match):
    def __init__(self, game: Hive, seed: int, turns: int) -> None:
        super().__init__(game.domain)
        self.things, self.last_turn = game.rules.facts, turns
        self.counts = np.random.default_rng(seed).integers(2, 6, len(self.things))
        self.day, self.honey, self.rested = 0, 0, True

    turn = property(lambda self: self.day)
    score = property(lambda self: self.honey)

    @property
    def outcome(self) -> Outcome | None:
        return None if self.day != self.last_turn else "win" if self.honey > 0 else "loss"

    def actors(self) -> list[Entity]:
        return [KEEPER]

    def options(self, actor: Entity) -> Options:
        types = np.flatnonzero(np.concatenate([self.counts < ROOM, self.counts > 0]) & self.rested)
        return Options(types, np.full(len(types), -1))

    def perform(self, action: Action) -> bool:
        if action.type not in self.options(KEEPER).types:
            return False
        removing, thing = divmod(action.type, len(self.things))
        self.counts[thing] += -1 if removing else 1
        self.rested = False
        return True

    def advance(self) -> None:
        self.honey += int(self.counts @ [thing.value for thing in self.things])
        self.day, self.rested = self.day + 1, True

    def sample(self) -> Sample:
        return Sample({"keeper": Table(np.array([0]), np.array([[self.honey, *self.counts]], np.float32))}, {})

    def board(self) -> Board:
        looks = tuple(Look(thing.subject, "#e8b339", thing.subject[0], "circle") for thing in self.things)
        marks = tuple(Mark(row, x, row) for row, count in enumerate(self.counts) for x in range(count))
        return Board(ROOM, len(looks), looks, marks=marks, gauges=(("honey", self.honey),))
