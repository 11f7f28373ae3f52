// Pawl's LeRobot server with real LeRobot and untrained weights. LEROBOT_PYTHON names the Python that has it, and
// LEROBOT_POLICY=smolvla tries that policy in place of ACT, for which Hugging Face must be reachable.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp from "sharp";
import t from "tap";
import { OpenpiClient } from "#pawl/models/openpi/client.js";
import { NdArray } from "#pawl/models/openpi/codec.js";
import { installedPeerPython } from "../../bench/peers.js";
import { pawl, start } from "../support/cli.js";

const { LEROBOT_PYTHON: python, LEROBOT_POLICY: kind = "act" } = process.env;
const skip = python === undefined && "set LEROBOT_PYTHON to a Python with lerobot, websockets and msgpack";

const [FRONT, WRIST, STATE] = ["observation.images.front", "observation.images.wrist", "observation.state"];
const JOINTS = [0, 0.309, 0, 1.961, 0, 0.8716, 0];
const RADIANS_PER_DEGREE = Math.PI / 180;
const PRESET = `
serve: { command: ["{python}", "{pawl}/python/lerobot_server.py", --checkpoint, "{checkpoint}", --port, "{port}"] }
prompting: task
startJointsRad: [${JOINTS}]
images:
  ${FRONT}: { camera: scene, sizePixels: 64, heightPixels: 48 }
  ${WRIST}: { camera: wrist, sizePixels: 64, heightPixels: 48 }
state:
  ${STATE}: { parts: [joints, gripper] }
joints: { radiansPerUnit: ${RADIANS_PER_DEGREE} }
actions: { space: joint, mode: absolute, rateHz: 30, stepsPerChunk: 6 }
gripper: { open: 100, closed: 0, threshold: 15 }
`;
const OPENPI_CLIENT = `
import sys, types, numpy as np
# The client imports this for one decorator, and does not depend on it.
sys.modules["typing_extensions"] = types.SimpleNamespace(override=lambda method: method)
from openpi_client.websocket_client_policy import WebsocketClientPolicy
client = WebsocketClientPolicy("127.0.0.1", int(sys.argv[1]))
sent = {k: np.zeros(s, np.uint8 if len(s) == 3 else float) for k, s in client.get_server_metadata()["inputs"].items()}
print(client.infer(sent)["actions"].shape)
`;

const farthest = (a, b) => Math.max(...a.flat().map((value, i) => Math.abs(value - b.flat()[i])));

t.test(`a tiny untrained ${kind}`, { skip }, async (t) => {
  const folder = t.testdir({ "tiny.yaml": PRESET });
  const checkpoint = join(folder, "pretrained_model");
  const pictures = { [FRONT]: join(folder, "front.png"), [WRIST]: join(folder, "wrist.png") };
  for (const [index, file] of Object.values(pictures).entries()) {
    const levels = Uint8Array.from({ length: 64 * 48 * 3 }, (_, i) => (i * (7 + 4 * index)) % 251);
    await sharp(levels, { raw: { width: 64, height: 48, channels: 3 } }).toFile(file);
  }
  const state = [...JOINTS.map((value) => value / RADIANS_PER_DEGREE), 100];
  writeFileSync(join(folder, "given.json"), JSON.stringify({ pictures, state, prompt: "go" }));
  const maker = fileURLToPath(new URL("make_checkpoint.py", import.meta.url));
  const printed = execFileSync(python, [maker, kind, checkpoint, join(folder, "given.json")], { encoding: "utf8" });
  const lerobots = JSON.parse(printed.trim().split("\n").at(-1));

  const serve = ["policy", "serve", "lerobot", "--python", python, "--port", "0", "--checkpoint", checkpoint];
  const server = start(serve);
  const closed = once(server, "close");
  t.teardown(() => server.kill());
  let said = "";
  server.stderr.on("data", (text) => (said += text));
  const url = await new Promise((resolve, reject) => {
    server.stdout.on("data", (text) => /serving/.test(text) && resolve(/ws:\S+/.exec(text)[0]));
    closed.then(() => reject(new Error(said)));
  });

  await t.test("gives the whole chunk that LeRobot would play step by step", async (t) => {
    const images = ["--image", `scene=${pictures[FRONT]}`, "--image", `wrist=${pictures[WRIST]}`];
    const flags = ["--policy", "./tiny.yaml", "--policy-url", url, "--prompt", "go", "--json"];
    const { status, json } = await pawl(["policy", "probe", ...flags, ...images], folder);
    t.same([status, json.actions.length, json.actions[0].length], [0, 12, 8]);
    // SmolVLA starts from noise, so only its units can be compared.
    const [found, most] = [farthest(json.actions, lerobots), kind === "act" ? 1e-4 : 6];
    t.ok(found < most, `the largest difference is ${found}`);
  });

  await t.test("says what is wrong with an observation, and goes on", async (t) => {
    const picture = (shape) => NdArray.uint8(new Uint8Array(shape[0] * shape[1] * shape[2]), shape);
    const good = { [FRONT]: picture([48, 64, 3]), [WRIST]: picture([3, 48, 64]), [STATE]: NdArray.float32(state) };
    const { [WRIST]: _, ...oneEyed } = good;
    const client = new OpenpiClient({ url });
    const ask = (observation) => client.exchange(observation, new AbortController().signal);
    const wrongs = [
      [oneEyed, /lacks observation.images.wrist. The checkpoint takes/],
      [{ ...good, top: good[FRONT] }, /unknown key top/],
      [{ ...good, [FRONT]: picture([48, 64, 4]) }, /must be uint8 of shape \[48, 64, 3\], not uint8 of shape/],
      [{ ...good, [STATE]: NdArray.float32([1, 2]) }, /shape \[8\], not float32 of shape \[2\]/],
      [{ ...good, [STATE]: NdArray.float32(Array(8).fill(Number.NaN)) }, /NaN/],
      [{ ...good, [STATE]: new NdArray("|O", [1], new Uint8Array(8)) }, /not one of numbers/],
      [{ ...good, prompt: 3 }, /prompt must be text/],
    ];
    for (const [observation, message] of wrongs) await t.rejects(ask(observation), { code: "policyFailed", message });
    t.same((await ask(good)).actions.shape, [12, 8]);
    client.disconnect();
  });

  const peer = installedPeerPython();
  await t.test("answers openpi's own client", { skip: !peer && "run node bench/peers.js" }, async (t) => {
    t.match(execFileSync(peer, ["-c", OPENPI_CLIENT, new URL(url).port], { encoding: "utf8" }), "(12, 8)");
  });
  server.kill();
  t.same(await closed, [0, null]);

  await t.test("is started by a run", async (t) => {
    const set = [`serving.python=${python}`, `serving.checkpoint=${folder}`, "schedule.mode=ensemble"];
    const flags = ["--policy", "./tiny.yaml", "--max-seconds", "1", "--json", ...set.flatMap((one) => ["--set", one])];
    const { json } = await pawl(["run", ...flags], folder);
    t.match(json, { outcome: "needs_person", cause: { code: "budgetSpent" }, truth: { limitViolations: 0 } });
    t.same(json.faults, []);
  });

  await t.test("is refused with only pickled weights", async (t) => {
    renameSync(join(checkpoint, "model.safetensors"), join(checkpoint, "pytorch_model.bin"));
    const { status, json } = await pawl([...serve, "--json"]);
    t.match([status, json.error.message], [2, /no model.safetensors/]);
  });
});
