// Loaded into the daemon under --profile. It notes each moment at which the main thread turns to another kind of work.
// A sampling profiler would itself compete for the cores, and so misses most of what lasts microseconds.
import { createHook } from "node:async_hooks";
import { writeFileSync } from "node:fs";
import { PerformanceObserver } from "node:perf_hooks";
import { isMainThread } from "node:worker_threads";
import { Scratch } from "#pawl/perception/pixels/scratch.js";
import { NativeReflex } from "#pawl/robot/reflex/native-reflex.js";
import { TrajectoryController } from "#pawl/robot/ros/outputs/trajectory.js";
import { CommandWriter } from "#pawl/robot/ros/outputs/writer.js";
import { loadRcl } from "#pawl/robot/ros/rcl-library.js";
import { KINDS } from "./profile.js";

const MAX_CHANGES = 10_000_000;
const codes = Object.fromEntries(Object.keys(KINDS).map((kind, code) => [kind, code]));
/** Pairs of a time and a kind. Its pages cost memory only once they are written. */
const changes = new Float64Array(2 * MAX_CHANGES);
const stack = [codes.asleep];
const pauses = [];
let length = 0;

function note() {
  changes[length++] = performance.now();
  changes[length++] = stack[stack.length - 1];
}
const enter = (code) => note(stack.push(code));
const leave = () => note(stack.length > 1 && stack.pop());

function wrap(type, name, codeOf) {
  const original = type.prototype[name];
  type.prototype[name] = function (first, second) {
    enter(codeOf(this, first));
    try {
      return original.call(this, first, second);
    } finally {
      leave();
    }
  };
}

function watch() {
  let joints;
  wrap(loadRcl().Node, "execute", (node, handles) => {
    joints ??= node._subscriptions.find(({ topic }) => topic.endsWith("joint_states"))?.handle;
    return handles.length === 1 && handles[0] === joints ? codes.sample : codes.frames;
  });
  wrap(NativeReflex, "step", () => codes.step);
  wrap(CommandWriter, "send", () => codes.send);
  for (const name of ["take", "write"]) wrap(TrajectoryController, name, () => codes.trajectory);
  wrap(Scratch, "lend", () => codes.copies);
  createHook({ before: () => enter(codes.other), after: leave }).enable();
  new PerformanceObserver((list) => {
    for (const { startTime, duration } of list.getEntries()) pauses.push([startTime, startTime + duration]);
  }).observe({ entryTypes: ["gc"] });
  process.on("exit", () => {
    const noted = { origin: performance.timeOrigin, changes: [...changes.subarray(0, length)], pauses };
    writeFileSync(process.env.PAWL_BENCH_PROFILE, JSON.stringify(noted));
  });
}

if (isMainThread) watch();
