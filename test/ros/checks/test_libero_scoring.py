"""The LIBERO bed's own measures. They need no LIBERO."""

import json
from contextlib import redirect_stderr
from dataclasses import replace
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import TestCase

from libero_bed.history import History, Verdicts, score_log
from libero_bed.options import parse_options
from libero_bed.pace import pace_of
from libero_bed.results import CannotRunError, Episode, Results, Score, broke_promise, rows_of
from libero_bed.steps import pair, watched

GOOD = Score("achieved", None, 130, True, True, False, 2, 0, 0, 0, None)


class LiberoScoring(TestCase):
    def test_each_effect_gets_its_predicate(self) -> None:
        effects = ["open(drawer)", "held(bowl)", "in(bowl, drawer)", "closed(drawer)"]
        steps = pair(effects, [("close", "top_region"), ("in", "black_bowl_1", "top_region")])
        self.assertEqual(
            watched(steps, ["black_bowl_1", "milk_1"]),
            {
                "open(drawer)": ("open", "top_region"),
                "held(bowl)": ("held", "black_bowl_1"),
                "in(bowl, drawer)": ("in", "black_bowl_1", "top_region"),
                "closed(drawer)": ("close", "top_region"),
                "held(milk)": ("held", "milk_1"),
                "in(milk, drawer)": ("in", "milk_1", "top_region"),
            },
        )

    def test_verdicts_are_scored_at_the_time_of_their_look(self) -> None:
        history = History(["held(milk)"])
        for now, true in enumerate([False, True, True, False, True]):
            history.record(now, [true])
        self.assertEqual(history.document("a")["effects"], [{"effect": "held(milk)", "spans": [[1, 3], [4, None]]}])
        entries = [
            {"type": "verdict", "ruling": {"change": "advanced"}, "lookedAt": 2, "at": 3},
            {"type": "verdict", "ruling": {"change": "advanced"}, "lookedAt": 3, "at": 4},
            {"type": "verdict", "ruling": {"change": "rolledBack"}, "lookedAt": 3, "at": 4},
            {"type": "verdict", "ruling": {"change": "rolledBack"}, "lookedAt": 9, "at": 9},
            {"type": "recovery", "rung": "retry", "at": 1},
            {"type": "recovery", "rung": "lookAgain", "at": 1},
        ]
        lines = [json.dumps({**entry, "subgoal": {"effect": {"kind": "held", "subject": "milk"}}}) for entry in entries]
        self.assertEqual(score_log("\n".join(["words", *lines]), history), Verdicts(2, 1, 2, []))

    def test_only_the_gate_must_claim_nothing_false(self) -> None:
        false = replace(GOOD, success=False, goal_at_end=False)
        rows = rows_of({Episode(0, 1, "miss", gate): false for gate in ("evidence", "none")})
        self.assertEqual([(row["falseSuccesses"], broke_promise(row)) for row in rows], [(1, True), (1, False)])

    def test_a_run_resumes_under_the_same_settings_only(self) -> None:
        done, broken = Episode(0, 1, "none", "evidence"), Episode(0, 2, "none", "evidence")
        with TemporaryDirectory() as name:
            folder = Path(name)
            results = Results(folder, {"steps": 280})
            for episode, score in ((done, GOOD), (broken, replace(GOOD, outcome="error"))):
                (folder / episode.name).mkdir(parents=True)
                results.save(episode, score)
            again = Results(folder, {"steps": 280})
            self.assertEqual([again.load(done), again.load(broken)], [GOOD, None])
            with self.assertRaisesRegex(CannotRunError, "other settings: steps"):
                Results(folder, {"steps": 400})

    def test_a_step_is_allowed_its_share_of_the_wait_for_rest(self) -> None:
        options = parse_options(["--policy", "pi05-libero", "--policy-url", "ws://127.0.0.1:1"])
        pace = pace_of(options.preset, options.schedule)
        self.assertAlmostEqual(pace.step_seconds, 0.05 + pace.sections["schedule"]["settleSeconds"] / 5)
        self.assertEqual(pace_of(options.preset, "overlap").step_seconds, 0.05)
        with self.assertRaisesRegex(CannotRunError, "is no preset"):
            pace_of(options.preset.parent.parent / "embedded.yaml", "blocking")

    def test_bad_flags_name_the_next_step(self) -> None:
        self.assertEqual(parse_options(["--states", "3,10-12"]).states, [3, 10, 11, 12])
        for flags, advice in (
            (["--states", "50"], "from 0 to 49"),
            (["--gate", "evidence,luck"], "comma list from evidence"),
            (["--policy", "pi05"], "pi05-libero"),
            (["--policy", "pi05-libero"], "--policy-url"),
            (["--policy-url", "ws://127.0.0.1:1"], "Add --policy"),
        ):
            with redirect_stderr(StringIO()) as said, self.assertRaises(SystemExit):
                parse_options(flags)
            self.assertIn(advice, said.getvalue().splitlines()[-1])
