"""A puzzle: move a tower of four discs, never putting a larger one on a smaller."""

from itertools import permutations

from reasoner.simple import SimpleGame, action


def top(s, peg):
    return s.pegs.index(peg) if peg in s.pegs else len(s.pegs)


class Hanoi(SimpleGame):
    goal = "achieve is moved"
    turns = 40
    state = dict(pegs=[0, 0, 0, 0], is_moved=False)  # by disc, the smallest first

    @action(of=permutations(range(3), 2), when=lambda s, way: top(s, way[0]) < top(s, way[1]))
    def move(self, s, way):
        s.pegs[top(s, way[0])] = way[1]
        s.is_moved = set(s.pegs) == {2}
