"""A rule file with its maps, as a game."""

import re
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from pkgutil import resolve_name

import msgspec
import numpy as np

from gvgp_games.rts.domain import domain_of, operators_of
from gvgp_games.rts.facts import MapSet, atlas_from, rules_of, ruleset_from
from gvgp_games.rts.family import BUNDLED, LATTICE, MAP_SUFFIX, SCRIPTED
from gvgp_games.rts.maps import Map, map_of, parse_map
from gvgp_games.rts.rules import read_rules
from gvgp_games.rts.yields import measured
from kb.errors import InputError
from reasoner.baselines.cases.files import read_recording, write_recordings
from reasoner.baselines.cases.recording import PRACTISED, SHOWN, Recording, record, recordings_in
from reasoner.baselines.cases.situation import Vocabulary
from reasoner.domain import Rules
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Match, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model
from reasoner.settings import Settings, with_defaults

DEMONSTRATIONS = 5
EXPERT = "expert"
FIRST_SEED = 1_000_000  # of the games that it learns from, so that none is a game that it is judged on


class RtsGame(Game):
    """`path` is a rule file, with its maps beside it or else the bundled ones; or one map, for the bundled rules."""

    goals_file = BUNDLED.with_suffix(".goals")

    def __init__(self, path: Path, settings: Settings) -> None:
        lone_map = path.suffix.casefold() == MAP_SUFFIX
        ruleset = read_rules(BUNDLED if lone_map else path)
        beside = _maps_beside(ruleset.file)
        schooling = {level: parse_map(file) for level, file in (beside or _maps_beside(BUNDLED)).items()}
        map_set = MapSet({0: parse_map(path)} if lone_map else schooling, schooling)
        for written in (*map_set.played.values(), *schooling.values()):
            map_of(written, ruleset)  # only what is well formed can become a fact
        notes = () if beside else (f"no {path.stem}_lvl0{MAP_SUFFIX} lies beside the rules: the bundled maps are used",)
        self.build_from(rules_of(ruleset, map_set, notes), settings)

    def build_from(self, rules: Rules, settings: Settings) -> None:
        self.rules, self.ruleset = rules, ruleset_from(rules.facts)
        map_set = atlas_from(rules.facts, self.ruleset)
        self.maps = {level: map_of(written, self.ruleset) for level, written in map_set.played.items()}
        self.schooling = {level: map_of(written, self.ruleset) for level, written in map_set.schooling.items()}
        self.levels = tuple(self.maps)
        self.operators = operators_of(self.ruleset)
        self.domain = domain_of(self.ruleset, self.operators)

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        if level not in self.maps:
            raise InputError(f"there is no level {level}; the levels are {', '.join(map(str, self.maps))}")
        return self.start_on(self.maps[level], seed, turns)

    def start_on(self, layout: Map, seed: int, turns: int | None = None) -> Match:
        """Begin a game on any map, as player 1 if the seed is even and as player 2 if it is odd."""
        from gvgp_games.rts.battlefield import Battlefield
        from gvgp_games.rts.match import RtsMatch

        limit = self.ruleset.tie_at if turns is None else min(turns, self.ruleset.tie_at)
        return RtsMatch(self.domain, self.operators, Battlefield(self.ruleset, layout, limit), seed % 2)

    def learn(self, study: Study) -> Model:
        """Keep five of the expert's wins, or the user's files, and measure in them what the rules leave open."""
        vocabulary = Vocabulary(self.domain)
        if study.watch:
            read = [read_recording(file, vocabulary) for file in study.watch]
            shown, notes = [recording for recording, _ in read], [note for _, note in read if note]
        else:
            shown = self._expert_wins(study)
            few = f"the expert won only {len(shown)} of its games, so there are fewer demonstrations than usual"
            notes = [few] if len(shown) < DEMONSTRATIONS else []
        influences = tuple(measured(self.domain.stated, shown, vocabulary))
        model = Model(influences, notes=tuple(notes), memory={SHOWN: msgspec.to_builtins(shown)})
        return self._practise(model, study) if study.practice else model

    def export_demonstrations(self, model: Model, folder: Path) -> list[Path]:
        return write_recordings(recordings_in(model), folder)

    def _expert_wins(self, study: Study) -> list[Recording]:
        """Play the expert against each script on each map, in random order, until it has won enough."""
        if EXPERT not in self.ruleset.scripts:
            return []
        wins: list[Recording] = []
        for level, opponent, seed in islice(self._fixtures(study), len(self.schooling) * len(SCRIPTED)):
            study.progress("watching the expert", len(wins), DEMONSTRATIONS)
            wins += self._play(EXPERT, _scripted(EXPERT), level, opponent, seed)[1]
            if len(wins) == DEMONSTRATIONS:
                break
        study.progress("watching the expert", DEMONSTRATIONS, DEMONSTRATIONS)
        return wins

    def _practise(self, model: Model, study: Study) -> Model:
        """Let the reflective player play, and measure the yields again with the games that it wins."""
        curve = list(study.previous.curve if study.previous else ())
        won = recordings_in(study.previous, PRACTISED) if study.previous else []
        knowledge = Knowledge(model, compile_lattice(self.domain, model))
        me = PlayerSpec(resolve_name(LATTICE.player), knowledge, with_defaults({}, LATTICE.settings))
        for played, fixture in enumerate(islice(self._fixtures(study, len(curve)), study.practice), start=1):
            score, wins = self._play("practice", me, *fixture)
            curve.append(score)
            won += wins
            study.progress("practising", played, study.practice)
        influences = tuple(measured(self.domain.stated, recordings_in(model) + won, Vocabulary(self.domain)))
        memory = {**model.memory, PRACTISED: msgspec.to_builtins(won)}
        return msgspec.structs.replace(model, influences=influences, curve=tuple(curve), memory=memory)

    def _fixtures(self, study: Study, round_: int = 0) -> Iterator[tuple[int, str, int]]:
        """Yield level, opponent and seed without end: every pairing in random order, then again."""
        rng = np.random.default_rng([study.settings["training"], round_])
        pairings = list(product(self.schooling, (kind.name for kind in SCRIPTED if kind.name in self.ruleset.scripts)))
        while pairings:
            for index in rng.permutation(len(pairings)):
                level, opponent = pairings[int(index)]
                yield level, opponent, FIRST_SEED + int(rng.integers(FIRST_SEED))

    def _play(self, name: str, me: PlayerSpec, level: int, opponent: str, seed: int) -> tuple[float, list[Recording]]:
        """Return the score of a game, and its recording if it was won."""
        match = self.start_on(self.schooling[level], seed)
        for _ in turns(seat(match, seed, me, _scripted(opponent))):
            pass
        if match.outcome != "win":
            return match.score, []
        histories = [view.history for view in (match, *match.rivals())]
        again = self.start_on(self.schooling[level], seed)
        return match.score, [record(f"{name}-against-{opponent}-level-{level}", again, histories)]


def _scripted(name: str) -> PlayerSpec:
    return PlayerSpec(resolve_name(next(kind.player for kind in SCRIPTED if kind.name == name)), None, {})


def _maps_beside(rules: Path) -> dict[int, Path]:
    pattern = re.compile(rf"{re.escape(rules.stem)}_lvl(\d{{1,6}})\.(map|txt)", re.IGNORECASE)
    return dict(
        sorted((int(named[1]), file) for file in rules.parent.iterdir() if (named := pattern.fullmatch(file.name)))
    )
