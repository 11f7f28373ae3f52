"""A scripted stand-in for a policy. It reads poses from the simulator, and never checks that a grasp worked.

It only takes things from above and lets them go over their targets. It passes over drawers, pushes and switches.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from bed.policy import Phase
from bed.spatial import Array, Pose

from .grasp import grasp_of
from .world import LiberoWorld

ROWS = 10
# What 1.0 means in a row's shift and in its turn, as scripted.yaml has it.
UNITS = np.array([[0.012], [0.065]])
# The share of the way that a row covers, near the goal.
GAIN = 0.6
TOLERANCE = {Phase.APPROACH: 0.02, Phase.DESCEND: 0.008, Phase.LIFT: 0.025, Phase.CARRY: 0.02}
OPEN_METRES, EMPTY_METRES = 0.074, 0.004
OVER_METRES = 0.03
# The palm is wider than a basket, so the fingertips go no further than this below a rim.
BELOW_RIM_METRES = 0.01
RETREAT_METRES = 0.12


class ScriptedPolicy:
    """One for each connection: a new connection starts with no memory."""

    def __init__(self, world: LiberoWorld) -> None:
        self._world = world
        self._moves = [place for grasp, place in pairwise(world.steps) if grasp.kind == "held"]
        self._index = 0
        self._phase: Phase | None = None
        self._last_opening = np.inf

    def __call__(self, observation: dict[str, Any]) -> Array:
        prompt, state = observation["prompt"], observation["observation/state"].astype(np.float64)
        tool = Pose(state[:3] - self._world.origin, Rotation.from_rotvec(state[3:6]))
        opening = float(state[6] - state[7])
        whole = prompt == self._world.task.instruction
        named = [index for index, move in enumerate(self._moves) if move.names[0] in prompt]
        if not named:
            return rows_towards(tool, tool, closed=False)
        if not whole and named[0] != self._index:
            self._index, self._phase = named[0], None
        last = Phase.LIFT if prompt.startswith("pick up") and not whole else Phase.RETREAT
        phase = min(self._begin(tool, opening) if self._phase is None else self._phase, last)
        if phase <= Phase.DESCEND:
            self._aim(grasp_of(self._world, self._moves[self._index].predicate[1]))
        if self._finished(phase, tool, opening):
            if phase < last:
                phase = Phase(phase + 1)
            elif whole and self._index + 1 < len(self._moves):
                self._index, phase = self._index + 1, Phase.APPROACH
                self._aim(grasp_of(self._world, self._moves[self._index].predicate[1]))
        self._phase, self._last_opening = phase, opening
        return rows_towards(tool, self._goal(phase, tool), closed=Phase.CLOSE <= phase < Phase.RELEASE)

    def _begin(self, tool: Pose, opening: float) -> Phase:
        self._aim(tool)
        low, high = self._world.region(self._moves[self._index].predicate[1])
        at_thing = (low < tool.position).all() and (tool.position < high).all()
        return Phase.LIFT if at_thing and EMPTY_METRES < opening < OPEN_METRES else Phase.APPROACH

    def _aim(self, grasp: Pose) -> None:
        world = self._world
        relation, thing, target = self._moves[self._index].predicate
        hang = grasp.position[2] - world.region(thing)[0][2]
        low, high = world.region(target)
        inside = max(low[2] + hang + OVER_METRES, high[2] - BELOW_RIM_METRES)
        height = inside if relation == "in" else high[2] + hang + OVER_METRES / 2
        others = [world.region(other)[1][2] for other in world.things if other != thing]
        self._grasp = grasp
        self._drop = Pose(np.array([*(low + high)[:2] / 2, height]), grasp.rotation)
        self._hover = max(high[2], *others) + OVER_METRES
        self._carry = self._hover + hang

    def _goal(self, phase: Phase, tool: Pose) -> Pose:
        place = self._grasp if phase <= Phase.LIFT else self._drop
        if phase in (Phase.DESCEND, Phase.CLOSE, Phase.LOWER, Phase.RELEASE):
            return place
        heights = {
            Phase.APPROACH: max(self._hover, place.position[2] + 2 * OVER_METRES),
            Phase.RETREAT: place.position[2] + RETREAT_METRES,
        }
        height = heights.get(phase, self._carry)
        rise_first = phase == Phase.APPROACH and tool.position[2] < height - OVER_METRES
        return Pose(np.array([*(tool if rise_first else place).position[:2], height]), place.rotation)

    def _finished(self, phase: Phase, tool: Pose, opening: float) -> bool:
        if phase == Phase.CLOSE:
            return opening < OPEN_METRES and abs(opening - self._last_opening) < 0.003
        if phase == Phase.RELEASE:
            return opening > OPEN_METRES
        goal = self._goal(phase, tool)
        return bool(
            np.linalg.norm(goal.position - tool.position) < TOLERANCE.get(phase, OVER_METRES)
            and (goal.rotation * tool.rotation.inv()).magnitude() < (0.2 if phase == Phase.APPROACH else 0.08)
            and (phase != Phase.APPROACH or opening > OPEN_METRES)
        )


def rows_towards(tool: Pose, goal: Pose, *, closed: bool) -> Array:
    """In a straight line, and with no value over 1, as LIBERO takes them."""
    left = np.array([goal.position - tool.position, (goal.rotation * tool.rotation.inv()).as_rotvec()]) / UNITS
    rows = []
    for _ in range(ROWS):
        step = GAIN * left / np.maximum(1, GAIN * np.abs(left).max(axis=1, keepdims=True))
        left = left - step
        rows.append([*step.ravel(), 1 if closed else -1])
    return np.array(rows)
