"""The edits of statements about goals: what matters, what to prefer, what to ignore, and the top goal."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reasoner.domain import Aim, Term
from reasoner.instruction.amounts import Amount
from reasoner.instruction.clauses import Clause, timed
from reasoner.instruction.demands import NO_VERB, Context, Verb
from reasoner.instruction.lexicon import Fit, best_pair
from reasoner.instruction.occasions import Adjuncts
from reasoner.instruction.orders import Orders
from reasoner.instruction.requests import ClauseReader, verb_of
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading, stems
from reasoner.lattice.edits import Edit, wishing
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import STRONG, USUAL_STRENGTH, Occasion, Wish, WishKind
from reasoner.model import Policy

HIGH_PRIORITY = 10.0  # of a goal that is called important
STEP = 2.0  # the factor that "more important" and "less important" stand for
SLIGHT = 2.0


class Priorities(ClauseReader):
    """Reads statements about goals."""

    def focus(self, clause: Clause) -> list[Edit]:
        statement, wanted = clause.statement, clause.statement.all("wanted")[0]
        if clause.adjuncts.purposes or clause.adjuncts.first_of or clause.adjuncts.exceptions:
            raise Misreading("this does not go with the rest of the clause", statement.words)
        is_less = statement.has("UNFOCUS", "MATTERS_LESS") != (statement.has("NOT", "STOP") or clause.negated)
        edits = []
        for wish in self._wanted(wanted, clause):
            goal = self._present_goal(wish) if clause.is_plain else None
            if goal and (is_less or statement.has("MATTERS_MORE", "REFOCUS")):
                edits.append(Edit("priority", (goal.term,), number=goal.priority * (1 / STEP if is_less else STEP)))
            elif is_less:
                kind = "less" if wish.direction > 0 else "more"
                edits += wishing(timed(replace(wish, kind=kind, least=None, most=None), clause.adjuncts))
            elif goal and wish.kind in ("more", "less") and not wish.actions:
                edits.append(Edit("priority", (goal.term,), number=max(goal.priority, HIGH_PRIORITY)))
                edits += wishing(replace(wish, strength=1.0))
            else:
                urgent = replace(wish, strength=STRONG) if wish.kind in ("more", "less") else replace(wish, due=0)
                edits += wishing(timed(urgent, clause.adjuncts))
        return edits

    def opinion(self, clause: Clause) -> list[Edit]:
        """Read "sails are useless", "I like ore", "too many ships" and "two ships are enough"."""
        statement = clause.statement
        if statement.has("SO_MANY"):
            verb, noun = verb_of(statement), statement.all("phrase")[0].words
            context = clause.context._replace(negated=True)
            wishes = [self.requests.demands.wish(verb, noun, Amount("so many"), None, context)]
        else:
            wishes = self._wanted(statement.all("wanted")[0], clause)
        for at, wish in enumerate(wishes):
            if statement.has("ENOUGH") and wish.kind == "level" and wish.least:
                wishes[at] = replace(wish, least=None, most=wish.least)
            elif statement.has("ENOUGH") or (wish.kind == "level" and wish.least != 1):
                raise Misreading("it is unclear what is wanted instead", statement.words)
            elif statement.has("BAD", "DISLIKE") and wish.direction > 0:
                wishes[at] = Wish(
                    "less", self.source, wish.terms, wish.actions, strength=STRONG, occasion=wish.occasion
                )
        return [edit for wish in wishes for edit in wishing(timed(wish, clause.adjuncts))]

    def retraction(self, clause: Clause) -> list[Edit]:
        """Take back the wishes and prohibitions about some things."""
        wanted = self._plain(clause).all("wanted")[0]
        named = {term for wish in self._wanted(wanted, clause) for term in wish.terms + wish.actions}
        about = (goal for goal in self.lattice.wishes if goal.wish and named & {*goal.wish.terms, *goal.wish.actions})
        edits = [Edit("remove", (goal.term,)) for goal in about]
        edits += [Edit("allow", (term,)) for term in self.lattice.forbidden if term in named]
        if not edits:
            raise Misreading(
                'no wish or prohibition stands about this; "goals log" lists the other edits', wanted.words
            )
        return edits

    def importance(self, clause: Clause) -> list[Edit]:
        statement, edits = self._plain(clause), []
        for wish in self._wanted(statement.all("wanted")[0], clause):
            for term in self._states(wish, statement):
                goal, number = self.lattice.by_term.get(term), statement.numbers[-1]
                edits += [] if goal else [Edit("add", (term,), self.lexicon.goal_kind(term, wish.direction))]
                factor = goal.priority if goal and statement.has("multiple") else 1.0
                edits.append(Edit("priority", (term,), number=factor * number))
        return edits

    def switch(self, clause: Clause) -> list[Edit]:
        statement = self._plain(clause)
        wanted, is_on = statement.all("wanted")[0], statement.has("RESUME") != statement.has("NOT", "STOP")
        if is_on and (lifted := Orders(self.requests).lifted(self.requests.wishes(wanted, Context(negated=True)))):
            return lifted
        goals = [goal for wish in self._wanted(wanted, clause) for goal in self._goals_about(wish, wanted)]
        if statement.has("OFF") and is_on and all(goal.enabled for goal in goals):  # "do not neglect it"
            return [edit for wish in self._wanted(wanted, clause) for edit in wishing(replace(wish, strength=SLIGHT))]
        return [Edit("enable" if is_on else "disable", (goal.term,)) for goal in goals]

    def top(self, clause: Clause) -> list[Edit]:
        statement = clause.statement
        if clause.adjuncts != Adjuncts(due=clause.adjuncts.due):
            raise Misreading("a top goal holds always and everywhere", statement.words)
        wishes = self.requests.wishes(statement.all("request", "wanted")[0], Context())
        if len(wishes) > 1:
            raise Misreading("there is one top goal", statement.words)
        wish = replace(wishes[0], due=clause.adjuncts.due)
        states = wish.terms or self._effects(wish.actions)[:1] * (wish.kind == "more")
        if wish.kind == "level" or len(states) != 1 or wish.occasion != Occasion():
            return wishing(replace(wish, due=0 if wish.kind in ("level", "achieve") else None, strength=STRONG))
        return [Edit("top", states, self.lexicon.goal_kind(states[0], wish.direction or -1))]

    def preference(self, clause: Clause) -> list[Edit]:
        statement, adjuncts = clause.statement, clause.adjuncts
        sides = statement.all("wanted")[:: -1 if statement.has("MATTERS_LESS") else 1]
        verb = verb_of(sides[0]) if statement.has("IN_PLACE_OF") else Verb()
        better, worse = self._wanted(sides[0], clause), self._wanted(sides[1], clause, verb)
        if any((wish.kind == "level" and wish.least != 1) or wish.kind == "never" for wish in better + worse):
            raise Misreading("a preference is between two things, without amounts", statement.words)
        numbers = [part.numbers[0] / ((*part.numbers, 1)[1] or 1) for part in statement.all("times", "multiple")]
        degree = {"STRONGLY": STRONG, "SLIGHTLY": SLIGHT}.get("".join(d.parts[0].name for d in statement.all("degree")))
        strength = (*numbers, degree or (STRONG if statement.has("IN_PLACE_OF") else USUAL_STRENGTH))[0]
        occasion = replace(adjuncts.occasion, where=adjuncts.scope.where + adjuncts.occasion.where)
        edits = self._policy(sides, better, worse, strength, occasion, adjuncts.is_fading)
        if adjuncts.is_fading and not edits:
            raise Misreading("only a preference between two goals, from one turn to another, can fade", statement.words)
        for wish in better * (not edits or any(wish.actions for wish in better)):
            kind = "more" if wish.direction > 0 else "less"
            wish = replace(wish, kind=kind, least=None, change=0, total=False) if wish.kind != "achieve" else wish
            edits += wishing(replace(wish, strength=strength, occasion=occasion))
        for wish in worse * (edits[0].verb not in ("add", "policy") or any(wish.actions for wish in worse)):
            is_replaced = wish.actions and "instead" in _text(statement)
            demand: WishKind = "never" if is_replaced else "less" if wish.direction > 0 else "more"
            lesser = Wish(demand, self.source, () if wish.actions else wish.terms, wish.actions, occasion=occasion)
            edits += wishing(lesser if is_replaced else replace(lesser, strength=strength))
        return edits

    def linked(self, clause: Clause) -> list[Edit]:
        """Read "have a Sail in order to maximize speed" as a goal under another."""
        purposes, verb = clause.adjuncts.purposes, clause.statement.one("verb")
        is_formal = verb and stems(verb.words[0].text)[0] in stems("have achieve maintain maximize minimize know")
        if not is_formal or len(purposes) != 1 or clause.adjuncts != Adjuncts(purposes=purposes) or clause.negated:
            return []
        wishes = self.requests.wishes(clause.statement, clause.context)
        if len(wishes) != 1 or len(wishes[0].terms) != 1 or wishes[0].least not in (None, 1) or not wishes[0].direction:
            return []
        (term,), direction = wishes[0].terms, wishes[0].direction
        parents = self._goals_about(self.requests.wishes(purposes[0], Context(clause.adjuncts.scope))[0], purposes[0])
        parent = next((goal for goal in self._namesakes(parents[0]) if goal.term.entity == term.entity), parents[0])
        old = self.lattice.by_term.get(term)
        if not old or old.direction != direction:
            return [Edit("add", (term, parent.term), self.lexicon.goal_kind(term, direction))]
        is_placed = any(link.parent == parent.term for link in self.lattice.above[term])
        return [Edit("enable", (term,))] if is_placed else [Edit("link", (parent.term, term))]

    def _namesakes(self, goal: Goal) -> Iterator[Goal]:
        """Yield the goals whose terms go by the same word as this one's, such as a part and its sum."""
        words = {
            goal.term.phrase,
            *(one.said for one in self.lexicon.domain.synonyms if one.means == (str(goal.term),)),
        }
        return (other for other in self.lattice.goals if other.term.phrase in words)

    def _wanted(self, wanted: Node, clause: Clause, verb: Verb = NO_VERB) -> list[Wish]:
        """Return the wishes for some things. A bare quantity is wanted in the direction that the lattice wants it."""
        if any(node.name == "amount" and node.has("ONLY") for node in wanted.walk()):
            raise Misreading('it is unclear what "only" leaves out here', wanted.words)
        try:
            wishes = self.requests.wishes(wanted, Context(clause.adjuncts.scope, is_mentioned=True), verb)
        except Misreading:
            wishes = self.requests.wishes(wanted, Context(clause.adjuncts.scope, is_mentioned=True))
        is_bare = (
            not any(node.name in ("verb", "amount", "extent", "AVOID") for node in wanted.walk()) and not verb.kind
        )
        for at, wish in enumerate(wishes):
            if wish.kind == "never" and wish.terms:  # "avoiding rocks" as a goal
                wishes[at] = replace(wish, kind="prevent")
            elif is_bare and wish.terms and not wish.actions:
                left = self.requests.topics.count_of(wish.terms)
                goals = [goal for term in (wish.terms[0], left) if (goal := self.lattice.by_term.get(term))]  # type: ignore[arg-type]
                goal = min(goals, key=lambda goal: goal.kind == "prevent", default=None)
                if goal and goal.direction < 0:
                    kind = "prevent" if goal.kind == "prevent" else "less"
                    wishes[at] = replace(wish, kind=kind, terms=(goal.term,))
        return wishes

    def _present_goal(self, wish: Wish) -> Goal | None:
        """Return the goal that the lattice already has for a wish without amounts."""
        states = wish.terms or self._effects(wish.actions)[:1]
        goal = self.lattice.by_term.get(states[0]) if len(states) == 1 and wish.occasion == Occasion() else None
        return goal if goal and goal.direction == wish.direction and wish.least in (None, 1) else None

    def _goals_about(self, wish: Wish, part: Node) -> list[Goal]:
        states = self._states(wish, part)
        states += tuple(filter(None, [self.requests.topics.count_of(states)])) * (states[0] not in self.lattice.by_term)
        if goals := [self.lattice.by_term[term] for term in states if term in self.lattice.by_term]:
            return goals
        aim = Aim(self.lexicon.goal_kind(states[0], wish.direction), states[0])
        raise Misreading(f'the lattice has no goal for "{aim.term}"', part.words)

    def _states(self, wish: Wish, part: Node) -> tuple[Term, ...]:
        if wish.occasion != Occasion() or wish.least not in (None, 1) or wish.most is not None:
            raise Misreading("a goal is named without amounts or conditions", part.words)
        if states := wish.terms or self._effects(wish.actions)[:1]:
            return states
        raise Misreading("this serves no goal", part.words)

    def _effects(self, actions: Sequence[Term]) -> tuple[Term, ...]:
        """Return the terms of the goals that some actions serve, the nearest to the top first."""
        served = (
            term for term in self.lattice.chains if any(m.cause in actions for m in self.lattice.by_term[term].means)
        )
        return tuple(served)

    def _policy(
        self,
        sides: Sequence[Node],
        better: Sequence[Wish],
        worse: Sequence[Wish],
        strength: float,
        occasion: Occasion,
        is_fading: bool,
    ) -> list[Edit]:
        """Return the edits of a policy between two goals; none if the preference needs more than a policy can say."""
        turns = [occasion.since, occasion.until or 0]
        is_simple = len(occasion.where) <= 1 and not (occasion.after or occasion.before)
        is_simple &= all(turn == 0 or turn >= 1 for turn in turns) and not any(test.total for test in occasion.where)
        if not is_simple or [len(wish.terms) for wish in (*better, *worse)] != [1, 1]:
            return []
        choices = [
            [wish.terms[0], *self._alternatives(side, wish)]
            for side, wish in zip(sides, (*better, *worse), strict=True)
        ]
        prefer, over = best_pair(choices[0], choices[1], self.lexicon.me)
        until = None if occasion.until is None else int(occasion.until)
        policy = Policy(prefer, over, self.source, strength, int(occasion.since), until)
        policy = replace(policy, pace="progressive" if is_fading else "abrupt", where=(*occasion.where, None)[0])
        old, direction = self.lattice.by_term.get(prefer), better[0].direction
        adding = (
            []
            if old and old.direction == direction
            else [Edit("add", (prefer,), self.lexicon.goal_kind(prefer, direction))]
        )
        return [*adding, Edit("policy", policy=policy)]

    def _alternatives(self, wanted: Node, wish: Wish) -> list[Term]:
        """Return the other goals' quantities that the same bare phrase names."""
        phrases = [node for node in wanted.walk() if node.name == "phrase"]
        found = self.lexicon.find(phrases[0].words, self.lexicon.quantities) if len(phrases) == 1 else None
        terms = [one.terms[0] for one in found.senses] if found and found.fit == Fit.PHRASE else []
        is_open = wish.terms[0] in terms and wish.terms[0].entity == self.lexicon.me
        return [term for term in terms if is_open and term in self.lattice.by_term]

    def _plain(self, clause: Clause) -> Node:
        if not clause.is_plain:
            raise Misreading(
                "this holds always and everywhere, so it takes no time or condition", clause.statement.words
            )
        return clause.statement


def _text(node: Node) -> str:
    return " ".join(word.text.casefold() for word in node.words)
