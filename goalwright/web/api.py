"""What the page can ask. Each call is a verb of the Python API, with the drawing that shows its result."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from goalwright.drawing import lattice as lattices
from goalwright.drawing.nets import influences_around
from goalwright.goals import Goals
from goalwright.importing import import_text
from goalwright.outline import Outline
from goalwright.registry import GameRef, families, players_of
from goalwright.verbs import Verbs
from goalwright.views import GoalSheet, in_brief
from goalwright.web import recording
from goalwright.web.report import report
from goalwright.what_if import read_edit
from kb.errors import InputError
from reasoner.lattice.structure import Goal, Lattice, plain
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import identities
from reasoner.wording import in_words

MOST_FOUND = 40
MOST_ROWS = 1000

Values = dict[str, str | int | float | bool]


class Game(Struct, frozen=True):
    """A game, with the settings that give it a lattice of its own."""

    name: str
    settings: Values = {}


class View(Struct, frozen=True):
    """Which part of a lattice the page shows."""

    unfolded: dict[str, int] | None = None  # None: a first view
    focus: str = ""  # the goal that is drawn as the root
    selected: str = ""


class Match(Struct, frozen=True):
    """What the forms for playing hold."""

    player: str | None = None
    level: int = 0
    turns: int | None = None
    settings: Values = {}


class KeptGoals(Goals):
    """Goals that keep what they have read for as long as nobody else writes to the knowledge base."""

    _kept: tuple[object, GameStore] | None = None

    @property
    def store(self) -> GameStore:
        fresh, version = self.loader.store(self.ref), self._version()
        if not (self._kept and self._kept[0] == version):
            self._kept = version, fresh
        return self._kept[1]

    @contextmanager
    def _editing(self) -> Iterator[GameStore]:
        self.loader.store(self.ref)  # any learning is done before the lock is taken
        with self.loader.kb.writing():
            store, self._kept = self.store, None
            yield store
            version = self._version()
        self._kept = version, store

    def _version(self) -> object:
        return self.loader.kb.value("pragma data_version"), self.loader.kb.value("select total_changes()")


class WebApi:
    """Answers one call at a time."""

    def __init__(self, kb: Path, game: str | None) -> None:
        self._agent, self._first_game = Verbs(kb), game
        self._kept: dict[str, KeptGoals] = {}
        self._outlined: tuple[object, Outline] | None = None
        self._played: tuple[int, Lattice | None] = (0, None)

    def games(self) -> dict[str, Any]:
        """List the games that have been learned, then the other bundled ones, and choose the one to open."""
        kb = self._agent.kb
        learned = [Game(one.name, one.settings) for one in identities(kb) if GameStore(kb, one.key).sound_edition()]
        named = [self._first_game, *(one.game for one in self._agent.episodes(last=1))]
        bundled = [name for family in families() for name in family.bundled]
        others = [Game(name) for name in dict.fromkeys([*named, *bundled]) if name and Game(name) not in learned]
        listed = [{"game": game, "learned": game in learned} for game in learned + others]
        first = next(filter(None, named), learned[0].name if learned else None)
        kinds = [{"summary": family.summary, "games": list(family.bundled)} for family in families()]
        return {"kb": kb.path.name, "games": listed, "first": first, "families": kinds}

    def players(self, game: Game) -> list[dict[str, Any]]:
        kinds = players_of(self._ref(game).family).values()
        return [{"name": k.name, "summary": k.summary, "lattice": k.uses_lattice} for k in kinds if k.name != "human"]

    def lattice(self, game: Game, view: View) -> dict[str, Any]:
        """Draw a view of the lattice. A goal of the view that is gone is left out of it."""
        lattice = self._goals(game).lattice
        focus, selected = lattice.by_name.get(view.focus), lattice.by_name.get(view.selected)
        outline = self._outline(lattice, focus)
        if focus and selected and selected.name not in outline.children:
            focus, outline = None, self._outline(lattice, None)
        unfolded = lattices.overview(outline) if view.unfolded is None else view.unfolded
        return {
            "svg": lattices.drawing(lattice, outline, unfolded, view.selected).svg(standalone=False),
            "view": View(unfolded, focus.name if focus else "", selected.name if selected else ""),
            "sheet": selected and GoalSheet.of(lattice, selected),
            "tops": [lattice.by_term[top].name for top in lattice.tops if not lattice.by_term[top].wish],
            "wishes": [goal.name for goal in lattice.wishes],
            "counts": {"goals": len(lattice.goals), "active": len(lattice.chains), "tradeoffs": len(lattice.tradeoffs)},
            "policies": [str(policy) for policy in lattice.policies],
            "forbidden": [str(term) for term in lattice.forbidden],
            "roles": [{"name": role.name, "actors": role.actors} for role in lattice.roles],
        }

    def search(self, game: Game, text: str) -> list[dict[str, str]]:
        """Find the goals that have all the words in their names, then those that have them in an action."""
        words, found = plain(text).split(), []
        for goal in self._goals(game).lattice.goals:
            for way in (goal.name, *(means.cause.phrase for means in goal.means)):
                if all(word in plain(way) for word in words):
                    found.append({"name": goal.name, "action": "" if way is goal.name else way})
                    break
        return sorted(found, key=lambda entry: (bool(entry["action"]), len(entry["name"])))[:MOST_FOUND]

    def edit(self, game: Game, words: list[str]) -> str:
        return in_brief(self._goals(game).edit(*words))

    def tell(self, game: Game, sentence: str) -> str:
        return str(self._goals(game).tell(sentence))

    def complete(self, game: Game, text: str) -> dict[str, Any]:
        return self._goals(game).complete(text)._asdict()

    def adopt(self, game: Game, edit: str) -> str:
        """Make an edit as it was given to `what_if`."""
        return in_brief(self._goals(game).change(lambda store: read_edit(edit, store)[0], edit))

    def undo(self, game: Game, change: int | None = None) -> str:
        return in_brief(self._goals(game).undo(change))

    def log(self, game: Game) -> list[dict[str, Any]]:
        return [
            {
                "id": one.id,
                "what": one.sentence or "; ".join(map(str, one.edits)),
                "undone": one.undone,
                "replaced": bool(one.replaced_by),
                "idle": one.idle,
            }
            for one in self._goals(game).log()
        ]

    def diff(self, game: Game) -> str:
        return in_brief(self._goals(game).diff())

    def export(self, game: Game, format: str) -> str:
        return self._goals(game).export(format=format)

    def upload(self, game: Game, name: str, text: str) -> str:
        """Import a file that the page has read. Its name only tells the format."""
        return str(import_text(self._agent.loader, self._ref(game), text.replace("\r\n", "\n"), Path(name)))

    def influences(self, game: Game, term: str = "") -> dict[str, Any]:
        """List the model's terms, and draw and cite the influences around one, by default a top goal's."""
        store = self._goals(game).store
        lattice = store.lattice
        known = store.model.influences + lattice.told
        counts = Counter(end for one in known for end in (one.effect, one.cause))
        chosen = next((one for one in counts if str(one) == term), lattice.tops[0])
        around = [one for one in known if chosen in (one.cause, one.effect)]
        rows = [
            {"words": in_words(one, lattice), "influence": one}
            for one in sorted(around, key=lambda one: one.effect != chosen)[:MOST_ROWS]
        ]
        return {
            "terms": sorted((str(one), count) for one, count in counts.items()),
            "term": str(chosen),
            "goal": lattice.by_term[chosen].name if chosen in lattice.by_term else "",
            "svg": influences_around(chosen, around).svg(standalone=False),
            "rows": rows,
        }

    def episodes(self, game: Game) -> list[dict[str, Any]]:
        fields = ("id", "player", "level", "seed", "outcome", "score", "turns")
        return [{field: getattr(one, field) for field in fields} for one in self._agent.episodes(game.name)[::-1]]

    def play(self, game: Game, match: Match, seed: int) -> int:
        if (match.player or "").casefold() == "human":
            raise InputError('a human plays in a terminal, with "goalwright play --player human"')
        return self._agent.play(
            game.name, match.player, match.level, seed, match.turns, game.settings | match.settings
        ).id

    def episode(self, id: int) -> dict[str, Any]:
        return recording.traces(self._agent, self._agent.archive.episode(id))

    def boards(self, id: int) -> recording.Film:
        return recording.film(self._agent, id)

    def chain(self, id: int, goals: list[str]) -> str:
        """Draw a chain of goals in the lattice that an episode was played by."""
        if self._played[0] != id:
            self._played = id, self._agent.archive.lattice(self._agent.archive.episode(id).id)
        return recording.chain(self._played[1], goals)

    def report(self, id: int) -> str:
        return report(self._agent, self._agent.archive.episode(id))

    def why_not(self, id: int, action: str, turn: int) -> list[str]:
        return [str(refusal) for refusal in self._agent.why_not(action, id, turn)]

    def what_if(self, game: Game, edit: str, match: Match, seeds: list[int]) -> dict[str, Any]:
        settings = game.settings | match.settings
        result = self._agent.what_if(game.name, edit, match.player, match.level, seeds, match.turns, settings)
        return {"result": result, "difference": in_brief(result.difference)}

    def query(self, sparql: str) -> dict[str, Any]:
        from goalwright.web.querying import ask_briefly

        self._agent.loader.refresh()
        rows, count = ask_briefly(self._agent.kb.path, sparql, MOST_ROWS)
        return {"rows": rows, "count": count}

    def _outline(self, lattice: Lattice, focus: Goal | None) -> Outline:
        """Return the outline under a goal: the last one, if only what it does not show has changed."""
        shape = focus and focus.term, lattice.tops, [goal.name for goal in lattice.goals], lattice.links
        if not (self._outlined and self._outlined[0] == shape):
            self._outlined = shape, Outline.of(lattice, focus).largest_first()
        return self._outlined[1]

    def _ref(self, game: Game) -> GameRef:
        return self._agent.loader.find(game.name).configured(game.settings)

    def _goals(self, game: Game) -> Goals:
        ref = self._ref(game)
        return self._kept.setdefault(ref.key, KeptGoals(self._agent.loader, ref))


CALLS = frozenset(name for name in vars(WebApi) if not name.startswith("_"))
