"""A PDDL domain as a game. Its levels are the problems beside it."""

import re
from pathlib import Path

from gvgp_games.pddl.facts import domain_facts, files_beside, problem_facts
from gvgp_games.pddl.grounding import Grounding
from gvgp_games.pddl.lifted import Problem
from gvgp_games.pddl.reader import DomainReader
from gvgp_games.pddl.vocabulary import Vocabulary
from kb.errors import InputError
from reasoner.domain import Fact, Rules, Source
from reasoner.game import Game, Match, Study
from reasoner.model import Model
from reasoner.settings import Settings

FAULT = "fault"  # the one fact of a problem that cannot be read. The other levels can still be played


class PddlGame(Game):
    def __init__(self, path: Path, settings: Settings) -> None:
        facts, files = domain_facts(path), [path]
        is_shared = bool(files_beside(path, "domain"))
        for file in files_beside(path, "problem"):
            try:
                own = problem_facts(file)
            except InputError as error:
                own = [Fact("problem", file.name, FAULT, error.cause, Source("rule", "", file.name, error.line or 0))]
            named = [str(fact.value).strip("()").split()[-1] for fact in own if fact.predicate == "domain"]
            if not (is_shared and named and named != [facts[0].subject]):
                facts += own
                files.append(file)
        try:
            self.build_from(Rules(tuple(map(str, files)), tuple(facts), {}), settings)
        except InputError as error:  # facts name a file without its folder
            raise InputError(error.cause, path, error.line) from None

    def build_from(self, rules: Rules, settings: Settings) -> None:
        self.reader = reader = DomainReader(rules.facts)
        self.vocabulary = Vocabulary(reader)
        self._grounded: tuple[list[Fact], Grounding] | None = None  # the last problem that was played
        self.problems: dict[str, list[Fact]] = {}  # by file name
        for fact in (fact for fact in rules.facts if fact.category == "problem"):
            self.problems.setdefault(fact.subject, []).append(fact)
        outlines, notes = [], []
        for name, facts in self.problems.items():
            try:
                outlines.append(self._outline(facts))
            except InputError as error:
                notes.append(f"{name} cannot be played (line {error.line}): {error.cause}")
        counts = {"types": len(reader.supertypes) - 1, "predicates": len(reader.predicates)}
        counts |= {"actions": len(reader.schemas), "problems": len(self.problems)}
        notes += [f"level {level} is {name}" for level, name in enumerate(self.problems)]
        self.rules = Rules(rules.files, rules.facts, counts, notes=tuple(notes))
        self.domain = self.vocabulary.domain(outlines)
        self.levels = range(max(1, len(self.problems)))

    def _outline(self, facts: list[Fact]) -> Problem:
        """Return a problem with only as much of its long first state as gives its objects' kinds."""
        problem = self._problem(facts, has_init=False)
        if kinds := "|".join(map(re.escape, self.vocabulary.unary)):
            text = "".join(str(fact.value) for fact in facts if fact.predicate == "init")
            for kind, name in re.findall(rf"\(({kinds}) ([^\s()]+)\)", text):
                problem.atoms.setdefault(kind, []).extend([(name,)] * (name in problem.objects))
        return problem

    def _problem(self, facts: list[Fact], has_init: bool = True) -> Problem:
        if facts[0].predicate == FAULT:
            raise InputError(str(facts[0].value), facts[0].source.file, facts[0].source.line)
        return self.reader.problem(facts, has_init)

    def learn(self, study: Study) -> Model:
        """Return the influences that the schemas state. They are all there is, so nothing needs to be watched."""
        if study.watch or study.practice:
            raise InputError(
                "a PDDL domain states all its effects, so there is nothing to learn by watching or practice"
            )
        return Model(self.domain.stated)

    def start(self, level: int, seed: int, turns: int | None, settings: Settings) -> Match:
        grounding = self.grounding(level, settings.get("problem", ""))
        from gvgp_games.pddl.match import PddlMatch

        return PddlMatch(self.domain, self.vocabulary, grounding, turns)

    def grounding(self, level: int, given: str = "") -> Grounding:
        """Return the tables of a level or, if a file is given, of the problem in that."""
        paths = {Path(file).name: file for file in self.rules.files}
        if not given and not self.problems:
            raise InputError("no problem lies beside this domain; name one with --set problem=FILE", self.reader.file)
        name = Path(given).name if given else list(self.problems)[level]
        is_stored = not given or paths.get(name) == given
        try:
            facts = self.problems[name] if is_stored else problem_facts(Path(given))
            if not (self._grounded and self._grounded[0] == facts):
                self._grounded = facts, Grounding(self.reader, self._problem(facts))
        except InputError as error:
            raise InputError(error.cause, given or paths.get(name, name), error.line) from None
        return self._grounded[1]
