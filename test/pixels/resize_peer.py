"""Scales each picture with openpi-client's resize_with_pad, or with Pillow where the case names a filter."""

import sys
from typing import Any

import numpy as np
from openpi_client import image_tools, msgpack_numpy
from PIL import Image


def scale(case: dict[str, Any]) -> object:
    if "filter" in case:
        resample = Image.Resampling[case["filter"].upper()]
        return np.asarray(Image.fromarray(case["image"]).resize((case["size"], case["height"]), resample, case["box"]))
    try:
        return image_tools.resize_with_pad(case["image"], case["height"], case["size"])
    except ValueError:
        # So thin that it would be scaled to nothing.
        return None


if __name__ == "__main__":
    cases = msgpack_numpy.unpackb(sys.stdin.buffer.read())["cases"]
    sys.stdout.buffer.write(msgpack_numpy.packb({"images": [scale(case) for case in cases]}))
