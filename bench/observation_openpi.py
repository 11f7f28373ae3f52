"""For each line of input, builds and encodes LIBERO observations as openpi's examples do, and prints the times."""

import json
import sys
import time

import numpy as np
from openpi_client import image_tools, msgpack_numpy


def main(file: str, repeats: str) -> None:
    scene, wrist = np.fromfile(file, np.uint8).reshape(2, 480, 640, 3)
    packer = msgpack_numpy.Packer()
    for _ in sys.stdin:
        wall, cpu = time.perf_counter(), time.process_time()
        for _ in range(int(repeats)):
            message = packer.pack(
                {
                    "observation/image": image_tools.resize_with_pad(scene, 224, 224),
                    "observation/wrist_image": image_tools.resize_with_pad(wrist, 224, 224),
                    "observation/state": np.zeros(8, np.float32),
                    "prompt": "pick up the red cube",
                }
            )
        ms, cpu_ms = 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)
        print(json.dumps({"ms": ms, "cpuMs": cpu_ms, "bytes": len(message)}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
