"""Two stand-in VGA cameras at 30 Hz: a grey texture that pans, with noise. The argument is their topics' namespace.

The scene camera also shows a red square that lies still, so the witnesses have a thing to find.
"""

import struct
import sys
import time
from contextlib import suppress
from itertools import count

import numpy as np
import rclpy
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, Image

WIDTH, HEIGHT, RATE_HZ = 640, 480, 30
TILE_PIXELS = 16
PAN_PIXELS = 2
PANS = 12


def frames_of(camera: str) -> list[bytearray]:
    """There and back, serialised once, since rclpy would spend a core on it."""
    random = np.random.default_rng(0)
    tiles = random.integers(40, 216, (HEIGHT // TILE_PIXELS, WIDTH // TILE_PIXELS + PANS, 1))
    texture = tiles.repeat(TILE_PIXELS, 0).repeat(TILE_PIXELS, 1).repeat(3, 2)
    frames = []
    for shift in range(0, PANS * PAN_PIXELS, PAN_PIXELS):
        picture = texture[:, shift : shift + WIDTH].copy()
        if camera == "scene":
            picture[400:424, 500:524] = (200, 30, 30)
        pixels = (picture + random.integers(-3, 4, picture.shape)).astype(np.uint8).tobytes()
        image = Image(width=WIDTH, height=HEIGHT, encoding="rgb8", step=3 * WIDTH)
        image.data.frombytes(pixels)
        frames.append(bytearray(serialize_message(image)))
    return frames + frames[-2:0:-1]


def main() -> None:
    space = sys.argv[1]
    rclpy.init(args=[])
    node = Node("cameras", enable_rosout=False, start_parameter_services=False)
    cameras = [
        (
            node.create_publisher(Image, f"{space}/{name}", 2),
            node.create_publisher(CameraInfo, f"{space}/{name}_info", 2),
            frames_of(name),
        )
        for name in ("scene", "wrist")
    ]
    lens = [550.0, 0.0, 320.0, 0.0, 550.0, 240.0, 0.0, 0.0, 1.0]
    info = serialize_message(CameraInfo(width=WIDTH, height=HEIGHT, k=lens))

    due = time.monotonic()
    for number in count():
        for images, infos, frames in cameras:
            due = max(due + 1 / (RATE_HZ * len(cameras)), time.monotonic())
            time.sleep(max(0, due - time.monotonic()))
            frame = frames[number % len(frames)]
            struct.pack_into("<iI", frame, 4, *divmod(time.time_ns(), 10**9))
            images.publish(bytes(frame))
            infos.publish(info)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
