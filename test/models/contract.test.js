// What every client promises, each against a Python server on its ecosystem's own encoder.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { loadPreset } from "#pawl/app/config/presets.js";
import { localUrl, openPolicy } from "#pawl/models/open.js";
import { notingClock, openPixels } from "../pixels/fixture.js";
import { ask, skip, startPeer } from "./peers.js";
import { certificate, startProxy } from "./proxy.js";

const KEY = "sesame-0123";
const PROMPT = 'räum "auf" 🧹';
const folder = t.testdir();
const clock = notingClock();
const pixels = openPixels(t, clock);

const picture = (shape, pixelSum) => ({ dtype: "uint8", shape, sum: pixelSum * shape.at(-2) * shape.at(-3) });
const [scene, wrist] = [6, 15].map((sum) => (shape) => picture(shape, sum));
const vector = (values, axes = []) => ({ dtype: "float32", shape: [...axes, values.length], values });
const STATE = [0.5, -0.25, 0.125, Math.fround(2 * Math.atan2(0.8, -0.6)), 0, 0, 0.03125, -0.03125];
const [SMALL, LARGE] = [224, 256].map((side) => [side, side, 3]);
const LANGUAGE = "annotation.human.action.task_description";

const OLDER_GR00T = join(folder, "older.yaml");
writeFileSync(
  OLDER_GR00T,
  `protocol: gr00t
gr00t: { request: bare }
prompting: task
prompt: { key: ${LANGUAGE} }
images: { video.image: { camera: scene } }
state: { state.hand: { parts: [toolPosition] } }
actions: { keys: [action.hand, action.gripper], space: cartesian, mode: relative, rateHz: 20, stepsPerChunk: 8 }
gripper: { open: 1, closed: 0, threshold: 0.5 }`,
);

const gr00t = (release) => ({
  peer: ["gr00t", release, KEY],
  preset: "gr00t-libero",
  sent: {
    video: { image: scene([1, 1, ...LARGE]), wrist_image: wrist([1, 1, ...LARGE]) },
    state: {
      ...Object.fromEntries(["x", "y", "z", "roll", "pitch", "yaw"].map((key, i) => [key, vector([STATE[i]], [1, 1])])),
      gripper: vector(STATE.slice(6), [1, 1]),
    },
    language: { [LANGUAGE]: [[PROMPT]] },
  },
  async more(t, policy, open) {
    await t.rejects(ask(policy, "pickle"), { code: "policyInvalid", message: /pickled objects/ });
    const message = /Unauthorized: \[hidden\]$/;
    await t.rejects(ask(open({ apiKey: "wrong-key" }), "go"), { code: "policyFailed", message });
  },
});

const CASES = {
  openpi: {
    peer: ["openpi"],
    preset: "pi05-libero",
    sent: {
      "observation/image": scene(SMALL),
      "observation/wrist_image": wrist(SMALL),
      "observation/state": vector(STATE),
      prompt: PROMPT,
    },
    keyScheme: "Api-Key",
  },
  OpenVLA: {
    peer: ["openvla", "openvla"],
    preset: "openvla-bridge",
    sent: { image: scene(SMALL), instruction: PROMPT, unnorm_key: "bridge_orig" },
    rows: 1,
    failure: /answered "error"/,
    keyScheme: "Bearer",
    async more(t, _, open, url) {
      t.equal((await ask(open({ url: `${url}/act` }), "go")).rows.length, 1, "the route may be stated");
      await t.rejects(ask(open({ url: `${url}/other` }), "go"), { code: "policyUnreachable", message: /status 404/ });
    },
  },
  "OpenVLA-OFT": {
    peer: ["openvla", "oft"],
    preset: "oft-libero",
    sent: { full_image: scene(SMALL), wrist_image: wrist(SMALL), state: vector(STATE), instruction: PROMPT },
    failure: /answered "error"/,
    keyScheme: "Bearer",
  },
  "GR00T with a bare request": {
    peer: ["gr00t", "n1.5"],
    preset: OLDER_GR00T,
    sent: { "video.image": scene([1, ...SMALL]), "state.hand": vector(STATE.slice(0, 3), [1]), [LANGUAGE]: [PROMPT] },
  },
  "GR00T with .npy arrays": gr00t("n1.6"),
  "GR00T with msgpack-numpy": gr00t("n1.7"),
  "vla-eval": {
    peer: ["vla_eval"],
    preset: "vla-eval-libero",
    sent: { images: { agentview: scene(LARGE), wrist: wrist(LARGE) }, states: vector(STATE), task_description: PROMPT },
    keyScheme: "Bearer",
    more: (t, policy) =>
      t.rejects(ask(policy, "no episode"), { code: "policyFailed", message: /refuses this episode/ }),
  },
};

/** What the stub model answers. */
const chunk = (length) =>
  Array.from({ length }, (_, row) => [...[1, 2, 3, 4, 5, 6].map((column) => (column + row / 8) / 64), row % 2]);

for (const [name, { peer, preset: named, sent, rows = 8, failure, keyScheme, more }] of Object.entries(CASES)) {
  t.test(name, { skip }, async (t) => {
    const preset = loadPreset(named);
    const server = await startPeer(t, peer);
    const url = localUrl(preset, server.port);
    const news = [];
    const open = (settings) => {
      const all = { url, apiKey: KEY, maxOpeningMetres: 0.08, ...settings };
      const policy = openPolicy(preset, all, pixels, clock, (item) => news.push(item));
      t.teardown(() => policy.reset());
      return policy;
    };
    const policy = open();
    const works = async (message, which = policy) => {
      await ask(which, "go");
      t.strictSame(news.at(-1).rows, chunk(rows), message);
    };

    const [seen, actions] = await Promise.all([server.seen(PROMPT), ask(policy, PROMPT)]);
    t.equal(JSON.stringify(seen), JSON.stringify(sent), "Python reads the observation, in the preset's order");
    t.strictSame(news.at(-1).rows, chunk(rows), "the rows are told as received");
    t.equal(actions.rows[0].values[0], preset.actions.metresPerUnit / 64, "and handed on in metres");
    await works("a second call");
    policy.reset();
    await works("a call after a reset");

    for (const [prompt, code, message] of [
      ["raise", "policyFailed", failure ?? /told to fail/],
      ["nan", "policyInvalid", /row 0 .* not finite/],
      ["wide", "policyInvalid", /have the shape/],
      ["huge", "policyInvalid", /more than 262144 bytes/],
    ]) {
      await t.rejects(ask(policy, prompt), { name: "FaultError", code, message }, prompt);
      await works(`a call after ${prompt}`);
    }

    const call = new AbortController();
    const slow = ask(policy, "slow", call.signal);
    await server.seen("slow");
    await t.rejects(ask(policy, "go"), /called again/);
    call.abort(new Error("late"));
    await t.rejects(slow, /late/);
    server.release();
    await works("the late reply answers nothing");

    if (keyScheme) {
      const own = certificate(folder, "own");
      const port = await startProxy(t, own, `${keyScheme} ${KEY}`, server.port);
      const secure = { url: localUrl(preset, port).replace(":", "s:"), caFile: own.caFile };
      await works("through TLS, with a key", open(secure));
      for (const [settings, message] of [
        [{ caFile: undefined }, /not trusted.*policy.caFile/],
        [{ caFile: certificate(folder, "other").caFile }, /not trusted/],
        [{ url: secure.url.replace("127.0.0.1", "localhost") }, /does not match/],
        [{ apiKey: "wrong-key" }, /status 401.*policy.apiKey/],
      ]) {
        await t.rejects(ask(open({ ...secure, ...settings }), "go"), { code: "policyUnreachable", message });
      }
    }
    await more?.(t, policy, open, url);

    await t.rejects(ask(policy, "die"), { code: "policyUnreachable" }, "a server that dies in a call");
    await server.exited;
    await t.rejects(ask(policy, "go"), { code: "policyUnreachable", message: /does not connect/ });
    await startPeer(t, peer, server.port);
    await works("a server that has come back");
  });
}

t.test("a vla-eval server that deals out its chunk forgets it for a new prompt", { skip }, async (t) => {
  const preset = loadPreset("vla-eval-libero");
  const url = localUrl(preset, (await startPeer(t, ["vla_eval", "4"])).port);
  const told = [];
  const policy = openPolicy(
    preset,
    { url, maxOpeningMetres: 0.08 },
    pixels,
    clock,
    ({ rows }) => rows && told.push(rows),
  );
  t.teardown(() => policy.reset());
  for (const prompt of ["pick", "pick", "place", "place"]) await ask(policy, prompt);
  policy.reset();
  await ask(policy, "place");
  t.strictSame(
    told,
    [0, 1, 0, 1, 0].map((row) => [chunk(2)[row]]),
  );
});
