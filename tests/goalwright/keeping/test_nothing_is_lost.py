"""Any order of learning, watching, practising, editing, importing, undoing, changing a rule, moving and killing."""

import os
import re
import signal
import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from goalwright import Agent

GOALS = ("player gold", "player wood")
EXAMPLES = int(os.environ.get("GOALWRIGHT_EXAMPLES", 4))


class User(RuleBasedStateMachine):
    """Notes all that it makes, and looks for it after every step. Each step is a command, with an agent of its own."""

    def __init__(self, root, write, kills):
        super().__init__()
        self.kills = kills
        self.root, self.write, self.numbers = Path(tempfile.mkdtemp(dir=root)), write, count(2)
        self.game = write.rts(self.root / "1")
        self.priorities = [{}]  # a stack, with the priorities after each change that stands
        self.watched, self.practice = None, 0  # the number of actions in the demonstration, and of games
        self.cost, self.damage = 600, 4  # one is changed in the file, and one in the knowledge base
        self.boards, self.models = {}, {}  # by episode, and by edition
        self.run(lambda agent: agent.learn(self.game))

    def run(self, command):
        with Agent(self.root / "kb.db") as agent:
            return command(agent)

    def run_or_die(self, command, statements):
        """Run a command, in a process that is killed after so many SQL statements if a number is given."""
        if statements is None:
            return self.run(command)
        if child := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            assert status in (0, -signal.SIGKILL)
            self.kills.append(status != 0)
            return None
        status, seen = 1, count()
        try:
            with Agent(self.root / "kb.db") as agent:
                agent.kb._connection.set_trace_callback(
                    lambda _: next(seen) == statements and os.kill(os.getpid(), signal.SIGKILL)
                )
                command(agent)
            status = 0
        finally:
            os._exit(status)

    def stored(self, agent):
        store = agent.goals(self.game).store
        shown = [len(one["entries"]) for one in store.model.memory["demonstrations"] if one["name"] == "mine"]
        priorities = {goal: priority for goal in GOALS if (priority := store.lattice.named(goal).priority) != 1}
        return priorities, shown[0] if shown else None, len(store.model.curve)

    moments = st.none() | st.integers(0, 60) | st.integers(60, 9000)

    @rule(kill=moments)
    def learn(self, kill):
        self.run_or_die(lambda agent: agent.learn(self.game), kill)

    @rule(kill=moments)
    def watch(self, kill):
        file = self.write.demonstration(self.root / "mine.jsonl", actions := next(self.numbers) % 30 + 1)
        self.run_or_die(lambda agent: agent.learn(self.game, watch=[file]), kill)
        file.unlink()
        if kill is None or self.run(self.stored)[1] == actions:
            self.watched = actions

    @rule(kill=moments)
    def practise(self, kill):
        self.run_or_die(lambda agent: agent.learn(self.game, practice=1), kill)
        self.practice += kill is None or self.run(self.stored)[2] > self.practice

    @rule(goal=st.sampled_from(GOALS), kill=moments)
    def edit(self, goal, kill):
        wanted = self.priorities[-1] | {goal: next(self.numbers)}
        self.run_or_die(lambda agent: agent.goals(self.game).priority(goal, wanted[goal]), kill)
        if kill is None or self.run(self.stored)[0] == wanted:
            self.priorities.append(wanted)

    @rule(goal=st.sampled_from(GOALS))
    def import_edits(self, goal):
        self.priorities.append({goal: next(self.numbers)})
        (file := self.root / "edits.goals").write_text(f'priority "{goal}" {self.priorities[-1][goal]}')
        self.run(lambda agent: agent.goals(self.game).import_(file))

    @rule()
    def import_a_model_and_think_better_of_it(self):
        file = self.write.demonstration(self.root / "theirs.jsonl")
        with Agent(self.root / f"{next(self.numbers)}.db") as other:
            other.learn(self.game, watch=[file])
            other.goals(self.game).priority(GOALS[0], next(self.numbers))
            other.goals(self.game).export(self.root / "theirs.ttl")
        self.run(lambda agent: agent.goals(self.game).import_(self.root / "theirs.ttl"))
        self.run(lambda agent: agent.goals(self.game).undo())

    @precondition(lambda self: self.priorities[1:])
    @rule()
    def undo(self):
        self.run(lambda agent: agent.goals(self.game).undo())
        self.priorities.pop()

    @rule()
    def start_afresh_and_think_better_of_it(self):
        if self.run(lambda agent: agent.learn(self.game, afresh=True)).replaced:
            self.run(lambda agent: agent.restore(self.game))

    @rule(is_comment=st.booleans(), kill=moments)
    def change_a_rule(self, is_comment, kill):
        self.cost += not is_comment
        text = re.sub(r"(\[unit footman]\ncost = )\d+", rf"\g<1>{self.cost}", self.game.read_text())
        self.game.write_text("# a remark\n" + text)
        self.run_or_die(lambda agent: agent.goals(self.game).log(), kill)

    @rule()
    def change_a_fact(self):
        self.damage += 1
        where = '?it rdfs:label "archer"; rule:damage ?old'
        update = f"delete {{ ?it rule:damage ?old }} insert {{ ?it rule:damage {self.damage} }} where {{ {where} }}"
        self.run(lambda agent: agent.update(update))

    @rule(kill=moments)
    def move(self, kill):
        self.game = self.game.parent.rename(self.root / str(next(self.numbers))) / self.game.name
        self.run_or_die(lambda agent: agent.episodes(self.game), kill)

    @rule()
    def play(self):
        id = self.run(lambda agent: agent.play(self.game, seed=len(self.boards))).id
        self.boards[id] = self.run(lambda agent: list(agent.boards(id)))

    @invariant()
    def all_is_there(self):
        with Agent(self.root / "kb.db") as agent:
            assert self.stored(agent) == (self.priorities[-1], self.watched, self.practice)
            store = agent.goals(self.game).store
            facts = {(fact.subject, fact.predicate): fact.value for fact in store.rules.facts}
            assert (facts["footman", "cost gold"], facts["archer", "damage"]) == (self.cost, self.damage)
            assert [episode.id for episode in agent.episodes(self.game)] == list(self.boards)
            self.models[store.edition.number] = store.model.memory, store.model.curve

    def teardown(self):
        with Agent(self.root / "kb.db") as agent:
            assert {id: list(agent.boards(id)) for id in self.boards} == self.boards
            for number, learned in self.models.items():
                model = agent.loader.edition(agent.loader.find(self.game), number)[1].model
                assert (model.memory, model.curve) == learned
            assert agent.kb.value("pragma integrity_check") == "ok"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
def test_nothing_that_the_user_made_is_lost(write, tmp_path):
    steps = settings(max_examples=EXAMPLES, stateful_step_count=12)
    kills = []
    run_state_machine_as_test(lambda: User(tmp_path, write, kills), settings=steps)
    print(f"{sum(kills)} commands were killed")
    assert any(kills)
