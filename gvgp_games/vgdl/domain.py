"""A VGDL game as the reasoner sees it: terminations are its top goals, and interactions its stated influences."""

import dataclasses
from collections.abc import Iterator
from itertools import combinations
from pkgutil import resolve_name

from msgspec.structs import replace

from gvgp_games.vgdl import description as vgdl
from gvgp_games.vgdl.description import Description, Dialect, Interaction, SpriteType, Termination
from gvgp_games.vgdl.ontology import ACTIONS
from gvgp_games.vgdl.synonyms import synonyms
from reasoner.arcade.vocabulary import (
    ALIVE,
    EDGE,
    HEALTH,
    ME,
    PRESS,
    ROOM,
    SCORE,
    TIME,
    Change,
    SpriteTypes,
    at_least,
    at_most,
    caused,
    ending,
    holds,
    number,
    pushed,
)
from reasoner.domain import Condition, Domain, Influence, Source, Term
from reasoner.game import Game, Study
from reasoner.model import Model
from reasoner.search.category import Category

KEYS = tuple(action.removeprefix("ACTION_") for action in ACTIONS)
BLOCKING = ("stepBack", "undoAll", "wallStop")
MOVING = ("bounceForward", "attractGaze", "align", "pullWithIt", "bounceDirection", "conveySprite", "teleportToExit")
SPAWNING = ("stype", "stypes", "stypeMissile")


def domain_of(description: Description, hidden: bool) -> Domain:
    """Return the game's domain. With the rules hidden it has the names of things, and states nothing about them."""
    types = sprite_types(description, hidden)
    if hidden:
        contacts = [types.touches(*pair) for pair in combinations(types.categories, 2)]
        domain = types.domain(KEYS, (), [*contacts, *map(pushed, types.categories)])
    else:
        domain = types.domain(KEYS, types.completed(_InfluenceReader(description, types).influences()))
    return replace(domain, synonyms=synonyms(description, types, domain.propositions))


def model_of(game: Game, description: Description, study: Study) -> Model:
    """Return the influences that the rules state or, if they are hidden, those induced from simulated collisions."""
    if study.settings.get("rules") == "hidden":
        induced: Model = resolve_name("reasoner.learning.collisions.survey:survey")(game, study)
        return induced
    families = {name: list(kinds) for name, kinds in sprite_types(description, hidden=False).families.items()}
    return Model(game.domain.stated, standing=(ALIVE,), memory={"families": families})


def categories(description: Description) -> dict[str, Category]:
    """Return each sprite type's category, as GVGAI reports it to a player."""
    avatars = [sprite for sprite in description.sprites.values() if sprite.is_avatar]
    shots = {name for sprite in avatars for name in sprite.parameters.get("stype") or ()}
    return {name: _category(sprite, name in shots) for name, sprite in description.sprites.items()}


def _category(sprite: SpriteType, is_shot: bool) -> Category:
    flags = (
        (sprite.is_avatar, Category.AVATAR),
        (sprite.parameters.get("is_resource"), Category.RESOURCE),
        (sprite.parameters.get("portal"), Category.PORTAL),
        (sprite.parameters.get("is_npc"), Category.CHARACTER),
        (is_shot, Category.FROM_AVATAR),
        (sprite.parameters.get("is_static"), Category.STATIC),
    )
    return next((category for flag, category in flags if flag), Category.MOVABLE)


def sprite_types(description: Description, hidden: bool) -> SpriteTypes:
    """Return the types that can have sprites of their own and, unless hidden, what each name applies to."""
    named = {name for mapping in description.mapping.values() if mapping.line for name in mapping.sprites}
    making = (line for line in description.interactions if line.effect != "transformToRandomChild")
    named |= {line.parameters.get(key, "") for line in making for key in ("stype", "stypeTo")} & {
        name for name, sprite in description.sprites.items() if sprite.sprite_class and not sprite.is_avatar
    }
    real = {
        name: category
        for name, category in categories(description).items()
        if description.sprites[name].is_leaf or name in named
    }
    if "avatar" in real and description.sprites["avatar"].line is None and "avatar" not in named:
        real = {name: kind for name, kind in real.items() if name != "avatar"} if _has_own_avatar(description) else real
    families = {name: [kind for kind in description.family(name) if kind in real] for name in description.sprites}
    groups = {} if hidden else {name: kinds for name, kinds in families.items() if kinds != [name]}
    for termination in () if hidden else description.terminations:
        if len(termination.counted) > 1:
            kinds = (kind for name in termination.counted for kind in families[name])
            groups[_joined(termination)] = list(dict.fromkeys(kinds))
    return SpriteTypes(real, groups, tuple(description.resource_limits))


def _has_own_avatar(description: Description) -> bool:
    return any(sprite.is_avatar and sprite.line for sprite in description.sprites.values())


def _joined(termination: Termination) -> str:
    return " and ".join(termination.counted)


class _InfluenceReader:
    """Turns each line of a description into the influences that it states."""

    def __init__(self, description: Description, types: SpriteTypes) -> None:
        self.description, self.types = description, types

    def influences(self) -> list[Influence]:
        """Return the influences of the terminations, the interactions and the sprites' own behaviour."""
        found = [self._ending(termination) for termination in self.description.terminations]
        lines = [part for line in self.description.interactions for part in self._by_resource(line)]
        found += [influence for line in lines for influence in self._of_interaction(line)]
        found += self._survival_bonus()
        found += [influence for kind in self.types.categories for influence in self._of_sprite(kind)]
        return found + list(self._obstacles({influence.effect for influence in found if influence.sign < 0}))

    def _source(self, text: str, line: int | None) -> Source:
        return Source("rule", text, self.description.file.name, line) if line else Source("implicit", text)

    def _rule(self, line: Interaction) -> Source:
        return self._source(f"{line.first} {line.second} > {line.effect}", line.line)

    def _ending(self, termination: Termination) -> Influence:
        values, name = termination.parameters, _joined(termination)
        limit = values["limit"]
        if termination.condition == "Timeout":
            condition = at_least(TIME, limit)
        elif termination.condition == "ResourceCounter":
            condition = at_least(holds(name), limit)
        elif termination.condition == "SpriteCounterMore" or values.get("min"):
            condition = at_least(number(name), limit)
        elif limit and termination.condition != "SpriteCounter":
            condition = self._toward(name, limit)
        elif not limit and set(self.types.kinds(name)) == set(self.types.avatars):
            condition = Condition((ALIVE,), negated=True)
        else:
            condition = at_most(number(name), limit)
        text = " ".join(filter(None, (termination.condition, name, f"limit={limit} win={values['win']}")))
        return ending(values["win"], condition, self._source(text, termination.line))

    def _survival_bonus(self) -> list[Influence]:
        """Return the score that RC_RL's first Timeout pays at each tick."""
        timeout = next((one for one in self.description.terminations if one.condition == "Timeout"), None)
        if not timeout or self.description.dialect is not Dialect.RC_RL:
            return []
        bonus = timeout.parameters["scoreChange"]
        return list(caused(TIME, [Change(SCORE, bonus)], self._source(f"Timeout bonus={bonus:g}", timeout.line)))

    def _toward(self, name: str, limit: int) -> Condition:
        """Read a count that must equal a limit: as one that must rise to it, if any rule makes such sprites."""
        kinds = {number(kind) for kind in self.types.kinds(name)}
        for line in self.description.interactions:
            changes = [change.amount for change in self._changes(line, line.effect) if change.term in kinds]
            if changes and min(changes) > 0:
                return at_least(number(name), limit)
        return at_most(number(name), limit)

    def _by_resource(self, line: Interaction) -> list[Interaction]:
        """Return a line that collects a family of several resources as one line for each kind."""
        is_mixed = line.effect.startswith("collectResource") and len(self._collected(line)) > 1
        return [dataclasses.replace(line, first=kind) for kind in self.types.kinds(line.first)] if is_mixed else [line]

    def _of_interaction(self, line: Interaction) -> Iterator[Influence]:
        if line.second == vgdl.TIME:
            cause = TIME
        else:
            cause = self.types.touches(line.first, EDGE if line.second == vgdl.EOS else line.second)
        conditions = self._conditions(line)
        if line.second == vgdl.TIME:
            conditions += tuple(at_least(term, 1) for term in self.types.presence(line.first)[:1])
        changes = [one._replace(conditions=conditions + one.conditions) for one in self._changes(line, line.effect)]
        always_scores = self.description.dialect is Dialect.RC_RL
        changes.append(Change(SCORE, line.parameters["scoreChange"], () if always_scores else conditions))
        if self.types.kinds(line.first) and (line.second in (vgdl.EOS, vgdl.TIME) or self.types.kinds(line.second)):
            yield from caused(cause, changes, self._rule(line))
            if line.effect == "shieldFrom" and self.types.is_avatar(line.first):
                yield from self._shielding(cause, line)

    def _shielding(self, contact: Term, shield: Interaction) -> Iterator[Influence]:
        """Yield what a contact saves, by keeping the avatar from the effect of another."""
        for line in self.description.interactions:
            is_stopped = (line.second, line.effect) == (shield.parameters["stype"], shield.parameters["ftype"])
            for term, amount, _ in self._changes(line, line.effect) if is_stopped else ():
                if term in (ALIVE, HEALTH) and amount < 0:
                    yield Influence("likelihood", contact, ALIVE, 1, self._rule(shield))

    def _conditions(self, line: Interaction) -> tuple[Condition, ...]:
        """Return what an effect tests, as far as that is the avatar's stock or a count."""
        values, mine, others = line.parameters, self.types.is_avatar(line.first), self.types.is_avatar(line.second)
        dialect = self.description.dialect
        if dialect is Dialect.RC_RL and "limit" in values:
            values = {**values, "limit": values["limit"] - self._gained_first(line)}
        match line.effect:
            case "collectResource" if dialect is Dialect.RC_RL:  # which takes the sprite even if there is no room
                return ()
            case "killIfHasMore" | "spawnIfHasMore" if mine:
                return (at_least(holds(values["resource"]), values["limit"]),)
            case "killIfHasLess" | "spawnIfHasLess" if mine:
                return (at_most(holds(values["resource"]), values["limit"]),)
            case "killIfOtherHasMore" if others:
                return (at_least(holds(values["resource"]), values["limit"]),)
            case "killIfOtherHasLess" if others:
                return (at_most(holds(values["resource"]), values["limit"]),)
            case "collectResourceIfHeld" if others:
                return (at_least(holds(values["heldResource"]), values["value"]),)
            case "collectResource" if others and len(resources := self._collected(line)) == 1:
                return tuple(at_most(holds(name), self.description.resource_limits[name] - 1) for name in resources)
            case "changeResource" if mine and values["value"] > 0:
                needed = values["value"] if dialect is Dialect.GVGAI else 1  # the others clamp a gain to the room left
                most = self.description.resource_limits[values["resource"]] - needed
                return (at_most(holds(values["resource"]), most),)
            case "transformIfCount":
                counted = number(values["stypeCount"])
                return at_least(counted, values["geq"]), at_most(counted, values["leq"])
        return ()

    def _gained_first(self, test: Interaction) -> int:
        """Return what the same contact gives the avatar before a rule tests it: RC_RL changes resources first."""
        other = set(self.types.kinds(test.second if self.types.is_avatar(test.first) else test.first))
        return sum(
            line.parameters["value"]
            for line in self.description.interactions
            if line.effect == "changeResource"
            and line.parameters["resource"] == test.parameters["resource"]
            and self.types.is_avatar(line.first)
            and other
            and other <= set(self.types.kinds(line.second))
        )

    def _collected(self, line: Interaction) -> dict[str, int]:
        """Return the resources that the first sprite can stand for, with the amount of each."""
        sprites = (self.description.sprites[kind].parameters for kind in self.types.kinds(line.first))
        if named := line.parameters.get("resource"):  # as RC_RL's dialect allows
            worth = (values["value"] for values in sprites if "resource_name" in values)
            return {named: next(worth, line.parameters["value"])}
        return {values["resource_name"][0]: values["value"] for values in sprites if "resource_name" in values}

    def _changes(self, line: Interaction, effect: str) -> list[Change]:
        """Return what an effect does to counts, stocks and health."""
        types, values, first = self.types, line.parameters, line.first
        mine, others = types.is_avatar(first), types.is_avatar(line.second)
        second = types.removing(line.second) if values.get("killSecond") else []
        match effect:
            case "addTimer" if values["ftype"] != effect:
                return self._changes(line, values["ftype"])
            case "killBoth":
                return types.removing(first) + types.removing(line.second)
            case "killAll":
                return types.removing(values["stype"])
            case "killIfOtherHasMore" if values["subtract"] and others:
                return [*types.removing(first), Change(holds(values["resource"]), -values["limit"])]
            case _ if effect.startswith("kill"):
                return types.removing(first)
            case "collectResource" | "collectResourceIfHeld":
                gains = [Change(holds(name), amount * others) for name, amount in self._collected(line).items()]
                return gains + (types.removing(first) if values["killResource"] else [])
            case "changeResource":
                spent = types.removing(line.second) if values["killResource"] else []
                return [Change(holds(values["resource"]), values["value"] * mine), *spent]
            case "addHealthPoints" | "addHealthPointsToMax":
                return [Change(HEALTH, values["value"] * mine), *second]
            case "subtractHealthPoints":
                victim = values["stype"] or first
                return [Change(HEALTH, -values["value"])] if types.is_avatar(victim) else self._wearing(victim, line)
            case "transformTo" | "transformIfCount" | "transformToSingleton":
                return types.transforming(first, values["stype"]) + second
            case "transformToAll":
                return types.transforming(values["stype"], values["stypeTo"])
            case "transformToRandomChild" if first != values["stype"]:  # within one family it changes no count
                return [change for kind in types.kinds(values["stype"]) for change in types.transforming(first, kind)]
            case "cloneSprite":
                return [change for kind in types.kinds(first) for change in types.making(kind)]
            case "spawnIfHasMore":
                return [*types.making(values["stype"]), Change(holds(values["resource"]), -values["spend"] * mine)]
            case _ if effect.startswith("spawn"):
                return types.making(values["stype"])
            case _ if effect in MOVING and not mine:
                return [Change(pushed(first), 1)]
        return []

    def _wearing(self, name: str, line: Interaction) -> list[Change]:
        """Return the share of a thing that one blow to its health removes."""
        health = {kind: self.description.sprites[kind].parameters["healthPoints"] for kind in self.types.kinds(name)}
        return [Change(number(kind), -min(1, line.parameters["value"] / max(1, full))) for kind, full in health.items()]

    def _of_sprite(self, kind: str) -> Iterator[Influence]:
        """Yield what a sprite makes by itself, or an avatar by its USE key, and how health keeps an avatar alive."""
        sprite = self.description.sprites[kind]
        values = sprite.parameters
        source = self._source(f"{kind} > {sprite.sprite_class}", sprite.line)
        made = [change for key in SPAWNING for name in values.get(key) or () for change in self.types.making(name)]
        if sprite.is_avatar:
            ammunition = [holds(name) for name in values.get("ammo") or ()][:1]
            weapons = {self.description.sprites[other].parameters.get("stype") for other in self.types.avatars}
            needs = tuple(at_least(term, 1) for term in self.types.presence(kind) * (len(weapons) > 1) + ammunition)
            made += [Change(term, -values.get("ammoCost", 1)) for term in ammunition]
            yield from caused(Term(ME, PRESS, "USE"), [change._replace(conditions=needs) for change in made], source)
            if values["healthPoints"]:
                yield Influence("limit", HEALTH, ALIVE, 1, source, conditions=(at_least(HEALTH, 1),))
        elif "spawnorientation" in values or "spreadprob" in values:
            yield from caused(number(kind), made, source)

    def _obstacles(self, lowered: set[Term]) -> Iterator[Influence]:
        """Yield the loss of room from each kind that stops the avatar and that something can remove."""
        for line in self.description.interactions:
            if line.effect in BLOCKING and self.types.is_avatar(line.first):
                for term in map(number, self.types.kinds(line.second)):
                    if term in lowered:
                        yield Influence("indirect", term, ROOM, -1, self._rule(line))
