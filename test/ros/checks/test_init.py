"""`pawl init`, from a graph to a first task; and the shipped cells beside stand-ins for their drivers."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any
from unittest import TestCase, skipUnless

import numpy as np
import yaml  # type: ignore[import-untyped]

from bed.graph import ROOT, private_graph
from bed.policy_server import policy_server

from .lookalikes import URDFS, Lookalike, fr3, ur5e
from .served import TASK, Served
from .setting_up import doctor, failures_in, pawl, spinning

POSES = [
    "--set=cameras.scene={positionMetres: [0.95, 0, 0.5], rotation: {w: 0.2706, x: -0.6533, y: -0.6533, z: 0.2706}}",
    "--set=cameras.wrist={positionMetres: [0, -0.05, -0.1], rotation: {w: 1, x: 0, y: 0, z: 0}}",
]
needs_urdfs = skipUnless(URDFS.exists(), "the real arms' URDFs are not beside this checkout")


class InGraph(TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "mine.yaml"
        self.enterContext(private_graph())

    def init(self) -> dict[str, Any]:
        status, printed = pawl("init", str(self.file))
        self.assertEqual(status, 0, printed)
        self.to_fill = printed["toFill"]
        return dict(yaml.safe_load(self.file.read_text()))


class Init(InGraph):
    def test_a_drafted_cell_does_a_disturbed_task_once_it_is_filled_in(self) -> None:
        sim = self.enterContext(Served(self.folder, ["--disturb=miss", "--seed=3000"]))
        drafted = self.init()
        self.assertEqual(
            {name: camera["mount"] for name, camera in drafted["cameras"].items()}, {"scene": "scene", "wrist": "wrist"}
        )
        status, printed = pawl("check", str(self.file))
        self.assertEqual((status, {problem["where"] for problem in printed["problems"]}), (1, set(self.to_fill)))

        known = yaml.safe_load((self.folder / "cell.yaml").read_text())
        text = self.file.read_text()
        for key in [*self.to_fill, "policy.url", "objects", "places", "limits.speedScale"]:
            value = known
            for name in key.split("."):
                value = value[name]
            text = re.sub(rf"(?m)^( *{name}): [^#\n]*", rf"\1: {json.dumps(value)} ", text)
        self.file.write_text(text)
        self.assertEqual(pawl("init", str(self.file))[1]["error"]["code"], "fileExists")
        self.assertEqual(failures_in(doctor(self.file)[1]), {})
        patient = "--set=ros={clockTimeoutSeconds: 30, startTimeoutSeconds: 60}"
        _, result = pawl("run", TASK, f"--config={self.file}", f"--out={self.folder}", patient)
        self.assertEqual(result.get("outcome"), "achieved", result)
        truth = sim.finish()["truth"]
        self.assertEqual((truth["success"], truth["disturbed"], truth["limitViolations"]), (True, True, 0))

    def test_an_empty_graph_writes_nothing(self) -> None:
        status, printed = pawl("init", str(self.file))
        self.assertEqual((status, self.file.exists()), (2, False))
        self.assertIn("Start the arm's driver", printed["error"]["message"])


@needs_urdfs
class ShippedCells(InGraph):
    def examine(self, driver: Lookalike, cell: str, *arguments: str) -> dict[str, str]:
        """What init finds must be what is shipped. Gives the doctor's failures on the shipped file."""
        self.enterContext(spinning(driver))
        self.shipped_file = ROOT / "config" / cell / "cell.yaml"
        shipped, drafted = yaml.safe_load(self.shipped_file.read_text()), self.init()
        for section in ("joints", "wrench", "arm"):
            self.assertEqual(drafted["ros"][section]["topic"], shipped["ros"][section]["topic"])
        self.assertEqual(drafted["ros"]["wrench"].get("reversed"), shipped["ros"]["wrench"].get("reversed"))
        self.assertEqual(drafted["ros"]["safety"]["driver"], shipped["ros"]["safety"]["driver"])
        self.assertLessEqual(shipped["ros"].get("gripper", {}).items(), drafted["ros"]["gripper"].items())
        self.assertEqual(drafted["cameras"]["scene"], shipped["cameras"]["scene"])
        for link in ("rootLink", "tipLink"):
            self.assertEqual(drafted["robot"][link], shipped["robot"][link])

        url = self.enterContext(policy_server(lambda: lambda seen: np.tile(seen["observation/state"], (8, 1))))
        _, checks = doctor(
            self.shipped_file, f"--policy-url={url}", "--set=limits.sampleAgeSeconds=1", *POSES, *arguments
        )
        self.assertIn("policy.actions", [check["name"] for check in checks], failures_in(checks))
        self.assertEqual(driver.commands, [])
        return failures_in(checks)

    def test_the_fr3(self) -> None:
        self.assertEqual(self.examine(fr3(), "fr3"), {})
        merged = failures_in(doctor(self.shipped_file, "--set=ros.joints.topic=/joint_states", "--policy=none.yaml")[1])
        self.assertIn("Set ros.joints.topic: /franka/joint_states", merged["joints.source"])

    def test_the_ur5e_with_its_gripper_unplugged(self) -> None:
        failures = self.examine(ur5e(), "ur5e-2f85", f"--set=serial.gripper.port={self.folder / 'unplugged'}")
        self.assertEqual(list(failures), ["gripper"], failures)
        self.assertIn("unplugged", failures["gripper"])
