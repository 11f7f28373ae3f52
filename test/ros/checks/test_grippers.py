"""Pawl's gripper action drivers, against stand-ins for their servers."""

import json
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from mcap.reader import make_reader

from bed.graph import Pawl, replays_exactly
from bed.policy_server import policy_server
from bed.spatial import Array
from checks.gripper_servers import WIDE, Controller, FrankaHand
from checks.stand_in import WithArm

THING = 0.04
OPEN, CLOSE, CHATTER = [-1.0], [1.0], [0.02, -0.02]


def triggers_in(recording: str) -> list[str]:
    with Path(recording).open("rb") as file:
        messages = make_reader(file).iter_messages(topics=["/recorded/triggers"])
        fired = [json.loads(message.data[8:].rstrip(b"\0"))["trigger"] for _, _, message in messages]
    return [trigger for trigger in fired if trigger in {"closed", "release", "slip"}]


class Grippers(WithArm):
    def setUp(self) -> None:
        super().setUp()
        self.wish = CLOSE
        self._url = self.enterContext(policy_server(lambda: self._act))

    def _act(self, _observation: dict[str, Any]) -> Array:
        """The arm creeps on, since a still one ends the run."""
        return np.column_stack([np.tile([0, 0.0005, 0, 0, 0, 0], (16, 1)), np.resize(self.wish, 16)])

    def run_with(self, driver: str, topic: str, *more: str, **keys: float) -> Pawl:
        stated = {"driver": driver, "topic": topic, "joint": "jaw", "stateTopic": "/fingers", "maxEffort": 40, **keys}
        flags = [f"--set=ros.gripper.{key}={value}" for key, value in stated.items()]
        return self.start(
            "run", "work the fingers", "--intervene=never", "--set=task.checkEmptyHand=false", *flags, *more
        )

    def wait(self, pawl: Pawl, done: Callable[..., object]) -> None:
        self.arm.run_until(lambda: done() or pawl.ended())
        self.assertFalse(pawl.ended(), pawl.log.read_text())

    def stop_and_replay(self, pawl: Pawl) -> list[str]:
        pawl.process.send_signal(signal.SIGINT)
        result = self.wait_for_exit(pawl, 3)
        self.assertEqual(
            [fault["code"] for fault in result["faults"] if "policy" not in fault["code"]], ["interrupted"]
        )
        self.assertTrue(replays_exactly(result["recording"]))
        return triggers_in(result["recording"])

    def test_gripper_command_aborts_a_good_grasp_and_hears_no_chatter(self) -> None:
        hand = Controller(self.arm.node, THING)
        # Long enough that a late chunk does not pass for a calm.
        pawl = self.run_with("gripperCommand", "/hand/gripper_cmd", "--set=gripper.steadySeconds=2")
        self.wait(pawl, lambda: hand.endings)
        self.arm.run_for(0.5)
        self.wish = CHATTER
        self.wait(pawl, lambda: hand.gap == WIDE)
        self.arm.run_for(1)
        self.assertEqual(self.stop_and_replay(pawl), ["closed", "release"])
        self.assertEqual(hand.endings, ["abort", "succeed"])
        self.assertEqual(
            [(goal.command.position, goal.command.max_effort) for goal in hand.requests], [(0.8, 40), (0, 40)]
        )

    def test_parallel_gripper_keeps_a_former_grip_under_an_endless_goal_until_its_server_goes(self) -> None:
        hand = Controller(self.arm.node, THING, gap=THING, parallel=True)
        hand.never_stalls = True
        pawl = self.run_with("parallelGripperCommand", "/hand/gripper_cmd", timeoutSeconds=1.5)
        self.wait(pawl, lambda: hand.requests)
        self.arm.run_for(2.5)
        self.assertFalse(pawl.ended(), pawl.log.read_text())
        self.assertEqual((hand.endings, hand.target), ([], 0))
        self.assertEqual({(*goal.command.name, *goal.command.effort) for goal in hand.requests}, {("jaw", 40)})
        hand.leave()
        fault = self.wait_for_exit(pawl, 3)["faults"][-1]
        self.assertEqual(fault["code"], "gripperFault")
        self.assertIn("/hand/gripper_cmd (ros.gripper.topic) has lost its action server", fault["message"])

    def test_franka_grasps_a_thing_of_any_width_and_holds_it_through_a_stop(self) -> None:
        hand = FrankaHand(self.arm.node, THING)
        pawl = self.run_with("franka", "/hand", openPosition=0.04, closedPosition=0)
        for wish, goals in [(CLOSE, 1), (OPEN, 2), (CLOSE, 3)]:
            self.wish = wish
            self.wait(pawl, lambda count=goals: len(hand.endings) >= count)
            self.arm.run_for(0.6)
        self.assertEqual(self.stop_and_replay(pawl), ["closed", "release", "closed"])
        self.assertEqual((hand.endings, hand.grasping), (["succeed"] * 3, True))
        self.assertEqual(hand.requests[0].force, 40)
