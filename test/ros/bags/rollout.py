"""The bed's scripted policy drives robosuite's arm directly, with no Pawl and no ROS graph, into a bag."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from bed.cameras import MODEL_CAMERAS, Cameras
from bed.controllers import PoseController
from bed.disturbances import Disturbance, Miss, Slip
from bed.panda import FINGER, FINGER_TRAVEL, JOINTS
from bed.policy import STEP_SECONDS, ScriptedPolicy
from bed.robot import BASE_FRAME, GRIPPER_TOPIC, TICK_SECONDS, TICKS_PER_FRAME
from bed.spatial import Array, Pose
from bed.world import World

from .writer import BagWriter, Habits

TASK = "put the can in the bin"
# After `miss` the policy goes on with an empty hand; after `regrasp` it starts again once that hand has risen.
KINDS: dict[str, type[Disturbance]] = {
    "clean": Disturbance,
    "miss": Miss,
    "regrasp": Miss,
    "drop": Slip,
    "fast": Disturbance,
    "keep-out": Disturbance,
}
# Beside the place where the hand lets go, where the `keep-out` episode goes afterwards.
KEEP_OUT = np.array([[0.25, 0.36, 0.1], [0.37, 0.56, 0.22]])
HAND_SET_BACK = 0.07
ROWS_PER_CHUNK = 4
FAST_ROWS_PER_STEP = 4
MAX_SECONDS = 25
BLANK = np.zeros((224, 224, 3), np.uint8)


class GentleController(PoseController):
    GAIN_PER_S = 8.0
    RAD_PER_S2 = 6.0


@dataclass
class Truth:
    """By tick, with the first at time zero."""

    held: list[bool] = field(default_factory=list)
    placed: list[bool] = field(default_factory=list)
    # The centres of the tool, the hand, the wrist and the elbow.
    parts: list[Array] = field(default_factory=list)
    joints: list[Array] = field(default_factory=list)
    newtons: list[float] = field(default_factory=list)
    disturbed_at: float | None = None


class Rollout:
    def __init__(self, world: World, cameras: Cameras, kind: str, seed: int) -> None:
        layout, mishap, self._noise = np.random.default_rng(seed).spawn(3)
        world.reset(layout)
        self._world, self._cameras, self._kind = world, cameras, kind
        self._trouble = KINDS[kind](world, mishap)
        self._controller = GentleController(BASE_FRAME)
        self._target = world.pose(world.tool)
        self._servo_target = world.joints()
        self._truth = Truth()

    def record(self, folder: Path, habits: Habits) -> Truth:
        with closing(BagWriter(folder, habits, self._noise)) as bag:
            for name in MODEL_CAMERAS:
                bag.calibration(name, self._cameras.focal_pixels(name))
            self._play(bag)
            if self._kind == "keep-out":
                way = KEEP_OUT.mean(axis=0) - self._target.position
                for step in [way / 24] * 24 + [0 * way] * 6 + [-way / 24] * 24:
                    self._step(bag, np.array([*step, 0, 0, 0, -1]))
            for _ in range(8):
                self._step(bag, np.array([0, 0, 0, 0, 0, 0, -1]))
        self._truth.disturbed_at = self._trouble.happened_at
        return self._truth

    def _play(self, bag: BagWriter) -> None:
        world = self._world
        policy = ScriptedPolicy(self._trouble.can_as_seen, world.compartment())
        may_start_again = self._kind == "regrasp"
        has_closed = False
        while bag.now < MAX_SECONDS:
            target, finger = self._target, world.finger()
            state = np.array([*target.position, *target.rotation.as_rotvec(), finger, -finger])
            images = {"observation/image": BLANK, "observation/wrist_image": BLANK}
            rows = policy({**images, "observation/state": state, "prompt": TASK})
            closed, still = rows[0, 6] > 0, np.linalg.norm(rows[0, :3]) < 0.002
            has_closed = has_closed or closed
            if has_closed and not closed and still and target.position[2] > world.floor_height() + 0.15:
                return
            if may_start_again and closed and target.position[2] > world.floor_height() + 0.12:
                policy = ScriptedPolicy(self._trouble.can_as_seen, world.compartment())
                may_start_again = has_closed = False
                continue
            if self._kind == "fast" and closed and abs(rows[0, 1]) > 0.008:
                rows = np.array([[*some[:, :6].sum(axis=0), 1] for some in rows.reshape(-1, FAST_ROWS_PER_STEP, 7)])
            for row in rows[:ROWS_PER_CHUNK]:
                self._step(bag, row)

    def _step(self, bag: BagWriter, row: Array) -> None:
        goal = 0 if row[6] > 0 else FINGER_TRAVEL
        if goal != self._world.finger_goal:
            self._world.finger_goal = goal
            bag.gripper(GRIPPER_TOPIC, float(goal))
        ticks = round(STEP_SECONDS / TICK_SECONDS)
        for _ in range(ticks):
            turn = Rotation.from_rotvec(row[3:6] / ticks)
            self._target = Pose(self._target.position + row[:3] / ticks, turn * self._target.rotation)
            self._sense(bag)
            self._move()
            self._trouble.tick(bag.now)

    def _sense(self, bag: BagWriter) -> None:
        world, truth, noise = self._world, self._truth, self._noise
        tick = len(truth.held)
        bag.now = tick * TICK_SECONDS
        truth.held.append(world.can_is_held())
        truth.placed.append(world.succeeded())
        tool = world.pose(world.tool)
        hand = tool.position + tool.rotation.apply([0, 0, -HAND_SET_BACK])
        links = [world.pose(f"robot0_link{number}").position for number in (6, 4)]
        truth.parts.append(np.array([tool.position, hand, *links]))
        truth.joints.append(world.joints())
        truth.newtons.append(float(np.linalg.norm(world.outside_force())))
        # Sorted backwards by name, which is not the chain's order.
        positions = np.array([world.finger(), *(world.joints() + noise.normal(0, 1e-4, 7))])[::-1]
        efforts = np.array([np.nan, *world.data.actuator_force[:7]])[::-1]
        bag.joints([FINGER, *JOINTS][::-1], positions.copy(), efforts.copy())
        bag.wrench(world.outside_force() + noise.normal(0, 0.05, 3))
        if tick % TICKS_PER_FRAME == 0:
            for name in MODEL_CAMERAS:
                bag.picture(name, self._cameras.take(name, noise))

    def _move(self) -> None:
        world = self._world
        self._controller.target = self._target
        velocity = self._controller.velocity(world.pose(world.tool), world.jacobian(), TICK_SECONDS)
        for _ in range(round(TICK_SECONDS / world.model.opt.timestep)):
            self._servo_target = self._servo_target + velocity * world.model.opt.timestep
            world.step(self._servo_target, velocity)
