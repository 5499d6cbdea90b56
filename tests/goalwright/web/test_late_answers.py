"""An answer that comes late, or out of order, undoes nothing that the user has done meanwhile."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

BEES, CLOVER = "maximize keeper bees", "maximize keeper clover"


@pytest.fixture
def lattice(server, page, slow, agent):
    agent.learn("hive")
    page.goto(server.url)
    expect(page.locator("#log")).to_contain_text("Your edits")
    return page.locator("#lattice")


def test_the_fields_of_a_match_keep_what_was_chosen(lattice, page, slow, agent):
    slow.hold("players")
    page.get_by_role("link", name="Episodes").click()
    slow.await_held("players")
    page.locator("#play").get_by_label("Turns").fill("3")
    slow.let_pass("players")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.locator("#play").get_by_label("Player").select_option("greedy")
    slow.release("players")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page).to_have_url(re.compile("id=1$"))
    assert [(one.player, one.steps) for one in agent.episodes()] == [("greedy", 3)]


def test_an_older_list_of_episodes_does_not_close_the_one_that_was_played(lattice, page, slow, agent):
    agent.play("hive", "greedy", turns=2)
    slow.hold("episodes")
    page.get_by_role("link", name="Episodes").click()
    slow.await_held("episodes")
    page.get_by_role("button", name="Play", exact=True).click()
    slow.await_held("episodes", 2)
    slow.release("episodes")
    assert page.locator("#episode").input_value() == "2"


def test_an_edit_wipes_nothing_that_was_typed_after_it(lattice, page, slow):
    lattice.get_by_role("treeitem", name=BEES).click()
    expect(page.locator("#panel h2")).to_have_text(BEES)
    slow.hold("tell")
    page.get_by_label("Tell the agent").fill("never add mites")
    page.keyboard.press("Enter")
    slow.await_held("tell")
    page.get_by_label("Tell the agent").fill("never add clover")
    page.get_by_label("Priority").fill("7")
    page.get_by_label("Name").fill("swarm")
    page.keyboard.press("ArrowLeft")
    slow.release("tell")
    expect(page.locator("#notice")).to_contain_text("Understood")
    page.keyboard.type("!")
    entered = [page.get_by_label(label).input_value() for label in ("Tell the agent", "Priority", "Name")]
    assert entered == ["never add clover", "7", "swar!m"]


def test_an_edit_is_reported_and_does_not_reopen_its_goal(lattice, page, slow):
    lattice.get_by_role("treeitem", name=BEES).click()
    slow.hold("edit")
    page.get_by_role("button", name="Disable").click()
    slow.hold("lattice")
    lattice.get_by_role("treeitem", name=CLOVER).click()
    slow.await_held("edit")
    slow.release("edit")
    slow.await_held("lattice", 2)
    lattice.get_by_role("treeitem", name=CLOVER).click()
    slow.await_held("lattice", 3)
    slow.release("lattice")
    assert page.locator("#panel h2").inner_text() == CLOVER
    assert f"{BEES}: disabled" in page.locator("#notice").inner_text()


def test_a_what_if_is_not_offered_to_another_game(server, page, slow, agent, tmp_path):
    (tmp_path / "my.hive").write_text("bees 3\n")
    for game in ("hive", tmp_path / "my.hive"):
        agent.learn(game)
    page.goto(server.url + "#what-if")
    page.get_by_label("The edit").fill("never add bees")
    slow.hold("what_if")
    page.keyboard.press("Enter")
    slow.await_held("what_if")
    page.get_by_label("Game").select_option(label="my.hive")
    expect(page.get_by_label("The edit")).to_have_value("")
    slow.release("what_if")
    assert page.locator("#outcome").inner_text() == ""
