"""The whole story on the bundled ruleset: read, learn, compile, play, explain."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from goalwright.loader import EditionChange
from goalwright.registry import find
from goalwright.results import LearningSummary
from reasoner.storage.game_store import NO_DIFFERENCE, GameStore
from reasoner.wording import cited

if TYPE_CHECKING:
    from goalwright.verbs import Verbs

GAME = "freeciv"
TURNS = 60
PLAYERS = ("legal", "rational")


def story(agent: "Verbs") -> Iterator[str]:
    """Yield each part as it is ready. A stored lattice is used, edits and all; else one is learned without practice."""
    yield f"1. What it read\n{replace(agent.rules(GAME), notes=[], not_simulated=[])}"

    ref = find(GAME)
    if not GameStore(agent.kb, ref.key).edition:
        agent.learn(GAME)
    store = agent.loader.store(ref)
    lesson = str(LearningSummary.of(store, EditionChange(NO_DIFFERENCE))).splitlines()[:2]
    examples = {(one.source.kind, one.kind): one for one in reversed(store.model.influences)}
    wanted = [("rule", "depends"), ("demonstration", "direct"), ("demonstration", "limit")]
    shown = [f"  {cited(examples[kind], store.lattice)}" for kind in wanted if kind in examples]
    yield "\n".join(["2. What it learned, from the rules and from watching an instructor", *lesson, *shown])

    yield f"3. The top of its goal lattice\n{agent.goals(GAME).tree().text(depth=2, width=4)}"

    episodes = [agent.play(GAME, player, turns=TURNS) for player in PLAYERS]
    scores = (f"  {episode.player:9} scored {episode.score:g}" for episode in episodes)
    yield "\n".join([f"4. Playing at random, then by the lattice ({TURNS} turns on one map)", *scores])

    weighed = [one for one in agent.why(episodes[-1].id) if one.alternatives and one.goals]
    if decision := min(weighed, key=lambda one: abs(len(one.goals) - 4), default=None):
        yield f"5. One decision\n{replace(decision, alternatives=decision.alternatives[:2])}"

    yield (
        "Next: goalwright why --turn 30      goalwright goals tree freeciv      goalwright serve\n"
        "      goalwright learn freeciv      (adds practice, for the stronger default player)"
    )
