import shutil
from dataclasses import fields
from pathlib import Path

import pytest
from msgspec import json
from msgspec.structs import replace

from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.ruleset.writing import write_ruleset
from kb.errors import InputError
from reasoner.domain import Rules


@pytest.fixture(scope="module")
def game():
    return Freeciv(BUNDLED, {})


def said(rules, subject, predicate):
    return [fact for fact in rules.facts if (fact.subject, fact.predicate) == (subject, predicate)]


def changed(rules, old, **changes):
    return replace(rules, facts=tuple(replace(fact, **changes) if fact is old else fact for fact in rules.facts))


def line_of(fact):
    return (BUNDLED / fact.source.file).read_text().splitlines()[fact.source.line - 1]


def test_the_facts_alone_give_the_same_game_once_the_files_have_gone(tmp_path):
    read = Freeciv(folder := shutil.copytree(BUNDLED, tmp_path / "mod"), {})
    shutil.rmtree(folder)
    built = Freeciv.from_rules(json.decode(json.encode(read.rules), type=Rules), {})
    assert (built.domain, built.rules, built.orders) == (read.domain, read.rules, read.orders)
    assert all(getattr(built.ruleset, each.name) == getattr(read.ruleset, each.name) for each in fields(read.ruleset))
    assert Freeciv.from_rules(replace(read.rules, files=()), {}).domain == read.domain


def test_facts_name_no_folder(game, tmp_path):
    assert Freeciv(shutil.copytree(BUNDLED, tmp_path / "renamed"), {}).rules.facts == game.rules.facts
    assert not any(Path(fact.source.file).is_absolute() for fact in game.rules.facts)


def test_a_fact_has_the_files_key_and_its_own_line(game):
    for subject, key in (("Settlers", "build_cost"), ("game.civstyle", "food_cost"), ("game.civstyle", "happy_cost")):
        (fact,) = said(game.rules, subject, key)
        assert line_of(fact).startswith(f"{key} = {fact.value}")
    (need,) = said(game.rules, "Temple", "requires")
    assert (need.value, need.refers_to, line_of(need).strip()) == ("Ritual", "tech", '"Tech", "Ritual", "Player"')
    assert [(fact.value, fact.refers_to) for fact in said(game.rules, "Tally Marks", "req1")] == [("None", "")]


def test_a_changed_fact_changes_the_game(game):
    (cost,) = said(game.rules, "Settlers", "build_cost")
    cheap = Freeciv.from_rules(changed(game.rules, cost, value=7), {})
    build = next(kind for kind in cheap.domain.actions if str(kind.term) == "city build Settlers")
    assert build.costs[0][1] == 7
    (need,) = said(game.rules, "Temple", "requires")
    with pytest.raises(InputError, match=f'buildings.ruleset:{need.source.line}: no tech is named "Rites"'):
        Freeciv.from_rules(changed(game.rules, need, value="Rites"), {})


def test_files_written_from_the_facts_say_the_same(freeciv_data, tmp_path):
    write_ruleset(ruleset := load_ruleset(freeciv_data / "alien"), tmp_path / "copy")
    first, second = (
        sorted(
            (f.category, f.subject, f.predicate, str(f.value), f.refers_to) for f in each.facts if f.category != "file"
        )
        for each in (ruleset, load_ruleset(tmp_path / "copy"))
    )
    assert first == second
    assert '*include "alien/' not in (tmp_path / "copy/nations.ruleset").read_text()
