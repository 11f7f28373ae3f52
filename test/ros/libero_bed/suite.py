"""Plays one episode of a `pawl bench` grid. A seed counts through a suite's tasks, and then through their states."""

import json
import os
import sys
from typing import Any

from bed.graph import private_graph

from .episode import TaskBed
from .options import TASKS, Options, parse_options
from .results import CannotRunError, Episode, write_json

HELP = [f'"rung":"{rung}"' for rung in ("putBack", "retry", "agent")] + ['"change":"rolledBack"']


def options_for(order: dict[str, Any]) -> Options:
    state, task = divmod(order["seed"], TASKS)
    flags = {"suite": order["suite"], "tasks": task, "states": state, "out": order["folder"]}
    flags |= {"gate": order["gate"], "disturb": order["disturb"]}
    if order["preset"]:
        flags |= {"policy": order["preset"], "policy-url": os.environ["PAWL_POLICY_URL"]}
    stated = [f"--{name}={value}" for name, value in flags.items() if value != ""]
    return parse_options([*stated, *(f"--set={each}" for each in order["set"])])


def play(options: Options) -> dict[str, Any]:
    episode = Episode(options.tasks[0], options.states[0], options.disturbances[0], options.gates[0])
    with private_graph(options.domains):
        bed = TaskBed(options, episode.task)
        try:
            score = bed.play(episode)
        finally:
            bed.close()
    if score.outcome == "error":
        return {"error": score.cause}
    log = (options.out / episode.name / "pawl.log").read_text()
    counts = {"advances": score.advances, "falseAdvances": score.false_advances, "falseHolds": score.false_holds}
    # A grid's success is the goal at the end, where LIBERO's own rule takes any moment within the budget.
    truth = {"success": score.goal_at_end, "disturbed": score.disturbed, "limitViolations": score.limit_violations}
    ending = {"outcome": score.outcome, "seconds": bed.seconds, "assisted": any(mark in log for mark in HELP)}
    return {**ending, **({"why": score.cause} if score.cause else {}), "score": {**truth, **counts}}


def main() -> int:
    options = options_for(json.loads(os.environ["PAWL_EPISODE"]))
    try:
        result = play(options)
    except CannotRunError as error:
        result = {"error": str(error)}
    write_json(options.out / "result.json", {"version": 1, **result})
    return 0


if __name__ == "__main__":
    sys.exit(main())
