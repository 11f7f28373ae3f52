import { NO_ROTATION } from "../../core/geometry.js";
import { MAX_CHUNK_ROWS } from "../../core/reflex.js";
import {
  type PerJoint,
  PROTOCOLS,
  type Preset,
  ROTATION_FORMS,
  STATE_PARTS,
  type StatePart,
} from "../../models/preset.js";
import {
  boolean,
  choice,
  integer,
  isMap,
  Leaf,
  number,
  numbers,
  optional,
  quaternion,
  table,
  text,
  vector,
} from "./fields.js";

const MAX_ITEMS = 64;
const gripperRange = { min: -1000, max: 1000 };
const side = { min: 16, max: 1024 };

const isList = (value: unknown, accepts: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.length > 0 && value.length <= MAX_ITEMS && value.every(accepts);
const isWord = (word: unknown): boolean => typeof word === "string" && word !== "" && !word.includes("\0");
const isScalar = (value: unknown): boolean => isWord(value) || typeof value === "boolean" || Number.isFinite(value);

const under = optional(text({ doc: "The key of the map that holds it, in an observation that nests." }));

function perJoint(doc: string, usual: number, range: string, fits: (size: number) => boolean): Leaf<PerJoint> {
  const accepts = (value: unknown): boolean => typeof value === "number" && fits(Math.abs(value));
  const expects = `a number ${range}, or a list with one for each joint`;
  return new Leaf<PerJoint>({ doc, default: usual, expects, accepts: (v) => accepts(v) || isList(v, accepts) });
}

export const presetSchema = {
  standIn: boolean({ doc: "A script in place of a learned policy. A real cell refuses it.", default: false }),
  protocol: choice({ doc: "What the server speaks.", of: PROTOCOLS, default: "openpi" }),
  gr00t: {
    arrays: choice({ doc: "How the server spells an array.", of: ["auto", "npy", "msgpack-numpy"], default: "auto" }),
    request: choice({ doc: "The older server takes a bare observation.", of: ["wrapped", "bare"], default: "wrapped" }),
  },
  serve: {
    command: optional(
      new Leaf<readonly string[]>({
        doc: "Starts the policy's server, without a shell.",
        expects: 'a list of words with {port} in one and numbers in quotes, such as [python, serve.py, "{port}"]',
        accepts: (words) => isList(words, isWord) && words.some((word) => `${word}`.includes("{port}")),
      }),
    ),
  },
  prompting: choice({ doc: "Whether the prompt is the current subgoal or the whole task.", of: ["subgoal", "task"] }),
  prompt: { key: optional(text({ doc: "The prompt's key, in place of the protocol's usual one." })), under },
  startJointsRad: optional(numbers({ doc: "The joint values that the policy starts from.", min: -10, max: 10 })),
  images: table("The pictures to send, by the observation's key.", {
    camera: text({ doc: "The camera's name in the cell." }),
    under,
    sizePixels: integer({ doc: "Its width, and the side of a square.", default: 224, ...side }),
    heightPixels: optional(integer({ doc: "Its height, if it is no square.", ...side })),
    fit: choice({ doc: "What becomes of a frame of another shape.", of: ["pad", "crop", "stretch"], default: "pad" }),
    filter: choice({ doc: "How it is scaled.", of: ["bilinear", "lanczos"], default: "bilinear" }),
    keptArea: number({ doc: "The central share of the frame's area that is kept.", default: 1, min: 0.01, max: 1 }),
    rotate180: boolean({ doc: "Turns it upside down first.", default: false }),
    mirror: boolean({ doc: "Swaps left and right.", default: false }),
    layout: choice({ doc: "The order of its axes.", of: ["hwc", "chw"], default: "hwc" }),
  }),
  state: table("The vectors to send, by the observation's key.", {
    parts: new Leaf<readonly StatePart[]>({
      doc: "What the vector holds, in order.",
      expects: `a list drawn from ${STATE_PARTS.join(", ")}`,
      accepts: (parts) => isList(parts, (part) => STATE_PARTS.includes(part as StatePart)),
    }),
    take: optional(
      new Leaf<readonly number[]>({
        doc: "Sends only these of its values.",
        expects: "a list of whole numbers, counted from 0",
        accepts: (indices) => isList(indices, (index) => Number.isInteger(index) && Number(index) >= 0),
      }),
    ),
    under,
  }),
  extra: optional(
    new Leaf<NonNullable<Preset["extra"]>>({
      doc: "Fixed fields of every observation.",
      expects: `up to ${MAX_ITEMS} "key: value" lines, each with a text, a number, true or false`,
      accepts: (map) => isMap(map) && Object.keys(map).length <= MAX_ITEMS && Object.values(map).every(isScalar),
    }),
  ),
  joints: {
    radiansPerUnit: perJoint("What 1.0 means.", 1, "from -10 to 10 but not 0", (size) => size >= 1e-6 && size <= 10),
    zeroRadians: perJoint("The angle that the policy calls 0.", 0, "from -10 to 10", (size) => size <= 10),
  },
  frames: {
    baseMetres: vector({
      doc: "Where the arm's base is in the policy's world.",
      default: [0, 0, 0],
      min: -99,
      max: 99,
    }),
    toolRotation: quaternion({ doc: "The turn from the tool's axes to the policy's hand.", default: NO_ROTATION }),
  },
  actions: {
    keys: new Leaf<readonly string[]>({
      doc: "The reply's arrays that make a row, side by side.",
      default: ["actions"],
      expects: "a list of keys",
      accepts: (keys) => isList(keys, isWord),
    }),
    space: choice({ doc: "A row holds a value for each joint, or a position and a turn.", of: ["joint", "cartesian"] }),
    mode: choice({ doc: "A row is a target, or a step from the row before.", of: ["absolute", "relative"] }),
    frame: choice({ doc: "Whose axes a Cartesian step is along.", of: ["base", "tool"], default: "base" }),
    rotation: choice({ doc: "How a row states a turn.", of: ROTATION_FORMS, default: "axisAngle" }),
    clip: optional(number({ doc: "The most that a value of motion may be, before scaling.", min: 1e-6, max: 1e6 })),
    metresPerUnit: number({ doc: "What 1.0 means in a position.", default: 1, min: 1e-6, max: 10 }),
    radiansPerUnit: number({ doc: "What 1.0 means in a turn or a joint.", default: 1, min: 1e-6, max: 10 }),
    rateHz: number({ doc: "Rows a second.", min: 1, max: 100 }),
    stepsPerChunk: integer({ doc: "The rows that run before the next chunk takes over.", min: 1, max: MAX_CHUNK_ROWS }),
  },
  gripper: {
    open: number({ doc: "The policy's value for an open gripper.", ...gripperRange }),
    closed: number({ doc: "The policy's value for a closed gripper.", ...gripperRange }),
    threshold: number({ doc: "A value past this one, towards closed, closes the gripper.", ...gripperRange }),
  },
};
