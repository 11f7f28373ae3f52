"""The robot in step with Pawl: each tick waits for Pawl's receipt, so the computer's load costs no simulated time."""

import time
from collections.abc import Callable

import numpy as np
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory

from bed.controllers import seconds
from bed.robot import BASE_FRAME, TICK_SECONDS, Robot

from .cameras import LiberoCameras
from .world import LiberoWorld

WAIT_SECONDS = 0.1
# While Pawl starts, nothing moves, and fewer samples serve.
IDLE_TICK_SECONDS = 0.03


class LockstepRobot(Robot):
    def __init__(
        self, world: LiberoWorld, cameras: LiberoCameras, rng: np.random.Generator, ticks_per_frame: int
    ) -> None:
        super().__init__(world, cameras, rng)
        self._ticks_per_frame = ticks_per_frame
        self._receipt: float | None = None
        # When the first command came. Until then the world stands at its initial state.
        self.started_at: float | None = None
        # Subscriptions are served in the order of their making, so a receipt is seen after its command.
        self.node.create_subscription(Clock, "/clock_receipts", self._on_receipt, 10)

    def tick_with(self, listening: Callable[[], bool]) -> None:
        if self.started_at is not None:
            self._advance()
        stamp = self._next_stamp()
        if self._ticks % self._ticks_per_frame == 0:
            for name in self._views:
                self._publish_view(name, Header(stamp=stamp, frame_id=f"{name}_optical"))
        self._publish_body(Header(stamp=stamp, frame_id=BASE_FRAME))
        due = time.monotonic() + IDLE_TICK_SECONDS
        while self._receipt is None and (left := due - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)
        while self._receipt is not None and self._receipt < self.now - TICK_SECONDS / 2 and listening():
            self._executor.spin_once(timeout_sec=WAIT_SECONDS)

    def coast(self) -> None:
        """A tick that nobody hears."""
        self._advance()
        self._ticks += 1

    def _on_receipt(self, message: Clock) -> None:
        self._receipt = seconds(message.clock)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        self.started_at = self.started_at or self.now
        super()._on_trajectory(message)

    def _on_gripper(self, message: Float64MultiArray) -> None:
        self.started_at = self.started_at or self.now
        super()._on_gripper(message)
