"""One seeded mishap an episode. Each acts on the world alone, so it strikes any policy alike. Nobody is told."""

import mujoco
import numpy as np

from bed.disturbances import FALL_SECONDS
from bed.panda import FINGER_TRAVEL

from .world import LiberoWorld

# Fingers that close this near to the thing's outline are closing on it.
REACH_METRES = 0.015
# Half a finger's width, and some air.
CLEAR_METRES = 0.02


class Disturbance:
    """Leaves the episode alone."""

    def __init__(self, world: LiberoWorld, rng: np.random.Generator) -> None:
        self._world = world
        self._rng = rng
        # The first that the task picks up.
        self._thing = next((step.predicate[1] for step in world.steps if step.kind == "held"), None)
        self.happened_at: float | None = None

    def tick(self, now: float) -> None:
        pass


class Miss(Disturbance):
    """As the fingers begin to close on the thing, it is moved out from between them, to a side where there is room."""

    def tick(self, now: float) -> None:
        world, thing = self._world, self._thing
        if thing is None or self.happened_at is not None or world.finger_goal > FINGER_TRAVEL / 2:
            return
        tool = world.pose(world.tool)
        low, high = world.region(thing)
        if (tool.position < low - REACH_METRES).any() or (tool.position > high + REACH_METRES).any():
            return
        # The fingers open along the tool's x.
        across = np.cross(tool.rotation.apply([1, 0, 0]), [0, 0, 1])
        position = world.data.joint(f"{thing}_joint0").qpos[:3]
        start, outline = position.copy(), world.outline(thing)
        for side in self._rng.permutation([-1, 1]):
            way = side * across / np.linalg.norm(across)
            position[:] = start + way * (CLEAR_METRES - ((outline - tool.position) @ way).min())
            mujoco.mj_forward(world.model, world.data)
            if not world.touches_others(thing):
                self.happened_at = now
                return
        position[:] = start
        mujoco.mj_forward(world.model, world.data)


class Slip(Disturbance):
    """The thing falls once it has been lifted by 5 to 9 cm, or carried as far. See the bed's own `Slip`."""

    def __init__(self, world: LiberoWorld, rng: np.random.Generator) -> None:
        super().__init__(world, rng)
        self._metres = rng.uniform(0.05, 0.09)
        self._start = world.data.xpos.copy()

    def tick(self, now: float) -> None:
        world, thing = self._world, self._thing
        if self.happened_at is not None:
            world.set_fingers_solid(solid=now > self.happened_at + FALL_SECONDS)
        elif thing is not None:
            body = world.things[thing]
            moved = np.linalg.norm(world.data.xpos[body] - self._start[body])
            if moved > self._metres and all(world.truths([("held", thing)])):
                self.happened_at = now
                world.data.joint(f"{thing}_joint0").qvel[:2] = self._rng.uniform(-0.1, 0.1, 2)


DISTURBANCES: dict[str, type[Disturbance]] = {"none": Disturbance, "miss": Miss, "slip": Slip}
