"""Python's `mcap` and `rosbags` read Pawl's recordings, and find in them what was sent."""

import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import TestCase

import cv2
import numpy as np
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from numpy.typing import NDArray
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import CameraInfo, Image

from bed.controllers import seconds
from bed.graph import ROOT

from .stand_in import JOINTS, WithArm

Topics = dict[str, list[Any]]
WIDTH, HEIGHT = 48, 32
CAMERA = (
    "--set=cameras.scene={mount: scene, positionMetres: [1, 0, 1], rotation: {w: 1, x: 0, y: 0, z: 0}, "
    "imageTopic: /image, infoTopic: /info}"
)


def by_mcap(file: Path) -> Iterator[tuple[str, Any]]:
    with file.open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, _, message in reader.iter_decoded_messages():
            yield channel.topic, message


def by_rosbags(file: Path) -> Iterator[tuple[str, Any]]:
    with AnyReader([file]) as reader:
        for connection, _, data in reader.messages():
            yield connection.topic, reader.deserialize(data, connection.msgtype)


def readings(file: Path) -> list[Topics]:
    """Every message, decoded by each library from the file's own definitions."""
    found: list[Topics] = []
    for read in (by_mcap, by_rosbags):
        found.append(defaultdict(list))
        for topic, message in read(file):
            found[-1][topic.removeprefix("/recorded/")].append(message)
    counts = [{topic: len(messages) for topic, messages in topics.items()} for topics in found]
    if counts[0] != counts[1]:
        raise AssertionError(f"The two libraries find different messages: {counts}")
    return found


def unpacked(data: bytes) -> NDArray[np.uint8]:
    return np.array(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)[:, :, ::-1])


def pattern(number: int) -> NDArray[np.uint8]:
    """Noise, with its own number in the first pixel."""
    pixels = np.random.default_rng(number).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    pixels[0, 0, :2] = divmod(number, 256)
    return pixels


class OverRos(WithArm):
    def setUp(self) -> None:
        super().setUp()
        node = self.arm.node
        self._images = node.create_publisher(Image, "/image", 4)
        self._infos = node.create_publisher(CameraInfo, "/info", 4)
        self._frames = 0
        node.create_timer(0.1, self._publish_frame)

    def _publish_frame(self) -> None:
        self._frames += 1
        image = Image(width=WIDTH, height=HEIGHT, encoding="rgb8", step=3 * WIDTH)
        image.data.frombytes(pattern(self._frames).tobytes())
        self._infos.publish(CameraInfo(width=WIDTH, height=HEIGHT, k=[50.0, 0, 23.5, 0, 60.0, 15.5, 0, 0, 1]))
        self._images.publish(image)

    def record(self, *, killed: bool) -> None:
        pawl = self.start("run", "pick up the red cube", CAMERA, "--set=recording.previews=png")
        self.wait_for_motion(pawl)
        self.arm.run_for(1.5)
        if killed:
            pawl.process.kill()
            pawl.process.wait()
        else:
            pawl.process.terminate()
            self.wait_for_exit(pawl, 3)
        (file,) = pawl.log.parent.glob("*.mcap")
        for topics in readings(file):
            self.assert_holds_what_was_sent(topics)

    def assert_holds_what_was_sent(self, topics: Topics) -> None:
        sent = {tuple(joints) for joints in self.arm.sent}
        samples = topics["joints"]
        self.assertGreater(len({tuple(sample.position) for sample in samples}), 30, "it has the motion")
        for sample in samples:
            self.assertEqual(list(sample.name), [*JOINTS, "gripper_opening"])
            self.assertIn(tuple(sample.position[:7]), sent)
        self.assertEqual([samples[0].position[7], samples[-1].position[7]], [0.08, 0])
        stamps = [seconds(sample.header.stamp) for sample in samples]
        self.assertEqual(stamps, sorted(stamps))

        previews = [unpacked(bytes(message.data)) for message in topics["cameras/scene/image/compressed"]]
        self.assertGreater(len(previews), 3)
        for pixels in previews:
            np.testing.assert_array_equal(pixels, pattern(256 * int(pixels[0, 0, 0]) + int(pixels[0, 0, 1])))
        self.assertEqual(list(topics["cameras/scene/camera_info"][0].k), [50, 0, 23.5, 0, 60, 15.5, 0, 0, 1])

    def test_a_closed_recording(self) -> None:
        self.record(killed=False)

    def test_a_killed_pawls_recording(self) -> None:
        self.record(killed=True)


class Embedded(TestCase):
    def test_the_frames_behind_each_verdict_are_exact(self) -> None:
        out = self.enterContext(tempfile.TemporaryDirectory())
        command = ["node", str(ROOT / "bin/pawl.js"), "run", "--disturb=miss", "--json", f"--out={out}"]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        saved = {unpacked(file.read_bytes()).tobytes() for file in Path(result["pictures"]).glob("*.png")}
        self.assertGreater(len(saved), 6)
        for topics in readings(Path(result["recording"])):
            images = [*topics["cameras/scene/evidence/image"], *topics["cameras/wrist/evidence/image"]]
            self.assertEqual(
                {(one.encoding, one.width, one.height, one.step) for one in images}, {("rgb8", 224, 224, 672)}
            )
            self.assertTrue(saved <= {bytes(image.data) for image in images})
            verdicts = [json.loads(message.data)["ruling"]["verdict"] for message in topics["verdicts"]]
            self.assertCountEqual(verdicts, [one for subgoal in result["subgoals"] for one in subgoal["verdicts"]])
