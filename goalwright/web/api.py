"""What the page can ask. Each call is a verb of the Python API, with the drawing that shows its result."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from goalwright.drawing import lattice as lattices
from goalwright.drawing.nets import influences_around
from goalwright.goals import Goals
from goalwright.importing import import_text
from goalwright.outline import Outline
from goalwright.outputs import folders_of
from goalwright.registry import HUMAN, GameRef, families, players_of
from goalwright.replay import ref_of
from goalwright.verbs import Verbs
from goalwright.views import GoalSheet, in_brief
from goalwright.web.debugging import DebuggingApi
from goalwright.web.editing import EditResult, KeptGoals
from goalwright.web.report import report
from goalwright.web.sessions import Sessions
from goalwright.what_if import read_edit, try_edit
from kb.errors import InputError
from kb.files import without_folders
from reasoner.domain import Influence
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import Goal, Lattice, plain
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import identities
from reasoner.trace import Episode
from reasoner.wording import in_words

MOST_FOUND = 40
MOST_ROWS = 1000

Values = dict[str, str | int | float | bool]


class GameChoice(Struct, frozen=True):
    """A game, with the settings that give it a lattice of its own."""

    name: str
    settings: Values = {}


class View(Struct, frozen=True):
    """Which part of a lattice the page shows."""

    unfolded: dict[str, int] | None = None  # None: a first view
    focus: str = ""  # the goal that is drawn as the root
    selected: str = ""
    revealed: str = ""  # a goal that is drawn though its branch is folded


class MatchForm(Struct, frozen=True):
    """What the forms for playing hold."""

    player: str | None = None
    level: int | None = None
    turns: int | None = None
    settings: Values = {}


class WebApi(DebuggingApi):
    """Answers one call at a time."""

    def __init__(self, kb: Path, game: str | None, sessions: Sessions) -> None:
        super().__init__(Verbs(kb), sessions)
        self._first_game = game
        self._kept: dict[str, KeptGoals] = {}
        self._outlined: tuple[object, Outline] | None = None

    def games(self) -> dict[str, Any]:
        """List the games that have been learned, then the played and the bundled ones, and choose the one to open."""
        kb = self._agent.kb
        learned = [
            GameChoice(one.name, one.settings) for one in identities(kb) if GameStore(kb, one.key).sound_edition()
        ]
        episodes = self._agent.episodes()
        distinct = {(one.game, str(one.settings)): one for one in episodes}
        others = [GameChoice(self._first_game)] if self._first_game else []
        others += map(self._game_of, episodes[-1:])
        first = next(iter(others + learned), None)
        others += map(self._game_of, distinct.values())
        others += (GameChoice(name) for family in families() for name in family.bundled)
        unique = [game for at, game in enumerate(others) if game not in learned + others[:at]]
        listed = [{"game": game, "learned": game in learned} for game in learned + unique]
        kinds = [{"summary": family.summary, "games": list(family.bundled)} for family in families()]
        return {"kb": kb.path.name, "games": listed, "first": first, "families": kinds}

    def players(self, game: GameChoice) -> list[dict[str, Any]]:
        kinds = players_of(self._ref(game).family).values()
        return [{"name": k.name, "summary": k.summary, "lattice": k.uses_lattice} for k in kinds if k.name != "human"]

    def lattice(self, game: GameChoice, view: View) -> dict[str, Any]:
        """Draw a view of the lattice. A goal of the view that is gone is left out of it."""
        lattice = self._goals(game).lattice
        focus, selected = lattice.by_name.get(view.focus), lattice.by_name.get(view.selected)
        outline = self._outline(lattice, focus)
        if focus and selected and selected.name not in outline.children:
            focus, outline = None, self._outline(lattice, None)
        unfolded = lattices.overview(outline) if view.unfolded is None else view.unfolded
        lit = lattice.chains.get(selected.term, ()) if selected else ()
        drawing = lattices.drawing(lattice, outline, unfolded, (view.selected, view.revealed), lit)
        return {
            "svg": drawing.svg(standalone=False),
            "view": View(unfolded, focus.name if focus else "", selected.name if selected else "", view.revealed),
            "sheet": selected and GoalSheet.of(lattice, selected),
            "bans": selected and {side: _bans(lattice, getattr(selected, side)) for side in ("means", "harms")},
            "tops": [lattice.by_term[top].name for top in lattice.tops if not lattice.by_term[top].wish],
            "wishes": [goal.name for goal in lattice.wishes],
            "counts": {"goals": len(lattice.goals), "active": len(lattice.chains), "tradeoffs": len(lattice.tradeoffs)},
            "policies": [str(policy) for policy in lattice.policies],
            "forbidden": [str(term) for term in lattice.forbidden],
            "roles": [{"name": role.name, "actors": role.actors} for role in lattice.roles],
        }

    def search(self, game: GameChoice, text: str) -> list[dict[str, str]]:
        """Find the goals that have all the words in their names, then those that have them in an action."""
        words, found = plain(text).split(), []
        for goal in self._goals(game).lattice.goals:
            for way in (goal.name, *(means.cause.phrase for means in goal.means)):
                if all(word in plain(way) for word in words):
                    found.append({"name": goal.name, "action": "" if way is goal.name else way})
                    break
        return sorted(found, key=lambda entry: (bool(entry["action"]), len(entry["name"])))[:MOST_FOUND]

    def edit(self, game: GameChoice, words: list[str]) -> EditResult:
        return self._goals(game).made(lambda goals: in_brief(goals.edit(*words)))

    def tell(self, game: GameChoice, sentence: str) -> EditResult:
        return self._goals(game).made(lambda goals: str(goals.tell(sentence)))

    def complete(self, game: GameChoice, text: str) -> dict[str, Any]:
        return self._goals(game).complete(text)._asdict()

    def stamp(self, game: GameChoice) -> str:
        return self._goals(game).stamp()

    def adopt(self, game: GameChoice, edit: str, stamp: str | None) -> EditResult:
        """Make an edit in any form that `what_if` takes. With a stamp, the lattice must be the one that was tried."""
        understood: list[str] = []

        def read(store: GameStore) -> list[Edit]:
            if stamp not in (None, self.stamp(game)):
                raise InputError("the lattice has changed since this edit was tried; play both again")
            edits, meanings = read_edit(edit, store)
            understood[:] = (f"Understood: {words}." for words in meanings)
            return edits

        def make(goals: Goals) -> str:
            difference = goals.change(read, edit)
            return "\n".join([*understood, in_brief(difference)])

        return self._goals(game).made(make)

    def undo(self, game: GameChoice, change: int | None = None) -> EditResult:
        return self._goals(game).made(lambda goals: f"Undone.\n{in_brief(goals.undo(change))}")

    def redo(self, game: GameChoice, change: int) -> EditResult:
        return self._goals(game).made(lambda goals: f"Redone.\n{in_brief(goals.redo(change))}")

    def log(self, game: GameChoice) -> list[dict[str, Any]]:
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

    def diff(self, game: GameChoice) -> str:
        return in_brief(self._goals(game).diff())

    def export(self, game: GameChoice, format: str) -> str:
        return self._goals(game).export(format=format)

    def upload(self, game: GameChoice, name: str, text: str) -> EditResult:
        """Import a file that the page has read. Its name only tells the format."""
        text = text.replace("\r\n", "\n")
        return self._goals(game).made(lambda goals: str(import_text(goals.loader, goals.ref, text, Path(name))))

    def influences(self, game: GameChoice, term: str = "") -> dict[str, Any]:
        """List the model's terms, and draw and cite the influences around one, by default a top goal's."""
        store = self._goals(game).store
        lattice = store.lattice
        known = store.model.influences + lattice.told
        counts = Counter(end for one in known for end in (one.effect, one.cause))
        chosen = next((one for one in counts if str(one) == term), lattice.measure(lattice.tops[0]))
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

    def episodes(self, game: GameChoice) -> list[dict[str, Any]]:
        """List the episodes that belong to a game's lattice, newest first, each with the settings that it adds."""
        ref, fields = self._ref(game), ("id", "player", "level", "seed", "outcome", "score", "turns")
        return [
            {field: getattr(one, field) for field in fields}
            | {"settings": {name: value for name, value in one.settings.items() if name not in ref.shaping}}
            for one in self._agent.episodes(game.name)[::-1]
            if ref._replace(given=one.settings).shaping == ref.shaping
        ]

    def game_of(self, id: int) -> GameChoice:
        return self._game_of(self._agent.archive.episode(id))

    def play(self, game: GameChoice, match: MatchForm, seed: int, ticket: str = "") -> int:
        """Play and store an episode, taking notes on the way, so that its values and branches are there at once."""
        settings = self._match_ref(game, match).given
        live = self._agent.live(game.name, match.player, match.level, seed, match.turns, settings)
        live.follows_edits = False
        self._sessions.playing[ticket] = live
        try:
            episode = live.finish()
        finally:
            self._sessions.playing.pop(ticket, None)
        self._sessions.add_live(live)
        return episode.id

    def turn_reached(self, ticket: str) -> int | None:
        """Return how far the `play` with this ticket has come, while it goes on."""
        live = self._sessions.playing.get(ticket)
        return live.turn if live else None

    def begin_live(self, game: GameChoice, match: MatchForm, seed: int) -> dict[str, Any]:
        """Begin a live game, paused before its first turn. Its settings can name another lattice than the open one."""
        ref = self._match_ref(game, match)
        live = self._agent.live(game.name, match.player, match.level, seed, match.turns, ref.given)
        return {"key": self._sessions.add_live(live), "game": GameChoice(ref.name, ref.shaping)}

    def latest_live(self, game: GameChoice) -> str | None:
        """Return the key of the game's unfinished live episode that was used last, in any tab."""
        key, lives = self._ref(game).key, self._sessions.lives.latest_first()
        return next((at for at, one in lives if one.live.ref.key == key and not one.live.episode), None)

    def report(self, id: int) -> str:
        return report(self._agent, self._agent.archive.episode(id))

    def review(self, game: GameChoice) -> str:
        """Return the quick review of a game's rules, for which no game is played, as a page."""
        from goalwright.review.report import page
        from goalwright.review.reviewing import review

        loader = self._agent.loader
        result = review(loader, self._ref(game), against=False, levels=None, games=0, turns=None, workers=1)
        return without_folders(page(result), folders_of(loader))

    def why_not(self, id: int, action: str, turn: int, actor: str | None = None) -> list[str]:
        """Answer for one actor or, if the action is for actors of another kind, for those."""
        with suppress(InputError):
            return [str(refusal) for refusal in self._agent.why_not(action, id, turn, actor)]
        return [str(refusal) for refusal in self._agent.why_not(action, id, turn)]

    def what_if(self, game: GameChoice, edit: str, match: MatchForm, seeds: list[int]) -> dict[str, Any]:
        """Try an edit under just what the form holds. Its settings can name another lattice than the open one."""
        ref = self._match_ref(game, match)
        tried = GameChoice(ref.name, ref.shaping)
        stamp = KeptGoals(self._agent.loader, ref).stamp()
        result = try_edit(self._agent.loader, ref, edit, match.player, match.level, seeds, match.turns, ref.given)
        return {"result": result, "difference": in_brief(result.difference), "game": tried, "stamp": stamp}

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

    def _ref(self, game: GameChoice) -> GameRef:
        return self._agent.loader.find(game.name).configured(game.settings)

    def _match_ref(self, game: GameChoice, match: MatchForm) -> GameRef:
        """Return the game with a form's settings. No seat is for a human, who would wait at the server's terminal."""
        ref = self._ref(game)
        kind = ref.player(match.player)
        ref = ref.configured(game.settings | match.settings, kind)
        if HUMAN.name in (kind.name, ref.settings.get("opponent", "").casefold()):
            raise InputError('a human plays in a terminal, with "goalwright play --player human"')
        return ref

    def _game_of(self, episode: Episode) -> GameChoice:
        with suppress(InputError):  # nothing else is left of its game
            return GameChoice(episode.game, ref_of(self._agent.loader, episode).shaping)
        return GameChoice(episode.game)

    def _goals(self, game: GameChoice) -> KeptGoals:
        ref = self._ref(game)
        return self._kept.setdefault(ref.key, KeptGoals(self._agent.loader, ref))


def _bans(lattice: Lattice, acts: Sequence[Influence]) -> list[list[str]]:
    """Return for each action what forbids it: a prohibition, or wishes that hold at some times or places."""
    wishes = ((goal.name, goal.wish) for goal in lattice.wishes if goal.enabled)
    banned = [(name, wish.actions) for name, wish in wishes if wish and wish.kind == "never"]
    return [[name for name, terms in [("forbidden", lattice.forbidden), *banned] if act.cause in terms] for act in acts]


CALLS = frozenset(name for name in dir(WebApi) if not name.startswith("_"))
