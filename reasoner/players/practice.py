"""Learning by play: the reflective player tries out policies one at a time."""

from collections import Counter
from contextlib import closing
from pkgutil import resolve_name
from statistics import fmean

from msgspec.structs import replace

from reasoner.domain import Source
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Match, Study
from reasoner.goals.strategies import strategies
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Model, Policy
from reasoner.players.kinds import EXPERIMENTS
from reasoner.players.legal import Legal
from reasoner.players.reflective import Reflective

FIRST_SEED = 2_000_000  # far from the seeds that people play, and from those of the demonstrations
SEEDS = 3
MARGIN = 0.03  # a policy is kept only if it scores this share more over those seeds
TRIED = "policies tried"  # the topic in `Model.memory`


def practise(game: Game, study: Study, model: Model) -> Model:
    """Return a model with the policies that won in the setting `experiments`, plus `study.practice`, games.

    Further practice goes on from the stored model's policies and curve.
    """
    games = study.settings.get(EXPERIMENTS.name, EXPERIMENTS.default) + study.practice
    if study.practice and (previous := study.previous) and previous.curve:
        memory = model.memory | {TRIED: previous.memory.get(TRIED, [])}
        model, games = replace(model, policies=previous.policies, curve=previous.curve, memory=memory), study.practice
    return Practice(game, study, model, games).run() if games else model


class Practice:
    """A series of games. Each trial plays the same seeds as the best policies so far, and stops once it is behind."""

    def __init__(self, game: Game, study: Study, model: Model, games: int) -> None:
        self.game, self.study, self.model, self.games = game, study, model, games
        self.lattice = compile_lattice(game.domain, model)
        self.seeds = [FIRST_SEED + len(model.curve) + number for number in range(SEEDS)]
        self.scores: list[float] = []
        self.use: Counter[str] = Counter()  # how many traces name each goal
        self.turns = 0  # of the latest game

    def run(self) -> Model:
        """Play all the games and return what was learned."""
        best = [self._play(self.seeds[0], self.model.policies)]
        policies, tried = self.model.policies, list(self.model.memory.get(TRIED, []))
        best += [self._play(seed, policies) for seed in self.seeds[len(best) :] if self._games_left]
        for policy in strategies(self.model, self.lattice, self.use, self.turns):
            if self._games_left and not any(line.startswith(f"{policy}:") for line in tried):
                scores = self._trial((*policies, policy), best)
                before, after = fmean(best[: len(scores)]), fmean(scores)
                won = len(scores) == SEEDS and after - before > MARGIN * abs(before)
                result = f"{after:.4g} against {before:.4g} without it, over {len(scores)} of the same games"
                if won or self._games_left or after <= before:
                    tried.append(f"{policy}: {'kept' if won else 'dropped'}, {result}")
                if won:
                    source = Source("experiment", f"{policy.source.text}: {result}")
                    policies, best = (*policies, replace(policy, source=source)), scores
        curve, memory = (*self.model.curve, *self.scores), self.model.memory | {TRIED: tried}
        self.study.progress("practising", self.games, self.games)
        return replace(self.model, policies=policies, curve=curve, memory=memory)

    @property
    def _games_left(self) -> bool:
        return len(self.scores) < self.games

    def _trial(self, policies: tuple[Policy, ...], best: list[float]) -> list[float]:
        scores: list[float] = []
        for seed in self.seeds:
            scores.append(self._play(seed, policies))
            if sum(scores) <= sum(best[: len(scores)]) or not self._games_left:
                break
        return scores

    def _start(self, seed: int) -> Match:
        return self.game.start(self.game.levels[0], seed, None, self.study.settings)

    def _play(self, seed: int, policies: tuple[Policy, ...]) -> float:
        self.study.progress("practising", len(self.scores), self.games)
        me = PlayerSpec(
            Reflective, Knowledge(self.model, replace(self.lattice, policies=policies)), self.study.settings
        )
        rival = PlayerSpec(
            resolve_name(self.game.instructor) if self.game.instructor else Legal, None, self.study.settings
        )
        with closing(self._start(seed)) as match:
            players, self.turns = seat(match, seed, me, rival), 0
            for decisions in turns(players):
                self.use.update(goal for decision in decisions for goal in decision.goals)
                self.turns += 1
            self.scores.append(float(match.score))
        return self.scores[-1]
