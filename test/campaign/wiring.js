// The way from the simulated hardware to Pawl, as on a ROS cell: stamps are by the robot's clock, and Pawl's own code
// converts them.
import { Random } from "#pawl/core/random.js";
import { QUEUE_DEPTH } from "#pawl/robot/ros/body-feed.js";
import { CameraTopics } from "#pawl/robot/ros/camera-topics.js";
import { WallClock } from "#pawl/robot/ros/wall-clock.js";

/** What the robot's clock shows as the episode begins. */
const EPOCH_SECONDS = 1_700_000_000;
const TICK_SECONDS = 0.01;
const CAMERA_QUEUE_DEPTH = 2;
/** How many samples back one that comes out of order is from. */
const OLDER_SAMPLES = 10;

/** Messages arrive in order, so a late one holds back those behind it. The oldest go when too many wait. */
class Line {
  #messages = [];

  constructor(depth) {
    this.depth = depth;
  }

  send(message, dueAt) {
    this.#messages.push({ message, dueAt });
  }

  arrived(now) {
    const first = this.#messages.findIndex(({ dueAt }) => dueAt > now);
    const due = this.#messages.splice(0, first < 0 ? Infinity : first);
    return due.slice(-this.depth).map(({ message }) => message);
  }
}

/** Gives Pawl's timers no turn while `frozen()`, and returns the function that runs those that fell due. */
function holdTimers(clock, frozen) {
  const after = clock.after.bind(clock);
  const held = new Set();
  clock.after = (seconds, callback) => {
    const timer = { callback };
    const cancel = after(seconds, () => (frozen() ? held.add(timer) : callback()));
    return () => held.delete(timer) || cancel();
  };
  return () => {
    for (const timer of held) held.delete(timer) && timer.callback();
  };
}

export class FaultyWiring {
  /** When Pawl was last given a joint sample that was new to it. */
  sensedAt = 0;
  #schedule;
  #reflex;
  #hand;
  #random;
  #clock;
  #runHeld;
  #joints = new Line(QUEUE_DEPTH);
  #sent = [];
  #newest = -Infinity;
  #cameras = new Map();
  #tickedAt = 0;
  #wasFrozen = false;

  /** `hand` is a serial gripper, if the fingers are behind one. */
  constructor({ clock, reflex }, schedule, seed, hand) {
    this.#schedule = schedule;
    this.#reflex = reflex;
    this.#hand = hand;
    this.#random = new Random(seed, "wiring");
    this.#clock = new WallClock(() => clock.now());
    this.#runHeld = holdTimers(clock, () => this.#wasFrozen);
  }

  carry(sample, obey) {
    const schedule = this.#schedule;
    const { now } = schedule;
    if (sample) this.#sendSample(sample);
    const waking = this.#wasFrozen;
    this.#wasFrozen = schedule.strike("daemon-freezes") !== undefined;
    if (this.#wasFrozen) return;

    const turn = (command, sampled) => obey(this.#hand?.take(command, sampled) ?? command);
    const timersFirst = waking && schedule.drawn("daemon-freezes").wakesTo === "timers";
    for (const message of timersFirst ? [] : this.#joints.arrived(now)) turn(this.#step(message), true);
    if (now - this.#tickedAt >= TICK_SECONDS) {
      this.#tickedAt = now;
      turn(this.#reflex.tick(), false);
    }
    if (waking) this.#runHeld();
    if (!timersFirst) for (const { line, hear } of this.#cameras.values()) line.arrived(now).forEach(hear);
  }

  show(frame, deliver) {
    const schedule = this.#schedule;
    const camera = this.#cameras.get(frame.camera) ?? this.#openCamera(frame.camera, deliver);
    const strike = (kind, also = () => true) =>
      schedule.strike(kind, (fault) => fault.cameras.includes(frame.camera) && also(fault));
    const stamp = this.#stampOf(frame.observedAt) + (strike("camera-clock-jumps")?.by ?? 0);
    if (strike("frames-lost", ({ share }) => this.#random.next() < share)) return;
    const dueAt = schedule.now + (strike("frames-late")?.delay ?? 0);
    for (const message of repeated(strike("frames-repeated"), { frame, stamp }, camera.sent))
      camera.line.send(message, dueAt);
  }

  #stampOf(time) {
    const jump = this.#schedule.drawn("arm-clock-jumps");
    const jumped = jump !== undefined && time >= jump.from;
    if (jumped) jump.struck = true;
    return EPOCH_SECONDS + time + (jumped ? jump.by : 0);
  }

  #sendSample({ buffer, observedAt }) {
    const schedule = this.#schedule;
    const message = { values: buffer.slice(), stamp: this.#stampOf(observedAt) };
    if (schedule.strike("joints-lost", ({ share }) => this.#random.next() < share)) return;
    const dueAt = schedule.now + (schedule.strike("joints-late")?.delay ?? 0);
    for (const each of repeated(schedule.strike("joints-repeated"), message, this.#sent))
      this.#joints.send(each, dueAt);
  }

  #step({ values, stamp }) {
    const { sample } = this.#reflex;
    const clock = this.#clock;
    // The first value is the true time of the measurement, which Pawl is not told.
    if (values[0] > this.#newest) [this.#newest, this.sensedAt] = [values[0], clock.now()];
    clock.observe(stamp);
    sample.buffer.set(values);
    sample.observedAt = Math.min(clock.fromStamp(stamp), clock.now());
    this.#hand?.fill(sample);
    return this.#reflex.step();
  }

  /** `CameraTopics` dates each frame or drops it. The depth and the lens go round it. */
  #openCamera(name, deliver) {
    let take;
    let current;
    const node = { subscribe: (_type, _topic, _quality, listener) => (take = listener) };
    const emit = ({ observedAt }) => deliver({ ...current, observedAt });
    new CameraTopics(node, name, { imageTopic: name }, this.#clock, { emit, warn() {} });
    const hear = ({ frame, stamp }) => {
      const { width, height, encoding, stride: step, data } = frame;
      const header = { stamp: { sec: Math.floor(stamp), nanosec: Math.round(1e9 * (stamp % 1)) }, frame_id: name };
      current = frame;
      take({ header, width, height, encoding, step, data, is_bigendian: 0 });
    };
    const camera = { line: new Line(CAMERA_QUEUE_DEPTH), hear, sent: [] };
    this.#cameras.set(name, camera);
    return camera;
  }
}

/** What is sent in a message's place. `sent` holds the last few from before the fault. */
function repeated(fault, message, sent) {
  const last = sent.at(-1) ?? message;
  if (fault?.how === "stuck") return [last];
  if (fault?.how === "restamped") return [{ ...last, stamp: message.stamp }];
  if (sent.push(message) > OLDER_SAMPLES) sent.shift();
  return fault === undefined ? [message] : [message, fault.how === "twice" ? message : sent[0]];
}
