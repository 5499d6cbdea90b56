import sqlite3
from contextlib import closing

import pytest

from kb.database import KnowledgeBase
from kb.documents import read_document, write_documents
from kb.errors import InputError
from kb.files import read_text, write_file
from kb.schema import FORMAT_VERSION


@pytest.fixture
def kb(tmp_path):
    with closing(KnowledgeBase(tmp_path / "kb.db")) as kb:
        yield kb


def test_reading_creates_no_file(kb):
    assert read_document(kb, "g", "model") is None
    assert not kb.path.exists()


def test_a_write_that_fails_leaves_nothing(kb):
    write_documents(kb, "g", {"model": b"old"})
    with pytest.raises(ZeroDivisionError), kb.writing():
        write_documents(kb, "g", {"model": b"new"})
        raise ZeroDivisionError
    assert read_document(kb, "g", "model") == b"old"


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_half_done_work(kb):
    write_documents(kb, "g", {"model": b"old"})
    with closing(KnowledgeBase(kb.path)) as reader:
        with kb.writing():
            write_documents(kb, "g", {"model": b"new"})
            assert read_document(reader, "g", "model") == b"old"
        assert read_document(reader, "g", "model") == b"new"


def test_a_first_write_that_fails_while_laying_out_the_tables_leaves_none(kb, monkeypatch):
    monkeypatch.setattr("kb.schema.FORMAT_VERSION", "not sql")
    with pytest.raises(InputError):
        write_documents(kb, "g", {"model": b"new"})
    with closing(sqlite3.connect(kb.path)) as connection:
        assert connection.execute("select * from sqlite_master").fetchall() == []


def text_file(path):
    path.write_text("my thesis, chapter one " * 20)


def foreign_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("create table photos (name)")


def newer_release(path):
    with closing(KnowledgeBase(path)) as kb, kb.writing() as connection:
        connection.execute(f"pragma user_version = {FORMAT_VERSION + 1}")


@pytest.mark.parametrize(
    ("make", "cause"),
    [(text_file, "not a knowledge base"), (foreign_database, "another program"), (newer_release, "newer release")],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(kb, make, cause):
    make(kb.path)
    before = kb.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        write_documents(kb, "g", {"model": b"new"})
    assert kb.path.read_bytes() == before


def test_an_output_file_never_overwrites_a_knowledge_base(kb):
    write_documents(kb, "g", {"model": b"kept"})
    with pytest.raises(InputError, match="is a database"):
        write_file(kb.path, "a report")
    assert read_document(kb, "g", "model") == b"kept"


def test_text_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    (tmp_path / "b").write_bytes(b"one\ncaf\xe9\n")
    assert read_text(tmp_path / "a") == "one\ntwo\n"
    with pytest.raises(InputError, match="b:2: the text is not UTF-8"):
        read_text(tmp_path / "b")
