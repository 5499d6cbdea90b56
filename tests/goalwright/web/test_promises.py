"""In every family, what the page is told equals what the command line gives for the same question."""

import json
import shlex

import pytest

from reasoner.storage.encoding import encode


@pytest.fixture
def agent(learned):
    return learned


def played_out(server, **change):
    key = server.call("branch", **change)
    while len((state := server.call("branch_on", key=key, counts=[{}, {}]))["result"]["seeds"]) < len(state["seeds"]):
        pass
    return key, state


def test_scores_reasons_values_and_stories_are_the_command_lines(server, agent, cli, case):
    def command(*words):
        return json.loads(cli(shlex.join([*map(str, words), "--kb", str(agent.kb.path), "--json"])).stdout)

    game, match = {"name": case.game}, {"turns": case.turns, "settings": case.settings}
    key = server.call("begin_live", game=game, match=match, seed=5)["key"]
    while not (live := server.call("live", key=key, counts={}, play={"fast": True}))["stored"]:
        pass
    settings = (word for name, value in case.settings.items() for word in ("--set", f"{name}={value}"))
    episode = command("play", case.game, "--seed", 5, "--turns", case.turns, *settings)
    id, decisions = episode["id"], live["decisions"]
    assert (live["stored"]["score"], live["stored"]["stats"]) == (episode["score"], episode["stats"])
    assert decisions == server.call("episode", id=id)["decisions"]
    id = live["stored"]["id"]  # whose notes the page goes by, while the command line plays it again
    assert server.call("story", id=id) == command("story", id)

    turn = next(one["turn"] for one in decisions[len(decisions) // 2 :] if one["turn"])
    number, made = next((at, one) for at, one in enumerate(decisions) if one["turn"] == turn)
    assert server.call("study", id=id)["done"]
    values = command("values", id, "--turn", turn)
    assert server.call("values", id=id, decision=number) == values == server.call("values", id=key, decision=number)

    where = "--episode", id, "--turn", turn
    action, actor = made["action"], made["actor"]
    refusals = agent.why_not(action, id, turn, actor)
    assert json.loads(encode(refusals)) == command("why-not", action, *where, "--actor", actor)
    assert server.call("why_not", id=id, action=action, turn=turn, actor=actor) == list(map(str, refusals))
    _, forced = played_out(server, id=id, turn=turn, seeds=[6], ahead=3, action=action, actor=actor, nth=1)
    tried = "--actor", actor, "--try", "--nth", 1, "--seeds", 6, "--ahead", 3
    assert forced["result"] == command("why-not", action, *where, *tried)

    edit = f'priority "{live["chains"][made["chain"]]["goals"][0]}" 0.1'
    key, edited = played_out(server, id=id, turn=turn, seeds=[5, 6], edit=edit)
    assert edited["result"] == command("what-if", case.game, edit, *where, "--seeds", "5-6")
    kept = agent.archive.episode(server.call("keep_branch", key=key))
    assert kept.score == edited["result"]["seeds"][0]["score_after"]

    promised = server.call("what_if", game=game, edit=edit, match=match, seeds=[5])
    server.call("adopt", game=game, edit=edit, stamp=promised["stamp"])
    played = agent.play(case.game, seed=5, turns=case.turns, settings=case.settings)
    assert played.score == promised["result"]["seeds"][0]["score_after"]
