import re
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

HOSTILE = '<img src=x onerror="document.title=1">&amp;'


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def goal(page, name):
    return page.locator("#lattice").get_by_role("treeitem", name=name, exact=True)


def visit(page, view):
    page.get_by_role("link", name=view).click()


def play(page, number):
    visit(page, "Episodes")
    page.locator("#play").get_by_label("Player").select_option("greedy")
    button(page, "Play").click()
    expect(page).to_have_url(re.compile(f"id={number}$"))
    return page.get_by_role("listbox", name="Decisions").get_by_role("option")


def test_find_a_goal_disable_it_play_see_its_actions_gone_and_undo(server, page):
    page.goto(server.url)
    decisions = play(page, 1)
    expect(decisions.first).to_contain_text("add bees")
    at_first = decisions.all_inner_texts()

    visit(page, "Lattice")
    page.get_by_role("combobox", name="Find a goal").fill("bees")
    page.get_by_role("option", name="maximize keeper bees").click()
    expect(page.locator("#panel")).to_contain_text("keeper bees adds each turn to keeper honey")
    button(page, "Disable").click()
    expect(goal(page, "maximize keeper bees")).to_have_class(re.compile("disabled"))
    expect(play(page, 2).first).to_contain_text("remove mites")
    expect(decisions.filter(has_text="add bees")).to_have_count(0)

    page.locator("#undo").click()
    expect(page.locator("#notice")).to_contain_text("maximize keeper bees: enabled")
    expect(play(page, 3)).to_have_text(at_first, use_inner_text=True)


def test_a_click_on_an_action_lights_its_chain_and_moves_the_board(server, page, agent):
    agent.play("hive", "greedy")
    turn = agent.why(action="add clover")[0].turn
    page.goto(server.url + "#episodes")
    expect(page.get_by_role("slider", name="Turn")).to_be_visible()
    expect(page.get_by_role("img", name="The board")).to_be_visible()
    page.get_by_role("option").filter(has_text="add clover").first.click()
    page.get_by_role("tab", name="Chain of goals").click()
    expect(page.locator("#viewer .node.lit .label")).to_have_text(["keeper honey", "keeper clover"])
    expect(page.locator(".transport output")).to_have_text(f"turn {turn}")
    page.get_by_label("Why not this action?").fill("add mites")
    button(page, "Ask").click()
    expect(page.get_by_role("region", name="Why")).to_contain_text('did not choose "add mites"')
    page.get_by_role("slider", name="Turn").fill("0")
    expect(page.locator("#viewer .node.lit .label")).to_have_text(["keeper honey", "keeper bees"])
    page.locator("#viewer").get_by_role("treeitem", name="maximize keeper bees").click()
    button(page, "Edit it").click()
    expect(page.locator("#panel h2")).to_have_text("maximize keeper bees")


def test_the_lattice_is_walked_folded_and_edited_by_keyboard_alone(server, page, agent):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.goto(server.url)
    expect(goal(page, "maximize keeper bees")).to_be_visible()
    press("/", "Tab", "Tab")
    expect(goal(page, "maximize keeper honey")).to_be_focused()
    press("Space")
    expect(page.locator("#lattice .node")).to_have_count(1)
    press("ArrowRight")
    expect(page.locator("#lattice .node")).to_have_count(4)
    second = page.locator("#lattice .node").nth(2).get_attribute("data-key")
    press("ArrowRight", "ArrowDown", "Enter")
    expect(page.locator("#panel h2")).to_have_text(second)
    press("d")
    expect(button(page, "Enable")).to_be_visible()
    expect(goal(page, second)).to_be_focused()
    press("Control+z")
    expect(button(page, "Disable")).to_be_visible()
    press("f")
    expect(page.locator("#lattice .node")).to_have_count(1)
    press("t")
    page.keyboard.type("never add beez\n")
    expect(page.locator("#notice")).to_contain_text("This would work: never add bees")
    press("Backspace")
    page.keyboard.type("s\n")
    expect(page.locator("#notice")).to_contain_text("Understood: never take the action")
    assert [change.sentence for change in agent.goals("hive").log() if not change.undone] == ["never add bees"]


def test_the_panel_renames_links_and_exports_and_a_name_stays_text(server, page, agent):
    page.goto(server.url)
    goal(page, "maximize keeper bees").click()
    page.get_by_label("Name").fill(HOSTILE)
    button(page, "Rename").click()
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    page.get_by_role("combobox", name="Link a goal").fill("honey")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("cycle")
    page.get_by_label("Priority").fill("2.5")
    page.keyboard.press("Enter")
    expect(goal(page, HOSTILE)).to_contain_text("×2.5")
    button(page, "Close the goal").click()
    expect(page.locator("#log")).to_contain_text("Your edits")  # which moves the buttons below it
    with page.expect_download() as download:
        button(page, "Export").click()
    assert Path(download.value.path()).read_text() == agent.goals("hive").export()
    with page.expect_download() as download:
        button(page, "Review").click()
    assert "Review of hive" in Path(download.value.path()).read_text()
    page.locator("input[type=file]").set_input_files(
        {"name": "my.goals", "mimeType": "text/plain", "buffer": b'disable "keeper mites"\r\n'}
    )
    expect(page.locator("#log")).to_contain_text("import my.goals")
    button(page, "Undo import my.goals").click()
    expect(goal(page, HOSTILE)).to_be_visible()
    play(page, 1)
    expect(page.get_by_role("region", name="Why")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0


def test_influences_what_if_and_queries(server, page, agent):
    page.goto(server.url + "#influences")
    page.get_by_role("option", name="keeper mites").click()
    expect(page.locator("#influences .node .label")).to_contain_text(["mites", "add mites", "remove mites", "honey"])
    visit(page, "What if")
    page.get_by_label("The edit").fill("never add bees")
    page.locator("#supposal").get_by_label("Player").select_option("greedy")
    button(page, "Play both").click()
    expect(page.locator("#outcome")).to_contain_text("Play differs on 3 of 3 seeds")
    assert agent.goals("hive").log() == []
    button(page, "Make this edit").click()
    expect(page.locator("#notice")).to_contain_text("+ never keeper add bees")
    visit(page, "Query")
    button(page, "Run").click()
    expect(page.locator("#rows td")).to_have_text(["maximize keeper honey", "3"])
    button(page, "Influences from rules").click()
    expect(page.locator("#rows h3")).to_have_text("0 rows")
    agent.play("hive", "greedy")
    button(page, "Mean scores").click()
    expect(page.locator("#rows td")).to_contain_text(["hive", "greedy", "1"])


def test_a_report_is_one_file_that_works_without_the_server(cli, page):
    Path("my.hive").write_text("bees 3\nclover 1\n")
    cli(f"goals rename my.hive 'keeper clover' '</script>{HOSTILE}'")
    cli("play my.hive --player greedy --report episode.html")
    assert str(Path.cwd()) not in Path("episode.html").read_text()
    page.goto(Path("episode.html").resolve().as_uri())
    expect(page.get_by_role("img", name="The board")).to_be_visible()
    page.get_by_label("Find a decision").fill("clover")
    page.get_by_role("tab", name="Story").click()
    expect(page.locator(".story")).to_contain_text(HOSTILE)
    page.get_by_role("tab", name="Chain of goals").click()
    expect(page.locator(".node.lit").last).to_have_attribute("data-key", f"</script>{HOSTILE}")
    assert page.locator("img").count() == 0


def test_a_sentence_is_completed_and_its_wish_can_be_dropped(server, page):
    page.goto(server.url)
    expect(goal(page, "maximize keeper honey")).to_be_visible()
    field = page.get_by_label("Tell the agent")
    field.press_sequentially("after turn 3 never add be")
    expect(page.get_by_role("option", name="after turn 3 never add bees")).to_be_visible()
    field.press("Tab")
    expect(page.locator("#meaning")).to_have_text("Means: never add bees, from turn 3")
    field.press("Enter")
    expect(goal(page, "never add bees, from turn 3")).to_be_visible()
    page.get_by_role("button", name="Drop").click()
    expect(goal(page, "never add bees, from turn 3")).to_have_count(0)
