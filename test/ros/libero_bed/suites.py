"""LIBERO's tasks, and what Pawl's grammar makes of each."""

import json
import logging
import subprocess
from contextlib import redirect_stdout
from dataclasses import dataclass

import numpy as np

from bed.graph import PAWL
from bed.spatial import Array

# robosuite announces its optional packages as it is imported.
logging.disable(logging.WARNING)
from libero.libero import benchmark  # noqa: E402
from libero.libero.envs.env_wrapper import ControlEnv  # noqa: E402

logging.disable(logging.NOTSET)


@dataclass(frozen=True)
class Task:
    index: int
    name: str
    instruction: str
    bddl_file: str
    states: Array


def load_task(suite: str, index: int) -> Task:
    with redirect_stdout(None):
        tasks = benchmark.get_benchmark_dict()[suite]()
    task = tasks.get_task(index)
    states = np.asarray(tasks.get_task_init_states(index))
    return Task(index, task.name, task.language, tasks.get_task_bddl_file_path(index), states)


def open_environment(task: Task) -> ControlEnv:
    """With no renderer of its own."""
    return ControlEnv(
        task.bddl_file, use_camera_obs=False, has_offscreen_renderer=False, hard_reset=False, ignore_done=True
    )


def planned_effects(task: Task) -> list[str]:
    """Empty if the grammar refuses the instruction."""
    done = subprocess.run(["node", str(PAWL), "plan", "--json", task.instruction], capture_output=True, check=False)
    if not done.stdout:
        raise RuntimeError(f"pawl plan failed. Has `npm run build` been run?\n{done.stderr.decode()[-500:]}")
    return [subgoal["effect"] for subgoal in json.loads(done.stdout).get("subgoals", [])]
