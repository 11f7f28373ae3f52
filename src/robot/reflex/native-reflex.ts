import { type Claim, type Ruling, STANCES, VERDICTS, WITNESS_NAMES, type WitnessName } from "../../core/claims.js";
import type { Clock } from "../../core/clock.js";
import { EFFECT_KINDS, type Effect, type EffectKind } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import { FAULT_CODES, type Fault, type FaultCode, FaultError } from "../../core/faults.js";
import type { Pose } from "../../core/geometry.js";
import { type Body, type Chunk, MAX_SUBGOALS, type Reflex, type ReflexEvent, TRIGGERS } from "../../core/reflex.js";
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
const PARTS = ["the tool", "the held thing", "the hand", "the wrist", "the elbow"] as const;

type Answer = Extract<NativeEvent, { type: "answer" }>;

function entry<T>(list: readonly T[], index: number): T {
  const value = list[index];
  if (value === undefined) throw new Error(`The native reflex is out of date (no entry ${index}). Run "npm rebuild".`);
  return value;
}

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
  readonly #clock: Clock;
  readonly #packed = new Float64Array(PACKED_CHUNK_LENGTH);
  readonly #listeners = new Set<(event: ReflexEvent) => void>();
  /** By ticket: the text of raised faults, and the callers who wait for an answer. */
  readonly #details = new Map<number, string>();
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastTicket = 0;
  #stop: Fault | undefined;

  /** Throws a `Refusal` for settings that cannot be enforced. */
  constructor(description: Description, settings: ReflexSettings, output: OutputSettings, clock: Clock) {
    this.jointNames = description.joints.map((joint) => joint.name);
    this.sample = new Sample(this.jointNames.length);
    this.command = new Command(this.jointNames.length);
    this.#clock = clock;
    const spec = buildSpec(description, settings, output);
    this.binding = new this.#addon.Reflex(spec, this.sample.buffer, this.command.buffer);
  }

  step(): Command {
    if (this.binding.step(this.#clock.now())) this.drain();
    return this.command;
  }

  /** Reads the queue and notices silence. It asks to send only when it has begun to brake. */
  tick(): Command {
    if (this.binding.tick(this.#clock.now())) this.drain();
    return this.command;
  }

  /** Hands queued events to the listeners, and answers to those who wait. */
  drain(): void {
    for (let event = this.binding.nextEvent(); event !== undefined; event = this.binding.nextEvent()) {
      if (event.type === "trigger") {
        this.#emit({ type: "trigger", at: event.at, trigger: entry(TRIGGERS, event.trigger) });
      } else if (event.type === "fault") {
        const fault = this.#faultOf(event);
        if (event.latched) this.#stop = fault;
        this.#emit({ type: "fault", at: event.at, fault });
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
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  toolAt(joints: readonly number[]): Pose {
    return this.binding.toolAt(joints);
  }

  renewLease(): void {
    this.binding.renewLease(this.#clock.now());
  }

  follow(chunk: Chunk): void {
    const problem = shapeProblem(chunk, this.jointNames.length);
    if (problem !== undefined) {
      this.raise("policyInvalid", problem);
      return;
    }
    packChunk(chunk, this.#packed);
    this.binding.follow(this.#packed);
  }

  hold(): void {
    this.binding.hold();
  }

  raise(code: FaultCode, detail: string): void {
    const ticket = ++this.#lastTicket;
    if (this.binding.raise(FAULT_CODES.indexOf(code), ticket)) this.#details.set(ticket, detail);
  }

  clearStop(): void {
    this.binding.clearStop();
  }

  carry(radiusMetres: number): void {
    if (!(radiusMetres >= 0 && radiusMetres <= 1)) {
      throw new RangeError(`A carried thing's radius must be from 0 to 1 m, not ${radiusMetres}.`);
    }
    this.binding.carry(radiusMetres);
  }

  async plan(effects: readonly Effect[]): Promise<number> {
    if (effects.length > MAX_SUBGOALS) {
      throw new Refusal(
        "taskTooLong",
        `The task has ${effects.length} subgoals; the limit is ${MAX_SUBGOALS}. Split it.`,
      );
    }
    const subjects = effects.map((effect) => effect.subject);
    const packed = effects.flatMap(({ kind, subject }) => [EFFECT_KINDS.indexOf(kind), subjects.indexOf(subject)]);
    return (await this.#ask((ticket) => this.binding.plan(ticket, packed))).epoch;
  }

  async beginAttempt(): Promise<number> {
    return (await this.#ask((ticket) => this.binding.beginAttempt(ticket))).epoch;
  }

  watch(budgetSeconds: number): void {
    if (Number.isNaN(budgetSeconds)) throw new RangeError("A budget must be a number of seconds.");
    this.binding.watch(this.#clock.now() + budgetSeconds);
  }

  async judge(subgoal: number, epoch: number, claims: readonly Claim[]): Promise<Ruling> {
    const packed = claims.flatMap((claim) => [
      WITNESS_NAMES.indexOf(claim.witness),
      STANCES.indexOf(claim.stance),
      claim.observedAt,
    ]);
    const answer = await this.#ask((ticket) => this.binding.judge(ticket, subgoal, epoch, packed));
    return {
      subgoal,
      verdict: entry(VERDICTS, answer.verdict),
      basis: entry(BASES, answer.basis),
      change: entry(CHANGES, answer.change),
      pointer: answer.pointer,
      epoch: answer.epoch,
    };
  }

  canConfirm(kind: EffectKind, witnesses: readonly WitnessName[]): boolean {
    const bits = witnesses.reduce((sum, witness) => sum | (1 << WITNESS_NAMES.indexOf(witness)), 0);
    return this.#addon.canConfirm(EFFECT_KINDS.indexOf(kind), bits);
  }

  #ask(request: (ticket: number) => boolean): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const ticket = ++this.#lastTicket;
      if (request(ticket)) this.#waiting.set(ticket, resolve);
      else reject(new FaultError("queueFull", "a request to the gate did not fit"));
    });
  }

  #emit(event: ReflexEvent): void {
    for (const listener of [...this.#listeners]) listener(event);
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
