"""What a user would write for a task's table, once, from initial state 0. It sets no witness's threshold."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml  # type: ignore[import-untyped]

from bed.cell_file import robot_sections, write_urdf

from .cameras import LiberoCameras
from .steps import words_for
from .world import LiberoWorld

MEASURED_STATE = 0
# These are taken by the rim, which the fingers can hardly feel.
THIN = ("bowl", "mug", "plate")
# A region that LIBERO puts things on is flat, and a place holds a thing's centre.
ON_TOP_METRES = 0.1
# The longest that a server may take over an answer, or over compiling its model.
WALL_SECONDS = 600
# LIBERO's state has the flange's axes, a quarter turn from the fingers'. The sign picks its side of the axis-angle.
TO_FLANGE = {"w": 0.5**0.5, "x": 0, "y": 0, "z": 0.5**0.5}


def write_preset(world: LiberoWorld, preset: Path, folder: Path) -> Path:
    """A copy that states the hand in LIBERO's world, as the checkpoints expect."""
    stated = yaml.safe_load(preset.read_text())
    frames = {"baseMetres": world.origin.tolist(), "toolRotation": TO_FLANGE}
    copy = folder / preset.name
    copy.write_text(json.dumps({"frames": frames, **stated}, indent=2))
    return copy


def objects(world: LiberoWorld, cameras: LiberoCameras, folder: Path, placed: set[str]) -> dict[str, Any]:
    """One entry for each kind of thing. Twins are left to the instruction's spatial words."""
    called = {thing: name for step in world.steps for thing, name in zip(step.predicate[1:], step.names, strict=True)}
    kinds = [words_for(thing) for thing in world.things]
    found = {}
    for thing, kind in zip(world.things, kinds, strict=True):
        name = called.get(thing, kind) if kinds.count(kind) == 1 else kind
        if name in placed or name in found:
            continue
        picture = folder / f"{name.replace(' ', '-')}.png"
        cv2.imwrite(str(picture), cv2.cvtColor(cameras.portrait(thing), cv2.COLOR_RGBA2BGRA))
        sides = np.ptp(world.outline(thing), axis=0).round(3)
        found[name] = {
            "picture": str(picture),
            "sizeMetres": sides.max(),
            "heightMetres": sides[2],
            "thin": kind.endswith(THIN),
        }
    return found


def places(world: LiberoWorld) -> dict[str, Any]:
    """The targets that stay where they are. A drawer does not, and its handle has no colour of its own."""
    found = {}
    for step in world.steps:
        if step.kind not in ("in", "on") or step.predicate[2] in world.things or "drawer" in step.names[1]:
            continue
        low, high = world.region(step.predicate[2])
        top = high + np.array([0, 0, ON_TOP_METRES if step.kind == "on" else 0])
        found[step.names[1]] = {"minMetres": low.round(3).tolist(), "maxMetres": top.round(3).tolist()}
    return found


def measure_cell(world: LiberoWorld, cameras: LiberoCameras, folder: Path, preset: Path) -> dict[str, Any]:
    """Writes the URDF, the preset and the reference pictures, and gives the cell file that names them."""
    folder.mkdir(parents=True, exist_ok=True)
    world.reset(MEASURED_STATE)
    write_urdf(world, folder / "panda.urdf")
    cell = robot_sections(world, cameras, "trajectory")
    cell["robot"]["urdf"] = str(folder / "panda.urdf")
    # LIBERO has no force limit, and its policies lean on things.
    del cell["limits"]["forceNewtons"]
    cell["ros"]["arm"]["followingRadians"] = 0.6
    cell["ros"]["joints"]["reliability"] = "reliable"
    cell["ros"].update(useSimTime=True, clockWaitsForModels=True, clockTimeoutSeconds=WALL_SECONDS)
    cell["ros"]["startTimeoutSeconds"] = 120
    for camera in cell["cameras"].values():
        camera["noiseFree"] = True
    fixed = places(world)
    return {
        **cell,
        "workspace": {
            "minMetres": [-0.4, -0.8, -0.3],
            "maxMetres": [1, 0.8, 1.1],
            "tableHeightMetres": world.table_height,
        },
        "policy": {"preset": str(write_preset(world, preset, folder))},
        "objects": objects(world, cameras, folder, set(fixed)),
        "places": fixed,
        "task": {"allowUnverified": True},
        "log": {"level": "info"},
    }
