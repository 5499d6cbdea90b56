"""Stock-keeping under random demand, with a cost to make small."""

from reasoner.simple import SimpleGame, action


class Shop(SimpleGame):
    goal = "minimize cost"
    turns = 15
    state = dict(cost=0, stock=3, coming=0, ordered=0)

    @action(of=[2, 5, 9], when=lambda s, amount: s.stock + s.coming + amount <= 14)
    def order(self, s, amount):
        s.ordered = amount
        s.cost += 6

    def end_turn(self, s):
        demand = int(s.rng.integers(0, 5))
        s.cost += 5 * max(0, demand - s.stock)
        s.stock = max(0, s.stock - demand)
        s.cost += s.stock // 2
        s.stock, s.coming, s.ordered = s.stock + s.coming, s.ordered, 0
