// What a report takes from a recording. The file may be damaged or a stranger's, so every field is checked and bounded.
import * as v from "valibot";
import { REPLY_USES } from "../../core/agent.js";
import { STANCES, VERDICTS } from "../../core/claims.js";
import { EFFECT_KINDS } from "../../core/effects.js";
import { ORDER_NAMES } from "../../core/operator.js";
import type { Rung } from "../../core/progress.js";
import { MAX_SUBGOALS, TRIGGERS } from "../../core/reflex.js";
import { RUNG_WORDS } from "../../core/words.js";
import { NODE_TYPES } from "../../core/workflow.js";

export const MAX_CAMERAS = 8;
const MAX_CLAIMS = 32;
const MAX_GRAPH_PARTS = 20_000;

/** The copy lets go of the long text, which a slice would keep in memory. */
export const clip = (text: string, most: number): string =>
  text.length > most ? `${structuredClone(text.slice(0, most))}…` : text;

const clipped = (most: number) =>
  v.pipe(
    v.string(),
    v.transform((text) => clip(text, most)),
  );
const upTo = <T extends v.GenericSchema>(most: number, item: T) => v.pipe(v.array(item), v.maxLength(most));
const entry = <T extends string, F extends v.ObjectEntries>(type: T, fields: F) =>
  v.object({ type: v.literal(type), at: number, ...fields });

const name = clipped(200);
const sentence = clipped(600);
const instruction = clipped(2000);
const prose = clipped(12_000);
const number = v.pipe(v.number(), v.minValue(-1e12), v.maxValue(1e12));
const index = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(MAX_SUBGOALS));
/** JSON has null for a figure that was not finite. */
const figure = v.nullish(number);
const point = v.tuple([number, number]);
const cause = { code: name, message: sentence };
const subgoal = v.object({
  text: name,
  effect: v.object({ kind: v.picklist(EFFECT_KINDS), subject: name, target: v.optional(name) }),
});

const scope = v.object({
  name,
  nodes: upTo(MAX_GRAPH_PARTS, v.object({ name, type: v.picklist(NODE_TYPES), detail: name })),
  edges: upTo(MAX_GRAPH_PARTS, v.object({ from: name, to: name, when: v.optional(name) })),
});

export const HEADER = v.object({
  release: name,
  startedAt: v.pipe(
    name,
    v.check((text) => !Number.isNaN(Date.parse(text))),
  ),
  origin: number,
  config: v.record(v.string(), v.unknown()),
  policy: name,
  cameras: v.pipe(
    v.array(v.unknown()),
    v.transform(({ length }) => length),
  ),
});

export const ENTRY = v.variant("type", [
  entry("signals", {
    tool: v.object({ position: v.tuple([number, number, number]) }),
    openingMetres: figure,
    forceNewtons: figure,
    speedMetresPerS: figure,
    alteredMetres: figure,
  }),
  entry("policyRequest", { id: number, prompt: instruction, state: v.record(name, v.array(figure)) }),
  entry("policyReply", {
    id: number,
    seconds: number,
    rows: v.optional(v.array(v.array(figure))),
    error: v.optional(sentence),
  }),
  entry("agentRequest", { id: number, attempt: number, subgoal: name, system: v.optional(prose), text: prose }),
  entry("agentReply", { id: number, text: v.optional(prose), use: v.picklist(REPLY_USES), why: v.optional(sentence) }),
  entry("agentMove", {
    id: v.optional(number),
    goals: number,
    reached: number,
    outcome: name,
    why: v.optional(sentence),
  }),
  entry("chat", {
    role: name,
    seconds: number,
    promptTokens: number,
    completionTokens: number,
    text: v.optional(sentence),
    why: v.optional(sentence),
  }),
  entry("task", { instruction, subgoals: upTo(MAX_SUBGOALS, subgoal), routine: v.optional(v.boolean()) }),
  entry("subgoal", { index, subgoal }),
  entry("trigger", { trigger: v.picklist(TRIGGERS) }),
  entry("fault", { fault: v.object({ ...cause, response: v.picklist(["hold", "stop"]) }) }),
  entry("verdict", {
    subgoal,
    claims: upTo(MAX_CLAIMS, v.object({ witness: name, stance: v.picklist(STANCES), reason: sentence })),
    ruling: v.object({
      subgoal: index,
      verdict: v.picklist(VERDICTS),
      basis: v.picklist(["ruled", "noEvidence", "disagreement", "oldEpoch", "outOfTurn", "stopped"]),
      change: v.picklist(["none", "advanced", "rolledBack"]),
      pointer: index,
    }),
  }),
  entry("recovery", { rung: v.picklist(Object.keys(RUNG_WORDS) as Rung[]), subgoal, why: sentence }),
  entry("graph", { name, scopes: upTo(MAX_GRAPH_PARTS, scope) }),
  entry("node", {
    scope: name,
    node: name,
    visit: number,
    state: v.picklist(["started", "finished", "failed", "cancelled"]),
    from: v.optional(name),
    route: v.optional(name),
    output: v.optional(
      v.pipe(
        v.unknown(),
        v.transform((output) => clip(JSON.stringify(output), 600)),
      ),
    ),
    error: v.optional(sentence),
  }),
  entry("note", { text: sentence }),
  entry("named", { thing: v.object({ kind: name, name }) }),
  entry("order", { order: v.object({ order: v.picklist(ORDER_NAMES) }), by: name }),
  entry("result", {
    outcome: v.picklist(["achieved", "needs_person", "unverified", "stopped"]),
    pointer: index,
    cause: v.optional(v.object(cause)),
  }),
  entry("end", { dropped: v.object({ previews: number, spares: number, evidence: number, entries: number }) }),
]);

/** A verdict's frames, which are read only for the verdicts that a page shows. */
export const PAIRS = v.array(
  v.object({
    camera: v.string(),
    beforeAt: number,
    afterAt: number,
    tracks: v.array(v.object({ from: point, to: v.nullish(point) })),
  }),
);

export type Checked = v.InferOutput<typeof ENTRY>;
