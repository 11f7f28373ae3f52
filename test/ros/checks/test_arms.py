"""The robot's contract (test/robot/contract/) through each output, against stand-ins for the controllers.

Set PAWL_ARMS to a comma list of the names below to run only those.
"""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any
from unittest import TestCase

import numpy as np
from rclpy.node import Node

from bed.graph import ROOT, private_graph
from bed.spatial import Array

from . import arm_controllers as stand_ins
from .arm_controllers import STILL_RAD_PER_S, TICK_SECONDS, Controller, Servo
from .stepped_arm import SteppedArm

ARMS: dict[str, tuple[str, Callable[[Node, Array], Controller]]] = {
    "trajectory": ("trajectory", stand_ins.JointTrajectoryController),
    "position": ("position", stand_ins.ForwardPositionController),
    "servoTwist": ("servoTwist", stand_ins.Servo),
    "humbleTwist": ("servoTwist", stand_ins.HumbleServo),
    "servoPose": ("servoPose", stand_ins.PoseServo),
    "pose": ("pose", stand_ins.FziController),
    "crisp": ("crisp", stand_ins.CrispController),
}
RUN_ON_SECONDS = 0.1
CHECKS = 7


def settings_of(output: str, arm: SteppedArm) -> dict[str, Any]:
    """The cell file's `ros` section."""
    stated = {
        "crisp": {"node": arm.node.get_fully_qualified_name()},
        "servoTwist": {"controlledLink": stand_ins.FLANGE},
        "servoPose": {"controlledLink": stand_ins.FLANGE},
    }
    return {
        "arm": {"output": output, "topic": arm.topic, **stated.get(output, {})},
        "gripper": {"driver": "armJoint"} if output == "position" else {"topic": arm.gripper_topic},
        "joints": {"topic": arm.state.topic_name, "reliability": "reliable"},
    }


class Arms(TestCase):
    def test_each_output_keeps_the_contract(self) -> None:
        self.enterContext(private_graph())
        names = os.environ.get("PAWL_ARMS", ",".join(ARMS)).split(",")
        self.arms = {name: self.enterContext(closing(SteppedArm(name, ARMS[name][1]))) for name in names}
        self.checked: list[str] = []
        command = ["node", str(ROOT / "test/robot/contract/over-ros.js")]
        self.pawl = self.enterContext(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        )
        self.addCleanup(self.pawl.kill)
        assert self.pawl.stdin and self.pawl.stdout
        for line in self.pawl.stdout:
            request = json.loads(line)
            if request["op"] == "kill":
                self.pawl.kill()
            else:
                print(json.dumps(self.answer(request)), file=self.pawl.stdin)
        self.assertEqual(self.pawl.wait(), -signal.SIGKILL)
        for name, arm in self.arms.items():
            with self.subTest(arm=name, check="leaves a still arm behind a killed daemon"):
                self.assertGreaterEqual(self.checked.count(name), CHECKS)
                self.assert_comes_to_rest(name, arm)

    def answer(self, request: dict[str, Any]) -> object:
        if request["op"] == "arms":
            return {name: settings_of(ARMS[name][0], arm) for name, arm in self.arms.items()}
        name = request["arm"]
        arm = self.arms[name]
        arm.catch_up(request["published"])
        match request["op"]:
            case "matched":
                return arm.state.get_subscription_count() > 0
            case "tick":
                if request["serving"]:
                    arm.serve()
                arm.ticks = request["ticks"] - 1
                return arm.tick()
            case "count":
                return arm.count
            case "place":
                arm.place(np.array(request["joints"]))
            case "ignore":
                arm.ignoring = request["on"]
            case "collide":
                assert isinstance(arm.controller, Servo)
                codes = {None: 0, False: arm.controller.SLOWING, True: arm.controller.HALTING}
                arm.controller.code = codes[request["halting"]]
            case "freeze":
                os.waitpid(self.pawl.pid, os.WUNTRACED)
                braking = arm.controller.braking.seconds(arm.speed)
                moments = [arm.tick() for _ in range(request["count"])]
                self.pawl.send_signal(signal.SIGCONT)
                return {"moments": moments, "brakingSeconds": braking}
            case "result":
                self.judge(name, arm, request)
        return None

    def judge(self, name: str, arm: SteppedArm, result: dict[str, Any]) -> None:
        self.checked.append(name)
        breaches, arm.breaches = arm.breaches, []
        with self.subTest(arm=name, check=result["check"]):
            if "failure" in result:
                self.fail(result["failure"])
            self.assertEqual(breaches, [])
            if "figures" not in result:
                self.assertEqual(result["warnings"], [])
                return
            print(f"\n{name}, frozen: {result['figures']}", end="", file=sys.stderr)
            (reported,) = re.findall(r"the tool ran on ([\d.]+) mm", "\n".join(result["warnings"]))
            self.assertAlmostEqual(float(reported), 1000 * result["metres"], delta=1)

    def assert_comes_to_rest(self, name: str, arm: SteppedArm) -> None:
        braking = arm.controller.braking.seconds(arm.speed)
        start = arm.controller.kinematics.position(arm.joints, "tool")
        seconds = 0.0
        for tick in range(1, 101):
            moment = arm.tick()
            seconds = tick * TICK_SECONDS if arm.speed > STILL_RAD_PER_S else seconds
        millimetres = 1000 * np.linalg.norm(moment["tool"] - start)
        figures = f"still after {1000 * seconds:.0f} ms (100 + {1000 * braking:.0f} allowed) and {millimetres:.1f} mm"
        print(f"\n{name}, killed: {figures}", end="", file=sys.stderr)
        self.assertTrue(0 < seconds <= RUN_ON_SECONDS + braking, figures)
        self.assertLess(moment["opening"], 0.002)
        self.assertEqual(arm.breaches, [])
