"""The serial drivers against pymodbus and the makers' SDKs, and under a disturbed task."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import scservo_sdk

from bed.graph import ROOT, private_graph, replays_exactly
from bed.policy_server import policy_server

from .serial_devices import Device, Dynamixel, Feetech, Robotiq, Wire
from .serial_task import play

SO101 = ROOT / "test/robot/serial"
CALIBRATION = json.loads((SO101 / "so101.json").read_text())


def pawl(device: Device, *arguments: str) -> dict[str, Any]:
    """PORT in an argument stands for the device's."""
    with Wire(device) as wire:
        words = [word.replace("PORT", wire.port) for word in arguments]
        command = ["node", str(ROOT / "bin/pawl.js"), *words, "--json", "--set=serial.replySeconds=2"]
        ran = subprocess.run(command, capture_output=True, check=False, timeout=120)
    return {**json.loads(ran.stdout), "status": ran.returncode}


class Serial(unittest.TestCase):
    def close(self, device: Device, driver: str, *flags: str) -> dict[str, Any]:
        status = pawl(device, "gripper", "close", f"--driver={driver}", "--port=PORT", *flags)
        self.assertEqual((status["status"], status.get("holding"), status.get("fault")), (0, True, None), status)
        return status

    def test_robotiq_frames_are_those_of_pymodbus_and_the_manual(self) -> None:
        gripper = Robotiq()
        gripper.thing = 189
        status = self.close(gripper, "robotiq-2f-140", "--force-share=1", "--set=serial.gripper.speedShare=1")
        self.assertAlmostEqual(status["openingMetres"], 0.14 * 41 / 227)
        manual = [
            "09 04 07 d0 00 03 b1 ce",
            "09 10 03 e8 00 03 06 00 00 00 00 00 00 73 30",
            "09 10 03 e8 00 03 06 01 00 00 00 00 00 72 e1",
            "09 10 03 e8 00 03 06 09 00 00 ff ff ff 42 29",
        ]
        self.assertEqual(list(dict.fromkeys(gripper.frames)), manual)

    def test_dynamixel_packets_are_those_of_its_sdk(self) -> None:
        # This goal is FF FF FD FF, which looks like a header.
        closed = -131073
        servo = Dynamixel(position=closed + 800, thing=closed + 200)
        status = self.close(servo, "dynamixel", f"--closed-position={closed}", f"--open-position={closed + 800}")
        self.assertEqual([status[key] for key in ("openingMetres", "effort", "celsius")], [0.02, 1, 41])
        caps = [("Bus Watchdog", 0), ("Goal Current", 525), ("Profile Velocity", 223)]
        goal = ("Goal Position", closed)
        self.assertEqual(servo.written, [*caps, goal, ("Torque Enable", 1), goal])
        self.assertTrue(all(servo.stuffed.values()), servo.stuffed)

    def test_feetech_packets_are_those_of_its_sdk(self) -> None:
        bus = Feetech(CALIBRATION, thing=2350)
        status = self.close(bus, "feetech")
        self.assertEqual([status[key] for key in ("openingMetres", "effort", "celsius")], [0.02, 1, 41])
        sent = [bus.word(6, at) for at in (scservo_sdk.SMS_STS_GOAL_POSITION_L, scservo_sdk.SMS_STS_GOAL_SPEED_L)]
        self.assertEqual(sent, [2000, 1700])

    def test_an_so101_parks_with_the_packets_of_its_sdk(self) -> None:
        bus, park = Feetech(CALIBRATION), [0.2, -0.4, 0.3, 0.1, -0.5]
        arm = json.dumps({"port": "PORT", "parkRadians": park})
        with private_graph():
            result = pawl(bus, "park", f"--config={SO101 / 'so101.yaml'}", f"--set=serial.arm={arm}")
        self.assertEqual(result, {"parked": True, "status": 0})
        for motor, radians in zip(CALIBRATION.values(), park, strict=False):
            position = bus.word(motor["id"], scservo_sdk.SMS_STS_PRESENT_POSITION_L)
            degrees = (position - (motor["range_min"] + motor["range_max"]) / 2) * 360 / 4095
            self.assertAlmostEqual(degrees, radians * 57.2958, delta=0.2)
            self.assertEqual(bus.tables[motor["id"]][scservo_sdk.SMS_STS_TORQUE_ENABLE], 0)
        self.assertLessEqual({scservo_sdk.INST_SYNC_READ, scservo_sdk.INST_SYNC_WRITE}, bus.instructions)

    def test_calibrating_the_jaw_of_an_so101_leaves_its_arm_where_it_is(self) -> None:
        bus = Feetech(CALIBRATION)
        arm = json.dumps({"port": "PORT", "parkRadians": [0.2, -0.4, 0.3, 0.1, -0.5]})
        with private_graph():
            flags = [f"--config={SO101 / 'so101.yaml'}", f"--set=serial.arm={arm}"]
            result = pawl(bus, "calibrate", "gripper", "--empty", *flags)
        self.assertEqual(result["status"], 0, result)
        self.assertLess(bus.farthest, 5)
        self.assertEqual([table[scservo_sdk.SMS_STS_TORQUE_ENABLE] for table in bus.tables.values()], [1] * 6)

    def test_a_stop_that_a_daemon_left_latched_keeps_the_arm_and_the_jaw_still(self) -> None:
        with private_graph(), tempfile.TemporaryDirectory() as out:
            journal = Path(out, "journal.json")
            journal.write_text("{")
            arm = json.dumps({"port": "PORT", "parkRadians": [0, 0, 0, 0, 0]})
            flags = [f"--config={SO101 / 'so101.yaml'}", f"--set=serial.arm={arm}", f"--set=journal.file={journal}"]
            camera = ["calibrate", "camera", "--move", "--set=cameras.scene={mount: scene, imageTopic: /image}"]
            for command in (["park"], ["calibrate", "gripper", "--empty"], camera):
                bus = Feetech(CALIBRATION)
                result = pawl(bus, *command, *flags)
                self.assertEqual((result["status"], result["error"]["code"], bus.instructions), (2, "stopped", set()))

    def test_a_run_on_an_so101_ends_parked_and_replays(self) -> None:
        bus = Feetech(CALIBRATION)
        rising = np.tile([0, 0, 0.003, 0, 0, 0, -1], (8, 1))
        with private_graph(), tempfile.TemporaryDirectory() as out, policy_server(lambda: lambda _: rising) as url:
            flags = [f"--config={SO101 / 'so101.yaml'}", "--set=serial.arm.port=PORT", f"--policy-url={url}"]
            self.assertEqual(pawl(bus, "gripper", "open", *flags[:2])["openingMetres"], 0.08)
            flags.append("--set=serial.arm.parkRadians=[0, 0, 0, 0, 0]")
            result = pawl(bus, "run", "wave", "--unverified", "--max-seconds=2", f"--out={out}", *flags)
            self.assertEqual((result.get("outcome"), result.get("faults")), ("unverified", []), result)
            self.assertTrue(replays_exactly(result["recording"]))
        self.assertGreater(bus.farthest, 50)
        for table in bus.tables.values():
            self.assertEqual(table[scservo_sdk.SMS_STS_TORQUE_ENABLE], 0)
        self.assertLess(max(map(bus.away, range(1, 6))), 5)

    def test_a_slip_is_felt_over_the_wire_and_the_task_succeeds(self) -> None:
        with private_graph(), tempfile.TemporaryDirectory() as folder:
            episode, goals = play(Path(folder), ["--disturb=slip", "--seed=3000"])
        self.assertEqual(episode.problems(), [])
        self.assertIn("failed", episode.result["subgoals"][0]["verdicts"])
        self.assertIn(goals, range(4, 12), "one goal for each opening and closing")
