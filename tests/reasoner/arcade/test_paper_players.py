import pytest

SEARCHERS = ["one-step", "n-step", "mcts", "ga", "rhea"]


@pytest.mark.parametrize("player", SEARCHERS)
def test_a_win_one_step_away_is_taken_and_a_loss_is_not(write_game, play, player):
    game = write_game(level="wwwww\nwtADw\nwwwww", replace={"A > seeker": "A > bearer"})
    episode, decisions = play(game, player)
    assert episode.outcome == "win"
    assert decisions[-1].value > 1e5


def test_n_steps_see_exactly_n_steps_ahead(write_game, play):
    game = write_game(level="wwwwwww\nwA.kD.w\nwwwwwww")
    assert play(game, "n-step", depth=2, turns=1)[1][0].value == 0
    episode, decisions = play(game, "n-step", depth=3, turns=1)
    assert (decisions[0].action, decisions[0].value) == ("press RIGHT", 1e6)
    assert episode.stats["calls"] == 3 * 5**3


@pytest.mark.parametrize("player", ["mcts", "rhea"])
def test_a_macro_action_repeats_its_action(play, player):
    actions = [decision.action for decision in play("chase", player, turns=40, depth=3, macro=5)[1]]
    assert all(len(set(actions[start : start + 5])) == 1 for start in range(0, 40, 5))
    assert len(set(actions)) > 1


@pytest.mark.parametrize("player", [*SEARCHERS, "astar", "ehc"])
@pytest.mark.parametrize("calls", [1, 35])
def test_a_budget_of_calls_is_kept(play, player, calls):
    episode, _ = play("butterflies", player, turns=60, budget_calls=calls)
    assert episode.stats["overruns"] == 0
    assert 0 < episode.stats["calls"] <= calls * episode.steps


@pytest.mark.parametrize("player", ["astar", "ehc"])
def test_goal_oriented_players_walk_to_what_mcts_cannot_see_and_revisit(write_game, play, player):
    rows = ["w" * 44, "wD...A" + "." * 36 + "kw", "w" + "." * 42 + "w", "w" * 44]
    game = write_game(level="\n".join(rows), replace={"stype=bearer": "stype=bearer scoreChange=1"})
    episode, decisions = play(game, player, turns=400, budget_calls=200)
    assert episode.outcome == "win"
    goals = [decision.notes[0] for decision in decisions if decision.notes[0].startswith("follows")]
    assert [goals[0], goals[-1]] == ["follows a path to door at (1, 1)"] * 2
    assert "follows a path to key at (42, 1)" in goals
    assert play(game, "mcts", turns=400, budget_calls=200)[0].outcome != "win"


@pytest.mark.parametrize("search", ["mcts", "rhea"])
def test_with_the_lattice_as_evaluator_a_search_fetches_a_key_beyond_its_horizon(agent, write_game, play, search):
    game = write_game(level="\n".join(["w" * 34, "wD...A" + "." * 26 + "kw", "w" + "." * 32 + "w", "w" * 34]))
    assert play(game, search, turns=120, budget_calls=300)[0].outcome != "win"
    assert play(game, f"lattice-{search}", turns=120, budget_calls=300)[0].outcome == "win"
    agent.tell(game, "never press left")
    assert "press LEFT" not in {one.action for one in play(game, f"lattice-{search}", turns=60, budget_calls=5)[1]}
