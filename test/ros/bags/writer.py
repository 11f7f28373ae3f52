"""A rosbag2 folder as `ros2 bag record` would leave it, written by `rosbags`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from bed.cameras import SIZE, Picture
from bed.spatial import Array

TYPES = get_typestore(Stores.ROS2_JAZZY)
WALL_START_SECONDS = 1_790_000_000
SIMULATOR_SLOWNESS = 3


@dataclass(frozen=True)
class Habits:
    """Ways in which one lab's bags differ from another's."""

    compression: CompressionMode
    # `raw`, `jpeg` or `png`. With the last two, depth is a `compressedDepth` PNG.
    images: str
    # Stamps from a simulator that runs slower than the recorder's clock.
    simulated: bool
    gripper_commands: bool


HABITS = [
    Habits(CompressionMode.NONE, "raw", simulated=False, gripper_commands=True),
    Habits(CompressionMode.STORAGE, "jpeg", simulated=True, gripper_commands=False),
    Habits(CompressionMode.MESSAGE, "png", simulated=False, gripper_commands=False),
    Habits(CompressionMode.STORAGE, "raw", simulated=True, gripper_commands=True),
]


def build(kind: str, **fields: Any) -> Any:  # noqa: ANN401
    return TYPES.types[kind.replace("/", "/msg/")](**fields)


class BagWriter:
    """Set `now`, in the episode's seconds, and then write that moment's messages."""

    def __init__(self, folder: Path, habits: Habits, rng: np.random.Generator) -> None:
        self._habits, self._rng = habits, rng
        self._writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
        if habits.compression != CompressionMode.NONE:
            self._writer.set_compression(habits.compression, CompressionFormat.ZSTD)
        self._writer.open()
        self._connections: dict[str, Connection] = {}
        self.now = 0.0

    def close(self) -> None:
        self._writer.close()

    def joints(self, names: list[str], positions: Array, efforts: Array) -> None:
        fields = {"name": names, "position": positions, "velocity": np.zeros(0), "effort": efforts}
        self._write("/joint_states", build("sensor_msgs/JointState", header=self._header(), **fields))

    def wrench(self, force: Array) -> None:
        vectors = [build("geometry_msgs/Vector3", x=x, y=y, z=z) for x, y, z in (force.tolist(), (0.0, 0.0, 0.0))]
        wrench = build("geometry_msgs/Wrench", force=vectors[0], torque=vectors[1])
        self._write("/wrench", build("geometry_msgs/WrenchStamped", header=self._header(), wrench=wrench))

    def gripper(self, topic: str, position: float) -> None:
        if self._habits.gripper_commands:
            layout = build("std_msgs/MultiArrayLayout", dim=[], data_offset=0)
            self._write(topic, build("std_msgs/Float64MultiArray", layout=layout, data=np.array([position])))

    def calibration(self, camera: str, focal: float) -> None:
        centre = (SIZE - 1) / 2
        info = build(
            "sensor_msgs/CameraInfo",
            header=self._header(),
            height=SIZE,
            width=SIZE,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=np.array([focal, 0, centre, 0, focal, centre, 0, 0, 1]),
            r=np.eye(3).ravel(),
            p=np.zeros(12),
            binning_x=0,
            binning_y=0,
            roi=build("sensor_msgs/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False),
        )
        self._write(f"/{camera}/camera_info", info)

    def picture(self, camera: str, picture: Picture) -> None:
        form = self._habits.images
        if form == "raw":
            self._raw(f"/{camera}/image_raw", picture.colour, "rgb8")
            self._raw(f"/{camera}/depth", picture.depth_millimetres, "16UC1")
            return
        colour = cv2.imencode(f".{form}", picture.colour[:, :, ::-1])[1].ravel()
        depth = np.concatenate([np.zeros(12, np.uint8), cv2.imencode(".png", picture.depth_millimetres)[1].ravel()])
        for topic, named, data in (
            ("image_raw/compressed", f"rgb8; {form} compressed bgr8", colour),
            ("depth/compressedDepth", "16UC1; compressedDepth png", depth),
        ):
            message = build("sensor_msgs/CompressedImage", header=self._header(), format=named, data=data)
            self._write(f"/{camera}/{topic}", message, delay=0.03)

    def _raw(self, topic: str, pixels: np.ndarray[Any, Any], encoding: str) -> None:
        size = {"height": SIZE, "width": SIZE, "step": pixels[0].nbytes, "is_bigendian": 0}
        data = np.frombuffer(pixels.tobytes(), np.uint8)
        self._write(topic, build("sensor_msgs/Image", header=self._header(), encoding=encoding, data=data, **size))

    def _header(self) -> object:
        start = 5 if self._habits.simulated else WALL_START_SECONDS
        whole, nanoseconds = divmod(round(self.now * 1e9), 10**9)
        stamp = build("builtin_interfaces/Time", sec=start + whole, nanosec=nanoseconds)
        return build("std_msgs/Header", stamp=stamp, frame_id="")

    def _write(self, topic: str, message: Any, delay: float = 0) -> None:  # noqa: ANN401
        kind = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=TYPES)
        seconds = self.now * (SIMULATOR_SLOWNESS if self._habits.simulated else 1) + delay + self._rng.uniform(0, 0.004)
        logged = WALL_START_SECONDS * 10**9 + round(seconds * 1e9)
        self._writer.write(self._connections[topic], logged, TYPES.serialize_cdr(message, kind))
