"""Trade: buy where it is cheap and sell where it is dear, with a small pack."""

from reasoner.simple import SimpleGame, action

PRICES = {"port": dict(salt=2, silk=9), "farm": dict(salt=5, silk=12), "court": dict(salt=3, silk=20)}
ROADS = {"port": ["farm"], "farm": ["port", "court"], "court": ["farm"]}


class Pedlar(SimpleGame):
    goal = "maximize purse"
    turns = 22
    state = dict(purse=6, town="port", salt=0, silk=0)

    @action(of=PRICES, when=lambda s, town: town in ROADS[s.town])
    def walk_to(self, s, town):
        s.town = town

    @action(of=["salt", "silk"], when=lambda s, good: s.salt + s.silk == 0 and s.purse >= PRICES[s.town][good])
    def buy(self, s, good):
        s[good] = min(4, s.purse // PRICES[s.town][good])
        s.purse -= s[good] * PRICES[s.town][good]

    @action(of=["salt", "silk"], when=lambda s, good: s[good] > 0)
    def sell(self, s, good):
        s.purse, s[good] = s.purse + s[good] * PRICES[s.town][good], 0
