"""Stand-ins for an FR3's and a UR5e's drivers: their names, types and QoS, and an arm that stands still."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from franka_msgs.action import ErrorRecovery, Grasp, Move
from franka_msgs.msg import FrankaRobotState
from geometry_msgs.msg import WrenchStamped
from rclpy.action import ActionServer
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool, Float64MultiArray, String
from trajectory_msgs.msg import JointTrajectory
from ur_dashboard_msgs.msg import SafetyMode

from bed.graph import ROOT

URDFS = ROOT.parent / "shared/robots"
RELIABLE = QoSProfile(depth=10)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SIDE = 64


class Lookalike(Node):  # type: ignore[misc]
    def __init__(self, urdf: str) -> None:
        super().__init__("lookalike")
        self.commands: list[object] = []
        self.latch("/robot_description", String(data=(URDFS / urdf).read_text()))
        noise = np.random.default_rng(1)
        for name in ("scene", "wrist"):
            frame = f"{name}_color_optical_frame"
            info = CameraInfo(width=SIDE, height=SIDE, k=[60.0, 0.0, 32.0, 0.0, 60.0, 32.0, 0.0, 0.0, 1.0])
            self.repeat(f"/camera/{name}/color/camera_info", 10, info, frame)
            for topic, encoding, size in (("color", "rgb8", 3), ("aligned_depth_to_color", "16UC1", 2)):
                image = Image(width=SIDE, height=SIDE, encoding=encoding, step=SIDE * size)
                self.repeat(
                    f"/camera/{name}/{topic}/image_raw",
                    10,
                    image,
                    frame,
                    change=lambda image: setattr(image, "data", noise.bytes(SIDE * image.step)),
                )
            self.repeat(f"/camera/{name}/depth/image_rect_raw", 10, image, f"{name}_depth_optical_frame")

    def latch(self, topic: str, message: object) -> None:
        self.create_publisher(type(message), topic, LATCHED).publish(message)

    def repeat(
        self,
        topic: str,
        hertz: float,
        message: Any,  # noqa: ANN401
        frame: str = "",
        *,
        quality: QoSProfile = RELIABLE,
        change: Callable[[Any], object] = lambda _: None,
    ) -> None:
        publisher = self.create_publisher(type(message), topic, quality)

        def publish() -> None:
            message.header.stamp, message.header.frame_id = self.get_clock().now().to_msg(), frame
            change(message)
            publisher.publish(message)

        self.create_timer(1 / hertz, publish)

    def joints(self, topic: str, hertz: float, positions: Mapping[str, float]) -> None:
        self.repeat(topic, hertz, JointState(name=list(positions), position=list(positions.values())))

    def controller(self, kind: type, topic: str) -> None:
        self.create_subscription(kind, topic, self.commands.append, 1)


def fr3() -> Lookalike:
    node = Lookalike("fr3.urdf")
    arm = {f"fr3_joint{i + 1}": angle for i, angle in enumerate([0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785])}
    fingers = {"fr3_finger_joint1": 0.04, "fr3_finger_joint2": 0.04}
    node.joints("/franka/joint_states", 100, arm)
    node.joints("/franka_gripper/joint_states", 15, fingers)
    node.joints("/joint_states", 30, arm | fingers)
    state = "/franka_robot_state_broadcaster"
    node.repeat(f"{state}/external_wrench_in_base_frame", 50, WrenchStamped(), "fr3_link0", quality=BEST_EFFORT)
    node.repeat(f"{state}/robot_state", 50, FrankaRobotState(robot_mode=2), quality=BEST_EFFORT)
    node.controller(JointTrajectory, "/fr3_arm_controller/joint_trajectory")
    actions = {
        Grasp: "/franka_gripper/grasp",
        Move: "/franka_gripper/move",
        ErrorRecovery: "/action_server/error_recovery",
    }
    for kind, name in actions.items():
        ActionServer(node, kind, name, node.commands.append)
    return node


def ur5e() -> Lookalike:
    node = Lookalike("ur5e.urdf")
    names = ["elbow", "shoulder_lift", "shoulder_pan", "wrist_1", "wrist_2", "wrist_3"]
    angles = [1.57, -1.57, 0.0, -1.57, -1.57, 0.0]
    node.joints("/joint_states", 100, {f"{name}_joint": angle for name, angle in zip(names, angles, strict=True)})
    node.repeat("/force_torque_sensor_broadcaster/wrench", 50, WrenchStamped(), "tool0_controller")
    node.latch("/io_and_status_controller/safety_mode", SafetyMode(mode=1))
    node.latch("/io_and_status_controller/robot_program_running", Bool(data=True))
    for controller in ("joint_trajectory_controller", "scaled_joint_trajectory_controller"):
        node.controller(JointTrajectory, f"/{controller}/joint_trajectory")
    for controller in ("forward_position_controller", "forward_velocity_controller"):
        node.controller(Float64MultiArray, f"/{controller}/commands")
    return node
