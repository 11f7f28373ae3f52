"""What a user would write for this robot: a URDF and a cell file. It sets no threshold of any witness."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from scipy.spatial.transform import Rotation

from . import limits
from .cameras import MODEL_CAMERAS, Cameras
from .panda import FINGER, FINGER_TRAVEL, JOINTS, Panda
from .robot import ARM_TOPICS, BASE_FRAME, GRIPPER_TOPIC
from .world import World

# The Panda's published limits.
RAD_PER_S = dict(zip(JOINTS, [2.175] * 4 + [2.61] * 3, strict=True))


def words(values: Iterable[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def write_urdf(world: Panda, file: Path) -> None:
    """The arm and the hand as MuJoCo has them, with the fingers fixed."""
    model = world.model
    robot = Element("robot", name="robosuite_panda")
    SubElement(robot, "link", name=BASE_FRAME)
    links = {BASE_FRAME}
    for body in map(model.body, range(model.nbody)):
        parent = model.body(body.parentid[0]).name
        if parent not in links:
            continue
        links.add(body.name)
        inertial = SubElement(SubElement(robot, "link", name=body.name), "inertial")
        SubElement(inertial, "origin", xyz=words(body.ipos))
        SubElement(inertial, "mass", value=words(body.mass))
        hinge = model.joint(body.jntadr[0]) if body.jntnum[0] else None
        joint = SubElement(robot, "joint", name=f"{body.name}_mount", type="fixed")
        SubElement(joint, "parent", link=parent)
        SubElement(joint, "child", link=body.name)
        turn = Rotation.from_quat(body.quat, scalar_first=True).as_euler("xyz")
        SubElement(joint, "origin", xyz=words(body.pos), rpy=words(turn))
        if hinge is not None and hinge.name in JOINTS:
            joint.attrib.update(name=hinge.name, type="revolute")
            SubElement(joint, "axis", xyz=words(hinge.axis))
            lower, upper = map(str, hinge.range)
            effort = str(model.actuator_ctrlrange[JOINTS.index(hinge.name), 1])
            SubElement(joint, "limit", lower=lower, upper=upper, effort=effort, velocity=str(RAD_PER_S[hinge.name]))
    indent(robot)
    ElementTree(robot).write(file, encoding="unicode")


def robot_sections(world: Panda, cameras: Cameras, output: str) -> dict[str, Any]:
    """What a cell file says of the robot, whatever its table and its task."""
    return {
        "cell": {"kind": "ros"},
        "robot": {"urdf": "panda.urdf", "tipLink": world.tool},
        "limits": {
            "speedScale": 1,
            "jointVelocityRadPerS": limits.RAD_PER_S,
            "jointAccelerationRadPerS2": limits.RAD_PER_S2,
            "toolSpeedMetresPerS": 0.5,
            "forceNewtons": 80,
        },
        "gripper": {"maxOpeningMetres": 2 * FINGER_TRAVEL},
        "ros": {
            "startTimeoutSeconds": 30,
            "joints": {"topic": "/joint_states", "effortIsTorque": True},
            "wrench": {"topic": "/wrench", "frame": "base"},
            "arm": {"output": output, "topic": ARM_TOPICS[output]},
            "gripper": {"topic": GRIPPER_TOPIC, "joint": FINGER, "openPosition": FINGER_TRAVEL, "closedPosition": 0},
        },
        "cameras": {
            name: {
                "mount": name,
                "positionMetres": np.round(cameras.pose(name).position, 6).tolist(),
                "rotation": cameras.pose(name).wxyz(),
                "imageTopic": f"/{name}/image_raw",
                "infoTopic": f"/{name}/camera_info",
                "depthTopic": f"/{name}/depth",
            }
            for name in MODEL_CAMERAS
        },
    }


def write_cell(world: World, cameras: Cameras, folder: Path, policy_url: str, output: str) -> None:
    write_urdf(world, folder / "panda.urdf")
    low, high = world.compartment()
    cell = {
        **robot_sections(world, cameras, output),
        "workspace": {
            "minMetres": [-0.4, -0.6, -0.2],
            "maxMetres": [0.8, 0.75, 0.95],
            "tableHeightMetres": world.floor_height(),
        },
        "policy": {"preset": str(Path(__file__).with_name("scripted.yaml")), "url": policy_url},
        "objects": {"can": {"colour": "red", "sizeMetres": 0.08}},
        "places": {"bin": {"minMetres": low.tolist(), "maxMetres": high.tolist()}},
    }
    (folder / "cell.yaml").write_text(json.dumps(cell, indent=2))
