"""What the lattice and `learn` say of two small games."""

BAKERY = """BasicGame
  SpriteSet
    yeast > Immovable
    hatch > Immovable
    dough >
      loaf > Passive
      bun > Passive
  LevelMapping
    x > hatch
    o > bun
  InteractionSet
    dough avatar > bounceForward
    bun yeast > transformTo stype=loaf
    dough hatch > killSprite
  TerminationSet
    SpriteCounter stype=dough limit=0 win=True
"""


def written(folder, text):
    (folder / "bakery.txt").write_text(text)
    (folder / "bakery_lvl0.txt").write_text("wwwwww\nwAo xw\nwwwwww\n")
    return folder / "bakery.txt"


def test_a_change_that_leaves_the_count_alone_does_not_forbid_the_push(agent, tmp_path):
    lattice = agent.goals(written(tmp_path, BAKERY)).lattice
    assert lattice.evidence("achieve dough is pushed", "achieve dough touches hatch")
    assert lattice.evidence("achieve avatar touches dough", "achieve dough is pushed")


def test_a_harmful_use_of_the_push_does_not_forbid_it_either(agent, tmp_path):
    text = BAKERY.replace("bun yeast > transformTo stype=loaf", "dough yeast > cloneSprite")
    names = agent.goals(written(tmp_path, text)).lattice.by_name
    assert {"prevent dough touches yeast", "achieve dough is pushed"} <= set(names)


def test_learn_says_when_no_rule_leads_to_the_win(agent, tmp_path):
    assert agent.learn(written(tmp_path, BAKERY)).gaps.dead_ends == ()
    text = BAKERY.replace("bun yeast > transformTo stype=loaf", "").replace("killSprite", "stepBack")
    last = str(agent.learn(written(tmp_path, text))).splitlines()[-1]
    assert last.startswith('Nothing leads to the top goal, "achieve game is won": no known rule or action lowers')
    assert last.endswith("(bakery.txt:16).")
