"""LIBERO's own two cameras, upright and without noise. A picture is drawn only if something has moved."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from bed.cameras import HIDDEN, Cameras, Picture, millimetres

from .world import LiberoWorld

# Of any joint, in radians or metres: far less than a pixel.
MOVED = 2e-5
PORTRAIT_DEGREES = 180, -40


class LiberoCameras(Cameras):
    def __init__(self, world: LiberoWorld, *, light: bool) -> None:
        """`light` leaves out multisampling, shadows and reflections, which a software renderer is slow at."""
        self._libero, self._light = world, light
        super().__init__(world)
        for flag in (mujoco.mjtRndFlag.mjRND_REFLECTION, mujoco.mjtRndFlag.mjRND_SHADOW):
            self._scene.flags[flag] = not light
        # LIBERO shows a lit stove by a site.
        self._options.sitegroup[:] = mujoco.MjvOption().sitegroup
        self._drawn: dict[str, tuple[NDArray[np.float64], Picture]] = {}

    def forget(self) -> None:
        self._drawn.clear()

    def take(self, name: str, rng: np.random.Generator) -> Picture:
        state = self._world.data.qpos
        if name not in self._drawn or np.abs(state - self._drawn[name][0]).max() > MOVED:
            self._libero.update_looks()
            colour, metres = self._render(self._fixed(name))
            self._drawn[name] = state.copy(), Picture(colour, millimetres(metres))
        return self._drawn[name][1]

    def portrait(self, thing: str) -> NDArray[np.uint8]:
        """RGBA: the thing alone, from near by and from the scene camera's side, cut out of its surroundings."""
        world = self._libero
        low, high = world.region(thing)
        camera = mujoco.MjvCamera()
        camera.lookat[:] = world.origin + (low + high) / 2
        camera.distance = 1.5 * np.linalg.norm(high - low)
        camera.azimuth, camera.elevation = PORTRAIT_DEGREES
        groups, own = world.model.geom_group.copy(), world.geoms_of(thing)
        world.model.geom_group[:] = HIDDEN
        world.model.geom_group[own] = groups[own]
        sites = self._options.sitegroup.copy()
        self._options.sitegroup[:] = 0
        colour, metres = self._render(camera)
        world.model.geom_group[:], self._options.sitegroup[:] = groups, sites
        mask = metres < 2 * camera.distance
        rows, columns = np.nonzero(mask)
        picture = np.dstack([colour, 255 * mask]).astype(np.uint8)
        return picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    def _prepare_model(self) -> None:
        if self._light:
            self._world.model.vis.quality.offsamples = 0
