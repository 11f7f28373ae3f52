"""The robot's own stops, a hand on the arm, wrong clocks and the shadow, against stand-ins for a UR and a Franka."""

import json
from typing import Any, cast
from unittest.mock import patch

import numpy as np
from franka_msgs.action import ErrorRecovery
from franka_msgs.msg import FrankaRobotState
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import Bool, String
from trajectory_msgs.msg import JointTrajectory
from ur_dashboard_msgs.msg import SafetyMode

from bed.graph import Pawl, replays_exactly

from . import stand_in
from .troubled_arm import TroubledArm

TASK = "pick up the red cube"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
RAISED_ELBOW = np.array([0, 0, 0, 0.15, 0, 0, 0])
UR_NORMAL, UR_PROTECTIVE_STOP = 1, 3
FRANKA_MOVE, FRANKA_REFLEX = 2, 4


class Safety(stand_in.WithArm):
    def setUp(self) -> None:
        with patch.object(stand_in, "StandInArm", TroubledArm):
            super().setUp()
        self.robot = cast(TroubledArm, self.arm)

    def hear(self, event: str) -> dict[str, Any]:
        """The first status of this kind. It and those before it are dropped."""
        heard = self.robot.statuses
        self.robot.run_until(lambda: event in [status["event"] for status in heard])
        index = [status["event"] for status in heard].index(event)
        status, heard[:] = heard[index], heard[index + 1 :]
        return status

    def ctl(self, pawl: Pawl, *words: str) -> dict[str, Any]:
        return pawl.ctl(*words, tick=lambda: self.robot.run_for(0.01))

    def begin(self, pawl: Pawl) -> None:
        self.assertEqual(self.hear("ready")["state"], "idle")
        self.ctl(pawl, "task", TASK)
        self.wait_for_motion(pawl)

    def resume_from_here(self, pawl: Pawl) -> None:
        """The policy only goes sideways, so a snap back would show in the height."""
        robot, heights = self.robot, []
        height = robot.tool().position[2]
        robot.each_tick.append(lambda: heights.append(robot.tool().position[2]))
        robot.run_for(0.4)
        self.assertEqual(self.ctl(pawl, "resume").get("state"), "running")
        self.wait_for_motion(pawl)
        robot.each_tick.pop()
        np.testing.assert_allclose(heights, height, atol=0.005)

    def test_a_ur_whose_clock_is_ahead(self) -> None:
        robot, node = self.robot, self.robot.node
        robot.clock_error_seconds = 7
        mode = node.create_publisher(SafetyMode, "/io_and_status_controller/safety_mode", LATCHED)
        program = node.create_publisher(Bool, "/io_and_status_controller/robot_program_running", LATCHED)
        button = node.create_publisher(Bool, "/estop", LATCHED)
        description = node.create_publisher(String, "/robot_description", LATCHED)
        mode.publish(SafetyMode(mode=UR_NORMAL))
        program.publish(Bool(data=True))
        button.publish(Bool(data=False))
        cell, urdf = self._folder / "cell.yaml", self._folder / "arm.urdf"
        description.publish(String(data=urdf.read_text()))
        cell.write_text(cell.read_text().replace("urdf: arm.urdf, ", ""))
        urdf.unlink()
        flags = ["--set=ros={descriptionTopic: /robot_description, safety: {driver: ur, emergencyStopTopic: /estop}}"]
        pawl = self.start("daemon", *flags)
        self.begin(pawl)

        self.assertEqual(self.ctl(pawl, "pause")["state"], "paused")
        robot.run_for(0.6)
        robot.move_by_hand(RAISED_ELBOW)
        robot.restart_controller()
        self.resume_from_here(pawl)

        robot.halted = True
        mode.publish(SafetyMode(mode=UR_PROTECTIVE_STOP))
        result = self.hear("result")["result"]
        self.assertEqual([fault["code"] for fault in result["faults"]], ["robotStopped"])
        self.assertFalse(robot.call("/pawl/clear_stop"))
        robot.move_by_hand(-RAISED_ELBOW)
        robot.run_for(1)
        mode.publish(SafetyMode(mode=UR_NORMAL))
        robot.halted = False
        self.resume_from_here(pawl)

        self.ctl(pawl, "cancel")
        pawl.process.terminate()
        self.wait_for_exit(pawl, 0)
        button.publish(Bool(data=True))
        robot.statuses.clear()
        self.start("daemon", *flags)
        self.assertEqual(self.hear("ready")["stop"]["code"], "emergencyStop", "it was pressed while Pawl was down")
        self.assertFalse(robot.call("/pawl/clear_stop"))
        button.publish(Bool(data=False))
        robot.run_until(lambda: robot.call("/pawl/clear_stop"))
        self.hear("cleared")
        node.destroy_publisher(button)
        self.assertIn("/estop (ros.safety.emergencyStopTopic) has no publisher", self.hear("stop")["stop"]["message"])
        self.assertTrue(replays_exactly(result["recording"]))

    def test_a_franka_on_a_simulated_clock(self) -> None:
        robot, node = self.robot, self.robot.node
        robot.publishes_clock = True
        state, pressed = FrankaRobotState(robot_mode=FRANKA_MOVE), Bool(data=False)
        states = node.create_publisher(FrankaRobotState, "/franka_robot_state_broadcaster/robot_state", 1)
        button = node.create_publisher(Bool, "/estop", qos_profile_sensor_data)
        robot.each_tick += [lambda: states.publish(state), lambda: button.publish(pressed)]
        recoveries = []

        def recover(goal: ServerGoalHandle) -> ErrorRecovery.Result:
            recoveries.append(state.robot_mode)
            state.robot_mode = FRANKA_MOVE
            robot.restart_controller()
            goal.succeed()
            return ErrorRecovery.Result()

        self.addCleanup(ActionServer(node, ErrorRecovery, "/action_server/error_recovery", recover).destroy)
        safety = "safety: {driver: franka, emergencyStopTopic: /estop, heartbeatSeconds: 1}"
        pawl = self.start("daemon", f"--set=ros={{useSimTime: true, {safety}}}")
        self.begin(pawl)

        state.robot_mode, robot.halted = FRANKA_REFLEX, True
        self.assertIn("reports a reflex", self.hear("result")["result"]["cause"]["message"])
        self.assertEqual(recoveries, [])
        self.resume_from_here(pawl)
        self.assertEqual(recoveries, [FRANKA_REFLEX])

        robot.clock_error_seconds = -60
        robot.restart_controller()
        self.assertIn("/clock went back", self.hear("result")["result"]["cause"]["message"])
        self.resume_from_here(pawl)

        robot.each_tick.pop()
        self.assertIn("has been silent for over 1 s", self.hear("result")["result"]["cause"]["message"])
        self.assertFalse(robot.call("/pawl/clear_stop"))
        self.assertEqual(recoveries, [FRANKA_REFLEX])

    def test_a_shadow_has_no_way_to_the_arm(self) -> None:
        robot, node = self.robot, self.robot.node
        robot.clock_error_seconds = -7
        node.create_publisher(JointTrajectory, "/arm", 1)
        node.create_subscription(
            String, "/pawl_shadow/status", lambda said: robot.statuses.append(json.loads(said.data)), LATCHED
        )
        self.start("daemon", "--shadow")
        self.assertEqual(self.hear("ready")["state"], "idle")
        topics = [name for name, _ in node.get_publisher_names_and_types_by_node("pawl_shadow", "/")]
        self.assertIn("/pawl_shadow/status", topics)
        self.assertEqual({"/arm", "/gripper"} & set(topics), set())
