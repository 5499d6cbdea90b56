"""`review` on small games whose faults are known."""

import json
from pathlib import Path

import pytest

from goalwright import InputError
from gvgp_games.rts.family import BUNDLED as RTS

RULES = """BasicGame
    SpriteSet
        exit > Door
        gem > Resource limit=5
        lava > Immovable
        crate > Passive
        avatar > MovingAvatar
    InteractionSet
        avatar wall > stepBack
        gem avatar > collectResource
        exit avatar > killIfOtherHasMore resource=gem limit=2
        avatar lava > killSprite
        crate avatar > bounceForward
        crate wall crate > undoAll
    TerminationSet
        SpriteCounter stype=exit win=True
        SpriteCounter stype=avatar win=False
    LevelMapping
        E > exit
        g > gem
        L > lava
        c > crate
"""
OPEN = "wAggE.Lcw"


def write(folder, *rows, rules=RULES, name="cave"):
    """Write a game whose levels are corridors."""
    for number, row in enumerate(rows):
        Path(folder, f"{name}_lvl{number}.txt").write_text(
            "\n".join(["w" * len(row), row.replace(".", " "), "w" * len(row)])
        )
    Path(folder, f"{name}.txt").write_text(rules)
    return Path(folder, f"{name}.txt")


def test_each_level_gets_the_verdict_that_can_be_proved(agent, tmp_path):
    game = write(tmp_path, OPEN, "wAggwEw", "wAggLEw", "wAgEwgw", "wAggEwcw", "wAgEccgw")
    levels = agent.review(game, games=0, workers=1).levels
    assert [one.verdict for one in levels[:5]] == ["winnable", "unwinnable", "unwinnable", "unwinnable", "winnable"]
    assert (levels[1].file, levels[1].line) == ("cave_lvl1.txt", 2) and "can never meet" in levels[1].reason
    assert (levels[3].line, levels[3].reason.endswith("needs 2 of gem, and only 1 can be had")) == (11, True)
    assert levels[5].verdict == "unwinnable" and "states" in levels[5].reason  # one crate cannot push another
    assert levels[0].subgoals == ["avatar touches gem 2 times, by tick 2", "avatar touches exit at tick 3"]
    (file := tmp_path / "solution").write_text("\n".join(levels[0].solution))
    assert len(levels[0].solution) == 3 and agent.replay(game, file)[-1]["outcome"] == "win"


def test_a_shield_is_a_way_through(agent, tmp_path):
    rules = RULES.replace("avatar lava >", "avatar gem > shieldFrom stype=lava ftype=killSprite\n        avatar lava >")
    rules = (
        rules.replace("        gem avatar > collectResource\n", "").replace("limit=2", "limit=0")
        + "        b > lava gem\n"
    )
    assert agent.review(write(tmp_path, "wAbEw", rules=rules), games=0, workers=1).levels[0].verdict == "winnable"


@pytest.mark.parametrize(
    ("old", "new", "kind", "subject", "line"),
    [
        ("limit=5", "limit=1", "dead-rule", "exit avatar killIfOtherHasMore", 11),
        ("limit=5", "limit=1", "unreachable", "level 0", 4),
        ("wall > stepBack", "wall > stepBack scoreChange=1", "dominant", "avatar wall stepBack", 9),
        ("L > lava", "L > wall", "unreachable", "lava", 5),
        (
            "crate avatar > b",
            "crate avatar > killSprite\n        crate avatar > b",
            "dead-rule",
            "crate avatar bounceForward",
            14,
        ),
    ],
)
def test_a_fault_is_found_with_its_line(agent, tmp_path, old, new, kind, subject, line):
    findings = agent.review(write(tmp_path, "wLAggEc.w", rules=RULES.replace(old, new)), games=0, workers=1).findings
    assert (kind, subject, line) in [(one.kind, one.subject, one.line) for one in findings]


def test_the_command_compares_reports_and_fails(cli, tmp_path):
    write(tmp_path, "wLAggEc.w")
    write(tmp_path, "wLAggEc.w", rules=RULES.replace("limit=2", "limit=3"), name="<b>hard")
    assert "Nothing was found" in cli("review cave.txt --games 2 --workers 1 --fail-on unwinnable,dead-rule").stdout
    line = "review <b>hard.txt --against cave.txt --games 0 --workers 1 --json --report r.html --fail-on unwinnable"
    changes = json.loads(cli(line, status=1).stdout)["changes"]
    assert changes["rules"] == [{"subject": "exit avatar killIfOtherHasMore", "text": "limit 2 to 3"}]
    assert changes["levels"] == [{"subject": "level 0", "text": "now unwinnable"}]
    page = (tmp_path / "r.html").read_text()
    assert "limit 2 to 3" in page and "<b>" not in page and str(tmp_path) not in page
    assert "no earlier edition" in cli("review cave.txt --against", status=2).stderr
    assert "is not one of" in cli("review cave.txt --fail-on boring", status=2).stderr
    cli("review cave.txt --games 0 --report cave_lvl0.txt", status=2)


def test_games_of_two_families_do_not_compare(agent):
    with pytest.raises(InputError, match="does not compare"):
        agent.review("zelda", against="tag", games=0)


def test_a_loss_names_its_cause_and_compare_has_a_row_for_each_level(agent, tmp_path):
    game = write(tmp_path, "wLALEw", "wLALEw")
    comparison = agent.compare(game, ["legal"], seeds=[0], levels=[0, 1], workers=1, by_level=True)
    assert [row[0] for row in comparison.table().rows] == ["cave.txt, level 0", "cave.txt, level 1"]
    assert "count of avatar came to 0 (cave.txt:17), as avatar touched lava" in str(comparison[0])


def test_a_planning_problem_is_solved(agent):
    (level,) = agent.review("couriers", levels=[0], workers=1).levels
    assert level.verdict == "winnable" and level.solution


def test_an_overpowered_soldier_is_found_and_tried_in_paired_games(agent, tmp_path):
    text = RTS.read_text()
    (file := tmp_path / "war.rts").write_text(text.replace("damage = 6\n", "damage = 900\n", 1))
    review = agent.review(file, games=2, levels=[2], turns=4000, workers=1, effort=0.1)
    first, line = review.findings[0], text[: text.index("damage = 6\n")].count("\n") + 1
    assert (first.kind, first.subject, first.line) == ("dominant", "footman", line)
    assert "2 paired games" in first.evidence and agent.why(first.episode)
    assert [trial.subject for trial in review.trials] == ["footman"] and review.usage[0].times_chosen


def test_a_missile_s_pause_is_no_dead_end(agent, tmp_path):
    """A new missile stands still for a tick, in which nothing that a player sees changes."""
    rules = """BasicGame
    SpriteSet
        gun > Immovable
        shot > Missile orientation=RIGHT
        exit > Door
    InteractionSet
        avatar wall > stepBack
        gun TIME > transformTo stype=shot timer=3
        exit shot > killSprite
    TerminationSet
        SpriteCounter stype=exit win=True
    LevelMapping
        E > exit
        g > gun
"""
    assert agent.review(write(tmp_path, "wAwg..Ew", rules=rules), games=0, workers=1).levels[0].verdict == "winnable"


@pytest.mark.parametrize(("row", "verdict"), [("wAc.Ew", "unknown"), ("wcA.Ew", "unwinnable")])
def test_a_crate_against_a_wall_is_stuck_in_a_game_of_chance_too(agent, tmp_path, row, verdict):
    rules = RULES.replace("exit avatar > killIfOtherHasMore resource=gem limit=2", "crate exit > killSprite")
    rules = rules.replace("lava > Immovable", "lava > RandomNPC").replace("stype=exit", "stype=crate")
    rules = rules.replace("avatar wall >", "lava wall > stepBack\n        avatar wall >")
    game = write(tmp_path, row + "Lw", rules=rules)
    assert agent.review(game, games=0, workers=1).levels[0].verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("        gem avatar", "        avatar exit > stepBack\n        gem avatar", 10, "runs first"),
        ("    LevelMapping", "        Timeout limit=1\n    LevelMapping", 18, "time limit of 1"),
    ],
)
def test_an_unwinnable_level_names_the_rule_at_fault(agent, tmp_path, old, new, line, words):
    (level,) = agent.review(write(tmp_path, OPEN, rules=RULES.replace(old, new)), games=0, workers=1).levels
    assert (level.verdict, level.file, level.line) == ("unwinnable", "cave.txt", line) and words in level.reason


def test_a_solution_loses_its_waits_and_detours(tmp_path):
    from gvgp_games.vgdl.game import load
    from reasoner.review.shortening import shortened

    match = load(write(tmp_path, "w.AggEw")).start(0, 0, None, {})
    left, right = map(match.arena.actions.index, ("ACTION_LEFT", "ACTION_RIGHT"))
    assert shortened(match, [0, left, right, 0, right, right, left, right, right], 5) == [right] * 3
    assert shortened(match, [right], 5) is None


def test_solutions_are_written_for_replay(cli, tmp_path):
    write(tmp_path, OPEN)
    assert "no such folder" in cli("review cave.txt --solutions out", status=2).stderr
    cli("review cave.txt --games 0 --workers 1 --solutions .")
    assert '"outcome":"win"' in cli("replay cave.txt --actions solution0.txt").stdout.splitlines()[-1]


@pytest.mark.parametrize(("water", "verdict"), [(2, "winnable"), (12, "unwinnable")])
def test_a_strategy_map_gets_a_verdict(agent, tmp_path, water, verdict):
    (file := tmp_path / "war.rts").write_text(RTS.read_text().partition("# The scripted players")[0])
    rows = "\n".join(["....." + "~" * water + "....."] * 5)
    sides = f"[player 1]\nwall = 0 0\ncatapult = 3 2\n[player 2]\nwall = {water + 6} 2\n"
    (tmp_path / "war_lvl0.map").write_text(f"{sides}[terrain]\n{rows}\n")
    (level,) = agent.review(file, games=2, turns=2000, settings={"opponent": "legal"}, workers=1).levels
    assert level.verdict == verdict
    if level.solution:
        (tmp_path / "orders").write_text("\n".join(level.solution))
        assert agent.replay(file, tmp_path / "orders", seed=level.seed)[-1]["outcome"] == "win"


SHOP = """from reasoner.simple import SimpleGame, action


class Shop(SimpleGame):
    goal, turns, state = "maximize coins", 3, dict(coins=0)

    @action
    def work(self, s):
        s.coins += 2

    @action(when=lambda s: s.coins > 99)
    def retire(self, s):
        s.coins += 50
"""


def test_a_python_game_is_compared_by_its_code_and_has_no_verdict_on_a_score(agent, tmp_path):
    (old := tmp_path / "old.py").write_text(SHOP)
    (new := tmp_path / "new.py").write_text(SHOP.replace("+= 2", "+= 3  # a raise"))
    review = agent.review(new, against=old, games=2, workers=1)
    assert list(map(str, review.changes.rules)) == ['work: "s.coins += 2" to "s.coins += 3"']
    assert review.changes.score.estimate == 3 and not review.levels and "Only the score counts" in str(review)
    assert [(one.kind, one.subject, one.line) for one in review.findings] == [("never-chosen", "retire", 11)]


@pytest.mark.parametrize(("game", "words"), [("tag", "caught the runner at"), ("couriers", "without meeting the goal")])
def test_a_loss_in_any_family_names_its_cause(agent, game, words):
    episode = agent.play(game, player="legal", turns=None if game == "tag" else 1)
    assert episode.outcome == "loss" and words in episode.stats["cause"]


def test_a_game_whose_terminations_are_never_read_cannot_be_won(agent, shared):
    (level,) = agent.review(shared / "vgdl/games/gridphysics/invest.txt", games=0, levels=[0], workers=1).levels
    assert (level.verdict, level.file, level.line) == ("unwinnable", "invest.txt", 37)


def test_a_step_back_until_flush_walls_a_sprite_in_too(agent, tmp_path):
    rules = RULES.replace("wall > stepBack", "wall > stepBack pixelPerfect=True")
    (level,) = agent.review(write(tmp_path, "wAggwEw", rules=rules), games=0, workers=1).levels
    assert level.verdict == "unwinnable" and "can never meet" in level.reason


def test_a_step_back_before_a_contact_is_found_though_the_avatar_can_be_carried(agent, tmp_path):
    rules = RULES.replace("avatar lava > killSprite", "avatar lava > pullWithIt")
    rules = rules.replace("        gem avatar", "        avatar gem > stepBack\n        gem avatar")
    findings = agent.review(write(tmp_path, "wLAggEc.w", rules=rules), games=0, workers=1).findings
    assert ("dead-rule", "gem avatar collectResource", 11) in [(one.kind, one.subject, one.line) for one in findings]


def test_an_agent_says_once_what_is_not_simulated(agent, tmp_path, caplog):
    game = write(tmp_path, OPEN, rules=RULES.replace("gem > Resource", "gem > Resource lmit=3"))
    for _ in range(2):
        agent.play(game, "legal", turns=2, settings={"slips": "tolerate"})
    assert caplog.text.count("Note: cave.txt:4") == 1
