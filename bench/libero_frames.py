"""Renders the colour and depth frames of the ten LIBERO-Object tasks that libero-objects.js is scored on.

A task's own initial states differ by 2 cm or not at all. So the frames for tuning, and those that the reference
pictures are cut from, are of other layouts: the same things, put down and turned at random.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

os.environ.setdefault("MUJOCO_GL", "osmesa")

import cv2
from libero.libero import get_libero_path
from libero.libero.envs.env_wrapper import ControlEnv
from robosuite.utils import camera_utils
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]

CAMERA = "agentview"
SETTLING_STEPS = 10
REPORTED_STATES = 5
SHUFFLED_LAYOUTS = 3
# In the world's frame: about what the tasks' own layouts cover, short of the basket.
LOW, HIGH = (-0.20, -0.26), (0.16, 0.08)
APART_METRES = 0.12
TURN_RAD = 0.35
MESH, VISUAL = 7, 1


def vertices_of(sim: Any, body: int) -> Array:  # noqa: ANN401
    """Of the meshes that are drawn for a thing, in the world's frame."""
    model, data = sim.model, sim.data
    parts = []
    for geom in range(model.ngeom):
        own = model.body_rootid[model.geom_bodyid[geom]] == body
        if own and model.geom_type[geom] == MESH and model.geom_group[geom] == VISUAL:
            mesh = model.geom_dataid[geom]
            first = model.mesh_vertadr[mesh]
            local = model.mesh_vert[first : first + model.mesh_vertnum[mesh]]
            parts.append(local @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
    return np.concatenate(parts)


def shuffle(env: ControlEnv, random: np.random.Generator) -> None:
    things = [thing for name, thing in env.env.objects_dict.items() if not name.startswith("basket")]
    while True:
        spots = random.uniform(LOW, HIGH, (len(things), 2))
        gaps = np.linalg.norm(spots[:, None] - spots, axis=2) + np.eye(len(things))
        if gaps.min() > APART_METRES:
            break
    for thing, spot in zip(things, spots, strict=True):
        _, _, height, w, x, y, z = env.sim.data.get_joint_qpos(thing.joints[-1])
        half = random.uniform(-TURN_RAD, TURN_RAD) / 2
        c, s = np.cos(half), np.sin(half)
        turned = [c * w - s * z, c * x - s * y, c * y + s * x, c * z + s * w]
        env.sim.data.set_joint_qpos(thing.joints[-1], np.array([*spot, height, *turned]))
    env.sim.forward()


def save(env: ControlEnv, size: int, stem: Path, target: str) -> None:
    """Writes the picture, its depth in millimetres, and the calibration and truth in the robot's base frame."""
    sim = env.sim
    rgb, raw = sim.render(size, size, camera_name=CAMERA, depth=True)
    millimetres = np.round(1000 * camera_utils.get_real_depth_map(sim, raw[::-1])).astype(np.uint16)
    stem.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(f"{stem}.png", rgb[::-1, :, ::-1])
    cv2.imwrite(f"{stem}.depth.png", millimetres)

    focal = camera_utils.get_camera_intrinsic_matrix(sim, CAMERA, size, size)[0, 0]
    middle = (size - 1) / 2
    camera = camera_utils.get_camera_extrinsic_matrix(sim, CAMERA)
    base = sim.data.get_body_xpos("robot0_base")
    rotation = dict(zip("xyzw", Rotation.from_matrix(camera[:3, :3]).as_quat(), strict=True))
    things = {}
    for name, body in env.env.obj_body_id.items():
        points = vertices_of(sim, body)
        origin, axes = sim.data.body_xpos[body], sim.data.body_xmat[body].reshape(3, 3)
        own = (points - origin) @ axes
        seen = (points - camera[:3, 3]) @ camera[:3, :3]
        pixels = focal * seen[:, :2] / seen[:, 2:] + middle
        things[name.removesuffix("_1").replace("_", " ")] = {
            "centre": (origin + axes @ (own.min(0) + own.max(0)) / 2 - base).tolist(),
            "sidesMetres": np.ptp(own, axis=0).tolist(),
            "heightMetres": float(np.ptp(points[:, 2])),
            "box": dict(zip(("left", "top", "right", "bottom"), [*pixels.min(0), *pixels.max(0)], strict=True)),
        }
    # What a cell knows from its joint states.
    arm = [*(sim.data.get_body_xpos(f"robot0_link{i}") for i in range(8)), sim.data.get_site_xpos("gripper0_grip_site")]
    described = {
        "version": 1,
        "target": target,
        "intrinsics": {"fx": focal, "fy": focal, "cx": middle, "cy": middle},
        "pose": {"position": (camera[:3, 3] - base).tolist(), "rotation": rotation},
        "tableHeightMetres": -base[2],
        "arm": [(origin - base).tolist() for origin in arm],
        "things": things,
    }
    Path(f"{stem}.json").write_text(json.dumps(described))


def render_task(task: Path, number: int, out: Path, sizes: list[int]) -> None:
    target = task.stem.removeprefix("pick_up_the_").removesuffix("_and_place_it_in_the_basket")
    with np.load(Path(get_libero_path("init_states"), "libero_object", f"{task.stem}.pruned_init.npz")) as stored:
        states = stored[stored.files[0]]
    env = ControlEnv(bddl_file_name=str(task), use_camera_obs=False, hard_reset=False, ignore_done=True)
    env.reset()

    def shoot(part: str, index: int) -> None:
        for size in sizes:
            save(env, size, out / str(size) / part / f"{target}-{index}", target.replace("_", " "))

    for index in range(REPORTED_STATES):
        env.set_init_state(states[index])
        for _ in range(SETTLING_STEPS):
            env.step([0, 0, 0, 0, 0, 0, -1])
        shoot("report", index)
    random = np.random.default_rng(number)
    for index in range(SHUFFLED_LAYOUTS):
        shuffle(env, random)
        shoot("reference" if index == 0 else "tune", index)
    env.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[512, 256], help="the pictures' sides, in pixels")
    options = parser.parse_args()
    for number, task in enumerate(sorted(Path(get_libero_path("bddl_files"), "libero_object").glob("*.bddl"))):
        render_task(task, number, options.out, options.sizes)
        print(task.stem, flush=True)


if __name__ == "__main__":
    main()
