"""Runs seeded episodes of Pawl against robosuite over ROS 2, and fails if too few succeed or an advance is false."""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from .cameras import Cameras
from .disturbances import DISTURBANCES
from .episode import Score, Setup, run_episode
from .graph import ROOT, private_graph
from .robot import ARM_TOPICS
from .world import World

LEAST_SUCCESSES, OUT_OF = 13, 15
COLUMNS: dict[str, Callable[[Score], int]] = {
    "episodes": lambda _: 1,
    "disturbed": lambda score: score.disturbed,
    "successes": lambda score: score.success,
    "achieved": lambda score: score.outcome == "achieved",
    "falseSuccesses": lambda score: score.outcome == "achieved" and not score.success,
    "advances": lambda score: score.advances,
    "falseAdvances": lambda score: score.false_advances,
    "falseHolds": lambda score: score.false_holds,
    "overLimit": lambda score: score.over_limit,
    "overWhenLate": lambda score: score.over_when_late,
    "replayed": lambda score: score.replayed,
    "errors": lambda score: score.outcome.startswith("error"),
}


def totals(scores: list[Score]) -> dict[str, int]:
    return {name: sum(map(count, scores)) for name, count in COLUMNS.items()}


def shortfalls(scores: list[Score]) -> list[str]:
    total = totals(scores)
    found = [
        f"{name} is {total[name]}" for name in ("falseAdvances", "falseSuccesses", "overLimit", "errors") if total[name]
    ]
    found += [
        f"{name} is below {LEAST_SUCCESSES} in {OUT_OF}"
        for name in ("successes", "achieved")
        if total[name] * OUT_OF < LEAST_SUCCESSES * len(scores)
    ]
    found += [f"{score.disturbance}-{score.seed} does not replay" for score in scores if not score.replayed]
    found += [
        f"{score.disturbance} never took effect on seed {score.seed}"
        for score in scores
        if score.disturbance != "none" and not score.disturbed
    ]
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="npm run bed --", description=__doc__)
    parser.add_argument("--disturb", nargs="+", choices=DISTURBANCES, default=list(DISTURBANCES))
    parser.add_argument("--episodes", type=int, default=5, help="for each disturbance")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--output", choices=ARM_TOPICS, default="trajectory", help="which controller Pawl drives")
    parser.add_argument("--command", choices=["run", "daemon"], default="run", help="how Pawl is given the task")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/bed", help="where logs and pictures go")
    flags = parser.parse_args()
    if flags.episodes < 1 or flags.first_seed < 0:
        parser.error("--episodes must be at least 1, and --first-seed at least 0")

    scores: list[Score] = []
    world = World()
    with private_graph(), closing(Cameras(world)) as cameras:
        for disturbance in flags.disturb:
            for seed in range(flags.first_seed, flags.first_seed + flags.episodes):
                folder = flags.out.resolve() / f"{disturbance}-{seed}"
                score = run_episode(world, cameras, folder, disturbance, seed, Setup(flags.output, flags.command))
                scores.append(score)
                verdict = "success" if score.success else "no success"
                print(f"{folder}: {score.outcome} in {score.seconds:.1f} s; robosuite: {verdict}", file=sys.stderr)

    print("robosuite PickPlaceCan over ROS 2, with a scripted policy")
    print("disturb", *COLUMNS, sep="  ")
    for name in [*flags.disturb, "all"]:
        row = totals([score for score in scores if name in (score.disturbance, "all")])
        print(f"{name:7}", *(f"{count:{len(column)}}" for column, count in row.items()), sep="  ")
    for shortfall in shortfalls(scores):
        print(f"FAILED: {shortfall}")
    return 1 if shortfalls(scores) else 0


if __name__ == "__main__":
    sys.exit(main())
