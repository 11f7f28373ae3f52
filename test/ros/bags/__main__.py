"""Records robosuite episodes without Pawl, audits the folder of bags, and fails where that differs from the truth."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bed.cameras import Cameras
from bed.cell_file import write_cell
from bed.graph import ROOT
from bed.world import World

from .rollout import KEEP_OUT, KINDS, TASK, Rollout, Truth
from .score import guard_errors, verdict_delays, verdict_errors
from .writer import HABITS


def write_audit_cell(world: World, cameras: Cameras, folder: Path) -> Path:
    """The bed's cell file, less the keys that only driving needs."""
    write_cell(world, cameras, folder, "", "trajectory")
    file = folder / "cell.yaml"
    cell = json.loads(file.read_text())
    del cell["policy"], cell["ros"]["arm"]
    cell["workspace"]["keepOut"] = {"post": {"minMetres": KEEP_OUT[0].tolist(), "maxMetres": KEEP_OUT[1].tolist()}}
    file.write_text(json.dumps(cell, indent=2))
    return file


def check(folder: Path, kinds: list[str], seeds: range) -> int:
    truths: dict[str, tuple[str, Truth]] = {}
    world = World()
    with closing(Cameras(world)) as cameras:
        for seed in seeds:
            for index, kind in enumerate(kinds):
                name = f"{kind}-{seed}"
                shutil.rmtree(folder / name, ignore_errors=True)
                habits = HABITS[(seed + index) % len(HABITS)]
                truths[name] = kind, Rollout(world, cameras, kind, seed).record(folder / name, habits)
                print(f"recorded {name}: {habits}", file=sys.stderr)
        cell = write_audit_cell(world, cameras, folder)

    command = ["node", str(ROOT / "bin/pawl.js"), "replay", str(folder), f"--config={cell}", f"--task={TASK}", "--json"]
    answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    if "error" in answer:
        raise RuntimeError(answer["error"]["message"])
    audits = {audit["bag"]: audit for audit in answer["bags"]}
    wrong = 0
    print("robosuite PickPlaceCan under a scripted policy; each delay is from the event to its verdict")
    for name, (kind, truth) in truths.items():
        audit = audits[name]
        if "error" in audit:
            raise RuntimeError(audit["error"]["message"])
        delays = [f"{event} {at:+.2f} s" for event, at in verdict_delays(kind, audit, truth).items() if at is not None]
        guard = [f"{one['response']} {one['from']:.2f}-{one['to']:.2f} s" for one in audit["guard"]["interventions"]]
        print(f"{name:15}{audit['outcome']:14}{', '.join(delays + guard)}")
        errors = verdict_errors(kind, audit, truth) + guard_errors(kind, audit, truth)
        wrong += bool(errors)
        for error in errors:
            print(f"  WRONG: {error}")
    print(f"{len(truths) - wrong} of {len(truths)} audits agree with the simulator")
    return 1 if wrong else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="npm run bags --", description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--episodes", type=int, default=1, help="for each kind")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keeps the bags and their cell file here")
    flags = parser.parse_args()
    if flags.episodes < 1 or flags.first_seed < 0:
        parser.error("--episodes must be at least 1, and --first-seed at least 0")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (flags.out or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return check(folder, flags.kinds, range(flags.first_seed, flags.first_seed + flags.episodes))


if __name__ == "__main__":
    sys.exit(main())
