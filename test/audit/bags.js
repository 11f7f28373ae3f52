import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import zstd from "@foxglove/wasm-zstd";
import { McapWriter } from "@mcap/core";
import { inspectConfig, loadConfig } from "#pawl/app/config/load.js";
import { auditBag } from "#pawl/record/audit/audit.js";
import { rosType, toStamp } from "#pawl/record/ros-types.js";
import { CAMERAS } from "#pawl/sim/cameras.js";
import { EMBEDDED_URDF } from "#pawl/sim/embedded-cell.js";
import { planTask } from "#pawl/task/plan.js";
import { episode } from "../support/episode.js";

export const TASK = "put the red cube in the bin";
const WALL_SECONDS = 1_790_000_000;
const nanoseconds = (seconds) => BigInt(Math.round(seconds * 1e9));

/** The embedded cell as a lab would describe it, with nothing that only driving needs. */
export function writeCell(folder) {
  const { robot, workspace, objects, places } = loadConfig(undefined);
  const camera = ({ name, mount, pose }) => [
    name,
    {
      mount,
      positionMetres: pose.position,
      rotation: pose.rotation,
      imageTopic: `/${name}/image`,
      infoTopic: `/${name}/info`,
    },
  ];
  const cell = {
    cell: { kind: "ros" },
    robot: { ...robot, urdf: EMBEDDED_URDF, tipLink: "tool" },
    limits: { speedScale: 1, jointVelocityRadPerS: 2.2, jointAccelerationRadPerS2: 20, toolSpeedMetresPerS: 0.7 },
    ros: { gripper: { joint: "finger", openPosition: 0.08, closedPosition: 0 } },
    cameras: Object.fromEntries(CAMERAS.map(camera)),
    ...{ workspace, objects, places },
  };
  const file = join(folder, "cell.yaml");
  writeFileSync(file, JSON.stringify(cell));
  return file;
}

export const jointState = (at, names, position, more = {}) => ({
  topic: "/joint_states",
  type: "sensor_msgs/JointState",
  at,
  value: { name: names, position, ...more },
});

/** What a recorder beside the embedded cell would have taken, and the live run's result. Times start at zero. */
export async function messagesOf(settings, options = {}) {
  const messages = [];
  const prepare = ({ cell }) => {
    const { reflex } = cell;
    let steps = 0;
    let goal;
    const turn = (now, sampled) => {
      if (!sampled || steps++ % 5 !== 0) return;
      const { observedAt, openingMetres, positions } = reflex.sample;
      messages.push(jointState(observedAt, [...reflex.jointNames, "finger"], [...positions, openingMetres]));
      if (reflex.command.openingMetres === undefined || reflex.command.openingMetres === goal) return;
      goal = reflex.command.openingMetres;
      messages.push({ topic: "/gripper", type: "std_msgs/Float64MultiArray", at: now, value: { data: [goal] } });
    };
    reflex.tap({ turn });
    cell.onFrame(({ camera, observedAt: at, width, height, encoding, stride, data, intrinsics }) => {
      const { fx, fy, cx, cy } = intrinsics;
      const info = { width, height, k: [fx, 0, cx, 0, fy, cy, 0, 0, 1] };
      const image = { width, height, encoding, step: stride, data };
      messages.push({ topic: `/${camera}/info`, type: "sensor_msgs/CameraInfo", at, value: info });
      messages.push({ topic: `/${camera}/image`, type: "sensor_msgs/Image", at, value: image });
    });
  };
  const live = await episode({ "embedded.depth": false, ...settings }, { ...options, prepare });
  return { messages: messages.sort((a, b) => a.at - b.at), live };
}

/** One block that is stored as it is, since the library at hand only reads LZ4. */
function lz4(bytes) {
  const size = Buffer.alloc(4);
  size.writeUInt32LE(2 ** 31 + bytes.length);
  return Buffer.concat([Buffer.from("04224d18607073", "hex"), size, bytes, Buffer.alloc(4)]);
}

/** `stamp` and `logged` give a message's two times; `writer` goes to `McapWriter`. */
export async function writeBag(file, messages, options = {}) {
  const { chunks, perMessage, writer: more } = options;
  const { stamp = ({ at }) => WALL_SECONDS + at, logged = ({ at }) => WALL_SECONDS + at } = options;
  await zstd.isLoaded;
  const pack = { zstd: (bytes) => zstd.compress(bytes, 1), lz4 };
  const compressChunk = chunks && ((bytes) => ({ compression: chunks, compressedData: pack[chunks](bytes) }));
  mkdirSync(dirname(file), { recursive: true });
  const descriptor = openSync(file, "w");
  let length = 0;
  const writable = {
    position: () => BigInt(length),
    write: async (bytes) => {
      length += writeSync(descriptor, bytes);
    },
  };
  const writer = new McapWriter({ writable, compressChunk, ...more });
  await writer.start({ profile: "ros2", library: "test" });
  const channels = new Map();
  for (const message of messages) {
    const { topic, type, value, bytes } = message;
    const { name, schema, writer: codec } = rosType(type);
    if (!channels.has(topic)) {
      const schemaId = await writer.registerSchema({ name, encoding: "ros2msg", data: Buffer.from(schema) });
      const channel = { topic, schemaId, messageEncoding: "cdr", metadata: new Map() };
      channels.set(topic, await writer.registerChannel(channel));
    }
    const cdr = bytes ?? codec.writeMessage({ header: { stamp: toStamp(nanoseconds(stamp(message))) }, ...value });
    const logTime = nanoseconds(logged(message));
    const data = perMessage ? pack.zstd(cdr) : cdr;
    await writer.addMessage({ channelId: channels.get(topic), sequence: 0, logTime, publishTime: logTime, data });
  }
  await writer.end();
  closeSync(descriptor);
  return file;
}

export function audit(bag, cell, settings = {}, instruction = TASK) {
  const { config } = inspectConfig(cell, Object.entries(settings));
  return auditBag(bag, config, { instruction, subgoals: planTask(instruction) });
}

/** The verdicts that decided something, in short. */
export const story = ({ verdicts }) =>
  verdicts
    .filter(({ verdict }) => verdict !== "unknown")
    .map(({ effect, verdict, change }) => `${effect.split("(")[0]} ${change === "rolledBack" ? change : verdict}`);
