"""What tag states about itself."""

from functools import lru_cache
from itertools import product
from pathlib import Path

from gvgp_games.tag.boards import grid, read_board
from gvgp_games.tag.ground import Ground
from reasoner.domain import ActionType, Aim, Domain, Fact, Influence, Relation, Rules, Source, Term
from reasoner.game import Game, Lesson, Match
from reasoner.settings import Settings

STEPS = 230  # the first at which the discount falls under 0.1

UTILITY, WAYS_OUT, CAUGHT = (Term("runner", name) for name in ("utility", "ways out", "is caught"))
DISTANCE = Term("adversary", "distance")


class Tag(Game):
    lessons = (Lesson(settings={"radar": 1.0}),) * 200  # capture is rare, and is learned from seeing it come

    def __init__(self, path: Path, settings: Settings) -> None:
        file = Path(settings["board"]).expanduser().absolute() if settings["board"] else None
        self.own = Ground(read_board(file)) if file else None
        ground = self.own or _square(settings["size"])
        source = Source("rule", file=str(file)) if file else Source("implicit", "the square grid")
        facts = (
            Fact("place", str(one), "leads to", str(other), source) for one, other in ground.graph.to_directed().edges
        )
        counts = {"places": len(ground.graph), "edges": len(ground.graph.edges), "moves": len(ground.moves)}
        self.rules = Rules((str(file),) if file else (), tuple(facts), counts)
        self.domain = Domain(
            me="runner",
            tops=(Aim("maximize", UTILITY),),
            quantities=(UTILITY, WAYS_OUT, DISTANCE),
            propositions=(CAUGHT,),
            actions=tuple(ActionType(Term("runner", "move", move)) for move in ground.moves),
            relations=(Relation("sees", "runner", "adversary", "that {} see"),),
            stated=(Influence("depends", CAUGHT, UTILITY, -1, Source("implicit", "capture ends the game")),),
        )

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        from gvgp_games.tag.match import Chase

        return Chase(self.domain, self.own or _square(settings["size"]), seed, turns or STEPS, settings)


@lru_cache(maxsize=4)
def _square(size: int) -> Ground:
    return Ground(grid(product(range(size), range(size))))
