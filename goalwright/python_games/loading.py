"""Running a user's Python file, and standing in for the game that it defines."""

import ast
import inspect
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from kb.errors import InputError
from kb.files import read_text
from reasoner.domain import Domain, Rules
from reasoner.game import Game, Match, Study
from reasoner.model import Model
from reasoner.sample import Demonstration
from reasoner.settings import Settings
from reasoner.simple import blaming

_ONE_GAME = "the file should define one subclass of SimpleGame or Game"
_OUR_PACKAGES = ("reasoner", "gvgp_games", "freeciv_lite")


class PythonGame(Game):
    """It is pickled as its source text, so that a worker needs no file. Code is never run from the knowledge base."""

    def __init__(self, path: Path, settings: Settings, source: str | None = None) -> None:
        self._made_from = path, dict(settings), read_text(path) if source is None else source
        with blaming(path), redirect_stdout(sys.stderr):  # what the file prints must not spoil --json
            module = _run(path, self._made_from[2])
            self.game = game = _game_class(module, path)(path, settings)
        if not isinstance(getattr(game, "domain", None), Domain):
            raise InputError(f"{type(game).__name__} has no domain: set self.domain, or subclass SimpleGame", path)
        rules = getattr(game, "rules", Rules((), (), {}))
        self.rules = replace(
            rules, files=tuple(dict.fromkeys((str(path), *rules.files, *_imported_beside(module, path.parent))))
        )
        self.domain, self.levels, self.goals_file = game.domain, game.levels, game.goals_file
        self.instructor, self.lessons, self.can_be_won = game.instructor, game.lessons, game.can_be_won

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonGame, self._made_from

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        with blaming(self._made_from[0]):
            return self.game.start(level, seed, turns, settings)

    def learn(self, study: Study) -> Model:
        with blaming(self._made_from[0]):
            return self.game.learn(study)

    def demonstrations(self, study: Study) -> Iterable[Demonstration]:
        return self.game.demonstrations(study)

    def export_demonstrations(self, model: Model, folder: Path) -> list[Path]:
        return self.game.export_demonstrations(model, folder)

    def resume(self, file: Path, settings: Settings) -> Match:
        return self.game.resume(file, settings)


def _run(path: Path, source: str) -> ModuleType:
    """Run a file as the module of its own name, unless that would hide another. It can import the files beside it."""
    if not _may_define_a_game(tree := ast.parse(source, str(path)), path.parent):
        raise InputError(f"{_ONE_GAME}; it has no such class, so it was not run", path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    known = sys.modules.get(path.stem)
    spec = None if known or not path.stem.isidentifier() else find_spec(path.stem)
    origin = getattr(known, "__file__", "") if known else spec and spec.origin
    name = path.stem if origin == str(path) else f"game_{sha256(bytes(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(tree, str(path), "exec"), vars(module))
    return module


def _may_define_a_game(tree: ast.Module, folder: Path) -> bool:
    """Tell a game from some other script, which a slip or somebody else's knowledge base must not set going."""
    nodes = list(ast.walk(tree))
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    has_source = any(name.split(".")[0] in _OUR_PACKAGES or (folder / f"{name}.py").is_file() for name in modules)
    return has_source and any(isinstance(node, ast.ClassDef) and node.bases for node in nodes)


def _imported_beside(module: ModuleType, folder: Path) -> list[str]:
    """Return the files beside a game that it takes names from, since they hold its rules too."""
    used = (inspect.getmodule(value) for value in vars(module).values())
    files = (Path(getattr(each, "__file__", None) or "") for each in used)
    return sorted({str(file) for file in files if file.parent == folder})


def _game_class(module: ModuleType, path: Path) -> type[Game]:
    own = [
        each
        for each in dict.fromkeys(value for value in vars(module).values() if inspect.isclass(value))
        if issubclass(each, Game) and each.__module__ == module.__name__
    ]
    last = [each for each in own if not any(other is not each and issubclass(other, each) for other in own)]
    if len(last) != 1:
        found = ", ".join(each.__name__ for each in last) or "none"
        raise InputError(f"{_ONE_GAME}, but defines {found}", path)
    if missing := sorted(last[0].__abstractmethods__):
        raise InputError(f"{last[0].__name__} lacks {' and '.join(missing)}", path)
    return last[0]
