"""One LIBERO task, and what is true in it. Positions are in the robot's base frame."""

from itertools import product

import mujoco
import numpy as np

from bed.panda import FINGER_TRAVEL, Panda
from bed.spatial import Array

from .steps import Predicate, pair
from .suites import Task, open_environment, planned_effects

# What the published evaluations run before the policy's first step, since the initial states are unsettled.
SETTLING_STEPS = 10
STAY_OPEN = [0, 0, 0, 0, 0, 0, -1]
CORNERS = np.array(list(product((-1, 1), repeat=3)))
# A contact bears a thing if its normal is within 45 degrees of the vertical.
BEARING = 0.7


class LiberoWorld(Panda):
    # As soft as LIBERO's own controller, whose stiffness is 150, so that a policy presses no harder here.
    SERVO_RAD_PER_S = 150**0.5
    FEED_FORWARD = 1.0

    def __init__(self, task: Task) -> None:
        self.task = task
        self.env = open_environment(task)
        super().__init__(self.env.sim, "gripper0")
        self._problem = problem = self.env.env
        # The body of each thing that moves.
        self.things: dict[str, int] = {name: problem.obj_body_id[name] for name in problem.objects_dict}
        self.steps = pair(planned_effects(task), [tuple(each) for each in problem.parsed_problem["goal_state"]])
        self.table_height = float(problem.workspace_offset[2] - self.origin[2])
        self._owners = self.model.body_rootid[self.model.geom_bodyid]
        self._robot = self.model.body("robot0_base").id

    def reset(self, state: int) -> None:
        # LIBERO draws where the furniture stands from this generator, and its initial states leave that out.
        np.random.seed(state)
        self.set_fingers_solid(solid=True)
        self.env.reset()
        self.env.robots[0].gripper.current_action = np.zeros(1)
        self.env.set_init_state(self.task.states[state])
        for _ in range(SETTLING_STEPS):
            self.env.step(STAY_OPEN)
        self.data.qvel[:9] = 0
        self.finger_goal = FINGER_TRAVEL
        mujoco.mj_forward(self.model, self.data)

    def update_looks(self) -> None:
        """LIBERO lights the stove after each of its own steps."""
        self.env._post_process()

    def succeeded(self) -> bool:
        return bool(self.env.check_success())

    def truths(self, predicates: list[Predicate]) -> list[bool]:
        """A thing is held if both fingers touch it and nothing else bears it, and placed only once they let go."""
        gripped = self._gripped()

        def holds(predicate: Predicate) -> bool:
            body = self.things.get(predicate[1])
            if predicate[0] == "held":
                return body in gripped and not self._is_borne(body)
            return body not in gripped and bool(self._problem._eval_predicate(predicate))

        return [holds(predicate) for predicate in predicates]

    def geoms_of(self, thing: str) -> list[int]:
        return list(np.flatnonzero(self._owners == self.things[thing]))

    def outline(self, thing: str) -> Array:
        """The corners of the boxes that it collides by."""
        model, data = self.model, self.data
        solid = [geom for geom in self.geoms_of(thing) if model.geom_contype[geom]]
        turns = data.geom_xmat[solid].reshape(-1, 3, 3)
        corners = np.einsum("gij,gcj->gci", turns, CORNERS * model.geom_size[solid, None]) + data.geom_xpos[solid, None]
        return np.array(corners.reshape(-1, 3) - self.origin)

    def region(self, name: str) -> tuple[Array, Array]:
        """The low and the high corner of a thing, or of one of LIBERO's regions."""
        if name in self.things:
            return self.outline(name).min(axis=0), self.outline(name).max(axis=0)
        site = self.data.site(name)
        half = np.abs(site.xmat.reshape(3, 3) @ self.model.site(name).size)
        return site.xpos - self.origin - half, site.xpos - self.origin + half

    def touches_others(self, thing: str) -> bool:
        """Other than what it stands on."""
        owners = self._owners[self._contacts()]
        sideways = np.abs(self.data.contact.frame[:, 2]) < BEARING
        own = (owners == self.things[thing]).any(axis=1)
        return bool((own & (sideways | (owners == self._robot).any(axis=1))).any())

    def _contacts(self) -> Array:
        return np.stack([self.data.contact.geom1, self.data.contact.geom2], axis=1)

    def _gripped(self) -> set[int]:
        pairs = self._contacts().tolist()
        left, right = (
            {self._owners[b if a in finger else a] for a, b in pairs if a in finger or b in finger}
            for finger in self.finger_geoms
        )
        return left & right

    def _is_borne(self, body: int | None) -> bool:
        owners = self._owners[self._contacts()]
        others = (owners == body).any(axis=1) & (owners != self._robot).all(axis=1)
        return bool((np.abs(self.data.contact.frame[others, 2]) > BEARING).any())
