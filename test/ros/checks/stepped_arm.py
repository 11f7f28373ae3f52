"""A stand-in robot behind one controller, on a clock that ticks only when it is told to."""

import hashlib
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from bed.controllers import RejectedError
from bed.spatial import Array

from .arm_controllers import TICK_SECONDS, Controller, JointTrajectoryController
from .kinematics import JOINTS, START

# The robot's clock is far from Pawl's.
EPOCH_SECONDS = 5000
PATIENCE_SECONDS = 60
# As in the cell file.
CLOSED_RADIANS, OPEN_METRES = 0.8, 0.08


class SteppedArm:
    def __init__(self, name: str, kind: Callable[[Node, Array], Controller]) -> None:
        self.joints: Array = START
        self.speed = 0.0
        self.ticks = 0
        self.count = 0
        self.ignoring = False
        self.breaches: list[str] = []
        self._finger = 0.0
        self._received: dict[str, bytes] = {}
        self.node = node = Node("controller", namespace=name, enable_rosout=False)
        self.controller = kind(node, START)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self.state = node.create_publisher(JointState, "joint_states", 250)
        self.topic = node.resolve_topic_name(self.controller.topic)
        self.gripper_topic = node.resolve_topic_name("gripper")
        for topic, message, take in (
            (self.topic, self.controller.message, self._on_command),
            (self.gripper_topic, Float64MultiArray, self._on_grip),
        ):
            node.create_subscription(message, topic, partial(self._receive, topic, message, take), 100, raw=True)

    @property
    def now(self) -> float:
        return EPOCH_SECONDS + self.ticks * TICK_SECONDS

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def serve(self) -> None:
        self._executor.spin_once(timeout_sec=0)

    def catch_up(self, published: dict[str, tuple[int, str]]) -> None:
        """Waits for the last message on each topic, which is known by its length and digest."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        for topic, (length, digest) in published.items():
            while hashlib.sha1(self._received.get(topic, b"")[:length]).hexdigest() != digest:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"The last message on {topic} did not come.")
                self._executor.spin_once(timeout_sec=1)

    def place(self, joints: Array) -> None:
        self.joints = joints
        self.controller.activate(joints)

    def tick(self) -> dict[str, Any]:
        self.ticks += 1
        before = self.joints
        try:
            self.joints = self.controller.update(before, self.now)
        except RejectedError as error:
            self.breaches.append(str(error))
        if isinstance(self.controller, JointTrajectoryController) and self.controller.jolted():
            self.breaches.append(f"its output passed the acceleration limit at {self.now:.2f} s")
        self.speed = float(np.abs(self.joints - before).max()) / TICK_SECONDS
        finger = self._finger if self.controller.finger is None else self.controller.finger
        state = JointState(name=[*JOINTS, "finger"], position=[*self.joints, finger])
        whole, part = divmod(self.ticks * round(1e9 * TICK_SECONDS), 10**9)
        state.header.stamp.sec, state.header.stamp.nanosec = EPOCH_SECONDS + whole, part
        self.state.publish(state)
        return {
            "at": self.now,
            "joints": self.joints.tolist(),
            "tool": self.controller.kinematics.position(self.joints, "tool").tolist(),
            "opening": OPEN_METRES * (1 - finger / CLOSED_RADIANS),
        }

    def _receive(self, topic: str, message: type, take: Callable[[Any], None], raw: bytes) -> None:
        self._received[topic] = raw
        self.count += 1
        try:
            take(deserialize_message(raw, message))
        except RejectedError as error:
            self.breaches.append(str(error))

    def _on_command(self, message: object) -> None:
        if not self.ignoring:
            self.controller.accept(message, self.now)

    def _on_grip(self, message: Float64MultiArray) -> None:
        (self._finger,) = message.data
