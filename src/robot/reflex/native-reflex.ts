import { HOW_TO_BUILD } from "../../core/addons.js";
import { type Claim, GRANTS, type Ruling, type Speaker, STANCES, VERDICTS, WITNESS_NAMES } from "../../core/claims.js";
import type { Clock } from "../../core/clock.js";
import { EFFECT_KINDS, type Effect, type EffectKind } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import { FAULT_CODES, type Fault, type FaultCode, FaultError } from "../../core/faults.js";
import type { Pose } from "../../core/geometry.js";
import { Listeners } from "../../core/listeners.js";
import {
  type Body,
  type Chunk,
  MAX_SUBGOALS,
  type Reflex,
  type ReflexEvent,
  type ReflexRequest,
  type ReflexTap,
  TRIGGERS,
} from "../../core/reflex.js";
import type { Description } from "../description/description.js";
import { type Binding, loadAddon, type NativeEvent } from "./addon.js";
import { Command, Sample } from "./buffers.js";
import { PACKED_CHUNK_LENGTH, packChunk, shapeProblem } from "./pack-chunk.js";
import type { OutputSettings, ReflexSettings } from "./settings.js";
import { buildSpec } from "./spec.js";

// In the order of the enums in native/reflex.
const GRIPS = ["open", "moving", "holding", "empty", "unknown"] as const;
const BASES = ["ruled", "noEvidence", "disagreement", "oldEpoch", "outOfTurn", "stopped"] as const;
const CHANGES = ["none", "advanced", "rolledBack"] as const;
export const PARTS = ["the tool", "the held thing", "the hand", "the wrist", "the elbow"] as const;

type Answer = Extract<NativeEvent, { type: "answer" }>;

function entry<T>(list: readonly T[], index: number): T {
  const value = list[index];
  if (value === undefined) throw new Error(`The native reflex is out of date (no entry ${index}). ${HOW_TO_BUILD}`);
  return value;
}

const seatOf = (speaker: Speaker): number =>
  speaker.grant === undefined
    ? WITNESS_NAMES.indexOf(speaker.witness)
    : WITNESS_NAMES.length + GRANTS.indexOf(speaker.grant) + (speaker.slow ? GRANTS.length : 0);

const epochOf = ({ epoch }: Answer): number => epoch;

const rulingOf = (subgoal: number, { verdict, basis, change, pointer, epoch }: Answer): Ruling => ({
  subgoal,
  verdict: entry(VERDICTS, verdict),
  basis: entry(BASES, basis),
  change: entry(CHANGES, change),
  pointer,
  epoch,
});

/**
 * The native reflex. A driver fills `sample` and calls `step` for each joint sample, calls `tick` from a timer, and
 * publishes the returned command whenever its `send` is set. Neither call allocates unless there is an event.
 */
export class NativeReflex implements Reflex {
  readonly jointNames: readonly string[];
  readonly sample: Sample;
  readonly command: Command;
  /** For native code that steps the reflex itself; it then calls `drain`. */
  readonly binding: Binding;

  readonly #addon = loadAddon();
  readonly #clock: Pick<Clock, "now">;
  readonly #packed = new Float64Array(PACKED_CHUNK_LENGTH);
  readonly #listeners = new Listeners<ReflexEvent>();
  #taps: readonly ReflexTap[] = [];
  /** By ticket: the text of raised faults, and the callers who wait for an answer. */
  readonly #details = new Map<number, string>();
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastTicket = 0;
  #stop: Fault | undefined;

  /** Throws a `Refusal` for settings that cannot be enforced. */
  constructor(
    readonly description: Description,
    settings: ReflexSettings,
    readonly output: OutputSettings,
    clock: Pick<Clock, "now">,
  ) {
    this.jointNames = description.joints.map((joint) => joint.name);
    this.sample = new Sample(this.jointNames.length);
    this.command = new Command(this.jointNames.length);
    this.#clock = clock;
    const spec = buildSpec(description, settings, output);
    this.binding = new this.#addon.Reflex(spec, this.sample.buffer, this.command.buffer);
  }

  step(): Command {
    return this.#turn(true);
  }

  /** Reads the queue and notices silence. It asks to send only when it has begun to brake. */
  tick(): Command {
    return this.#turn(false);
  }

  /** Hands queued events to the listeners, and answers to those who wait. */
  drain(): void {
    for (let event = this.binding.nextEvent(); event !== undefined; event = this.binding.nextEvent()) {
      if (event.type === "trigger") {
        this.#listeners.tell({ type: "trigger", at: event.at, trigger: entry(TRIGGERS, event.trigger) });
      } else if (event.type === "fault") {
        const fault = this.#faultOf(event);
        if (event.latched) this.#stop = fault;
        this.#listeners.tell({ type: "fault", at: event.at, fault });
      } else if (event.type === "cleared") {
        this.#stop = undefined;
      } else {
        this.#waiting.get(event.ticket)?.(event);
        this.#waiting.delete(event.ticket);
      }
    }
  }

  body(): Body | undefined {
    const native = this.binding.body();
    if (native === undefined) return undefined;
    const { closed, grip, ...measured } = native;
    return { ...measured, gripperCommand: closed ? "closed" : "open", grip: entry(GRIPS, grip) };
  }

  stop(): Fault | undefined {
    return this.#stop;
  }

  onEvent(listener: (event: ReflexEvent) => void): () => void {
    return this.#listeners.add(listener);
  }

  tap(tap: ReflexTap): () => void {
    this.#taps = [...this.#taps, tap];
    return () => {
      this.#taps = this.#taps.filter((other) => other !== tap);
    };
  }

  alteredMetres(): number {
    return this.binding.alteredMetres();
  }

  toolAt(joints: readonly number[]): Pose {
    return this.binding.toolAt(joints);
  }

  /** Where the guard lets a stop send an arm that something else moves at `rates`. It needs a body, and changes nothing. */
  restFrom(rates: readonly number[]): ReturnType<Binding["restFrom"]> {
    return this.binding.restFrom(rates);
  }

  renewLease(): void {
    const now = this.#clock.now();
    for (const tap of this.#taps) tap.lease?.(now);
    this.binding.renewLease(now);
  }

  follow(chunk: Chunk): void {
    const problem = shapeProblem(chunk, this.jointNames.length);
    if (problem !== undefined) {
      this.raise("policyInvalid", problem);
      return;
    }
    this.#show({ call: "follow", chunk });
    packChunk(chunk, this.#packed);
    this.binding.follow(this.#packed);
  }

  hold(): void {
    this.#show({ call: "hold" });
    this.binding.hold();
  }

  raise(code: FaultCode, detail: string): void {
    this.#show({ call: "raise", code, detail });
    const ticket = ++this.#lastTicket;
    if (this.binding.raise(FAULT_CODES.indexOf(code), ticket)) this.#details.set(ticket, detail);
  }

  clearStop(): void {
    this.#show({ call: "clearStop" });
    this.binding.clearStop();
  }

  carry(radiusMetres: number): void {
    if (!(radiusMetres >= 0 && radiusMetres <= 1)) {
      throw new RangeError(`A carried thing's radius must be from 0 to 1 m, not ${radiusMetres}.`);
    }
    this.#show({ call: "carry", radiusMetres });
    this.binding.carry(radiusMetres);
  }

  async plan(effects: readonly Effect[], kept?: number): Promise<number> {
    if (effects.length > MAX_SUBGOALS) {
      throw new Refusal(
        "taskTooLong",
        `The task has ${effects.length} subgoals; the limit is ${MAX_SUBGOALS}. Split it.`,
      );
    }
    this.#show({ call: "plan", effects, ...(kept && { kept }) });
    const subjects = effects.map((effect) => effect.subject);
    const packed = effects.flatMap(({ kind, subject }) => [EFFECT_KINDS.indexOf(kind), subjects.indexOf(subject)]);
    return this.#ask((ticket) => this.binding.plan(ticket, packed, kept ?? 0), epochOf);
  }

  async beginAttempt(): Promise<number> {
    this.#show({ call: "beginAttempt" });
    return this.#ask((ticket) => this.binding.beginAttempt(ticket), epochOf);
  }

  watch(budgetSeconds: number): void {
    if (Number.isNaN(budgetSeconds)) throw new RangeError("A budget must be a number of seconds.");
    this.binding.watch(this.#show({ call: "watch", budgetSeconds }) + budgetSeconds);
  }

  async judge(subgoal: number, epoch: number, claims: readonly Claim[]): Promise<Ruling> {
    this.#show({ call: "judge", subgoal, epoch, claims });
    const packed = claims.flatMap((claim) => [seatOf(claim), STANCES.indexOf(claim.stance), claim.observedAt]);
    const read = (answer: Answer): Ruling => {
      const ruling = rulingOf(subgoal, answer);
      for (const tap of this.#taps) tap.ruling?.(ruling);
      return ruling;
    };
    return this.#ask((ticket) => this.binding.judge(ticket, subgoal, epoch, packed), read);
  }

  canConfirm(kind: EffectKind, witnesses: readonly Speaker[]): boolean {
    const bits = witnesses.reduce((sum, witness) => sum | (1 << seatOf(witness)), 0);
    return this.#addon.canConfirm(EFFECT_KINDS.indexOf(kind), bits);
  }

  #turn(sampled: boolean): Command {
    const now = this.#clock.now();
    const taps = this.#taps;
    const began = taps.length > 0 ? performance.now() : 0;
    const eventful = sampled ? this.binding.step(now) : this.binding.tick(now);
    if (taps.length > 0) {
      const wallSeconds = (performance.now() - began) / 1000;
      for (const tap of taps) tap.turn?.(now, sampled, wallSeconds);
    }
    if (eventful) this.drain();
    return this.command;
  }

  /** Gives the time under which the taps saw it. */
  #show(request: ReflexRequest): number {
    const now = this.#clock.now();
    for (const tap of this.#taps) tap.request?.(now, request);
    return now;
  }

  #ask<T>(request: (ticket: number) => boolean, read: (answer: Answer) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const ticket = ++this.#lastTicket;
      if (request(ticket)) this.#waiting.set(ticket, (answer) => resolve(read(answer)));
      else reject(new FaultError("queueFull", "a request to the gate did not fit"));
    });
  }

  #faultOf({ code, ticket, figures, subject }: Extract<NativeEvent, { type: "fault" }>): Fault {
    const { response, cause, nextStep } = entry(this.#addon.faults, code);
    const named = figures
      .replace("{joint}", () => this.jointNames[subject] ?? "")
      .replace("{part}", () => PARTS[subject] ?? "");
    const detail = (this.#details.get(ticket) ?? named).replace(/\.$/, "");
    this.#details.delete(ticket);
    return { code: entry(FAULT_CODES, code), response, message: `${cause}${detail && `: ${detail}`}. ${nextStep}` };
  }
}
