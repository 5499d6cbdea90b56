"""Branches, live play, values and stories, in a short game of each family. Nothing here depends on good play."""

import shlex
from itertools import pairwise

from goalwright import InputError
from goalwright.debugging import notes
from goalwright.debugging.rerun import Rerun
from goalwright.forcing import is_forced


def play(agent, case):
    episode = agent.play(case.game, seed=3, turns=case.turns, settings=case.settings)
    decisions = agent.why(episode.id)
    return episode, decisions, next(one for one in decisions[len(decisions) // 3 :] if one.turn)


def an_edit(decisions, turn):
    """Return an edit that the decisions from a turn on cannot all survive, and a test of whether one does."""
    later = [one for one in decisions if one.turn >= turn]
    if goal := next((one.goals[0] for one in later if len(one.goals) > 1), None):
        return ["disable", goal], lambda decision: goal in decision.goals
    return ["forbid", later[0].action], lambda decision: decision.action == later[0].action


def test_forcing_what_was_chosen_changes_nothing_and_another_action_is_taken(learned, case):
    episode, decisions, made = play(learned, case)
    nth = [one for one in decisions if (one.turn, one.actor) == (made.turn, made.actor)].index(made) + 1
    (same,) = learned.try_action(made.action, episode.id, made.turn, made.actor, nth).seeds
    assert (same.score_before, same.score_after, same.differences) == (episode.score, episode.score, [])

    for made in decisions:
        for other in made.alternatives or ():
            try:
                (tried,) = learned.try_action(other.action, episode.id, made.turn, made.actor).seeds
            except InputError:  # it would have had to go somewhere for that, and saw no gain in it
                continue
            assert tried.score_before == episode.score
            assert is_forced(tried.after) and (tried.after.turn, tried.after.actor) == (made.turn, made.actor)
            assert other.action in tried.after.action != tried.before.action
            return
    assert case.game == "couriers"  # whose planner weighs no alternatives


def test_an_edit_made_live_gives_what_a_branch_promised_and_the_episode_replays(learned, case):
    episode, decisions, made = play(learned, case)
    edit, offends = an_edit(decisions, made.turn)
    (promised,) = learned.what_if(case.game, shlex.join(edit), turn=made.turn).seeds
    assert promised.score_before == episode.score

    live = learned.live(case.game, seed=3, turns=case.turns, settings=case.settings)
    assert live.play(made.turn).turn == made.turn
    learned.goals(case.game).edit(*edit)
    edited = live.finish()
    after = learned.why(edited.id)
    assert edited.score == promised.score_after
    assert [one for one in after if one.turn < made.turn] == [one for one in decisions if one.turn < made.turn]
    assert not any(offends(one) for one in after if one.turn >= made.turn)
    assert edited.stats["interventions"][0].startswith(f"turn {made.turn}: ")

    learned.goals(case.game).undo()
    assert list(learned.boards(edited.id))[-1] == (edited.steps, live.board().painted(live.run.heat.get(live.turn, ())))
    again = Rerun(learned.loader, edited, keeps_notes=True)
    while not again.is_done:
        again.advance()
    assert again.departs_at is None


def test_an_edit_at_the_first_turn_is_one_made_before_the_game(learned, case):
    _, decisions, _ = play(learned, case)
    edit = shlex.join(an_edit(decisions, 0)[0])
    assert learned.what_if(case.game, edit, turn=0).seeds == learned.what_if(case.game, edit).seeds


def test_a_chain_goes_through_goals_that_had_worth(learned, case):
    episode, _, made = play(learned, case)
    made, values = learned.why(episode.id, made.turn)[0], learned.values(made.turn, episode.id)
    assert values.goals.keys() >= set(made.goals)
    assert bool(values.meaning) == (case.game in ("freeciv", "zelda", "tag", "rts", "hive"))
    for goal in (goal for goal in values.goals.values() if goal.shares):
        assert abs(sum(map(abs, goal.shares.values())) - 1) < 0.01
    if values.meaning and len(made.goals) > 1:
        assert values.goals[made.goals[-2]].shares[made.goals[-1]] > 0


def test_a_goal_that_only_allows_an_action_is_told_from_one_that_is_not_wanted(learned):
    learned.goals("freeciv", {"experiments": 0}).tree()
    learned.play("freeciv", turns=6)
    made = learned.why(action="build")[0]
    goals = learned.values(made.turn, actor=made.actor).goals
    assert goals["achieve unit is Settlers"].state == "needed" and goals["achieve unit is Settlers"].worth < 0
    assert goals["maximize tile food"].is_mean and not goals["maximize player cities"].is_mean


def test_a_story_accounts_for_every_decision(learned, case):
    episode, decisions, _ = play(learned, case)
    story = learned.story(episode.id)
    assert [at for phase in story.phases for at in phase.decisions] == list(range(len(decisions)))
    assert all(one.last_turn < later.first_turn for one, later in pairwise(story.phases))
    assert all(one.name != later.name for one, later in pairwise(story.phases))
    for goal in story.goals:
        assert goal.decisions == [at for at, one in enumerate(decisions) if one.goals[:1] == (goal.name,)]
    assert f"It ends in a {episode.outcome}" in str(story)


def test_a_checkpoint_goes_on_as_the_episode_did(learned, monkeypatch):
    monkeypatch.setattr(notes, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    learned.goals("freeciv", {"experiments": 0}).tree()
    episode = learned.play("freeciv", seed=1, turns=30)
    rerun = Rerun(learned.loader, episode, keeps_notes=True)
    while not rerun.is_done:
        rerun.advance()
    for turn in (22, 9, 22):
        way = rerun.at(turn)
        try:
            raise AssertionError(f"it played turn {next(way)} again")
        except StopIteration as reached:
            run = reached.value
        while not run.is_over:
            run.step()
        assert run.decisions == rerun.decisions
