"""The protocol at which games and players meet."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kb.errors import InputError, did_you_mean
from reasoner.board import Board
from reasoner.domain import Condition, Domain, Rules
from reasoner.lattice.structure import Lattice, plain
from reasoner.model import Model
from reasoner.sample import Action, Demonstration, Entity, Event, Sample
from reasoner.settings import Settings
from reasoner.trace import Decision, Outcome, Pass
from reasoner.worths import GoalWorths

if TYPE_CHECKING:
    from reasoner.lattice.edits import Edit

Progress = Literal["running", "succeeded", "failed"]


class Options(NamedTuple):
    """An actor's legal actions."""

    types: NDArray[np.integer]  # by option: an index of `Domain.actions`
    targets: NDArray[np.integer]  # by option: an entity's id, or -1


class Prospects(NamedTuple):
    """Actions that would be legal once an actor had got to their targets."""

    types: NDArray[np.integer]  # by prospect: an index of `Domain.actions`
    targets: NDArray[np.integer]  # by prospect: an entity's id
    turns: NDArray[np.floating]  # by prospect: how long the way takes; 0 if the actor is there


class Preview(NamedTuple):
    """What a game's display tells of some actions before they are taken."""

    turns: NDArray[np.floating]  # by action: how long it takes, once begun; infinite if it would never end
    changes: NDArray[np.floating]  # by action, then by `previewed`: summed over my entities, were it done now
    pace: float = 0.0  # how fast the stock that they wait for is likely to fill meanwhile; 0 if that is not shown
    meanwhile: NDArray[np.floating] | None = None  # the changes while it is under way, as in a revolution
    affected: NDArray[np.integer] | None = None  # by action: the id of the one entity whose guard it changes, or -1


class Match(ABC):
    """One episode in progress, as one player sees it. Each turn the players `act`, then the runner calls `advance`.

    What only some games offer, such as previews, is in `reasoner.capabilities`.
    """

    replayable = True  # the seed and the actions fix the episode; if not, its boards are stored
    is_plain_data = False  # its state is all in Python's objects and NumPy's arrays, so a copy of those is exact
    first_turn: int | None = None  # the runner sets it, for a player that is seated later
    last_turn: int | None = None  # the value of `turn` at which the game ends at the latest, if players are told

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.history: list[tuple[int, Action]] = []  # the accepted actions, with their turns
        self.watcher: Callable[[Action], None] | None = None  # called after each of them
        self.forewarn: Callable[[Action], None] | None = None  # called before each action is tried
        self.intercept: Callable[[Action], bool | None] | None = None  # answers for `act`, unless it returns None

    @property
    @abstractmethod
    def turn(self) -> int: ...

    @property
    @abstractmethod
    def score(self) -> float: ...

    @property
    @abstractmethod
    def outcome(self) -> Outcome | None:
        """None while the game goes on. A game ends by itself at its turn limit."""

    @abstractmethod
    def actors(self) -> Sequence[Entity]:
        """Return my entities that can be given an action now."""

    @abstractmethod
    def options(self, actor: Entity) -> Options:
        """Return an actor's legal actions: none if it has gone."""

    @abstractmethod
    def perform(self, action: Action) -> bool:
        """Carry out an action, or refuse it by returning False. Players call `act`."""

    @abstractmethod
    def advance(self) -> None:
        """End the turn, for the rivals too."""

    @abstractmethod
    def sample(self) -> Sample:
        """Return the visible value of every term, in arrays that later turns leave alone."""

    def board(self) -> Board:
        """Return a picture of the state. By default there is none, and my own terms are shown as gauges."""
        table = self.sample().tables.get(self.domain.me)
        values = table.values[0].tolist() if table and len(table.ids) else []
        gauges = zip((term.phrase for term in self.domain.terms_of(self.domain.me)), values, strict=False)
        return Board(1, 1, (), gauges=tuple(gauges))

    def act(self, action: Action) -> bool:
        """Carry out an action and record it; return whether it was accepted."""
        if self.intercept and (answer := self.intercept(action)) is not None:
            return answer
        if self.forewarn:
            self.forewarn(action)
        if not self.perform(action):
            return False
        self.history.append((self.turn, action))
        if self.watcher:
            self.watcher(action)
        return True

    def events(self) -> Sequence[Event]:
        """Return what has happened since the last `advance` began, in order. Acting can add to it."""
        return ()

    def rivals(self) -> Sequence["Match"]:
        """Return the other seats that need a player. Only the runner calls this."""
        return ()

    def options_among(self, actor: Entity, wanted: NDArray[np.bool_]) -> Options:
        """Return an actor's legal actions of some types, given as a mask. Override it where that saves work."""
        options = self.options(actor)
        keep = wanted[options.types]
        return Options(options.types[keep], options.targets[keep])

    def unmet(self, action_type: int, actor: Entity) -> Sequence[Condition | str]:
        """Return the preconditions that fail, where `sample` alone cannot tell."""
        return ()

    def name(self, entity: Entity) -> str:
        return f"{entity.type} {entity.id}"

    def describe(self, action: Action) -> str:
        """Return an action in words, starting with the phrase of its type."""
        kind = self.domain.actions[action.type]
        if kind.target and action.target >= 0:
            return f"{kind.term.phrase} {self.name(Entity(kind.target, action.target))}"
        return kind.term.phrase

    def types_of(self, action: Action) -> Sequence[int]:
        """Return the action types that an action counts as: its own, and any wider ones that users can speak of."""
        return (action.type,)

    def written(self, action: Action) -> str:
        """Return an action as a line of a file that `parse` reads."""
        return self.describe(action)

    def parse(self, text: str) -> Action:
        """Return the legal action that `describe` gives these words, for `replay`."""
        actions = {
            self.describe(action): action
            for actor in reversed(self.actors())
            for kind, target in zip(*self.options(actor), strict=True)
            for action in [Action(int(kind), actor, int(target))]
        }
        for words, action in actions.items():
            if plain(words) == plain(text):
                return action
        raise InputError(f'"{text}" is not a legal action at turn {self.turn}{did_you_mean(text, actions)}')

    def state(self) -> dict[str, Any]:
        """Return the state for `replay` to print, as JSON values."""
        return {"tick": self.turn, "score": self.score, "outcome": self.outcome}

    def stats(self) -> dict[str, Any]:
        """Return the game's own figures for the episode, as JSON values."""
        return {}

    def close(self) -> None:  # noqa: B027
        """Release whatever the match holds. The runner always calls this."""


class Study(NamedTuple):
    """What `learn` was asked to do."""

    settings: Settings  # the family's
    progress: Callable[[str, int, int], None]  # called with the stage, the steps done and the steps in all
    practice: int = 0  # games to play on top of a plain `learn`
    watch: tuple[Path, ...] = ()  # the user's demonstrations, in place of the instructor's
    previous: Model | None = None  # the stored model, if it is of the same rules


class Lesson(NamedTuple):
    """The set-up of one demonstration."""

    turns: int | None = None  # None: the game's own limit
    settings: Settings = {}  # noqa: RUF012  # in place of the study's
    opponent: str = ""  # "module:Class" of the player for `Match.rivals`; the instructor if empty
    instructor: str = ""  # in place of the game's
    stage: str = ""  # "module:function" that is given the new match, to set up a position


class Game(ABC):
    """A game's rules, read from `path`. Creating one imports no engine; `start` does."""

    rules: Rules
    domain: Domain
    levels: Sequence[int] = (0,)
    can_be_won: bool = True  # false if only the score counts, so that `review` gives its levels no verdicts
    instructor: str = ""  # "module:Class" of the scripted player that demonstrates; the legal player if empty
    lessons: Sequence[Lesson] = (Lesson(),) * 5  # the games that it demonstrates
    goals_file: Path | None = None  # its author's advice, as a `.goals` file: each line becomes an edit in the log

    def __init__(self, path: Path, settings: Settings) -> None:  # noqa: B027
        """Read the rules or raise `InputError`. Of the family's settings, use only those that shape the model."""

    @classmethod
    def from_rules(cls, rules: Rules, settings: Settings) -> Self | None:
        """Return the game that these facts describe, without opening a file; None if it can only be read from files."""
        if cls.build_from is Game.build_from:
            return None
        game = cls.__new__(cls)
        game.build_from(rules, settings)
        return game

    def build_from(self, rules: Rules, settings: Settings) -> None:
        """Set the game up from its facts alone, or raise `InputError`. A game that has this gets `from_rules`."""
        raise NotImplementedError

    @abstractmethod
    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        """Begin an episode of at most `turns` turns (None: the game's own limit), with the family's settings."""

    def learn(self, study: Study) -> Model:
        """Return the influence model. By default it is induced from the rules and `demonstrations`."""
        model: Model = resolve_name("reasoner.learning.induce:induce")(self, study)
        return model

    def demonstrations(self, study: Study) -> Iterable[Demonstration]:
        """Return games to learn from. By default the instructor plays them."""
        if study.watch:
            raise InputError("this game cannot learn from files")
        shown: Iterable[Demonstration] = resolve_name("reasoner.learning.watch:watch_instructor")(self, study)
        return shown

    def export_demonstrations(self, model: Model, folder: Path) -> list[Path]:
        """Write the demonstrations that a model keeps as files that `Study.watch` takes, and return those."""
        raise InputError("this game keeps no demonstrations")

    def resume(self, file: Path, settings: Settings) -> Match:
        """Return the position in a saved game, for advice."""
        raise InputError("this game has no saved games", file)


class Knowledge(NamedTuple):
    """What a player has learned of a game, with the user's edits applied to the lattice."""

    model: Model
    lattice: Lattice
    edits: tuple["Edit", ...] = ()  # those that made the lattice, for a player that grows its own


class Player(ABC):
    """Chooses actions in one match. `knowledge` is None unless its `PlayerKind` uses the lattice."""

    def __init__(self, match: Match, knowledge: Knowledge | None, settings: Settings, rng: np.random.Generator) -> None:
        self.match, self.knowledge, self.settings, self.rng = match, knowledge, settings, rng
        self.passes: list[Pass] = []

    @abstractmethod
    def play(self) -> Iterable[Decision]:
        """Make this turn's calls to `match.act`, and return or yield their traces."""

    def heat(self) -> Sequence[float]:
        """Return what to paint on the board at this turn, by cell from 0 to 1, such as a belief; or nothing."""
        return ()

    def stats(self) -> dict[str, Any]:
        """Return the player's own figures for the episode, as JSON values."""
        return {}

    # For a user who watches, and steps in. A player works without any of these.

    def worths(self) -> GoalWorths | None:
        """Return the worths that the decision just yielded was computed from, if it keeps one for each goal."""
        return None

    def surprises(self) -> Sequence[str] | None:
        """Return the expectations that have failed in this turn, in words; None if it has none that could."""
        return None

    def revised(self, knowledge: Knowledge) -> Self:
        """Return the player that goes on from this turn by an edited lattice. By default it starts afresh."""
        return type(self)(self.match, knowledge, self.settings, self.rng)

    def pursue(self, actor: Entity, action_type: int) -> Decision | None:
        """Take an action that the user forces, or set out for the best place for it. None leaves it to the caller."""
        return None

    def overruled(self, action: Action) -> None:
        """Take note that the user has carried out this action, in place of the one that it chose."""
        return
