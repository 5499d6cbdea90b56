"""The whole story on the bundled ruleset: read, learn, compile, play, explain."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from goalwright.loader import EditionChange
from goalwright.registry import find
from goalwright.results import LearningSummary
from reasoner.domain import Influence
from reasoner.explain import Explanation, lost_by
from reasoner.storage.game_store import NO_DIFFERENCE, GameStore
from reasoner.wording import cited

if TYPE_CHECKING:
    from goalwright.verbs import Verbs

GAME = "freeciv"
TURNS = 60
PLAYERS = ("legal", "rational")  # the default player would have more to compile, and the demo is the first command
EXAMPLES = (("rule", "depends"), ("demonstration", "direct"), ("demonstration", "limit"))  # kinds of source, influence
LONGEST_CHAIN = 9
_ORIGINS = {"demonstration": "seen in play", "experiment": "found by experiment", "implicit": "built into the game"}
NEXT = """Next: goalwright play freeciv      the default player, which is stronger: it weighs each action
      goalwright why --turn 30     its reasons
      goalwright tell freeciv "never build Barracks"
      goalwright serve --open      all of it in a browser"""


def story(agent: "Verbs") -> Iterator[str]:
    """Yield each part as it is ready. A stored lattice is used, edits and all."""
    yield f"1. What it read\n{replace(agent.rules(GAME), notes=[], not_simulated=[], left_out=[])}"

    ref = find(GAME)
    if not GameStore(agent.kb, ref.key).edition:
        agent.learn(GAME)
    store = agent.loader.store(ref)
    counts = str(LearningSummary.of(store, EditionChange(NO_DIFFERENCE))).splitlines()[:2]
    shown = [f"  {cited(influence, store.lattice)}" for influence in _examples(store)]
    yield "\n".join(["2. What it learned, from the rules and from watching an instructor", *counts, *shown])

    yield f"3. The top of its goal lattice\n{agent.goals(GAME).tree().text(depth=3, width=3)}"

    episodes = [agent.play(GAME, player, turns=TURNS) for player in PLAYERS]
    scores = (f"  {episode.player:9} scored {episode.score:g}" for episode in episodes)
    yield "\n".join([f"4. Playing at random, then by the lattice ({TURNS} turns on one map)", *scores])

    if decision := _most_telling(agent.why(episodes[-1].id)):
        yield "\n".join(["5. One decision, and why", *_in_brief(decision)])
    yield NEXT


def _examples(store: GameStore) -> Iterator[Influence]:
    """Yield an influence of each kind in `EXAMPLES`: the first that makes one goal a subgoal of another."""
    deciding = [link.evidence[0] for link in store.lattice.links if link.kind == "subgoal" and link.evidence]
    for kinds in EXAMPLES:
        yield from [one for one in deciding if (one.source.kind, one.kind) == kinds][:1]


def _most_telling(decisions: Sequence[Explanation]) -> Explanation | None:
    """Return the first decision that had a rival and whose purpose lies furthest off."""
    weighed = [one for one in decisions if one.alternatives and len(one.goals) <= LONGEST_CHAIN]
    return max(weighed, key=lambda one: len(one.goals), default=None)


def _in_brief(decision: Explanation) -> Iterator[str]:
    """Yield a decision as a line of reasoning: one influence for each link, with where that came from."""
    yield f"Turn {decision.turn}: {decision.sentence}"
    for step in decision.evidence:
        influence, _, source = (
            step.because[0].partition(" [") if step.because else (f"{step.goal} serves {step.serves}", "", "")
        )
        origin = source.partition(": ")[0].removesuffix("]")
        yield f"  {influence}" + (f"  [{_ORIGINS.get(origin, origin)}]" if origin else "")
    rival = decision.alternatives[0]
    yield f'  Not "{rival.action}": {lost_by(rival, decision)}.'
    yield f'  The evidence for each step: goalwright why --turn {decision.turn} --actor "{decision.actor}"'
