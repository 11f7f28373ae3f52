// How events are put to a person, wherever they are shown.
import type { REPLY_USES } from "./agent.js";
import type { Stance } from "./claims.js";
import type { Rung } from "./progress.js";
import type { Trigger } from "./reflex.js";

export const TRIGGER_WORDS: Record<Trigger, string> = {
  closed: "the fingers are closed and still",
  release: "the fingers have let go",
  slip: "slip: the fingers have lost what they held",
  contact: "the tool touches something",
  torqueSpike: "a joint's torque has jumped",
  noProgress: "the arm stands still",
  budgetSpent: "this try's time is spent",
};

export const RUNG_WORDS: Record<Rung, string> = {
  lookAgain: "look again",
  policyRetries: "let the policy retry by itself",
  betterLook: "move for a better look",
  putBack: "put it back",
  retry: "lift clear and retry",
  agent: "let the agent try",
  askPerson: "ask a person",
};

export const STANCE_WORDS: Record<Stance, string> = {
  supports: "supports",
  refutes: "refutes",
  cannotTell: "cannot tell",
};

export const REPLY_WORDS: Record<(typeof REPLY_USES)[number], string> = {
  accepted: "accepted",
  invalid: "cannot be used",
  stale: "out of date",
  none: "no answer",
};

/** Names come from users and messages from servers; neither may steer a terminal or reorder a line. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
