"""The world as a ROS 2 robot. Its clock never runs ahead of the wall's, and stands still while a camera renders."""

import time

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory

from .cameras import MODEL_CAMERAS, SIZE, Cameras
from .controllers import PoseController, RejectedError, TrajectoryController, seconds
from .limits import LimitWatch
from .panda import FINGER, FINGER_TRAVEL, JOINTS, Panda

TICK_SECONDS = 0.01
TICKS_PER_FRAME = 10
# Deep enough that a late hold is seen as late, and not just replaced by the next command.
TRAJECTORY_DEPTH = 3
BASE_FRAME = "robot0_link0"
ARM_TOPICS = {"trajectory": "/arm_controller/joint_trajectory", "pose": "/pose_controller/target_frame"}
GRIPPER_TOPIC = "/gripper_controller/commands"


class Robot:
    def __init__(self, world: Panda, cameras: Cameras, rng: np.random.Generator) -> None:
        self._world, self._cameras, self._rng = world, cameras, rng
        self._ticks = 100
        self._trajectory = TrajectoryController(JOINTS, world.joints())
        self.limits = LimitWatch(world.model.opt.timestep)
        self._pose = PoseController(BASE_FRAME)
        self._servo_target = world.joints()
        self.node = node = Node("robosuite_panda")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._clock = node.create_publisher(Clock, "/clock", 10)
        self._joints = node.create_publisher(JointState, "/joint_states", 50)
        self._wrench = node.create_publisher(WrenchStamped, "/wrench", 10)
        self._views = {
            name: (
                node.create_publisher(Image, f"/{name}/image_raw", 4),
                node.create_publisher(Image, f"/{name}/depth", 4),
                node.create_publisher(CameraInfo, f"/{name}/camera_info", 4),
            )
            for name in MODEL_CAMERAS
        }
        node.create_subscription(JointTrajectory, ARM_TOPICS["trajectory"], self._on_trajectory, TRAJECTORY_DEPTH)
        node.create_subscription(PoseStamped, ARM_TOPICS["pose"], self._pose.accept, 1)
        node.create_subscription(Float64MultiArray, GRIPPER_TOPIC, self._on_gripper, 1)

    @property
    def now(self) -> float:
        return self._ticks * TICK_SECONDS

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def tick(self) -> None:
        due = time.monotonic() + TICK_SECONDS
        self._advance()
        stamp = self._next_stamp()
        self._publish_body(Header(stamp=stamp, frame_id=BASE_FRAME))
        if self._ticks % TICKS_PER_FRAME == 0:
            for name in self._views:
                self._publish_view(name, Header(stamp=stamp, frame_id=f"{name}_optical"))
        for _ in range(TRAJECTORY_DEPTH):
            self._executor.spin_once(timeout_sec=0)
        while (left := due - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _next_stamp(self) -> Time:
        self._ticks += 1
        stamp = Time(sec=self._ticks // 100, nanosec=self._ticks % 100 * 10_000_000)
        self._clock.publish(Clock(clock=stamp))
        return stamp

    def _on_trajectory(self, message: JointTrajectory) -> None:
        self._trajectory.accept(message, self.now)
        self.limits.command(seconds(message.header.stamp), self.now)

    def _on_gripper(self, message: Float64MultiArray) -> None:
        if len(message.data) != 1 or not 0 <= message.data[0] <= FINGER_TRAVEL:
            raise RejectedError(f"the gripper takes one finger position, not {list(message.data)}")
        self._world.finger_goal = message.data[0]

    def _advance(self) -> None:
        world = self._world
        step = world.model.opt.timestep
        by_pose = self._pose.target is not None
        velocity = (
            self._pose.velocity(world.pose(world.tool), world.jacobian(), TICK_SECONDS) if by_pose else np.zeros(7)
        )
        acceleration = np.zeros(7)
        for index in range(round(TICK_SECONDS / step)):
            if by_pose:
                self._servo_target = self._servo_target + velocity * step
            else:
                self._servo_target, velocity, acceleration = self._trajectory.desired(self.now + index * step)
                self.limits.step(self._servo_target, self.now)
            world.step(self._servo_target, velocity, acceleration)

    def _publish_body(self, header: Header) -> None:
        world, data = self._world, self._world.data
        # The finger comes first and has no effort, as a merged /joint_states may have it.
        self._joints.publish(
            JointState(
                header=header,
                name=[FINGER, *JOINTS],
                position=[world.finger(), *(world.joints() + self._rng.normal(0, 2e-5, 7))],
                velocity=[(data.qvel[7] - data.qvel[8]) / 2, *data.qvel[:7]],
                effort=[np.nan, *data.actuator_force[:7]],
            )
        )
        wrench = WrenchStamped(header=header)
        force = wrench.wrench.force
        force.x, force.y, force.z = (world.outside_force() + self._rng.normal(0, 0.05, 3)).tolist()
        self._wrench.publish(wrench)

    def _publish_view(self, name: str, header: Header) -> None:
        colour, depth, info = self._views[name]
        if not colour.get_subscription_count():
            return
        picture = self._cameras.take(name, self._rng)
        focal, centre = self._cameras.focal_pixels(name), (SIZE - 1) / 2
        matrix = [focal, 0.0, centre, 0.0, focal, centre, 0.0, 0.0, 1.0]
        info.publish(CameraInfo(header=header, width=SIZE, height=SIZE, k=matrix))
        for publisher, pixels, encoding in (
            (colour, picture.colour, "rgb8"),
            (depth, picture.depth_millimetres, "16UC1"),
        ):
            image = Image(header=header, width=SIZE, height=SIZE, encoding=encoding, step=pixels[0].nbytes)
            image.data.frombytes(pixels.tobytes())
            publisher.publish(image)
