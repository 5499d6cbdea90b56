import gymnasium
import pytest

from gvgp_games.vgdl.policy import LatticePolicy
from kb.errors import InputError

ID = "gvgp_games.vgdl.gym:VGDL-v0"


@pytest.mark.parametrize("game", ["zelda", "sokoban"])
def test_the_expert_wins_episode_after_episode_though_its_advice_is_not_always_taken(game):
    env = gymnasium.make(ID, game=game)
    expert = LatticePolicy(env, budget_calls=500)
    for seed in range(2):
        (grid, info), over, steps = env.reset(seed=seed), False, 0
        while not over:
            advice, steps = expert(grid), steps + 1
            grid, _, over, _, info = env.step(0 if steps % 7 == 0 else advice)
        assert info["won"]
        assert expert.decisions[0].goals[-1] == "achieve game is won"


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_it_plays_each_game_of_a_vector_by_an_edited_lattice(agent, mode):
    agent.goals("zelda").forbid("press DOWN")
    envs = gymnasium.make_vec(ID, 2, mode, game="zelda")
    down = gymnasium.make(ID, game="zelda").unwrapped.actions.index("ACTION_DOWN")
    expert = LatticePolicy(envs, agent.goals("zelda").lattice, budget_calls=100)
    grids, _ = envs.reset(seed=1)
    for _ in range(20):
        grids, *_ = envs.step(actions := expert(grids))
        assert down not in actions


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="budget_call"):
        LatticePolicy(gymnasium.make(ID, game="zelda"), budget_call=5)


def test_another_environment_is_refused():
    with pytest.raises(TypeError, match=r"VGDL-v0.*CartPole"):
        LatticePolicy(gymnasium.make("CartPole-v1"))
