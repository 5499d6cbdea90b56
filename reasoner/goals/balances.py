"""Keeping two shares of one total, such as the tax and the science rate, in the proportion that a policy sets."""

from typing import NamedTuple

import numpy as np

from reasoner.goals.actions import ActionIndex, Candidates, Mask
from reasoner.goals.depths import DepthValues
from reasoner.goals.explanation import Contribution, Explainer, Ranking, Reason
from reasoner.goals.network import Array
from reasoner.goals.state import StateView
from reasoner.model import Policy


class Balance(NamedTuple):
    """A policy on a tradeoff between two of the player's shares."""

    policy: Policy
    moves: Array  # by action type: what it adds to the preferred share, and to the other


class Balances:
    """Any other tradeoff is settled by its goals' weights. Shares can be set outright, so that is a decision."""

    def __init__(self, actions: ActionIndex, state: StateView, explainer: Explainer) -> None:
        self.actions, self.state, self.explainer, self.objective = actions, state, explainer, explainer.objective
        self._balances = []
        for policy in self.objective.share_policies:
            moves = np.zeros((len(actions.types), 2))
            for action, (served, harmed) in enumerate(zip(actions.serves, actions.harms, strict=True)):
                for each in served + harmed:
                    moves[action] += (
                        each.sign
                        * each.magnitude
                        * np.array([each.effect == policy.prefer, each.effect == policy.over])
                    )
            self._balances.append(Balance(policy, moves))

    def _gains(self) -> list[tuple[Balance, float, float, Array]]:
        """Return each balance in force, its first share as wanted and as it is, and what each action mends."""
        found, turn = [], self.state.match.turn
        for balance in self._balances:
            policy = balance.policy
            if self.objective.is_in_force(policy, turn, self.state.mine):
                wanted = policy.factor(turn) / (1 + policy.factor(turn))
                now = np.array([self.state.mine(policy.prefer) or 0.0, self.state.mine(policy.over) or 0.0])
                levels = np.vstack([now, now + balance.moves])
                shares = levels[:, 0] / np.maximum(levels.sum(axis=1), 1e-9)
                errors = np.abs(shares - wanted)
                found.append(
                    (balance, wanted, float(shares[0]), np.round(errors[0] - errors[1:], 9) * balance.moves.all(axis=1))
                )
        return found

    def moving(self, sign: int) -> Mask:
        """Return the actions that would bring the balances nearer (+1), or upset them (-1)."""
        return np.asarray(sign * sum((gains for *_, gains in self._gains()), np.zeros(len(self.actions.types))) > 0)

    def __bool__(self) -> bool:
        return bool(self._balances)

    def rank(self, candidates: Candidates) -> Ranking:
        """Value each candidate by how much nearer it brings a balance, times the worth of the share that it raises."""
        turn, found = self.state.match.turn, self._gains()
        depths = DepthValues(self.objective, self.objective.weights(turn, self.state.mine))
        helped = [max(found, key=lambda each: each[-1][action]) for action in candidates.types]
        raised = [each[0].policy.prefer if each[1] > each[2] else each[0].policy.over for each in helped]
        values = np.array([each[-1][action] for each, action in zip(helped, candidates.types, strict=True)])
        values *= [depths.worth.get(goal, 0.0) for goal in raised]

        def reason(row: int) -> Reason:
            (policy, _), wanted, share, _ = helped[row]
            part = Contribution(raised[row], float(values[row]))
            given = self.explainer.reason([part], depths.contributions, turn, self.state.mine)
            pair = f"{policy.prefer} against {policy.over}"
            return given._replace(
                purpose=f"to keep the balance of {pair}, which is {share:.0%} and should be {wanted:.0%}"
            )

        return Ranking(values, raised.__getitem__, reason)
