"""Gives `pawl daemon` one task once it is ready, and keeps the answer."""

import json
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

# Pawl's end of the topic may match a little after this one.
MATCH_TICKS = 30


class DaemonClient:
    def __init__(self, node: Node, task: str) -> None:
        self._task = task
        self._tasks = node.create_publisher(String, "/pawl/task", 1)
        self._matched_ticks = 0
        self.result: dict[str, Any] | None = None
        latched = QoSProfile(depth=16, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(String, "/pawl/status", self._on_status, latched)

    def tick(self) -> None:
        if not self._tasks.get_subscription_count():
            return
        self._matched_ticks += 1
        if self._matched_ticks == MATCH_TICKS:
            self._tasks.publish(String(data=self._task))

    def _on_status(self, message: String) -> None:
        status = json.loads(message.data)
        if status["event"] in {"result", "refused"}:
            self.result = status.get("result", status)
