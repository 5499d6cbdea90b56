"""Learning a game whose rules are hidden, by playing it for a short while in simulation."""

from reasoner.arcade.vocabulary import ALIVE, WON
from reasoner.domain import Influence
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model
from reasoner.players.search import PRACTISED, LatticePlayer

STEPS, CALLS = 100, 1000
PRACTICE_STEPS = 1000
FIRST_SEED = 2**40  # apart from the seeds that people play


def survey(game: Game, study: Study) -> Model:
    """Return the influences induced in a short game of the first level, and in any practice on the levels in turn.

    They are there to be read and edited. Play builds on them only after practice.
    """
    model = study.previous if study.previous and study.practice else _played(game, study, Model(()), 0, STEPS)
    for done in range(study.practice):
        study.progress("practising", done, study.practice)
        model = _played(game, study, model, len(model.curve), PRACTICE_STEPS)
    return model


def _played(game: Game, study: Study, model: Model, games: int, steps: int) -> Model:
    """Return a model with what one more game has shown."""
    settings = {**study.settings, "budget_ms": 0, "budget_calls": CALLS, "lattice": True, "fields": True}
    match = game.start(game.levels[games % len(game.levels)], FIRST_SEED + games, steps, study.settings)
    knowledge = Knowledge(model, compile_lattice(game.domain, model))
    [player] = seat(match, FIRST_SEED + games, PlayerSpec(LatticePlayer, knowledge, settings))
    assert isinstance(player, LatticePlayer)
    for _ in turns([player]):
        pass
    match.close()
    influences = _merged(
        [way for way in model.influences if way.kind == "likelihood" or way.source.kind != "implicit"], player.induce()
    )
    questions = tuple(way for way in influences if way.kind == "likelihood")
    completed = player.levels.types.completed(influences)
    curve, memory = (*model.curve, match.score), {PRACTISED: games > 0}
    return Model(completed, standing=(ALIVE,), questions=questions, curve=curve, memory=memory)


def _merged(old: list[Influence], new: list[Influence]) -> list[Influence]:
    """Keep the newer of two influences on the same terms, and no guess about winning once a win has been seen."""
    merged = {(way.cause, way.effect, way.kind): way for way in (*old, *new)}.values()
    won = any(way.effect == WON and way.kind == "limit" for way in merged)
    return [way for way in merged if not (won and way.kind == "likelihood")]
