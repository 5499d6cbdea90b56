"""One turn of a player in which the user takes one decision away from it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from kb.errors import InputError, did_you_mean
from reasoner.game import Match, Player
from reasoner.lattice.naming import read_term
from reasoner.lattice.structure import plain
from reasoner.sample import Action, Entity
from reasoner.storage.archive import Intervention
from reasoner.trace import Decision

FORCED = "you forced this"


class ForcedAction:
    """The player plays as usual, until it gives the order that is to be replaced. To it, the game then refuses that."""

    def __init__(
        self, player: Player, play: Callable[[], Iterable[Decision]], order: Intervention, when_due: Callable[[], None]
    ) -> None:
        """`play` is the player's, or another forcing's. `when_due` is called at the moment of the decision."""
        self.player, self.match, self.order, self.when_due = player, player.match, order, when_due
        self._play = play
        self._first = len(self.match.history)  # where this turn's actions begin
        self._is_settled = False
        self._held: set[str] = set()  # verbs with which the actor could take the forced action back in this turn
        self._forced: list[Decision] = []  # until it is yielded
        self._replaced = ""

    def play(self) -> Iterator[Decision]:
        match, name, passed = self.match, self.order.actor, len(self.player.passes)
        outer = match.intercept
        match.intercept = lambda action: _first_answer(action, self._intercept, outer)
        try:
            for decision in self._play():
                is_void = bool(self._forced) and decision.actor == name and decision.action.startswith(self._replaced)
                yield from self._hand_over()
                yield from [decision] * (not is_void)  # some players do not ask whether the game took their action
        finally:
            match.intercept = outer
        if not self._is_settled:
            self.when_due()
            if self.order.action:
                self._forced = [force(self.player, entity_named(match, name), self.order.action)]
        yield from self._hand_over()
        if self._held:
            self.player.passes[passed:] = [one for one in self.player.passes[passed:] if one.actor != name]

    def _hand_over(self) -> list[Decision]:
        forced, self._forced = self._forced, []
        return forced

    def _intercept(self, action: Action) -> bool | None:
        match, order = self.match, self.order
        if match.name(action.actor) != order.actor:
            return None
        if self._is_settled:
            return False if self._verb(action) in self._held else None
        if sum(taken.actor == action.actor for _, taken in match.history[self._first :]) < order.after:
            return None
        self._is_settled, chosen = True, match.describe(action)
        self.when_due()
        if not order.action or is_meant(match, action, order.action):
            return None
        self._forced, self._replaced = [force(self.player, action.actor, order.action, chosen)], chosen
        self._held = {self._verb(action), self._verb(match.history[-1][1])}
        return False

    def _verb(self, action: Action) -> str:
        return self.match.domain.actions[action.type].term.predicate


def _first_answer(action: Action, *intercepts: Callable[[Action], bool | None] | None) -> bool | None:
    answers = (intercept(action) for intercept in intercepts if intercept)
    return next((answer for answer in answers if answer is not None), None)


def force(player: Player, actor: Entity, words: str, instead_of: str = "") -> Decision:
    """Carry out an action that is given in words, whatever the lattice says of it, and return its trace."""
    match, note = player.match, FORCED + f', in place of "{instead_of}"' * bool(instead_of)
    name, kind = match.name(actor), _type_named(match, actor, words)
    if kind is not None and (pursued := player.pursue(actor, kind)):
        return replace(pursued, notes=(note, *pursued.notes))
    if action := _legal_action(match, actor, words):
        text = match.describe(action)
        if match.act(action):
            player.overruled(action)
            return Decision(match.turn, name, text, (), notes=(note,))
    needs = [need for need in (match.unmet(kind, actor) if kind is not None else ()) if isinstance(need, str)]
    hint = f": it needs {' and '.join(needs)}" if needs else did_you_mean(words, legal_actions(match, actor))
    raise InputError(f'{name} cannot "{words}" at turn {match.turn}{hint}')


def is_forced(decision: Decision) -> bool:
    return any(note.startswith(FORCED) for note in decision.notes[:1])


def is_meant(match: Match, action: Action, words: str) -> bool:
    """Tell whether some words mean this action. They may go on as a trace does: "go to (3, 4) to found city"."""
    is_step = plain(words).startswith(f"{plain(match.describe(action))} to ")
    return is_step or action == _legal_action(match, action.actor, words)


def legal_actions(match: Match, actor: Entity) -> dict[str, Action]:
    """Return an actor's legal actions by their words."""
    actions = (Action(int(kind), actor, int(target)) for kind, target in zip(*match.options(actor), strict=True))
    return {match.describe(action): action for action in actions}


def entity_named(match: Match, name: str) -> Entity:
    """Return the actor that traces call so, even if it is busy."""
    acting = {action.term.entity for action in match.domain.actions}
    tables = ((kind, table) for kind, table in match.sample().tables.items() if kind in acting)
    entities = (*match.actors(), *(Entity(kind, id) for kind, table in tables for id in table.ids.tolist()))
    if entity := next((entity for entity in entities if match.name(entity) == name), None):
        return entity
    raise InputError(f'there is no "{name}" to act at turn {match.turn}')


def _legal_action(match: Match, actor: Entity, words: str) -> Action | None:
    """Return the legal action with these words or, if they name only a type, the first of that type."""
    legal, kind = legal_actions(match, actor), _type_named(match, actor, words)
    found = [action for text, action in legal.items() if plain(text) == plain(words)]
    found += (action for action in legal.values() if action.type == kind)
    if not found:
        with suppress(InputError):  # a game may have further ways to write its actions
            found += filter(set(legal.values()).__contains__, [match.parse(words)])
    return next(iter(found), None)


def _type_named(match: Match, actor: Entity, words: str) -> int | None:
    terms = [action.term for action in match.domain.actions]
    with suppress(InputError):
        return terms.index(read_term(words, [term for term in terms if term.entity == actor.type], match.domain.me))
    return None
