import { GRANTS, type Grant, STANCES, type Stance, WITNESS_NAMES } from "../core/claims.js";
import type { Clock } from "../core/clock.js";
import { messageOf, Refusal } from "../core/errors.js";
import { FaultError } from "../core/faults.js";
import { isDecoded, type PlacedCamera } from "../core/frames.js";
import type { Pixels } from "../core/pixels.js";
import type { Actions, Policy } from "../core/policy.js";
import type { Body } from "../core/reflex.js";
import type { AddedWitness, Look, Subject } from "../evidence/look.js";
import type { Stages } from "../perception/finding/parts.js";
import type { Senses } from "../perception/senses.js";
import { type View, viewFrom } from "../perception/view.js";
import type { Driver } from "../robot/driver/driver.js";
import type { AgentAdditions } from "./open-agent.js";

export interface WitnessLook extends Look {
  /** Only the cameras with a stated pose. */
  readonly blind: readonly { readonly camera: PlacedCamera; readonly reason: string }[];
  /** Pass any wait for a server, a file or a worker through here, so that a simulator's clock waits too. */
  wait<T>(work: Promise<T>): Promise<T>;
}

export interface Opinion {
  readonly stance: Stance;
  /** For people. */
  readonly reason: string;
}

/** A source of evidence. One that throws, or takes over 1.5 s, cannot tell. */
export interface Witness {
  readonly name: string;
  /** Its refutation always counts. With `confirms`, its support is enough unless another witness refutes. */
  readonly grant: Grant;
  /** Whether it has anything to say about this effect. */
  able(subject: Subject): boolean;
  testify(look: WitnessLook): Opinion | Promise<Opinion>;
}

export interface SkillInput {
  readonly prompt: string;
  readonly body: Body;
  /** The newest frame of each of the skill's cameras, with where it was taken from; absent without calibration. */
  readonly views: ReadonlyMap<string, View>;
}

/** Proposes motion in place of the policy. Pawl keeps its deadline, guards its rows and judges what came of them. */
export interface Skill {
  readonly name: string;
  /** The arm holds while one of these is out. */
  readonly cameras?: readonly string[] | undefined;
  /** `task` to be given the whole instruction, and not each subgoal. */
  readonly prompting?: "subgoal" | "task" | undefined;
  /** Reached before the task, and before an empty-handed retry. */
  readonly startJoints?: readonly number[] | undefined;
  /** How many rows run before it is asked again; without it, all. */
  readonly stepsPerChunk?: number | undefined;
  /** It shares the reflex's thread, so long work belongs on a worker. The first answer of a task is not used. */
  act(input: SkillInput, signal: AbortSignal): Actions | Promise<Actions>;
  /** Called when Pawl takes the arm away. */
  reset?(): void;
}

/** What a program brings to a cell. */
export interface Additions {
  readonly witnesses?: readonly Witness[] | undefined;
  readonly skill?: Skill | undefined;
  /** In place of the finder's own. */
  readonly stages?: Stages | undefined;
  /** In place of the agent's own parts. */
  readonly agent?: AgentAdditions | undefined;
  /** For a cell file with `cell.kind: driver`. */
  readonly driver?: Driver | undefined;
}

/** With Pawl's own, they fit in one look at the gate. */
const MAX_WITNESSES = 8;
const MAX_REASON_LENGTH = 500;

export function checkWitnesses(witnesses: readonly Witness[], alsoTaken: readonly string[] = []): void {
  const taken = new Set<string>([...WITNESS_NAMES, ...alsoTaken]);
  if (witnesses.length > MAX_WITNESSES) throw new Refusal("badWitness", `Add at most ${MAX_WITNESSES} witnesses.`);
  for (const { name, grant } of witnesses) {
    if (typeof name !== "string" || !/^[\w -]{1,40}$/.test(name) || taken.has(name)) {
      throw new Refusal(
        "badWitness",
        `Give each witness a name of its own, of up to 40 letters and digits, not ${JSON.stringify(name)}.`,
      );
    }
    if (!GRANTS.includes(grant))
      throw new Refusal("badWitness", `Give the witness "${name}" a grant: ${GRANTS.join(" or ")}.`);
    taken.add(name);
  }
}

/** Pawl dates the claim, so that no witness can pass old evidence off as new. */
export function adoptWitness(witness: Witness, clock: Clock): AddedWitness {
  return {
    name: witness.name,
    grant: witness.grant,
    able(subject) {
      try {
        return witness.able(subject);
      } catch (error) {
        throw new Refusal("badWitness", `The witness "${witness.name}" threw in able(): ${messageOf(error)}`);
      }
    },
    async testify(look) {
      const blind = look.blind.filter(
        (entry): entry is WitnessLook["blind"][number] => entry.camera.pose !== undefined,
      );
      const { stance, reason } = await witness.testify({ ...look, blind, wait: (work) => clock.job("pixels", work) });
      if (!STANCES.includes(stance)) throw new Error(`its stance must be one of ${STANCES.join(", ")}`);
      const times = [...look.strips, ...look.bareStrips].map(({ after }) => after.frame.observedAt);
      const observedAt = times.length > 0 ? Math.min(...times) : look.body().observedAt;
      return { stance, observedAt, reason: String(reason).slice(0, MAX_REASON_LENGTH) };
    },
  };
}

function checked(actions: Actions): Actions {
  const numbers = (values: unknown): boolean =>
    Array.isArray(values) && values.every((value) => typeof value === "number");
  const sound =
    (actions?.space === "joint" || actions?.space === "cartesian") &&
    typeof actions.stepSeconds === "number" &&
    Array.isArray(actions.rows) &&
    actions.rows.every((row) => numbers(row?.values));
  if (!sound)
    throw new FaultError(
      "policyInvalid",
      "a skill must give space, stepSeconds and rows, each with an array of values",
    );
  // It is recorded later, and the skill may reuse its arrays.
  const { space, stepSeconds, relativeTo, rows } = actions;
  return structuredClone({ space, stepSeconds, relativeTo, rows });
}

/** Throws a `Refusal` for a skill that does not fit the cell. */
export function adoptSkill(skill: Skill, clock: Clock, senses: Senses, pixels: Pixels, joints: number): Policy {
  const { name, cameras = [], prompting = "subgoal", startJoints, stepsPerChunk = Number.POSITIVE_INFINITY } = skill;
  const missing = cameras.find((camera) => senses.feed(camera) === undefined);
  if (missing !== undefined)
    throw new Refusal("cameraMissing", `The skill needs a camera "${missing}". Add it to the cell.`);
  if (startJoints !== undefined && startJoints.length !== joints) {
    throw new Refusal(
      "badStartPose",
      `The skill's startJoints has ${startJoints.length} values. Give one for each of ${joints} joints.`,
    );
  }
  return {
    label: name,
    cameras,
    prompting,
    startJoints,
    stepsPerChunk,
    async infer({ prompt, body, frames }, signal) {
      const views = new Map<string, View>();
      for (const [camera, received] of frames) {
        const feed = senses.feed(camera);
        if (!feed?.calibrated) continue;
        // One damaged JPEG is no reason to latch a stop.
        const damaged = (error: unknown): never => {
          throw new FaultError("cameraStale", `camera "${camera}" cannot be read: ${messageOf(error)}`);
        };
        const frame = isDecoded(received) ? received : await pixels.decode(received).catch(damaged);
        // A frame from before the first joint sample shows an arm that has not moved since.
        const view = viewFrom(feed.camera, senses.shot(frame) ?? { frame, tool: body.tool });
        if (view) views.set(camera, view);
      }
      const act = async (): Promise<Actions> => checked(await skill.act({ prompt, body, views }, signal));
      return clock.job("policy", act()).catch((error) => {
        throw error instanceof FaultError ? error : new FaultError("policyFailed", messageOf(error));
      });
    },
    reset() {
      try {
        skill.reset?.();
      } catch (error) {
        // Pawl is about to brake, and nothing may come in the way of that.
        process.emitWarning(`The skill's reset failed: ${messageOf(error)}`);
      }
    },
  };
}
