"""How long one of LIBERO's steps takes in the cell's time.

An arm under Pawl trails its rows by more than LIBERO's does, and a relative chunk starts from where the arm is. If
chunks overlap, part of each step is lost. If the arm comes to rest after each chunk, a step goes as far as in LIBERO.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

from .results import CannotRunError

LIBERO_STEP_SECONDS = 0.05
SETTLE_SECONDS = 0.3
# Pawl's own defaults for how long a policy may take.
PATIENCE: dict[str, dict[str, float]] = {
    "triggers": {"noProgressSeconds": 1.5},
    "recovery": {"pauseSeconds": 5, "attemptSeconds": 30},
}


@dataclass(frozen=True)
class Pace:
    step_seconds: float
    # For the cell file.
    sections: dict[str, Any]


def pace_of(preset: Path, schedule: str) -> Pace:
    if schedule == "overlap":
        return Pace(LIBERO_STEP_SECONDS, {})
    try:
        actions = yaml.safe_load(preset.read_text())["actions"]
        step_seconds = 1 / actions["rateHz"] + SETTLE_SECONDS / actions["stepsPerChunk"]
    except (yaml.YAMLError, LookupError, TypeError, ZeroDivisionError) as error:
        advice = "Copy one from config/presets."
        raise CannotRunError(f"{preset} is no preset with actions.rateHz and stepsPerChunk. {advice}") from error
    # The policy gets as many steps before Pawl loses patience as it would in real time.
    slower = step_seconds / LIBERO_STEP_SECONDS
    patience = {name: {key: slower * value for key, value in keys.items()} for name, keys in PATIENCE.items()}
    return Pace(step_seconds, {"schedule": {"mode": "blocking", "settleSeconds": SETTLE_SECONDS}, **patience})
