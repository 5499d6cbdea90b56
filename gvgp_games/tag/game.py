"""What tag states about itself."""

from functools import lru_cache
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from gvgp_games.tag.boards import graph_of, grid, read_board
from gvgp_games.tag.game_graph import GameGraph
from gvgp_games.tag.terms import BUMP, CAUGHT, DISTANCE, UTILITY, WAYS_OUT
from kb.errors import InputError
from reasoner.domain import ActionType, Aim, Domain, Fact, Influence, Relation, Rules, Source, Term
from reasoner.game import Game, Lesson, Match
from reasoner.instruction.word_lists import read_synonyms
from reasoner.settings import Settings

STEPS = 230  # the first at which the discount falls under 0.1

_SQUARE = Fact("board", "board", "shape", "square", Source("implicit", "a grid whose side is the setting size"))


class Tag(Game):
    lessons = (Lesson(settings={"radar": 1.0}),) * 200  # capture is rare, and is learned from seeing it come

    def __init__(self, path: Path, settings: Settings) -> None:
        if not settings["board"]:
            self.build_from(Rules((), (_SQUARE,), {}), settings)
            return
        file = Path(settings["board"]).expanduser().absolute()
        try:
            self.build_from(read_board(file), settings)
        except InputError as error:  # facts name a file without its folder
            raise InputError(error.cause, file, error.line) from None

    def build_from(self, rules: Rules, settings: Settings) -> None:
        is_square = any(fact.category == _SQUARE.category for fact in rules.facts)
        if is_square and [(fact.predicate, fact.value) for fact in rules.facts] != [("shape", "square")]:
            raise InputError("the square grid has no facts to change; --set board=FILE gives another board")
        self.own = None if is_square else GameGraph(graph_of(rules.facts))
        game_graph = self.own or _square(settings["size"])
        counts = {"places": len(game_graph.graph), "edges": len(game_graph.graph.edges), "moves": len(game_graph.moves)}
        self.rules = replace(rules, counts=counts)
        moves = (ActionType(Term("runner", "move", move)) for move in game_graph.moves)
        self.domain = Domain(
            me="runner",
            tops=(Aim("maximize", UTILITY),),
            quantities=(UTILITY, WAYS_OUT, DISTANCE),
            propositions=(CAUGHT,),
            actions=(*moves, ActionType(BUMP, is_group=True)),
            relations=(Relation("sees", "runner", "adversary", "that {} see"),),
            stated=(Influence("depends", CAUGHT, UTILITY, -1, Source("implicit", "capture ends the game")),),
            synonyms=tuple(read_synonyms(Path(__file__).with_name("everyday.words"))),
        )

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        from gvgp_games.tag.match import TagMatch

        return TagMatch(self.domain, self.own or _square(settings["size"]), seed, turns or STEPS, settings)


@lru_cache(maxsize=4)
def _square(size: int) -> GameGraph:
    return GameGraph(grid(product(range(size), range(size))))
