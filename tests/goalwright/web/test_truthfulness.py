"""The page changes what the user meant, once, and says only what is so."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

BEES, HONEY = "maximize keeper bees", "maximize keeper honey"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def standing(agent):
    return [change.id for change in agent.goals("hive").log() if not change.undone]


def test_what_if_promises_what_play_gives_until_the_lattice_changes(server, page, agent):
    agent.goals("hive").priority("keeper clover", 2)
    agent.play("hive", "greedy", turns=4)
    page.goto(server.url + "#what-if")
    form, outcome = page.locator("#supposal"), page.locator("#outcome")
    expect(form.get_by_label("Turns")).to_have_value("4")
    form.get_by_label("Turns").fill("")
    form.get_by_label("Seeds").fill("2024")
    form.get_by_label("The edit").fill("never add bees")
    button(page, "Play both").click()
    expect(outcome).to_contain_text("Played by greedy, level 0, to the game's end.")
    seed, _, promised = outcome.locator("td").all_inner_texts()[:3]

    page.locator("#undo").click()
    expect(outcome.get_by_text("Out of date")).to_be_visible()
    expect(button(page, "Make this edit")).to_be_hidden()
    page.locator("#redo").click()
    button(page, "Make this edit").dblclick()
    expect(page.locator("#notice")).to_contain_text("+ never keeper add bees")
    assert agent.play("hive", "greedy", seed=int(seed)).score == float(promised)

    agent.goals("hive").disable("keeper mites")
    button(page.locator("#notice"), "Undo").click()
    expect(page.locator("#notice")).to_contain_text("Undone")
    assert standing(agent) == [1, 3]


def test_settings_with_a_lattice_of_their_own_have_their_own_edits_and_episodes(server, agent, tmp_path):
    tag, small = {"name": "tag"}, {"turns": 2, "settings": {"board": str(tmp_path / "ring.edges")}}
    (tmp_path / "ring.edges").write_text("".join(f"{at} {(at + 1) % 8}\n" for at in range(8)))
    edit = 'priority "runner is caught" 3'
    tried = server.call("what_if", game=tag, edit=edit, match=small, seeds=[0])
    server.call("adopt", game=tried["game"], edit=edit, stamp=tried["stamp"])
    assert agent.goals("tag", small["settings"]).show("runner is caught").priority == 3
    played = server.call("play", game=tag, match=small, seed=0)
    assert server.call("game_of", id=played) == tried["game"]
    assert [len(server.call("episodes", game=game)) for game in (tag, tried["game"])] == [0, 1]


def test_a_goal_shows_its_chain_and_bans_and_back_and_reload_keep_the_way(server, page, agent):
    agent.tell("hive", "never add bees")
    page.goto(server.url)
    panel, nodes = page.locator("#panel"), page.locator("#lattice .node")
    page.locator("#lattice").get_by_role("treeitem", name=BEES).click()
    expect(page.locator("#lattice .node.lit .label")).to_have_text(["keeper honey", "keeper bees"])
    expect(panel.locator("li", has_text="add bees").locator(".chip")).to_have_text("forbidden")
    button(panel, HONEY).first.click()
    expect(panel.locator("h2")).to_have_text(HONEY)
    page.go_back()
    expect(panel.locator("h2")).to_have_text(BEES)
    button(page, "Focus").click()
    expect(nodes).to_have_count(1)
    page.reload()
    expect(nodes).to_have_count(1)
    page.go_back()
    expect(nodes).to_have_count(4)
    button(page, "Disable").dblclick(delay=150)
    expect(page.locator("#notice")).to_contain_text("disabled")
    page.go_back()
    expect(panel.locator("h2")).to_have_text("The lattice")
    assert standing(agent) == [1, 2]


def test_an_episode_shows_its_wishes_and_keeps_board_and_decision_in_step(server, page, slow, agent, tmp_path):
    (tmp_path / "my.hive").write_text("bees 3\n")
    agent.play(tmp_path / "my.hive", "legal", turns=2)
    agent.tell("hive", "keep at least 100 bees")
    page.goto(server.url + "#episodes?game=hive&id=1")
    expect(page.locator("#viewer")).to_contain_text("Episode 1 is of another game")
    form = page.locator("#play")
    form.get_by_label("Player").select_option("greedy")
    form.get_by_label("Settings").fill("size=5")
    button(page, "Play").click()
    expect(page.locator("#notice")).to_contain_text('no setting "size"')
    form.get_by_label("Settings").fill("")
    form.get_by_label("Turns").fill("20")
    slow.hold("chain")
    button(page, "Play").click()
    page.get_by_role("tab", name="Chain of goals").click()
    slow.await_held("chain")
    expect(page.locator("#notice")).to_be_hidden()
    page.get_by_role("link", name="Query").click()
    expect(page.locator("#query")).to_be_visible()
    slow.release("chain")
    page.go_back()
    expect(page.locator("#viewer .node.lit").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#episode")).to_contain_text(re.compile(r"score \d+ · greedy, level 0, seed 0, at most 20"))
    expect(page.get_by_role("list", name="Wishes")).to_contain_text(
        f"missed {agent.episodes()[1].stats['wishes'][0]['wish']}"
    )

    page.get_by_label("Find a decision").fill("add bees")
    page.get_by_role("slider", name="Turn").fill("19")
    expect(page.get_by_role("region", name="Why")).to_contain_text("No decision with these words was made at turn 19.")
    found = page.evaluate(
        "async texts => texts.filter((await import('./dom.js')).havingWords('City 1'))",
        ["city 1\nbuy", "city 12\nbuy", "city 2\ngo to (1, 4)", "Settlers 1\nfound city"],
    )
    assert found == ["city 1\nbuy"]
