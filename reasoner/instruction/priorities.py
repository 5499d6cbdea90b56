"""The edits of statements about goals: what matters, what to prefer, what to ignore, and the top goal."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reasoner.domain import Aim, Term
from reasoner.instruction.clauses import Clause, timed
from reasoner.instruction.demands import Context
from reasoner.instruction.lexicon import Fit, best_pair
from reasoner.instruction.occasions import Adjuncts
from reasoner.instruction.orders import Orders, edits_of
from reasoner.instruction.requests import NO_VERB, Request, Verb
from reasoner.instruction.words import Misreading, stems
from reasoner.lattice.edits import Edit, wishing
from reasoner.lattice.structure import Goal
from reasoner.lattice.wish import STRONG, Occasion, Wish, WishKind
from reasoner.model import Policy

HIGH_PRIORITY = 10.0  # of a goal that is called important
STEP = 2.0  # the factor that "more important" and "less important" stand for
SLIGHT = 2.0


class Priorities:
    """Turns statements about goals into edits. Each method raises `Misreading` if its clause means nothing."""

    def __init__(self, orders: Orders) -> None:
        self.orders, self.predication, self.source = orders, orders.predication, orders.source
        self.lexicon, self.lattice = orders.lexicon, orders.lattice

    def weighed(self, clause: Clause, factor: float | None) -> list[Edit]:
        """Make some things count by a factor more or less; without one, much."""
        edits, is_less = [], factor is not None and factor < 1
        for wish in self._wanted(clause.requests[0], clause):
            goal = self._present_goal(wish) if clause.is_plain and wish.terms else None
            if goal and factor:
                edits.append(Edit("priority", (goal.term,), number=goal.priority * factor))
            elif is_less and (wish.kind == "never" or wish.least not in (None, 1)):
                raise Misreading("it is unclear what is wanted instead", clause.statement.words)
            elif is_less:
                kind: WishKind = "less" if wish.direction > 0 else "more"
                edits += wishing(
                    timed(Wish(kind, self.source, wish.terms, wish.actions, occasion=wish.occasion), clause.adjuncts)
                )
            elif goal and wish.kind in ("more", "less") and not wish.actions:
                edits.append(Edit("priority", (goal.term,), number=max(goal.priority, HIGH_PRIORITY)))
                edits += wishing(replace(wish, strength=1.0))
            elif wish.kind in ("more", "less"):
                edits += wishing(timed(replace(wish, strength=STRONG), clause.adjuncts))
            else:
                edits += wishing(timed(replace(wish, due=0) if wish.direction else wish, clause.adjuncts))
        return edits

    def liked(self, clause: Clause, is_liked: bool) -> list[Edit]:
        wishes = self._wanted(clause.requests[0], clause)
        if not is_liked and any(wish.direction <= 0 or wish.least not in (None, 1) for wish in wishes):
            raise Misreading("it is unclear what is wanted instead", clause.statement.words)
        less = (
            Wish("less", self.source, one.terms, one.actions, strength=STRONG, occasion=one.occasion) for one in wishes
        )
        return edits_of([timed(wish, clause.adjuncts) for wish in (wishes if is_liked else less)])

    def is_mine(self, clause: Clause) -> bool:
        """Tell whether a clause judges what I have, as "our fleet" or "progress", and not a kind of thing."""
        wanted = clause.requests[0]
        is_marked = any("my" in word.marks for word in wanted.words)
        return is_marked or not all(len(wish.actions) == 1 == len(wish.terms) for wish in self._wanted(wanted, clause))

    def enough(self, clause: Clause) -> list[Edit]:
        """Read "two ships are enough"."""
        wishes = self._wanted(clause.requests[0], clause)
        if not all(wish.kind == "level" and wish.least for wish in wishes):
            raise Misreading("say how many are enough", clause.statement.words)
        return edits_of([timed(replace(wish, least=None, most=wish.least), clause.adjuncts) for wish in wishes])

    def retraction(self, clause: Clause) -> list[Edit]:
        """Take back the wishes and prohibitions about some things."""
        wanted = self._plain(clause)
        named = {term for wish in self._wanted(wanted, clause) for term in wish.terms + wish.actions}
        about = (goal for goal in self.lattice.wishes if goal.wish and named & {*goal.wish.terms, *goal.wish.actions})
        edits = [Edit("remove", (goal.term,)) for goal in about]
        edits += [Edit("allow", (term,)) for term in self.lattice.forbidden if term in named]
        if not edits:
            raise Misreading(
                'no wish or prohibition stands about this; "goals log" lists the other edits', wanted.words
            )
        return edits

    def weighting(self, clause: Clause) -> list[Edit]:
        """Give some goals a priority."""
        wanted, edits = self._plain(clause), []
        for wish in self._wanted(wanted, clause):
            for term in self._states(wish, wanted):
                is_new = term not in self.lattice.by_term
                edits += [Edit("add", (term,), self.lexicon.goal_kind(term, wish.direction))] * is_new
                edits.append(Edit("priority", (term,), number=clause.statement.numbers[-1]))
        return edits

    def switched(self, clause: Clause, is_on: bool) -> list[Edit]:
        """Enable or disable some goals."""
        wanted = self._plain(clause)
        if is_on and (lifted := self.orders.lifted(self.predication.wishes(wanted, Context(negated=True)))):
            return lifted
        wishes = self._wanted(wanted, clause)
        goals = [goal for wish in wishes for goal in self._goals_about(wish, wanted)]
        if is_on and clause.is_negative and all(goal.enabled for goal in goals):  # "do not neglect it"
            return edits_of([replace(wish, strength=SLIGHT) for wish in wishes])
        return [Edit("enable" if is_on else "disable", (goal.term,)) for goal in goals]

    def top(self, clause: Clause) -> list[Edit]:
        adjuncts, wishes = clause.adjuncts, self._wanted(clause.requests[0], clause)
        if len(wishes) > 1:
            raise Misreading("there is one top goal", clause.statement.words)
        wish = replace(wishes[0], kind="prevent") if wishes[0].kind == "never" and wishes[0].terms else wishes[0]
        states = wish.terms or self._effects(wish.actions) * (wish.kind == "more")
        is_general = wish.occasion == Occasion() and adjuncts == Adjuncts(due=None if adjuncts.due else adjuncts.due)
        if wish.kind != "level" and len(states) == 1 and is_general:
            return [Edit("top", states, self.lexicon.goal_kind(states[0], wish.direction or -1))]
        return wishing(
            timed(replace(wish, due=0 if wish.kind in ("level", "achieve") else None, strength=STRONG), adjuncts)
        )

    def preference(
        self, clause: Clause, sides: Sequence[Request], strength: float, replaces: bool = False
    ) -> list[Edit]:
        """Prefer the first of two things. If it `replaces` the second, and that is made or done, that is forbidden."""
        adjuncts, words = clause.adjuncts, clause.statement.words
        if clause.is_negative:
            raise Misreading("say which of these is preferred", [*clause.frame.words, *words])
        better = self._wanted(
            sides[0], clause, sides[1].verb if sides[1].words[0].start < sides[0].words[0].start else NO_VERB
        )
        worse = self._wanted(sides[1], clause, sides[0].verb)
        if any(
            (one.kind == "level" and one.least != 1) or (one.kind == "never" and one.actions) for one in better + worse
        ):
            raise Misreading("a preference is between two things, without amounts", words)
        better, worse = (
            [replace(one, kind="prevent") if one.kind == "never" else one for one in side] for side in (better, worse)
        )
        occasion = replace(adjuncts.occasion, where=adjuncts.scope.where + adjuncts.occasion.where)
        edits = self._policy(sides, better, worse, strength, occasion, adjuncts.is_fading)
        if adjuncts.is_fading and not edits:
            raise Misreading("only a preference between two goals, from one turn to another, can fade", words)
        has_policy = bool(edits)

        def on(wish: Wish) -> Occasion:
            return replace(occasion, where=tuple(dict.fromkeys(wish.occasion.where + occasion.where)))

        for wish in better * (not has_policy or any(wish.actions for wish in better)):
            kind: WishKind = "more" if wish.direction > 0 else "less"
            wish = replace(wish, kind=kind, least=None, change=0, total=False) if wish.kind != "achieve" else wish
            edits += wishing(replace(wish, strength=strength, occasion=on(wish)))
        for wish in worse * (not has_policy or any(wish.actions for wish in worse)):
            kind = "never" if replaces and wish.actions else "less" if wish.direction > 0 else "more"
            lesser = Wish(kind, self.source, () if wish.actions else wish.terms, wish.actions, occasion=on(wish))
            edits += wishing(lesser if kind == "never" else replace(lesser, strength=strength))
        return edits

    def linked(self, clause: Clause) -> list[Edit]:
        """Read "have a Sail in order to maximize speed" as a goal under another."""
        purposes, verb = clause.adjuncts.purposes, clause.requests[0].verb
        is_formal = verb.words and stems(verb.words[0].text)[0] in stems("have achieve maintain maximize minimize know")
        if not is_formal or len(purposes) != 1 or clause.adjuncts != Adjuncts(purposes=purposes) or clause.is_negative:
            return []
        wishes = self.predication.wishes(clause.requests[0], clause.context)
        if len(wishes) != 1 or len(wishes[0].terms) != 1 or wishes[0].least not in (None, 1) or not wishes[0].direction:
            return []
        (term,), direction = wishes[0].terms, wishes[0].direction
        parents = self._goals_about(
            self.predication.wishes(purposes[0], Context(clause.adjuncts.scope))[0], purposes[0]
        )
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

    def _wanted(self, wanted: Request, clause: Clause, verb: Verb = NO_VERB) -> list[Wish]:
        """Return the wishes for some things. A bare quantity is wanted in the direction that the lattice wants it."""
        if any(noun.is_only for noun in wanted.objects):
            raise Misreading('it is unclear what "only" leaves out here', wanted.words)
        if not wanted.verb.kind and any(noun.pronoun == "-" and not noun.amount.kind for noun in wanted.objects):
            raise Misreading("this needs a noun", wanted.words)
        context = Context(clause.adjuncts.scope)
        try:
            wishes = self.predication.wishes(wanted, context, verb)
        except Misreading:
            wishes = self.predication.wishes(wanted, context)
        for at, wish in enumerate(wishes):
            goal = self.lattice.by_term.get(wish.terms[0]) if wish.terms and not wish.actions else None
            if wanted.is_bare and not verb.kind and goal and goal.direction < 0:
                wishes[at] = replace(wish, kind="prevent" if goal.kind == "prevent" else "less")
        return wishes

    def _present_goal(self, wish: Wish) -> Goal | None:
        """Return the goal that the lattice already has for a wish without amounts."""
        states = wish.terms or self._effects(wish.actions)
        goal = self.lattice.by_term.get(states[0]) if len(states) == 1 and wish.occasion == Occasion() else None
        is_same = goal and goal.direction == wish.direction and goal.kind != "balance"
        return goal if is_same and wish.least in (None, 1) else None

    def _goals_about(self, wish: Wish, part: Request) -> list[Goal]:
        states = self._states(wish, part)
        states += self.predication.things.left_of(states) * (states[0] not in self.lattice.by_term)
        if goals := [self.lattice.by_term[term] for term in states if term in self.lattice.by_term]:
            return goals
        aim = Aim(self.lexicon.goal_kind(states[0], wish.direction), states[0])
        raise Misreading(f'the lattice has no goal for "{aim.term}"', part.words)

    def _states(self, wish: Wish, part: Request) -> tuple[Term, ...]:
        if wish.occasion != Occasion() or wish.least not in (None, 1) or wish.most is not None:
            raise Misreading("a goal is named without amounts or conditions", part.words)
        if states := wish.terms or self._effects(wish.actions):
            return states
        raise Misreading("this serves no goal", part.words)

    def _effects(self, actions: Sequence[Term]) -> tuple[Term, ...]:
        """Return the term of the goal that some actions serve, if they serve just one."""
        served = tuple(goal.term for goal in self.lattice.goals if any(one.cause in actions for one in goal.means))
        return served * (len(served) == 1)

    def _policy(
        self,
        sides: Sequence[Request],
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

    def _alternatives(self, wanted: Request, wish: Wish) -> list[Term]:
        """Return the other goals' quantities that the same bare phrase names."""
        found = self.lexicon.find(wanted.objects[0].words, self.lexicon.quantities) if wanted.objects else None
        terms = [one.terms[0] for one in found.senses] if found and found.fit == Fit.PHRASE else []
        is_open = wish.terms[0] in terms and wish.terms[0].entity == self.lexicon.me
        return [term for term in terms if is_open and term in self.lattice.by_term]

    def _plain(self, clause: Clause) -> Request:
        if not clause.is_plain:
            raise Misreading(
                "this holds always and everywhere, so it takes no time or condition", clause.statement.words
            )
        return clause.requests[0]
