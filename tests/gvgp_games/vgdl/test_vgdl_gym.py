"""The Gymnasium environments."""

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
env_checker = pytest.importorskip("gymnasium.utils.env_checker")

ID = "gvgp_games.vgdl.gym:VGDL-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", ["zelda", "lander"])
def test_the_environment_passes_the_checker(game):
    env_checker.check_env(gymnasium.make(ID, game=game, render_mode="rgb_array").unwrapped)


def test_the_vector_environment_plays_as_single_ones_do_and_starts_again():
    count, rng = 3, np.random.default_rng(0)
    together, apart = (gymnasium.make_vec(ID, count, mode, game="frogs") for mode in ("vector_entry_point", "sync"))
    first, _ = together.reset(seed=5)
    assert np.array_equal(first, apart.reset(seed=5)[0])
    ended = np.zeros(count, bool)
    while not ended.any():
        actions = rng.integers(together.single_action_space.n, size=count)
        ours, theirs = together.step(actions), apart.step(actions)
        assert all(np.array_equal(*pair) for pair in zip(ours[:4], theirs[:4], strict=True))
        assert ours[0] in together.observation_space
        ended = ours[2]
    grids, rewards, again, _, _ = together.step(actions)
    assert np.array_equal(grids[ended], first[ended])
    assert not rewards[ended].any()
    assert not again[ended].any()


@pytest.mark.parametrize("action", [-1, 99])
def test_an_action_outside_the_space_is_refused(action):
    single, vector = gymnasium.make(ID, game="zelda").unwrapped, gymnasium.make_vec(ID, 2, game="zelda")
    with pytest.raises(ValueError, match="from 0 to 5"):
        single.step(action)
    with pytest.raises(ValueError, match="from 0 to 5"):
        vector.step([0, action])
