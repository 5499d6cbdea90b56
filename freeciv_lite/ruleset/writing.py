"""Writing a ruleset's facts out as files, for a real server to load."""

import re
from collections.abc import Iterator
from pathlib import Path

from freeciv_lite.ruleset.facts import TEXT, sections_of
from freeciv_lite.ruleset.model import Ruleset, Scalar
from freeciv_lite.ruleset.sections import Section
from freeciv_lite.ruleset.upgrading import upgrade

_STARTING_GOVERNMENT = re.compile(r"""^[ \t]*default_government[ \t]*=\s*(["']).*?\1""", re.M | re.I)


def write_ruleset(ruleset: Ruleset, folder: Path, version: str | None = None) -> None:
    """Fill a folder with files that say what the ruleset's facts do, in the format of a server's version if given."""
    texts = {fact.subject: str(fact.value) for fact in ruleset.facts if fact.category == TEXT}
    files = sections_of(ruleset.facts, Path)
    if version not in (None, ruleset.format):
        upgrade(ruleset, files, texts, str(version))
    for stem, file in files.items():
        if stem != "nations":
            texts[f"{stem}.ruleset"] = "".join(line for each in file.sections.values() for line in _lines(each))
    if "nations.ruleset" in texts:
        government = ruleset.governments[ruleset.parameters.default_government].name
        entry = f"default_government = {_written(government)}"
        texts["nations.ruleset"] = _STARTING_GOVERNMENT.sub(lambda _: entry, texts["nations.ruleset"])
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / Path(name).name).write_text(text, encoding="utf-8")


def _lines(section: Section) -> Iterator[str]:
    """Yield a section's lines. Tables are spelled out, a cell a line, as Freeciv itself holds them."""
    entries = {key: section.entry(key).values for key in section.entries}
    for key, rows in section.requirements.items():
        for number, row in enumerate(rows):
            entries |= {f"{key}{number}.{column}": row.entry(column).values for column in row.entries}
    yield f"\n{section.name}\n"
    yield from (f"{key} = {', '.join(map(_written, values))}\n" for key, values in entries.items())


def _written(value: Scalar) -> str:
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    return str(value).upper()
