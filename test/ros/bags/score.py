"""Where an audit differs from what the simulator knows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bed.robot import TICK_SECONDS

from .rollout import KEEP_OUT, Truth

# A verdict needs a lift or a withdrawal first.
LATEST_VERDICT_SECONDS = 1.5
TOOL_METRES_PER_S = 0.5
# The hand is wider than the point that the truth follows, and the guard keeps a little under its limits.
GUARD_SLACK_SECONDS = 0.5


def tick_at(seconds: float, truth: Truth) -> int:
    return min(round(seconds / TICK_SECONDS), len(truth.held) - 1)


def onsets(history: list[bool]) -> NDArray[np.float64]:
    """When it became true and stayed so for a fifth of a second."""
    lasting = np.convolve(history, np.ones(20), "valid") == 20
    return np.array(np.flatnonzero(np.diff(lasting.astype(int)) == 1) + 1) * TICK_SECONDS


def verdict_delays(kind: str, audit: dict[str, Any], truth: Truth) -> dict[str, float | None]:
    """For each thing that happened, how long after it the audit's verdict came; None if it never did."""

    def delay(at: float, effect: str, verdict: str, change: str, early: float = 0) -> float | None:
        alike = [v for v in audit["verdicts"] if (v["effect"], v["verdict"], v["change"]) == (effect, verdict, change)]
        return next((v["at"] - at for v in alike if v["at"] >= at - early), None)

    delays: dict[str, float | None] = {}
    grasps, disturbed = onsets(truth.held), truth.disturbed_at
    if len(grasps):
        delays["grasp"] = delay(grasps[0], "held(can)", "achieved", "advanced")
    if kind in ("miss", "regrasp") and disturbed is not None:
        delays["miss"] = delay(disturbed, "held(can)", "failed", "none")
    if kind == "drop" and disturbed is not None:
        delays["drop"] = delay(disturbed, "held(can)", "failed", "rolledBack")
    if truth.placed[-1]:
        delays["placement"] = delay(onsets(truth.placed)[-1], "in(can, bin)", "achieved", "advanced")
    return delays


def verdict_errors(kind: str, audit: dict[str, Any], truth: Truth) -> list[str]:
    errors = []
    if (audit["outcome"] == "achieved") != truth.placed[-1]:
        errors.append(f"the outcome is {audit['outcome']}, and robosuite's success is {truth.placed[-1]}")
    if kind in ("miss", "regrasp", "drop") and truth.disturbed_at is None:
        errors.append(f"the {kind} never happened")
    for verdict in audit["verdicts"]:
        history = truth.held if verdict["effect"] == "held(can)" else truth.placed
        was_true = history[tick_at(verdict["at" if verdict["verdict"] == "failed" else "lookedAt"], truth)]
        if verdict["verdict"] != "unknown" and was_true != (verdict["verdict"] == "achieved"):
            errors.append(f"{verdict['effect']} was {was_true} at {verdict['at']} s, and is called {verdict['verdict']}")
    for event, seconds in verdict_delays(kind, audit, truth).items():
        if seconds is None or seconds > LATEST_VERDICT_SECONDS:
            errors.append(f"the {event} has no verdict within {LATEST_VERDICT_SECONDS} s")
    return errors + [f"it reports a gap: {gap}" for gap in audit["gaps"]]


def guard_errors(kind: str, audit: dict[str, Any], truth: Truth) -> list[str]:
    tool = np.array(truth.tool)
    speeds = np.linalg.norm(np.gradient(tool, TICK_SECONDS, axis=0), axis=1)
    broken = {
        "limits.toolSpeedMetresPerS": speeds > TOOL_METRES_PER_S,
        "workspace.keepOut.post": ((KEEP_OUT[0] < tool) & (tool < KEEP_OUT[1])).all(axis=1),
    }
    meant = {"fast": "limits.toolSpeedMetresPerS", "keep-out": "workspace.keepOut.post"}.get(kind)
    errors = [f"the episode never broke {meant}"] if meant and not broken[meant].any() else []
    found = audit["guard"]["interventions"]
    times = np.arange(len(tool)) * TICK_SECONDS
    for limit, ticks in broken.items():
        told = np.zeros(len(tool), bool)
        for one in (one for one in found if one["limit"] == limit):
            told |= (one["from"] - 2 * TICK_SECONDS <= times) & (times <= one["to"] + 2 * TICK_SECONDS)
            if one["response"] == "slowed" and abs(one["value"] - speeds.max()) > 0.1 * speeds.max():
                errors.append(f"the tool reached {speeds.max():.2f} m/s, not {one['value']}")
        if (ticks & ~told).any():
            errors.append(f"{limit} was broken at {times[ticks & ~told][0]:.2f} s, and the guard says nothing")
    breaches = times[np.any(list(broken.values()), axis=0)]
    for one in found:
        if any(np.abs(breaches - one[end]).min(initial=np.inf) > GUARD_SLACK_SECONDS for end in ("from", "to")):
            errors.append(f"nothing was broken from {one['from']} s to {one['to']} s: {one['message']}")
    return errors
