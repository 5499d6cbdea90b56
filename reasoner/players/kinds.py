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
    "reasoner.players.dispatch:reflective",
    (PREVIEWS,),
    uses_lattice=True,
)
STEPS = Setting("steps", 60_000, "steps to simulate on copies of the game before the first move", 100, 10**8)
EFFORT = Setting(
    "effort", 60.0, "about how many seconds to search for a plan; the work is counted, not timed", 0, 10**6
)
POLISH = Setting("polish", 1.0, "about how many seconds to search for a cheaper plan, once there is one", 0, 10**6)
EXPERIMENTS = Setting("experiments", 0, "games in which learn tries out policies", 0, 10_000, guides_learning=True)
PATIENCE = Setting("patience", 3000, "turns without progress after which a plan has failed", 1)
MARGIN = Setting("margin", 2.5, "how many times the resistance a force must be, to attack", 0, 100)
NEAR = Setting("near", 250, "turns of travel that count as near", 1)
