"""Games small enough to solve on paper. Each docstring is the whole truth that the learner should find."""

import numpy as np

from reasoner.board import Board
from reasoner.domain import ActionType, Aim, Condition, Domain, Relation, Rules, Term
from reasoner.game import Game, Match, Options, Player, Study
from reasoner.sample import Action, Entity, Event, Sample, Table

STUDY = Study({}, lambda stage, done, steps: None)


def term(text):
    """Read "entity/predicate/argument"."""
    return Term(*text.split("/"))


def terms(entity, predicates):
    return tuple(term(f"{entity}/{predicate.strip()}") for predicate in predicates.split(","))


class PaperMatch(Match):
    """Keeps each entity as a dictionary from a term's phrase to its value."""

    turn, score, outcome = 0, 0.0, None

    def __init__(self, domain, seed, turns):
        super().__init__(domain)
        self.rng, self.last_turn, self.happened = np.random.default_rng(seed), turns, []
        self.me = {}
        self.things = {domain.me: {0: self.me}}
        self.begin()

    def actors(self):
        acting = dict.fromkeys(kind.term.entity for kind in self.domain.actions)
        return [Entity(kind, id) for kind in acting for id in self.things[kind]]

    def options(self, actor):
        legal = [
            (index, target)
            for index, kind in enumerate(self.domain.actions)
            if kind.term.entity == actor.type
            for target in (self.things[kind.target] if kind.target else [-1])
            if self.allows(kind, self.things[actor.type][actor.id], target)
        ]
        return Options(*np.array(legal, dtype=int).reshape(-1, 2).T)

    def allows(self, kind, actor, target):
        def holds(each):
            return (actor if each.entity == kind.term.entity else self.things[each.entity][target]).get(each.phrase, 0)

        return all(any(map(holds, need.terms)) != need.negated for need in kind.preconditions)

    def perform(self, action):
        self.do(self.domain.actions[action.type].term, self.things[action.actor.type][action.actor.id], action.target)
        return True

    def advance(self):
        self.happened = []
        self.turn += 1
        self.tick()
        if self.turn >= self.last_turn:
            self.outcome = "tie"

    def sample(self):
        self.derive()
        tables = {}
        for kind, things in self.things.items():
            phrases = [each.phrase for each in self.domain.terms_of(kind)]
            values = [[thing.get(phrase, 0) for phrase in phrases] for thing in things.values()]
            tables[kind] = Table(np.array(list(things)), np.array(values, np.float32))
        return Sample(tables, {name: np.array(pairs, int).reshape(-1, 2) for name, pairs in self.pairs().items()})

    def events(self):
        return self.happened

    def board(self):
        return Board(1, 1, ())

    def derive(self):
        pass

    def pairs(self):
        return {}


class PaperGame(Game):
    rules = Rules((), (), {})
    turns = 80

    def __init__(self, path=None, settings=None):
        pass

    def start(self, level, seed, turns, settings):
        return self.match(self.domain, seed, turns or self.turns)


class MineMatch(PaperMatch):
    def begin(self):
        self.me.update(miners=1, tools=0, gold=0)

    def do(self, action, me, target):
        match action.predicate:
            case "hire":
                me["miners"] += 1
            case "dismiss":
                me["miners"] -= 1
            case "forge":
                me["tools"] += 1

    def derive(self):
        me = self.me
        me["ore"], me["wages"] = 3 * me["miners"] + 2 * me["tools"], me["miners"]
        me["profit"] = me["ore"] - me["wages"]

    def tick(self):
        self.derive()
        self.me["gold"] += self.me["profit"]
        self.me["weather"] = self.rng.integers(10)


class Mine(PaperGame):
    """One entity, shown by a random player. Profit = 2 × miners + 2 × tools, and adds to gold. Weather is noise."""

    match = MineMatch
    domain = Domain(
        me="mine",
        tops=(Aim("maximize", term("mine/gold")),),
        quantities=terms("mine", "gold, miners, tools, profit, weather"),
        actions=(
            ActionType(term("mine/hire")),
            ActionType(term("mine/dismiss"), (Condition(terms("mine", "miners")),)),
            ActionType(term("mine/forge")),
            ActionType(term("mine/wait")),
        ),
    )


SHEDS = {"barn": 12, "mill": 20, "well": 8, "tower": 900}


class ValleyMatch(PaperMatch):
    def begin(self):
        self.me.update({"tithe rate": 50, "feast rate": 50})
        self.things["field"] = {id: {"yield": self.rng.integers(1, 6)} for id in range(12)}
        self.things["farm"] = {id: self.new_farm(id) for id in range(3)}
        self.things["hand"] = {0: {"at": 0}}

    def new_farm(self, id):
        self.happened.append(Event("shed done", Entity("farm", id)))
        return {"herd": 1, "hay": 0, "timber": 0, "loggers": self.rng.integers(2, 5)}

    def do(self, action, actor, target):
        match action.predicate:
            case "tax" | "feast":
                step = 10 if action.predicate == "tax" else -10
                self.me["tithe rate"] = min(90, max(10, self.me["tithe rate"] + step))
                self.me["feast rate"] = 100 - self.me["tithe rate"]
            case "build":
                actor["project"] = action.argument
            case "walk":
                actor["goal"], actor["way"] = target, 2
            case "dig":
                self.things["field"][target]["yield"] += 1

    def derive(self):
        fields, farms = self.things["field"], self.things["farm"]
        for id, field in fields.items():
            field["reached"] = id == self.things["hand"][0]["at"]
        for id, farm in farms.items():
            farm["harvest"] = sum(fields[field]["yield"] for field in range(4 * id, 4 * id + 4))
            farm["fodder"] = farm["herd"]
            farm["spare"] = farm["harvest"] - farm["fodder"]
            farm["loft"] = 60 + 20 * id
            farm["tithe"] = farm["harvest"] * self.me["tithe rate"] // 100
        self.me["cattle"] = sum(farm["herd"] for farm in farms.values())

    def tick(self):
        self.derive()
        for id, farm in self.things["farm"].items():
            farm["hay"] += farm["spare"]
            farm["timber"] += farm["loggers"]
            if farm["hay"] >= farm["loft"]:
                farm["hay"], farm["herd"] = 0, farm["herd"] + 1
                self.happened.append(Event("calved", Entity("farm", id)))
            if farm["timber"] >= SHEDS.get(farm.get("project"), 1e9):
                farm[f"has {farm.pop('project')}"], farm["timber"] = 1, 0
                self.happened.append(Event("shed done", Entity("farm", id)))
        hand = self.things["hand"][0]
        hand["way"] = hand.get("way", 0) - 1
        if hand["way"] == 0:
            hand["at"] = hand["goal"]

    def pairs(self):
        return {"owns": [(0, farm) for farm in range(3)], "tills": [(field // 4, field) for field in range(12)]}


class Steward(Player):
    """Builds the cheapest shed when one is done; walks to a field, then digs it; changes the tithe at random."""

    def play(self):
        match, index = self.match, {kind.term.phrase: index for index, kind in enumerate(self.match.domain.actions)}
        for name, farm in match.events():
            left = [shed for shed in ("well", "barn", "mill") if f"has {shed}" not in match.things["farm"][farm.id]]
            if name == "shed done" and left:
                match.act(Action(index[f"build {left[0]}"], farm))
        hand = match.things["hand"][0]
        if match.turn % 4 == 0:
            match.act(Action(index["walk"], Entity("hand", 0), int(self.rng.integers(12))))
        elif match.turn % 4 == 3:
            match.act(Action(index["dig"], Entity("hand", 0), hand["at"]))
        if self.rng.random() < 0.2:
            match.act(Action(index[self.rng.choice(["tax", "feast"])], Entity("lord", 0)))
        return ()


class Valley(PaperGame):
    """Farms sum their fields' yields into a harvest, of which a rate is tithed and the herd eats 1 each.

    What is spare fills the loft with hay, and a full loft brings a calf. Loggers cut the timber for sheds.
    """

    match = ValleyMatch
    instructor = f"{__name__}:Steward"
    domain = Domain(
        me="lord",
        tops=(Aim("maximize", term("lord/cattle")),),
        quantities=(
            *terms("lord", "cattle, tithe rate, feast rate"),
            *terms("farm", "spare, tithe, harvest, herd, hay, loft, timber, loggers"),
            term("field/yield"),
        ),
        propositions=(*(Term("farm", "has", shed) for shed in SHEDS), term("field/reached")),
        relations=(Relation("owns", "lord", "farm", "that {} own"), Relation("tills", "farm", "field", "tilled by {}")),
        actions=(
            ActionType(term("lord/tax")),
            ActionType(term("lord/feast")),
            *(
                ActionType(
                    Term("farm", "build", shed),
                    (Condition((Term("farm", "has", shed),), negated=True), Condition(terms("farm", "herd"))),
                    costs=((term("farm/timber"), cost),),
                )
                for shed, cost in SHEDS.items()
            ),
            ActionType(term("hand/walk"), target="field"),
            ActionType(term("hand/dig"), (Condition(terms("field", "reached")),), "field"),
        ),
        events=("calved", "shed done"),
    )


class ChaseMatch(PaperMatch):
    def begin(self):
        self.me.update(distance=6, step=0)

    def do(self, action, me, target):
        me["step"] = {"flee": 2, "graze": -2}.get(action.predicate, 0)

    def tick(self):
        me = self.me
        me["caught"] = self.rng.random() < 0.3 / (1 + me["distance"]) ** 1.5
        me["distance"] = min(9, max(0, me["distance"] + me["step"] + self.rng.integers(-1, 2)))
        me["fleas"] = self.rng.integers(10)
        if me["caught"]:
            self.outcome = "loss"


class Chase(PaperGame):
    """A hare is caught more often the nearer the fox is. Its moves take effect when the turn ends. Fleas are noise."""

    match = ChaseMatch
    lessons = PaperGame.lessons * 6
    domain = Domain(
        me="hare",
        tops=(Aim("prevent", term("hare/caught")),),
        quantities=terms("hare", "distance, fleas"),
        propositions=terms("hare", "caught"),
        actions=tuple(ActionType(each) for each in terms("hare", "flee, graze, sit")),
    )
