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
def test_lattice_wins_and_traces_each_action_from_its_largest_part_to_a_top_goal(agent, level, opponent):
    episode = agent.play("rts", level=level, seed=5, settings={"opponent": opponent})
    assert (episode.player, episode.outcome) == ("lattice", "win")
    lattice = agent.goals("rts").lattice
    links = {(link.child, link.parent) for link in lattice.links if link.kind != "conflict"}
    for decision in agent.archive.decisions(episode.id):
        goals = [lattice.by_name[name] for name in decision.goals]
        assert set(pairwise(goal.term for goal in goals)) <= links and goals[-1].term in lattice.tops
        is_step = decision.action.startswith("move") and "step gather" in decision.notes[0]
        assert is_step or any(decision.action.startswith(means.cause.phrase) for means in goals[0].means)
        parts = {name: worth for name, worth in decision.numbers if name in lattice.by_name}
        assert max(parts, key=parts.get) in decision.goals
        assert sum(parts.values()) / dict(decision.numbers).get("divided by turns", 1) == pytest.approx(decision.value)
        assert not decision.action.startswith("attack") or re.match(
            "plan: (campaign|defence) against", decision.notes[0]
        )


def test_lattice_is_the_reflective_player_and_rational_plays_too(agent):
    lattice, reflective, rational = (
        decisions(agent, player=name, turns=2500) for name in ("lattice", "reflective", "rational")
    )
    assert lattice == reflective != rational and all(one.goals for one in rational)
    assert rational[0].action.startswith("build town hall")


def test_the_game_gives_no_advice_but_instruction_that_can_be_undone_for_good(agent, school):
    goals = agent.goals("rts")
    assert {each.source.kind for each in goals.store.model.influences} == {"rule", "demonstration"}
    (told,) = [change for change in goals.log() if "opposition" in change.sentence]
    assert told.sentence.startswith("rts.goals: ") and "minimize enemy strength" in goals.lattice.by_name
    goals.undo(told.id)
    agent.learn("rts", watch=sorted((school / "shown").iterdir()))
    assert "minimize enemy strength" not in goals.lattice.by_name and len(goals.log()) == 5


def test_why_not_tells_an_illegal_purchase_from_an_attack_that_waits_for_its_force(agent):
    played = decisions(agent, level=2, turns=5000, settings={"margin": 20})
    first = next(one for one in played if one.action == "train footman")
    assert "train knight" in "".join(first.notes)
    (knight,) = agent.why_not("train knight", turn=first.turn, actor=first.actor)
    assert knight.verdict == "illegal" and 'count of stable at least 1", from "build stable"' in knight.reason
    (attack, *_) = agent.why_not("attack", actor="footman")
    assert "was still gathering" in attack.reason


def test_why_not_of_one_target_gives_that_target_s_margin_and_counts_no_other(agent):
    attacks = [one for one in decisions(agent, level=3, turns=9000) if one.action.startswith("attack")]
    made = next(one for one in attacks if one.alternatives[1:])
    other = made.alternatives[1]
    (answer,) = agent.why_not(other.action, turn=made.turn, actor=made.actor)
    assert answer.margin == made.value - other.value
    lost = sum(other.action in [each.action for each in one.alternatives] for one in attacks)
    assert [one.times for one in agent.why_not(other.action) if one.verdict == "outranked"] == [lost]


def test_the_rational_player_gathers_what_a_purchase_lacks_and_then_makes_it(agent):
    actions = [one.action for one in decisions(agent, player="rational", level=2, turns=9000)]
    harvested = next(place for place, action in enumerate(actions) if action.startswith("harvest"))
    assert any(action.startswith("build") for action in actions[harvested:])


@pytest.mark.parametrize(
    ("sentence", "check"),
    [
        ("build two towers", lambda done: done("build tower") == 2),
        ("could you put up a few towers?", lambda done: done("build tower") and done("train footman")),
        ("keep 4 workers on wood", lambda done: done("harvest wood") >= 4),
        ("no more than 4 peasants", lambda done: done("train peasant") == 3),
        ("keep 500 gold in reserve", lambda done: done("train footman")),
        ("gather wood first", lambda done: done("harvest wood") >= 5),
        ("don't attack before cycle 12000", lambda done: not done("attack")),
        ("destroy their town hall", lambda done: done("attack enemy town hall") > 2 * done("attack enemy peasant")),
    ],
)
def test_it_follows_wishes(agent, sentence, check):
    agent.tell("rts", sentence)
    episode = agent.play("rts", level=0, turns=6500, settings=KNIGHTS)
    actions = [one.action for one in agent.archive.decisions(episode.id)]
    assert check(lambda start: sum(action.startswith(start) for action in actions))
    assert all(verdict["met"] for verdict in episode.stats["wishes"])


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
        (("disable", "maximize player count of barracks"), None, "footman"),
        (("top", "maximize player gold"), "peasant", "barracks"),
        (
            ("balance", "maximize player gold", "maximize player count of footman", "0.9"),
            "archer",
            "footman",
        ),
        (("tell", "prefer count of archer to count of footman by a factor of 1000 where gold"), "archer", "footman"),
        (("tell", "prefer count of archer to count of footman by a factor of 1000 where threat"), "footman", "archer"),
    ],
)
def test_it_obeys_edits(agent, edit, wanted, unwanted):
    agent.goals("rts").tell(edit[1]) if edit[0] == "tell" else agent.goals("rts").edit(*edit)
    things = made(agent)
    assert (wanted in things or not wanted) and unwanted not in things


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


def test_practice_measures_the_yields_in_the_games_won(agent, school):
    def yields():
        return [each.magnitude for each in agent.goals("rts").store.model.influences if each.source.kind != "rule"]

    agent.learn("rts", watch=(shown := sorted((school / "shown").iterdir())))
    before = yields()
    agent.learn("rts", practice=1, watch=shown)
    assert len(agent.goals("rts").store.model.curve) == 1 and yields()[0] != before[0]
