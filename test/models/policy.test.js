import t from "tap";
import { loadPreset } from "#pawl/app/config/presets.js";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";
import { OpenpiPolicy } from "#pawl/models/openpi/policy.js";
import { secretsOf, serverText } from "#pawl/models/server-text.js";
import { notingClock, openPixels } from "../pixels/fixture.js";
import { draw } from "../pixels/scenes.js";
import { serve } from "./server.js";

const KEY = "sesame-0123";
const clock = notingClock();
const pixels = openPixels(t, clock);
const standIn = loadPreset("stand-in");
const body = {
  joints: [0.125, 0.25, 0.5, 1],
  tool: { position: [0.5, -0.25, 0.125], rotation: { w: -0.6, x: 0.8, y: 0, z: 0 } },
  openingMetres: 0.0625,
  gripperCommand: "open",
};
const flat = (colour) => draw(() => colour, { width: 8, noise: 0 });
const frames = new Map([
  ["scene", flat([1, 2, 3])],
  ["wrist", flat([4, 5, 6])],
]);
const observation = { prompt: "pick up the red cube", body, frames };
const never = new AbortController().signal;

const reply = (rows) => encode({ actions: NdArray.float64(rows.flat(), [rows.length, rows[0].length]) });
const STILL = [0, 0, 0, 0, 0, 0, -1];
const sends = (message) => (socket) => socket.send(message);

function policyAt({ url }, preset = standIn, settings = {}) {
  return new OpenpiPolicy(preset, { url, apiKey: KEY, maxOpeningMetres: 0.08, ...settings }, pixels, clock);
}

t.test("the stand-in's preset sends LIBERO's observation and scales the reply", async (t) => {
  const server = await serve(t, sends(reply([[1, -0.5, 0, 0, 0, 1, 1], STILL])));
  const policy = policyAt(server);
  t.match(policy, { label: /stand-in/, cameras: ["scene", "wrist"], prompting: "subgoal", stepsPerChunk: 8 });
  t.strictSame(await policy.infer(observation, never), {
    stepSeconds: 0.05,
    space: "cartesian",
    relativeTo: { joints: body.joints, tool: body.tool },
    rows: [
      { values: [0.05, -0.025, 0, 0, 0, 0.5], openingMetres: 0 },
      { values: [0, 0, 0, 0, 0, 0], openingMetres: 0.08 },
    ],
  });
  const [sent] = server.requests;
  t.equal(sent.prompt, observation.prompt);
  t.same(sent["observation/image"].shape, [224, 224, 3]);
  t.same([sent["observation/image"].data[0], sent["observation/wrist_image"].data[0]], [1, 4]);
  const pastHalfATurn = Math.fround(2 * Math.atan2(0.8, -0.6));
  t.same(sent["observation/state"].numbers(), [0.5, -0.25, 0.125, pastHalfATurn, 0, 0, 0.03125, -0.03125]);
  t.equal(server.headers[0].authorization, `Api-Key ${KEY}`);
  t.same(clock.kinds, ["pixels", "pixels", "policy"]);
  t.same(clock.overlaps, [], "no job waits inside another");

  await policy.infer(observation, never);
  t.equal(server.headers.length, 1, "the connection is kept");
  policy.reset();
  await policy.infer(observation, never);
  t.equal(server.headers.length, 2, "until a reset");
});

t.test("absolute rows, the other polarity, a fixed prompt and the cell's start pose", async (t) => {
  const preset = (space) => ({
    ...standIn,
    images: {},
    state: { state: { parts: ["joints", "gripper"] } },
    actions: { ...standIn.actions, space, mode: "absolute", metresPerUnit: 1, radiansPerUnit: 1 },
    gripper: { open: 1, closed: 0, threshold: 0.5 },
  });
  const server = await serve(t, sends(reply([[1, 2, 3, 4, 0.2]])));
  const policy = policyAt(server, preset("joint"), { prompt: "tidy up", startJointsRad: [1, 1, 1, 1] });
  t.match(policy, { prompting: "task", startJoints: [1, 1, 1, 1] });
  const actions = await policy.infer({ ...observation, body: { ...body, openingMetres: undefined } }, never);
  t.same([actions.relativeTo, actions.rows], [undefined, [{ values: [1, 2, 3, 4], openingMetres: 0 }]]);
  t.same([server.requests[0].prompt, server.requests[0].state.numbers()], ["tidy up", [...body.joints, 1]]);

  const poses = await serve(t, sends(reply([[0.1, 0.2, 0.3, 0, 1, 0, 0.9]])));
  const { rows } = await policyAt(poses, preset("cartesian")).infer(observation, never);
  t.same(rows, [{ values: [0.1, 0.2, 0.3, Math.cos(0.5), 0, Math.sin(0.5), 0], openingMetres: 0.08 }]);
});

const withActions = (actions) => sends(encode({ actions }));
const FAULTY = {
  garbage: [sends(Buffer.from([0xde, 0xad, 0xbe, 0xef])), "policyInvalid", /not an openpi message/],
  "an empty message": [sends(Buffer.alloc(0)), "policyInvalid", /not an openpi message/],
  "no actions": [sends(encode({ action: 1 })), "policyInvalid", /no array under "actions"/],
  "nested lists": [withActions([STILL]), "policyInvalid", /no array/],
  "one dimension": [withActions(NdArray.float32(STILL)), "policyInvalid", /shape \[7\]/],
  "too wide a row": [sends(reply([[...STILL, 0]])), "policyInvalid", /shape \[1, 8\]/],
  "no rows": [withActions(NdArray.float32([], [0, 7])), "policyInvalid", /shape \[0, 7\]/],
  "too many rows": [sends(reply(Array(129).fill(STILL))), "policyInvalid", /shape \[129, 7\]/],
  integers: [withActions(NdArray.uint8(new Uint8Array(7), [1, 7])), "policyInvalid", /dtype \|u1/],
  "too few bytes": [withActions(NdArray.float32(STILL, [2, 7])), "policyInvalid", /has 28 bytes/],
  NaN: [sends(reply([STILL, STILL.with(2, Number.NaN)])), "policyInvalid", /row 1 .* not finite/],
  "an infinite grip": [sends(reply([STILL.with(6, Number.POSITIVE_INFINITY)])), "policyInvalid", /not finite/],
  "an oversize message": [sends(Buffer.alloc(2 ** 22)), "policyInvalid", /more than 262144 bytes/],
  "a cut connection": [(socket) => socket.terminate(), "policyUnreachable", /closed the connection/],
  "a traceback": [
    sends(`Traceback\n${"  File x\n".repeat(999)}\u001b[2J\u202eKeyError: ${KEY}\n`),
    "policyFailed",
    /^[ -~…]{1,400}KeyError: \[hidden\]$/,
  ],
};

for (const [name, [answer, code, message]] of Object.entries(FAULTY)) {
  t.test(`${name} is ${code}, and the next call works`, async (t) => {
    const answers = [answer, sends(reply([STILL]))];
    const policy = policyAt(await serve(t, (socket) => answers.shift()(socket)));
    await t.rejects(policy.infer(observation, never), { name: "FaultError", code, message });
    t.equal((await policy.infer(observation, never)).rows.length, 1);
  });
}

t.test("a server that has gone is unreachable, and its URL's secrets are not shown", async (t) => {
  const server = await serve(t, sends(reply([STILL])));
  const policy = policyAt({ url: `${server.url.replace("//", "//me:hunter2@")}/?token=hunter2` });
  await policy.infer(observation, never);
  await server.close();
  for (let call = 0; call < 2; call++) {
    const error = await policy.infer(observation, never).catch((thrown) => thrown);
    t.equal(error.code, "policyUnreachable");
    t.notMatch(error.message, /hunter2/);
  }
});

t.test("an abort ends a hang, and the late reply answers nothing", async (t) => {
  const call = new AbortController();
  let hung;
  const server = await serve(t, (socket) => {
    if (hung) {
      hung.send(reply([STILL.with(0, 1)]));
      socket.send(reply([STILL]));
    } else {
      hung = socket;
      call.abort(new Error("late"));
    }
  });
  const policy = policyAt(server);
  await t.rejects(policy.infer(observation, call.signal), /late/);
  t.equal((await policy.infer(observation, never)).rows[0].values[0], 0);
  t.equal(server.headers.length, 2);
});

t.test("nothing is sent before sound metadata", async (t) => {
  const call = new AbortController();
  const silent = await serve(t, t.fail, () => call.abort(new Error("late")));
  await t.rejects(policyAt(silent).infer(observation, call.signal), /late/);
  const other = await serve(t, t.fail, sends(Buffer.from("hello")));
  await t.rejects(policyAt(other).infer(observation, never), { code: "policyInvalid" });
});

t.test("a missing frame, a bad URL and a bad key are named", async (t) => {
  const server = await serve(t, t.fail);
  const blind = { ...observation, frames: new Map([["scene", frames.get("scene")]]) };
  await t.rejects(policyAt(server).infer(blind, never), { code: "cameraStale", message: /"wrist"/ });
  t.throws(() => policyAt({ url: "localhost:8000" }), { code: "badPolicyUrl" });
  t.throws(() => policyAt(server, standIn, { apiKey: "two\nlines" }), { code: "badApiKey" });
});

t.test("a server that echoes its URL's credentials shows none of them", async (t) => {
  const url = "ws://ada:p%40ssword@127.0.0.1:1/infer?token=hush%2Bhush&v=1";
  const said = `p@ssword p%40ssword hush+hush ?token=hush%2Bhush&v=1 Basic ${btoa("ada:p@ssword")} line 1`;
  t.equal(serverText(said, secretsOf({ url })), "[hidden] [hidden] [hidden] ?[hidden] Basic [hidden] line 1");
});
