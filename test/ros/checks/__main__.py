"""Runs the test modules side by side, each in a process and a ROS domain of its own: they mostly wait."""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# They start first, so that none is left to run alone at the end.
LONGEST = ("test_doctor", "test_serial", "test_init", "test_daemon", "test_run", "test_safety", "test_served")


def run(module: str) -> bool:
    started = time.monotonic()
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-m", "unittest", "-v", f"checks.{module}"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False, text=True)
    print(f"== {module}, {time.monotonic() - started:.0f} s\n{done.stdout}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help="such as test_run; without any, all")
    parser.add_argument("--jobs", type=int, default=3)
    options = parser.parse_args()
    others = {file.stem for file in Path(__file__).parent.glob("test_*.py")} - set(LONGEST)
    modules = options.modules or [*LONGEST, *sorted(others)]
    with ThreadPoolExecutor(options.jobs) as pool:
        failed = [module for module, passed in zip(modules, pool.map(run, modules), strict=True) if not passed]
    print(f"Failed: {', '.join(failed)}" if failed else f"All {len(modules)} modules passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
