"""A 1 kHz arm for ros-stream.js. It patches bytes serialised once, because typed rclpy messages cannot hold the rate.

The arm is always at the first point of its last trajectory. After a line on standard input, it marks the next
`sys.argv[1]` samples with a finger position of their own, and then prints its counts as JSON.
"""

import json
import select
import struct
import sys
import time
from itertools import pairwise

import rclpy
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

PERIOD_NANOS = 1_000_000
NAMES = [f"joint{number}" for number in range(1, 8)]
START = [0.0, -0.3, 0.0, -2.2, 0.0, 1.9, 0.8]
MARKED_FINGER = 0.01


class FastArm:
    def __init__(self, name: str) -> None:
        self._node = node = Node(name)
        self._joints = node.create_publisher(JointState, "/joint_states", qos_profile_sensor_data)
        self._commands = node.create_subscription(JointTrajectory, "/arm", lambda _: None, 100, raw=True)
        node.create_subscription(Float64MultiArray, "/gripper", lambda _: None, 1)

        state = JointState(name=[*NAMES, "finger"], position=[*START, 0.0], velocity=[0.0] * 8, effort=[0.0] * 8)
        trajectory = JointTrajectory(joint_names=NAMES, points=[JointTrajectoryPoint(positions=START)])
        start = struct.pack("<7d", *START)
        self._sample = bytearray(serialize_message(state))
        in_sample, in_command = self._sample.index(start), serialize_message(trajectory).index(start)
        self._in_sample = slice(in_sample, in_sample + len(start))
        self._in_command = slice(in_command, in_command + len(start))
        self.due = time.monotonic_ns()

    def wait(self) -> None:
        self.due += PERIOD_NANOS
        time.sleep(max(0, self.due - time.monotonic_ns()) / 1e9)

    def take(self) -> list[int]:
        """Obeys the commands that have come, and gives the system time at which each arrived."""
        arrivals = []
        while taken := self._commands.handle.take_message(JointTrajectory, True):
            self._sample[self._in_sample] = taken[0][self._in_command]
            arrivals.append(taken[1]["received_timestamp"])
        return arrivals

    def publish(self, finger: float = 0) -> int:
        """Gives the sample's stamp."""
        struct.pack_into("<d", self._sample, self._in_sample.stop, finger)
        stamp = time.time_ns()
        struct.pack_into("<iI", self._sample, 4, *divmod(stamp, 10**9))
        self._joints.publish(bytes(self._sample))
        return stamp


def main() -> None:
    wanted = int(sys.argv[1])
    rclpy.init(args=[])
    arm = FastArm("joint_sender")
    marked: list[int] = []
    received = 0
    marking = False
    while len(marked) < wanted:
        arm.wait()
        marking = marking or bool(select.select([sys.stdin], [], [], 0)[0])
        received += marking * len(arm.take())
        arm.publish(MARKED_FINGER * marking)
        if marking:
            marked.append(time.monotonic_ns())

    gaps = sorted(later - earlier for earlier, later in pairwise(marked))
    counts = {
        "sent": len(marked),
        "commands": received,
        "rateHz": len(gaps) / sum(gaps) * 1e9,
        "gapP99Ms": gaps[len(gaps) * 99 // 100] / 1e6,
    }
    time.sleep(0.1)
    print(json.dumps(counts), flush=True)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
