"""`pawl sim` as rclpy sees it, and a disturbed task through it. `python -m checks.outputs` plays every output."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import TestCase

import numpy as np
import rclpy
from geometry_msgs.msg import WrenchStamped
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from bed.graph import private_graph
from bed.spatial import Array

from .outputs import play
from .served import PATIENCE_SECONDS, Served


def in_base(frame: str, points: Array, transforms: list[Any]) -> Array:
    by_child = {stamped.child_frame_id: stamped for stamped in transforms}
    while frame != "base":
        stamped = by_child[frame]
        p, q = stamped.transform.translation, stamped.transform.rotation
        points = Rotation.from_quat([q.x, q.y, q.z, q.w]).apply(points) + np.array([p.x, p.y, p.z])
        frame = stamped.header.frame_id
    return points


class ServedCell(TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(private_graph())

    def test_a_disturbed_task_succeeds_and_replays(self) -> None:
        for output in ("position", "servoTwist"):
            with self.subTest(output):
                (self.folder / output).mkdir()
                episode = play(self.folder / output, [f"--output={output}", "--disturb=slip", "--seed=3000"])
                self.assertEqual(episode.problems(), [])

    def test_its_topics_agree_on_where_the_table_is(self) -> None:
        served = self.enterContext(Served(self.folder, ["--clock=wall"]))
        node = Node("onlooker")
        self.addCleanup(node.destroy_node)
        heard: dict[str, Any] = {}
        topics = {"/joint_states": JointState, "/force_torque_sensor_broadcaster/wrench": WrenchStamped}
        topics |= {"/tf": TFMessage, "/tf_static": TFMessage, "/robot_description": String}
        for camera in ("scene", "wrist"):
            topics |= {f"/{camera}/color/image_raw": Image, f"/{camera}/color/camera_info": CameraInfo}
            topics[f"/{camera}/aligned_depth_to_color/image_raw"] = Image
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for topic, kind in topics.items():
            quality = latched if topic in ("/tf_static", "/robot_description") else 1
            node.create_subscription(kind, topic, lambda said, topic=topic: heard.update({topic: said}), quality)
        client = node.create_client(GetParameters, "/joint_trajectory_controller/get_parameters")

        def spin_until(done: Callable[[], object]) -> None:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not done():
                self.assertLess(time.monotonic(), deadline, f"heard only {list(heard)}")
                rclpy.spin_once(node, timeout_sec=0.1)

        began = time.time()
        spin_until(lambda: len(heard) == len(topics) and client.service_is_ready())
        reply = client.call_async(GetParameters.Request(names=["joints", "interpolate_from_desired_state"]))
        spin_until(reply.done)
        joints, from_desired = reply.result().values
        self.assertEqual([*joints.string_array_value, "finger_joint"], heard["/joint_states"].name)
        self.assertTrue(from_desired.bool_value)
        self.assertEqual(heard["/robot_description"].data, (self.folder / "served-arm.urdf").read_text())
        self.assertTrue(began - PATIENCE_SECONDS < heard["/joint_states"].header.stamp.sec <= time.time())
        self.assertEqual(node.count_publishers("/clock"), 0)

        for camera in ("scene", "wrist"):
            depth = heard[f"/{camera}/aligned_depth_to_color/image_raw"]
            metres = np.frombuffer(depth.data, np.uint16) / 1000
            rows, columns = np.divmod(np.arange(metres.size), depth.width)
            matrix = heard[f"/{camera}/color/camera_info"].k.reshape(3, 3)
            points = (np.linalg.solve(matrix, [columns, rows, np.ones(metres.size)]) * metres).T[metres > 0]
            points = in_base(depth.header.frame_id, points, heard["/tf"].transforms + heard["/tf_static"].transforms)
            self.assertAlmostEqual(float(np.median(points[:, 2])), 0, delta=0.002, msg=camera)
            self.assertEqual(len(heard[f"/{camera}/color/image_raw"].data), 3 * metres.size)
        truth = served.finish()["truth"]
        self.assertEqual((truth["success"], truth["armStill"], truth["limitViolations"]), (False, True, 0))
        self.assertNotIn("falseAdvances", truth, "it was shown no verdicts")
