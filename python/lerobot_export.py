"""Joins the demonstrations that Pawl cut into a LeRobot data set, with LeRobot's own writer.

Standard input is JSON: the `folders`, which Pawl has checked, and their `layout`. The last line printed is the counts.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SOURCES_VERSION = 1
REPO_ID = "pawl/demonstrations"
# Up to this size PNG is small enough, and a trainer reads it several times faster than video.
LARGEST_STILL_PIXELS = 128 * 128


def features_of(layout: dict[str, Any]) -> dict[str, dict[str, Any]]:
    vectors = {"observation.state": layout["state"], "action": layout["action"]}
    features = {key: {"dtype": "float32", "shape": (len(names),), "names": names} for key, names in vectors.items()}
    for key, (height, width, channels) in layout["images"].items():
        kind = "video" if height * width > LARGEST_STILL_PIXELS else "image"
        features[key] = {"dtype": kind, "shape": (height, width, channels), "names": ["height", "width", "channels"]}
    return features


def frames_in(folder: Path, image_keys: list[str]) -> Iterator[dict[str, Any]]:
    import numpy as np
    from PIL import Image

    with (folder / "rows.jsonl").open() as rows:
        for number, line in enumerate(rows):
            row = json.loads(line)
            yield {
                "observation.state": np.array(row["state"], np.float32),
                "action": np.array(row["action"], np.float32),
                **{key: np.array(Image.open(folder / f"{key}-{number}.png")) for key in image_keys},
            }


def export(folders: list[Path], layout: dict[str, Any], out: Path) -> dict[str, int]:
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    features = features_of(layout)
    videos = any(feature["dtype"] == "video" for feature in features.values())
    data_set = LeRobotDataset.create(REPO_ID, layout["fps"], features, root=out, use_videos=videos)
    with (out / "sources.jsonl").open("w") as sources:
        for folder in folders:
            index = json.loads((folder / "demonstrations.json").read_text())
            for number, shown in enumerate(index["demonstrations"]):
                place = {"episode": index["episode"], "from": shown["from"], "until": shown["until"]}
                source = {"episode_index": data_set.meta.total_episodes, **place}
                print(json.dumps({"version": SOURCES_VERSION, **source}), file=sources)
                for frame in frames_in(folder / str(number), list(layout["images"])):
                    data_set.add_frame({**frame, "task": shown["task"]})
                data_set.save_episode()
    data_set.finalize()
    meta = data_set.meta
    return {"demonstrations": meta.total_episodes, "frames": meta.total_frames, "tasks": meta.total_tasks}


def check_lerobot() -> None:
    try:
        import lerobot.datasets.lerobot_dataset  # noqa: F401
    except ImportError as error:
        sys.exit(
            f"{sys.executable} cannot write a LeRobot data set: {' '.join(str(error).split())}. "
            "Run pip install 'lerobot[dataset]' there, or name another Python with --python or serving.python."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--check", action="store_true", help="only see that LeRobot is there")
    action.add_argument("--out", type=Path, help="the data set's folder, which must not exist")
    arguments = parser.parse_args()
    check_lerobot()
    if arguments.check:
        return
    order = json.load(sys.stdin)
    try:
        counts = export([Path(name) for name in order["folders"]], order["layout"], arguments.out)
    except (OSError, ValueError) as error:
        sys.exit(
            f"Cannot write {arguments.out}: {' '.join(str(error).split())[:500]}. "
            "Make room on the disk, or delete an episode's folder that is damaged, and collect again."
        )
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
