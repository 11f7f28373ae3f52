"""One run of Pawl against the robot, scored from the simulator's own history."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .cameras import Cameras
from .cell_file import write_cell
from .disturbances import DISTURBANCES
from .graph import Pawl
from .policy import ScriptedPolicy
from .policy_server import policy_server
from .robot import TICK_SECONDS, Robot
from .world import World

TASK = "put the can in the bin"
BUDGET_SECONDS = 60
WALL_LIMIT_SECONDS = 600
SETTLE_TICKS = 50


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
    seconds: float


def run_episode(world: World, cameras: Cameras, folder: Path, disturbance: str, seed: int, output: str) -> Score:
    layout, mishap, noise = np.random.default_rng(seed).spawn(3)
    world.reset(layout)
    trouble = DISTURBANCES[disturbance](world, mishap)
    # By tick: the truth of each effect.
    history: dict[int, dict[str, bool]] = {}
    folder.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + WALL_LIMIT_SECONDS
    with (
        closing(Robot(world, cameras, noise)) as robot,
        policy_server(lambda: ScriptedPolicy(trouble.can_as_seen, world.compartment())) as url,
    ):
        write_cell(world, cameras, folder, url, output)
        arguments = ["--max-seconds", str(BUDGET_SECONDS), TASK, "--ros-args", "-p", "use_sim_time:=true"]
        with Pawl("run", folder, arguments) as pawl:
            while not pawl.ended() and time.monotonic() < deadline:
                robot.tick()
                trouble.tick(robot.now)
                truth = {"held(can)": world.can_is_held(), "in(can, bin)": world.succeeded()}
                history[round(robot.now / TICK_SECONDS)] = truth
        for _ in range(SETTLE_TICKS):
            robot.tick()

    status = pawl.process.returncode
    result: dict[str, Any] = pawl.result() if status in range(4) else {"error": {"code": f"exit status {status}"}}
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
        seconds=len(history) * TICK_SECONDS,
    )
