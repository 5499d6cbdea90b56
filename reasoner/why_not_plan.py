"""Why a step is not in a plan: the precondition that fails, the edit that bars it, or the cost of going that way."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from reasoner.game import Knowledge, Match
from reasoner.players.planning import Planning
from reasoner.search.planning.tables import State
from reasoner.settings import Settings
from reasoner.trace import Decision
from reasoner.why_not import Refusal, Replay

MOST_TRIED = 4  # steps that are planned on from, where the question could mean several
SHARE_OF_EFFORT = 0.25


def why_not_step(
    replay: Replay,
    knowledge: Knowledge,
    settings: Settings,
    decisions: Sequence[Decision],
    asked: str,
    turn: int | None,
) -> Refusal:
    """Answer at a turn or, over the whole plan, at the turn where the step would have done best."""
    made = {decision.turn: decision for decision in decisions}
    answers: list[Refusal] = []
    chances: list[tuple[Refusal, State]] = []  # where it could have been taken, with the state that it leads to
    unmet_counts: list[int] = []
    for match in replay():
        if not match.turn:
            player = Planning(match, knowledge, settings, np.random.default_rng(0))
            task, limits, state = player.task, player.constraints, player.states[0]
        elif match.history and match.history[-1][0] == match.turn - 1:
            state = task.after(state, match.history[-1][1].target) or state
        if match.outcome is not None or turn not in (None, match.turn):
            continue
        operators, unmet = player.game.look_up(asked)
        answer = Refusal(match.turn, _actor(match), asked.strip(), "illegal", "")
        names = {
            task.operator_name(each): each
            for each in np.intersect1d(operators, player.game.task.applicable(player.game.now))
        }
        if match.turn in made and made[match.turn].action in names:
            return replace(answer, action=made[match.turn].action, verdict="chosen", reason=made[match.turn].purpose)
        for name, operator in names.items():
            after = task.after(state, int(operator))
            if limits.usable[operator] and after and after.truth[limits.always]:
                chances.append((replace(answer, action=name, verdict="outranked"), after))
                continue
            tested = [each for each in limits.guards if after or each in task.operators.needs.row(operator)]
            broken = (
                f'it would break the wish "{limits.guards[each]}"'
                for each in tested
                if not (after or state).truth[each]
            )
            answers.append(
                replace(
                    answer, verdict="forbidden", reason=limits.reason(operator) or next(broken, "a wish forbids it")
                )
            )
            unmet_counts.append(-1)
        if not names:
            if not unmet and len(operators):  # the question could mean several steps, so answer for the nearest
                needs, now = player.game.task.operators.needs, player.game.now
                lacking = np.bincount(needs.owners(), ~now.truth[needs.items].astype(bool), task.size)
                nearest = task.operator_name(int(operators[lacking[operators].argmin()]))
                answer, unmet = replace(answer, action=nearest), player.game.look_up(nearest)[1]
            cause = f"it needs {' and '.join(unmet)}" if unmet else "no such step can ever have all its preconditions"
            never = ". It was legal at no turn of the plan" * (turn is None)
            answers.append(replace(answer, reason=f"it was illegal, as {cause}{never}"))
            unmet_counts.append(len(unmet))
    if not chances:
        return (
            answers[int(np.argmin(unmet_counts))]
            if answers
            else Refusal(0, "", asked, "not due", "the goal held already")
        )
    tried = [chances[place] for place in np.unique(np.linspace(0, len(chances) - 1, MOST_TRIED).astype(int))]
    played = float(state.values[task.metric]) if match.outcome == "win" else None
    found = [_weighed(player, answer, after, played) for answer, after in tried]
    best = min(found, key=lambda answer: (answer.margin is None, answer.margin))
    among = f". That is the best of {len(tried)} tried, of the {len(chances)} chances to take it" * (len(chances) > 1)
    return replace(best, reason=best.reason + among)


def _weighed(player: Planning, answer: Refusal, after: State, played: float | None) -> Refusal:
    result = player.search(after, SHARE_OF_EFFORT)
    if result.verdict != "solved":
        return replace(answer, reason=f"there is no plan after it: {player.failure(result)}")
    cost = float([after, *player.task.states(after, result.plan)][-1].values[player.task.metric])
    reason = f"the best plan found that takes it costs {cost:g}"
    if played is None:
        return replace(answer, reason=reason)
    lost = "" if cost > played else "; a tie" if cost == played else "; the first search did not find that one"
    return replace(answer, reason=f"{reason}, against {played:g} for the plan played{lost}", margin=cost - played)


def _actor(match: Match) -> str:
    return match.name(match.actors()[0])
