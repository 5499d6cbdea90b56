"""Processes that edit and learn at once, and are killed at any moment."""

import multiprocessing
import random
import time
from multiprocessing.connection import wait

from goalwright import Agent

KILLS = 200


def edit_for_ever(kb, first, confirmed):
    with Agent(kb) as agent:
        for number in range(first, first + 10_000):
            agent.goals("hive").priority("keeper bees", number)
            confirmed.send(number)
            if number % 3 == 0:
                agent.learn("hive")


def test_kills_lose_no_confirmed_edit_and_damage_nothing(agent):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["goalwright.agent", "hive.game", "reasoner.learning.induce", "pytest"])
    agent.learn("hive")
    rng, confirmed = random.Random(0), set()
    for kill in range(0, KILLS, 2):
        pipes = [context.Pipe(duplex=False) for _ in range(2)]
        writers = [
            context.Process(target=edit_for_ever, args=(agent.kb.path, (kill + at) * 4000, sender))
            for at, (_, sender) in enumerate(pipes)
        ]
        for writer in writers:
            writer.start()
        assert wait([receiver for receiver, _ in pipes], timeout=120)
        for writer, (receiver, _) in zip(writers, pipes, strict=True):
            time.sleep(rng.uniform(0, 0.03))
            writer.kill()
            writer.join()
            assert writer.exitcode < 0
            while receiver.poll():
                confirmed.add(receiver.recv())
    logged = [change.edits[0].number for change in agent.goals("hive").log()]
    assert confirmed <= set(logged)
    assert agent.goals("hive").show("keeper bees").priority == logged[-1]
    assert agent.query('select ?p { ?g gw:term/rdfs:label "keeper bees"; gw:priority ?p }') == [{"p": logged[-1]}]
    assert agent.kb.value("pragma integrity_check") == "ok"
