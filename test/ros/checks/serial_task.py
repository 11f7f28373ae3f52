"""A disturbed task on `pawl sim`, whose gripper Pawl reaches only as a stand-in Robotiq on a pseudo-terminal."""

import argparse
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import rclpy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from bed.graph import ROOT, Pawl, private_graph, replays_exactly

from .outputs import COUNTS, FLAWS, Episode
from .serial_devices import Robotiq, Wire
from .served import TASK, Served

METRES_PER_STEP = 0.085 / (230 - 3)
SIMULATED_STROKE_METRES = 0.08
SQUEEZE_NEWTONS = 20
STILL_METRES_PER_S = 0.004


class ServedRobotiq(Robotiq):
    """Its fingers are the simulator's. It judges contact as the real one does: stalled short of the goal."""

    def __init__(self) -> None:
        super().__init__()
        self.action = 1
        self.node = rclpy.create_node("robotiq")
        self._commands = self.node.create_publisher(Float64MultiArray, "/gripper_bridge/commands", 1)
        self.node.create_subscription(JointState, "/gripper_bridge/joint_states", self._hear, 1)
        self._wanted = SIMULATED_STROKE_METRES
        self._state = (SIMULATED_STROKE_METRES, 0.0, 0.0)

    def _hear(self, state: JointState) -> None:
        self._state = (2 * state.position[0], 2 * state.velocity[0], state.effort[0])

    def go(self, goal: int) -> None:
        super().go(goal)
        self._wanted = min(max((230 - goal) * METRES_PER_STEP, 0), SIMULATED_STROKE_METRES)
        self._commands.publish(Float64MultiArray(data=[self._wanted / 2]))

    def feel(self) -> tuple[int, int, int]:
        rclpy.spin_once(self.node, timeout_sec=0)
        opening, speed, effort = self._state
        stalled = abs(speed) < STILL_METRES_PER_S and effort < -SQUEEZE_NEWTONS / 2
        found = 3 if abs(opening - self._wanted) < 0.002 else 2 if stalled else 0
        return found, round(230 - opening / METRES_PER_STEP), min(round(100 * abs(effort) / SQUEEZE_NEWTONS), 255)


def play(folder: Path, flags: Sequence[str]) -> tuple[Episode, int]:
    """Needs a private graph. Also gives the number of goals that went over the wire."""
    gripper = ServedRobotiq()
    with Served(folder, ["--gripper=bridge", f"--judge={folder}", *flags]) as served, Wire(gripper) as wire:
        serial = {"replySeconds": 2, "gripper": {"driver": "robotiq-2f-85", "port": wire.port}}
        with Pawl("run", folder, [TASK, f"--set=serial={json.dumps(serial)}"]) as pawl:
            pawl.process.wait(600)
            result, report = pawl.result(), served.finish()
    gripper.node.destroy_node()
    replayed = "recording" in result and replays_exactly(result["recording"])
    return Episode(result, report, replayed), sum(frame.startswith("09 10") for frame in gripper.frames)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--disturb", default="miss,slip")
    parser.add_argument("--episodes", type=int, default=2, help="for each disturbance")
    parser.add_argument("--first-seed", type=int, default=3000)
    options = parser.parse_args()
    columns = ["disturb", "seed", *COUNTS, *FLAWS, "goals", "problems"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|", flush=True)
    failed = False
    for disturb in options.disturb.split(","):
        for seed in range(options.first_seed, options.first_seed + options.episodes):
            folder = ROOT / f"runs/serial/{disturb}-{seed}"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            with private_graph():
                episode, goals = play(folder, [f"--disturb={disturb}", f"--seed={seed}"])
            row = [disturb, seed, *episode.counts().values(), goals, "; ".join(episode.problems())]
            print("|", " | ".join(map(str, row)), "|", flush=True)
            failed |= bool(episode.problems())
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
