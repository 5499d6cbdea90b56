"""The Gymnasium environments."""

from copy import deepcopy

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


def test_seeds_masks_limits_and_pictures_are_as_in_gymnasiums_own_vector():
    options = {"game": "zelda", "max_episode_steps": 9, "render_mode": "rgb_array"}
    together, apart = (gymnasium.make_vec(ID, 2, mode, **options) for mode in ("vector_entry_point", "sync"))
    resets = [{"seed": [1, 2]}, {}, {"seed": [3, None]}, {"options": {"reset_mask": np.array([False, True])}}]
    for reset in resets:
        assert np.array_equal(together.reset(**reset)[0], apart.reset(**deepcopy(reset))[0])
        for _ in range(4 if "options" not in reset else 5):
            ours, theirs = together.step([0, 0]), apart.step([0, 0])
            np.testing.assert_equal(ours, theirs)
    assert ours[3].tolist() == [True, False]
    np.testing.assert_equal(together.render(), apart.render())
    assert not together.step([0, 0])[3].any()
    with pytest.raises(ValueError, match="the only option is reset_mask"):
        together.reset(options={"mask": [True, False]})


def test_info_tells_what_the_avatar_holds(tmp_path):
    rules = "BasicGame\n SpriteSet\n  gem > Resource\n LevelMapping\n  g > gem\n InteractionSet\n"
    (tmp_path / "g.txt").write_text(rules + "  gem avatar > collectResource")
    (tmp_path / "g_lvl0.txt").write_text("Ag")
    single, vector = gymnasium.make(ID, game=tmp_path / "g.txt"), gymnasium.make_vec(ID, 2, game=tmp_path / "g.txt")
    right = vector.actions.index("ACTION_RIGHT")
    assert [single.reset()[1]["resources"], single.step(right)[4]["resources"]] == [{"gem": 0}, {"gem": 1}]
    assert vector.step([0, right])[4]["resources"]["gem"].tolist() == [0, 1]


@pytest.mark.parametrize("action", [-1, 99])
def test_an_action_outside_the_space_is_refused(action):
    single, vector = gymnasium.make(ID, game="zelda").unwrapped, gymnasium.make_vec(ID, 2, game="zelda")
    with pytest.raises(ValueError, match="from 0 to 5"):
        single.step(action)
    with pytest.raises(ValueError, match="from 0 to 5"):
        vector.step([0, action])
