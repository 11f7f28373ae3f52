/** The subject of `until` is a question, whose answer must be yes. */
export const EFFECT_KINDS = ["held", "in", "on", "at", "open", "closed", "turned_on", "turned_off", "until"] as const;
export type EffectKind = (typeof EFFECT_KINDS)[number];

/** `in(subject, target)`, with names as the user wrote them, less articles. */
export interface Effect {
  readonly kind: EffectKind;
  readonly subject: string;
  readonly target?: string;
}

export interface Subgoal {
  /** What the policy is told, such as "pick up the red cube". */
  readonly text: string;
  readonly effect: Effect;
}

/** The target of "put it back": `at(cube, where it was)` is where the fingers last closed on the cube. */
export const ORIGIN = "where it was";

/** Whether the subgoal puts down what the one before it picked up. An `at` that does not is a push. */
export function isPlacement(subgoals: readonly Subgoal[], index: number): boolean {
  const [before, effect] = [subgoals[index - 1]?.effect, subgoals[index]?.effect];
  return effect?.target !== undefined && before?.kind === "held" && before.subject === effect.subject;
}

export function formatEffect({ kind, subject, target }: Effect): string {
  return target === undefined ? `${kind}(${subject})` : `${kind}(${subject}, ${target})`;
}
