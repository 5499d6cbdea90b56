"""Demonstration files: one JSON object a line, an action each, then how the game ended."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec

from kb.errors import InputError, did_you_mean
from kb.files import read_text, write_file
from reasoner.baselines.cases.recording import Ending, Entry, Recording
from reasoner.baselines.cases.situation import Vocabulary
from reasoner.lattice.structure import plain

SUFFIX = ".jsonl"
MAX_ENTRIES = 20_000


def write_recordings(recordings: Iterable[Recording], folder: Path) -> list[Path]:
    """Write a file for each recording. One that is there already must hold the same, so that no edit is lost."""
    files: dict[Path, bytes] = {}
    for recording in recordings:
        stem = re.sub(r"[^\w.-]+", "-", recording.name)
        file, copies = folder / f"{stem}{SUFFIX}", 1
        while file in files:
            copies += 1
            file = folder / f"{stem}-{copies}{SUFFIX}"
        lines = [*recording.entries, *filter(None, [recording.ending])]
        files[file] = msgspec.json.Encoder().encode_lines(lines)
    try:
        for file, content in files.items():
            if file.exists() and file.read_bytes() != content:
                raise InputError("this file is there already and differs; move it or choose another folder", file)
        folder.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            write_file(file, content)
    except OSError as error:
        raise InputError(f"cannot write the demonstrations: {error.strerror}", folder) from error
    return list(files)


def read_recording(file: Path, vocabulary: Vocabulary) -> tuple[Recording, str]:
    """Return a file's recording, with a note for the user if it was cut short."""
    lines = [(line, text) for line, text in enumerate(read_text(file).split("\n"), 1) if text.strip()]
    if len(lines) > MAX_ENTRIES:
        raise InputError(f"a demonstration can have at most {MAX_ENTRIES:,} lines", file, lines[MAX_ENTRIES][0])
    recording, latest = Recording(file.stem, [], None), 0
    for line, text in lines:
        try:
            if recording.ending:
                raise ValueError("the game has already ended on an earlier line")
            part = _decode(text, vocabulary)
            if part.turn < latest:
                raise ValueError(f"turn {part.turn} comes after turn {latest}; the lines must be in order of time")
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            if line == lines[-1][0] and "truncated" in str(error):
                break
            raise InputError(str(error), file, line) from None
        latest = part.turn
        if isinstance(part, Ending):
            recording.ending = part
        else:
            recording.entries.append(part)
    last, count = lines[-1][0] if lines else 1, len(recording.entries)
    if not count:
        raise InputError("the demonstration has no action", file, last)
    note = f"{file}:{last}: the demonstration is cut short; it is used as far as it goes ({count} actions)"
    return recording, "" if recording.ending else note


def _decode(text: str, vocabulary: Vocabulary) -> Entry | Ending:
    fields = msgspec.json.decode(text.strip(), type=dict)
    ends = "outcome" in fields
    part = msgspec.convert(fields, Ending, strict=False) if ends else msgspec.convert(fields, Entry, strict=False)
    part.state = _named(part.state, vocabulary.phrases[vocabulary.domain.me], "term of the player")
    if isinstance(part, Entry):
        part.action = _known(part.action, vocabulary.by_text, "action")
        operator = vocabulary.by_text[part.action]
        if operator.kinds:
            part.kind = _known(part.kind, operator.kinds, f'kind of actor for "{part.action}"')
        part.target = _named(part.target, vocabulary.phrases.get(operator.target, []), "term of the target")
        if part.finished is not None and part.finished < part.turn:
            raise ValueError(f"the action is finished at turn {part.finished}, before it is given at {part.turn}")
    return part


def _named(values: dict[str, float], known: Collection[str], what: str) -> dict[str, float]:
    return {_known(name, known, what): value for name, value in values.items()}


def _known(name: str, known: Collection[str], what: str) -> str:
    """Return a name as the game spells it."""
    if name in known:
        return name
    for candidate in known:
        if plain(candidate) == plain(name):
            return candidate
    raise ValueError(f'no {what} is named "{plain(name[:80])}"{did_you_mean(name[:80], known)}')
