"""The stand-in arm, with what real drivers have been seen to do."""

import time
from collections.abc import Callable

import numpy as np
from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from bed.controllers import TrajectoryController
from bed.spatial import Array

from .stand_in import JOINTS, TICK_SECONDS, StandInArm

ZEROS_EVERY = 37


class TroubledArm(StandInArm):
    """Its joints come reordered from two publishers, with NaN effort, and all zero at first and then now and again.

    While it is `halted`, its controller's time stands still, as a UR's does, and it then goes on with what it had.
    """

    def __init__(self) -> None:
        super().__init__()
        self.clock_error_seconds = 0.0
        self.halted = False
        self.each_tick: list[Callable[[], object]] = []
        self._second = self.node.create_publisher(JointState, "/joint_states", 10)
        self._ticks = 0
        self._ticked_at = time.time()
        self._paused_seconds = 0.0

    def move_by_hand(self, shift: Array) -> None:
        start, self.halted = self.joints, True
        for share in np.linspace(0, 1, 40):
            self.joints = start + share * shift
            self._tick()

    def restart_controller(self) -> None:
        self._trajectory = TrajectoryController(JOINTS, self.joints)
        self._paused_seconds, self.halted = 0, False

    def _now(self) -> float:
        return time.time() + self.clock_error_seconds

    def _tick(self) -> None:
        due = time.monotonic() + TICK_SECONDS
        elapsed, self._ticked_at = time.time() - self._ticked_at, time.time()
        now = self._now()
        if self.halted:
            self._paused_seconds += elapsed
        else:
            self.joints = self._trajectory.desired(now - self._paused_seconds)[0]
        stamp = Time(sec=int(now), nanosec=int(now % 1 * 1e9))
        if self.publishes_clock:
            self._clock.publish(Clock(clock=stamp))
        self._publish_joints(stamp)
        for act in self.each_tick:
            act()
        while (left := due - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _publish_joints(self, stamp: Time) -> None:
        if self._state.get_subscription_count() == 0:
            return
        glitch = self._ticks % ZEROS_EVERY == 0
        self._ticks += 1
        values = dict(zip([*JOINTS, "finger"], [*self.joints, self.grips[-1] if self.grips else 0.0], strict=True))
        for publisher, part in ((self._state, JOINTS[:3]), (self._second, [*JOINTS[3:], "finger"])):
            names = part[:: 1 if self._ticks % 2 else -1]
            positions = [0.0 if glitch else values[name] for name in names]
            state = JointState(name=names, position=positions, effort=[np.nan] * len(names))
            state.header.stamp = stamp
            publisher.publish(state)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        now = self._now()
        if self._paused_seconds > 0:
            self._trajectory = TrajectoryController(JOINTS, self._trajectory.desired(now - self._paused_seconds)[0])
            self._paused_seconds = 0
        self._ticked_at = time.time()
        self._trajectory.accept(message, now)
        self.trajectories.append(message)
