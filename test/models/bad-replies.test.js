// Replies that no sound server sends, from mocks. openpi's are in policy.test.js.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { pack } from "msgpackr";
import t from "tap";
import { Reply } from "zeromq";
import { inspectConfig } from "#pawl/app/config/load.js";
import { loadPreset } from "#pawl/app/config/presets.js";
import { localUrl, openPolicy } from "#pawl/models/open.js";
import { encode } from "#pawl/models/openpi/codec.js";
import { notingClock, openPixels } from "../pixels/fixture.js";
import { ask } from "./peers.js";
import { serve } from "./server.js";

const KEY = "sesame-0123";
const pixels = openPixels(t);
const open = (preset, url, settings) =>
  openPolicy(preset, { url, apiKey: KEY, maxOpeningMetres: 0.08, ...settings }, pixels, notingClock());

/** `use(answer)` sets what the mock does next. */
async function refuses(t, policy, use, cases) {
  t.teardown(() => policy.reset());
  for (const [answer, message, code = "policyInvalid"] of cases) {
    use(answer);
    await t.rejects(ask(policy, "go"), { name: "FaultError", code, message }, `${message}`);
  }
}

t.test("OpenVLA", async (t) => {
  let answer;
  const server = http.createServer((request, response) => request.resume().on("end", () => answer(response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => void server.close());
  const preset = loadPreset("oft-libero");
  const says =
    (body, status = 200, headers = {}) =>
    (response) =>
      response.writeHead(status, headers).end(body);
  const row = (dtype, bytes, shape = [7]) => ({ __numpy__: Buffer.alloc(bytes).toString("base64"), dtype, shape });
  const json = (value) => says(JSON.stringify(value));
  const endless = (response) => {
    const more = () => response.write(Buffer.alloc(2 ** 16), (error) => error ?? more());
    more();
  };
  await refuses(
    t,
    open(preset, localUrl(preset, server.address().port)),
    (next) => {
      answer = next;
    },
    [
      [says(`<html>${KEY}`), /not JSON: <html>\[hidden\]$/],
      [says(`${"[".repeat(99_999)}${"]".repeat(99_999)}`), /nests more than 16/],
      [json([]), /neither an array nor a list/],
      [json({ action: row("<f8", 56) }), /no array under "actions"; its keys: action$/],
      [json([row("<f8", 56), row("<f4", 28)]), /rows differ/],
      [json(row("<f8", 55)), /has 55 bytes/],
      [json(row("|O", 56)), /pickled objects/],
      [json(row("<f8", 56, [2 ** 40, 7])), /have the shape/],
      [endless, /more than 262144 bytes/],
      [says(`bad key ${KEY}`, 422), /status 422: bad key \[hidden\]/, "policyFailed"],
      [says("", 307, { Location: "/elsewhere" }), /status 307/, "policyUnreachable"],
      [(response) => response.write("[", () => response.destroy()), /middle of its reply/, "policyUnreachable"],
    ],
  );
});

t.test("GR00T", async (t) => {
  let answer;
  const server = new Reply({ linger: 0 });
  await server.bind("tcp://127.0.0.1:*");
  t.teardown(() => server.close());
  void (async () => {
    for await (const _ of server) await server.send(answer);
  })();
  const shipped = loadPreset("gr00t-libero");
  const preset = {
    ...shipped,
    gr00t: { ...shipped.gr00t, arrays: "npy" },
    actions: { ...shipped.actions, keys: ["a"] },
  };
  const npy = (dtype, order, shape, bytes = 28) => {
    const header = `{'descr': '${dtype}', 'fortran_order': ${order}, 'shape': (${shape}), }`;
    const start = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1");
    return pack([{ a: { __ndarray_class__: true, as_npy: Buffer.concat([start, Buffer.alloc(bytes)]) } }, {}]);
  };
  await refuses(
    t,
    open(preset, server.lastEndpoint),
    (next) => {
      answer = next;
    },
    [
      ["ERROR", /pickles its messages/, "policyFailed"],
      // pickle.dumps({})
      [Buffer.from("80047d942e", "hex"), /not a GR00T reply/],
      [["a", "b"], /several parts/],
      [pack([1, 2]), /no map of actions/],
      [pack([{ a: { __ndarray_class__: true, as_npy: "text" } }]), /no .npy file/],
      [npy("|O", "False", "1, 1, 7"), /pickled objects/],
      [npy(">f4", "False", "1, 1, 7"), /dtype >f4/],
      [npy("<f4", "False", "2, 1, 7", 56), /shape \[2, 1, 7\]/],
      [npy("<f4", "True", "99999999999, 7"), /do not fit its shape/],
      [Buffer.alloc(2 ** 24), /closed the connection/, "policyUnreachable"],
    ],
  );
});

t.test("vla-eval", async (t) => {
  let answer;
  const reply = (socket, { type, seq }) => {
    const sound =
      type === "hello" ? { type, seq, payload: { protocol_version: 1 } } : { type: "action", seq, payload: {} };
    if (type !== "episode_start") socket.send(encode({ ...sound, ...answer[type] }));
  };
  const { url } = await serve(t, reply, () => {});
  await refuses(
    t,
    open(loadPreset("vla-eval-libero"), url),
    (next) => {
      answer = next;
    },
    [
      [{ hello: { payload: { protocol_version: 2 } } }, /does not speak version 1/],
      [{ observation: { seq: 1 } }, /not the "action" for message/],
      [{ observation: { type: "hello" } }, /not the "action"/],
      [{ observation: { payload: null } }, /no payload/],
      [{}, /no array under "actions"/],
    ],
  );
});

t.test("a URL of another protocol and a CA file without a certificate are refused at once", async (t) => {
  for (const [name, url, example] of [
    ["openvla-bridge", "ws://localhost:1", "http://"],
    ["pi05-droid", "http://localhost:1", "ws://"],
    ["gr00t-libero", "wss://localhost:1", "tcp://"],
  ]) {
    t.throws(() => open(loadPreset(name), url), { code: "badPolicyUrl", message: example });
    const { problems } = inspectConfig(undefined, Object.entries({ "policy.preset": name, "policy.url": url }));
    t.match(problems, [{ where: "policy.url", message: example }]);
  }
  const caFile = join(t.testdir(), "ca.pem");
  const opening = () => open(loadPreset("pi05-droid"), "wss://localhost:1", { caFile });
  t.throws(opening, { code: "unreadableFile" });
  writeFileSync(caFile, "hello");
  t.throws(opening, { code: "badCaFile" });
});
