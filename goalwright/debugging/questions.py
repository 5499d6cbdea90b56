"""The verbs that play a stored episode again to answer a question about one of its turns."""

from collections.abc import Sequence

from goalwright.debugging.branch import Branch, check_turn, decider, editing, forcing
from goalwright.debugging.rerun import Rerun
from goalwright.debugging.worth_log import Values
from goalwright.loader import GameLoader
from goalwright.registry import GameRef
from goalwright.what_if import WhatIf
from goalwright.why_not import why_not
from kb.errors import InputError, did_you_mean
from reasoner.lattice.structure import plain
from reasoner.storage.archive import Archive
from reasoner.trace import Episode


def try_edit_at(
    loader: GameLoader, ref: GameRef, id: int | None, turn: int, edit: str, seeds: Sequence[int], ahead: int | None
) -> WhatIf:
    """Branch from an episode of a game, by default its last, with an edit."""
    archive = Archive(loader.kb)
    found = archive.episodes(ref.name, last=1) if id is None else [archive.episode(id)]
    if not found:
        raise InputError(f"there is no episode of {ref.name} to branch from: play one first")
    if found[0].game != ref.name:
        raise InputError(f"episode {id} is of {found[0].game}, not of {ref.name}")
    rerun = Rerun(loader, found[0])
    return Branch(rerun, editing(loader.kb, rerun, turn, edit), seeds, ahead).play()


def try_action(
    loader: GameLoader,
    episode: Episode,
    action: str,
    turn: int | None,
    actor: str | None,
    nth: int | None,
    seeds: Sequence[int],
    ahead: int | None,
) -> WhatIf:
    """Branch from an episode with a forced action, where `why-not` finds that it came nearest to being taken."""
    rerun, notes = Rerun(loader, episode), []
    if turn is None or not (name := decider(rerun, turn, actor)):
        answers = why_not(loader, episode, action, turn, actor)
        answer = next((one for one in answers if one.verdict not in ("chosen", "planned", "illegal")), answers[0])
        if answer.verdict == "illegal":
            raise InputError(f"it cannot be tried. {answer}")
        turn, name, notes = answer.turn, answer.actor, [str(answer)]
    change = forcing(rerun, turn, action, name, nth)
    return Branch(rerun, change._replace(notes=notes), seeds, ahead).play()


def values_at(loader: GameLoader, episode: Episode, turn: int, actor: str | None) -> Values:
    """Return the goals as the first decision of a turn saw them, or an actor's first."""
    rerun = Rerun(loader, episode, keeps_notes=True)
    check_turn(rerun, turn)
    if not (lattice := rerun.lattices.at(turn)):
        raise InputError(f"{episode.player} does not use the lattice, so its goals have no worth")
    own = [(at, one) for at, one in enumerate(rerun.decisions) if actor is None or plain(actor) == plain(one.actor)]
    if not own:
        names = {one.actor for one in rerun.decisions}
        raise InputError(f'no decision of episode {episode.id} is by "{actor}"{did_you_mean(actor or "", names)}')
    number, decision = min(own, key=lambda entry: abs(entry[1].turn - turn))
    if decision.turn != turn:
        raise InputError(f"no such decision was made at turn {turn}; the nearest is at turn {decision.turn}")
    while rerun.turn <= turn and rerun.departs_at is None and not rerun.is_done:
        rerun.advance()
    if rerun.departs_at is not None:
        raise InputError(f"the worths cannot be told: {rerun.departure}")
    assert rerun.log
    return rerun.log.values(number, decision, lattice)
