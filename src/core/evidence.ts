import type { Claim, Speaker, WitnessName } from "./claims.js";
import type { Effect, Subgoal } from "./effects.js";
import type { Pose } from "./geometry.js";
import type { Located } from "./grounding.js";
import type { FramePair } from "./progress.js";
import type { Body } from "./reflex.js";

export interface LookRequest {
  readonly effect: Effect;
  /**
   * The arm when the fingers closed, slipped or opened; for a push, a drawer or a switch, when the try began. Nothing
   * older is evidence of the effect.
   */
  readonly since: Body;
  /** The look waits for frames at least this new, since the gate hears nothing older than its epoch. */
  readonly notBefore: number;
  /** An effect that was earned before, and is only watched. */
  readonly earned: boolean;
  /** The arm shortly before it grasped, for a baseline. */
  readonly emptyHanded: Body | undefined;
  /** For a placement, the tool when the fingers closed on the thing. An `at` without it is a push. */
  readonly graspedAt?: Pose | undefined;
  /** For a placement: what the fingers let go was confirmed as the thing, and the task has put no other in that target. */
  readonly accounted?: boolean | undefined;
  /** The verifier's claim, which was asked for earlier and joins the others. */
  readonly heard?: Claim | undefined;
}

export interface Testimony {
  /** When the newest picture was taken; with no picture, when the body was sensed. */
  readonly lookedAt: number;
  readonly claims: readonly Claim[];
  readonly pictures: readonly FramePair[];
  /** For each camera that gave nothing to judge by, why. */
  readonly blind: readonly string[];
}

export interface LostWitness {
  readonly witness: WitnessName;
  /** Whole sentences: the cause, with its key, and what to do. */
  readonly why: string;
}

/** The witnesses, as the task sees them. */
export interface Evidence {
  /** Those that this cell has for the effect, and what the user could add. */
  witnessesFor(effect: Effect): { readonly able: readonly Speaker[]; readonly advice: string };
  /** Those that the cameras cannot serve, whatever the effect. */
  lost(): readonly LostWitness[];
  /** Whether the cameras have seen the hand move far enough for a look to be worth its cost. */
  ripe(request: LookRequest): boolean;
  /** Never rejects: a witness that fails cannot tell. */
  look(request: LookRequest): Promise<Testimony>;
  /** Half the longest side of a thing. */
  radiusOf(name: string): number;
  /**
   * Finds what the names of this subgoal mean, where colours do not cover them, and gives why it cannot. A name that is
   * settled keeps its thing until `forget`. Moves nothing, and never rejects.
   */
  settle?(subgoals: readonly Subgoal[], index: number): Promise<string | undefined>;
  /** A new task begins. */
  forget?(): void;
  /**
   * The name under which effects on this very thing are judged: the cell file's if that tells it from all else, or a
   * numbered one. Rejects if the cameras could not follow it.
   */
  bind?(thing: Located): Promise<string>;
}
