"""Learning a game whose rules are hidden, by playing it in simulation."""

from msgspec.structs import replace

from reasoner.arcade.vocabulary import TIME, WON, at_least, ending
from reasoner.domain import Influence, Source
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.learning.collisions.growth import PRACTISED, merged, model_from
from reasoner.model import Model
from reasoner.players.search import LatticePlayer

SURVEYED_LEVELS, SURVEY_STEPS = 5, 60
CALLS = 1000
WON_AT = "won at"  # in a model's memory: the last step of each game of practice that was won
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
    level, steps = game.levels[number % len(game.levels)], None if study.practice else SURVEY_STEPS
    match = game.start(level, FIRST_SEED + number, steps, study.settings)
    knowledge = Knowledge(model, compile_lattice(game.domain, model))
    [player] = seat(match, FIRST_SEED + number, PlayerSpec(LatticePlayer, knowledge, settings))
    assert isinstance(player, LatticePlayer)
    for _ in turns([player]):
        pass
    match.close()
    found, types = merged(model.influences, player.induce()), player.amounts.types
    if not study.practice:
        return model_from(found, types)
    won_at = [*model.memory.get(WON_AT, ()), *[match.turn] * (match.outcome == "win")]
    grown = model_from(merged(found, _win_by_waiting(found, won_at)), types)
    return replace(grown, curve=(*model.curve, match.score), memory={PRACTISED: True, WON_AT: won_at})


def _win_by_waiting(found: list[Influence], won_at: list[int]) -> list[Influence]:
    """Return that the clock wins, if several games were won, all in the same step, and nothing else explains it.

    One episode cannot learn this in time: its search sees that ending only in the last few steps.
    """
    is_explained = any(way.effect == WON and way.kind == "limit" for way in found)
    if is_explained or len(won_at) < 2 or len(set(won_at)) > 1:
        return []
    source = Source("experiment", f"{len(won_at)} games of practice were won, each after {won_at[0]} steps")
    return [ending(True, at_least(TIME, won_at[0] - 1), source)]
