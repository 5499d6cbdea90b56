"""Maintenance: a worn machine may break, and a broken one earns nothing."""

from reasoner.simple import SimpleGame, action


class Mill(SimpleGame):
    goal = "maximize profit"
    turns = 20
    state = dict(profit=0, wear=0, is_broken=False)

    @action(of=["slowly", "fast"], when=lambda s, pace: not s.is_broken)
    def run(self, s, pace):
        s.profit += 5 if pace == "fast" else 3
        s.is_broken = bool(s.rng.random() < 0.05 * s.wear)
        s.wear += 3 if pace == "fast" else 1

    @action(when=lambda s: not s.is_broken)
    def service(self, s):
        s.profit, s.wear = s.profit - 1, 0

    @action(when=lambda s: s.is_broken)
    def rebuild(self, s):
        s.profit, s.wear, s.is_broken = s.profit - 15, 0, False
