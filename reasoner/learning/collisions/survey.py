"""Learning a game whose rules are hidden, by playing it in simulation."""

from msgspec.structs import replace

from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.learning.collisions.growth import PRACTISED, merged, model_from
from reasoner.model import Model
from reasoner.players.search import LatticePlayer

SURVEYED_LEVELS, SURVEY_STEPS = 5, 60
PRACTICE_STEPS = 1000
CALLS = 1000
FIRST_SEED = 2**40  # apart from the seeds that people play


def survey(game: Game, study: Study) -> Model:
    """Return what practice on the levels in turn has taught, which play builds on.

    Without practice, return what a short game of each level grows. That is there to be read and edited: an episode
    grows it again from nothing.
    """
    practised = study.previous if study.previous and study.previous.memory.get(PRACTISED) else None
    model = practised if practised and study.practice else Model(())
    games = study.practice or min(len(game.levels), SURVEYED_LEVELS)
    for done in range(games):
        study.progress("practising" if study.practice else "surveying", done, games)
        model = _played(game, study, model, len(model.curve) if study.practice else done)
    return model


def _played(game: Game, study: Study, model: Model, number: int) -> Model:
    """Return a model with what one more game has shown."""
    settings = {**study.settings, "budget_ms": 0, "budget_calls": CALLS, "lattice": True, "fields": True}
    level, steps = game.levels[number % len(game.levels)], PRACTICE_STEPS if study.practice else SURVEY_STEPS
    match = game.start(level, FIRST_SEED + number, steps, study.settings)
    knowledge = Knowledge(model, compile_lattice(game.domain, model))
    [player] = seat(match, FIRST_SEED + number, PlayerSpec(LatticePlayer, knowledge, settings))
    assert isinstance(player, LatticePlayer)
    for _ in turns([player]):
        pass
    match.close()
    grown = model_from(merged(model.influences, player.induce()), player.amounts.types)
    return replace(grown, curve=(*model.curve, match.score), memory={PRACTISED: True}) if study.practice else grown
