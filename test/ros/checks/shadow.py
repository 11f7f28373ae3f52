"""A shadow beside the Pawl that drives `pawl sim`, over ROS 2: `python -m checks.shadow`. It takes about a minute."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from bed.graph import Pawl, private_graph, replays_exactly

from .served import PATIENCE_SECONDS, TASK, Served


def rulings(result: dict[str, Any]) -> list[list[str]]:
    return [[verdict for verdict in subgoal["verdicts"] if verdict != "unknown"] for subgoal in result["subgoals"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--disturb", default="slip")
    parser.add_argument("--seed", default="3000")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, private_graph():
        folder, beside = Path(name, "driver"), Path(name, "shadow")
        folder.mkdir()
        with Served(folder, [f"--disturb={flags.disturb}", f"--seed={flags.seed}", "--speed=0.5"]) as sim:
            shutil.copytree(folder, beside)
            with Pawl("run", beside, [TASK, "--shadow", "--max-seconds=60"]) as shadow:
                while "pick up" not in shadow.log.read_text() and not shadow.ended():
                    time.sleep(0.1)
                with Pawl("run", folder, [TASK]) as driver:
                    for pawl in (driver, shadow):
                        pawl.process.wait(2 * PATIENCE_SECONDS)
            success = sim.finish()["truth"]["success"]
        watched = shadow.result()
        for who, result in (("driver", driver.result()), ("shadow", watched)):
            if "error" in result:
                sys.exit(f"The {who} was refused: {result['error']['message']}")
            print(who, result["outcome"], rulings(result), result["faults"])
        replays = replays_exactly(watched["recording"])
        print(f"The goal is {success}. The shadow's recording replays: {replays}.")
        return 0 if replays and success and watched["outcome"] == "achieved" else 1


if __name__ == "__main__":
    sys.exit(main())
