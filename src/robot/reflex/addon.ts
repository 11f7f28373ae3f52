import { requireAddon } from "../../core/addons.js";
import type { Pose, Vec3 } from "../../core/geometry.js";
import type { ChainJoint } from "../description/description.js";

export interface ChainSpec {
  readonly joints: readonly ChainJoint[];
  readonly tip: Pose;
}

export interface Kinematics extends Pose {
  /** Six rows, linear then angular, at the tip and along the root's axes. */
  readonly jacobian: number[][];
  /** The torques that hold the arm still. */
  readonly gravity: number[];
}

/** Numbers stand for the entries of the lists in src/core. */
export type NativeEvent =
  | { type: "trigger"; at: number; trigger: number }
  | { type: "fault"; at: number; code: number; ticket: number; figures: string; subject: number; latched: boolean }
  | { type: "cleared" }
  | {
      type: "answer";
      ticket: number;
      subgoal: number;
      verdict: number;
      basis: number;
      change: number;
      pointer: number;
      epoch: number;
    };

export interface NativeBody {
  readonly observedAt: number;
  readonly joints: number[];
  readonly tool: Pose;
  readonly openingMetres: number | undefined;
  readonly closed: boolean;
  readonly grip: number;
  readonly forceNewtons: Vec3 | undefined;
  readonly atRest: boolean;
}

/** All that a resting reflex keeps from one step to the next, by name. */
export type ReflexMemory = Readonly<Record<string, readonly number[]>>;

/** `ReflexBinding` in native/addon/reflex.hpp. Calls that queue a request return false when the queue is full. */
export interface Binding {
  step(now: number): boolean;
  tick(now: number): boolean;
  nextEvent(): NativeEvent | undefined;
  body(): NativeBody | undefined;
  toolAt(joints: readonly number[]): Pose;
  restFrom(rates: readonly number[]): { readonly joints: number[]; readonly seconds: number };
  alteredMetres(): number;
  /** Undefined unless the arm is at rest with both queues empty. */
  memory(): ReflexMemory | undefined;
  recall(memory: ReflexMemory): void;
  renewLease(now: number): void;
  follow(packed: Float64Array): boolean;
  hold(): boolean;
  raise(code: number, ticket: number): boolean;
  clearStop(): boolean;
  carry(radiusMetres: number): boolean;
  watch(until: number): boolean;
  plan(ticket: number, kindsAndSubjects: readonly number[], kept: number): boolean;
  beginAttempt(ticket: number): boolean;
  judge(ticket: number, subgoal: number, epoch: number, witnessesStancesAndTimes: readonly number[]): boolean;
}

export interface FaultRow {
  readonly code: string;
  readonly response: "hold" | "stop";
  readonly cause: string;
  readonly nextStep: string;
}

export interface Addon {
  readonly Reflex: new (spec: object, sample: Float64Array, command: Float64Array) => Binding;
  readonly faults: readonly FaultRow[];
  kinematics(chain: ChainSpec, joints: readonly number[]): Kinematics;
  canConfirm(kind: number, witnessBits: number): boolean;
}

export const loadAddon = (): Addon => requireAddon("reflex");
