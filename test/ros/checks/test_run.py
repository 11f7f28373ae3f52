"""`pawl run`: both outputs, signals and refusals."""

import signal

import numpy as np

from .stand_in import WithArm

TASK = "pick up the red cube"


class Run(WithArm):
    def interrupt(self, number: signal.Signals, *arguments: str) -> None:
        pawl = self.start("run", TASK, *arguments)
        self.wait_for_motion(pawl)
        pawl.process.send_signal(number)
        result = self.wait_for_exit(pawl, 3)
        self.assertEqual((result["outcome"], result["cause"]["code"]), ("stopped", "interrupted"))
        self.assertEqual(set(self.arm.grips), {0.8}, "the grip is kept")

    def test_sigint_leaves_a_stop(self) -> None:
        self.interrupt(signal.SIGINT)
        self.assert_last_trajectory_is_a_stop()

    def test_sigterm_leaves_a_stop(self) -> None:
        self.interrupt(signal.SIGTERM)
        self.assert_last_trajectory_is_a_stop()

    def test_a_pose_output_moves_and_stops(self) -> None:
        self.interrupt(signal.SIGTERM, "--set=ros.arm={output: pose, topic: /pose}")
        self.assertEqual(self.arm.trajectories, [])
        self.arm.run_for(0.5)
        np.testing.assert_allclose(self.arm.poses[-1], self.arm.poses[-2], atol=2e-4)
        np.testing.assert_allclose(self.arm.poses[-1], self.arm.tool().position, atol=2e-3)

    def test_a_killed_pawl_leaves_a_still_arm(self) -> None:
        pawl = self.start("run", TASK)
        self.wait_for_motion(pawl)
        pawl.process.kill()
        killed_at = self.arm.tool().position
        self.arm.run_for(0.5)
        self.assertLess(float(np.linalg.norm(self.arm.tool().position - killed_at)), 0.02)
        np.testing.assert_allclose(self.arm.joints, self.arm.trajectories[-1].points[-1].positions)

    def test_silent_joints_stop_the_run(self) -> None:
        pawl = self.start("run", TASK)
        self.wait_for_motion(pawl)
        self.arm.silent = True
        self.assertEqual(self.wait_for_exit(pawl, 3)["cause"]["code"], "jointsStale")

    def test_a_dead_simulator_ends_the_run(self) -> None:
        self.arm.publishes_clock = True
        pawl = self.start("run", TASK, "--set=ros={useSimTime: true, clockTimeoutSeconds: 1}")
        self.wait_for_motion(pawl)
        self.arm.silent = True
        self.assertIn("/clock has stood still", self.wait_for_exit(pawl, 3)["cause"]["message"])

    def test_missing_topics_are_named(self) -> None:
        wrong = "--set=ros={startTimeoutSeconds: 1, joints: {topic: /nobody}, gripper: {topic: /deaf}}"
        pawl = self.start("run", TASK, wrong, "--ros-args", "-p", "use_sim_time:=true")
        error = self.wait_for_exit(pawl, 2)["error"]
        self.assertEqual(error["code"], "signalMissing")
        self.assertRegex(error["message"], r"(?s)/clock .*/nobody .*/deaf ")
        self.assertEqual(self.arm.trajectories, [])

    def test_bad_names_are_refused(self) -> None:
        for arguments, code in (
            (["--set=ros.arm.topic=no such topic"], "badTopic"),
            (["--set=ros.nodeName=1 2"], "rosRefused"),
            (["--ros-args", "--nonsense"], "rosRefused"),
        ):
            self.assertEqual(self.wait_for_exit(self.start("run", TASK, *arguments), 2)["error"]["code"], code)

    def test_the_stand_in_presets_are_refused(self) -> None:
        for preset in ("stand-in", "stand-in-retrying"):
            error = self.wait_for_exit(self.start("run", TASK, "--policy", preset), 2)["error"]
            self.assertRegex(error["message"], "stand-in")
            self.assertNotEqual(error["code"], "cameraMissing")
        self.assertEqual(self.arm.trajectories, [])
