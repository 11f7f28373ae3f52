"""Reads one message with the real openpi-client, and answers with what it made of it."""

import sys

import numpy as np
from openpi_client import image_tools, msgpack_numpy


def main() -> None:
    message = msgpack_numpy.unpackb(sys.stdin.buffer.read())
    answer = {
        "echo": message,
        "types": {key: type(value).__name__ for key, value in message.items()},
        "resized": [image_tools.resize_with_pad(image, 224, 224) for image in message["images"]],
        "actions": np.arange(6, dtype=np.float64).reshape(3, 2).T,
        "timing": {"infer_ms": np.float32(1.5), "steps": np.int64(2**40)},
    }
    sys.stdout.buffer.write(msgpack_numpy.packb(answer))


if __name__ == "__main__":
    main()
