"""Every encoding and lens, sent by rclpy and compared with what OpenCV makes of it; and poses from tf."""

import json
import shutil
import struct
import subprocess
import tempfile
import time
from itertools import groupby
from pathlib import Path
from typing import Any
from unittest import TestCase

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from bed.graph import ROOT, private_graph

Pixels = NDArray[Any]
SIZE = (WIDTH, HEIGHT) = (64, 48)
RANDOM = np.random.default_rng(1)
RGB: Pixels = cv2.resize(RANDOM.integers(0, 256, (12, 16, 3), np.uint8), SIZE, interpolation=cv2.INTER_CUBIC)
WORDS = RANDOM.integers(0, 2**16, (HEIGHT, WIDTH, 3), np.uint16)
MILLIMETRES = np.where(RGB[..., 0] < 60, 0, 400 + WORDS[..., 0] % 3000).astype(np.uint16)
K = np.array([[52.0, 0, 30.5], [0, 50, 24.5], [0, 0, 1]])
P = np.array([[47.0, 0, 31.5], [0, 46, 23.5], [0, 0, 1]])
POINTS = np.array([[0.0, 0, 1], [0.3, -0.2, 0.6], [-0.5, 0.4, 0.9]])
LENSES = {
    "plumb_bob": [-0.3, 0.1, 0.002, -0.003, -0.01],
    "rational_polynomial": [0.5, -2.6, 0.0007, -0.0003, 1.5, 0.4, -2.4, 1.4],
    "equidistant": [-0.01, 0.04, -0.04, 0.007],
}


def raw(encoding: str, pixels: Pixels, *, big_endian: bool = False) -> Image:
    """With five bytes of padding to a row."""
    rows = np.ascontiguousarray(pixels.byteswap() if big_endian else pixels).reshape(HEIGHT, -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, 5)), constant_values=77)
    size = {"width": WIDTH, "height": HEIGHT, "step": rows.shape[1]}
    return Image(**size, encoding=encoding, is_bigendian=int(big_endian), data=rows.tobytes())


def packed(extension: str, pixels: Pixels) -> bytes:
    return bytes(cv2.imencode(extension, pixels)[1])


def rvl(depth: Pixels) -> bytes:
    """OpenCV has no RVL, so this encoder is the tests' own."""
    numbers, last = [] if depth.flat[0] == 0 else [0], 0
    for known, run in groupby(depth.ravel().tolist(), bool):
        values = list(run)
        numbers.append(len(values))
        for value in values if known else []:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
    digits = ""
    for number in [*numbers, 0]:
        octal = f"{number:o}"[::-1]
        digits += "".join(f"{int(digit) + 8:x}" for digit in octal[:-1]) + octal[-1]
    words = bytes.fromhex(digits + "0" * (-len(digits) % 8))
    return struct.pack("<II", *SIZE) + np.frombuffer(words, ">u4").astype("<u4").tobytes()


def colours() -> dict[str, tuple[Image | CompressedImage, Pixels]]:
    """Each message, with the RGB that OpenCV reads in it."""
    narrow = cv2.convertScaleAbs(WORDS, alpha=255 / 65535)
    bgr, yuv, mosaic = RGB[..., ::-1], RGB[..., :2].copy(), RGB[..., 1].copy()
    grey = cv2.cvtColor(narrow[..., 0].copy(), cv2.COLOR_GRAY2RGB)
    jpeg = packed(".jpg", bgr)
    unpacked = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    cases: dict[str, tuple[Image | CompressedImage, Pixels]] = {
        "bgra8": (raw("bgra8", cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA)), RGB),
        "mono16": (raw("mono16", WORDS[..., 0]), grey),
        "mono16_big": (raw("mono16", WORDS[..., 0], big_endian=True), grey),
        "bgr16": (raw("bgr16", WORDS), narrow[..., ::-1]),
        "bayer16_big": (
            raw("bayer_grbg16", mosaic.astype(np.uint16) * 256 + 128, big_endian=True),
            cv2.cvtColor(mosaic, cv2.COLOR_BayerGRBG2RGB),
        ),
        "jpeg": (CompressedImage(format="rgb8; jpeg compressed bgr8", data=jpeg + bytes(9)), unpacked),
        "png": (CompressedImage(format="", data=packed(".png", bgr)), RGB),
        "png_swapped": (CompressedImage(format="rgb8; png compressed rgb8", data=packed(".png", RGB)), RGB),
        "png_grey16": (CompressedImage(format="mono16; png compressed", data=packed(".png", WORDS[..., 0])), grey),
    }
    for name, order in {"yuyv": "YUY2", "yuv422_yuy2": "YUY2", "uyvy": "UYVY", "yuv422": "UYVY"}.items():
        cases[name] = (raw(name, yuv), cv2.cvtColor(yuv, getattr(cv2, f"COLOR_YUV2RGB_{order}")))
    for order in ("rggb", "bggr", "gbrg", "grbg"):
        code = getattr(cv2, f"COLOR_Bayer{order.upper()}2RGB")
        cases[f"bayer_{order}"] = (raw(f"bayer_{order}8", mosaic), cv2.cvtColor(mosaic, code))
    return cases


def depths() -> dict[str, CompressedImage]:
    a, b = 10100.0, -1009.0
    inverse = np.where(MILLIMETRES > 0, np.rint(1000 * a / np.maximum(MILLIMETRES, 1) + b), 0).astype(np.uint16)
    header = struct.pack("<iff", 0, a, b)
    return {
        "depth_png": CompressedImage(format="16UC1; compressedDepth", data=header + packed(".png", MILLIMETRES)),
        "depth_bare": CompressedImage(format="16UC1; png compressed", data=packed(".png", MILLIMETRES)),
        "depth_rvl": CompressedImage(format="16UC1; compressedDepth rvl", data=header + rvl(MILLIMETRES)),
        "float_png": CompressedImage(format="32FC1; compressedDepth png", data=header + packed(".png", inverse)),
        "float_rvl": CompressedImage(format="32FC1; compressedDepth rvl", data=header + rvl(inverse)),
    }


def fixed(parent: str, child: str, position: list[float], turn: list[float]) -> TransformStamped:
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    shift, rotation = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = map(float, position)
    rotation.x, rotation.y, rotation.z, rotation.w = Rotation.from_rotvec(turn).as_quat()
    return message


class Pictures(TestCase):
    folder: Path
    facts: dict[str, Any]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "test/robot/ros", cls.folder, dirs_exist_ok=True)
        plain = {"mount": "scene", "imageTopic": "/lens/image_raw"}
        topics: dict[str, Any] = {"/lens/image_raw": raw("rgb8", RGB)}
        cameras: dict[str, dict[str, Any]] = {
            "on_stand": {**plain, "tfFrame": "stand_optical"},
            "on_hand": {**plain, "tfFrame": "hand_optical", "mount": "wrist"},
        }
        for name, (message, _) in colours().items():
            topic = f"/{name}/image" + ("/compressed" if isinstance(message, CompressedImage) else "")
            topics[topic], cameras[name] = message, {**plain, "imageTopic": topic}
        for name, message in depths().items():
            topic = f"/{name}/compressedDepth"
            topics[topic], cameras[name] = message, {**plain, "depthTopic": topic}
        for model, d in LENSES.items():
            p = np.pad(P, ((0, 0), (0, 1))).ravel()
            topics[f"/{model}"] = CameraInfo(width=WIDTH, height=HEIGHT, distortion_model=model, d=d, k=K.ravel(), p=p)
            cameras[model] = {**plain, "infoTopic": f"/{model}"}
            cameras[f"{model}_straight"] = {**cameras[model], "rectifyForPolicy": True}

        with private_graph():
            node = Node("cameras")
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            # Two publishers, both done before Pawl is there.
            stand = [
                fixed("world", "stand", [1, 0, 1], [0, 0, 0]),
                fixed("stand", "stand_optical", [0, 1, 0], [2, 0, 0]),
            ]
            arm = [fixed("world", "base", [0, 0, 0.5], [0, 0, np.pi / 2])]
            arm.append(fixed("link7", "hand_optical", [0.05, 0, 0.1], [0, 0.3, 0]))
            for transforms in (stand, arm):
                node.create_publisher(TFMessage, "/tf_static", latched).publish(TFMessage(transforms=transforms))
            publishers = [(node.create_publisher(type(it), topic, 2), it) for topic, it in topics.items()]
            script = Path(__file__).with_name("pictures.js")
            command = ["node", str(script), str(cls.folder), json.dumps(cameras), json.dumps(POINTS.tolist())]
            with subprocess.Popen(command) as viewer:
                while viewer.poll() is None:
                    for publisher, message in publishers:
                        publisher.publish(message)
                    time.sleep(0.3)
        cls.facts = json.loads((cls.folder / "facts.json").read_text())

    def given_to_policy(self, camera: str) -> Pixels:
        square = np.fromfile(self.folder / f"{camera}.policy", np.uint8).reshape(WIDTH, WIDTH, 3)
        return square[(WIDTH - HEIGHT) // 2 :][:HEIGHT]

    def test_colour_is_within_one_level_of_opencv(self) -> None:
        for name, (_, expected) in colours().items():
            # OpenCV fills a mosaic's outermost pixels by copying.
            inner = slice(1, -1) if name.startswith("bayer") else slice(None)
            for found in (cv2.imread(str(self.folder / f"{name}.png"))[..., ::-1], self.given_to_policy(name)):
                np.testing.assert_allclose(
                    found[inner, inner].astype(int), expected[inner, inner], atol=1, err_msg=name
                )

    def test_compressed_depth(self) -> None:
        for name in depths():
            # Inverse depth is stored in steps of a millimetre at 3 m.
            tolerance = 0.001 if name.startswith("float") else 1e-9
            np.testing.assert_allclose(
                self.facts[name]["metres"], MILLIMETRES.ravel() / 1000, 0, tolerance, err_msg=name
            )

    def test_lenses_project_as_in_opencv_and_back(self) -> None:
        for model, d in LENSES.items():
            project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
            expected = project(POINTS[None], np.zeros(3), np.zeros(3), K, np.array(d))[0].reshape(-1, 2)
            np.testing.assert_allclose(self.facts[model]["projected"], expected, atol=1e-6, err_msg=model)
            np.testing.assert_allclose(self.facts[model]["slopes"], POINTS[:, :2] / POINTS[:, 2:], atol=1e-6)

    def test_the_policy_gets_a_rectified_picture_only_on_request(self) -> None:
        for model, d in LENSES.items():
            np.testing.assert_array_equal(self.given_to_policy(model), RGB)
            make = cv2.fisheye.initUndistortRectifyMap if model == "equidistant" else cv2.initUndistortRectifyMap
            x, y = make(K, np.array(d), np.eye(3), P, SIZE, cv2.CV_32FC1)
            seen = (x > 0) & (y > 0) & (x < WIDTH - 1) & (y < HEIGHT - 1)
            found, expected = self.given_to_policy(f"{model}_straight"), cv2.remap(RGB, x, y, cv2.INTER_LINEAR)
            # OpenCV interpolates in 32nds of a pixel.
            np.testing.assert_allclose(found[seen].astype(int), expected[seen], atol=3, err_msg=model)

    def test_poses_come_from_tf_and_the_urdf(self) -> None:
        stand = Rotation.from_rotvec([0, 0, -np.pi / 2]) * Rotation.from_rotvec([2, 0, 0])
        expected = {"on_stand": ([1, -1, 0.5], stand), "on_hand": ([0.05, 0, -0.11], Rotation.from_rotvec([0, 0.3, 0]))}
        for camera, (position, rotation) in expected.items():
            pose = self.facts[camera]["pose"]
            np.testing.assert_allclose(pose["position"], position, atol=1e-9)
            self.assertTrue(rotation.approx_equal(Rotation.from_quat([pose["rotation"][axis] for axis in "xyzw"])))
