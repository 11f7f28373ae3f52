"""What a checkpoint is sent through Pawl, and what its actions do, beside LIBERO's own loop. The servers are mocks."""

import base64
import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from unittest import TestCase, main

import numpy as np
from libero.libero.envs.env_wrapper import ControlEnv
from openpi_client.image_tools import resize_with_pad
from PIL import Image
from scipy.spatial.transform import Rotation

from bed.graph import private_graph
from bed.policy_server import Policy, policy_server
from bed.spatial import Array

from .episode import TaskBed
from .options import parse_options
from .results import Episode
from .suites import load_task
from .world import SETTLING_STEPS, STAY_OPEN

SUITE, STATE, STEPS = "libero_goal", 1, 20
ACTION = np.array([0.4, -0.5, 0.2, 0.1, -0.1, 0.3, -1])
FLAGS = sys.argv[1:]


def state_of(seen: dict[str, Any]) -> Array:
    """As the checkpoints' evaluations have it: the quaternion's sign is kept."""
    *axis, w = seen["robot0_eef_quat"]
    turn = np.array(axis) * 2 * np.arccos(w) / np.sqrt(1 - w * w)
    return np.concatenate([seen["robot0_eef_pos"], turn, seen["robot0_gripper_qpos"]])


@contextmanager
def openvla_server(policy: Policy) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            image = request["image"]
            pixels = np.frombuffer(base64.b64decode(image["__numpy__"]), image["dtype"]).reshape(image["shape"])
            row = base64.b64encode(policy({**request, "image": pixels}).tobytes()).decode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"__numpy__": row, "dtype": "<f8", "shape": [7]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Conventions(TestCase):
    first: dict[str, Any]
    last: dict[str, Any]

    @classmethod
    def setUpClass(cls) -> None:
        task = load_task(SUITE, 0)
        env = ControlEnv(task.bddl_file, camera_heights=256, camera_widths=256, hard_reset=False)
        np.random.seed(STATE)
        env.reset()
        env.set_init_state(task.states[STATE])
        cls.first = [env.step(STAY_OPEN)[0] for _ in range(SETTLING_STEPS)][-1]
        cls.last = [env.step(ACTION)[0] for _ in range(STEPS)][-1]
        env.close()

    def first_request(self, preset: str, rows: Array) -> dict[str, Any]:
        """Also checks how far the hand has gone once the policy has had its steps."""
        requests, path = [], []

        def policy(request: dict[str, Any]) -> Array:
            requests.append(request)
            path.append((bed.world.data.time, bed.world.pose(bed.world.tool)))
            return rows

        server = policy_server(lambda: policy) if preset == "pi05-libero" else openvla_server(policy)
        with server as url, TemporaryDirectory() as out:
            options = parse_options(["--suite", SUITE, "--policy", preset, "--policy-url", url, "--out", out, *FLAGS])
            with private_graph(options.domains), closing(TaskBed(options, 0)) as bed:
                short = f"task.maxSeconds={(STEPS + 2) * bed.pace.step_seconds}"
                options.settings.append(short)
                bed.play(Episode(0, STATE, "none", "none"))

        # The first call only warms the server up.
        steps = 5 if preset == "pi05-libero" else 1
        (start, first), (end, last) = path[1], path[1 + STEPS // steps]
        print(f"{preset}: a step takes {(end - start) / STEPS:.3f} s, and is allowed {bed.pace.step_seconds:.3f} s")
        with self.subTest("time"):
            self.assertAlmostEqual((end - start) / STEPS / bed.pace.step_seconds, 1, delta=0.05)
        want = state_of(self.first), state_of(self.last)
        turns = [Rotation.from_rotvec(state[3:6]) for state in want]
        for name, done, wanted in (
            ("shift", last.position - first.position, want[1][:3] - want[0][:3]),
            ("turn", (last.rotation * first.rotation.inv()).as_rotvec(), (turns[1] * turns[0].inv()).as_rotvec()),
        ):
            error = np.linalg.norm(done - wanted) / np.linalg.norm(wanted)
            print(f"{preset}: {name} {done.round(3)}, LIBERO's {wanted.round(3)}, off by {error:.0%}")
            with self.subTest(name):
                self.assertLess(error, 0.15)
        return requests[0]

    def assert_alike(self, name: str, sent: Array, wanted: Array) -> None:
        error = np.abs(sent.astype(float) - wanted).mean()
        print(f"{name}: off by {error:.2f} grey levels")
        self.assertLess(error, 2)

    def test_pi05(self) -> None:
        sent = self.first_request("pi05-libero", np.tile(ACTION, (10, 1)))
        self.assertEqual(sent["prompt"], "open the middle drawer of the cabinet")
        np.testing.assert_allclose(sent["observation/state"], state_of(self.first), atol=1e-3)
        for key, camera in (("image", "agentview"), ("wrist_image", "robot0_eye_in_hand")):
            wanted = resize_with_pad(np.ascontiguousarray(self.first[f"{camera}_image"][::-1, ::-1]), 224, 224)
            self.assert_alike(key, sent[f"observation/{key}"], wanted)

    def test_openvla(self) -> None:
        sent = self.first_request("openvla-libero", np.array([*ACTION[:6], 1]))
        margin = 224 * (1 - 0.9**0.5) / 2
        whole = Image.fromarray(self.first["agentview_image"][::-1, ::-1]).resize((224, 224), Image.LANCZOS)
        wanted = whole.resize((224, 224), Image.BILINEAR, (margin, margin, 224 - margin, 224 - margin))
        self.assert_alike("image", sent["image"], np.array(wanted))


if __name__ == "__main__":
    main(argv=sys.argv[:1], verbosity=2)
