"""The cell file's joint limits, checked on the positions that the trajectory controller hands to the servo."""

from collections import deque

import numpy as np

from .spatial import Array

RAD_PER_S = 2.0
RAD_PER_S2 = 7.5
TOLERANCE = 1.05
# Each trajectory brakes after one and a half ticks, so a later successor finds the controller off its curve.
ON_TIME_SECONDS = 0.015
# A hold changes the curve from its own stamp on, so it must not miss its tick at all.
MISSED_TICK_SECONDS = 0.005
# After a longer gap the arm is at rest, and starting from there has no excuse.
IDLE_SECONDS = 0.5
AFTERMATH_SECONDS = 0.1


class LimitWatch:
    """Counts physics steps over a limit. Those just after a late command measure the machine's load, not Pawl."""

    def __init__(self, step_seconds: float) -> None:
        self._step = step_seconds
        self._recent: deque[Array] = deque(maxlen=3)
        self._last_stamp = 0.0
        self._late_until = 0.0
        self.over = 0
        self.over_when_late = 0

    def command(self, stamp: float, now: float) -> None:
        overdue = ON_TIME_SECONDS < now - self._last_stamp < IDLE_SECONDS
        if stamp and (overdue or now - stamp > MISSED_TICK_SECONDS):
            self._late_until = now + AFTERMATH_SECONDS
        self._last_stamp = stamp

    def step(self, position: Array, now: float) -> None:
        self._recent.append(position)
        velocities = np.diff(self._recent, axis=0) / self._step
        accelerations = np.diff(velocities, axis=0) / self._step
        share = max(np.abs(velocities).max(initial=0) / RAD_PER_S, np.abs(accelerations).max(initial=0) / RAD_PER_S2)
        if share <= TOLERANCE:
            return
        if now < self._late_until:
            self.over_when_late += 1
        else:
            self.over += 1
