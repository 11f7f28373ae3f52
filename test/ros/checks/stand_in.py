"""A stand-in arm that is always where its controller wants it, on the wall's clock, and a policy that never stops."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest import TestCase

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from bed.controllers import PoseController, TrajectoryController
from bed.graph import Pawl, private_graph
from bed.policy_server import policy_server
from bed.spatial import Array, Pose

from .kinematics import FIXTURES, JOINTS, START, Kinematics

__all__ = ["FIXTURES", "JOINTS", "START", "TICK_SECONDS", "StandInArm", "WithArm"]

TICK_SECONDS = 0.01
PATIENCE_SECONDS = 30
# A rest that arrives just before the braking has ended restarts the controller's spline, which then only nears its end.
SETTLING_RADIANS = 1e-5


def sideways(_observation: dict[str, Any]) -> Array:
    """10 cm a second along y, with the fingers closed."""
    return np.tile([0, 0.005, 0, 0, 0, 0, 1.0], (16, 1))


class StandInArm:
    def __init__(self) -> None:
        self.joints = START
        self.sent: list[Array] = []
        self.trajectories: list[JointTrajectory] = []
        self.poses: list[Array] = []
        self.grips: list[float] = []
        self.statuses: list[dict[str, Any]] = []
        self.silent = False
        self.publishes_clock = False
        self._kinematics = Kinematics()
        self._trajectory = TrajectoryController(JOINTS, START)
        self._pose = PoseController("base")
        self.node = node = Node("stand_in_arm")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._state = node.create_publisher(JointState, "/joint_states", 10)
        self._clock = node.create_publisher(Clock, "/clock", 10)
        self.tasks = node.create_publisher(String, "/pawl/task", 10)
        node.create_subscription(JointTrajectory, "/arm", self._on_trajectory, 100)
        node.create_subscription(PoseStamped, "/pose", self._on_pose, 100)
        node.create_subscription(Float64MultiArray, "/gripper", lambda message: self.grips.extend(message.data), 10)
        latched = QoSProfile(depth=16, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(
            String, "/pawl/status", lambda said: self.statuses.append(json.loads(said.data)), latched
        )

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def tool(self) -> Pose:
        return self._kinematics.at(self.joints, "tool")[0]

    def run_until(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"Nothing came of {PATIENCE_SECONDS} s of waiting.")
            self._tick()

    def run_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.run_until(lambda: time.monotonic() > end)

    def call(self, service: str) -> bool:
        client = self.node.create_client(Trigger, service)
        self.run_until(client.service_is_ready)
        reply = client.call_async(Trigger.Request())
        self.run_until(reply.done)
        return bool(reply.result().success)

    def _tick(self) -> None:
        due = time.monotonic() + TICK_SECONDS
        if self._pose.target is None:
            self.joints = self._trajectory.desired(time.time())[0]
        else:
            tool, jacobian = self._kinematics.at(self.joints, "tool")
            self.joints = self.joints + TICK_SECONDS * self._pose.velocity(tool, jacobian, TICK_SECONDS)
        state = JointState(name=[*JOINTS, "finger"], position=[*self.joints, self.grips[-1] if self.grips else 0.0])
        state.header.stamp = self.node.get_clock().now().to_msg()
        if self.publishes_clock and not self.silent:
            self._clock.publish(Clock(clock=state.header.stamp))
        if not self.silent:
            self._state.publish(state)
            self.sent.append(self.joints)
        while (left := due - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        self._trajectory.accept(message, time.time())
        self.trajectories.append(message)

    def _on_pose(self, message: PoseStamped) -> None:
        self._pose.accept(message)
        position = message.pose.position
        self.poses.append(np.array([position.x, position.y, position.z]))


class WithArm(TestCase):
    """Each test gets a graph, an arm and a policy server of its own."""

    def setUp(self) -> None:
        self._folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(FIXTURES, self._folder, dirs_exist_ok=True)
        self.enterContext(private_graph())
        self.arm = self.enterContext(closing(StandInArm()))
        self._url = self.enterContext(policy_server(lambda: sideways))

    def start(self, command: str, *arguments: str) -> Pawl:
        # The checks share their machine, and this arm stalls with it.
        flags = ["--policy-url", self._url, "--set=task.allowUnverified=true", "--set=limits.sampleAgeSeconds=1"]
        flags.append("--set=console.port=0")
        return self.enterContext(Pawl(command, self._folder, [*flags, *arguments]))

    def wait_for_motion(self, pawl: Pawl) -> None:
        start = self.arm.tool().position[1]
        self.arm.run_until(lambda: self.arm.tool().position[1] > start + 0.04 or pawl.ended())
        self.assertFalse(pawl.ended(), pawl.log.read_text())

    def wait_for_exit(self, pawl: Pawl, status: int) -> dict[str, Any]:
        self.arm.run_until(pawl.ended)
        self.assertEqual(pawl.process.returncode, status, pawl.log.read_text())
        self.arm.run_for(0.1)
        return pawl.result()

    @contextmanager
    def staying_still(self) -> Iterator[None]:
        """Through the block and 0.3 s more, Pawl names exactly one place to rest, and the arm stays there."""
        arm = self.arm
        arm.run_for(0.2)
        commands, samples = len(arm.trajectories) - 1, len(arm.sent)
        place = arm.trajectories[commands].points[-1].positions.tolist()
        yield
        arm.run_for(0.3)
        for trajectory in arm.trajectories[commands:]:
            self.assertEqual(trajectory.points[-1].positions.tolist(), place)
        self.assertLess(np.abs(np.array(arm.sent[samples:]) - place).max(), SETTLING_RADIANS)

    def assert_still(self) -> None:
        with self.staying_still():
            pass

    def assert_last_trajectory_is_a_stop(self) -> None:
        for point in self.arm.trajectories[-1].points:
            np.testing.assert_allclose(point.velocities, 0, atol=1e-9)
            np.testing.assert_allclose(point.positions, self.arm.joints, atol=1e-6)
