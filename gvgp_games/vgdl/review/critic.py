"""The critic of VGDL games: dead rules, sprites that never appear, endless score, and levels that cannot be won."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, permutations

import numpy as np
from numpy.typing import NDArray

from gvgp_games.vgdl.analysis import behaviour, makes, target
from gvgp_games.vgdl.description import EOS, TIME, Dialect, Interaction, Termination
from gvgp_games.vgdl.game import VgdlGame
from gvgp_games.vgdl.ontology import Behaviour
from gvgp_games.vgdl.review.losses import cause_of_loss, losing_termination
from gvgp_games.vgdl.review.reasons import at, why_absent, why_endless, why_idle, words
from gvgp_games.vgdl.review.relaxation import SHOVES, TURNS, Relaxation, creates, deed, needed, removes
from kb.errors import InputError
from reasoner.domain import Source, Term
from reasoner.game import Knowledge
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found

_DRAWING_LOTS = (
    *(Behaviour.RANDOM_MISSILE, Behaviour.ERRATIC_MISSILE, Behaviour.RANDOM_BOMBER, Behaviour.RANDOM_SPAWNER),
    *(Behaviour.WANDERER, Behaviour.CHASER, Behaviour.SIGHT_CHASER, Behaviour.PATH_CHASER, Behaviour.PURSUER),
    *(Behaviour.WALKER, Behaviour.JUMPER),
)
_BY_LOT = ("flipDirection", "transformToRandomChild", "windGust", "slipForward")
_MOVES = (*TURNS, *SHOVES, "shieldFrom", "nothing")


class VgdlCritic(Critic):
    game: VgdlGame

    def __init__(self, game: VgdlGame, knowledge: Knowledge) -> None:
        super().__init__(game, knowledge)
        self.rules = game.description
        self._relaxations: dict[int, Relaxation] = {}

    def relaxed(self, level: int) -> Relaxation:
        if level not in self._relaxations:
            start = self.game.new_state(level).sprites()
            layout = self.game.layouts[level]
            first = next(fact.source.line for fact in self.game.rules.facts if fact.source.file == layout.file.name)
            self._relaxations[level] = Relaxation(self.rules, layout, start, first)
        return self._relaxations[level]

    def findings(self) -> Iterator[Finding]:
        """Yield what holds of all the levels together. Nothing is said unless all of them can be simulated."""
        if not (levels := self._all_levels()):
            return
        fired = [self.rules.interactions[at] for at in sorted(set().union(*(one.fired for one in levels)))]
        stocks = {one.parameters.get(key) for one in self.rules.interactions for key in ("resource", "heldResource")}
        stocks |= {name for one in self.rules.sprites.values() for name in one.parameters.get("ammo", ())}
        for name, sprite in self.rules.sprites.items():
            if name in stocks:  # such a line may be there only to give a resource its limit
                continue
            if sprite.line and sprite.is_leaf and not any(one.exists(name) for one in levels):
                why = why_absent(levels[0], name)
                yield found("unreachable", name, f"it appears in no level: {why.text}", why)
            elif sprite.line and sprite.is_leaf and self._is_ignored(name):
                text = "no interaction, termination or other sprite refers to it"
                yield found("useless", name, text, at(self.rules, sprite.line, ""))
        yield from self._dead_interactions(levels, fired)
        for ending in self.rules.terminations:
            if not any(one.can_end(ending) for one in levels) and not self._is_death(ending):
                why, source = why_endless(levels[0], ending), at(self.rules, ending.line, "")
                blamed = (
                    name for name, one in self.rules.sprites.items() if (source.file, one.line) == (why.file, why.line)
                )
                yield found(
                    "dead-rule", ending.condition, f"it never ends a game: {why.text}", source, next(blamed, "")
                )
        yield from self._endless_scores(fired)
        yield from self._scoring_circles(fired)

    def notes(self) -> Iterator[str]:
        """Yield that the avatar cannot die. Many games have a termination for that all the same, by habit."""
        levels = self._all_levels()
        for ending in filter(self._is_death, self.rules.terminations if levels else ()):
            if not any(one.can_end(ending) for one in levels):
                yield f"Nothing can kill the avatar, so {self.rules.file.name}:{ending.line} never ends a game."

    def _all_levels(self) -> list[Relaxation]:
        try:
            return [self.relaxed(level) for level in self.game.levels] if self._is_simulated() else []
        except InputError:
            return []

    def _is_simulated(self) -> bool:
        """Tell whether we simulate all of the game. Lines that the original engine does not read are no part of it."""
        return all(one.kind == "lines of" for one in self.rules.unsimulated)

    def _is_death(self, ending: Termination) -> bool:
        """Tell whether a termination loses the game when the avatar is gone, and no rule even speaks of killing it."""
        if ending.condition != "SpriteCounter" or ending.parameters["win"]:
            return False
        kinds = set(self._of(ending.counted[0]))
        killers = (rule for rule in self.rules.interactions if not deed(rule).startswith(("transform", "teleport")))
        victims = {kind for rule in killers for some in removes(rule) for name in some for kind in self._of(name)}
        return any(self.rules.sprites[kind].is_avatar for kind in kinds) and not kinds & victims

    def obstacle(self, level: int) -> Source | None:
        wins = [ending for ending in self.rules.terminations if ending.parameters["win"]]
        if not self._is_simulated():
            return None
        if not wins and (unread := next(iter(self.rules.unsimulated), None)):
            return at(self.rules, unread.line, f"{unread.reason}, before any win=True")
        if not wins:
            return at(self.rules, next((one.line for one in self.rules.terminations), 1), "no termination has win=True")
        relaxed = self.relaxed(level)
        if any(map(relaxed.can_end, wins)):
            return None
        first, *others = (why_endless(relaxed, ending) for ending in wins)
        return Source("rule", "; ".join(one.text for one in (first, *others)), first.file, first.line)

    def has_chance(self, level: int) -> bool:
        """Tell whether a level can have a sprite, or fire a rule, that draws lots."""
        relaxed = self.relaxed(level)
        for sprite in (sprite for name, sprite in self.rules.sprites.items() if relaxed.exists(name)):
            given = sprite.parameters
            if behaviour(sprite) in _DRAWING_LOTS or 0 < given.get("spreadprob", given.get("prob", 1)) < 1:
                return True
        return any(self._draws_lots(relaxed, self.rules.interactions[number]) for number in relaxed.fired)

    def identity_hints(self, level: int) -> NDArray[np.int64] | None:
        from gvgp_games.vgdl.review.identity import hints  # this imports the engine

        if self.rules.dialect is Dialect.RC_RL or self.rules.unsimulated or self.has_chance(level):
            return None
        return hints(self.relaxed(level))

    def item_of(self, action: Term) -> str:
        return ""

    def dead_end(self, level: int, steps: int) -> Source:
        for ending in self.rules.terminations:
            if ending.condition == "Timeout" and (limit := ending.parameters["limit"]) <= steps + 1:
                return at(self.rules, ending.line, f"within the time limit of {limit} ticks")
        if not steps:
            state = self.game.new_state(level)
            state.advance(state.actions[0])
            if state.outcome == "loss" and (fatal := losing_termination(state)):
                return at(self.rules, fatal.line, f"as {cause_of_loss(state)} in the first tick")
        return self.relaxed(level).row(0, "")

    def subgoals(self, level: int, seed: int, solution: Sequence[str]) -> list[str]:
        """Return the contacts that changed the score, the avatar or what there is of a kind that the win needs."""
        state, match = self.game.new_state(level, seed), self.game.start(level, seed, None, {})
        wins = [ending for ending in self.rules.terminations if ending.parameters["win"]]
        counted = {
            kind for one in wins for name in one.counted if name in self.rules.sprites for kind in self._of(name)
        }
        steps: list[tuple[int, str]] = []
        for line in solution:
            state.advance(f"ACTION_{match.domain.actions[match.parse(line).type].term.argument}")
            for first, second, _, _ in state.events():
                rules = [one for one in self._between(first, second) if deed(one) not in _MOVES]
                is_mine = self.rules.sprites[first].is_avatar or self.rules.sprites[second].is_avatar
                if any(is_mine or one.parameters["scoreChange"] or counted & {first, second} for one in rules):
                    pair = sorted((first, second), key=lambda name: (not self.rules.sprites[name].is_avatar, name))
                    steps.append((state.tick, " touches ".join(pair)))
        times, last = Counter(text for _, text in set(steps)), {text: tick for tick, text in steps}
        return [
            f"{text} at tick {last[text]}" if times[text] == 1 else f"{text} {times[text]} times, by tick {last[text]}"
            for text in sorted(last, key=last.__getitem__)
        ]

    def _of(self, name: str) -> tuple[str, ...]:
        return () if name in (EOS, TIME) else self.rules.family(name)

    def _between(self, first: str, second: str) -> list[Interaction]:
        return [
            one for one in self.rules.interactions if first in self._of(one.first) and second in self._of(one.second)
        ]

    def _draws_lots(self, relaxed: Relaxation, rule: Interaction) -> bool:
        if deed(rule) == "teleportToExit" and rule.second not in (EOS, TIME):
            exits = {name for gate in relaxed.present(rule.second) if (name := target(self.rules.sprites[gate]))}
            return any(name in relaxed.made or relaxed.placed[name].sum() > 1 for name in exits)
        return deed(rule) in _BY_LOT or 0 < rule.parameters["prob"] < 1

    def _is_ignored(self, name: str) -> bool:
        """Tell whether a type does nothing in the game, though it is more than a background."""
        rules, sprite = self.rules, self.rules.sprites[name]
        if sprite.is_avatar or makes(sprite) or sprite.sprite_class == "Immovable" or sprite.parameters.get("hidden"):
            return False
        said = [word for one in rules.interactions for word in (one.first, one.second, *one.parameters.values())]
        said += [word for one in rules.terminations for word in one.counted]
        said += [word for one in rules.sprites.values() for word in (target(one), *one.parameters.get("stype2", ()))]
        said += rules.obstacles
        return not any(isinstance(word, str) and word in rules.sprites and name in rules.family(word) for word in said)

    def _dead_interactions(self, levels: list[Relaxation], fired: list[Interaction]) -> Iterator[Finding]:
        """Yield the lines that never act. A guard that the levels happen not to need, as at the edge, is no fault."""
        for line, pairs in groupby(self.rules.interactions, lambda rule: rule.line):
            rules = list(pairs)
            rule, source = rules[0], at(self.rules, line, "")
            subject = f"{rule.first} {rule.second} {rule.effect}"
            if all(map(self._preempted_by, rules)) and (killer := self._preempted_by(rule)):
                text = f'"{words(*rules)}" never fires, as line {killer.line} has killed {rule.first} by then'
                yield found("dead-rule", subject, text, source)
            elif not any(one in fired for one in rules):
                names = [name for one in rules for name in (one.first, one.second) if name not in (EOS, TIME)]
                absent = [name for name in names if not any(level.present(name) for level in levels)]
                is_guard = rule.second == EOS or (rule.effect in TURNS and not rule.parameters["scoreChange"])
                if absent or not is_guard:
                    # The level that has most of its sprites shows best what is wrong.
                    best = max(levels, key=lambda level: sum(bool(level.present(name)) for name in names))
                    reasons = "; ".join(dict.fromkeys(why_idle(best, one).text for one in rules))
                    text = f'"{words(*rules)}" fires in no level. In {best.level.file.name}, {reasons}'
                    yield found("dead-rule", subject, text, source, absent[0] if absent else "")
            elif len(rules) == 1 and (stop := self._held_off_by(levels, rule)):
                text = f'walking into {rule.first} never fires "{words(rule)}", as line {stop.line} steps back first'
                yield found("dead-rule", subject, text, source)

    def _held_off_by(self, levels: list[Relaxation], rule: Interaction) -> Interaction | None:
        """Return the step back that comes before a rule in every level where something else might make it fire."""
        stops = [one.held_off_by(rule) for one in levels if self.rules.interactions.index(rule) in one.fired]
        return stops[0] if all(stops) else None

    def _preempted_by(self, rule: Interaction) -> Interaction | None:
        """Return an earlier rule of the same pair that always kills the first sprite. An avatar outlasts its death."""
        rules = self.rules
        is_sure = rules.dialect is Dialect.GVGAI and all(one.effect != "shieldFrom" for one in rules.interactions)
        if not is_sure or rule.second == TIME or rule.effect in ("wallBounce", "wallReverse"):
            return None
        if any(rules.sprites[kind].is_avatar for kind in self._of(rule.first)):
            return None
        earlier = (one for one in rules.interactions if (one.first, one.second) == (rule.first, rule.second))
        return next((one for one in earlier if one.line < rule.line and one.effect in ("killSprite", "killBoth")), None)

    def _endless_scores(self, fired: list[Interaction]) -> Iterator[Finding]:
        """Yield the rules that pay the avatar for a contact after which both sprites are as they were."""
        for rule in fired:
            pays, firsts, seconds = rule.parameters["scoreChange"], self._of(rule.first), self._of(rule.second)
            is_mine = any(self.rules.sprites[kind].is_avatar for kind in (*firsts, *seconds))
            if pays <= 0 or not is_mine or rule.second == TIME or deed(rule) not in (*_MOVES, "spawn") or needed(rule):
                continue
            both = [one for a in firsts for b in seconds for one in (*self._between(a, b), *self._between(b, a))]
            if not any(any(removes(one)) or (one is not rule and creates(self.rules, one)) for one in both):
                text = f'"{words(rule)}" pays {pays:g} and uses nothing up, so it scores again at every contact'
                yield found(
                    "dominant", f"{rule.first} {rule.second} {rule.effect}", text, at(self.rules, rule.line, "")
                )

    def _scoring_circles(self, fired: list[Interaction]) -> Iterator[Finding]:
        """Yield the pairs of rules by which the avatar turns a sprite into another and back, with a profit."""
        mine = [one for one in fired if one.effect == "transformTo" and not one.parameters["killSecond"]]
        mine = [one for one in mine if any(self.rules.sprites[kind].is_avatar for kind in self._of(one.second))]
        for there, back in permutations(mine, 2):
            pays, repays = there.parameters["scoreChange"], back.parameters["scoreChange"]
            is_circle = all(a.parameters["stype"] in self._of(b.first) for a, b in ((there, back), (back, there)))
            if is_circle and pays + repays > 0 and pays >= repays:
                text = (
                    f'"{words(there)}" and line {back.line} undo each other, and pay {pays + repays:g} each time round'
                )
                subject = f"{there.first} {there.second} {there.effect}"
                yield found("dominant", subject, text, at(self.rules, there.line, ""))
