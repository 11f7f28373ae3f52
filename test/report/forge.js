import { closeSync, openSync, writeSync } from "node:fs";
import zstd from "@foxglove/wasm-zstd";
import { McapFile } from "#pawl/record/mcap/file.js";
import { openingOf } from "#pawl/record/opening.js";
import { roomy, rosType } from "#pawl/record/ros-types.js";

export const HEADER = {
  release: "0.1.0",
  startedAt: "2030-01-01T00:00:00.000Z",
  origin: 0,
  config: { cell: { kind: "ros" } },
  policy: "made up",
  cameras: [],
};

const PICK = { text: "pick up the can", effect: { kind: "held", subject: "can" } };

/** Entries, for recordings that no run would write in the time of a test. */
export const made = {
  task: (at) => ({ type: "task", at, instruction: PICK.text, subgoals: [PICK] }),
  subgoal: (at) => ({ type: "subgoal", at, index: 0, subgoal: PICK }),
  trigger: (at) => ({ type: "trigger", at, trigger: "closed" }),
  recovery: (at, rung) => ({ type: "recovery", at, rung, subgoal: PICK, why: "it failed" }),
  fault: (at, code, response) => ({ type: "fault", at, fault: { code, response, message: `at ${at}` } }),
  order: (at, order) => ({ type: "order", at, order: { order }, by: "Ada" }),
  result: (at, outcome) => ({ type: "result", at, outcome, pointer: outcome === "achieved" ? 1 : 0 }),
  end: (at, dropped) => ({ type: "end", at, dropped: { previews: 0, spares: 0, evidence: 0, entries: 0, ...dropped } }),
  request: (at, id) => ({ type: "policyRequest", at, id, prompt: PICK.text, state: { joints: [1] }, pictures: [] }),
  reply: (at, id) => ({ type: "policyReply", at, id, seconds: 0.1, rows: [[1, 2]] }),
  signals: (at, x = 0, forceNewtons = 1) => ({
    type: "signals",
    at,
    tool: { position: [x, 0, 0] },
    forceNewtons,
    speedMetresPerS: 0,
    alteredMetres: 0,
  }),
  verdict: (at, verdict, witness = "grip") => ({
    type: "verdict",
    at,
    subgoal: PICK,
    claims: [{ witness, stance: verdict === "achieved" ? "supports" : "refutes", reason: `seen at ${at}` }],
    ruling: { subgoal: 0, verdict, basis: "ruled", change: verdict === "achieved" ? "advanced" : "none", pointer: 0 },
    pictures: [{ camera: "scene", beforeAt: 0, afterAt: at, tracks: [{ from: [1, 1], to: [2, 2] }] }],
  }),
};

/** Stands for an entry that the recorder dropped. */
export const LOST = Symbol("lost");

/** Writes a recording of these entries, right or wrong. `{ role, at, camera, message }` is a picture or a frame. */
export async function forge(file, entries, header = HEADER) {
  await zstd.isLoaded;
  const { bytes, summary } = openingOf(header);
  const fd = openSync(file, "w");
  writeSync(fd, bytes);
  const mcap = new McapFile(fd, bytes.length, summary);
  let sequence = 0;
  const batch = [];
  for (const entry of entries) {
    const role = entry.role ?? "entry";
    if (role === "entry") sequence += 1;
    if (entry === LOST) continue;
    const type = { entry: "std_msgs/String", evidence: "sensor_msgs/Image" }[role] ?? "sensor_msgs/CompressedImage";
    const stamp = entry.role && { sec: Date.parse(header.startedAt) / 1000 + entry.at, nanosec: 0 };
    const value = stamp
      ? { header: { stamp, frame_id: roomy(entry.camera) }, ...entry.message }
      : { data: roomy(JSON.stringify(entry)) };
    batch.push({ topic: role, type, role, sequence, logTime: 0n, data: rosType(type).writer.writeMessage(value) });
    if (batch.length === 500) mcap.append(batch.splice(0));
  }
  mcap.append(batch);
  mcap.finish();
  closeSync(fd);
  return file;
}

/** A small frame that a witness used, at a whole second. */
export const frame = (at, message) => ({
  role: "evidence",
  at,
  camera: "scene",
  message: { width: 8, height: 8, encoding: "rgb8", step: 24, data: new Uint8Array(192).fill(at), ...message },
});
