"""A robosuite Panda with a joint servo in place of its controllers. Positions are in the robot's base frame."""

from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from .spatial import Array, Pose

JOINTS = [f"robot0_joint{number}" for number in range(1, 8)]
FINGER = "gripper0_right_finger_joint1"
FINGER_TRAVEL = 0.04
FINGER_SPEED = 0.1


class Panda:
    SERVO_RAD_PER_S = 50.0
    # The share of the commanded acceleration that is fed forward. A stiff servo needs none.
    FEED_FORWARD = 0.0

    def __init__(self, sim: Any, hand: str) -> None:  # noqa: ANN401
        """`hand` begins the names of the gripper's parts, and differs between robosuite's versions."""
        self.model = sim.model._model
        self.data = sim.data._data
        self.tool = f"{hand}_eef"
        self.origin: Array = self.model.body("robot0_base").pos.copy()
        self.finger_goal = FINGER_TRAVEL
        self.finger_geoms: list[set[int]] = [
            {self.model.geom(f"{hand}_finger{side}_{part}").id for part in ("collision", "pad_collision")}
            for side in (1, 2)
        ]
        self._hand = hand
        self._masks = self.model.geom_contype.copy(), self.model.geom_conaffinity.copy()
        self._inertia = np.zeros((self.model.nv, self.model.nv))

    def set_fingers_solid(self, *, solid: bool) -> None:
        fingers = list(set.union(*self.finger_geoms))
        for mask, usual in zip((self.model.geom_contype, self.model.geom_conaffinity), self._masks, strict=True):
            mask[fingers] = usual[fingers] if solid else 0

    def step(self, position: Array, velocity: Array, acceleration: Array | float = 0.0) -> None:
        """One physics step under a critically damped computed-torque servo."""
        data, gain = self.data, self.SERVO_RAD_PER_S
        mujoco.mj_fullM(self.model, self._inertia, data.qM)
        wanted = gain**2 * (position - data.qpos[:7]) + 2 * gain * (velocity - data.qvel[:7])
        data.ctrl[:7] = self._inertia[:7, :7] @ (wanted + self.FEED_FORWARD * acceleration) + data.qfrc_bias[:7]
        reach = FINGER_SPEED * self.model.opt.timestep
        data.ctrl[7] += min(max(self.finger_goal - data.ctrl[7], -reach), reach)
        data.ctrl[8] = -data.ctrl[7]
        mujoco.mj_step(self.model, data)

    def joints(self) -> Array:
        return np.array(self.data.qpos[:7])

    def finger(self) -> float:
        """The real hand's fingers are coupled and report one position; robosuite's are not."""
        return float(self.data.qpos[7] - self.data.qpos[8]) / 2

    def pose(self, body: str) -> Pose:
        found = self.data.body(body)
        return Pose(found.xpos - self.origin, Rotation.from_quat(found.xquat, scalar_first=True))

    def jacobian(self) -> Array:
        rows = np.zeros((6, self.model.nv))
        mujoco.mj_jacBody(self.model, self.data, rows[:3], rows[3:], self.model.body(self.tool).id)
        return rows[:, :7]

    def outside_force(self) -> Array:
        """The wrist sensor less the hand's weight, along the base's axes."""
        site = self.data.site(f"{self._hand}_ft_frame")
        on_wrist = -site.xmat.reshape(3, 3) @ self.data.sensor(f"{self._hand}_force_ee").data
        weight = self.model.body(f"{self._hand}_right_gripper").subtreemass * self.model.opt.gravity
        return np.array(on_wrist - weight)
