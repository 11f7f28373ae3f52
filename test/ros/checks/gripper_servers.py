"""Stand-ins for the gripper action servers, written from their documented rules, over fingers with no physics."""

import time
from collections.abc import Callable
from typing import Any

from control_msgs.action import GripperCommand, ParallelGripperCommand
from franka_msgs.action import Grasp, Move
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from sensor_msgs.msg import JointState

WIDE = 0.08
SPEED = 0.1
CLOSED_RADIANS = 0.8
STATE_SECONDS = 1 / 15
GOAL_TOLERANCE = 0.01
STALL_SECONDS = 1


class Server:
    """Fingers that report at 15 Hz with no effort, and the goals that they have been sent."""

    def __init__(self, node: Node, thing: float, gap: float = WIDE) -> None:
        self.thing, self.gap, self.target = thing, gap, gap
        self.requests: list[Any] = []
        self.endings: list[str] = []
        self._node = node
        self._goals: list[ServerGoalHandle] = []
        self._servers: list[ActionServer] = []
        self._moved_at = self._ticked_at = time.monotonic()
        self._state = node.create_publisher(JointState, "/fingers", 10)
        node.create_timer(STATE_SECONDS, self._tick)

    def position(self) -> float:
        raise NotImplementedError

    def leave(self) -> None:
        for server in self._servers:
            server.destroy()

    def _advance(self) -> None:
        raise NotImplementedError

    def _serve(self, kind: type, name: str, valid: Callable[[Any], bool] = lambda _: True) -> None:
        def accept(handle: ServerGoalHandle) -> None:
            self.requests.append(handle.request)
            self._goals.append(handle)
            self._moved_at = time.monotonic()

        server = ActionServer(
            self._node,
            kind,
            name,
            lambda _: None,
            handle_accepted_callback=accept,
            goal_callback=lambda goal: GoalResponse.ACCEPT if valid(goal) else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        self._servers.append(server)

    def _end(self, how: str, result: object) -> None:
        self.endings.append(how)

        def finish(handle: ServerGoalHandle) -> object:
            getattr(handle, how)()
            return result

        # rclpy executes a goal only now, since a callback that waited would starve the arm's executor.
        self._goals.pop(0).execute(finish)

    def _still_for(self) -> float:
        return time.monotonic() - self._moved_at

    def _tick(self) -> None:
        now = time.monotonic()
        step = SPEED * (now - self._ticked_at)
        gap = max(self.gap + min(max(self.target - self.gap, -step), step), min(self.thing, self.gap))
        if abs(gap - self.gap) > 1e-9:
            self._moved_at = now
        self.gap, self._ticked_at = gap, now
        if self._goals:
            self._advance()
        state = JointState(name=["jaw"], position=[self.position()])
        state.header.stamp = self._node.get_clock().now().to_msg()
        self._state.publish(state)


class Controller(Server):
    """ros2_control's: a new goal ends the old one, a stall aborts, and cancelling holds the fingers where they are."""

    def __init__(self, node: Node, thing: float, gap: float = WIDE, *, parallel: bool = False) -> None:
        super().__init__(node, thing, gap)
        #: A noisy velocity keeps restarting the stall timer.
        self.never_stalls = False
        self._parallel = parallel
        if parallel:
            self._serve(ParallelGripperCommand, "/hand/gripper_cmd", lambda goal: len(goal.command.position) == 1)
        else:
            self._serve(GripperCommand, "/hand/gripper_cmd")

    def position(self) -> float:
        return CLOSED_RADIANS * (1 - self.gap / WIDE)

    def _result(self, **flags: bool) -> object:
        if self._parallel:
            return ParallelGripperCommand.Result(state=JointState(position=[self.position()], effort=[0.0]), **flags)
        return GripperCommand.Result(position=self.position(), **flags)

    def _advance(self) -> None:
        while self._goals[1:]:
            self._end("abort", self._result())
        handle = self._goals[0]
        wanted = handle.request.command.position[0] if self._parallel else handle.request.command.position
        self.target = WIDE * (1 - wanted / CLOSED_RADIANS)
        if handle.is_cancel_requested:
            self.target = self.gap
            self._end("canceled", self._result())
        elif abs(wanted - self.position()) < GOAL_TOLERANCE:
            self._end("succeed", self._result(reached_goal=True))
        elif self._still_for() > STALL_SECONDS and not self.never_stalls:
            self._end("abort", self._result(stalled=True))


class FrankaHand(Server):
    """One goal at a time. A grasp fails outside its epsilon or on top of another; cancelling takes the force off."""

    def __init__(self, node: Node, thing: float) -> None:
        super().__init__(node, thing)
        self.grasping = False
        self._serve(Grasp, "/hand/grasp")
        self._serve(Move, "/hand/move")

    def position(self) -> float:
        return self.gap / 2

    def _advance(self) -> None:
        handle = self._goals[0]
        goal = handle.request
        grasps = isinstance(goal, Grasp.Goal)
        result = Grasp.Result if grasps else Move.Result
        if handle.is_cancel_requested:
            self.target, self.grasping = self.gap, False
            self._end("canceled", result(error="Command aborted"))
        elif not grasps:
            self.target, self.grasping = goal.width, False
            if abs(self.gap - goal.width) < 1e-4:
                self._end("succeed", result(success=True))
        elif self.grasping:
            self._end("abort", result())
        else:
            self.target = 0
            if self._still_for() > 3 * STATE_SECONDS and self.gap <= self.thing:
                self.grasping = goal.width - goal.epsilon.inner < self.gap < goal.width + goal.epsilon.outer
                self._end("succeed" if self.grasping else "abort", result(success=self.grasping))
