"""Kills `pawl daemon` in mid-task, against a robosuite robot that outlives it, and fails unless it comes back well."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from .cameras import Cameras
from .cell_file import write_cell
from .graph import ROOT, Pawl, private_graph
from .policy import ScriptedPolicy
from .policy_server import policy_server
from .robot import Robot
from .world import World

PATIENCE_SECONDS = 300
BRAKING_TICKS = 100
STILL_RADIANS = 0.002
STILL_FINGER_METRES = 0.0005
CARRIED_METRES = 0.1
# Held, the can's centre is 18 mm from the tool.
IN_HAND_METRES = 0.04


class Trial:
    """One robot, and the daemons that drive it one after another."""

    def __init__(self, world: World, robot: Robot, folder: Path) -> None:
        self.world, self.folder, self._robot = world, folder, robot
        self.failures: list[str] = []
        self._journal = folder / "journal.json"
        self._journal.unlink(missing_ok=True)
        self.pawl = self._launch()

    def close(self) -> None:
        self.pawl.__exit__()

    def expect(self, what: str, found: object, wanted: object = True) -> None:
        print(f"{self.folder.name}: {what}: {found}")
        if found != wanted:
            self.failures.append(f"{self.folder.name}: {what} is {found}, not {wanted}")

    def until(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if self.pawl.ended() or time.monotonic() > deadline:
                raise TimeoutError(f"The daemon ended or took too long. See {self.pawl.log}.")
            self._robot.tick()

    def ctl(self, *words: str) -> dict[str, Any]:
        return self.pawl.ctl(*words, tick=self._robot.tick)

    def begin(self, task: str) -> None:
        self.until(self._ready)
        self.ctl("task", task)

    def pointer(self) -> int:
        """The journal's, or -1."""
        entry = json.loads(self._journal.read_text()) if self._journal.exists() else {}
        return int(entry.get("task", {}).get("pointer", -1))

    def kill_and_restart(self) -> dict[str, Any]:
        """Gives the new daemon's status, having watched the arm and the fingers all the while."""
        self.close()
        for _ in range(BRAKING_TICKS):
            self._robot.tick()
        joints, finger = self.world.joints(), self.world.finger()
        moved = False

        def watch() -> bool:
            nonlocal moved
            moved |= bool(np.abs(self.world.joints() - joints).max() > STILL_RADIANS)
            moved |= abs(self.world.finger() - finger) > STILL_FINGER_METRES
            return self._ready()

        self.pawl = self._launch()
        self.until(watch)
        status = self.ctl("status")
        watch()
        self.expect("the restart moved the arm or the fingers", moved, wanted=False)
        return status

    def _ready(self) -> bool:
        return "\nready " in self.pawl.log.read_text()

    def _launch(self) -> Pawl:
        # A killed node stays listed as a publisher for about 20 s.
        settings = [f"journal.file={self._journal}", "console.port=0", "ros.arm.allowOtherPublishers=true"]
        flags = [f"--set={setting}" for setting in settings]
        return Pawl("daemon", self.folder, [*flags, "--ros-args", "-p", "use_sim_time:=true"])


def where(status: dict[str, Any]) -> tuple[str, int, int]:
    return status["state"], status["task"]["pointer"], status["task"]["journalPointer"]


def while_carrying(trial: Trial) -> None:
    world = trial.world
    start = world.can().position
    trial.begin("put the can in the bin")
    trial.until(lambda: trial.pointer() == 1 and np.linalg.norm(world.can().position - start) > CARRIED_METRES)
    trial.expect("state, pointer and journalPointer", where(trial.kill_and_restart()), ("paused", 0, 1))
    trial.expect("the can is still held", world.can_is_held())

    trial.ctl("resume")
    gaps: list[float] = []

    def over() -> bool:
        if world.can().position[2] > world.floor_height() + CARRIED_METRES:
            gaps.append(float(np.linalg.norm(world.can().position - world.pose(world.tool).position)))
        return "\nresult " in trial.pawl.log.read_text()

    trial.until(over)
    task = trial.ctl("status")["task"]
    trial.expect("the can was in the hand whenever it was aloft", max(gaps) < IN_HAND_METRES)
    trial.expect("the outcome", task["outcome"], "achieved")
    trial.expect("robosuite's success", world.succeeded())


def after_placing(trial: Trial) -> None:
    trial.begin("put the can in the bin and then pick up the can")
    placed = 2
    trial.until(lambda: trial.pointer() == placed)
    trial.expect("state, pointer and journalPointer", where(trial.kill_and_restart()), ("paused", placed, placed))
    trial.expect("robosuite's success", trial.world.succeeded())


def main() -> int:
    parser = argparse.ArgumentParser(prog="npm run bed:restart --", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=ROOT / "runs/bed", help="where logs and recordings go")
    flags = parser.parse_args()
    failures: list[str] = []
    world = World()
    with private_graph(), closing(Cameras(world)) as cameras:
        for play in (while_carrying, after_placing):
            folder = flags.out.resolve() / f"{play.__name__}-{flags.seed}"
            folder.mkdir(parents=True, exist_ok=True)
            layout, noise = np.random.default_rng(flags.seed).spawn(2)
            world.reset(layout)
            with (
                closing(Robot(world, cameras, noise)) as robot,
                policy_server(lambda: ScriptedPolicy(world.can, world.compartment())) as url,
            ):
                write_cell(world, cameras, folder, url, "trajectory")
                with closing(Trial(world, robot, folder)) as trial:
                    play(trial)
                failures += trial.failures
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
