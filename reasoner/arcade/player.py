"""The lattice player: the goal lattice ranks targets and threats, and the explorer searches by that ranking."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from reasoner.arcade.agenda import Ranking, Tables
from reasoner.arcade.baselines import ArcadePlayer
from reasoner.arcade.charter import Charter, charter_of
from reasoner.arcade.deliberation import Deliberation
from reasoner.arcade.dives import new_dives
from reasoner.arcade.evidence import new_evidence
from reasoner.arcade.explorer import Mind
from reasoner.arcade.induction import Induction
from reasoner.arcade.pilot import Pilot, Step
from reasoner.arcade.probes import look
from reasoner.arcade.reaction import Reaction
from reasoner.arcade.regression import Levels
from reasoner.arcade.senses import NOWHERE, follow, new_senses
from reasoner.arcade.terrain import new_terrain
from reasoner.arcade.tree import ANCHOR, DEEPEST, DOOMED, FIRST_KEPT, RECENT, new_tree
from reasoner.arcade.vocabulary import LOST, ME, TOUCHES, WON, Cast
from reasoner.domain import Influence, Term
from reasoner.search.model import PRESENT
from reasoner.search.spatial import NO_KIND
from reasoner.trace import Alternative, Decision

STATE_MEMORY = 128 << 20  # bytes for the states that the search keeps
MOST_SLOTS = 16_384


class LatticePlayer(ArcadePlayer):
    """With the rules hidden it goes on inducing as it plays, and acts on what it finds without storing it."""

    def prepare(self, seed: int) -> None:
        assert self.knowledge
        arena, self.lattice = self.arena, self.knowledge.lattice
        self.uses_lattice = self.settings["lattice"]
        hidden = self.settings.get("rules") == "hidden"
        self.slots = FIRST_KEPT + RECENT + min(max(STATE_MEMORY // max(arena.state_bytes, 4096), 8), MOST_SLOTS)
        families = self.knowledge.model.memory.get("families", {})
        categories = dict(zip(arena.kinds, arena.categories, strict=True))
        self.levels = Levels(Cast(categories, families, arena.resources), arena.kinds)
        model, senses = self.game.forward_model(self.slots), new_senses(arena, hidden)
        follow(model, senses, PRESENT, ANCHOR, np.zeros(0, np.int32), 0)
        self.start = senses.levels.copy()
        self.inducing = hidden and self.uses_lattice
        self.stored = {_claim(way) for way in self.knowledge.model.influences if way.effect in self.lattice.by_term}
        self.induced: Sequence[Influence] = ()
        self._induced_at, self._stale, self._findings = 0, False, (0, 0)
        self._chains: dict[tuple[Term, Term], tuple[str, ...]] = {}
        self.tables = self._tabulate()
        evidence = new_evidence(arena, len(self.start), self.inducing)
        tree, dives = new_tree(self.slots, seed), new_dives(arena, DEEPEST)
        mind = Mind(senses, new_terrain(arena), self.tables.agenda, evidence, tree, dives)
        self.pilot = Pilot(model, mind, self.budget, self.rng)
        self.deliberation, self.reaction = Deliberation(self.pilot, arena.last_step), Reaction(self.pilot)
        self._brief_pilot()
        if self.inducing:
            self.induce()

    def decide(self) -> tuple[int, Decision]:
        model, turn = self.game.forward_model(self.slots), self.match.turn
        if model is not self.pilot.model:  # the engine has moved its slots, and what the search kept in them is gone
            self.deliberation.rethink()
            self.pilot.model = model
        if self.deliberation.can_rethink:
            self._review(turn)
        look(model, self.pilot.mind, PRESENT, False)
        verdict = self.pilot.mind.agenda.verdict[0].copy()
        self.pilot.restlessness.notice(self.pilot.mind, turn)
        step = self.deliberation.step(turn, int(self.pilot.mind.senses.sight[0]["key"])) or self.reaction.step(turn)
        return step.action, self._trace(step, verdict)

    def induce(self) -> list[Influence]:
        """Return the influences that this episode's simulations support."""
        mind = self.pilot.mind
        keys = zip(self.presses[1:], self.arena.directions[1:], strict=True)
        trigger = next((press for press, direction in keys if direction == (0, 0)), self.presses[0])
        key = self.match.domain.actions[trigger.type].term.argument
        return Induction(mind.evidence, mind.terrain, self.levels, key).influences()

    def stats(self) -> dict[str, Any]:
        return super().stats() | {"solved": self.deliberation.solved, "induced": len(self.induced)}

    def _review(self, turn: int) -> None:
        """Bring the agenda up to date with the policies in force and the evidence, one piece of work a step."""
        if self._stale or (self.uses_lattice and self.lattice.policies and self._has_new_weights(turn)):
            self.tables, self._stale = self._tabulate(), False
            self.deliberation.rethink()
            self.pilot.mind = self.pilot.mind._replace(agenda=self.tables.agenda)
            self.pilot.restlessness.forget()
            self._brief_pilot()
        elif self.inducing and turn > self._induced_at + 2:
            evidence = self.pilot.mind.evidence
            findings = int(evidence.pairs["worked"].clip(0, 2).sum()), int(np.count_nonzero(evidence.totals))
            if findings != self._findings or turn > 1.5 * self._induced_at + 20:
                fresh = [influence for influence in self.induce() if _claim(influence) not in self.stored]
                self._stale = not {*map(_claim, fresh)} <= {*map(_claim, self.induced)}
                self._findings, self._induced_at = findings, turn
                self.induced = fresh if self._stale else self.induced

    def _has_new_weights(self, turn: int) -> bool:
        now, then = self.lattice.weights(turn), self.charter.weights
        return any(abs(now.get(term, 1) - then.get(term, 1)) > 0.1 * then.get(term, 1) for term in now | then)

    def _tabulate(self) -> Tables:
        self.charter = charter_of(self.lattice, self.match.turn, self.induced) if self.uses_lattice else Charter()
        ranking = Ranking(self.charter, self.levels, self.start)
        return Tables(ranking, len(self.arena.kinds), self.arena.width * self.arena.height)

    def _brief_pilot(self) -> None:
        """Hand the pilot the parts of the charter that are not in the agenda."""
        pilot, passage = self.pilot, self.pilot.mind.terrain.passage
        pilot.ambition, pilot.fear = self.charter.weight(WON), self.charter.weight(LOST)
        pilot.restlessness.content = self.tables.wins_by_waiting
        passage["removable"][self.tables.removable] = True
        for term in self.charter.forbidden:
            if (term.entity, term.predicate) == (ME, TOUCHES):
                passage["forbidden"][self.levels.named(term.argument)] = True
        keys = [self.match.domain.actions[press.type].term for press in self.presses]
        allowed = sum(1 << number for number, key in enumerate(keys) if key not in self.charter.forbidden)
        pilot.mind.tree.search["allowed"] = allowed or 1

    def _trace(self, step: Step, verdict: np.record) -> Decision:
        """Return a step's trace: the goal of the target that pulled hardest, or of the threat that overruled it."""
        pursuit = step.pursuit if step.prospects else int(verdict["pursuit"])
        goals, notes = self._goals(pursuit, step.wins), [step.note]
        if pursuit >= 0 and self.tables.causes[pursuit] not in self.lattice.by_term:
            notes.append(f"heads for {self.tables.causes[pursuit]}, whose use was induced in this episode")
        if pursuit < 0 and verdict["lure"] != NOWHERE:
            notes.append("explores, for want of progress")
        others = [self._alternative(step, key, goals) for key in range(len(step.prospects)) if key != step.action]
        numbers = [("contacts still needed to win", verdict["remaining"])] * bool(len(self.tables.agenda.services))
        numbers += [("worth of what is held", verdict["held"]), ("pull of the targets", verdict["pull"])]
        if step.risks is not None:
            samples, deaths, *_ = step.risks[step.action].item()
            numbers += [("seeds sampled for risk", samples), ("of which lost", deaths)]
            if step.cautious:
                goals = self._threat_goals(step) or goals
                notes.append("a better prospect was passed over for its risk")
        return Decision(
            self.match.turn,
            self.actor,
            self.phrases[step.action],
            goals,
            tuple(sorted(others, key=lambda other: -other.value)),
            _finite(step.prospects[step.action]) if step.prospects else 0.0,
            tuple((label, float(figure)) for label, figure in numbers),
            tuple(notes),
        )

    def _alternative(self, step: Step, action: int, goals: tuple[str, ...]) -> Alternative:
        value, reason = step.prospects[action], ""
        if not self.pilot.mind.tree.search[0]["allowed"] >> action & 1:
            reason = "it is forbidden"
        elif step.risks is not None and step.risks[action]["deaths"]:
            samples, deaths, _, threat = step.risks[action].item()
            touching = f", touching {self.arena.kinds[threat]}," if threat != NO_KIND else ""
            reason = f"it lost or broke a prohibition{touching} under {deaths} of {samples} seeds"
        elif value == -math.inf or step.fatal >> action & 1:
            reason = "it loses or breaks a prohibition"
        elif math.isnan(value):
            reason = "it was not tried, or leads to a state reached another way"
        elif value < DOOMED / 2:
            reason = "no line after it was found to survive"
        return Alternative(self.phrases[action], goals[0] if goals and not reason else "", _finite(value), reason)

    def _goals(self, pursuit: int, wins: bool) -> tuple[str, ...]:
        if pursuit >= 0 and (chain := self._chain(self.tables.causes[pursuit], WON)):
            return chain
        return self._chain(WON, WON) if wins or pursuit >= 0 or self.tables.wins_by_waiting else ()

    def _threat_goals(self, step: Step) -> tuple[str, ...]:
        """Return the chain of the goal that prevents the contact which the sampled losses ended in most often."""
        assert step.risks is not None
        threat = int(step.risks["threat"][step.risks["deaths"].argmax()])
        for term, direction in self.charter.directions.items():
            if direction < 0 and term.predicate == TOUCHES and threat in self.levels.named(term.argument):
                return self._chain(term, LOST)
        return self._chain(LOST, LOST)

    def _chain(self, term: Term, top: Term) -> tuple[str, ...]:
        """Return the names from an active goal up to `top` if active goals lead there, or else to any top goal."""
        if (term, top) not in self._chains:
            active = self.lattice.chains if self.uses_lattice else {}
            way = self.lattice.way_up(term, top) if term in active else ()
            is_active = way and all(self.lattice.by_name[name].term in active for name in way)
            self._chains[term, top] = way if is_active else active.get(term, ())
        return self._chains[term, top]


def _claim(influence: Influence) -> object:
    """Return what an influence says, without its evidence or size."""
    return influence.cause, influence.effect, influence.sign, influence.kind, influence.conditions


def _finite(value: float) -> float:
    return float(value) if math.isfinite(value) else DOOMED
