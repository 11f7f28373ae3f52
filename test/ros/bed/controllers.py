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

# From what a parabola leaves of the end's position, velocity and acceleration to the three highest coefficients.
QUINTIC = np.array([[10, -4, 0.5], [-15, 7, -1], [6, -3, 0.5]])


class RejectedError(Exception):
    """A real controller would only log this and carry on; here it fails the run."""


def seconds(stamp: Time | Duration) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


class TrajectoryController:
    """ros2_control's joint trajectory controller, with `interpolate_from_desired_state`. Times are the robot's."""

    def __init__(self, names: Sequence[str], rest: Array) -> None:
        self._names = list(names)
        self._times = [0.0]
        # Each has a row of positions, of velocities and of accelerations.
        self._points = [np.array([rest, np.zeros(len(rest)), np.zeros(len(rest))])]

    def accept(self, message: JointTrajectory, now: float) -> None:
        if sorted(message.joint_names) != sorted(self._names):
            raise RejectedError(f"the joints {list(message.joint_names)} are not the controller's")
        if not message.points:
            raise RejectedError("the trajectory is empty")
        count = len(self._names)
        rows = [(point.positions, point.velocities, point.accelerations) for point in message.points]
        if any(len(part) != count for row in rows for part in row):
            raise RejectedError("a point lacks positions, velocities or accelerations")
        offsets = [seconds(point.time_from_start) for point in message.points]
        if any(later <= earlier for earlier, later in pairwise(offsets)):
            raise RejectedError("the times do not strictly increase")
        values = np.array(rows)[:, :, [message.joint_names.index(name) for name in self._names]]
        if not np.isfinite(values).all():
            raise RejectedError("a value is not finite")
        if np.abs(values[-1, 1]).max() > np.finfo(np.float32).eps:
            raise RejectedError("the last point is not at rest")
        start = seconds(message.header.stamp) or now
        times = [start + offset for offset in offsets]
        if times[-1] < now:
            return
        # The old state leads in to the first point only. Once that is past, the controller jumps to the new curve.
        if now < times[0]:
            self._times, self._points = [now, *times], [self.desired(now), *values]
        else:
            self._times, self._points = times, list(values)

    def desired(self, now: float) -> Array:
        """Positions, velocities and accelerations on the quintic through the neighbouring points."""
        index = bisect_right(self._times, now)
        if index >= len(self._times):
            return self._points[-1]
        (p0, v0, a0), (p1, v1, a1) = self._points[index - 1 : index + 1]
        span = self._times[index] - self._times[index - 1]
        head = np.array([p0, v0 * span, a0 * span**2 / 2])
        left = np.array([p1 - head.sum(axis=0), (v1 - v0 - a0 * span) * span, (a1 - a0) * span**2])
        terms = np.concatenate([head, QUINTIC @ left])
        powers = ((now - self._times[index - 1]) / span) ** np.arange(6)
        slope = np.arange(1, 6) * powers[:5]
        bend = np.array([2, 6, 12, 20]) * powers[:4]
        return np.array([powers @ terms, slope @ terms[1:] / span, bend @ terms[2:] / span**2])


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
