"""Outposts: a game small enough to solve on paper, with the model that a perfect learner would find.

A guild's fame counts its camps and statues. A camp gathers timber and spends it on a statue or on a scout, who can
walk to a free plot and pitch a new camp. The guild's lore buys crafts, and one chain of them opens the charter that
doubles all timber. From `storm` on, camp 0 gathers nothing.
"""

import numpy as np
import pytest

from reasoner.domain import IS, ActionType, Aim, Condition, Domain, Influence, Relation, Rules, Source, Term
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Match, Options, Prospects
from reasoner.lattice.compile import compile_lattice
from reasoner.model import Limit, Model, Trigger
from reasoner.plans import Plan, Step
from reasoner.sample import Entity, Event, Sample, Table

FAME, CAMPS, SCOUTS, STATUES, LORE, STUDY = (
    Term("guild", name) for name in ("fame", "camps", "scouts", "statues", "lore", "learning")
)
TIMBER, FELLING, TREES = (Term("camp", name) for name in ("timber", "felling", "trees"))
CHARTER, SCOUT, REACHED = Term("guild", "holds", "Charter"), Term("rover", IS, "Scout"), Term("plot", "reached")
CRAFTS = {"Song": None, "Rope": None, "Sail": "Rope"}
KNOWS = {craft: Term("guild", "knows", craft) for craft in CRAFTS}
WALK, PITCH, SIGN = Term("rover", "walk to"), Term("rover", "pitch"), Term("guild", "sign", "Charter")
TRAIN, CARVE = Term("camp", "make", "Scout"), Term("camp", "make", "Statue")
COSTS, PLOTS, GUILD, SEEN = {TRAIN: 10.0, CARVE: 8.0}, 8, Entity("guild", 0), Source("demonstration")


def needs(*terms, negated=False):
    return tuple(Condition((term,), negated=negated) for term in terms if term)


DOMAIN = Domain(
    me="guild",
    tops=(Aim("maximize", FAME),),
    quantities=(FAME, CAMPS, SCOUTS, STATUES, LORE, STUDY, TIMBER, FELLING, TREES),
    propositions=(*KNOWS.values(), CHARTER, SCOUT, REACHED),
    relations=(
        Relation("keeps", "guild", "camp", "that {} keep", CAMPS),
        Relation("pays", "guild", "rover", "that {} pay", SCOUTS),
    ),
    actions=(
        *(
            ActionType(
                Term("guild", "study", craft),
                needs(KNOWS.get(first)) + needs(KNOWS[craft], negated=True),
                "",
                ((LORE, 4.0),),
            )
            for craft, first in CRAFTS.items()
        ),
        ActionType(SIGN, needs(KNOWS["Sail"]) + needs(CHARTER, negated=True)),
        *(ActionType(term, costs=((TIMBER, cost),)) for term, cost in COSTS.items()),
        ActionType(WALK, target="plot"),
        ActionType(PITCH, needs(SCOUT, REACHED), "plot"),
    ),
    events=("learned", "finished"),
)
NUMBER = {action.term: number for number, action in enumerate(DOMAIN.actions)}


def edge(kind, cause, effect, size=1.0, **more):
    return Influence(kind, cause, effect, 1 if size > 0 else -1, SEEN, magnitude=abs(size), **more)


MODEL = Model(
    influences=(
        edge("indirect", CAMPS, FAME),
        edge("indirect", STATUES, FAME),
        *(edge("depends", term, FAME, 0.5 if craft == "Song" else 0.1) for craft, term in KNOWS.items()),
        edge("direct", STUDY, LORE),
        edge("direct", FELLING, TIMBER),
        edge("indirect", TREES, FELLING),
        edge("depends", CHARTER, FELLING, 2, relation="keeps"),
        *(edge("action", Term("guild", "study", craft), term, delay=4) for craft, term in KNOWS.items()),
        edge("action", SIGN, CHARTER),
        edge("action", TRAIN, SCOUT, delay=5),
        edge("action", CARVE, STATUES, delay=4),
        edge("action", WALK, REACHED, delay=2),
        edge("action", PITCH, CAMPS),
        edge("action", PITCH, TREES, 2),
        edge("action", PITCH, SCOUTS, -1),
    ),
    limits=(Limit(TIMBER, 1, "finished", SEEN),),
    triggers=(Trigger("learned", "guild", "study", SEEN), Trigger("finished", "camp", "make", SEEN)),
    plans=(Plan("walk to, then pitch", PITCH, (Step(WALK), Step(PITCH)), ((0, 1),), SEEN),),
)


class Outposts(Game):
    domain, rules, model = DOMAIN, Rules((), (), {}), MODEL

    def __init__(self, path=None, settings=None):
        pass

    def start(self, level, seed, turns, settings):
        return Season(turns or 40, settings.get("storm", np.inf), settings.get("scouts", 0))

    def play(self, player, lattice=None, model=MODEL, length=40, **settings):
        """Return the finished match and all its decisions."""
        match = self.start(0, 0, length, settings)
        knowledge = Knowledge(model, lattice or compile_lattice(DOMAIN, model))
        return match, [each for turn in turns(seat(match, 0, PlayerSpec(player, knowledge, {}))) for each in turn]


class Season(Match):
    def __init__(self, length, storm, scouts):
        super().__init__(DOMAIN)
        self.last_turn, self.storm, self.day, self.statues, self.lore = length, storm, 0, 0, 0
        self.true, self.studying, self.happened = set(), None, []
        self.timber, self.making = {0: 0.0}, {}  # by the camp's plot
        self.rovers, self.goals, self.born = dict.fromkeys(range(scouts), 0), {}, scouts

    turn = property(lambda self: self.day)
    outcome = property(lambda self: "win" if self.day == self.last_turn else None)

    @property
    def score(self):
        crafts = sum(0.5 if craft == "Song" else 0.1 for craft, term in KNOWS.items() if term in self.true)
        return len(self.timber) + self.statues + crafts

    def trees(self, camp):
        return 0 if camp == 0 and self.day >= self.storm else 2

    def felling(self, camp):
        return self.trees(camp) * (2 if CHARTER in self.true else 1)

    def actors(self):
        idle = [Entity("rover", rover) for rover in self.rovers if rover not in self.goals]
        return [GUILD, *(Entity("camp", camp) for camp in self.timber), *idle]

    def options(self, actor):
        pairs = [(NUMBER[term], -1) for term in COSTS]
        if actor.type == "guild":
            kinds = [kind for kind in DOMAIN.actions if kind.term.entity == "guild"]
            legal = [k for k in kinds if all((need.terms[0] in self.true) != need.negated for need in k.preconditions)]
            pairs = [(NUMBER[kind.term], -1) for kind in legal]
        elif actor.type == "rover":
            here = self.rovers.get(actor.id)
            pairs = [(NUMBER[WALK], plot) for plot in range(PLOTS) if here not in (None, plot)]
            pairs += [(NUMBER[PITCH], here)] * (here is not None and here not in self.timber)
        return Options(*np.array(pairs, int).reshape(-1, 2).T)

    def prospects(self, actor, types, taken):
        here = self.rovers[actor.id] if actor.type == "rover" else actor.id
        used = {*self.timber, *(action.target for action in taken)}
        free = np.array([plot for plot in range(PLOTS) if plot not in used and NUMBER[PITCH] in types], int)
        return Prospects(np.full(len(free), NUMBER[PITCH]), free, np.abs(free - here).astype(float))

    def perform(self, action):
        if (action.type, action.target) not in zip(*self.options(action.actor), strict=True):
            return False
        term, who = DOMAIN.actions[action.type].term, action.actor.id
        if term in COSTS:
            self.making[who] = term
        elif term == WALK:
            self.goals[who] = action.target
        elif term == PITCH:
            self.timber[self.rovers.pop(who)] = 0.0
        elif term == SIGN:
            self.true.add(CHARTER)
        else:
            self.studying = KNOWS[term.argument]
        return True

    def advance(self):
        self.happened, self.lore = [], self.lore + 1
        if self.studying and self.lore >= 4:
            self.true.add(self.studying)
            self.lore, self.studying = self.lore - 4, None
            self.happened.append(Event("learned", GUILD))
        for rover, goal in list(self.goals.items()):
            self.rovers[rover] += 1 if goal > self.rovers[rover] else -1
            if self.rovers[rover] == goal:
                del self.goals[rover]
        for camp in self.timber:
            self._work(camp)
        self.day += 1

    def _work(self, camp):
        self.timber[camp] += self.felling(camp)
        if self.timber[camp] >= COSTS.get(self.making.get(camp), np.inf):
            made = self.making.pop(camp)
            self.timber[camp] -= COSTS[made]
            self.happened.append(Event("finished", Entity("camp", camp)))
            self.statues += made == CARVE
            if made == TRAIN:
                self.rovers[self.born], self.born = camp, self.born + 1

    def events(self):
        return self.happened

    def sample(self):
        def table(rows, width):
            ids = sorted(rows)
            return Table(np.array(ids, int), np.array([rows[id] for id in ids], np.float32).reshape(-1, width))

        guild = [self.score, len(self.timber), len(self.rovers), self.statues, self.lore, 1]
        tables = {
            "guild": table({0: guild + [term in self.true for term in (*KNOWS.values(), CHARTER)]}, 10),
            "camp": table(
                {camp: [wood, self.felling(camp), self.trees(camp)] for camp, wood in self.timber.items()}, 3
            ),
            "rover": table(dict.fromkeys(self.rovers, (1,)), 1),
            "plot": table({plot: [plot in self.rovers.values()] for plot in range(PLOTS)}, 1),
        }
        counts = {"keeps": len(self.timber), "pays": len(self.rovers)}
        return Sample(tables, {name: np.array([(0, row) for row in range(n)], int) for name, n in counts.items()})

    def board(self):
        raise NotImplementedError


@pytest.fixture
def outposts():
    return Outposts()
