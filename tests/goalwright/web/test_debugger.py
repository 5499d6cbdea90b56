"""Values, branches, live play and the story, used in a browser."""

import re
from pathlib import Path
from urllib.parse import urlencode

import pytest

from freeciv_lite.ruleset.installation import server_program

expect = pytest.importorskip("playwright.sync_api").expect

BEES, CLOVER, HONEY = (f"maximize keeper {thing}" for thing in ("bees", "clover", "honey"))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_goals_show_their_worth_and_prohibitions_and_a_goals_course_survives_a_reload(server, page, agent):
    agent.goals("hive").priority(BEES, 1.5)
    agent.tell("hive", "never add clover")
    agent.play("hive", "rational", turns=6)
    page.goto(server.url + "#episodes")
    expect(page.locator(f'[data-worth-of="{BEES}"]')).to_have_text("worth 0.75")
    press(page, "l")
    goals = page.locator("#viewer .node:visible")
    expect(goals.filter(has_text="bees").locator(".worth")).to_have_text("0.75")
    expect(goals.filter(has_text="bees").locator(".share")).to_have_text("100%")
    expect(goals.filter(has_text="clover").locator(".flag")).to_have_text("forbidden")
    goals.filter(has_text="bees").click()
    expect(page).to_have_url(re.compile("pane=lattice&goal="))
    page.reload()
    why = page.get_by_role("region", name="Why")
    expect(why.get_by_role("img", name=re.compile("over time"))).to_have_count(2)
    served = [one for one in agent.why() if BEES in one.goals]
    expect(why).to_contain_text(f"Served by {len(served)} decisions")
    button(why, f"turn {served[2].turn}, keeper 0: add bees").click()
    expect(page.locator("#viewer .transport output")).to_have_text(f"turn {served[2].turn}")


def test_an_alternative_is_tried_kept_once_and_back_returns_to_its_decision(server, page, agent):
    episode = agent.play("hive", "greedy", seed=2, turns=10)
    page.goto(server.url + "#episodes")
    expect(page.get_by_role("img", name="The board")).to_be_visible()
    press(page, ".", ".", "j")
    button(page, "Try add clover").dblclick()
    (promised, *_) = (tried := agent.try_action("add clover", turn=3, seeds=[2, 3, 4])).seeds
    findings = page.get_by_role("region", name="What differs")
    for _ in range(2):
        expect(findings.get_by_role("status")).to_contain_text(f"{tried.score_change:.4g}")
        expect(findings).to_contain_text(tried.certainty)
        expect(findings.locator("td").nth(1)).to_have_text(f"{episode.score:g}")
        expect(findings.locator(".difference").first).to_contain_text(re.compile("turn 3.*add bees.*add clover"))
        page.reload()
    expect(page.get_by_role("img", name="The board with it")).to_be_visible()
    button(page, "Keep as an episode").dblclick()
    expect(page.locator("#viewer .about")).to_contain_text('at turn 3: keeper 0 was made to "add clover"')
    assert [one.score for one in agent.episodes()] == [episode.score, promised.score_after]
    page.go_back()
    page.go_back()
    expect(page.get_by_role("region", name="Why")).to_contain_text("At turn 3, keeper 0 choseadd bees")
    page.get_by_label("Why not this action?").fill("add beez")
    button(page, "Try it").click()
    expect(page.get_by_role("alert")).to_contain_text('did you mean "add bees"')


def test_a_live_game_pauses_at_a_goal_and_follows_a_terminals_edit_in_two_tabs(server, page, agent):
    page.goto(server.url + "#live")
    page.locator("#begin").get_by_label("Player").select_option("greedy")
    page.locator("#begin").get_by_label("Turns").fill("14")
    page.keyboard.press("Enter")
    status = page.locator("#live .about")
    expect(status).to_contain_text("Paused before turn 0")
    press(page, "n")
    expect(status).to_contain_text("Paused before turn 1")

    agent.goals("hive").priority(CLOVER, 50)
    page.get_by_label("a goal is served").fill("clover")
    page.get_by_role("option", name=CLOVER).click()
    button(page, "Run").click()
    expect(status).to_contain_text(f'Paused before turn 2: keeper 0 chose "add clover", which serves "{CLOVER}"')
    expect(status).to_contain_text("from turn 1")
    page.locator("#undo").click()
    expect(status).to_contain_text("from turn 2")
    page.reload()
    button(page, f"Do not pause at {CLOVER}").click()

    other = page.context.browser.new_page()
    other.goto(server.url + "#live")
    other.get_by_label("An edit from the next turn on").fill("never add bees")
    other.keyboard.press("Enter")
    expect(other.locator("#live .about")).to_contain_text("never keeper add bees")
    expect(other.locator("#notice")).to_contain_text("Understood: never take")
    press(other, "Escape", "Escape", "1")  # the message, the field, and then a shortcut counts again
    expect(other.locator("#lattice")).to_be_visible()
    other.close()
    page.get_by_label("Pace").select_option("fast")
    button(page, "Run").click()
    page.get_by_role("button", name="Open it as episode 1").click()
    expect(page.locator("#viewer").get_by_role("img", name="The board")).to_be_visible()
    first, second, *later = (one.action for one in agent.why(1))
    assert (first, second) == ("add bees", "add clover") and later and "add bees" not in later


def test_an_arcade_game_is_played_by_keys_with_advice(server, page, agent):
    page.goto(server.url + "#live?game=zelda")
    page.locator("#begin").get_by_label("Turns").fill("3")
    page.locator("#begin").get_by_label("Settings").fill("budget_calls=300")
    page.keyboard.press("Enter")
    page.get_by_label("I play").check()
    advice = page.get_by_role("region", name="Your move")
    for turn, key in enumerate(["ArrowDown", " "]):
        expect(page.locator("#live .about")).to_contain_text(f"Paused before turn {turn}")
        expect(advice).to_contain_text("The agent would press")
        press(page, key)
    expect(page.locator("#live .about")).to_contain_text("Paused before turn 2")
    advised = advice.locator(".advised .spring").inner_text()
    press(page, "n")
    expect(page.locator("#live .about")).to_contain_text("Open it as episode 1")
    assert agent.actions(1).splitlines() == ["press DOWN", "press USE", advised]


def test_a_phase_of_the_story_leads_to_its_decisions_and_back(server, page, agent):
    agent.play("hive", "greedy")
    phase = agent.story().phases[-1]
    page.goto(server.url + "#episodes")
    page.get_by_role("tab", name="Story").click()
    page.locator(".story").get_by_role("button", name=f"turns {phase.first_turn}–{phase.last_turn}").click()
    expect(page.locator("#viewer .decisions")).to_contain_text(f"{phase.count} of {len(agent.why())} decisions")
    expect(page.locator("#viewer .transport output")).to_have_text(f"turn {phase.first_turn}")
    page.go_back()
    expect(page.locator(".story")).to_be_visible()


def test_play_can_be_pressed_while_the_last_episode_s_boards_load(server, page, slow, agent):
    agent.play("hive", "greedy", turns=4)
    page.goto(server.url + "#query")
    slow.hold("boards")
    page.get_by_role("link", name="Episodes").click()
    slow.await_held("boards")
    slow.let_pass("boards")
    page.locator("#play").get_by_label("Turns").fill("9")
    button(page, "Play").dblclick()
    expect(page.get_by_role("slider", name="Turn")).to_have_attribute("max", "9")
    slow.release("boards")
    expect(page.get_by_role("slider", name="Turn")).to_have_attribute("max", "9")
    assert [one.steps for one in agent.episodes()] == [4, 9]


def test_a_game_without_a_board_opens_on_its_goals_and_an_idle_turn_shows_the_last_decision(server, page, agent):
    dice = str(Path(__file__).parents[3] / "examples" / "games" / "dice.py")
    agent.play(dice, settings={"steps": 1000})
    turns = [one.turn for one in agent.why()]
    last = next(turn for turn in turns if turn + 1 not in turns)
    page.goto(f"{server.url}#episodes?{urlencode({'game': dice})}")
    expect(page.get_by_role("tab", name="Board")).to_be_hidden()
    page.get_by_role("slider", name="Turn").fill(str(last + 1))
    expect(page.locator("#viewer .node.lit").first).to_be_visible()
    page.get_by_role("button", name=f"The last was at turn {last}").click()
    expect(page.locator("#viewer .transport output")).to_have_text(f"turn {last}")


@pytest.mark.skipif(not server_program(), reason="needs Freeciv's server: apt-get install freeciv-server")
def test_an_episode_on_the_real_server_has_boards_worths_and_a_story_but_no_branch(server, page, agent, tmp_path):
    agent.learn("freeciv", settings={"experiments": 0})
    page.goto(server.url + "#episodes?game=freeciv")
    page.locator("#play").get_by_label("Turns").fill("4")
    page.locator("#play").get_by_label("Settings").fill(f"engine=server saves={tmp_path / 'saves'}")
    press(page, "Enter")
    expect(page.get_by_role("img", name="The board")).to_be_visible()
    why = page.get_by_role("region", name="Why")
    expect(why.get_by_role("heading", level=2)).to_have_text(agent.why()[0].action)
    expect(why).to_contain_text(re.compile(r"worth \d"))
    page.get_by_role("tab", name="Story").click()
    expect(page.locator(".story")).to_contain_text(f"with a score of {agent.episodes()[0].score:g}")
    page.get_by_label("An edit from this turn on").fill("never build Settlers")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("as on a real server")


@pytest.mark.parametrize("topology", ["wrapx", "wrapx|iso", "wrapx|hex", "wrapx|iso|hex"])
def test_cells_that_touch_on_the_page_are_neighbours_in_the_game(server, page, learned, topology):
    ref = learned.loader.find("freeciv").configured({"topology": topology, "xsize": 16, "ysize": 16})
    match = learned.loader.load(ref).game.start(0, 0, 1, ref.settings)
    page.goto(server.url + "icon.svg")
    touching = page.evaluate(
        """async ([grid, cells]) => {
          const board = new (await import("./grids.js")).Grid({ grid, wraps: true, width: 16, height: 16 }, [{ x: 0 }]);
          return cells.map((cell) => [...board.sides, ...board.diagonals].map((way) => board.beyond(cell, way)));
        }""",
        [match.board().grid, cells := [6 * 16, 7 * 16 + 15]],
    )
    around = match.sim.around[cells, 1 : 1 + match.sim.rules["n_adjacent"]]
    assert list(map(sorted, touching)) == list(map(sorted, around.tolist()))
