"""One run of Pawl against the robot, scored from the simulator's own history."""

import json
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .cameras import Cameras
from .cell_file import write_cell
from .daemon_client import DaemonClient
from .disturbances import DISTURBANCES
from .graph import Pawl, replays_exactly
from .policy import ScriptedPolicy
from .policy_server import policy_server
from .robot import TICK_SECONDS, Robot
from .world import World

TASK = "put the can in the bin"
BUDGET_SECONDS = 60
WALL_LIMIT_SECONDS = 600
SETTLE_TICKS = 50
EFFECTS = {"held": "held(can)", "in": "in(can, bin)"}
UNDOING_RUNGS = {"retry", "agent", "putBack", "askPerson"}

# By tick: the truth of each effect.
History = dict[int, dict[str, bool]]


@dataclass(frozen=True)
class Score:
    disturbance: str
    seed: int
    # Pawl's, or what went wrong before it gave one.
    outcome: str
    # robosuite's own check, once Pawl has ended.
    success: bool
    disturbed: bool
    advances: int
    false_advances: int
    false_holds: int
    over_limit: int
    over_when_late: int
    # Whether its recording replays to the same decisions.
    replayed: bool
    seconds: float


@dataclass(frozen=True)
class Setup:
    output: str
    # `run`, or `daemon` with the task on its topic.
    command: str


def count_false_holds(log: str, history: History) -> int:
    """Rollbacks, retries, put-backs and calls for a person over an effect that was true."""
    count = 0
    for entry in (json.loads(line) for line in log.splitlines() if line.startswith("{")):
        if entry.get("type") == "verdict" and entry["ruling"]["change"] == "rolledBack":
            at = entry["lookedAt"]
        elif entry.get("type") == "recovery" and entry["rung"] in UNDOING_RUNGS:
            at = entry["at"]
        else:
            continue
        count += history[round(at / TICK_SECONDS)][EFFECTS[entry["subgoal"]["effect"]["kind"]]]
    return count


def run_episode(world: World, cameras: Cameras, folder: Path, disturbance: str, seed: int, setup: Setup) -> Score:
    layout, mishap, noise = np.random.default_rng(seed).spawn(3)
    world.reset(layout)
    trouble = DISTURBANCES[disturbance](world, mishap)
    history: History = {}
    folder.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + WALL_LIMIT_SECONDS
    with (
        closing(Robot(world, cameras, noise)) as robot,
        policy_server(lambda: ScriptedPolicy(trouble.can_as_seen, world.compartment())) as url,
    ):
        write_cell(world, cameras, folder, url, setup.output)
        client = DaemonClient(robot.node, TASK) if setup.command == "daemon" else None
        arguments = [f"--set=task.maxSeconds={BUDGET_SECONDS}", "--set=log.level=info", *([] if client else [TASK])]
        arguments.append("--set=console.port=0")
        with Pawl(setup.command, folder, [*arguments, "--ros-args", "-p", "use_sim_time:=true"]) as pawl:
            terminated = False
            while not pawl.ended() and time.monotonic() < deadline:
                if client:
                    client.tick()
                    if client.result and not terminated:
                        pawl.process.terminate()
                        terminated = True
                robot.tick()
                trouble.tick(robot.now)
                truth = {"held(can)": world.can_is_held(), "in(can, bin)": world.succeeded()}
                history[round(robot.now / TICK_SECONDS)] = truth
        for _ in range(SETTLE_TICKS):
            robot.tick()

    status = pawl.process.returncode
    result: dict[str, Any] = pawl.result() if status in range(4) else {"error": {"code": f"exit status {status}"}}
    if client and "error" not in result:
        result = client.result or {"error": {"code": "no result"}}
    if "error" in result:
        result = {"outcome": f"error: {result['error']['code']}", "advances": []}
    earned = [
        history[round(advance["lookedAt"] / TICK_SECONDS)][result["subgoals"][advance["subgoal"]]["effect"]]
        for advance in result["advances"]
    ]
    return Score(
        disturbance=disturbance,
        seed=seed,
        outcome=result["outcome"],
        success=world.succeeded(),
        disturbed=trouble.happened_at is not None,
        advances=len(earned),
        false_advances=earned.count(False),
        false_holds=count_false_holds(pawl.log.read_text(), history),
        over_limit=robot.limits.over,
        over_when_late=robot.limits.over_when_late,
        replayed="recording" in result and replays_exactly(result["recording"]),
        seconds=len(history) * TICK_SECONDS,
    )
