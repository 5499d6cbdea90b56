"""Sharing actors among aims."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reasoner.players.teams import form_teams


@given(st.integers(0, 10**6), st.integers(0, 12), st.integers(1, 5))
def test_teams_are_apart_and_just_strong_enough_and_nobody_is_idle_who_could_form_another(seed, actors, aims):
    rng = np.random.default_rng(seed)
    turns = np.where(rng.random((actors, aims)) < 0.2, np.inf, rng.integers(0, 9, (actors, aims)))
    strengths, wanted = rng.integers(0, 4, (actors, aims)).astype(float), rng.integers(1, 6, aims).astype(float)
    teams = dict(form_teams(turns, strengths, wanted, rng.random(aims) + 0.1, 4.0))
    members = [actor for team in teams.values() for actor in team]
    assert len(members) == len(set(members))
    for aim, team in teams.items():
        assert strengths[team[:-1], aim].sum() < wanted[aim] <= strengths[team, aim].sum()
        assert turns[team, aim].max() < np.inf
    idle = np.delete(strengths * (turns < np.inf), members, axis=0).sum(axis=0)
    assert all(idle[aim] < wanted[aim] for aim in range(aims) if aim not in teams)


def test_of_two_aims_that_need_the_same_actors_the_one_with_more_worth_for_its_time_gets_them():
    def chosen(worths):
        turns = np.array([[2.0, 8.0], [2.0, 8.0]])
        return [aim for aim, _ in form_teams(turns, np.ones((2, 2)), np.full(2, 2.0), np.array(worths), 4.0)]

    assert (chosen([1.0, 1.9]), chosen([1.0, 2.1])) == ([0], [1])
