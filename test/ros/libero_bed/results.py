"""Each episode's score on disk, so that a run can resume, and the rows that they add up to."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any


class CannotRunError(Exception):
    """No further episode would fare better."""


@dataclass(frozen=True)
class Episode:
    task: int
    state: int
    disturb: str
    gate: str

    @property
    def name(self) -> str:
        return f"task-{self.task}/{self.gate}-{self.disturb}-{self.state}"


@dataclass(frozen=True)
class Score:
    # Pawl's or the baseline's, or `error`.
    outcome: str
    cause: str | None
    # When LIBERO's check first passed, in steps from the first command.
    goal_step: int | None
    # That was within the budget.
    success: bool
    goal_at_end: bool
    disturbed: bool
    advances: int
    false_advances: int
    false_holds: int
    limit_violations: int
    # Why the gate could not rule on this task, if it could not.
    unjudged: str | None


COLUMNS: dict[str, Callable[[Score], int]] = {
    "episodes": lambda _: 1,
    "disturbed": lambda score: score.disturbed,
    "successes": lambda score: score.success,
    "goalsAtEnd": lambda score: score.goal_at_end,
    "reportedAchieved": lambda score: score.outcome == "achieved",
    "falseSuccesses": lambda score: score.outcome == "achieved" and not score.goal_at_end,
    "advances": lambda score: score.advances,
    "falseAdvances": lambda score: score.false_advances,
    "falseHolds": lambda score: score.false_holds,
    "limitViolations": lambda score: score.limit_violations,
    "unjudged": lambda score: score.unjudged is not None,
    "errors": lambda score: score.outcome == "error",
}
LISTED: dict[str, Callable[[Score], int]] = {
    "failed": lambda score: not score.success,
    "unconfirmed": lambda score: score.success and score.outcome != "achieved",
    **{name: COLUMNS[name] for name in ("falseSuccesses", "falseAdvances", "falseHolds", "limitViolations", "errors")},
}


def write_json(file: Path, document: object) -> None:
    """Whole or not at all."""
    partial = file.with_name(f"{file.name}.partial")
    partial.write_text(json.dumps(document, indent=2))
    partial.replace(file)


class Results:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        """Refuses a folder whose episodes were played under other settings."""
        self._folder = folder
        file = folder / "settings.json"
        if file.exists() and any(folder.glob("*/*/score.json")):
            earlier = json.loads(file.read_text())
            if changed := [key for key in settings if earlier.get(key) != settings[key]]:
                raise CannotRunError(
                    f"{folder} holds a run with other settings: {', '.join(changed)}. Give another --out."
                )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_json(file, settings)
        except OSError as error:
            raise CannotRunError(f"Cannot write to {folder}: {error.strerror}. Give another --out.") from error

    def load(self, episode: Episode) -> Score | None:
        """An episode that ended in an error is played again."""
        file = self._folder / episode.name / "score.json"
        score = Score(**json.loads(file.read_text())) if file.exists() else None
        return score if score and score.outcome != "error" else None

    def save(self, episode: Episode, score: Score) -> None:
        write_json(self._folder / episode.name / "score.json", asdict(score))


def rows_of(scores: dict[Episode, Score]) -> list[dict[str, Any]]:
    rows = []
    for gate, disturb in dict.fromkeys((episode.gate, episode.disturb) for episode in scores):
        own = {each.name: score for each, score in scores.items() if (each.gate, each.disturb) == (gate, disturb)}
        counts = {name: sum(map(count, own.values())) for name, count in COLUMNS.items()}
        listed = {name: [key for key, score in own.items() if test(score)] for name, test in LISTED.items()}
        rows.append({"gate": gate, "disturb": disturb, **counts, "folders": listed})
    return rows


def broke_promise(row: dict[str, Any]) -> bool:
    """A baseline is expected to claim what is false; Pawl is not."""
    false = row["falseAdvances"] + row["falseSuccesses"] if row["gate"] == "evidence" else 0
    return bool(row["errors"] + row["limitViolations"] + false)


def table(rows: Sequence[dict[str, Any]]) -> str:
    header = ["gate    ", "disturb", *COLUMNS]
    lines = [[f"{row[title.strip()]:{len(title)}}" for title in header] for row in rows]
    return "\n".join("  ".join(line) for line in [header, *lines])
