"""The critic of VGDL games: dead rules, sprites that never appear, endless score, and levels that cannot be won."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from gvgp_games.vgdl.analysis import behaviour, makes, target
from gvgp_games.vgdl.description import EOS, TIME, Dialect, Interaction
from gvgp_games.vgdl.game import VgdlGame
from gvgp_games.vgdl.ontology import Behaviour
from gvgp_games.vgdl.review.reasons import at, why_absent, why_endless, why_idle, words
from gvgp_games.vgdl.review.relaxation import SHOVES, TURNS, Relaxation, creates, deed, needed, removes
from kb.errors import InputError
from reasoner.domain import Source
from reasoner.game import Knowledge
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found

# What the forward model's observations show in full. Others draw lots, or keep state such as a velocity.
_PLAIN = (
    *(Behaviour.PLAIN, Behaviour.FLICKER, Behaviour.SPAWNER, Behaviour.SPREADER),
    *(Behaviour.MOVING_AVATAR, Behaviour.FLAK_AVATAR, Behaviour.ORIENTED_AVATAR, Behaviour.ONGOING_AVATAR),
    *(Behaviour.MISSILE_AVATAR, Behaviour.TURNING_AVATAR),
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
            self._relaxations[level] = Relaxation(self.rules, self.game.layouts[level], start)
        return self._relaxations[level]

    def findings(self) -> Iterator[Finding]:
        """Yield what holds of all the levels together. Nothing is said unless all of them can be simulated."""
        try:
            levels = [self.relaxed(level) for level in self.game.levels]
        except InputError:
            return
        if not levels or self.rules.unsimulated:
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
        yield from self._dead_interactions(levels[0], fired)
        for ending in self.rules.terminations:
            if not any(one.can_end(ending) for one in levels):
                text = f"it never ends a game: {why_endless(levels[0], ending).text}"
                yield found("dead-rule", ending.condition, text, at(self.rules, ending.line, ""))
        yield from self._endless_scores(fired)

    def obstacle(self, level: int) -> Source | None:
        wins = [ending for ending in self.rules.terminations if ending.parameters["win"]]
        if self.rules.unsimulated:
            return None
        if not wins:
            return at(self.rules, next((one.line for one in self.rules.terminations), 1), "no termination has win=True")
        relaxed = self.relaxed(level)
        if any(map(relaxed.can_end, wins)):
            return None
        first, *others = (why_endless(relaxed, ending) for ending in wins)
        return Source("rule", "; ".join(one.text for one in (first, *others)), first.file, first.line)

    def can_exhaust(self, level: int) -> bool:
        rules, relaxed = self.rules, self.relaxed(level)
        waits = any(one.condition == "Timeout" and one.parameters["win"] for one in rules.terminations)
        if self.game.hidden or rules.dialect is Dialect.RC_RL or rules.unsimulated or waits:
            return False
        for sprite in (sprite for name, sprite in rules.sprites.items() if relaxed.exists(name)):
            given = sprite.parameters
            odds = given.get("spreadprob", given.get("prob", 1))
            if behaviour(sprite) not in _PLAIN or given["physicstype"] != "GRID" or 0 < odds < 1:
                return False
        return all(self._is_plain(relaxed, rules.interactions[number]) for number in relaxed.fired)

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

    def _is_plain(self, relaxed: Relaxation, rule: Interaction) -> bool:
        """Tell whether a rule draws no lots, and changes nothing that the forward model does not show."""
        effect, sprites = deed(rule), self.rules.sprites
        if effect in _BY_LOT or 0 < rule.parameters["prob"] < 1 or "Speed" in effect:
            return False
        if effect == "teleportToExit":
            exits = {name for gate in relaxed.present(rule.second) if (name := target(sprites[gate]))}
            return all(name not in relaxed.made and relaxed.placed[name].sum() <= 1 for name in exits)
        holder = rule.second if effect.startswith("collect") else rule.first if effect == "changeResource" else None
        if holder and not all(sprites[kind].is_avatar for kind in self._of(holder) if relaxed.exists(kind)):
            return False
        if rule.parameters.get("forceOrientation") and not all(sprites[k].is_avatar for k in self._of(rule.first)):
            return False
        if effect in ("killIfFrontal", "killIfNotFrontal", "killIfSlow", "killIfFast", "attractGaze", "align"):
            return False  # they read orientations, which the model shows only where they bear on moving or shooting
        return effect not in SHOVES or all(
            sprites[kind].parameters["cooldown"] <= 1 for kind in relaxed.present(rule.first)
        )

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

    def _dead_interactions(self, first: Relaxation, fired: list[Interaction]) -> Iterator[Finding]:
        """Yield the lines that never act. A guard that the levels happen not to need, as at the edge, is no fault."""
        for line, pairs in groupby(self.rules.interactions, lambda rule: rule.line):
            rules = list(pairs)
            rule, source = rules[0], at(self.rules, line, "")
            subject = f"{rule.first} {rule.second} {rule.effect}"
            if all(map(self._preempted_by, rules)) and (killer := self._preempted_by(rule)):
                text = f'"{words(rule)}" never fires, as line {killer.line} has killed {rule.first} by then'
                yield found("dead-rule", subject, text, source)
            elif not any(one in fired for one in rules):
                is_guard = rule.second == EOS or (rule.effect in TURNS and not rule.parameters["scoreChange"])
                if not (is_guard and all(first.present(name) for name in (rule.first, rule.second) if name != EOS)):
                    text = f'"{words(rule)}" fires in no level. In the first, {why_idle(first, rule).text}'
                    yield found("dead-rule", subject, text, source)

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
            if pays <= 0 or not is_mine or rule.second == TIME or deed(rule) not in _MOVES or needed(rule):
                continue
            both = [one for a in firsts for b in seconds for one in (*self._between(a, b), *self._between(b, a))]
            if not any(any(removes(one)) or creates(self.rules, one) for one in both):
                text = f'"{words(rule)}" pays {pays:g} and uses nothing up, so it scores again at every contact'
                yield found(
                    "dominant", f"{rule.first} {rule.second} {rule.effect}", text, at(self.rules, rule.line, "")
                )
