"""robosuite's PickPlaceCan with a joint servo in place of its controllers. Positions are in the robot's base frame."""

import logging

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from .spatial import Array, Pose

# robosuite announces its optional packages as it is imported.
logging.disable(logging.WARNING)
import robosuite  # noqa: E402

logging.disable(logging.NOTSET)
logging.getLogger("robosuite_logs").setLevel(logging.ERROR)

JOINTS = [f"robot0_joint{number}" for number in range(1, 8)]
FINGER = "gripper0_right_finger_joint1"
TOOL = "gripper0_right_eef"
FINGER_TRAVEL = 0.04
FINGER_SPEED = 0.1
SERVO_RAD_PER_S = 50.0
# 18 cm nearer than robosuite's default, where a Panda cannot reach the can's compartment with its hand upright.
SOURCE_BIN = (-0.08, -0.25, 0.8)
TARGET_BIN = (-0.08, 0.28, 0.8)
# The hand is 21 cm wide, so it can take a fallen can only well away from the walls.
START_RANGE = np.array([[0.36, -0.19], [0.49, -0.06]])


class World:
    def __init__(self) -> None:
        self._env = robosuite.make(
            "PickPlaceCan",
            robots="Panda",
            has_offscreen_renderer=False,
            use_camera_obs=False,
            hard_reset=False,
            bin1_pos=SOURCE_BIN,
            bin2_pos=TARGET_BIN,
        )
        self.model = self._env.sim.model._model
        self.data = self._env.sim.data._data
        self.origin: Array = self.model.body("robot0_base").pos.copy()
        self.finger_goal = FINGER_TRAVEL
        self.can_geom: int = self.model.geom("Can_g0").id
        self.finger_geoms: list[set[int]] = [
            {self.model.geom(f"gripper0_right_finger{side}_{part}").id for part in ("collision", "pad_collision")}
            for side in (1, 2)
        ]
        self._masks = self.model.geom_contype.copy(), self.model.geom_conaffinity.copy()
        self._inertia = np.zeros((self.model.nv, self.model.nv))

    def reset(self, rng: np.random.Generator) -> None:
        self._env.reset()
        self.set_fingers_solid(solid=True)
        self.data.qpos[:7] = self._env.robots[0].init_qpos + rng.normal(0, 0.02, 7)
        self.data.qpos[7:9] = self.data.ctrl[7:9] = FINGER_TRAVEL, -FINGER_TRAVEL
        self.finger_goal = FINGER_TRAVEL
        can = self.data.joint("Can_joint0").qpos
        can[:2] = self.origin[:2] + rng.uniform(*START_RANGE)
        can[3:] = Rotation.from_euler("z", rng.uniform(0, 2 * np.pi)).as_quat(scalar_first=True)
        mujoco.mj_forward(self.model, self.data)
        rest = self.joints()
        for _ in range(100):
            self.step(rest, np.zeros(7))

    def set_fingers_solid(self, *, solid: bool) -> None:
        fingers = list(set.union(*self.finger_geoms))
        for mask, usual in zip((self.model.geom_contype, self.model.geom_conaffinity), self._masks, strict=True):
            mask[fingers] = usual[fingers] if solid else 0

    def step(self, position: Array, velocity: Array) -> None:
        """One physics step under a critically damped computed-torque servo."""
        data = self.data
        mujoco.mj_fullM(self.model, self._inertia, data.qM)
        wanted = SERVO_RAD_PER_S**2 * (position - data.qpos[:7]) + 2 * SERVO_RAD_PER_S * (velocity - data.qvel[:7])
        data.ctrl[:7] = self._inertia[:7, :7] @ wanted + data.qfrc_bias[:7]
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

    def can(self) -> Pose:
        return self.pose("Can_main")

    def jacobian(self) -> Array:
        rows = np.zeros((6, self.model.nv))
        mujoco.mj_jacBody(self.model, self.data, rows[:3], rows[3:], self.model.body(TOOL).id)
        return rows[:, :7]

    def outside_force(self) -> Array:
        """The wrist sensor less the hand's weight, along the base's axes."""
        site = self.data.site("gripper0_right_ft_frame")
        on_wrist = -site.xmat.reshape(3, 3) @ self.data.sensor("gripper0_right_force_ee").data
        weight = self.model.body("gripper0_right_right_gripper").subtreemass * self.model.opt.gravity
        return np.array(on_wrist - weight)

    def touching_can(self) -> set[int]:
        pairs = self.data.contact.geom
        return set(pairs[(pairs == self.can_geom).any(axis=1)].ravel().tolist()) - {self.can_geom}

    def can_is_held(self) -> bool:
        """Both fingers touch it, and nothing of the bins does."""
        touching = self.touching_can()
        supported = any(self.model.body_weldid[self.model.geom_bodyid[geom]] == 0 for geom in touching)
        return not supported and all(touching & finger for finger in self.finger_geoms)

    def succeeded(self) -> bool:
        return bool(self._env._check_success())

    def floor_height(self) -> float:
        return float(SOURCE_BIN[2] + 0.02 - self.origin[2])

    def compartment(self) -> tuple[Array, Array]:
        """The corners of the can's quarter of the target bin, from its floor to the top of its walls."""
        low = np.array(TARGET_BIN) - self.origin + [0, 0, 0.02]
        return low, low + np.array([self._env.bin_size[0] / 2, self._env.bin_size[1] / 2, 0.08])
