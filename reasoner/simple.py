"""A game of one player in a few lines: a goal, some named values, and a method for each action."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from numbers import Real
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

import numpy as np

from kb.errors import InputError, did_you_mean
from reasoner.domain import ActionType, Condition, Domain, Fact, Rules, Source, Term
from reasoner.game import Game, Match, Options, Study
from reasoner.lattice.naming import direction_of, read_aim
from reasoner.model import Model
from reasoner.sample import Action, Entity, Sample, Table
from reasoner.settings import Settings
from reasoner.trace import Outcome

PLAYER = Entity("player", 0)
_ONE_ID = np.zeros(1, np.int64)
_FIXED = (int, float, str, bool, tuple, frozenset, type(None))  # values that a copy can share
_GIVEN = ("turn", "level", "rng")


class State:
    """The game's values as attributes or items, beside `turn`, `level` and `rng`, a NumPy generator."""

    __slots__ = ("__dict__", *_GIVEN)
    turn: int
    level: int
    rng: np.random.Generator

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.__dict__[name] = value

    def copy(self, rng: np.random.Generator) -> "State":
        other = State()
        other.__dict__ = {k: v if type(v) in _FIXED else _copied(v) for k, v in self.__dict__.items()}
        other.turn, other.level, other.rng = self.turn, self.level, rng
        return other


def action(method: Any = None, *, cost: Any = None, when: Any = None, of: Iterable[Any] | None = None) -> Any:
    """Mark a method `(self, state)` as an action.

    `cost` maps values to what the action takes of them; it is legal only if they suffice and `when(state)` is true.
    With `of` there is an action for each of its items, which the method, `when` and a `cost` function also get.
    """

    def marked(method: Any) -> Any:
        method.declared = cost or {}, when, [()] if of is None else [(item,) for item in of]
        return method

    return marked(method) if method else marked


class Move(NamedTuple):
    term: Term
    method: Callable[..., None]
    arguments: tuple[Any, ...]
    cost: tuple[tuple[str, float], ...]
    when: Callable[..., bool] | None
    source: Source

    def is_legal(self, state: State) -> bool:
        for name, amount in self.cost:
            if state.__dict__[name] < amount:
                return False
        return self.when is None or bool(self.when(state, *self.arguments))

    def apply(self, state: State) -> None:
        for name, amount in self.cost:
            state.__dict__[name] -= amount
        self.method(state, *self.arguments)


class SimpleGame(Game):
    """Each turn the player takes one action or waits, and then `end_turn` runs. The player sees the whole state."""

    goal: ClassVar[str | tuple[str, ...]] = ""  # such as "maximize coins" or "achieve has key"; the first counts most
    state: ClassVar[Mapping[str, Any]] = {}  # the first values. Numbers and truths, also in lists and dicts, are terms
    turns: ClassVar[int] = 30
    _actions: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        """Collect the actions. One may have any name, even "start" or "learn", since it hides no method of ours."""
        own = {name: value for name, value in vars(cls).items() if hasattr(value, "declared")}
        cls._actions = cls._actions | own
        for name in own.keys() & dir(SimpleGame):
            delattr(cls, name)

    def setup(self, state: Any) -> None:
        """Change the first state, as by `state.level` or `state.rng`."""

    def end_turn(self, state: Any) -> None:
        """Do what happens each turn, after the action."""

    def outcome(self, state: Any) -> Outcome | None:
        """Return "win", "loss" or "tie" to end the game early."""
        return None

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path = path
        if not (isinstance(self.state, Mapping) and self.state and self.goal):
            raise InputError(
                'a SimpleGame needs a goal and a state, as in goal = "maximize coins"; state = {"coins": 0}', path
            )
        if taken := [name for name in self.state if name in (*_GIVEN, "copy")]:
            raise InputError(f'"{taken[0]}" is given by the game, so the state cannot have it', path)
        if not isinstance(self.turns, int) or self.turns < 1:
            raise InputError(f"turns is a whole number from 1, not {self.turns!r}", path)
        places = {
            _term(name, key): (name, key, first) for name, value in self.state.items() for key, first in _numbers(value)
        }
        truths = [term for term, (_, _, first) in places.items() if isinstance(first, bool)]
        amounts = [term for term in places if term not in truths]
        self.places = [
            places[term][:2] for term in amounts + truths
        ]  # by column of a sample: a name, and a key or None
        self.moves = list(self._moves())
        types = tuple(ActionType(move.term, *_needs(move)) for move in self.moves)
        domain = Domain(PLAYER.type, (), tuple(amounts), types, tuple(truths))
        try:
            tops = tuple(read_aim(text, domain) for text in ([self.goal] if isinstance(self.goal, str) else self.goal))
        except InputError as error:
            raise InputError(f"the goal cannot be read: {error.cause}", path) from None
        self.domain = Domain(PLAYER.type, tops, tuple(amounts), types, tuple(truths))
        self.can_be_won = type(self).outcome is not SimpleGame.outcome or tops[0].kind not in ("maximize", "minimize")
        self.top_place = places[tops[0].term][:2]
        facts = [
            Fact("value", name, "starts as", repr(value), Source("rule", "", path.name))
            for name, value in self.state.items()
        ]
        facts += [Fact("action", move.term.phrase, "costs", repr(dict(move.cost)), move.source) for move in self.moves]
        self.rules = Rules((str(path),), tuple(facts), {"values": len(self.state), "actions": len(self.moves)})

    def _moves(self) -> Iterator[Move]:
        for name, function in self._actions.items():
            method, (cost, when, choices) = function.__get__(self), function.declared
            for arguments in choices:
                source, stocks = self.source_of(method), cost(*arguments) if callable(cost) else cost
                for stock in (stock for stock in stocks if not isinstance(self.state.get(stock), Real)):
                    cause = f'{name} costs "{stock}", which is no number in the state{did_you_mean(stock, self.state)}'
                    raise InputError(cause, self.path, source.line)
                parts = (part for each in arguments for part in (each if isinstance(each, tuple) else (each,)))
                term = Term(PLAYER.type, name.replace("_", " "), " ".join(map(str, parts)).replace("_", " "))
                yield Move(term, method, arguments, tuple(stocks.items()), when, source)

    def source_of(self, function: Any) -> Source:
        code = inspect.unwrap(function).__code__
        return Source("rule", code.co_name, Path(code.co_filename).name, code.co_firstlineno)

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> "SimpleMatch":
        state = State()
        state.__dict__ = deepcopy(dict(self.state))
        state.turn, state.level, state.rng = 0, level, np.random.default_rng(seed)
        self.setup(state)
        return SimpleMatch(self, state, turns or self.turns)

    def learn(self, study: Study) -> Model:
        """Return the influences that experiments on the state show."""
        if study.watch or study.practice:
            raise InputError("this game is learned by experiment, not by watching or practice")
        model: Model = resolve_name("reasoner.learning.probing:probe")(self)
        return model

    def values(self, state: State) -> list[float]:
        """Return a state's terms, in the order of a sample."""
        held = state.__dict__
        return [held[name] if key is None else held[name][key] for name, key in self.places]


class SimpleMatch(Match):
    def __init__(self, game: SimpleGame, now: State, last_turn: int) -> None:
        super().__init__(game.domain)
        self.game, self.now, self.last_turn = game, now, last_turn
        self._has_acted = False
        self._outcome: Outcome | None = None

    turn = property(lambda self: self.now.turn)
    outcome = property(lambda self: self._outcome)

    @property
    def score(self) -> float:
        """The first goal's value, negated if less is wanted."""
        name, key = self.game.top_place
        return (
            direction_of(self.domain.tops[0].kind) * float(self.now[name] if key is None else self.now[name][key]) + 0.0
        )

    def fork(self, rng: np.random.Generator) -> "SimpleMatch":
        other = SimpleMatch(self.game, self.now.copy(rng), self.last_turn or 0)
        other._has_acted, other._outcome = self._has_acted, self._outcome
        return other

    def reseed(self, seed: int) -> None:
        self.now.rng = np.random.default_rng(seed)

    def actors(self) -> list[Entity]:
        return [] if self._has_acted else [PLAYER]

    def options(self, actor: Entity) -> Options:
        try:
            types = (
                [] if self._has_acted else [at for at, move in enumerate(self.game.moves) if move.is_legal(self.now)]
            )
        except Exception as error:
            raise blamed(error, self.game.path) from error
        return Options(np.array(types, np.int64), np.full(len(types), -1))

    def perform(self, action: Action) -> bool:
        move = self.game.moves[action.type]
        try:
            if self._has_acted or not move.is_legal(self.now):
                return False
            move.apply(self.now)
        except Exception as error:
            raise blamed(error, self.game.path) from error
        self._has_acted = True
        return True

    def advance(self) -> None:
        game, now, kind = self.game, self.now, self.domain.tops[0].kind
        try:
            game.end_turn(now)
            now.turn, self._has_acted = now.turn + 1, False
            self._outcome = game.outcome(now) or None
        except Exception as error:
            raise blamed(error, game.path) from error
        if len(now.__dict__) != len(game.state):
            name = min(now.__dict__.keys() ^ game.state.keys())
            raise InputError(
                f'"{name}" is set, but is not in the first state{did_you_mean(name, game.state)}', game.path
            )
        if self._outcome not in (None, "win", "loss", "tie"):
            raise InputError(f'outcome returns "win", "loss", "tie" or None, not {self._outcome!r}', game.path)
        if not self._outcome and kind in ("achieve", "maintain", "prevent"):
            is_met = self.score > 0 if kind != "prevent" else self.score == 0
            if is_met == (kind == "achieve") or now.turn == self.last_turn:
                self._outcome = "win" if is_met else "loss"
        elif not self._outcome and now.turn == self.last_turn:
            self._outcome = "tie"

    def sample(self) -> Sample:
        try:
            return Sample({PLAYER.type: Table(_ONE_ID, np.array([self.game.values(self.now)], np.float32))}, {})
        except (TypeError, ValueError, LookupError) as error:
            cause = "a value that began as a number, or as a list or dict of numbers, must keep its shape"
            raise InputError(f"{cause} ({error!r}); begin one that grows as empty", self.game.path) from None

    def name(self, entity: Entity) -> str:
        return entity.type

    def unmet(self, action_type: int, actor: Entity) -> list[str]:
        move = self.game.moves[action_type]
        short = [
            f"{amount:g} {name}, and there is {self.now[name]:g}"
            for name, amount in move.cost
            if self.now[name] < amount
        ]
        return short or [f'its "when" to hold [{move.source}]'] * (not move.is_legal(self.now))

    def state(self) -> dict[str, Any]:
        values = {
            k: sorted(v, key=repr) if type(v) in (set, frozenset) else v
            for k, v in self.now.copy(self.now.rng).__dict__.items()
        }
        return super().state() | {"values": values}


def blamed(error: BaseException, file: Path) -> InputError:
    """Return an error in a user's code as bad input, at the last line of their file that it passed."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, SyntaxError):
        return InputError(error.msg, error.filename or file, error.lineno)
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(file)]
    return InputError(f"{type(error).__name__}: {error}", file, lines[-1] if lines else None)


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise blamed(error, file) from error


def _copied(value: Any) -> Any:
    """Return a copy with plain numbers for NumPy's, which its generator draws, so that equal states look equal."""
    if isinstance(value, np.generic):
        return value.item()
    if type(value) is dict:
        return {key: each if type(each) in _FIXED else _copied(each) for key, each in value.items()}
    if type(value) in (list, set):
        return type(value)([each if type(each) in _FIXED else _copied(each) for each in value])
    return deepcopy(value)


def _numbers(value: Any) -> list[tuple[Any, Any]]:
    """Return the numbers in a value, each with its key; None for the value itself."""
    if isinstance(value, Real):
        return [(None, value)]
    items = list(
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list | tuple) else ()
    )
    return items if all(isinstance(each, Real) for _, each in items) else []


def _term(name: str, key: Any = None) -> Term:
    return Term(PLAYER.type, name.replace("_", " "), "" if key is None else str(key).replace("_", " "))


def _needs(move: Move) -> tuple[tuple[Condition, ...], str, tuple[tuple[Term, float], ...]]:
    costs = tuple((_term(name), float(amount)) for name, amount in move.cost)
    return tuple(Condition((term,), amount, source=move.source) for term, amount in costs), "", costs
