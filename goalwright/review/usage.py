"""Findings from play: how often each item is chosen, what never is, and what wins games by itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import cycle
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from goalwright.match_setup import MatchSetup
from goalwright.review.results import Trial, Usage
from goalwright.review.running import Runner
from kb.errors import InputError
from reasoner.domain import Term
from reasoner.episode import seat, turns
from reasoner.game import Knowledge
from reasoner.instruction.tell import read_instruction
from reasoner.lattice.edits import Edit
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found
from reasoner.statistics import mean_interval

DECISIVE = 0.25  # the share of the score that an item must be worth, to dominate
MOST_TRIALS = 3

_LOOKS_APART = 5  # decisions' turns between two looks at what is legal
_OFTEN = 0.25  # of the looks at which an item must be legal, for its neglect to mean something
_NEAR = 0.1  # an item that missed by less than this share of the value is as good as what was chosen
_FEW = 3  # an item is essential if at most so many kinds can do what it does, as for founding cities


class Tally(NamedTuple):
    """One game, by item."""

    score: float
    chosen: Counter[Term]
    legal: dict[Term, float]  # the share of the looks at which it was
    misses: dict[Term, float]


def tally(setup: MatchSetup, items: dict[Term, int], level: int, seed: int) -> Tally:
    """Play a game, and count the use of some actions, which are given with their numbers."""
    legal, misses, looks = Counter[int](), dict[Term, float](), 0
    phrases = {term.phrase: term for term in items}
    with closing(setup.game.start(level, seed, setup.turns, setup.settings)) as match:
        players = seat(match, seed, setup.me, None if isinstance(setup.opponent, str) else setup.opponent)
        for step, decisions in enumerate(turns(players)):
            if step % _LOOKS_APART == 0 or len(players) == 1:
                looks += 1
                legal.update({kind for actor in match.actors() for kind in match.options(actor).types.tolist()})
            for decision in (one for one in decisions if one.value > 0):
                for other in decision.alternatives:
                    if (term := phrases.get(other.action)) and not other.reason and other.value < decision.value:
                        misses[term] = min(misses.get(term, 1.0), 1 - other.value / decision.value)
        taken = Counter(kind for _, action in match.history for kind in match.types_of(action))
        chosen = Counter({term: taken[number] for term, number in items.items()})
        return Tally(match.score, chosen, {term: legal[at] / max(looks, 1) for term, at in items.items()}, misses)


class UsageStudy:
    """Games of the default player, and paired games that tell what an item is worth."""

    def __init__(
        self, runner: Runner, critic: Critic, setup: MatchSetup, levels: Sequence[int], games: int, has_rivals: bool
    ) -> None:
        self.runner, self.critic, self.setup, self.has_rivals = runner, critic, setup, has_rivals
        self.starts = list(zip(cycle(levels), range(games)))
        actions = ((at, one) for at, one in enumerate(setup.game.domain.actions) if not one.is_group)
        self.items = {one.term: at for at, one in actions if critic.item_of(one.term)}
        self.tallies = self._play("playing", setup) if self.items else []
        self.trials: list[Trial] = []

    def usage(self) -> list[Usage]:
        """Return the use of each item that was ever legal, the most used first."""
        rows = [
            Usage(
                self.critic.item_of(term),
                str(term),
                sum(one.legal[term] > 0 or one.chosen[term] > 0 for one in self.tallies),
                sum(one.chosen[term] > 0 for one in self.tallies),
                self._times(term),
                mean_interval([one.chosen[term] for one in self.tallies]),
                min((one.misses[term] for one in self.tallies if term in one.misses), default=None),
            )
            for term in self.items
        ]
        return sorted((row for row in rows if row.games_legal), key=lambda row: -row.times_chosen)

    def findings(self, known: Sequence[Finding]) -> list[Finding]:
        """Return the findings from the rules with what play adds to them, and then those from play alone."""
        rows = {row.subject: row for row in reversed(self.usage())}
        terms = {self.critic.item_of(term): term for term in sorted(self.items, key=self._times)}
        findings = []
        for one in known:
            if one.kind == "dominant" and one.subject in terms and len(self.trials) < MOST_TRIALS:
                one = self._tried(one, terms[one.subject], self._strategies(terms[one.subject])) or one
            elif one.kind == "never-chosen" and one.subject in rows:
                one = replace(one, evidence=self._use(rows[one.subject]))
            findings.append(one)
        if self.has_rivals and not self.trials and (favourite := self._favourite()) and self._is_missed(favourite):
            suspect = Finding("dominant", favourite.argument, "Much of the score depends on it.")
            if (proved := self._tried(suspect, favourite, [""])) and _is_decisive(self.trials[-1]):
                source = self.critic.defined(favourite.argument)
                findings.append(replace(proved, file=source.file, line=source.line) if source else proved)
        return [*findings, *self._neglected(rows), *self._never_legal()]

    def _times(self, term: Term) -> int:
        return sum(one.chosen[term] for one in self.tallies)

    def _use(self, row: Usage) -> str:
        chosen = row.games_chosen or "none"
        text = f"It was legal in {row.games_legal} of {len(self.tallies)} games, and chosen in {chosen}"
        miss = (
            ""
            if row.miss is None or row.games_chosen
            else f"; at best it was worth {row.miss:.1%} less than the choice"
        )
        return f"{text}{miss}."

    def _neglected(self, rows: dict[str, Usage]) -> Iterator[Finding]:
        chances = {term: fmean(one.legal[term] for one in self.tallies) for term in self.items}
        costly = {action.term for action in self.setup.game.domain.actions if action.costs}
        episode = None
        for term in sorted(self.items, key=lambda term: -chances[term]):
            name = self.critic.item_of(term)
            if term in costly and chances[term] >= _OFTEN and not (row := rows[name]).times_chosen:
                if row.miss is not None and row.miss < _NEAR:
                    continue
                text = f'the player never chose "{term.phrase}"'
                finding = found("never-chosen", name, text, self.critic.defined(name))
                episode = episode or self._kept(self.setup, 0)
                yield replace(finding, evidence=self._use(row), episode=episode)

    def _never_legal(self) -> Iterator[Finding]:
        """Yield the verbs of a game for one that were never legal. Against rivals, late items seldom are."""
        legal = {
            term.predicate for term in self.items if any(one.legal[term] or one.chosen[term] for one in self.tallies)
        }
        for verb, term in {term.predicate: term for term in self.items}.items():
            if verb not in legal and not self.has_rivals:
                text = f"it was not legal at any turn of {len(self.tallies)} games, though other play may allow it"
                yield found("never-chosen", verb, text, self.critic.defined(self.critic.item_of(term)))

    def _favourite(self) -> Term | None:
        """Return the item on which most was spent, among those that the game can be played without."""
        actions = self.setup.game.domain.actions
        needs = (need.terms for one in actions for need in one.preconditions if not need.negated)
        essential = {term.argument for terms in needs if len(terms) <= _FEW for term in terms}
        spent = {one.term: self._times(one.term) * sum(cost for _, cost in one.costs) for one in actions}
        others = [term for term in self.items if spent[term] and term.argument not in essential]
        return max(others, key=spent.__getitem__, default=None)

    def _is_missed(self, item: Term) -> bool:
        """Tell whether two games without an item lose enough of the score to make a whole trial worth its time."""
        without = self._play(f"trying without {item.argument}", self._edited([Edit("forbid", (item,))]), games=2)
        score, other = (fmean(one.score for one in tallies[:2]) for tallies in (self.tallies, without))
        return score - other >= DECISIVE / 2 * abs(score)

    def _tried(self, finding: Finding, item: Term, strategies: Sequence[str]) -> Finding | None:
        """Add what paired games show under the first strategy that the game understands. An empty one is plain play."""
        for strategy in strategies:
            with suppress(InputError):  # a game need not understand a strategy
                urged = [] if strategy == item.phrase else self._edits(strategy)
                side = self._edited([*urged, *self._edits(strategy and item.phrase)])
                other = self._edited([*urged, Edit("forbid", (item,))])
                using = self._play(f"playing with {item.argument}", side) if strategy else self.tallies
                without = self._play(f"playing without {item.argument}", other)
                gain = mean_interval([a.score - b.score for a, b in zip(using, without, strict=True)])
                trial = Trial(item.argument, strategy, len(using), fmean(one.score for one in without), gain)
                self.trials.append(trial)
                told = f'Told to "{strategy}", the' if strategy else "The"
                figures = f"{gain:+.1f} with it, over {trial.score_without:.1f} with it forbidden"
                evidence = f"{told} player scores {figures} ({trial.games} paired games, 95% interval)."
                evidence += " So these games do not bear it out." * (not gain.low > 0)
                best = max(range(len(using)), key=lambda at: using[at].score - without[at].score)
                is_reported = finding.file or _is_decisive(trial)
                return replace(finding, evidence=evidence, episode=self._kept(side, best) if is_reported else None)
        return None

    def _is_armed(self, item: Term) -> bool:
        """Tell whether an item is of a kind that can attack."""
        attacks = (one for one in self.setup.game.domain.actions if one.term.predicate == "attack")
        return any(
            term.argument == item.argument for one in attacks for need in one.preconditions for term in need.terms
        )

    def _strategies(self, item: Term) -> list[str]:
        """Return what to tell a player that would not show an item's worth by itself."""
        return ["attack the enemy", ""] if self._is_armed(item) else [""] if self._times(item) else [item.phrase, ""]

    def _edits(self, sentence: str) -> list[Edit]:
        store = self.runner.loader.store(self.runner.ref)
        return (
            [edit for one in read_instruction(sentence, store, store.trial) for edit in one.edits] if sentence else []
        )

    def _edited(self, edits: Sequence[Edit]) -> MatchSetup:
        assert self.setup.me.knowledge
        model, _, standing = self.setup.me.knowledge
        knowledge = Knowledge(model, self.runner.loader.store(self.runner.ref).trial(edits), (*standing, *edits))
        return self.setup._replace(me=self.setup.me._replace(knowledge=knowledge))

    def _kept(self, setup: MatchSetup, game: int) -> int:
        """Play one of the games again with its traces, store it, and return its number."""
        return self.runner.keep(setup, setup.play(*self.starts[game]).packed()).id

    def _play(self, stage: str, setup: MatchSetup, games: int | None = None) -> list[Tally]:
        return self.runner.map(stage, tally, [(setup, self.items, level, seed) for level, seed in self.starts[:games]])


def _is_decisive(trial: Trial) -> bool:
    return trial.gain.low > 0 and trial.gain.estimate >= DECISIVE * abs(trial.score_without + trial.gain.estimate)
