"""LIBERO's own two cameras, upright and without noise. A picture is drawn only if something has moved."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from bed.cameras import HIDDEN, MODEL_CAMERAS, Cameras, Picture, Render, millimetres
from bed.spatial import Array

from .world import LiberoWorld

# Of any joint, in radians or metres: far less than a pixel.
MOVED = 2e-5
# In metres, for a thing as the scene camera sees it.
STIRRED = 2e-4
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
        self._drawn: dict[str, tuple[Array, Picture]] = {}
        self.forget()

    def close(self) -> None:
        super().close()
        # It cannot be finalised as the interpreter exits.
        del self._gl

    def forget(self) -> None:
        self._drawn.clear()
        self._start = self._placement()
        self._still = np.ones(self._world.model.ngeom, bool)
        self._backdrop: Render | None = None

    def take(self, name: str, rng: np.random.Generator) -> Picture:
        state = self._world.data.qpos
        if name not in self._drawn or np.abs(state - self._drawn[name][0]).max() > MOVED:
            self._libero.update_looks()
            colour, metres = self._draw(name)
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
        colour, metres = self._render_only(camera, np.isin(np.arange(world.model.ngeom), world.geoms_of(thing)))
        mask = metres < 2 * camera.distance
        rows, columns = np.nonzero(mask)
        picture = np.dstack([colour, 255 * mask]).astype(np.uint8)
        return picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    def _draw(self, name: str) -> Render:
        """Triangles are the cost. With no shadows or reflections, those that change no pixel can be left out."""
        camera = self._fixed(name)
        if not self._light:
            return self._render(camera)
        if name == "wrist":
            return self._render_only(camera, self._in_view(name), sites=True)
        still = self._still & (np.abs(self._placement() - self._start).max(axis=1) < STIRRED)
        if self._backdrop is None or (still != self._still).any():
            self._still, self._backdrop = still, self._render_only(camera, still)
        (colour, metres), (back_colour, back_metres) = self._render_only(camera, ~still, sites=True), self._backdrop
        return np.where((metres < back_metres)[..., None], colour, back_colour), np.minimum(metres, back_metres)

    def _placement(self) -> Array:
        return np.hstack([self._world.data.geom_xpos, self._world.data.geom_xmat / 10])

    def _in_view(self, name: str) -> NDArray[np.bool_]:
        """By geom, whether its bounding sphere meets the camera's field."""
        model, data = self._world.model, self._world.data
        camera, half = data.camera(MODEL_CAMERAS[name]), np.radians(model.camera(MODEL_CAMERAS[name]).fovy[0]) / 2
        seen = (data.geom_xpos - camera.xpos) @ camera.xmat.reshape(3, 3)
        beyond = np.abs(seen[:, :2]).max(axis=1) * np.cos(half) + seen[:, 2] * np.sin(half)
        # A plane has no bound.
        return np.array((beyond < model.geom_rbound) | (model.geom_rbound == 0))

    def _render_only(self, camera: mujoco.MjvCamera, geoms: NDArray[np.bool_], *, sites: bool = False) -> Render:
        groups, site_groups = self._world.model.geom_group, self._options.sitegroup
        usual = groups.copy(), site_groups.copy()
        groups[~geoms] = HIDDEN
        site_groups[:] = site_groups * sites
        render = self._render(camera)
        groups[:], site_groups[:] = usual
        return render

    def _prepare_model(self) -> None:
        if self._light:
            self._world.model.vis.quality.offsamples = 0
