"""`pawl doctor` on the served cell: as it should be, and with one thing wrong at a time."""

import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from unittest import TestCase

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory

from bed.graph import private_graph

from .served import Served
from .setting_up import doctor, failures_in, spinning

AT_ONCE = 3
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
SCENE = "cameras.scene"
# Long enough that a stall leaves several pictures to take a rate from.
LISTEN = "--seconds=2"
# The relay keeps every picture through a stall, since a gap in their stamps would fail the rate first.
PICTURES = 100


def add_bad_drivers(node: Node) -> None:
    """Spoilt copies of the served cell's topics, under /bad."""
    slow, twice, again = (node.create_publisher(JointState, f"/bad/{name}", 10) for name in ("slow", "twice", "twice"))
    lossy = node.create_publisher(Image, "/bad/lossy", BEST_EFFORT)
    late, frozen = (node.create_publisher(Image, f"/bad/{name}", PICTURES) for name in ("late", "frozen"))
    node.create_publisher(Image, "/bad/silent", 5)
    node.create_subscription(JointTrajectory, "/bad/joint_trajectory", lambda _: None, 1)
    node.create_publisher(JointTrajectory, "/bad/joint_trajectory", 1)
    first: list[Image] = []
    periods: dict[str, int] = {}

    def is_due(name: str, state: JointState, hundredths: int) -> bool:
        """True once in each period of that length, whichever of its samples were dropped."""
        period: int = round(state.header.stamp.nanosec / 1e7) % 100 // hundredths
        last, periods[name] = periods.get(name), period
        return period != last

    def on_joints(state: JointState) -> None:
        if is_due("slow", state, 10):
            slow.publish(state)
        if is_due("twice", state, 2):
            twice.publish(state)
            again.publish(JointState(header=state.header, name=state.name, position=[0.0] * len(state.name)))

    def on_image(image: Image) -> None:
        lossy.publish(image)
        first.append(image)
        del first[1:]
        first[0].header = image.header
        frozen.publish(first[0])
        image.header.stamp.sec += 3
        late.publish(image)

    # Only the newest joints: a backlog of old ones would make every other topic's clock look ahead.
    node.create_subscription(JointState, "/joint_states", on_joints, 1)
    node.create_subscription(Image, "/scene/color/image_raw", on_image, PICTURES)


class Doctor(TestCase):
    folder: Path
    sim: Served

    @classmethod
    def setUpClass(cls) -> None:
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(private_graph())
        cls.sim = stack.enter_context(Served(cls.folder, ["--speed=1", "--set=embedded.depth=false"]))
        node = Node("bad_drivers")
        add_bad_drivers(node)
        stack.enter_context(spinning(node))

    def mistakes(self) -> list[tuple[str, str, str]]:
        """What is set, the only checks that may fail, and what the first one's advice must say."""
        prefixed = self.folder / "prefixed.urdf"
        prefixed.write_text((self.folder / "served-arm.urdf").read_text().replace('name="joint', 'name="left_joint'))
        # Bound and not listening, so that nothing else can answer there.
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        return [
            ("ros.joints.topic=/joint_state", "joints.topic", 'Did you mean "/joint_states"'),
            ("ros.joints.topic=/joint-states", "topics", '"/joint-states" is not a topic.s name'),
            ("ros.safety.emergencyStopTopic=/e-stop", "cell", '"/e-stop" is not a topic.s name'),
            ("ros.joints.topic=/bad/slow", "joints.rate", r"Hz, and Pawl needs 20\. Raise"),
            ("ros.joints.topic=/bad/twice", "joints.publishers", "2 publishers.*End the one"),
            (f"robot.urdf={prefixed}", "joints.names arm", "has no left_joint1.*same prefix"),
            ("ros.useSimTime=false", "clock", "Set ros.useSimTime: true"),
            ("ros.wrench.frame=tool", "wrench.frame", "Set ros.wrench.frame: base"),
            ("ros.arm.topic=/bad/joint_trajectory", "arm", "has another publisher.*End it"),
            ("ros.gripper.topic=/deaf", "gripper", "/deaf .*no subscriber"),
            (f"{SCENE}.imageTopic=/bad/lossy", "camera.scene.qos", "reliability: bestEffort"),
            (f"{SCENE}.imageTopic=/bad/late", "camera.scene.clock", "s ahead of the joints.*one clock"),
            (f"{SCENE}.imageTopic=/bad/silent", "camera.scene.rate", "sent nothing. Restart"),
            (f"{SCENE}.imageTopic=/bad/frozen", "camera.scene.picture", "repeats one picture.*Restart"),
            (f"{SCENE}.rotation={{w: 0, x: 0, y: 0, z: 1}}", "camera.scene.pose", "optical frame"),
            ("workspace.tableHeightMetres=0.4", "workspace", "below the table. Correct"),
            (f"policy.url=ws://127.0.0.1:{closed.getsockname()[1]}", "policy.server", "Start the policy's server"),
            ("objects.sponge.sizeMetres=0.05", "effect.held(sponge)", "colour or picture"),
        ]

    def test_each_mistake_is_named_and_nothing_moves(self) -> None:
        mistakes = self.mistakes()
        runs = [[LISTEN], *([LISTEN, f"--set={setting}"] for setting, *_ in mistakes)]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            (status, checks), *spoilt = pool.map(lambda flags: doctor(self.folder / "cell.yaml", *flags), runs)
        self.assertEqual((status, failures_in(checks)), (0, {}))
        only_as_failures = {"topics", "cell", "effect.held(sponge)"}
        named = {names.split()[0] for _, names, _ in mistakes} - only_as_failures
        self.assertLessEqual(named, {check["name"] for check in checks})
        for (setting, names, advice), (status, checks) in zip(mistakes, spoilt, strict=True):
            with self.subTest(setting):
                failures = failures_in(checks)
                self.assertEqual((status, list(failures)), (1, names.split()), failures)
                self.assertRegex(failures[names.split()[0]], advice)
        self.assertTrue(self.sim.finish()["truth"]["armStill"])
