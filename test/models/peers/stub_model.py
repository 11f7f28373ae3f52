"""Stands in for a policy's weights. It prints what it was given, and its prompt tells it how to misbehave."""

import json
import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROWS = 8


def describe(value: object) -> object:
    if isinstance(value, dict):
        return {key: describe(field) for key, field in value.items()}
    if not isinstance(value, np.ndarray):
        return value
    content = {"sum": int(value.sum())} if value.dtype == np.uint8 else {"values": value.ravel().tolist()}
    return {"dtype": value.dtype.name, "shape": value.shape, **content}


def act(observation: dict[str, Any], prompt: str, columns: int = 7) -> NDArray[np.float32]:
    """Each value is (its column + 1 + its row / 8) / 64, but the gripper's is 0 and 1 in turn."""
    print(json.dumps(describe(observation), ensure_ascii=False), flush=True)
    if prompt == "raise":
        raise KeyError("the stub was told to fail")
    if prompt == "die":
        os._exit(1)
    if prompt == "wide":
        columns += 1
    rows = 20_000 if prompt == "huge" else ROWS
    actions = ((np.arange(columns) + 1 + np.arange(rows)[:, None] / 8) / 64).astype(np.float32)
    actions[:, -1] = np.arange(rows) % 2
    if "observation.state" in observation:
        # LeRobot's actions are targets.
        actions[:, :-1] += 20 * actions[:, :-1] + observation["observation.state"][:-1]
    if prompt == "nan":
        actions[0, 2] = np.nan
    if prompt == "slow":
        sys.stdin.readline()
        actions *= -1
    return actions
