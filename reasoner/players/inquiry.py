"""Learning goals: settling an unsure influence by a controlled experiment."""

from collections.abc import Callable, Sequence
from contextlib import closing
from math import ceil
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from reasoner.domain import Influence, Source, Term
from reasoner.episode import History, retrace
from reasoner.game import Match
from reasoner.goals.state import StateView
from reasoner.model import Model
from reasoner.sample import Action

MOST_QUESTIONS = 6  # in one learn
MOMENTS = (0.25, 0.5, 0.75)  # the shares of a game at which an experiment branches off
MOST_ACTORS = 5  # that intervene at once
LONGEST_WAIT = 8  # turns


class Inquiry:
    """Replays a game to some turn twice, once with an intervention, and compares what follows."""

    def __init__(self, start: Callable[[], Match], histories: Sequence[History], turns: int) -> None:
        self.start, self.histories = start, histories
        self.moments = sorted({int(share * turns) for share in MOMENTS})

    def revise(self, model: Model) -> Model:
        """Return the model with the questions that could be tested accepted or dropped."""
        levers = {question: lever for question in model.questions if (lever := _lever(model, question))}
        settled: dict[Influence, Influence | None] = {}
        for question, lever in list(levers.items())[:MOST_QUESTIONS]:
            slopes = [slope for turn in self.moments if (slope := self._slope(question, lever, turn)) is not None]
            agreeing = [abs(slope) for slope in slopes if slope * question.sign > 0]
            if len(agreeing) >= 2 and all(slope * question.sign >= 0 for slope in slopes):
                text = f"it followed {lever.cause} in {len(agreeing)} of {len(slopes)} trials against a control"
                size = question.magnitude if question.kind == "likelihood" else fmean(map(abs, slopes))
                settled[question] = replace(question, source=Source("experiment", text), magnitude=size, times=None)
            elif len(slopes) >= 2 and not agreeing and question.kind != "likelihood":
                settled[question] = None
        notes = (
            f"an experiment {'confirmed' if found else 'refuted'} that {asked}" for asked, found in settled.items()
        )
        return replace(
            model,
            influences=(*model.influences, *filter(None, settled.values())),
            questions=tuple(question for question in model.questions if question not in settled),
            notes=(*model.notes, *notes),
        )

    def _slope(self, question: Influence, lever: Influence, turn: int) -> float | None:
        """Return the effect's change per unit of the cause, or None if the cause could not be moved."""
        gradual = question.kind in ("direct", "rate", "likelihood")
        wait = ceil(lever.delay) + gradual
        acts, *treated = self._run(question, turn, wait, lever.cause)
        if not acts:
            return None
        _, *control = self._run(question, turn, wait, None)
        cause = acts if question.kind == "action" else treated[0] - control[0]
        return (treated[1] - control[1]) / cause if cause else None

    def _run(self, question: Influence, turn: int, wait: int, action: Term | None) -> tuple[float, float, float]:
        """Return how many actors intervened, and the totals of the cause and the effect afterwards."""
        with closing(self.start()) as match:
            first = match.turn
            next((each for each in retrace(match, self.histories) if each.turn >= first + turn), None)
            acts = _intervene(match, action) if action and match.outcome is None else 0
            for _ in range(wait):
                if match.outcome is None:
                    match.advance()
            scene = StateView(match)
            return acts, float(scene.column(question.cause).sum()), float(scene.column(question.effect).sum())


def _intervene(match: Match, term: Term) -> int:
    """Have some actors take an action; return how many did."""
    kind = next(number for number, action in enumerate(match.domain.actions) if action.term == term)
    acts = 0
    for actor in match.actors():
        if actor.type == term.entity and acts < MOST_ACTORS:
            options = match.options(actor)
            rows = np.flatnonzero(options.types == kind)
            acts += bool(len(rows)) and match.act(Action(kind, actor, int(options.targets[rows[0]])))
    return acts


def _lever(model: Model, question: Influence) -> Influence | None:
    """Return the quickest action that moves a question's cause and is not known to reach its effect."""
    if question.kind == "action":
        return question
    moving = [each for each in model.influences if each.kind == "action" and each.effect == question.cause]
    clean = [each for each in moving if each.delay <= LONGEST_WAIT and question.effect not in _reach(model, each.cause)]
    return min(clean, key=lambda each: each.delay, default=None)


def _reach(model: Model, action: Term) -> set[Term]:
    """Return the terms that an action is known to change, without a stock between."""
    reached, size = {action}, 0
    while len(reached) > size:
        size = len(reached)
        reached |= {each.effect for each in model.influences if each.cause in reached and each.kind != "limit"}
    return reached
