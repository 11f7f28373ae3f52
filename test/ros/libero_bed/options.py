"""The command line."""

import argparse
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from bed.graph import DOMAINS, ROOT

# The steps that openpi's and OpenVLA's evaluations allow, at 20 a second.
BUDGETS = {"libero_spatial": 220, "libero_object": 280, "libero_goal": 300, "libero_10": 520}
TASKS, STATES = 10, 50
GATES = ("evidence", "none", "cycle", "body", "vlm")
DISTURBANCES = ("none", "miss", "slip")
SCRIPTED = Path(__file__).with_name("scripted.yaml")
PRESETS = ROOT / "config/presets"


@dataclass(frozen=True)
class Options:
    suite: str
    preset: Path
    # None for the scripted stand-in.
    url: str | None
    gates: list[str]
    disturbances: list[str]
    tasks: list[int]
    states: list[int]
    steps: int
    light: bool
    schedule: str
    settings: list[str]
    out: Path
    json: bool
    domains: list[int]

    @property
    def policy(self) -> str:
        return "scripted (a stand-in, not a learned policy)" if self.url is None else self.preset.stem


def names(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = list(dict.fromkeys(word.strip() for word in text.split(",")))
        if not set(words) <= set(known):
            raise argparse.ArgumentTypeError(f"{text!r} is not a comma list from {', '.join(known)}")
        return words

    return parse


def numbers(count: int) -> Callable[[str], list[int]]:
    def parse(text: str) -> list[int]:
        found: list[int] = []
        for part in text.split(","):
            ends = part.strip().split("-")
            if len(ends) > 2 or not all(map(str.isdecimal, ends)) or not int(ends[0]) <= int(ends[-1]) < count:
                raise argparse.ArgumentTypeError(f"give numbers from 0 to {count - 1}, such as 0,3-5, not {text!r}")
            found += range(int(ends[0]), int(ends[-1]) + 1)
        return sorted(set(found))

    return parse


def preset_file(name: str) -> Path:
    shipped = {"scripted": SCRIPTED} | {file.stem: file for file in sorted(PRESETS.glob("*-libero.yaml"))}
    if name not in shipped and not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"{name!r} is neither a preset's file nor one of {', '.join(shipped)}")
    return shipped.get(name, Path(name).resolve())


def parse_options(arguments: list[str] | None = None) -> Options:
    about = "Runs a LIBERO suite through Pawl, and scores it by LIBERO's own check. Run it again to resume."
    parser = argparse.ArgumentParser(prog="npm run libero --", description=about)
    add = parser.add_argument
    add("--suite", choices=BUDGETS, default="libero_object")
    add("--policy", type=preset_file, default=SCRIPTED, help="a preset; without it, the scripted stand-in")
    add("--policy-url", help="its server")
    add("--gate", type=names(GATES), default=["evidence"], help=f"a row for each: {', '.join(GATES)}")
    add("--disturb", type=names(DISTURBANCES), default=["none"], help=f"a row for each: {', '.join(DISTURBANCES)}")
    add("--tasks", type=numbers(TASKS), default=list(range(TASKS)), help="such as 0,3-5; without it, all ten")
    add("--states", type=numbers(STATES), default=list(range(STATES)), help="initial states; without it, all fifty")
    add("--steps", type=int, help="the budget, in place of the suite's")
    add("--pictures", choices=["full", "light"], help="without it, light for the stand-in and otherwise full")
    add("--schedule", choices=["blocking", "overlap"], help="without it, overlap only for the stand-in")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="goes to Pawl; may repeat")
    add("--out", type=Path, help="without it, runs/libero/POLICY/SUITE")
    add("--json", action="store_true", help="print one JSON document")
    add("--ros-domain", type=numbers(102), default=list(DOMAINS), help="those to take a free one from")
    flags = parser.parse_args(arguments)
    if flags.policy != SCRIPTED and flags.policy_url is None:
        parser.error(f"{flags.policy.stem} has no server. Start one, and give its address with --policy-url")
    if flags.policy == SCRIPTED and flags.policy_url is not None:
        parser.error("--policy-url needs the server's preset. Add --policy, such as --policy pi05-libero")
    if flags.steps is not None and not 1 <= flags.steps <= 100_000:
        parser.error("--steps must be from 1 to 100000")
    return Options(
        suite=flags.suite,
        preset=flags.policy,
        url=flags.policy_url,
        gates=flags.gate,
        disturbances=flags.disturb,
        tasks=flags.tasks,
        states=flags.states,
        steps=flags.steps or BUDGETS[flags.suite],
        light=flags.pictures == "light" if flags.pictures else flags.policy_url is None,
        schedule=flags.schedule or ("blocking" if flags.policy_url else "overlap"),
        settings=flags.set,
        out=(flags.out or ROOT / "runs/libero" / flags.policy.stem / flags.suite).resolve(),
        json=flags.json,
        domains=flags.ros_domain,
    )
