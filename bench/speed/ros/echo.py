"""A bare rclpy node that answers each joint sample as echo.cpp does. The argument is its topics' namespace."""

import sys
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

JOINTS = 7


def main() -> None:
    space = sys.argv[1]
    rclpy.init(args=[])
    node = Node("rclpy_echo", enable_rosout=False, start_parameter_services=False)
    commands = node.create_publisher(JointTrajectory, f"{space}/arm", 1)
    point = JointTrajectoryPoint()
    command = JointTrajectory(joint_names=[f"joint{j + 1}" for j in range(JOINTS)], points=[point])

    def answer(sample: JointState) -> None:
        command.header.stamp = sample.header.stamp
        point.positions = sample.position[:JOINTS]
        commands.publish(command)

    quality = QoSProfile(depth=250, reliability=ReliabilityPolicy.BEST_EFFORT)
    node.create_subscription(JointState, f"{space}/joint_states", answer, quality)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
