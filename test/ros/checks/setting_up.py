"""Runs the commands that only look at the graph, while a node of the test's lives on."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from bed.graph import ROOT

Checks = list[dict[str, Any]]


def pawl(*words: str) -> tuple[int, dict[str, Any]]:
    command = ["node", str(ROOT / "bin/pawl.js"), *words, "--json"]
    done = subprocess.run(command, capture_output=True, check=False, text=True, timeout=240)
    return done.returncode, json.loads(done.stdout)


def doctor(cell: Path, *arguments: str) -> tuple[int, Checks]:
    status, printed = pawl("doctor", f"--config={cell}", "--seconds=1", "--set=ros.startTimeoutSeconds=5", *arguments)
    if "checks" not in printed:
        raise AssertionError(printed)
    return status, printed["checks"]


def failures_in(checks: Checks) -> dict[str, str]:
    return {check["name"]: check["advice"] for check in checks if not check["ok"]}


@contextmanager
def spinning(node: Node) -> Iterator[Node]:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(timeout_sec=0.1)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield node
    finally:
        done.set()
        thread.join()
        node.destroy_node()
