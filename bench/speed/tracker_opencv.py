"""Times OpenCV's pyramidal Lucas-Kanade, forward and back, on a case that tracker.js wrote.

It answers each line of standard input with one run, so that the two trackers take turns.
"""

import json
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]
Pixels = NDArray[np.uint8]

# Pawl's own: four levels, twenty steps, a hundredth of a pixel, and a round trip of one pixel.
MAX_LEVEL = 3
CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.01)
MAX_ROUND_TRIP = 1.0


def flow(before: Pixels, after: Pixels, points: Points, window: int) -> tuple[Points, NDArray[np.bool_]]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, np.empty_like(points), winSize=(window, window), maxLevel=MAX_LEVEL, criteria=CRITERIA
    )
    return np.asarray(moved, dtype=np.float32), found.ravel() == 1


def track(images: Pixels, start: Points, window: int) -> tuple[Points, NDArray[np.bool_]]:
    points = start.copy()
    ok = np.ones(len(points), dtype=bool)
    before = cv2.cvtColor(images[0], cv2.COLOR_RGB2GRAY)
    for image in images[1:]:
        if not ok.any():
            break
        after = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        live = points[ok]
        there, found = flow(before, after, live, window)
        back, returned = flow(after, before, there, window)
        points[ok] = there
        ok[ok.copy()] = found & returned & (np.linalg.norm(back - live, axis=1) <= MAX_ROUND_TRIP)
        before = after
    return points, ok


def time_pyramids(images: Pixels, point: Points, window: int) -> float:
    """The same calls for one point: the grey images and the pyramids, with next to no tracking."""
    began = time.perf_counter()
    before = cv2.cvtColor(images[0], cv2.COLOR_RGB2GRAY)
    for image in images[1:]:
        after = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        flow(before, after, point, window)
        flow(after, before, point, window)
        before = after
    return time.perf_counter() - began


def main() -> None:
    cv2.setNumThreads(1)
    case = json.loads(Path(sys.argv[1]).read_text())
    images = np.fromfile(case["file"], dtype=np.uint8).reshape(-1, case["height"], case["width"], 3)
    start = np.array(case["points"], dtype=np.float32).reshape(-1, 2)
    for _ in sys.stdin:
        began = time.perf_counter()
        points, ok = track(images, start, case["window"])
        seconds = time.perf_counter() - began
        answer = {
            "ms": 1000 * seconds,
            "pyramidMs": 1000 * time_pyramids(images, start[:1], case["window"]),
            "points": points.ravel().tolist(),
            "ok": ok.tolist(),
        }
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
