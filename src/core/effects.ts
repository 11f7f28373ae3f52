export const EFFECT_KINDS = ["held", "in", "on", "at", "open", "closed", "turned_on", "turned_off"] as const;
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

export function formatEffect({ kind, subject, target }: Effect): string {
  return target === undefined ? `${kind}(${subject})` : `${kind}(${subject}, ${target})`;
}
