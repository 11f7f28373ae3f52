"""Opens the data set in a folder with LeRobot's own loader, and prints what it finds at each episode's two ends."""

import json
import sys
from typing import Any

from lerobot.datasets.lerobot_dataset import LeRobotDataset


def describe(frame: dict[str, Any], camera_keys: list[str]) -> dict[str, Any]:
    pictures = {key: {"shape": list(frame[key].shape), "spread": float(frame[key].std())} for key in camera_keys}
    return {
        "task": frame["task"],
        "state": frame["observation.state"].tolist(),
        "action": frame["action"].tolist(),
        "pictures": pictures,
    }


def main() -> None:
    data_set = LeRobotDataset("pawl/demonstrations", root=sys.argv[1])
    ends = [(episode["dataset_from_index"], episode["dataset_to_index"] - 1) for episode in data_set.meta.episodes]
    episodes = [[describe(data_set[index], data_set.meta.camera_keys) for index in pair] for pair in ends]
    print(json.dumps({"fps": data_set.fps, "frames": len(data_set), "episodes": episodes}))


if __name__ == "__main__":
    main()
