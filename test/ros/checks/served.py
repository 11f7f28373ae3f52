"""`pawl sim` as a process in the tests' graph."""

import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bed.graph import ROOT

TASK = "put the red cube in the bin"
PATIENCE_SECONDS = 120


class Served:
    """Serves the embedded cell from entering until `finish` or leaving, and writes `cell.yaml` in `folder`.

    So `Pawl("run", folder, [TASK])` drives it. `arguments` are further flags, such as `--disturb=slip`.
    """

    def __init__(self, folder: Path, arguments: Sequence[str] = ()) -> None:
        self._truth, self.log = folder / "truth.json", folder / "sim.log"
        flags = ["--json", "--policy-port=0", f"--write-cell={folder / 'cell.yaml'}"]
        with self._truth.open("w") as truth, self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["node", str(ROOT / "bin/pawl.js"), "sim", *flags, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=truth,
                stderr=log,
            )

    def __enter__(self) -> "Served":
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "\nserving " not in self.log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError(f"pawl sim did not start:\n{self.log.read_text()}")
            time.sleep(0.05)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def finish(self) -> dict[str, Any]:
        """Ends it, and gives what it printed: `truth`, `droppedCommands`, `seconds` and `judged`."""
        self.process.terminate()
        if self.process.wait(PATIENCE_SECONDS) != 0:
            raise RuntimeError(f"pawl sim failed:\n{self.log.read_text()}")
        return dict(json.loads(self._truth.read_text()))
