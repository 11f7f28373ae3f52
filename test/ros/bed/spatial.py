"""Arrays and poses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Pose:
    position: Array
    rotation: Rotation

    def wxyz(self) -> dict[str, float]:
        return dict(zip("xyzw", self.rotation.as_quat().tolist(), strict=True))

    def within(self, frame: "Pose") -> "Pose":
        back = frame.rotation.inv()
        return Pose(back.apply(self.position - frame.position), back * self.rotation)


def shortened(vector: Array, length: float) -> Array:
    norm = float(np.linalg.norm(vector))
    return vector if norm <= length else vector * (length / norm)
