"""Finding a stored game whose files have gone, and following one that has moved."""

import logging
import os
from pathlib import Path

from msgspec.structs import replace

from goalwright.registry import GameName, GameRef, families, find
from kb import games
from kb.database import KnowledgeBase
from kb.errors import InputError
from reasoner.family import Family
from reasoner.settings import Setting
from reasoner.storage.archive import Archive
from reasoner.storage.editions import RulesVersion, Values, digest_of
from reasoner.storage.game_store import GameStore
from reasoner.storage.identity import Identity, identities, is_path
from reasoner.storage.rule_store import RuleStore
from reasoner.storage.upkeep import rename

_log = logging.getLogger("goalwright")
_exists = os.path.exists  # pathlib's raises for an overlong name, or in a folder that cannot be entered


def locate(kb: KnowledgeBase, game: GameName) -> GameRef:
    """Return the game that a name or path means. One that is stored is found though its files have gone or moved."""
    try:
        ref = find(game)
    except InputError:
        names, stored = (str(game), _absolute(game)), identities(kb)
        known = [one for one in stored if one.name in names] or [one for one in stored if names[1] in one.former]
        if not known:
            raise
        return ref_to(known[0], known)._replace(given={})
    follow_move(kb, ref)
    return ref


def ref_to(identity: Identity, variants: list[Identity] | None = None) -> GameRef:
    """Return a stored game, whether or not its files, or the package of its family, are there."""
    try:
        return find(identity.name)._replace(given=dict(identity.settings))
    except InputError:
        family = next((one for one in families() if one.name == identity.family), None)
    if family is None:  # it can be inspected and edited, but not played
        given = {name: value for one in variants or [identity] for name, value in one.settings.items()}
        settings = tuple(Setting(name, type(value)(), "", shapes_model=True) for name, value in given.items())
        family = Family(identity.family, "", "", {}, (), settings)
    return GameRef(identity.name, Path(identity.name), family, dict(identity.settings))


def follow_move(kb: KnowledgeBase, ref: GameRef) -> None:
    """If a game is new here, and is a stored one whose files have gone from their old place, relink that one."""
    if not (places := _places(ref.identity)) or games.game_row(kb, ref.key):
        return
    stored = identities(kb)
    for role, new in places.items():
        if not _exists(new) or any(_places(one).get(role) == new for one in stored):
            continue
        orphans = [one for one in reversed(stored) if _is_orphan(one, role, ref.family)]
        orphans.sort(key=lambda one: Path(_places(one)[role]).name != Path(new).name)
        for orphan in orphans:
            old = _places(orphan)[role]
            read = {(version.files, version.digest) for version in _versions(kb, orphan)}
            if any(digest == digest_of(_moved(file, old, new) for file in files) for files, digest in read if digest):
                with kb.upkeep():
                    _relink(kb, old, new)
                _log.warning("%s has moved from %s; its edits, editions and episodes follow it.", new, old)
                return


def namesake(kb: KnowledgeBase, ref: GameRef) -> str | None:
    """Return the old path of a stored game that has gone, and that this one might be a changed form of."""
    stored = identities(kb)
    for role, new in _places(ref.identity).items():
        for old in (_places(one)[role] for one in stored if _is_orphan(one, role, ref.family)):
            if Path(old).name == Path(new).name and old != new:
                return old
    return None


def relink(kb: KnowledgeBase, old: GameName, new: GameName) -> list[str]:
    """Make what is stored under one path belong to another, and return the games' new keys.

    The paths are a game's own, a board's, or those of a folder that holds any of them.
    """
    source, target = _absolute(old), _absolute(new)
    if not _exists(target):
        raise InputError("there is no such file or folder", new)
    if source == target:
        raise InputError("the two paths are the same", new)
    if not (keys := _relink(kb, source, target)):
        paths = sorted({place for one in identities(kb) for place in _places(one).values()})
        raise InputError(
            f"no stored game has moved from here to {new}; the stored paths are {', '.join(paths) or 'none'}", old
        )
    return keys


def _relink(kb: KnowledgeBase, old: str, new: str) -> list[str]:
    """Relink each game that lay at or below `old`, and is now to be found at or below `new`."""

    def move_of(identity: Identity) -> tuple[str, str] | None:
        inside = (place for place in _places(identity).values() if Path(place).is_relative_to(old))
        moves = ((place, str(new / Path(place).relative_to(old))) for place in inside)
        return next((move for move in moves if _exists(move[1])), None)

    if not any(map(move_of, identities(kb))):
        return []
    with kb.writing():
        return [_move(kb, identity, *move) for identity in identities(kb) if (move := move_of(identity))]


def _move(kb: KnowledgeBase, identity: Identity, old: str, new: str) -> str:
    """Put one of the paths that a game is known by in the place of another, and return the game's new key."""

    def relinked(settings: Values) -> Values:
        return {name: new if value == old else value for name, value in settings.items()}

    now = replace(identity, settings=relinked(identity.settings), former=tuple(dict.fromkeys([*identity.former, old])))
    if identity.name == old:
        found = find(new)
        if identity.family not in ("", found.family.name):
            raise InputError(
                f"this game is of the family {found.family.name}, and the old one of {identity.family}", new
            )
        now = replace(now, name=found.name)
    files = {file: _moved(file, old, new) for version in _versions(kb, identity) for file in version.files}
    rename(kb, identity.key, now, files)
    if version := (rules := RuleStore(kb, now.key)).sound_version():
        rules.describe(rules.at(version.facts), None)
    archive, variants = Archive(kb), [one for one in identities(kb) if one.name == identity.name]
    for episode in archive.episodes(identity.name):
        if _is_of(episode.settings, identity, variants):
            archive.rewrite(now.key, replace(episode, game=now.name, settings=relinked(episode.settings)))
    return now.key


def _versions(kb: KnowledgeBase, identity: Identity) -> list[RulesVersion]:
    present = RuleStore(kb, identity.key).sound_version()
    return [*(edition.rules for edition in GameStore(kb, identity.key).editions()), *filter(None, [present])]


def _is_of(settings: Values, identity: Identity, variants: list[Identity]) -> bool:
    """Tell whether an episode with these settings is of this game, and not of a variant with further settings."""
    others = (one.settings for one in variants if len(one.settings) > len(identity.settings))
    return identity.settings.items() <= settings.items() and not any(one.items() <= settings.items() for one in others)


def _places(identity: Identity) -> dict[str, str]:
    """Return the paths that a game is known by: its own under "", and each file setting's under that setting."""
    return {role: str(path) for role, path in {"": identity.name, **identity.settings}.items() if is_path(path)}


def _is_orphan(identity: Identity, role: str, family: Family) -> bool:
    place = _places(identity).get(role)
    return place is not None and identity.family in ("", family.name) and not _exists(place)


def _moved(file: str, old: str, new: str) -> str:
    """Return where one of a game's files is likely to be, now that the game has moved from `old` to `new`."""
    stem, new_stem = (str(Path(path).with_suffix("")) for path in (old, new))
    folder, new_folder = (os.path.join(Path(path).parent, "") for path in (old, new))  # noqa: PTH118
    for before, after in ((old, new), (stem, new_stem), (folder, new_folder)):
        if file.startswith(before) and _exists(candidate := after + file.removeprefix(before)):
            return candidate
    return file


def _absolute(game: GameName) -> str:
    try:
        return os.path.realpath(os.path.expanduser(game))  # noqa: PTH111
    except ValueError:  # a null character
        return str(game)
