"""Where the scripted stand-in takes a thing: from above, by the simulator's own outlines."""

import numpy as np
from scipy.spatial.transform import Rotation

from bed.spatial import Array, Pose

from .world import LiberoWorld

# LIBERO's hand, pointing down with its fingers along the base's y.
HAND_DOWN = Rotation.from_euler("x", np.pi)
YAWS = np.radians(np.arange(-90, 91, 5))
WIDEST_METRES = 0.07
DEPTH_METRES = 0.029
LOWEST_METRES = 0.011
# In the hand's frame, half of each side and the height above the fingertips: the open fingers, and the palm.
HAND_PARTS = ((0.015, 0.06, -0.01), (0.04, 0.11, 0.025))


def grasp_of(world: LiberoWorld, thing: str) -> Pose:
    """Across its narrowest side, with little turning, and clear of its neighbours if it can be."""
    outline = world.outline(thing)
    low, high = outline.min(axis=0), outline.max(axis=0)
    point = np.array([*(low + high)[:2] / 2, max(high[2] - DEPTH_METRES, low[2] + LOWEST_METRES)])
    boxes = outline.reshape(-1, 8, 3)
    within_reach = boxes[boxes[:, :, 2].max(axis=1) > point[2] - LOWEST_METRES].reshape(-1, 3)
    others = np.concatenate([world.outline(other) for other in world.things if other != thing]) - point

    def cost(yaw: float) -> float:
        turn = Rotation.from_euler("z", -yaw)
        width = float(np.ptp(turn.apply(within_reach)[:, 1]))
        around: Array = turn.apply(others)
        blocked = any(
            ((np.abs(around[:, :2]) < (x, y)).all(axis=1) & (around[:, 2] > z)).any() for x, y, z in HAND_PARTS
        )
        return width + 0.012 * abs(yaw) + 0.05 * blocked + (width > WIDEST_METRES)

    return Pose(point, Rotation.from_euler("z", min(YAWS, key=cost)) * HAND_DOWN)
