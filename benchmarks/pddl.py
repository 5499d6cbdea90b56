"""PDDL tasks solved within a limit of CPU time, as whole commands, beside pyperplan, LAMA and ENHSP.

    python -m venv PEERS && PEERS/bin/pip install pyperplan up-fast-downward up-enhsp unified-planning
    python benchmarks/pddl.py TASKS --peers PEERS --record results.jsonl

TASKS holds classical/ and numeric/, each with a folder for every domain. A run that the record holds is not repeated,
unless its planner is named by --again. Our plans are checked by unified-planning, which shares no code with us.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from gvgp_games.pddl.facts import files_beside

OURS = "goalwright"
PEERS = {"classical": ("lama", "pyperplan"), "numeric": ("enhsp",)}

VALIDATE = """
import json, sys, warnings
warnings.simplefilter("ignore")
from unified_planning.engines.plan_validator import SequentialPlanValidator
from unified_planning.environment import get_environment
from unified_planning.io import PDDLReader
get_environment().error_used_name = False
for domain, problem, plan in json.load(sys.stdin):
    try:
        task = (reader := PDDLReader()).parse_problem(domain, problem)
        validator = SequentialPlanValidator()
        validator.skip_checks = True
        print(validator.validate(task, reader.parse_plan_string(task, plan)).status.name, flush=True)
    except Exception as error:
        print("UNREAD", repr(error)[:100], flush=True)
"""


def command(planner, peers):
    files = ["domain.pddl", "problem.pddl"]
    if planner == OURS:
        options = ["--set", "problem=problem.pddl", "--actions", "plan", "--kb", "kb.db"]
        return [sys.executable, "-m", "goalwright", "play", "domain.pddl", *options]
    if planner == "pyperplan":
        return [peers / "bin/pyperplan", "-s", "gbf", "-H", "hff", *files]
    if planner == "lama":
        driver = next(peers.rglob("fast-downward.py"))
        return [peers / "bin/python", driver, "--plan-file", "plan", "--alias", "lama-first", *files]
    options = ["-o", files[0], "-f", files[1], "-planner", "sat-hmrphj", "-sp", "plan"]
    return ["java", "-jar", next(peers.rglob("enhsp.jar")), *options]


def run(planner, problem, peers, seconds):
    """Return the CPU time of one command with a new knowledge base, and its plan if it ends in time."""
    with TemporaryDirectory() as folder:
        shutil.copy(problem.with_name("domain.pddl"), folder)
        shutil.copy(problem, Path(folder, "problem.pddl"))
        process = subprocess.Popen(
            command(planner, peers),
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
        )
        usage = os.wait4(process.pid, 0)[2]
        cpu, plans = usage.ru_utime + usage.ru_stime, [*Path(folder).glob("plan"), *Path(folder).glob("*.soln")]
        plan = plans[0].read_text() if plans and cpu <= seconds else ""
    return {"cpu": round(cpu, 2), "plan": "\n".join(re.findall(r"^\(.*\)", plan, re.M))}


def cost_of(problem, plan):
    """Return a plan's cost by our own model, so that all planners are measured alike."""
    from gvgp_games.pddl.game import PddlGame

    match = PddlGame(problem.with_name("domain.pddl"), {}).start(0, 0, None, {"problem": str(problem)})
    for line in plan.splitlines():
        match.act(match.parse(line))
        match.advance()
    assert match.outcome == "win", f"a plan for {problem} does not reach the goal"
    return match.cost


def report(rows):
    for kind, peers in PEERS.items():
        tasks = {row["task"]: row for row in rows if row["planner"] == OURS and row["task"].startswith(kind)}
        for planner in (OURS, *peers):
            own = [row for row in rows if row["planner"] == planner and row["task"].startswith(kind)]
            solved = [row for row in own if row["plan"]]
            both = [(tasks[row["task"]], row) for row in solved if tasks.get(row["task"], {}).get("plan")]
            line = f"{kind:10}{planner:11}{len(solved):3} of {len(own):3} solved"
            if both and planner != OURS:
                costs = [(mine["cost"] + 1) / (theirs["cost"] + 1) for mine, theirs in both]
                times = geometric_mean(mine["cpu"] / theirs["cpu"] for mine, theirs in both)
                line += f"; our cost ×{geometric_mean(costs):.2f} (worst ×{max(costs):.2f}), our CPU time ×{times:.2f}"
            print(line)


def validate(rows, tasks, peers):
    ours = [row for row in rows if row["planner"] == OURS and row["plan"]]
    jobs = [
        [str((tasks / row["task"]).with_name("domain.pddl")), str(tasks / row["task"]), row["plan"]] for row in ours
    ]
    done = subprocess.run(
        [peers / "bin/python", "-c", VALIDATE], input=json.dumps(jobs), text=True, capture_output=True
    )
    verdicts = done.stdout.splitlines()
    for row, verdict in zip(ours, verdicts, strict=True):
        if verdict != "VALID":
            print(row["task"], verdict)
    print(f"{verdicts.count('VALID')} of {len(ours)} plans are accepted")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--record", type=Path, required=True)
    parser.add_argument("--planners", default=f"{OURS},lama,pyperplan,enhsp")
    parser.add_argument("--again", default="")
    parser.add_argument("--only", default="", help="a pattern for the tasks' paths")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--validate", action="store_true")
    given = parser.parse_args()
    tasks, peers = given.tasks.resolve(), given.peers.absolute()
    recorded = map(json.loads, given.record.read_text().splitlines() if given.record.exists() else ())
    rows = {(row["planner"], row["task"]): row for row in recorded}
    for domain in sorted(tasks.glob("*/*/domain.pddl")):
        for problem in files_beside(domain, "problem"):
            task = str(problem.relative_to(tasks))
            for planner in (OURS, *PEERS[domain.parts[-3]]) if re.search(given.only, task) else ():
                if planner in given.planners.split(",") and ((planner, task) not in rows or planner in given.again):
                    row = rows[planner, task] = {"planner": planner, "task": task}
                    row |= run(planner, problem, peers, given.seconds)
                    row["cost"] = cost_of(problem, row["plan"]) if row["plan"] else None
                    print(f"{task:62}{planner:11}{row['cpu']:6.2f} s  cost {row['cost']}", flush=True)
                    with given.record.open("a") as record:
                        print(json.dumps(row), file=record)
    chosen = [row for row in rows.values() if re.search(given.only, row["task"])]
    report(chosen)
    if given.validate:
        validate(chosen, tasks, peers)


if __name__ == "__main__":
    main()
