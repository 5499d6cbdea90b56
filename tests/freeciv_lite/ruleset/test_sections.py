from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from freeciv_lite.ruleset.sections import parse_sections
from kb.errors import InputError


def section(text):
    return parse_sections(f"[s]\n{text}", Path("f"))["s"]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("-12", -12),
        ("+1.5 ; a comment", 1.5),
        ("tRuE", True),
        ("\n  ; between\n 3", 3),
        ('"a ; # b"', "a ; # b"),
        ('_("?unit:Workers")', "?unit:Workers"),
        ('"one \\\ntwo\\nthree \\"four\\""', 'one two\nthree "four"'),
        ('$print("a\\n")\n$', 'print("a\\n")\n'),
        ("*classic/README*", "classic/README"),
    ],
)
def test_values_read_as_freeciv_reads_them(written, value):
    assert section(f"Key = {written}").value("key") == value


def test_a_trailing_comma_continues_a_vector_past_comments():
    assert section('k = "a", ; first\n\n# "not this"\n  "b"').texts("k") == ("a", "b")
    assert section('k = ""').texts("k") == ()


def test_table_rows_can_be_short_long_or_continued():
    short, long = section('t = { "a", "b"\n 1\n\n 2, 3,\n 4 }').rows("t")
    assert (short.number("a"), "b" in short, short.place.line) == (1, False, 3)
    assert (long.number("a"), long.numbers("b"), long.place.line) == (2, (3, 4), 5)


def test_a_table_can_be_spelled_out_as_entries():
    assert [row.number("a") for row in section("t1.a = 6\nt0.a = 5").rows("t")] == [5, 6]


def test_a_section_seen_again_continues():
    assert parse_sections("[a]\nx=1\n[b]\n[a]\ny=2", Path("f"))["a"].entries.keys() == {"x", "y"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a = 1\nb 2\n", 3, "key = value"),
        ("a = Temple\n", 2, "double quotes"),
        ("a = 1 2\n", 2, "comma"),
        ("a = 1,\nb = 2\n", 2, "comma"),
        ('a = "open\nb = "x"\n', 2, "closing quote"),
        ('a = "open\nb = 1\n', 2, "closing quote"),
        ('t = { "a"\n 1\nb = 2\n', 4, "closing brace"),
        ('t = { "a"\n 1\n', 3, "closing brace"),
        ("a =\n", 2, "ends"),
        ("a = 1\nA = 2\n", 3, "twice"),
    ],
)
def test_a_syntax_error_names_its_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        section(text)
    assert raised.value.line == line


PIECES = st.sampled_from(
    [*"[]{}=,\"'$*;#\\\n\t ()_", "[s]\n", "k=", "1", "-2.5", "TRUE", '"x"', "*include ", "é", "\0"]
)


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=25).map("".join))
def test_any_text_gives_values_or_a_located_error(text):
    try:
        for found in parse_sections(f"[s]\nk={text}", Path("f")).sections.values():
            assert all(found.value(key) is not None for key in found.entries)
            assert all(row.entries for key in found.tables for row in found.rows(key))
    except InputError as error:
        assert error.file and 1 <= error.line <= text.count("\n") + 2
