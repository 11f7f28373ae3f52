"""The stand-in arm's kinematics, by MuJoCo."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from bed.graph import ROOT
from bed.spatial import Array, Pose

FIXTURES = ROOT / "test/robot/ros"
JOINTS = [f"joint{number}" for number in range(1, 8)]
START = np.array([0, -0.3, 0, -2.2, 0, 1.9, 0.8])
# Along the flange's z.
REACHES = {"link7": 0.0, "tool": 0.21}


class Kinematics:
    def __init__(self) -> None:
        self._model = mujoco.MjModel.from_xml_path(str(FIXTURES / "arm.urdf"))
        self._data = mujoco.MjData(self._model)
        self._flange = self._data.body("link7")

    def position(self, joints: Array, link: str) -> Array:
        self._data.qpos[:] = joints
        mujoco.mj_kinematics(self._model, self._data)
        return np.array(self._flange.xpos + REACHES[link] * self._flange.xmat[2::3])

    def at(self, joints: Array, link: str) -> tuple[Pose, Array]:
        """The link's pose and its Jacobian."""
        position, jacobian = self.position(joints, link), np.zeros((6, len(JOINTS)))
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_jac(self._model, self._data, jacobian[:3], jacobian[3:], position, self._flange.id)
        return Pose(position, Rotation.from_quat(self._flange.xquat, scalar_first=True)), jacobian
