// Whether input past a stated limit, or as awkward as a limit allows, is refused quickly and in plain words.
// Run it with `npm run bench:limits`. It exits with 1 if a refusal is missing or slow.
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkWorkflow } from "#pawl/app/check-workflow.js";
import { loadConfig } from "#pawl/app/config/load.js";
import { loadPreset } from "#pawl/app/config/presets.js";
import { parseMessage } from "#pawl/console/thread/parse.js";
import { checkedTexts } from "#pawl/models/vision/checks.js";
import { unpack } from "#pawl/models/wire/msgpack.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { shapeProblem } from "#pawl/robot/reflex/pack-chunk.js";
import { colourOf } from "#pawl/robot/ros/images.js";
import { readRosArguments } from "#pawl/robot/ros/ros-arguments.js";
import { parametersFor } from "#pawl/robot/ros/ros-parameters.js";
import { readCalibration } from "#pawl/robot/serial/calibration.js";
import { planTask } from "#pawl/task/plan.js";
import { rowOf } from "./scale/graphs.js";

/** A file within its size limit has to be parsed, which takes time by its length. */
const ALLOWED_MS = { each: 1000, perMegabyte: 8000 };
const folder = mkdtempSync(join(tmpdir(), "pawl-limits-"));
/** Of each file that is within its size limit. */
const megabytes = new Map();

function file(content) {
  const path = join(folder, `${megabytes.size}`);
  const text = typeof content === "string" ? content : JSON.stringify(content);
  writeFileSync(path, text);
  megabytes.set(path, text.length / 1e6);
  return path;
}

function gigabyte() {
  const path = file("");
  truncateSync(path, 2 ** 30);
  return path;
}

const list = (count, item) => Array.from({ length: count }, (_, i) => item(i));
const keys = (count, indent = "") => list(count, (i) => `${indent}k${i.toString(36)}: 1\n`).join("");
const cell = (text) => file(`cell: {kind: embedded}\n${text}`);
const urdf = (text) => file(`<robot name="r">${text}</robot>`);
const graph = (more) => file({ ...rowOf(400), ...more });

const readWorkflow = async (path) => (await checkWorkflow(path)).problems.map(({ message }) => message).join("\n");
const readUrdf = (path) => readDescription(path, { tipLink: "l0" });
const readParameters = (path) => parametersFor(readRosArguments(["--ros-args", "--params-file", path]), "pawl");
const readOrder = (order) => parseMessage(JSON.stringify(order)).message.message;
const readReply = (bytes) => unpack(bytes, { read: () => undefined });
const readChunk = (rows) => shapeProblem({ rows, space: "joint" }, 7);

/** What is given, its reader, the input, and what the refusal must say. */
const CASES = [
  ["task: a million characters", planTask, "a".repeat(1e6), /2000/],
  ["task: a billion repeats", planTask, "pick up the cube and put it back, 1000000000 times", /64|32/],
  ["task: 2,000 characters of clauses", planTask, list(66, () => "put the cup in the bin").join(", then "), /64/],
  ["console: a long task", readOrder, { type: "order", order: "task", task: "a".repeat(16_000) }, /2,?000/],
  ["cell file: a gigabyte", loadConfig, gigabyte(), /limit is 262144/],
  ["cell file: 30,000 keys", loadConfig, cell(keys(30_000)), /limit|known key/],
  ["cell file: 20,000 objects", loadConfig, cell(`objects:\n${keys(20_000, " ")}`), /limit/],
  ["cell file: 100,000 deep", loadConfig, cell(`a: ${"[".repeat(1e5)}${"]".repeat(1e5)}`), /nested/],
  ["cell file: 100,000 deep, by dashes", loadConfig, cell(`a:\n${"- ".repeat(1e5)}1`), /nested/],
  [
    "cell file: nested aliases",
    loadConfig,
    cell(`a0: &a0 [1]\n${list(30, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`).join("")}`),
    /alias/,
  ],
  ["cell file: 50,000 aliases", loadConfig, cell(`a: &a 1\nb: [${"*a,".repeat(5e4)}]`), /alias/],
  ["preset: 30,000 keys", loadPreset, file(keys(30_000)), /limit|known key/],
  ["parameters: a gigabyte", readParameters, gigabyte(), /limit is 1048576/],
  ["parameters: 100,000 keys", readParameters, file(keys(100_000)), /limit|not a ROS parameter file/],
  ["parameters: 500,000 deep", readParameters, file(`${"[".repeat(5e5)}${"]".repeat(5e5)}`), /nested/],
  ["servo calibration: 8,000 keys", readCalibration, file(keys(8000)), /calibration/],
  ["URDF: a gigabyte", readUrdf, gigabyte(), /limit is 2000000/],
  ["URDF: 90,000 links", readUrdf, urdf(list(9e4, (i) => `<link name="l${i}"/>`).join("")), /1000/],
  ["URDF: 250,000 deep", readUrdf, urdf(`${"<a>".repeat(25e4)}${"</a>".repeat(25e4)}`), /nest/i],
  ["workflow: a gigabyte", readWorkflow, gigabyte(), /limit is 262144/],
  ["workflow: 100,000 deep", readWorkflow, file(`{"a": ${"[".repeat(1e5)}${"]".repeat(1e5)}}`), /limit is 32/],
  ["workflow: 502 nodes", readWorkflow, file(rowOf(501)), /limit is 500/],
  [
    "workflow: 10,000 edges from one node",
    readWorkflow,
    graph({ edges: list(1e4, (i) => ["n0", `n${i}`]) }),
    /limit is 2000/,
  ],
  [
    "workflow: 2,000 edges to no node",
    readWorkflow,
    graph({ edges: list(2000, (i) => ["n0", `absent ${i}`]) }),
    /not a node/,
  ],
  ["policy reply: 1,000 deep", readReply, Buffer.alloc(1001, 0x91).fill(0, 1000), /16/],
  ["chunk: 100,000 rows", readChunk, list(1e5, () => ({})), /128/],
  [
    "camera: 65,535 pixels a side",
    colourOf,
    { width: 65_535, height: 65_535, step: 196_605, encoding: "rgb8", data: new Uint8Array(8) },
    /8192/,
  ],
  ["vision: 100,000 texts", checkedTexts, list(1e5, String), /256/],
];

const rows = [];
for (const [given, read, input, expected] of CASES) {
  const began = process.cpuUsage();
  const answer = await (async () => read(input))().catch((error) => error.message);
  const { user, system } = process.cpuUsage(began);
  const [ms, said] = [Math.round((user + system) / 1000), typeof answer === "string" ? answer : "It was taken."];
  const words = said.replaceAll(folder, "").replace(/\s+/g, " ").slice(0, 90);
  const quick = ms <= ALLOWED_MS.each + ALLOWED_MS.perMegabyte * (megabytes.get(input) ?? 0);
  rows.push({ given, "CPU ms": ms, ok: expected.test(said) && quick, refusal: words });
}
rmSync(folder, { recursive: true });
console.table(rows);
process.exitCode = rows.every(({ ok }) => ok) ? 0 : 1;
