"""The node's service clients, action clients, services and view of the graph, against rclpy."""

import json
import subprocess
import time
from pathlib import Path
from threading import Thread
from typing import Any
from unittest import TestCase

from control_msgs.action import GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import String
from std_srvs.srv import SetBool

from bed.graph import private_graph

SUCCEEDS, ENDLESS = 1, 3


def grip(goal: Any) -> Any:  # noqa: ANN401
    position = goal.request.command.position
    while position == ENDLESS and not goal.is_cancel_requested:
        goal.publish_feedback(GripperCommand.Feedback(position=0.5))
        time.sleep(0.05)
    {SUCCEEDS: goal.succeed, ENDLESS: goal.canceled}.get(position, goal.abort)()
    return GripperCommand.Result(position=position, effort=goal.request.command.max_effort, stalled=True)


class Peers(TestCase):
    maxDiff = None

    def test_each_kind_of_call(self) -> None:
        self.enterContext(private_graph())
        node = Node("peer")
        node.declare_parameters("", [("joints", ["a", "b"]), ("rate", 500)])
        node.create_service(SetBool, "/flag", lambda asked, _: SetBool.Response(success=asked.data, message="set"))
        node.create_publisher(String, "/two", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
        node.create_subscription(String, "/three", lambda _: None, qos_profile_sensor_data)
        ActionServer(
            node,
            GripperCommand,
            "/hand",
            grip,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda goal: GoalResponse.REJECT if goal.command.position < 0 else GoalResponse.ACCEPT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        ask = node.create_client(SetBool, "/left/caller/ask")
        executor = MultiThreadedExecutor(2)
        executor.add_node(node)
        Thread(target=executor.spin, daemon=True).start()
        self.addCleanup(executor.shutdown)

        # A name is remapped once: /one is /two, and not /three.
        rules = ["__ns:=/left", "grip:=/hand", "/one:=/two", "/two:=/three"]
        command = ["node", str(Path(__file__).with_name("peers.js")), "--ros-args", "-p", "list:=[1,2]"]
        caller = subprocess.Popen(
            [*command, *(word for rule in rules for word in ("-r", rule))], stdout=subprocess.PIPE
        )
        self.addCleanup(caller.kill)
        self.assertTrue(ask.wait_for_service(60))
        reply = ask.call_async(SetBool.Request(data=True))
        seen = json.loads(caller.communicate(timeout=60)[0])

        self.assertEqual((caller.returncode, reply.result().message), (0, "héard"))
        peer = {"node": "/peer", "type": "std_msgs/msg/String"}
        result = {"position": 1, "effort": 5, "stalled": True, "reached_goal": False}
        expected = {
            "asked": True,
            "flag": {"success": True, "message": "set"},
            "parameters": [["a", "b"], "500"],
            "succeeded": {"status": "succeeded", "result": result},
            "aborted": "aborted",
            "rejected": True,
            "feedback": [0.5],
            "cancelled": "cancelled",
            "absent": [False, "TimeoutError"],
            "missing": "typeMissing",
            "graph": [["std_msgs/msg/String"], ["std_srvs/srv/SetBool"], ["control_msgs/action/GripperCommand"]],
            "publishers": [{**peer, "reliable": True, "latched": True}],
            "subscribers": [{**peer, "reliable": False, "latched": False}],
            "closed": [False, False, "The ROS node has closed."],
            "errors": ["thrown by a listener"],
        }
        self.assertEqual(seen, expected)
