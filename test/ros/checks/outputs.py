"""One task and preset, disturbed, through each output of `pawl sim`. Only the cell file changes."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bed.graph import ROOT, Pawl, private_graph, replays_exactly

from .served import TASK, Served

OUTPUTS = ("trajectory", "position", "servoTwist", "servoPose", "pose", "crisp")
PATIENCE_SECONDS = 600
# No sample is ever left waiting, so this changes only how long an episode takes.
SPEED = 10
COUNTS = ("disturbed", "successes", "achieved", "replayed")
FLAWS = ("falseAdvances", "falseHolds", "limitViolations", "dropped")


@dataclass(frozen=True)
class Episode:
    """`result` is Pawl's word, and `report` the simulator's."""

    result: dict[str, Any]
    report: dict[str, Any]
    replayed: bool

    def counts(self) -> dict[str, int]:
        truth = self.report["truth"]
        return {
            "disturbed": int(truth["disturbed"]),
            "successes": int(truth["success"]),
            "achieved": int(self.result.get("outcome") == "achieved"),
            "replayed": int(self.replayed),
            **{name: truth.get(name, 0) for name in FLAWS},
            "dropped": sum(dropped["count"] for dropped in self.report["droppedCommands"]),
        }

    def problems(self) -> list[str]:
        counts = self.counts()
        found = [f"not {name}" for name in COUNTS if not counts[name]]
        found += [f"{counts[name]} {name}" for name in FLAWS if counts[name]]
        if not self.report["judged"]:
            found.append("no recording was judged")
        cause = self.result.get("cause") or self.result.get("error") or {}
        dropped = [dropped["reason"] for dropped in self.report["droppedCommands"]]
        return found + list(filter(None, [cause.get("message"), self.report["truth"].get("firstViolation"), *dropped]))


def play(folder: Path, flags: Sequence[str]) -> Episode:
    """Needs a private graph. `flags` go to the simulator; Pawl gets the cell file and the task, and nothing else."""
    with (
        Served(folder, [f"--speed={SPEED}", f"--judge={folder}", *flags]) as served,
        Pawl("run", folder, [TASK]) as pawl,
    ):
        pawl.process.wait(PATIENCE_SECONDS)
        result, report = pawl.result(), served.finish()
    return Episode(result, report, "recording" in result and replays_exactly(result["recording"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Any other flag goes to pawl sim.")
    parser.add_argument("--output", default=",".join(OUTPUTS))
    parser.add_argument("--disturb", default="miss,slip", help="a comma makes more episodes, and + joins two in one")
    parser.add_argument("--episodes", type=int, default=2, help="for each output and disturbance")
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--out", type=Path, default=ROOT / "runs/outputs")
    options, others = parser.parse_known_args()
    seeds = range(options.first_seed, options.first_seed + options.episodes)
    columns = ["output", "episodes", *COUNTS, *FLAWS, "meanSeconds"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|", flush=True)
    failures = []
    for output in options.output.split(","):
        played = []
        for disturb in options.disturb.split(","):
            for seed in seeds:
                folder = options.out / f"{output}-{disturb}-{seed}"
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                flags = [f"--output={output}", f"--disturb={disturb.replace('+', ',')}", f"--seed={seed}"]
                with private_graph():
                    played.append(play(folder, flags + others))
                if problems := played[-1].problems():
                    failures.append(f"{folder}: {'; '.join(problems)}")
        sums = [sum(episode.counts()[name] for episode in played) for name in COUNTS + FLAWS]
        seconds = sum(episode.result.get("seconds", 0) for episode in played) / len(played)
        print("|", " | ".join(map(str, [output, len(played), *sums, f"{seconds:.1f}"])), "|", flush=True)
    print("\n".join(["", "The policy is a scripted stand-in, and so is each controller.", *failures]))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
