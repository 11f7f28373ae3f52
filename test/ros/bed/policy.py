"""A scripted policy. It reads the can's pose from the simulator, and never checks that a grasp worked."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from .spatial import Array, Pose, shortened

ROWS = 16
STEP_SECONDS = 0.05
SPEED = 0.25
TURN_RAD_PER_S = 0.9
LIFT = 0.125
# The tool goes this far above the can's centre, so that the palm clears it.
UPRIGHT_GRIP, LYING_GRIP = 0.018, 0.004
RELEASE_HEIGHT = 0.068
# Fingers along the base's y, pointing down.
HAND_DOWN = Rotation.from_matrix([[0, 1, 0], [1, 0, 0], [0, 0, -1]])


class Phase(IntEnum):
    APPROACH = 0
    DESCEND = 1
    CLOSE = 2
    LIFT = 3
    CARRY = 4
    LOWER = 5
    RELEASE = 6
    RETREAT = 7


TOLERANCE = {Phase.APPROACH: 0.012, Phase.DESCEND: 0.006, Phase.LIFT: 0.02, Phase.CARRY: 0.02, Phase.LOWER: 0.01}


class ScriptedPolicy:
    """One for each connection: a new connection starts with no memory."""

    def __init__(self, see_can: Callable[[], Pose], compartment: tuple[Array, Array]) -> None:
        self._see_can = see_can
        low, high = compartment
        self._floor = float(low[2])
        self._drop = np.array([*(low + 0.45 * (high - low))[:2], self._floor + RELEASE_HEIGHT])
        self._phase: Phase | None = None
        self._grasp = Pose(np.zeros(3), HAND_DOWN)
        self._last_opening = np.inf

    def __call__(self, observation: dict[str, Any]) -> Array:
        """A row is a shift in metres, a turn in radians, then 1 to close or -1 to open."""
        for key in ("observation/image", "observation/wrist_image"):
            if observation[key].shape != (224, 224, 3) or observation[key].dtype != np.uint8:
                raise ValueError(f"{key} is not a 224-pixel RGB picture")
        prompt, state = observation["prompt"], observation["observation/state"].astype(np.float64)
        tool = Pose(state[:3], Rotation.from_rotvec(state[3:6]))
        opening = float(state[6] - state[7])
        phase = self._phase
        if phase is None:
            self._grasp = Pose(np.array([*tool.position[:2], self._floor + RELEASE_HEIGHT]), tool.rotation)
            phase = Phase.LIFT if 0.04 < opening < 0.06 else Phase.APPROACH
        if phase <= Phase.DESCEND:
            self._grasp = self._aim()
        last = Phase.LIFT if prompt.startswith("pick up") else Phase.RETREAT
        if phase < last and self._finished(phase, tool, opening):
            phase = Phase(phase + 1)
        self._phase, self._last_opening = phase, opening
        return rows_towards(tool, self._goal(phase, tool), closed=Phase.CLOSE <= phase < Phase.RELEASE)

    def _aim(self) -> Pose:
        can = self._see_can()
        axis = can.rotation.apply([0, 0, 1])
        if abs(axis[2]) > 0.7:
            return Pose(can.position + np.array([0, 0, UPRIGHT_GRIP]), HAND_DOWN)
        yaw = (np.arctan2(axis[1], axis[0]) + np.pi / 2) % np.pi - np.pi / 2
        return Pose(can.position + np.array([0, 0, LYING_GRIP]), Rotation.from_euler("z", yaw) * HAND_DOWN)

    def _goal(self, phase: Phase, tool: Pose) -> Pose:
        place = self._grasp if phase <= Phase.LIFT else Pose(self._drop, HAND_DOWN)
        if phase in (Phase.DESCEND, Phase.CLOSE, Phase.LOWER, Phase.RELEASE):
            return place
        height = self._floor + RELEASE_HEIGHT + LIFT
        rise_first = phase == Phase.APPROACH and tool.position[2] < height - 0.05
        return Pose(np.array([*(tool if rise_first else place).position[:2], height]), place.rotation)

    def _finished(self, phase: Phase, tool: Pose, opening: float) -> bool:
        if phase == Phase.CLOSE:
            return opening < 0.07 and abs(opening - self._last_opening) < 0.003
        if phase == Phase.RELEASE:
            return opening > 0.07
        goal = self._goal(phase, tool)
        return bool(
            np.linalg.norm(goal.position - tool.position) < TOLERANCE[phase]
            and (goal.rotation * tool.rotation.inv()).magnitude() < 0.08
            and (phase != Phase.APPROACH or opening > 0.07)
        )


def rows_towards(tool: Pose, goal: Pose, *, closed: bool) -> Array:
    shift = goal.position - tool.position
    turn = (goal.rotation * tool.rotation.inv()).as_rotvec()
    rows = []
    for _ in range(ROWS):
        step = shortened(shift * 0.35, SPEED * STEP_SECONDS)
        twist = shortened(turn * 0.35, TURN_RAD_PER_S * STEP_SECONDS)
        shift, turn = shift - step, turn - twist
        rows.append([*step, *twist, 1 if closed else -1])
    return np.array(rows)
