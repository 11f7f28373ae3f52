"""`pawl run` with a camera that never publishes, and with one that repeats a frame under new stamps."""

import time

import cv2
import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from .stand_in import WithArm

TASK = "pick up the red cube"


class Cameras(WithArm):
    def test_each_silent_camera_is_named_with_its_cause_and_nothing_moves(self) -> None:
        node = self.arm.node
        node.create_publisher(Image, "/mute", 10)
        node.create_publisher(Image, "/lossy", qos_profile_sensor_data)
        node.create_publisher(CompressedImage, "/packed", 10)
        names = ("mute", "lossy", "packed", "absent")
        cameras = [f"--set=cameras.{name}={{mount: scene, imageTopic: /{name}}}" for name in names]
        error = self.wait_for_exit(self.start("run", TASK, "--set=ros.startTimeoutSeconds=5", *cameras), 2)["error"]
        self.assertEqual(error["code"], "signalMissing")
        for line in (
            r"/mute \(cameras.mute.imageTopic\) sent nothing. /stand_in_arm offers it but does not publish",
            r"/lossy .*set cameras.lossy.reliability to bestEffort",
            r"/packed .*It is a sensor_msgs/msg/CompressedImage",
            r"/absent .*no publisher",
        ):
            self.assertRegex(error["message"], line)
        self.assertEqual((self.arm.trajectories, self.arm.grips), ([], []))

    def test_a_frozen_jpeg_camera_holds_the_arm_and_then_ends_the_run(self) -> None:
        node, random = self.arm.node, np.random.default_rng(1)
        publisher = node.create_publisher(CompressedImage, "/top/image_raw/compressed", 10)
        jpeg, frozen = b"", False

        def expose() -> None:
            nonlocal jpeg
            jpeg = jpeg if frozen else bytes(cv2.imencode(".jpg", random.integers(0, 256, (48, 64, 3), np.uint8))[1])
            # The driver writes the time into a comment, so no two files are alike.
            comment = b"\xff\xfe\x00\x0a" + time.time_ns().to_bytes(8)
            message = CompressedImage(format="jpeg", data=jpeg[:2] + comment + jpeg[2:])
            message.header.stamp = node.get_clock().now().to_msg()
            publisher.publish(message)

        node.create_timer(0.05, expose)
        with (self._folder / "policy.yaml").open("a") as preset:
            preset.write("images: { observation/image: { camera: top } }\n")
        camera = "--set=cameras.top={mount: scene, imageTopic: /top/image_raw/compressed}"
        pawl = self.start("run", TASK, camera, "--set=recovery.patienceSeconds=3")
        self.wait_for_motion(pawl)
        frozen = True
        result = self.wait_for_exit(pawl, 3)
        self.assertEqual(result["cause"]["code"], "cameraLost")
        self.assertIn('camera "top" is frozen', result["cause"]["message"])
        self.assertIn("cameraStale", [fault["code"] for fault in result["faults"]])
        self.assertIn("The wristTracks witness is lost", pawl.log.read_text())
        np.testing.assert_allclose(self.arm.sent[-50], self.arm.sent[-1], atol=1e-6)
