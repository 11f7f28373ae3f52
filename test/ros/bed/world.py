"""robosuite's PickPlaceCan. Positions are in the robot's base frame."""

import logging

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from .panda import FINGER_TRAVEL, Panda
from .spatial import Array, Pose

# robosuite announces its optional packages as it is imported.
logging.disable(logging.WARNING)
import robosuite  # noqa: E402

logging.disable(logging.NOTSET)
logging.getLogger("robosuite_logs").setLevel(logging.ERROR)

# 18 cm nearer than robosuite's default, where a Panda cannot reach the can's compartment with its hand upright.
SOURCE_BIN = (-0.08, -0.25, 0.8)
TARGET_BIN = (-0.08, 0.28, 0.8)
# The hand is 21 cm wide, so it can take a fallen can only well away from the walls.
START_RANGE = np.array([[0.36, -0.19], [0.49, -0.06]])


class World(Panda):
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
        super().__init__(self._env.sim, "gripper0_right")
        self.can_geom: int = self.model.geom("Can_g0").id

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

    def can(self) -> Pose:
        return self.pose("Can_main")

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
