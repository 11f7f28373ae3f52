"""Stand-ins for each arm controller that Pawl drives. They keep the real ones' documented rules, with no physics.

Where a real one would only log a message and drop it, these raise `RejectedError`.
"""

from collections import deque
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from moveit_msgs.msg import ServoStatus
from moveit_msgs.srv import ServoCommandType
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64MultiArray, Int8
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from bed.controllers import PoseController, RejectedError, TrajectoryController, seconds
from bed.limits import RAD_PER_S2, TOLERANCE
from bed.spatial import Array, Pose, shortened

from .kinematics import JOINTS, Kinematics

TICK_SECONDS = 0.01
STILL_RAD_PER_S = 0.01
FLANGE = "link7"


@dataclass(frozen=True)
class Braking:
    """How a controller comes to rest once it has been told to: after a delay, at a steady rate, and then fading."""

    delay: float = 0.0
    rad_per_s2: float = float("inf")
    time_constant: float = 0.0

    def seconds(self, speed: float) -> float:
        return self.delay + speed / self.rad_per_s2 + self.time_constant * log(max(speed / STILL_RAD_PER_S, 1))


class Controller:
    message: Any
    topic: str
    braking: Braking
    # Only for a controller that drives the finger too.
    finger: float | None = None

    def __init__(self, node: Node, joints: Array, /, **parameters: object) -> None:
        self.node = node
        self.kinematics = Kinematics()
        node.declare_parameters("", list(parameters.items()))
        self.activate(joints)

    def activate(self, joints: Array) -> None:
        """Forgets every command, and holds the arm there."""
        raise NotImplementedError

    def accept(self, message: object, now: float) -> None:
        raise NotImplementedError

    def update(self, joints: Array, now: float) -> Array:
        """Where the arm is at `now`, a tick after it was at `joints`."""
        raise NotImplementedError


def finite(values: object) -> Array:
    array = np.array(values, dtype=float)
    if not np.isfinite(array).all():
        raise RejectedError("a value is not finite")
    return array


def pose_of(message: PoseStamped) -> Pose:
    p, q = message.pose.position, message.pose.orientation
    turn = finite([q.x, q.y, q.z, q.w])
    if abs(np.linalg.norm(turn) - 1) > 1e-6:
        raise RejectedError("the quaternion is not a unit")
    return Pose(finite([p.x, p.y, p.z]), Rotation.from_quat(turn))


def error_between(here: Pose, there: Pose) -> Array:
    return np.concatenate([there.position - here.position, (there.rotation * here.rotation.inv()).as_rotvec()])


def rates_for(twist: Array, jacobian: Array) -> Array:
    return jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + 1e-6 * np.eye(6), twist)


class JointTrajectoryController(Controller):
    message, topic = JointTrajectory, "~/joint_trajectory"
    # The two ramps of Pawl's own braking tail.
    braking = Braking(delay=0.03, rad_per_s2=RAD_PER_S2)

    def __init__(self, node: Node, joints: Array) -> None:
        super().__init__(node, joints, joints=JOINTS, interpolate_from_desired_state=True)

    def activate(self, joints: Array) -> None:
        self._inner = TrajectoryController(JOINTS, joints)
        self._recent = deque([joints] * 3, maxlen=3)

    def accept(self, message: JointTrajectory, now: float) -> None:
        self._inner.accept(message, now)

    def update(self, joints: Array, now: float) -> Array:
        self._recent.append(self._inner.desired(now)[0])
        return self._recent[-1]

    def jolted(self) -> bool:
        """As a Franka would stop for."""
        return bool(np.abs(np.diff(self._recent, 2, axis=0)).max() / TICK_SECONDS**2 > TOLERANCE * RAD_PER_S2)


class ForwardPositionController(Controller):
    """Its joints are out of the URDF's order, and the finger is one of them."""

    message, topic = Float64MultiArray, "~/commands"
    braking = Braking(time_constant=0.02)
    ORDER = (*JOINTS[3:], "finger", *reversed(JOINTS[:3]))

    def __init__(self, node: Node, joints: Array) -> None:
        super().__init__(node, joints, joints=list(self.ORDER), interface_name="position")

    def activate(self, joints: Array) -> None:
        self._goal = joints

    def accept(self, message: Float64MultiArray, now: float) -> None:
        if len(message.data) != len(self.ORDER):
            raise RejectedError(f"{len(message.data)} values would deactivate a controller of {len(self.ORDER)} joints")
        named = dict(zip(self.ORDER, finite(message.data), strict=True))
        self._goal, self.finger = np.array([named[name] for name in JOINTS]), named["finger"]

    def update(self, joints: Array, now: float) -> Array:
        return np.array(self._goal + (joints - self._goal) * np.exp(-TICK_SECONDS / self.braking.time_constant))


class FziController(Controller):
    """It moves the flange, not Pawl's tool."""

    message, topic = PoseStamped, "~/target_frame"
    braking = Braking(rad_per_s2=PoseController.RAD_PER_S2, time_constant=1 / PoseController.GAIN_PER_S)

    def __init__(self, node: Node, joints: Array) -> None:
        super().__init__(node, joints, robot_base_link="base", end_effector_link=FLANGE)

    def activate(self, joints: Array) -> None:
        self._inner = PoseController("base")

    def accept(self, message: PoseStamped, now: float) -> None:
        self._inner.accept(message)

    def update(self, joints: Array, now: float) -> Array:
        return joints + TICK_SECONDS * self._inner.velocity(*self.kinematics.at(joints, FLANGE), TICK_SECONDS)


class CrispController(Controller):
    """A critically damped spring to the last target, whatever its `frame_id`."""

    message, topic = PoseStamped, "target_pose"
    RAD_PER_S = 20.0
    # A critically damped spring fades by (1 + wt) exp(-wt).
    braking = Braking(delay=2 / RAD_PER_S, time_constant=1 / RAD_PER_S)

    def __init__(self, node: Node, joints: Array) -> None:
        super().__init__(node, joints, end_effector_frame="tool", stop_commands=False)

    def activate(self, joints: Array) -> None:
        self._target, self._twist = self.kinematics.at(joints, "tool")[0], np.zeros(6)

    def accept(self, message: PoseStamped, now: float) -> None:
        if self.node.count_publishers(self.topic) > 1:
            raise RejectedError("the topic has a second publisher")
        self._target = pose_of(message)

    def update(self, joints: Array, now: float) -> Array:
        tool, jacobian = self.kinematics.at(joints, "tool")
        pull = self.RAD_PER_S**2 * error_between(tool, self._target) - 2 * self.RAD_PER_S * self._twist
        self._twist = self._twist + TICK_SECONDS * pull
        return joints + TICK_SECONDS * rates_for(self._twist, jacobian)


class Servo(Controller):
    """Jazzy's, with the two times that Pawl asks for. It steps on from its own last command, which acts late."""

    message, topic = TwistStamped, "~/delta_twist_cmds"
    MODE = 1
    TIMEOUT, LATENCY = 0.05, 0.05
    LINEAR, ROTATIONAL = 0.4, 0.8
    SLOWING, HALTING = 4, 5
    # It has no smoothing, so it stops at once. Its latency is no braking.
    braking = Braking()

    def __init__(self, node: Node, joints: Array) -> None:
        parameters = {
            "incoming_command_timeout": self.TIMEOUT,
            "move_group_name": "arm",
            "command_in_type": "unitless",
            "scale.linear": self.LINEAR,
            "scale.rotational": self.ROTATIONAL,
            "command_out_type": "trajectory_msgs/JointTrajectory",
            "publish_joint_positions": True,
            **({"max_expected_latency": self.LATENCY} if self.LATENCY else {}),
        }
        super().__init__(node, joints, **{f"moveit_servo.{name}": value for name, value in parameters.items()})
        chain = f'<chain base_link="base" tip_link="{FLANGE}"/>'
        node.declare_parameter("robot_description_semantic", f'<robot><group name="arm">{chain}</group></robot>')
        self.code = 0
        self._mode = 0
        self._serve()

    def activate(self, joints: Array) -> None:
        self._window = deque([joints] * (1 + round(self.LATENCY / TICK_SECONDS)))
        self._latest: Any = None

    def accept(self, message: TwistStamped, now: float) -> None:
        if self._mode != self.MODE:
            raise RejectedError("the command type has not been set")
        if message.header.frame_id != "base":
            raise RejectedError(f"the frame {message.header.frame_id!r} is unknown")
        age = now - seconds(message.header.stamp)
        # A tick's own commands are taken before the next.
        if not -TICK_SECONDS - 1e-6 <= age < self.TIMEOUT:
            raise RejectedError(f"a command that is {age} s old is stale, or would put off the timeout")
        self._latest = message

    def update(self, joints: Array, now: float) -> Array:
        last = self._window[-1]
        fresh = self._latest is not None and now - seconds(self._latest.header.stamp) < self.TIMEOUT - 1e-6
        if fresh and self.code != self.HALTING:
            flange, jacobian = self.kinematics.at(last, FLANGE)
            last = last + TICK_SECONDS * rates_for(self._twist(flange), jacobian)
        self._window.append(last)
        self._window.popleft()
        self._report()
        return self._window[0]

    def _twist(self, flange: Pose) -> Array:
        v, w = self._latest.twist.linear, self._latest.twist.angular
        twist = finite([v.x, v.y, v.z, w.x, w.y, w.z])
        if np.abs(twist).max() > 1:
            raise RejectedError("a unitless twist is over 1")
        return np.array(twist * np.repeat([self.LINEAR, self.ROTATIONAL], 3))

    def _serve(self) -> None:
        def switch(request: ServoCommandType.Request, response: ServoCommandType.Response) -> object:
            self._mode, response.success = request.command_type, True
            return response

        self.node.create_service(ServoCommandType, "~/switch_command_type", switch)
        self._status = self.node.create_publisher(ServoStatus, "~/status", 1)

    def _report(self) -> None:
        self._status.publish(ServoStatus(code=self.code))


class PoseServo(Servo):
    message, topic = PoseStamped, "~/pose_target_cmds"
    MODE = 2

    def _twist(self, flange: Pose) -> Array:
        twist = error_between(flange, pose_of(self._latest)) / TICK_SECONDS
        return np.concatenate([shortened(twist[:3], self.LINEAR), shortened(twist[3:], self.ROTATIONAL)])


class HumbleServo(Servo):
    """It must be started, acts at once, and numbers its statuses differently."""

    TIMEOUT, LATENCY = 0.1, 0.0
    SLOWING, HALTING = 3, 4

    def _serve(self) -> None:
        def start(_request: Trigger.Request, response: Trigger.Response) -> object:
            self._mode, response.success = self.MODE, True
            return response

        self.node.create_service(Trigger, "~/start_servo", start)
        self._status = self.node.create_publisher(Int8, "~/status", 1)

    def _report(self) -> None:
        self._status.publish(Int8(data=self.code))
