"""The learned players, driven as a user drives them."""

import json
import re
import shutil
from itertools import pairwise

import pytest

from goalwright import Agent
from gvgp_games.rts.family import BUNDLED
from gvgp_games.rts.game import RtsGame
from reasoner.baselines.cases.acquisition import tasks_of
from reasoner.baselines.cases.kinds import STRATEGIES
from reasoner.baselines.cases.situation import Vocabulary

KNIGHTS = {"opponent": "knights-rush"}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """A folder with a knowledge base that has learned the game, and its demonstrations as files."""
    folder = tmp_path_factory.mktemp("school")
    with Agent(folder / "goalwright.db") as agent:
        agent.learn("rts")
        agent.demonstrations("rts", folder / "shown")
    return folder


@pytest.fixture
def agent(school, tmp_path):
    shutil.copy(school / "goalwright.db", tmp_path)
    with Agent(tmp_path / "goalwright.db") as agent:
        yield agent


def decisions(agent, game="rts", **options):
    episode = agent.play(game, **options)
    return agent.archive.decisions(episode.id)


def made(agent, game="rts", **options):
    """Return what the default player trains and builds early in a game."""
    actions = [one.action for one in decisions(agent, game, level=2, turns=7000, settings=KNIGHTS, **options)]
    return {
        action.partition(" at ")[0].partition(" ")[2] for action in actions if action.startswith(("train", "build"))
    }


def rewritten(school, folder, change):
    """Copy the rules, maps and demonstrations with a change; return the rule file and the demonstrations."""
    for file in [*BUNDLED.parent.iterdir(), *(school / "shown").iterdir()]:
        (folder / file.name).write_text(change(file.read_text()))
    return folder / BUNDLED.name, sorted(folder.glob("*.jsonl"))


def test_the_paper_has_13_tasks():
    assert len(tasks_of(Vocabulary(RtsGame(BUNDLED, {}).domain))) == 13


def test_it_learns_from_five_games_that_the_expert_won(school):
    endings = [json.loads(file.read_text().splitlines()[-1]) for file in (school / "shown").iterdir()]
    assert [ending["outcome"] for ending in endings] == ["win"] * 5


@pytest.mark.parametrize(("level", "opponent"), [(0, "expert"), (3, "footmen-rush"), (4, "archers-rush")])
def test_lattice_wins_and_traces_each_action_through_plan_and_case_to_a_top_goal(agent, level, opponent):
    episode = agent.play("rts", level=level, seed=5, settings={"opponent": opponent})
    assert (episode.player, episode.outcome) == ("lattice", "win") and episode.stats["cases kept"] > 0
    lattice = agent.goals("rts").lattice
    links = {(link.child, link.parent) for link in lattice.links if link.kind == "subgoal"}
    for decision in agent.archive.decisions(episode.id):
        goals = [lattice.by_name[name] for name in decision.goals]
        assert set(pairwise(goal.term for goal in goals)) <= links and goals[-1].term in lattice.tops
        assert any(decision.action.startswith(means.cause.phrase) for means in goals[0].means)
        assert decision.notes[0].startswith("plan: ") and decision.notes[1].startswith("case: ")
        assert any(decision.action.startswith(text) and stage == "running" for text, stage in decision.plan.steps)


def test_it_adapts_the_experts_knights_to_what_can_be_had(agent):
    first = next(one for one in decisions(agent, turns=6000) if one.action == "train footman")
    assert "adapted: train footman in place of train knight" in first.notes
    assert "train knight" in [alternative.action for alternative in first.alternatives]


def test_it_reacts_to_intruders_before_its_own_attack_is_due(agent, tmp_path):
    text = (BUNDLED.parent / "rts_lvl2.map").read_text().replace("peasant = 11 15", "peasant = 11 15\nknight = 5 20")
    (tmp_path / "raid.map").write_text(text.replace("peasant = 52 16", "peasant = 52 16\nfootman = 18 14"))
    agent.learn(tmp_path / "raid.map", watch=[next(iter(agent.demonstrations("rts", tmp_path / "shown")))])
    (attack,) = [one for one in decisions(agent, tmp_path / "raid.map", turns=25) if one.actor.startswith("knight")]
    assert attack.goals[0] == "minimize player threat" and attack.goals[-1] == "prevent player loses"


def test_with_every_name_scrambled_play_is_the_same(agent, school, tmp_path):
    ruleset = RtsGame(BUNDLED, {}).ruleset
    names = sorted([*ruleset.kind_ids, *ruleset.resource_names], key=len, reverse=True)
    pattern = re.compile(rf"\b({'|'.join(names)})\b")
    game, shown = rewritten(school, tmp_path, lambda text: pattern.sub(lambda name: f"x{names.index(name[0])}", text))
    agent.learn(game, watch=shown)
    agent.learn("rts", watch=sorted((school / "shown").iterdir()))
    plain, scrambled = (agent.play(one, level=2, seed=1) for one in ("rts", game))
    assert (scrambled.outcome, scrambled.stats) == ("win", plain.stats)


def test_with_a_rule_changed_lattice_and_play_change_to_match(agent, school, tmp_path):
    assert made(agent) == {"peasant", "barracks", "footman"}
    game, shown = rewritten(school, tmp_path, lambda text: text.replace("damage = 6", "damage = 0"))
    agent.learn(game, watch=shown)
    assert "maximize player count of footman" not in agent.goals(game).lattice.by_name
    assert made(agent, game) == {"peasant", "barracks", "lumber mill", "archer"}


@pytest.mark.parametrize(
    ("goal", "action"),
    [
        ("maximize player count of footman", "train footman"),
        ("maximize player count of peasant", "train peasant"),
        ("maximize player workers on gold", "harvest gold"),
        ("minimize player trees in the way", "harvest wood at (3"),
    ],
)
def test_with_a_goal_disabled_its_actions_stop(agent, goal, action):
    options = {"level": 2, "turns": 4000, "settings": KNIGHTS}
    assert any(one.action.startswith(action) for one in decisions(agent, **options))
    agent.goals("rts").disable(goal)
    after = decisions(agent, **options)
    assert after and not any(one.action.startswith(action) or goal in str(one) for one in after)


@pytest.mark.parametrize(
    ("edit", "wanted", "unwanted"),
    [
        (("priority", "maximize player count of catapult", "20"), "catapult", "footman"),
        (("forbid", "train footman"), "archer", "footman"),
        (("unlink", "maximize player strength", "maximize player count of footman"), "archer", "footman"),
        (("link", "achieve player wins", "maximize player count of tower"), "tower", "archer"),
        (("link", "achieve player wins", "maximize player gold"), "footman", "archer"),
    ],
)
def test_it_obeys_edits(agent, edit, wanted, unwanted):
    agent.goals("rts").edit(*edit)
    things = made(agent)
    assert wanted in things and unwanted not in things


@pytest.mark.parametrize("player", [kind.name for kind in STRATEGIES])
def test_each_strategy_plays_from_its_cases(agent, player):
    played = decisions(agent, player=player, level=0, turns=6000, settings=KNIGHTS)
    assert played and all("expert-against" in one.notes[1] for one in played)
    assert player == "cbr-rl" or {"build", "harvest"} <= {one.action.split()[0] for one in played}


def test_demonstrations_survive_export_and_import_and_a_cut_one_is_said_to_be(cli, school, tmp_path):
    files = sorted((school / "shown").iterdir())
    cli(f"learn rts --watch {' '.join(map(str, files))}")
    cli("demonstrations rts again")
    assert [file.read_bytes() for file in sorted((tmp_path / "again").iterdir())] == [f.read_bytes() for f in files]
    (tmp_path / "cut.jsonl").write_bytes(files[0].read_bytes()[:3000])
    assert re.search(r"cut.jsonl:\d+: the demonstration is cut short", cli("learn rts --watch cut.jsonl").output)
    assert json.loads(cli("play rts --player cbr-tsml --turns 2000 --json").stdout)["stats"]["cases"] == 1


def test_practice_keeps_the_cases_of_games_won(agent, school):
    before = agent.play("rts", turns=25).stats["cases"]
    agent.learn("rts", practice=1, watch=sorted((school / "shown").iterdir()))
    assert agent.play("rts", turns=25).stats["cases"] > before
