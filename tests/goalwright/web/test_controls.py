"""The controls that the example game has no use for, each on a few made-up things."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

BOARD = """async () => {
  const [{ Board }, { Recording }] = await Promise.all([import("./board.js"), import("./recording.js")]);
  const board = new Board((actor) => (chosen.push(actor), board.show(0, { actor }, new Set(["recruit"]))));
  const marks = [[0, 50, 50, 0.5, 0.5, "", "guard", "", 1], [0, 50.5, 50, 0.5, 0.5, "", "recruit", "", 1]];
  const frame = { width: 101, height: 101, looks: 0, ground: 0, overlays: [], heat: [] };
  const grounds = [Array(101 * 101).fill(0)];
  const lists = { frames: [[0], [0, 1]].map((marks) => ({ ...frame, marks })), marks, grounds };
  const firsts = { frames: 0, marks: 0, grounds: 0, looks: 0 };
  window.chosen = [];
  Object.assign(board.stage.style, { width: "404px", height: "404px", flex: "none" });
  document.body.replaceChildren(board.element);
  board.load(new Recording({ ...lists, looks: [[{ name: "unit", colour: "#ffe14d" }]], firsts, background: "#000" }));
  board.show(0, null, new Set(["recruit"]));
}"""

PANEL = """async () => {
  const modules = ["api", "dom", "goal-panel"].map((name) => import(`./${name}.js`));
  const [{ call }, { fill }, { goalPanel }] = await Promise.all(modules);
  const shown = await call("lattice", { game: { name: "hive" }, view: { selected: "maximize keeper bees" } });
  shown.sheet.tradeoffs = [{ goals: [shown.sheet.name, "other"], balance: 0.5 }];
  fill(document.getElementById("panel"), goalPanel(shown, {}));
}"""


def test_a_slider_moved_by_keys_is_one_edit_and_a_zoomed_board_tells_a_stack_apart(server, page):
    page.goto(server.url)
    expect(page.locator("#log")).to_contain_text("Your edits")
    page.clock.install()
    page.clock.pause_at(4e9)
    page.evaluate(PANEL)
    with page.expect_request("**/api/edit") as first_edit:
        for key in ["ArrowRight"] * 5 + ["Tab"]:
            page.locator("#panel input[type=range]").press(key)
    assert first_edit.value.post_data_json["words"][-1] == "0.75"
    expect(page.locator("#notice")).not_to_be_empty()

    page.evaluate(BOARD)
    board = page.get_by_role("img", name="The board")
    box = board.bounding_box()
    for _ in range(3):
        page.mouse.click(box["x"] + 202, box["y"] + 202)
    assert page.evaluate("chosen.splice(0)") == ["guard", "recruit", "guard"]
    for _ in range(10):
        board.press("+")
    x, y, cell = box["x"] + 202, box["y"] + 202, 4 * 1.25**10
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 100, y)
    page.mouse.up()
    for right in (-cell / 4, cell / 4, 2 * cell):
        page.mouse.click(x + 100 + right, y - cell / 4)
    assert page.evaluate("chosen") == ["guard", "recruit", None]
