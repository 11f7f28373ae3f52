// The gate's own tools, as a graph states them.
import { EFFECT_KINDS, type Effect, type EffectKind, ORIGIN, type Subgoal } from "../../core/effects.js";
import { messageOf } from "../../core/errors.js";
import { unbound } from "../../core/names.js";
import { printable } from "../../core/words.js";
import type { Inputs } from "../../core/workflow.js";

const MAX_NAME_LENGTH = 500;
const WITH_TARGET: readonly EffectKind[] = ["in", "on", "at"];
const EXAMPLE = '"in(red cube, bin)", or "in" with subject and target';
const VERBS = { open: "open", closed: "close", turned_on: "turn on", turned_off: "turn off" } as const;

export interface Request {
  readonly effect: Effect;
  /** The arm may move for a better look. */
  readonly lookAround: boolean;
  /** It only asks, so the run can be achieved without this effect. */
  readonly optional: boolean;
}

function nameIn(value: unknown, input: string): string {
  const name = typeof value === "string" ? printable(value).trim() : "";
  if (name === "" || name.length > MAX_NAME_LENGTH)
    throw new Error(`${input} must be a name of 1 to ${MAX_NAME_LENGTH} characters`);
  return input === "question" ? name : name.replace(/^(?:the|an?) /i, "");
}

function flag(inputs: Inputs, input: string, otherwise: boolean): boolean {
  const value = inputs[input] ?? otherwise;
  if (typeof value !== "boolean") throw new Error(`${input} must be true or false`);
  return value;
}

function split(text: unknown): { kind: EffectKind; names: string | undefined } {
  const [, word, names] = (typeof text === "string" && /^(\w+) ?(?:\((.*)\))?$/s.exec(text.trim())) || [];
  const kind = EFFECT_KINDS.find((known) => known === word);
  if (kind === undefined) throw new Error(`effect must be one of ${EFFECT_KINDS.join(", ")}, such as ${EXAMPLE}`);
  return { kind, names };
}

function effectIn(inputs: Inputs): Effect {
  const { kind, names } = split(inputs.effect);
  if (names !== undefined && (inputs.subject ?? inputs.target) != null)
    throw new Error("give the names in effect, or as subject and target, but not both");
  if (kind === "until") return { kind, subject: nameIn(names ?? inputs.subject, "question") };
  const [subject, target, more] = names?.split(",") ?? [inputs.subject, inputs.target];
  const placed = WITH_TARGET.includes(kind);
  if (more !== undefined || (!placed && target != null))
    throw new Error(`${kind} takes ${placed ? "a subject and a target" : "only a subject"}`);
  return { kind, subject: nameIn(subject, "subject"), ...(placed && { target: nameIn(target, "target") }) };
}

/** Throws an error that names the bad input. */
export const requestIn = (inputs: Inputs): Request => ({
  effect: effectIn(inputs),
  lookAround: flag(inputs, "look_around", true),
  optional: flag(inputs, "optional", false),
});

/** A name that is left out here may come from a reference. */
function checkVerify(literal: Inputs): string | undefined {
  try {
    const { effect = "held" } = literal;
    const { kind, names } = split(effect);
    const unstated = { subject: "x", ...(WITH_TARGET.includes(kind) && { target: "y" }) };
    const unknownKind = literal.effect === undefined && { target: undefined };
    requestIn({ effect, ...(names === undefined && unstated), ...literal, ...unknownKind });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The effect that a node must have judged, if its literal inputs state all of it. */
export function statedEffect(literal: Inputs): Effect | undefined {
  try {
    const { effect, optional } = requestIn(literal);
    return optional ? undefined : effect;
  } catch {
    return undefined;
  }
}

/** So that "cube" and "red cube" are one thing to the gate, and are counted once. */
export function inCellsWords(effect: Effect, nameOf: (word: string) => string | undefined): Effect {
  const { kind, subject, target } = effect;
  if (kind === "until") return effect;
  return { kind, subject: nameOf(subject) ?? subject, ...(target && { target: nameOf(target) ?? target }) };
}

export const GATE_TOOLS = {
  "gate.verify": {
    moves: true,
    required: ["effect"],
    optional: ["subject", "target", "look_around", "optional"],
    check: checkVerify,
  },
  "gate.put_back": { moves: true, required: [], optional: [], check: (): undefined => undefined },
} as const;

/** With the words that a plan would have for it. */
export function subgoalOf(effect: Effect): Subgoal {
  const { kind, subject, target = "" } = effect;
  const thing = `the ${unbound(subject)}`;
  if (kind === "until") return { text: subject, effect };
  if (kind === "held") return { text: `pick up ${thing}`, effect };
  if (kind !== "in" && kind !== "on" && kind !== "at") return { text: `${VERBS[kind]} ${thing}`, effect };
  return { text: `place ${thing} ${target === ORIGIN ? ORIGIN : `${kind} the ${unbound(target)}`}`, effect };
}
