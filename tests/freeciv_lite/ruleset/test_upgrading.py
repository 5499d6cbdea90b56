import shutil

import pytest

from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.ruleset.writing import write_ruleset
from kb.errors import InputError


def test_a_feature_that_cannot_be_restated_is_refused_at_its_line(tmp_path):
    path = shutil.copytree(BUNDLED, tmp_path / "mod") / "game.ruleset"
    path.write_text(text := path.read_text() + '[actionenabler_shell]\naction = "Bombard"\n')
    line = text.count("\n")
    with pytest.raises(InputError, match=rf'game\.ruleset:{line}: .*"Bombard" cannot be restated for 3\.2.*ruleup'):
        write_ruleset(load_ruleset(path.parent), tmp_path / "out", "3.2")


def test_a_restated_ruleset_is_of_the_later_format_and_has_no_way_back(tmp_path):
    write_ruleset(old := load_ruleset(BUNDLED), tmp_path / "new", "3.2")
    new = load_ruleset(tmp_path / "new")
    assert new.format == "3.2"
    assert [[req.name for req in unit.reqs] for unit in new.units] == [[req.name for req in u.reqs] for u in old.units]
    with pytest.raises(InputError, match=r"format of 3\.2, which a Freeciv 3\.0 server cannot load"):
        write_ruleset(new, tmp_path / "back", "3.0")
