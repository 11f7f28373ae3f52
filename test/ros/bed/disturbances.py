"""One seeded mishap an episode. Neither Pawl nor the policy is told."""

import numpy as np

from .panda import FINGER_TRAVEL
from .spatial import Pose
from .world import START_RANGE, World

FALL_SECONDS = 0.2


class Disturbance:
    """Leaves the episode alone."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self._world = world
        self._rng = rng
        self.happened_at: float | None = None

    def can_as_seen(self) -> Pose:
        return self._world.can()

    def tick(self, now: float) -> None:
        pass


class Miss(Disturbance):
    """The policy sees the can a few centimetres from where it is, until the fingers have closed on air."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        super().__init__(world, rng)
        side = np.sign(START_RANGE[:, 0].mean() - world.can().position[0])
        self._error = np.array([side * rng.uniform(0.045, 0.06), rng.uniform(-0.01, 0.01), 0])

    def can_as_seen(self) -> Pose:
        can = self._world.can()
        return Pose(can.position + self._error, can.rotation) if self.happened_at is None else can

    def tick(self, now: float) -> None:
        if self.happened_at is None and self._world.finger() < FINGER_TRAVEL / 8:
            self.happened_at = now


class Slip(Disturbance):
    """The can falls from the fingers during the lift, the hover or the first centimetres of the carry.

    Its contacts with them are switched off until it is clear. Taking away their friction instead shoots it sideways.
    """

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        super().__init__(world, rng)
        self._start = world.can().position
        self._delay = rng.uniform(0.1, 2.0)
        self._lifted_at: float | None = None

    def tick(self, now: float) -> None:
        world = self._world
        if self.happened_at is not None:
            world.set_fingers_solid(solid=now > self.happened_at + FALL_SECONDS)
            return
        moved = world.can().position - self._start
        if self._lifted_at is None and moved[2] > 0.05:
            self._lifted_at = now
        if self._lifted_at is not None and (now > self._lifted_at + self._delay or np.hypot(*moved[:2]) > 0.02):
            self.happened_at = now
            world.data.joint("Can_joint0").qvel[:2] = self._rng.uniform(-0.1, 0.1, 2)


DISTURBANCES: dict[str, type[Disturbance]] = {"none": Disturbance, "miss": Miss, "slip": Slip}
