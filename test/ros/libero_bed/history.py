"""When each effect was true by the simulator, and what Pawl's log is worth beside that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

# As `pawl bench` counts them.
HOLDING_RUNGS = {"policyRetries", "putBack", "retry", "agent", "askPerson"}
# Less than a tick, for a stamp that has been rounded.
ROUNDING_SECONDS = 0.001
# Contacts flicker, so what is true for less than this was never true.
FLICKER_SECONDS = 0.05


class History:
    def __init__(self, effects: Sequence[str]) -> None:
        # From, and until or None. Times are the cell's.
        self.spans: dict[str, list[list[Any]]] = {effect: [] for effect in effects}

    def record(self, now: float, truths: Sequence[bool]) -> None:
        for spans, true in zip(self.spans.values(), truths, strict=True):
            running = bool(spans) and spans[-1][1] is None
            if true and not running:
                spans.append([round(now, 3), None])
            elif running and not true:
                spans[-1][1] = round(now, 3)
                if now - spans[-1][0] < FLICKER_SECONDS:
                    spans.pop()

    def held_at(self, effect: str, time: float) -> bool:
        at = time + ROUNDING_SECONDS
        return any(start <= at and (end is None or at < end) for start, end in self.spans[effect])

    def document(self, group: str) -> dict[str, Any]:
        """What `pawl collect` reads beside a recording."""
        effects = [{"effect": effect, "spans": spans} for effect, spans in self.spans.items()]
        return {"version": 1, "group": group, "effects": effects}


@dataclass(frozen=True)
class Verdicts:
    advances: int
    false_advances: int
    false_holds: int
    # Those of another plan than the grammar's. No verdict on them counts as false.
    unknown_effects: list[str]


def score_log(log: str, history: History) -> Verdicts:
    advances = false_advances = false_holds = 0
    unknown = set()
    for entry in (json.loads(line) for line in log.splitlines() if line.startswith("{")):
        if entry.get("type") not in ("verdict", "recovery"):
            continue
        stated = entry["subgoal"]["effect"]
        effect = f"{stated['kind']}({', '.join(stated[key] for key in ('subject', 'target') if key in stated)})"
        change = entry.get("ruling", {}).get("change")
        advances += change == "advanced"
        if effect not in history.spans:
            unknown.add(effect)
            continue
        true = history.held_at(effect, entry.get("lookedAt", entry["at"]))
        false_advances += change == "advanced" and not true
        false_holds += true and (change == "rolledBack" or entry.get("rung") in HOLDING_RUNGS)
    return Verdicts(advances, false_advances, false_holds, sorted(unknown))
