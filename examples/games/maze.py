"""A maze whose door needs the key."""

from reasoner.simple import SimpleGame, action

ROWS = [
    "...#.......#..k",
    ".#.#.#####.#.##",
    ".#...#...#.#...",
    ".#####.#.#.###.",
    ".......#.......",
    "##D############",
    "..............x",
]
WAYS = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0)}


def is_open(s, way):
    x, y = s.x + WAYS[way][0], s.y + WAYS[way][1]
    return 0 <= y < len(ROWS) and 0 <= x < len(ROWS[0]) and ROWS[y][x] not in ("#" if s.has_key else "#D")


class Maze(SimpleGame):
    goal = "achieve is out"
    turns = 100
    state = dict(x=0, y=0, has_key=False, is_out=False)

    @action(of=WAYS, when=is_open)
    def go(self, s, way):
        s.x, s.y = s.x + WAYS[way][0], s.y + WAYS[way][1]
        s.has_key |= ROWS[s.y][s.x] == "k"
        s.is_out = ROWS[s.y][s.x] == "x" and s.has_key
