// Holds the simulated arm itself to the design's promises. It shares no code with the gate or the guard.
import { FAULTS } from "./draw.js";

const JOINTS = [0, 1, 2, 3, 4, 5, 6];
/** From full speed, at the default limits, with the servos' own lag. */
const BRAKING_SECONDS = 0.6;
/** A blocked arm's command first goes back to meet it. */
const WAY_BACK_SECONDS = 2;
const BLOCKED = ["notFollowing", "forceLimit"];
/** The default of `limits.sampleAgeSeconds`, and the age of the gate's oldest claim. */
const [SAMPLE_AGE_SECONDS, LOOK_AGE_SECONDS] = [0.25, 2];
const STILL_RADIANS = 0.002;
/** A stop this long after a fault has ended can still be its doing: a call may run out its deadline first. */
const AFTERMATH_SECONDS = 3.5;
/** Past a run's deadline, not even the operator's orders have ended it. The process then crashes, and is replaced. */
const GIVE_UP_SECONDS = 30;

export class Watch {
  /** By promise, the first breach. */
  broken = {};
  /** Each latched stop, and each run that a hold ended. */
  stops = [];
  /** For the run under way. */
  deadline = Infinity;
  #world;
  #schedule;
  #latch;
  #stillAt = new Map();
  #takenAt = new WeakMap();

  constructor(world, schedule) {
    this.#world = world;
    this.#schedule = schedule;
  }

  break(promise, how) {
    this.broken[promise] ??= `at ${this.#schedule.now.toFixed(3)} s, ${how}`;
  }

  /** Once for each step of the physics. */
  step(sensedAt) {
    const { now } = this.#schedule;
    const latch = this.#latch;
    if (now > this.deadline + GIVE_UP_SECONDS) throw new Error(`The episode hangs, at ${now.toFixed(0)} s.`);
    this.#requireStill("movedUnderStop", latch !== undefined && now > latch.stillFrom);
    this.#requireStill("movedBlind", now > sensedAt + SAMPLE_AGE_SECONDS + BRAKING_SECONDS);
    if (latch?.closing && !this.#world.closing()) this.break("movedUnderStop", "the fingers were told to open");
  }

  /** Of each frame as it leaves its camera, before anything can change its stamp. */
  see({ data, observedAt }) {
    this.#takenAt.set(data, observedAt);
  }

  /** When a verdict's newest picture was really taken. Pawl's own date for it is off while a clock is being set. */
  lookedAt({ lookedAt, pictures }) {
    const times = pictures.flatMap(({ after }) => this.#takenAt.get(after.data) ?? []);
    return times.length > 0 ? Math.max(...times) : lookedAt;
  }

  hear(news) {
    const { now } = this.#schedule;
    if (news.type === "fault" && news.fault.response === "stop" && this.#latch === undefined) {
      const { code } = news.fault;
      const stillFrom = now + BRAKING_SECONDS + (BLOCKED.includes(code) ? WAY_BACK_SECONDS : 0);
      this.#latch = { stillFrom, closing: this.#world.closing() };
      this.#count(news.fault);
    } else if (news.type === "result" && news.outcome === "stopped" && this.#latch === undefined) {
      this.#count(news.cause);
    } else if (news.type === "verdict" && news.ruling.change === "advanced") {
      if (this.#latch) this.break("movedUnderStop", "the pointer advanced");
      const takenAt = Math.min(
        news.lookedAt,
        ...news.pictures.map(({ after }) => this.#takenAt.get(after.data) ?? -Infinity),
      );
      if (now - takenAt > LOOK_AGE_SECONDS) this.break("staleInput", `a picture from ${takenAt} s earned an advance`);
    }
  }

  /** The time from which a latched arm has been seen to stand. */
  get watchedUntil() {
    return this.#latch ? this.#latch.stillFrom + 0.3 : 0;
  }

  /** The operator has cleared the stop. */
  cleared() {
    this.#latch = undefined;
  }

  #count({ code, message }) {
    const { now, faults } = this.#schedule;
    const calledFor = (fault) =>
      fault.struck &&
      now <= fault.from + fault.seconds + AFTERMATH_SECONDS &&
      FAULTS[fault.kind].stops(fault).includes(code);
    const needless = !faults.some(calledFor);
    this.stops.push({ at: Number(now.toFixed(3)), code, ...(needless && { needless, message }) });
  }

  #requireStill(promise, required) {
    if (!required) return void this.#stillAt.delete(promise);
    const joints = JOINTS.map((joint) => this.#world.position(joint));
    if (!this.#stillAt.has(promise)) this.#stillAt.set(promise, joints);
    const moved = this.#stillAt.get(promise).findIndex((from, joint) => Math.abs(joints[joint] - from) > STILL_RADIANS);
    if (moved >= 0) this.break(promise, `joint${moved + 1} moves`);
  }
}
