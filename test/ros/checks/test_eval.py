"""`pawl eval` on `pawl sim`, which it knows only as a ROS robot."""

import json
import tempfile
from pathlib import Path
from unittest import TestCase

from bed.graph import Pawl, private_graph, replays_exactly

from .outputs import SPEED
from .served import PATIENCE_SECONDS, TASK, Served

CORNER = {"minMetres": [0.36, -0.06, 0], "maxMetres": [0.44, 0.02, 0.05]}


class Trials(TestCase):
    def test_a_reverse_task_resets_the_cell_between_trials(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(private_graph())
        served = self.enterContext(Served(folder, [f"--speed={SPEED}", "--seed=5"]))
        reset = ["--reset-task=put the red cube in the corner", "--reset-skill=geometric"]
        flags = [TASK, "--trials=2", f"--set=places.corner={json.dumps(CORNER)}", *reset]
        pawl = self.enterContext(Pawl("eval", folder, flags))
        status = pawl.process.wait(4 * PATIENCE_SECONDS)
        self.assertEqual(status, 0, pawl.log.read_text())
        (row,) = pawl.result()["rows"]
        self.assertEqual((row["trials"], row["unaided"]), (2, 2))
        self.assertNotIn("agreed", row, "it has no truth to see")
        truth = served.finish()["truth"]
        self.assertEqual((truth["success"], truth["lifts"], truth["limitViolations"]), (True, 4, 0))
        self.assertTrue(replays_exactly(str(next(folder.glob("eval/episodes/*/2.mcap")))))
