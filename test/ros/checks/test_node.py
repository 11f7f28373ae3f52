"""`pawl daemon` as a managed node: its lifecycle, action, services, state, diagnostics and parameters."""

import json
import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import State, Transition, TransitionEvent
from lifecycle_msgs.srv import ChangeState, GetAvailableStates, GetAvailableTransitions, GetState
from pawl_interfaces.action import ExecuteTask
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from std_srvs.srv import Trigger

from .stand_in import WithArm

TASK = "pick up the red cube"
PARAMETERS = """
/**:
  ros__parameters: {another_nodes: [1, 2], limits: {speedScale: 0.9}}
/left/pawl:
  ros__parameters:
    ros.autostart: false
    limits: {speedScale: 0.5}
    workspace: {minMetres: [-1, -1, 0]}
    policy: {apiKey: not-for-ros}
/right/pawl:
  ros__parameters: {limits.speedScale: 0.1}
"""


class Managed(WithArm):
    def meet(self, name: str) -> None:
        self.name = name
        self.states: list[str] = []
        self.feedback: list[Any] = []
        self.health: dict[str, Any] = {}
        self.clients: dict[str, Any] = {}
        node, latched = self.arm.node, QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(String, f"{name}/state", lambda said: self.states.append(said.data), latched)
        node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda said: self.health.update({one.name: one for one in said.status}), 10
        )

    def settled(self, future: Any) -> Any:  # noqa: ANN401
        self.arm.run_until(future.done)
        return future.result()

    def ask(self, kind: Any, service: str, **fields: object) -> Any:  # noqa: ANN401
        if service not in self.clients:
            self.clients[service] = self.arm.node.create_client(kind, f"{self.name}/{service}")
        self.arm.run_until(self.clients[service].service_is_ready)
        return self.settled(self.clients[service].call_async(kind.Request(**fields)))

    def order(self, service: str) -> bool:
        return bool(self.ask(Trigger, service).success)

    def change(self, **transition: object) -> bool:
        return bool(self.ask(ChangeState, "change_state", transition=Transition(**transition)).success)

    def wait_for_state(self, state: str) -> None:
        self.arm.run_until(lambda: self.states[-1:] == [state])

    def send(self, action: ActionClient, task: str) -> Any:  # noqa: ANN401
        self.arm.run_until(action.server_is_ready)
        goal = ExecuteTask.Goal(instruction=task)
        return self.settled(action.send_goal_async(goal, lambda said: self.feedback.append(said.feedback)))

    def ending(self, goal: Any) -> tuple[int, str, str]:  # noqa: ANN401
        ended = self.settled(goal.get_result_async())
        told = json.loads(ended.result.json)
        self.assertEqual(told.get("cause", told.get("error"))["message"], ended.result.message)
        return ended.status, ended.result.outcome, ended.result.code

    def test_the_action_and_the_services(self) -> None:
        arm, pawl = self.arm, self.start("daemon", "--ros-args", "-r", "/pawl/execute_task:=/do")
        self.meet("/pawl")
        action = ActionClient(arm.node, ExecuteTask, "/do")
        self.wait_for_state("idle")
        self.assertEqual(self.states, ["starting", "idle"])
        self.assertEqual(self.ask(GetState, "get_state").current_state, State(id=3, label="active"))
        self.assertEqual(self.ending(self.send(action, " ")), (GoalStatus.STATUS_ABORTED, "", "unclearTask"))
        self.assertEqual([self.order(name) for name in ("pause", "resume", "reset")], [False, False, True])

        goal = self.send(action, TASK)
        self.wait_for_motion(pawl)
        self.assertEqual(self.ending(self.send(action, TASK)), (GoalStatus.STATUS_ABORTED, "", "busy"))
        self.assertFalse(self.order("reset"))
        self.assertEqual(self.ask(ListParameters, "list_parameters").result.names, [])
        self.assertEqual(len(self.ask(GetParameters, "get_parameters", names=["use_sim_time"]).values), 1)
        self.assertTrue(self.order("pause"))
        arm.run_until(lambda: self.feedback[-1].state == "paused")
        self.assert_still()
        self.assertTrue(self.order("resume"))
        self.wait_for_motion(pawl)
        self.assertEqual(len(self.settled(goal.cancel_goal_async()).goals_canceling), 1)
        self.assertEqual(self.ending(goal), (GoalStatus.STATUS_CANCELED, "stopped", "cancelled"))
        self.assertEqual([said.state for said in self.feedback[:3]], ["running", "paused", "running"])
        self.assertEqual(self.feedback[0].subgoals, [TASK])
        self.wait_for_state("idle")
        self.assert_still()

        goal = self.send(action, "pick up the crème brûlée")
        self.wait_for_state("running")
        self.assertTrue(self.order("stop"))
        self.assertEqual(self.ending(goal), (GoalStatus.STATUS_ABORTED, "stopped", "interrupted"))
        arm.run_until(lambda: self.health["pawl: state"].level == DiagnosticStatus.ERROR)
        values = {pair.key: pair.value for pair in self.health["pawl: state"].values}
        self.assertEqual((values["stop"], values["task"]), ("interrupted", "pick up the crème brûlée"))
        self.assertEqual(self.health["pawl: joints"].level, DiagnosticStatus.OK)
        self.assertTrue(self.order("reset"))
        self.wait_for_state("idle")
        self.assertFalse(self.order("resume"))

        goal = self.send(action, TASK)
        result = goal.get_result_async()
        self.wait_for_motion(pawl)
        pawl.process.terminate()
        self.assertEqual(self.settled(result).result.code, "interrupted")
        self.assertEqual(self.wait_for_exit(pawl, 0), {"tasks": 3})
        self.assertEqual(self.states[-1], "closing")

    def test_a_manager_and_a_parameter_file_with_no_interfaces_of_pawls(self) -> None:
        arm, file = self.arm, self._folder / "parameters.yaml"
        file.write_text(PARAMETERS)
        prefixes = os.environ["AMENT_PREFIX_PATH"].split(":")
        plain = [prefix for prefix in prefixes if not Path(prefix, "share/pawl_interfaces").exists()]
        with patch.dict(os.environ, AMENT_PREFIX_PATH=":".join(plain)):
            pawl = self.start("daemon", "--ros-args", "-r", "__ns:=/left", "--params-file", str(file))
        self.meet("/left/pawl")
        events: list[Any] = []
        arm.node.create_subscription(TransitionEvent, "/left/pawl/transition_event", events.append, 20)

        def refusal_of(*words: str) -> str:
            return str(pawl.ctl(*words, tick=lambda: arm.run_for(0.01)).get("error", {}).get("code"))

        self.assertEqual(self.ask(GetState, "get_state").current_state.label, "unconfigured")
        self.assertFalse(self.change(label="activate"))
        self.assertFalse(self.change(id=200))
        self.assertTrue(self.change(id=Transition.TRANSITION_CONFIGURE))
        self.wait_for_state("inactive")
        offered = self.ask(GetAvailableTransitions, "get_available_transitions").available_transitions
        self.assertEqual({one.transition.label for one in offered}, {"cleanup", "activate", "shutdown"})
        self.assertIn(
            State(id=4, label="finalized"), self.ask(GetAvailableStates, "get_available_states").available_states
        )
        self.assertEqual(refusal_of("task", TASK), "inactive")
        self.assertIn("No ~/execute_task action", pawl.log.read_text())
        self.check_parameters()

        self.assertTrue(self.change(label="activate"))
        tasks = arm.node.create_publisher(String, "/left/pawl/task", 1)
        arm.run_until(tasks.get_subscription_count)
        arm.run_for(0.3)
        tasks.publish(String(data=TASK))
        self.wait_for_motion(pawl)
        self.assertTrue(self.change(label="deactivate"))
        self.assert_still()
        self.assert_last_trajectory_is_a_stop()
        self.assertIn("inactive", self.ask(Trigger, "resume").message)
        self.assertTrue(self.change(label="activate"))
        self.assert_still()
        self.assertEqual(self.states[-1], "stopped")

        self.assertTrue(self.order("resume"))
        self.wait_for_motion(pawl)
        self.assertTrue(self.change(label="shutdown"))
        self.wait_for_exit(pawl, 0)
        self.assert_last_trajectory_is_a_stop()
        passed = [
            "activating",
            "active",
            "deactivating",
            "inactive",
            "activating",
            "active",
            "shuttingdown",
            "finalized",
        ]
        self.assertEqual([event.goal_state.label for event in events][-8:], passed)
        self.assertEqual(events[-2].transition.id, Transition.TRANSITION_ACTIVE_SHUTDOWN)

    def check_parameters(self) -> None:
        names = self.ask(ListParameters, "list_parameters").result.names
        values = self.ask(GetParameters, "get_parameters", names=names).values
        shown = dict(zip(names, map(parameter_value_to_python, values), strict=True))
        self.assertEqual((shown["limits.speedScale"], shown["workspace.minMetres"]), (0.5, [-1, -1, 0]))
        self.assertEqual((shown["use_sim_time"], shown["ros.arm.topic"]), (False, "/arm"))
        self.assertNotIn("not-for-ros", str(shown))
        self.assertTrue(self.ask(DescribeParameters, "describe_parameters", names=names[:1]).descriptors[0].read_only)
        faster = Parameter("limits.speedScale", value=1.0).to_parameter_msg()
        self.assertFalse(self.ask(SetParameters, "set_parameters", parameters=[faster]).results[0].successful)
