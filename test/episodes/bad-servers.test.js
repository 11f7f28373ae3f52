import { once } from "node:events";
import t from "tap";
import { WebSocketServer } from "ws";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";
import { CLEAN, episode } from "../support/episode.js";
import { LONG } from "../support/long.js";

const chunk = (row) => encode({ actions: NdArray.float32(Array(16).fill(row).flat(), [16, 7]) });
const DRIFT = chunk([0.1, 0, 0, 0, 0, 0, -1]);

/** `answer` gets the socket, the number of the request and the server. */
async function against(t, answer) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  let requests = 0;
  server.on("connection", (socket) => {
    socket.on("message", () => answer(socket, requests++, server));
    socket.send(encode({}));
  });
  await once(server, "listening");
  t.teardown(() => server.close());
  const url = `ws://127.0.0.1:${server.address().port}`;
  const run = await episode({
    "policy.url": url,
    "embedded.hangSeconds": 4,
    "recovery.retries": 1,
    "policy.warmUpSeconds": 3,
  });
  t.has(run, { pointer: 0, end: { atRest: true }, truth: CLEAN }, "nothing is earned, and the arm is still");
  return run;
}

/** Moves the arm properly for a few chunks, then does this. */
const later = (misbehave) => (socket, count, server) => (count < 3 ? socket.send(DRIFT) : misbehave(socket, server));

t.test("one that only opens and closes the gripper", async (t) => {
  const run = await against(t, (socket, count) => socket.send(chunk([0, 0, 0, 0, 0, 0, count % 4 < 2 ? 1 : -1])));
  t.match(run, {
    outcome: "needs_person",
    cause: { code: "retriesSpent", message: /closed its fingers \d+ times in vain/ },
  });
});

t.test("one that only chatters the gripper", async (t) => {
  const rows = Array.from({ length: 16 }, (_, i) => [0, 0, 0, 0, 0, 0, i % 2 ? 1 : -1]);
  const run = await against(t, (socket) => socket.send(encode({ actions: NdArray.float32(rows.flat(), [16, 7]) })));
  t.has(run, { outcome: "needs_person", cause: { code: "retriesSpent" } });
});

for (const [name, reply, code] of [
  ["bytes that are no message", Buffer.from([0xc1, 7, 7, 7]), "policyInvalid"],
  ["NaN", chunk([Number.NaN, 0, 0, 0, 0, 0, 1]), "policyInvalid"],
  ["millimetres", chunk([400, -300, 200, 0, 0, 0, 1]), "targetTooFar"],
  ["a traceback", "Traceback: CUDA out of memory", "policyFailed"],
]) {
  t.test(`one that returns ${name}`, async (t) => {
    t.has(
      await against(
        t,
        later((socket) => socket.send(reply)),
      ),
      { outcome: "stopped", cause: { code } },
    );
  });
}

t.test("one that hangs", LONG, async (t) => {
  t.has(
    await against(
      t,
      later(() => {}),
    ),
    { outcome: "stopped", cause: { code: "policyLate" } },
  );
});

t.test("one that hangs from the start moves nothing", async (t) => {
  const run = await against(t, () => {});
  t.has(run, { outcome: "stopped", cause: { code: "policyLate" } });
  t.ok(run.end.joints.every((value, i) => Math.abs(value - run.start.joints[i]) < 0.002));
});

t.test("one that dies", async (t) => {
  const die = (socket, server) => {
    server.close();
    socket.terminate();
  };
  t.has(await against(t, later(die)), { outcome: "stopped", cause: { code: "policyUnreachable" } });
});
