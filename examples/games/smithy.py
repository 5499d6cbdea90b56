"""A deep crafting chain, with no reward before its end."""

from reasoner.simple import SimpleGame, action

RECIPES = {
    "plank": {"wood": 1},
    "pick": {"plank": 3},
    "furnace": {"stone": 4},
    "ingot": {"ore": 1, "plank": 1},
    "sword": {"ingot": 3, "plank": 1},
    "chair": {"plank": 2},
}


class Smithy(SimpleGame):
    goal = "achieve is armed"
    turns = 32
    state = dict(wood=0, stone=0, ore=0, is_armed=False) | dict.fromkeys(RECIPES, 0)

    @action(of=["wood", "stone", "ore"], when=lambda s, thing: thing == "wood" or s.pick > 0)
    def gather(self, s, thing):
        s[thing] += 2 if thing == "stone" else 1

    @action(of=RECIPES, cost=RECIPES.get, when=lambda s, thing: thing != "ingot" or s.furnace > 0)
    def craft(self, s, thing):
        s[thing] += 2 if thing == "plank" else 1
        s.is_armed = s.sword > 0
