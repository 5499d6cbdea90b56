"""An economy: farms feed workers, workers dig gold, and markets multiply it."""

from reasoner.simple import SimpleGame, action


class Village(SimpleGame):
    goal = "maximize gold"
    turns = 12
    state = dict(gold=10, food=4, workers=1, farms=1, markets=0)

    @action(cost={"gold": 6})
    def build_farm(self, s):
        s.farms += 1

    @action(cost={"food": 4})
    def hire(self, s):
        s.workers += 1

    @action(cost={"gold": 14})
    def build_market(self, s):
        s.markets += 1

    def end_turn(self, s):
        s.food += 2 * s.farms - s.workers
        if s.food < 0:
            s.food, s.workers = 0, s.workers - 1
        s.gold += s.workers * (2 + s.markets)
