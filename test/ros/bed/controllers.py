"""Arm controllers that keep the documented rules of the ones they stand for."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import PoseStamped
from scipy.spatial.transform import Rotation
from trajectory_msgs.msg import JointTrajectory

from .spatial import Array, Pose, shortened


class RejectedError(Exception):
    """A real controller would only log this and carry on; here it fails the run."""


def seconds(stamp: Time | Duration) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


class TrajectoryController:
    """ros2_control's joint trajectory controller, with `interpolate_from_desired_state`."""

    def __init__(self, names: Sequence[str], rest: Array) -> None:
        self._names = list(names)
        self._times = [0.0]
        self._points = [(rest, np.zeros(len(rest)))]

    def accept(self, message: JointTrajectory, now: float) -> None:
        if sorted(message.joint_names) != sorted(self._names):
            raise RejectedError(f"the joints {list(message.joint_names)} are not the controller's")
        if not message.points:
            raise RejectedError("the trajectory is empty")
        count = len(self._names)
        if any(len(point.positions) != count or len(point.velocities) != count for point in message.points):
            raise RejectedError("a point lacks positions or velocities")
        start = seconds(message.header.stamp) or now
        times = [start + seconds(point.time_from_start) for point in message.points]
        if any(later <= earlier for earlier, later in pairwise(times)):
            raise RejectedError("the times do not strictly increase")
        order = [message.joint_names.index(name) for name in self._names]
        values = np.array([(point.positions, point.velocities) for point in message.points])[:, :, order]
        if not np.isfinite(values).all():
            raise RejectedError("a value is not finite")
        if np.abs(values[-1, 1]).max() > np.finfo(np.float32).eps:
            raise RejectedError("the last point is not at rest")
        if times[-1] < now:
            return
        first = min(bisect_right(times, now), len(times) - 1)
        self._points = [self.desired(now), *((row[0], row[1]) for row in values[first:])]
        self._times = [now, *times[first:]]

    def desired(self, now: float) -> tuple[Array, Array]:
        """Position and velocity on the cubic through the neighbouring points."""
        index = bisect_right(self._times, now)
        if index >= len(self._times):
            return self._points[-1]
        (p0, v0), (p1, v1) = self._points[index - 1 : index + 1]
        span, t = self._times[index] - self._times[index - 1], now - self._times[index - 1]
        mean = (p1 - p0) / span
        second, third = (3 * mean - 2 * v0 - v1) / span, (v0 + v1 - 2 * mean) / span**2
        return p0 + t * (v0 + t * (second + t * third)), v0 + t * (2 * second + 3 * t * third)


class PoseController:
    """Like the Cartesian motion controller: it chooses the joints and runs on to the last target."""

    GAIN_PER_S = 15.0
    TOP_SPEED = 0.8
    DAMPING = 1e-3
    # The servo's torque runs out a little above this.
    RAD_PER_S2 = 8.0

    def __init__(self, frame: str) -> None:
        self._frame = frame
        self._velocity = np.zeros(7)
        self.target: Pose | None = None

    def accept(self, message: PoseStamped) -> None:
        if message.header.frame_id != self._frame:
            raise RejectedError(f"the frame {message.header.frame_id!r} is not {self._frame!r}")
        p, q = message.pose.position, message.pose.orientation
        if not np.isfinite([p.x, p.y, p.z, q.x, q.y, q.z, q.w]).all():
            raise RejectedError("a value is not finite")
        self.target = Pose(np.array([p.x, p.y, p.z]), Rotation.from_quat([q.x, q.y, q.z, q.w]))

    def velocity(self, tool: Pose, jacobian: Array, elapsed: float) -> Array:
        target = self.target or tool
        shift = shortened(self.GAIN_PER_S * (target.position - tool.position), self.TOP_SPEED)
        turn = shortened(self.GAIN_PER_S * (target.rotation * tool.rotation.inv()).as_rotvec(), 2.0)
        twist = np.linalg.solve(jacobian @ jacobian.T + self.DAMPING * np.eye(6), np.concatenate([shift, turn]))
        self._velocity = self._velocity + shortened(jacobian.T @ twist - self._velocity, self.RAD_PER_S2 * elapsed)
        return self._velocity
