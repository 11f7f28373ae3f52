"""Runs a LIBERO suite through Pawl, and fails if an advance is false, a limit is broken or an episode has an error."""

import json
import sys
from contextlib import closing
from itertools import product

from bed.graph import private_graph

from .options import Options, parse_options
from .results import CannotRunError, Episode, Results, Score, broke_promise, rows_of, table, write_json


def describe(score: Score) -> str:
    goal = "no goal" if score.goal_step is None else f"goal at step {score.goal_step}"
    return f"{score.outcome}; LIBERO: {goal}" + (f". {score.cause}" if score.cause else "")


def play_all(options: Options) -> dict[Episode, Score]:
    stated = {"suite": options.suite, "steps": options.steps, "pictures": "light" if options.light else "full"}
    stated["schedule"] = options.schedule
    results = Results(options.out, {**stated, "preset": options.preset.read_text(), "set": options.settings})
    grid = product(options.tasks, options.states, options.gates, options.disturbances)
    episodes = [Episode(task, state, disturb, gate) for task, state, gate, disturb in grid]
    scores = {episode: score for episode in episodes if (score := results.load(episode))}
    for task in options.tasks:
        left = [episode for episode in episodes if episode.task == task and episode not in scores]
        if not left:
            continue
        # LIBERO takes seconds to load, and a finished run needs none of it.
        from .episode import TaskBed

        with closing(TaskBed(options, task)) as bed:
            for episode in left:
                scores[episode] = score = bed.play(episode)
                results.save(episode, score)
                print(f"[{len(scores)}/{len(episodes)}] {episode.name}: {describe(score)}", file=sys.stderr)
    return {episode: scores[episode] for episode in episodes}


def main() -> int:
    options = parse_options()
    try:
        with private_graph(options.domains):
            scores = play_all(options)
    except (CannotRunError, KeyboardInterrupt) as error:
        message = str(error) or "Interrupted. The same command resumes."
        print(message, file=sys.stderr)
        if options.json:
            print(json.dumps({"error": {"code": "cannotRun", "message": message}}))
        return 2
    rows = rows_of(scores)
    unjudged = {
        f"task-{episode.task} {episode.gate}": score.unjudged for episode, score in scores.items() if score.unjudged
    }
    run = {"suite": options.suite, "policy": options.policy, "steps": options.steps, "schedule": options.schedule}
    document = {**run, "tasks": options.tasks, "states": options.states, "rows": rows, "unjudged": unjudged}
    write_json(options.out / "rows.json", document)
    notes = [f"Not judged, {name}: {why}" for name, why in unjudged.items()]
    heading = f"{options.suite}, {options.steps} steps. Policy: {options.policy}."
    print(json.dumps(document, indent=2) if options.json else "\n".join([heading, "", table(rows), *notes]))
    return int(any(map(broke_promise, rows)))


if __name__ == "__main__":
    sys.exit(main())
