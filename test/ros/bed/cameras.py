"""The scene and wrist cameras, drawn in software."""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from .panda import Panda
from .spatial import Pose

SIZE = 256
NOISE_LEVELS = 2.0
DEPTH_NOISE_METRES = 0.001
SCENE_EYE = np.array([1.12, 0.17, 0.76])
SCENE_AIM = np.array([0.46, 0.17, 0.02])
MODEL_CAMERAS = {"scene": "agentview", "wrist": "robot0_eye_in_hand"}
# A MuJoCo camera looks along -z with y up; an optical frame looks along +z with y down.
TO_OPTICAL = Rotation.from_euler("x", np.pi)
SHOWN, HIDDEN = 1, 5

# Colour and metres, both upright.
Render = tuple[NDArray[np.uint8], NDArray[np.float32]]


@dataclass(frozen=True)
class Picture:
    colour: NDArray[np.uint8]
    depth_millimetres: NDArray[np.uint16]


def millimetres(metres: NDArray[np.float32]) -> NDArray[np.uint16]:
    return np.array(np.rint(np.where(metres < 10, metres * 1000, 0)), np.uint16)


class Cameras:
    def __init__(self, world: Panda) -> None:
        self._world = world
        model = world.model
        self._prepare_model()
        self._gl = mujoco.GLContext(SIZE, SIZE)
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(model, maxgeom=1000)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = 0
        self._options = mujoco.MjvOption()
        self._options.geomgroup[:] = [group == SHOWN for group in range(6)]
        self._options.sitegroup[:] = 0

    def close(self) -> None:
        self._context.free()
        self._gl.free()

    def focal_pixels(self, name: str) -> float:
        return float(SIZE / 2 / np.tan(np.radians(self._world.model.camera(MODEL_CAMERAS[name]).fovy[0]) / 2))

    def pose(self, name: str) -> Pose:
        """The optical frame: in the base frame, or for the wrist camera in the tool's."""
        camera = self._world.data.camera(MODEL_CAMERAS[name])
        pose = Pose(camera.xpos - self._world.origin, Rotation.from_matrix(camera.xmat.reshape(3, 3)) * TO_OPTICAL)
        return pose.within(self._world.pose(self._world.tool)) if name == "wrist" else pose

    def take(self, name: str, rng: np.random.Generator) -> Picture:
        colour, metres = self._render(self._fixed(name))
        metres += DEPTH_NOISE_METRES * rng.standard_normal(metres.shape, np.float32)
        noisy = colour + NOISE_LEVELS * rng.standard_normal(colour.shape, np.float32)
        return Picture(np.rint(noisy.clip(0, 255)).astype(np.uint8), millimetres(metres))

    def _fixed(self, name: str) -> mujoco.MjvCamera:
        camera = mujoco.MjvCamera()
        camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        camera.fixedcamid = self._world.model.camera(MODEL_CAMERAS[name]).id
        return camera

    def _render(self, camera: mujoco.MjvCamera) -> Render:
        model = self._world.model
        mujoco.mjv_updateScene(
            model, self._world.data, self._options, None, camera, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )
        colour = np.empty((SIZE, SIZE, 3), np.uint8)
        buffer = np.empty((SIZE, SIZE), np.float32)
        viewport = mujoco.MjrRect(0, 0, SIZE, SIZE)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(colour, buffer, viewport, self._context)
        near, far = model.vis.map.znear * model.stat.extent, model.vis.map.zfar * model.stat.extent
        return colour[::-1], near / (1 - buffer[::-1] * np.float32(1 - near / far))

    def _prepare_model(self) -> None:
        self._aim_scene_camera()
        self._lighten_model()

    def _aim_scene_camera(self) -> None:
        back = SCENE_EYE - SCENE_AIM
        rotation, _ = Rotation.align_vectors([back, [0, 0, 1]], [[0, 0, 1], [0, 1, 0]], weights=[np.inf, 1])
        camera = self._world.model.camera(MODEL_CAMERAS["scene"])
        camera.pos[:] = self._world.origin + SCENE_EYE
        camera.quat[:] = rotation.as_quat(scalar_first=True)

    def _lighten_model(self) -> None:
        """Triangles are the cost, so the arm is drawn from its collision meshes. The ghost objects go too."""
        model = self._world.model
        model.vis.quality.offsamples = 0
        model.vis.quality.numquads = 1
        for index in range(model.ngeom):
            geom = model.geom(index)
            if geom.name.startswith(("Visual", "Milk", "Bread", "Cereal", "robot0_g", "fixed_mount0", "wall_")):
                geom.group[:] = HIDDEN
            if geom.name.startswith("robot0_link") and geom.name != "robot0_link1_collision":
                geom.group[:] = SHOWN
                geom.rgba[:] = 0.9, 0.9, 0.9, 1
