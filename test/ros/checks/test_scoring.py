"""The bed's own measures see what they are there to see."""

import json
from unittest import TestCase

import numpy as np
from rclpy.duration import Duration
from rclpy.time import Time
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from bed.controllers import TrajectoryController
from bed.episode import count_false_holds
from bed.limits import LimitWatch

STEP = 0.002


def steps_over_limit(*, stamped: bool) -> int:
    """Streams a smooth 7 rad/s² swing every 10 ms, with every third message one step late."""
    controller, watch = TrajectoryController(["a"], np.zeros(1)), LimitWatch(STEP)
    for index in range(250):
        now = 1 + index * STEP
        sent, phase = divmod(index, 5)
        if phase == (sent % 3 == 2):
            message, at = JointTrajectory(joint_names=["a"]), sent * 5 * STEP
            message.header.stamp = Time(seconds=1 + at if stamped else 0).to_msg()
            for after in (0.001, 0.015, 1.0):
                turn = 4 * (at + after)
                point = JointTrajectoryPoint(time_from_start=Duration(seconds=after).to_msg())
                point.positions, point.accelerations = [7 / 16 * (1 - np.cos(turn))], [7 * np.cos(turn)]
                point.velocities = [7 / 4 * np.sin(turn) if after < 1 else 0.0]
                message.points.append(point)
            controller.accept(message, now)
            watch.command(1 + at if stamped else 0, now)
        watch.step(controller.desired(now)[0], now)
    return watch.over


class Scoring(TestCase):
    def test_jitter_breaks_the_limits_only_without_stamps(self) -> None:
        self.assertEqual(steps_over_limit(stamped=True), 0)
        self.assertGreater(steps_over_limit(stamped=False), 0)

    def test_undoing_a_true_effect_is_a_false_hold(self) -> None:
        history = {100: {"held(can)": True}, 200: {"held(can)": False}}
        entries = [
            {"type": "recovery", "rung": "retry", "at": 1},
            {"type": "verdict", "ruling": {"change": "rolledBack"}, "lookedAt": 1, "at": 2},
            {"type": "recovery", "rung": "retry", "at": 2},
            {"type": "recovery", "rung": "lookAgain", "at": 1},
        ]
        lines = [json.dumps({**entry, "subgoal": {"effect": {"kind": "held"}}}) for entry in entries]
        self.assertEqual(count_false_holds("\n".join(["words", *lines]), history), 2)
