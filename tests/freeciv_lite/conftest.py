import re
import shutil

import pytest

from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.paths import BUNDLED


class Mod:
    """A copy of the bundled ruleset, for a test to change."""

    def __init__(self, folder):
        self.folder = shutil.copytree(BUNDLED, folder)

    def replace(self, file, old, new):
        """Replace the first `old`, and return its line."""
        path = self.folder / f"{file}.ruleset"
        text = path.read_text()
        path.write_text(text.replace(old, new, 1))
        return text[: text.index(old)].count("\n") + 1

    def append(self, file, text):
        """Add some lines, and return the number of the first."""
        path = self.folder / f"{file}.ruleset"
        before = path.read_text()
        path.write_text(f"{before}{text}\n")
        return before.count("\n") + 1

    def remove_sections(self, file, word):
        path = self.folder / f"{file}.ruleset"
        path.write_text("\n\n".join(part for part in path.read_text().split("\n\n") if word not in part))

    def set_format(self, options):
        for path in self.folder.glob("*.ruleset"):
            text = re.sub(r"(?m)^options = .*", f'options = "{options}"', path.read_text())
            path.write_text(re.sub(r"(?m)^format_version = .*", "format_version = 20", text))

    def effect(self, kind, value, *reqs, key="reqs"):
        """Add an effect, and return its line. Each requirement is a row: '"Tech", "Law", "Player"'."""
        table = "\n".join((f'{key} = {{ "type", "name", "range", "present", "survives"', *reqs, "}"))
        number = len((self.folder / "effects.ruleset").read_text())
        return self.append("effects", f'[effect_{number}]\ntype = "{kind}"\nvalue = {value}\n{table}')

    def settings(self, *rows):
        return self.append("game", "\n".join(('[settings]\nset = { "name", "value"', *rows, "}"))) + 2

    def game(self):
        return Freeciv(self.folder, {})


@pytest.fixture
def modded(tmp_path):
    return Mod(tmp_path / "mod")
