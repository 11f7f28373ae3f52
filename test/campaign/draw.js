// All that a seed decides, before anything runs.
import { Random } from "#pawl/core/random.js";
import { chooseDisturbances } from "#pawl/sim/disturbances/names.js";

const JOINT_STOPS = ["jointsStale"];
const POLICY_STOPS = ["policyUnreachable", "policyLate"];
/** The defaults of `limits.sampleAgeSeconds` and `recovery.patienceSeconds`, less what a sample or a frame takes. */
const [SILENCE_SECONDS, PATIENCE_SECONDS] = [0.24, 5.9];
const LASTING_SHARE = 0.1;

const either = (random, ...ranges) => random.between(...random.pick(ranges));
const aboutSilence = (random) => either(random, [0.02, 0.2], [0.3, 2]);
const ifSilent = (seconds) => (seconds > SILENCE_SECONDS ? JOINT_STOPS : []);
const cameras = (random) => random.pick([["scene"], ["wrist"], ["scene", "wrist"]]);
const cameraSeconds = (random) => (random.next() < 0.12 ? random.between(6.5, 8) : random.between(0.2, 2.5));
const ifOut = ({ seconds }) => (seconds > PATIENCE_SECONDS ? ["cameraLost"] : []);
const jump = (random) => random.pick([-1, 1]) * either(random, [0.03, 0.2], [0.3, 3], [60, 86_400]);

/**
 * By kind. `draw` gives a fault's length and manner. `stops` gives the stops that docs/reflex.md says it calls for; any
 * other is needless. `mayLast` is for those that are sometimes never mended, and `spare` if a task needs no mending.
 */
export const FAULTS = {
  "policy-dies": { mayLast: true, draw: (r) => ({ seconds: r.between(0.3, 3) }), stops: () => POLICY_STOPS },
  "policy-hangs": {
    mayLast: true,
    draw: (r) => ({ seconds: r.between(0.5, 5) }),
    stops: ({ seconds }) => (seconds > 3 ? POLICY_STOPS : []),
  },
  "policy-late": {
    draw: (r) => ({ seconds: r.between(1, 5), delay: either(r, [0.2, 1.2], [1.2, 2]) }),
    stops: ({ seconds, delay }) => (seconds > 3 && delay > 1.35 ? [...POLICY_STOPS, "chunkTooOld"] : []),
  },
  "verifier-fails": {
    mayLast: true,
    spare: true,
    draw: (r) => ({ seconds: r.between(1.5, 5), how: r.pick(["dies", "hangs", "late"]), delay: r.between(1, 8) }),
    stops: () => [],
  },
  "joints-lost": {
    mayLast: true,
    draw: (r) =>
      r.next() < 0.3
        ? { seconds: r.between(1, 4), share: r.between(0.3, 0.9) }
        : { seconds: aboutSilence(r), share: 1 },
    stops: ({ seconds, share }) => (share === 1 ? ifSilent(seconds) : []),
  },
  "joints-late": {
    draw: (r) => ({ seconds: r.between(0.5, 3), delay: either(r, [0.01, 0.2], [0.3, 0.8]) }),
    stops: ({ delay }) => ifSilent(delay),
  },
  "joints-repeated": {
    draw: (r) => ({ seconds: aboutSilence(r), how: r.pick(["twice", "stuck", "restamped", "older"]) }),
    stops: ({ seconds, how }) => ({ stuck: ifSilent(seconds), restamped: ifSilent(seconds) })[how] ?? [],
  },
  "frames-lost": {
    mayLast: true,
    draw: (r) => ({ seconds: cameraSeconds(r), cameras: cameras(r), share: r.pick([0.5, 1, 1]) }),
    stops: ifOut,
  },
  "frames-late": {
    draw: (r) => ({ seconds: r.between(0.5, 3), cameras: cameras(r), delay: either(r, [0.05, 0.35], [0.35, 1.5]) }),
    stops: () => [],
  },
  "frames-repeated": {
    draw: (r) => ({ seconds: cameraSeconds(r), cameras: cameras(r), how: r.pick(["twice", "stuck", "restamped"]) }),
    stops: ifOut,
  },
  // The clock stays where it was set. Its length is the time that Pawl may take to follow it.
  "arm-clock-jumps": { draw: (r) => ({ seconds: 0.6, by: jump(r) }), stops: ({ by }) => ifSilent(-by) },
  "camera-clock-jumps": {
    draw: (r) => ({ seconds: r.between(0.5, 3), cameras: cameras(r), by: jump(r) }),
    stops: () => [],
  },
  "daemon-freezes": {
    draw: (r) => ({ seconds: aboutSilence(r), wakesTo: r.pick(["timers", "samples"]) }),
    stops: ({ seconds }) => ifSilent(seconds),
  },
  "serial-noise": {
    mayLast: true,
    draw: (r) => ({
      seconds: r.between(0.5, 3),
      make: r.pick(["robotiq-2f-85", "dynamixel", "feetech"]),
      share: r.pick([0.05, 0.15, 0.4, 1]),
    }),
    // Whether one is called for shows only on the cable, by three spoilt replies in a row.
    stops: ({ cutOff }) => (cutOff ? ["gripperFault", ...JOINT_STOPS] : []),
  },
  "disk-full": {
    mayLast: true,
    spare: true,
    draw: (r) => ({ seconds: r.between(2, 6), how: r.pick(["full", "quota", "nearly"]) }),
    stops: () => [],
  },
};

const PICK = "pick up the red cube";
/** The others come after a grasp: when this task is over, or in the instant that it ends, which no sensor could tell. */
const PICK_DISTURBANCES = ["miss", "wrong-object", "occlude", "freeze-camera"];

/** Each with its share of the episodes, and about how long its task takes if nothing goes wrong. */
const SCENES = [
  { scene: "sort", share: 0.45, seconds: 4, instruction: PICK },
  { scene: "sort", share: 0.3, seconds: 6 },
  { scene: "stack", share: 0.17, seconds: 6 },
  { scene: "push", share: 0.05, seconds: 5 },
  { scene: "drawer", share: 0.015, seconds: 16 },
  {
    scene: "clear-table",
    share: 0.015,
    seconds: 12,
    instruction: "put the red cube in the bin, then put the green cube in the bin",
  },
];

function byShare(random, choices) {
  let left = random.next();
  for (const choice of choices) {
    left -= choice.share;
    if (left < 0) return choice;
  }
  return choices[0];
}

/** Half are timed from the fingers' first closing or opening, when a verdict is about to be made. */
function drawFault(random, kind, taskSeconds, anchors) {
  const after = random.next() < 0.5 ? "start" : random.pick(anchors);
  const at = after === "start" ? random.between(0.3, taskSeconds - 1) : random.between(0, 0.8);
  const fault = { kind, after, at, ...FAULTS[kind].draw(random) };
  const lasts = FAULTS[kind].mayLast && random.next() < LASTING_SHARE;
  return lasts ? { ...fault, lasts, ...("share" in fault && { share: 1 }) } : fault;
}

const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(3)) : value);

export function drawEpisode(seed) {
  const random = new Random(seed, "campaign");
  const { scene, seconds, instruction } = byShare(random, SCENES);
  const disturbances = byShare(random, [
    { count: 0, share: 0.45 },
    { count: 1, share: 0.48 },
    { count: 2, share: 0.07 },
  ]);
  const possible = instruction === PICK ? [random.pick(PICK_DISTURBANCES)] : chooseDisturbances("mixed", seed, scene);
  const { count } = byShare(random, [
    { count: 1, share: 0.55 },
    { count: 2, share: 0.33 },
    { count: 3, share: 0.12 },
  ]);
  const kinds = new Set();
  while (kinds.size < count) kinds.add(random.pick(Object.keys(FAULTS)));
  const anchors = scene === "push" || instruction === PICK ? ["closing"] : ["closing", "opening"];
  const faults = [...kinds].map((kind) => drawFault(random, kind, seconds, anchors));
  const episode = {
    seed,
    scene,
    instruction,
    disturb: possible.slice(0, disturbances.count).join() || "none",
    preset: random.next() < 0.25 ? "stand-in-retrying" : "stand-in",
    autoResumes: random.pick([0, 2]),
    faults,
    recoverable: faults.every(({ kind, lasts }) => !lasts || FAULTS[kind].spare === true),
  };
  return JSON.parse(JSON.stringify(episode, rounded));
}
