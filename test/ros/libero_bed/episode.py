"""One run of Pawl or of a baseline on a task, scored from the simulator's own history."""

import json
import shutil
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bed.controllers import RejectedError
from bed.graph import Pawl
from bed.policy_server import policy_server
from bed.robot import TICK_SECONDS

from .cameras import LiberoCameras
from .cell_file import measure_cell
from .disturbances import DISTURBANCES
from .history import History, score_log
from .options import Options
from .pace import LIBERO_STEP_SECONDS, pace_of
from .policy import ScriptedPolicy
from .results import CannotRunError, Episode, Score, write_json
from .robot import LockstepRobot
from .steps import watched
from .suites import load_task
from .world import LiberoWorld

BASELINE = Path(__file__).with_name("baseline.js")
TICKS_PER_STEP = 5
# After the budget, a run has these to confirm a goal that it reached in time. A later goal is no success.
CONFIRM_STEPS = 60
# A run that outlives its own budget by this much has hung.
OVERRUN_SECONDS = 60
SETTLE_TICKS = 50
# These say nothing of the policy's skill or of the gate's.
SERVER_FAULTS = {"policyUnreachable", "policyLate", "policyFailed", "policyInvalid"}
BED_FAULTS = {"internalError", "jointsStale", "cameraLost", "interrupted"}


class TaskBed:
    """A task's world, cameras and cell file, which all its episodes share."""

    def __init__(self, options: Options, index: int) -> None:
        self._options = options
        self.pace = pace_of(options.preset, options.schedule)
        self.world = LiberoWorld(load_task(options.suite, index))
        self.cameras = LiberoCameras(self.world, light=options.light)
        self._cell = measure_cell(self.world, self.cameras, options.out / f"task-{index}/cell", options.preset)
        self._effects = watched(self.world.steps, list(self.world.things))
        # Of the latest episode, from its first command.
        self.seconds = 0.0

    def close(self) -> None:
        self.cameras.close()
        self.world.env.close()

    def play(self, episode: Episode) -> Score:
        score = self._attempt(episode, [])
        begun = '"type":"subgoal"' in (self._options.out / episode.name / "pawl.log").read_text()
        if begun or episode.gate != "evidence" or score.outcome != "needs_person":
            return score
        # Pawl does not send a policy for a thing that it cannot find. The policy must still have its try.
        again = self._attempt(episode, ["recovery.intervene=never"])
        return replace(again, unjudged=f"{score.cause} It ran with recovery.intervene=never.")

    def _attempt(self, episode: Episode, settings: list[str]) -> Score:
        world, options = self.world, self._options
        folder = options.out / episode.name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        mishap, noise = np.random.default_rng([episode.task, episode.state]).spawn(2)
        world.reset(episode.state)
        self.cameras.forget()
        trouble = DISTURBANCES[episode.disturb](world, mishap)
        history, predicates = History(list(self._effects)), list(self._effects.values())
        seconds = round((options.steps + CONFIRM_STEPS) * self.pace.step_seconds, 3)
        goal_step, ticks, failure = None, 0, None
        with ExitStack() as stack:
            # A policy that reads its pictures gets a new pair for each of its steps.
            robot = LockstepRobot(world, self.cameras, noise, TICKS_PER_STEP * (2 if options.light else 1))
            stack.enter_context(closing(robot))
            url = options.url or stack.enter_context(policy_server(lambda: ScriptedPolicy(world)))
            pawl = stack.enter_context(self._start(episode, folder, url, seconds, settings))
            history.record(robot.now, world.truths(predicates))
            try:
                while not pawl.ended() and ticks * TICK_SECONDS < seconds + OVERRUN_SECONDS:
                    moving = robot.started_at is not None
                    robot.tick_with(lambda: not pawl.ended())
                    if not moving:
                        continue
                    ticks += 1
                    history.record(robot.now, world.truths(predicates))
                    trouble.tick(robot.now)
                    if goal_step is None and ticks % TICKS_PER_STEP == 0 and world.succeeded():
                        goal_step = round(ticks * TICK_SECONDS / self.pace.step_seconds)
            except RejectedError as error:
                failure = f"The controller rejected a command: {error}."
            for _ in range(SETTLE_TICKS):
                robot.coast()

        self.seconds = round(ticks * TICK_SECONDS, 3)
        result = result_of(pawl, failure)
        for recording in folder.glob("*.mcap"):
            write_json(recording.with_suffix(".truth.json"), history.document(world.task.name))
        verdicts = score_log(pawl.log.read_text(), history)
        cause = result.get("cause", {}).get("message")
        unknown = (
            f"LIBERO has no check for {', '.join(verdicts.unknown_effects)}." if verdicts.unknown_effects else None
        )
        return Score(
            outcome=result["outcome"],
            cause=cause,
            goal_step=goal_step,
            success=goal_step is not None and goal_step <= options.steps,
            goal_at_end=world.succeeded(),
            disturbed=trouble.happened_at is not None,
            advances=verdicts.advances,
            false_advances=verdicts.false_advances,
            false_holds=verdicts.false_holds,
            limit_violations=robot.limits.over + robot.limits.over_when_late,
            unjudged=cause if result["outcome"] == "unverified" else unknown,
        )

    def _start(self, episode: Episode, folder: Path, url: str, seconds: float, settings: list[str]) -> Pawl:
        policy = {**self._cell["policy"], "url": url}
        if self._options.url:
            # A learned policy has only seen tries that begin there.
            policy["startJointsRad"] = self.world.joints().tolist()
        task = {**self._cell["task"], "maxSeconds": seconds}
        cell = {**self._cell, **self.pace.sections, "policy": policy, "task": task}
        (folder / "cell.yaml").write_text(json.dumps(cell, indent=2))
        arguments = [*(f"--set={each}" for each in [*self._options.settings, *settings]), self.world.task.instruction]
        if episode.gate == "evidence":
            return Pawl("run", folder, arguments)
        slower = self.pace.step_seconds / LIBERO_STEP_SECONDS
        return Pawl(episode.gate, folder, [f"--slower={slower}", *arguments], BASELINE)


def result_of(pawl: Pawl, failure: str | None) -> dict[str, Any]:
    """Raises `CannotRunError` if Pawl refused to start, or the policy's server is of no use."""
    try:
        result = pawl.result()
    except ValueError:
        failure = failure or f"Pawl gave no result, and ended with status {pawl.process.returncode}."
        result = {}
    cause = result.get("error") or result.get("cause") or {}
    if pawl.process.returncode == 2 or cause.get("code") in SERVER_FAULTS:
        raise CannotRunError(f"{cause.get('message')}\nSee {pawl.log}. Once that is mended, the same command resumes.")
    if failure or "error" in result or cause.get("code") in BED_FAULTS:
        return {"outcome": "error", "cause": {"message": failure or cause["message"]}}
    return result
