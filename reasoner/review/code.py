"""How two games that are written in Python differ in their code. Comments, docstrings and layout do not count."""

import ast
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path

from kb.files import read_text
from reasoner.storage.revisions import Revision, differing_words


def code_revisions(old_files: Iterable[str], new_files: Iterable[str]) -> Iterator[Revision]:
    """Yield each function or constant that is new or gone, and the lines that differ in the others."""
    before, after = (
        {
            name: lines
            for file in files
            if file.endswith(".py")
            for name, lines in _parts(ast.parse(read_text(Path(file))))
        }
        for files in (old_files, new_files)
    )
    yield from (Revision(name, "new") for name in after if name not in before)
    yield from (Revision(name, "gone") for name in before if name not in after)
    for name in (name for name in after if name in before):
        for tag, *places in SequenceMatcher(None, before[name], after[name]).get_opcodes():
            was, now = "; ".join(before[name][slice(*places[:2])]), "; ".join(after[name][slice(*places[2:])])
            if tag == "replace":
                yield Revision(name, " to ".join(differing_words(was, now)))
            elif tag != "equal":
                yield Revision(name, f'adds "{now}"' if now else f'drops "{was}"')


def _parts(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the lines of each function and assignment in a module or its classes."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _parts(node)
        elif isinstance(node, ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
            yield node.name.replace("_", " ").strip(), [line.strip() for line in ast.unparse(node).splitlines()]
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            yield (
                ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target),
                [ast.unparse(node.value)],
            )
