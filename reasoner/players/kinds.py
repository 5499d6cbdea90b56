"""The general players, as families list them."""

from reasoner.family import PlayerKind
from reasoner.settings import Setting

LEGAL = PlayerKind("legal", "picks at random among the legal actions", "reasoner.players.legal:Legal")
RATIONAL = PlayerKind(
    "rational", "serves the highest goal that it can", "reasoner.players.rational:Rational", uses_lattice=True
)
PREVIEWS = Setting("previews", True, "use the game's previews where it has them; if not, only learned effects")
REFLECTIVE = PlayerKind(
    "reflective",
    "weighs actions by the marginal value of goals",
    "reasoner.players.reflective:Reflective",
    (PREVIEWS,),
    uses_lattice=True,
)
EXPERIMENTS = Setting(
    "experiments", 10, "games in which a plain learn tries out policies; 0 skips them", 0, 10_000, guides_learning=True
)
PATIENCE = Setting("patience", 3000, "turns without progress after which a plan has failed", 1)
MARGIN = Setting("margin", 1.5, "how many times the resistance a force must be, to attack", 0, 100)
NEAR = Setting("near", 250, "turns of travel that count as near", 1)
