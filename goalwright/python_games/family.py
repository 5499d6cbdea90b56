"""The players of a game in a Python file."""

from reasoner.family import Family
from reasoner.players.kinds import PREVIEWS, RATIONAL, REFLECTIVE, STEPS

FAMILY = Family(
    name="python",
    summary="a .py file that defines one Game",
    game="goalwright.python_games.loading:PythonGame",
    bundled={},
    players=(REFLECTIVE._replace(settings=(PREVIEWS, STEPS)), RATIONAL),
    locate=lambda path: path if path.suffix.lower() == ".py" and path.is_file() else None,
)
