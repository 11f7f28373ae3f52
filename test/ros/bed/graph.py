"""A ROS graph of the tests' own, and Pawl as a process in it."""

import fcntl
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

ROOT = Path(__file__).resolve().parents[3]
PAWL = ROOT / "bin/pawl.js"
DOMAINS = range(80, 100)


@contextmanager
def private_graph(domains: Sequence[int] = DOMAINS) -> Iterator[None]:
    """Takes a loopback-only domain that no other run of these tests holds. Child processes inherit it."""
    for domain in domains:
        with Path(tempfile.gettempdir(), f"pawl-ros-domain-{domain}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_STATIC_PEERS="")
            rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
            try:
                yield
            finally:
                rclpy.shutdown()
            return
    raise RuntimeError("Every test domain is taken by another run.")


class Pawl:
    """`pawl COMMAND --json` on the cell file in `folder`, where its output is kept. It is killed on leaving."""

    def __init__(self, command: str, folder: Path, arguments: Sequence[str] = (), program: Path = PAWL) -> None:
        self._result, self.log = folder / "result.json", folder / "pawl.log"
        flags = ["--config", str(folder / "cell.yaml"), "--out", str(folder), "--json"]
        with self._result.open("w") as result, self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["node", str(program), command, *flags, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=result,
                stderr=log,
            )

    def __enter__(self) -> "Pawl":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def ended(self) -> bool:
        return self.process.poll() is not None

    def console(self) -> str | None:
        """Its address, once it has printed one."""
        found = re.search(r"^console  (http:\S+)\n", self.log.read_text(), re.MULTILINE)
        return found[1] if found else None

    def ctl(self, *words: str, tick: Callable[[], object]) -> dict[str, Any]:
        """What `pawl ctl` prints. The robot lives on meanwhile, through `tick`."""
        command = ["node", str(PAWL), "ctl", *words, "--json", f"--url={self.console()}"]
        with subprocess.Popen([*command, "--timeout-seconds=60"], stdout=subprocess.PIPE, text=True) as process:
            while process.poll() is None:
                tick()
            return dict(json.loads(process.communicate()[0]))

    def result(self) -> dict[str, Any]:
        return dict(json.loads(self._result.read_text()))


def replays_exactly(recording: str) -> bool:
    command = ["node", str(PAWL), "replay", recording, "--json"]
    replay = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return bool(replay.get("identical")) and replay["driftRadians"] == 0 and replay["claimsChanged"] == 0
