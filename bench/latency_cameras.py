"""Two stand-in cameras for latency.js: a texture with fresh noise. The arguments are width, height and rate."""

import struct
import sys
import time
from itertools import cycle

import numpy as np
import rclpy
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image

TOPICS = ["/scene", "/wrist"]
TILE_PIXELS = 16
VARIANTS = 8


def main() -> None:
    width, height, rate_hz = map(int, sys.argv[1:4])
    rclpy.init(args=[])
    node = Node("latency_cameras")
    publishers = [node.create_publisher(Image, topic, 2) for topic in TOPICS]
    random = np.random.default_rng(0)
    tiles = random.integers(40, 216, (height // TILE_PIXELS + 1, width // TILE_PIXELS + 1, 3))
    texture = tiles.repeat(TILE_PIXELS, 0).repeat(TILE_PIXELS, 1)[:height, :width]
    frames = []
    for _ in range(VARIANTS):
        pixels = (texture + random.normal(0, 2, texture.shape)).astype(np.uint8).tobytes()
        image = Image(width=width, height=height, encoding="rgb8", step=3 * width, data=pixels)
        frames.append(bytearray(serialize_message(image)))

    due = time.monotonic()
    for frame in cycle(frames):
        # A fresh last row, or the pictures would repeat like a frozen camera's.
        frame[-3 * width :] = random.bytes(3 * width)
        for publisher in publishers:
            due = max(due + 1 / (rate_hz * len(TOPICS)), time.monotonic())
            time.sleep(max(0, due - time.monotonic()))
            struct.pack_into("<iI", frame, 4, *divmod(time.time_ns(), 10**9))
            publisher.publish(bytes(frame))


if __name__ == "__main__":
    main()
