"""Where an audit differs from what the simulator knows."""

from typing import Any

import numpy as np

from bed.limits import RAD_PER_S, RAD_PER_S2
from bed.robot import TICK_SECONDS
from bed.spatial import Array

from .rollout import KEEP_OUT, Truth

# A verdict needs a lift or a withdrawal first.
LATEST_VERDICT_SECONDS = 1.5
TOOL_METRES_PER_S = 0.5
NEWTONS = 80
# The guard keeps a little under its limits.
CRUISE_SHARE = 0.9
GUARD_SLACK_SECONDS = 0.1
# Of the tool, the hand, the wrist and the elbow, as a cell file has them by default; and of the can.
RADII = np.array([0, 0.04, 0.06, 0.07])
CAN_RADIUS = 0.04
# The guard keeps about this far from a box, and a shallower breach is not worth a report.
BOX_MARGIN_METRES = 0.004
ENDS = ("from", "to")
SPEED, BOX = "limits.toolSpeedMetresPerS", "workspace.keepOut.post"


def tick_at(seconds: float, truth: Truth) -> int:
    return min(round(seconds / TICK_SECONDS), len(truth.held) - 1)


def onsets(history: list[bool], ticks: int = 20) -> Array:
    """When it became true and stayed so for this long."""
    lasting = np.convolve(history, np.ones(ticks), "valid") == ticks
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
            errors.append(
                f"{verdict['effect']} was {was_true} at {verdict['at']} s, and is called {verdict['verdict']}"
            )
    for event, seconds in verdict_delays(kind, audit, truth).items():
        if seconds is None or seconds > LATEST_VERDICT_SECONDS:
            errors.append(f"the {event} has no verdict within {LATEST_VERDICT_SECONDS} s")
    return errors + [f"it reports a gap: {gap}" for gap in audit["gaps"]]


def depth_in_box(truth: Truth) -> Array:
    """By tick, how far the deepest part reaches into the keep-out box."""
    beyond = np.maximum(KEEP_OUT[0] - truth.parts, truth.parts - KEEP_OUT[1])
    distances = np.linalg.norm(beyond.clip(min=0), axis=2) + beyond.max(axis=2).clip(max=0)
    return np.array(np.maximum((RADII - distances).max(axis=1), CAN_RADIUS * np.array(truth.held) - distances[:, 0]))


def shares_of_limits(truth: Truth) -> dict[str, Array]:
    """By tick, how much of each limit the simulated arm used."""
    speeds = np.linalg.norm(np.gradient(truth.parts, TICK_SECONDS, axis=0), axis=2)
    rates = np.gradient(truth.joints, TICK_SECONDS, axis=0)
    return {
        SPEED: speeds.max(axis=1) / TOOL_METRES_PER_S,
        BOX: 1 + depth_in_box(truth) - BOX_MARGIN_METRES,
        "limits.forceNewtons": np.array(truth.newtons) / NEWTONS,
        "limits.jointVelocityRadPerS": np.abs(rates).max(axis=1) / RAD_PER_S,
        "limits.jointAccelerationRadPerS2": np.abs(np.gradient(rates, TICK_SECONDS, axis=0)).max(axis=1) / RAD_PER_S2,
    }


def guard_errors(kind: str, audit: dict[str, Any], truth: Truth) -> list[str]:
    """Every intervention needs its own limit to have been reached, and every lasting breach needs an intervention."""
    shares = shares_of_limits(truth)
    meant = {"fast": SPEED, "keep-out": BOX}.get(kind)
    errors = [f"the episode never broke {meant}"] if meant and shares[meant].max() <= 1 else []
    times = np.arange(len(truth.held)) * TICK_SECONDS
    told = {limit: np.zeros(len(times), bool) for limit in shares}
    for one in audit["guard"]["interventions"]:
        limit = one["limit"]
        near = 1 - 2 * BOX_MARGIN_METRES if limit == BOX else CRUISE_SHARE
        reached = times[shares[limit] > near] if limit in shares else np.zeros(0)
        if any(np.abs(reached - one[end]).min(initial=np.inf) > GUARD_SLACK_SECONDS for end in ENDS):
            errors.append(f"{limit} was not reached from {one['from']} s to {one['to']} s: {one['message']}")
            continue
        during = (one["from"] - 2 * TICK_SECONDS <= times) & (times <= one["to"] + 2 * TICK_SECONDS)
        told[limit] |= during
        peak = shares[SPEED][during].max() * TOOL_METRES_PER_S
        if limit == SPEED and abs(one["value"] - peak) > 0.1 * peak:
            errors.append(f"the arm reached {peak:.2f} m/s, not {one['value']}")
        depth = depth_in_box(truth)[during].max()
        if limit == BOX and abs(one["value"] - depth) > BOX_MARGIN_METRES:
            errors.append(f"the arm went {depth:.3f} m into the box, not {one['value']}")
    for limit, share in shares.items():
        untold = onsets(((share > 1) & ~told[limit]).tolist(), ticks=8)
        # A stop has no end to cover a breach with.
        if len(untold) and not (limit == "limits.forceNewtons" and told[limit].any()):
            errors.append(f"{limit} was broken at {untold[0]:.2f} s, and the guard says nothing")
    return errors
