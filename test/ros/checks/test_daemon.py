"""`pawl daemon`: tasks, the stop and its clearing."""

from typing import Any

from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from bed.graph import Pawl

from .stand_in import WithArm

TASK = "pick up the red cube"


class Daemon(WithArm):
    def hear(self, event: str) -> dict[str, Any]:
        """The next status of this kind; those before it are dropped."""
        statuses = self.arm.statuses
        self.arm.run_until(lambda: any(status["event"] == event for status in statuses))
        while (status := statuses.pop(0))["event"] != event:
            pass
        return status

    def refusal_of(self, task: str) -> str:
        self.arm.tasks.publish(String(data=task))
        return str(self.hear("refused")["error"]["code"])

    def test_task_stop_clear_and_exit(self) -> None:
        arm, pawl = self.arm, self.start("daemon")
        self.assertEqual(self.hear("ready")["state"], "idle")
        arm.run_until(arm.tasks.get_subscription_count)
        arm.run_for(0.3)
        self.assertEqual(self.refusal_of("x" * 100_000), "taskTooLong")
        self.assertEqual(self.refusal_of(" "), "unclearTask")
        self.assertEqual(arm.trajectories, [])

        arm.tasks.publish(String(data=TASK))
        self.assertEqual(self.hear("accepted")["state"], "running")
        self.assertEqual(self.refusal_of(TASK), "busy")
        self.wait_for_motion(pawl)
        self.assertTrue(arm.call("/pawl/stop"))
        ended = self.hear("result")
        self.assertEqual((ended["state"], ended["result"]["outcome"]), ("stopped", "stopped"))
        self.assertEqual(self.refusal_of(TASK), "stopped")

        with self.staying_still():
            self.assertTrue(arm.call("/pawl/clear_stop"))
            self.assertEqual(self.hear("cleared")["state"], "idle")

        arm.tasks.publish(String(data=TASK))
        self.wait_for_motion(pawl)
        pawl.process.terminate()
        self.assertEqual(self.wait_for_exit(pawl, 0), {"tasks": 2})
        self.assertEqual(self.hear("result")["result"]["cause"]["code"], "interrupted")
        self.assert_last_trajectory_is_a_stop()

    def ctl(self, pawl: Pawl, *words: str) -> dict[str, Any]:
        return pawl.ctl(*words, tick=lambda: self.arm.run_for(0.01))

    def restart(self, pawl: Pawl) -> Pawl:
        pawl.process.kill()
        self.arm.run_for(1)
        self.arm.statuses.clear()
        # The killed node stays listed for a while.
        return self.start("daemon", "--set=ros.arm.allowOtherPublishers=true")

    def test_a_killed_daemon_comes_back_still_and_keeps_its_stop(self) -> None:
        arm, pawl = self.arm, self.start("daemon")
        self.hear("ready")
        self.ctl(pawl, "task", TASK)
        self.assertEqual(self.hear("accepted")["task"], TASK)
        self.wait_for_motion(pawl)
        pawl = self.restart(pawl)
        sent = (len(arm.trajectories), len(arm.grips))
        self.assertEqual(self.hear("ready")["state"], "idle")
        status = self.ctl(pawl, "status")
        self.assertEqual((status["state"], status["task"]["instruction"]), ("paused", TASK))

        self.assertEqual(self.ctl(pawl, "stop")["state"], "stopped")
        pawl = self.restart(pawl)
        self.assertEqual(self.hear("ready")["state"], "stopped")
        self.assertEqual((len(arm.trajectories), len(arm.grips)), sent)

        self.ctl(pawl, "resume")
        self.wait_for_motion(pawl)
        self.assertEqual(self.ctl(pawl, "pause")["state"], "paused")
        self.assertEqual(self.refusal_of(TASK), "busy")
        self.assertTrue(arm.call("/pawl/stop"))
        self.assertEqual(self.hear("result")["result"]["outcome"], "stopped")
        self.assert_last_trajectory_is_a_stop()

    def test_a_task_on_a_silent_arm_moves_nothing(self) -> None:
        arm = self.arm
        self.start("daemon")
        self.hear("ready")
        arm.silent = True
        arm.run_for(1.2)
        arm.tasks.publish(String(data=TASK))
        self.assertEqual(self.hear("result")["result"]["cause"]["code"], "jointsStale")
        self.assertEqual(arm.trajectories, [])

    def test_a_second_pawl_cannot_get_round_a_latched_stop(self) -> None:
        self.start("daemon")
        self.hear("ready")
        self.assertTrue(self.arm.call("/pawl/stop"))
        # The rule is about the topic after remapping.
        second = self.start("run", TASK, "--set=ros.arm.topic=/other", "--ros-args", "-r", "/other:=/arm")
        self.assertEqual(self.wait_for_exit(second, 2)["error"]["code"], "armTaken")
        self.assertEqual(self.arm.trajectories, [])

    def test_a_task_is_refused_while_the_arm_has_another_publisher(self) -> None:
        arm = self.arm
        self.start("daemon")
        self.hear("ready")
        arm.node.create_publisher(JointTrajectory, "/arm", 1)
        arm.run_until(arm.tasks.get_subscription_count)
        arm.run_for(0.5)
        self.assertEqual(self.refusal_of(TASK), "armTaken")
