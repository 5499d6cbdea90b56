"""PDDL files as facts: one for each declaration, part of an action, and section of a problem. Values are PDDL text."""

import re
from collections.abc import Iterator
from pathlib import Path

from gvgp_games.pddl.family import defines
from gvgp_games.pddl.syntax import Form, parse_forms, written
from kb.errors import InputError, did_you_mean
from kb.files import read_text
from reasoner.domain import Fact, Source

REFUSED = {
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "trajectory constraints",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
}
_OF_DOMAIN = (":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":derived")
_OF_PROBLEM = (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length")
_OF_ACTION = (":parameters", ":precondition", ":effect")


def domain_facts(file: Path) -> list[Fact]:
    name, line, sections = _definition(file, "domain", _OF_DOMAIN)
    facts = [Fact("domain", name, "name", name, Source("rule", "", file.name, line))]
    for section in sections:
        if section.head == ":action":
            facts += _action_facts(section, file)
        elif section.head in (":predicates", ":functions"):
            facts += _declarations(section, file)
        else:
            facts.append(_fact("domain", name, section.head[1:], section, file))
    return facts


def problem_facts(file: Path) -> list[Fact]:
    _, line, sections = _definition(file, "problem", _OF_PROBLEM)
    heads = [section.head for section in sections]
    for place, section in enumerate(sections):
        if section.head in heads[:place]:
            raise InputError(f"the problem has a second {section.head}", file, section.line)
    if ":goal" not in heads:
        raise InputError("the problem has no :goal", file, line)
    return [_fact("problem", file.name, section.head[1:], section, file) for section in sections]


def files_beside(file: Path, kind: str) -> list[Path]:
    """Return the domains or problems in a file's folder, with p2 before p10."""
    found = (one for one in file.parent.iterdir() if one.suffix.lower() == ".pddl" and one.is_file())
    return sorted(
        (one for one in found if one != file and defines(one) == kind),
        key=lambda one: (re.sub(r"\d+", lambda digits: digits[0].zfill(12), one.stem.lower()), one.name),
    )


def _definition(file: Path, kind: str, known: tuple[str, ...]) -> tuple[str, int, list[Form]]:
    """Return the name, line and sections of the one `define` in a file."""
    top = [each for each in parse_forms(read_text(file), str(file)) if getattr(each, "head", "") != "in-package"]
    form = top[0] if top and isinstance(top[0], Form) else Form()
    title = form[1] if form.head == "define" and len(form) > 1 and isinstance(form[1], Form) else Form()
    if title.head != kind or len(title) != 2 or not isinstance(title[1], str):
        other = {"domain": "; play its domain, with --set problem=FILE", "problem": ""}[kind]
        is_other = title.head in {"domain", "problem"} - {kind}
        cause = f"this is a {title.head}, not a {kind}{other}" if is_other else f"expected (define ({kind} NAME) ...)"
        raise InputError(cause, file, top[0].line if top else 1)
    if len(top) > 1:
        raise InputError(f'this stands after the end of the {kind}; is there a ")" too many above?', file, top[1].line)
    for section in form[2:]:
        head, line = getattr(section, "head", section), getattr(section, "line", form.line)
        if head in REFUSED:
            named = (
                f" {section[1]}" if isinstance(section, Form) and section[1:] and isinstance(section[1], str) else ""
            )
            raise InputError(f"{REFUSED[head]} are not supported ({head}{named})", file, line)
        if not isinstance(section, Form):
            raise InputError(f'"{head}" stands outside any section; is there a ")" too many above?', file, line)
        if head not in known:
            hint = did_you_mean(head, known, 1) or f"; its sections are {', '.join(known)}"
            raise InputError(f'a {kind} has no section "{head}"{hint}', file, line)
    return str(title[1]), form.line, form[2:]


def _action_facts(section: Form, file: Path) -> Iterator[Fact]:
    if len(section) < 2 or not isinstance(section[1], str) or section[1].startswith(":"):
        raise InputError("an action needs a name", file, section.line)
    name, keys, values = str(section[1]), section[2::2], section[3::2]
    yield Fact("action", name, "name", name, Source("rule", "", file.name, section.line))
    for place, key in enumerate(keys):
        line = getattr(key, "line", section.line)
        if key not in _OF_ACTION or key in keys[:place]:
            found = written(key)[:40]
            raise InputError(f'expected each of {", ".join(_OF_ACTION)} at most once, but found "{found}"', file, line)
        if place >= len(values) or not isinstance(values[place], Form):
            raise InputError(f"{key} needs a list in parentheses after it", file, line)
        yield _fact("action", name, key[1:], values[place], file)


def _declarations(section: Form, file: Path) -> Iterator[Fact]:
    category = section.head[1:-1]
    for each in section[1:]:
        line = getattr(each, "line", section.line)
        if isinstance(each, Form) and each.head:
            yield _fact(category, str(each.head), "declaration", each, file)
        elif category == "predicate" or isinstance(each, Form):
            raise InputError(f'expected a {category} such as (name ?x), but found "{written(each)[:40]}"', file, line)
        elif each.lstrip("-") not in ("", "number", "int", "integer", "float", "real"):
            raise InputError(f'object fluents are not supported: a function gives a number, not "{each}"', file, line)


def _fact(category: str, subject: str, predicate: str, form: Form, file: Path) -> Fact:
    return Fact(category, subject, predicate, written(form, keeps_lines=True), Source("rule", "", file.name, form.line))
