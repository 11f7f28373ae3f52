// Pawl's own tools: a whole search or a whole geometric skill in one node.
import * as v from "valibot";
import { sleep } from "../../../core/clock.js";
import type { Grounding, OrientedBox } from "../../../core/grounding.js";
import { resolveName } from "../../../core/names.js";
import { type Definitions, define, ToolError } from "./define.js";
import { type Leg, travel } from "./moving.js";
import type { ToolParts } from "./parts.js";
import { name, obb, relation, writeBox } from "./values.js";

const MAX_OUTSIDE = 16;
const RETRY_SECONDS = 0.25;

type Failure = Extract<Grounding, { answer: "error" }>;

const failed = (result: object): result is Failure => "answer" in result && result.answer === "error";

/** A camera that is out, or a view that is blocked, may pass. */
async function patiently<T extends object>(
  { clock, patienceSeconds }: ToolParts,
  signal: AbortSignal,
  look: (notBefore: number) => Promise<T>,
): Promise<T> {
  const deadline = clock.now() + patienceSeconds;
  for (;;) {
    const result = await look(clock.now());
    signal.throwIfAborted();
    const passing = failed(result) && (result.code === "blind" || result.code === "hidden");
    if (!passing || clock.now() >= deadline) return result;
    await sleep(clock, RETRY_SECONDS);
  }
}

/** An error is thrown, so that no mapping on `answer` can take it for `none`. */
function notFound(result: Exclude<Grounding, { answer: "found" }>) {
  if (result.answer === "error") throw new ToolError(result.code, result.why);
  return { answer: "none", why: result.why, count: 0 };
}

const unlocatable = ({ finder, places }: ToolParts, thing: string): string | undefined =>
  resolveName(places, thing) === undefined ? finder.lacks(thing) : undefined;

/** After a pause that came once the fingers had closed, or let go, it is only left to rise. */
function handling({ gate, motions }: ToolParts, box: OrientedBox, whole: Leg): Leg {
  let held: boolean | undefined;
  return (order) => {
    held ??= gate.mayHold();
    return held === gate.mayHold() ? whole(order) : motions.approach(box, order);
  };
}

const names = v.pipe(
  v.unknown(),
  v.transform((x) => (typeof x === "string" ? [x] : x)),
  v.custom<unknown[]>((x) => Array.isArray(x) && x.length <= MAX_OUTSIDE, `a name, or a list of up to ${MAX_OUTSIDE}`),
  v.array(name),
);

export const STEERING: Definitions = {
  "pawl.find": define({
    inputs: { name: v.optional(name), outside: v.optional(names) },
    lacks: (parts, { name, outside = [] }) =>
      parts.finder.lacks(name) ?? outside.map((thing) => unlocatable(parts, thing)).find(Boolean),
    async run(parts, { name, outside }, { signal }) {
      const search = { name, outside, notBefore: parts.clock.now() };
      const grounding = await patiently(parts, signal, (notBefore) =>
        parts.finder.find({ ...search, notBefore }, signal),
      );
      const known = await parts.gate.saw?.(search, grounding);
      if (grounding.answer !== "found") return notFound(grounding);
      const { thing, others } = grounding;
      return { answer: "found", name: known ?? thing.name ?? null, obb: writeBox(thing.box), count: 1 + others.length };
    },
  }),
  "pawl.locate": define({
    inputs: { name },
    lacks: (parts, { name }) => name && unlocatable(parts, name),
    async run(parts, { name }, { signal }) {
      const result = await patiently(parts, signal, (notBefore) => parts.finder.target(name, notBefore, signal));
      return "answer" in result ? notFound(result) : { answer: "found", name, obb: writeBox(result) };
    },
  }),
  "pawl.approach": define({
    moves: true,
    inputs: { obb },
    run: (parts, { obb: box }, call) =>
      travel(parts, { kind: "move" }, call, [(order) => parts.motions.approach(box, order)]),
  }),
  "pawl.grasp": define({
    moves: true,
    inputs: { obb, object: v.optional(name) },
    run: (parts, { obb: box, object }, call) =>
      travel(parts, { kind: "grasp", object }, call, [
        handling(parts, box, (order) => parts.motions.grasp(box, order)),
      ]),
  }),
  "pawl.place": define({
    moves: true,
    inputs: {
      obb,
      relation: v.optional(relation, "in"),
      held: v.optional(obb),
      object: v.optional(name),
      target: v.optional(name),
    },
    run: (parts, { obb: box, held, object, relation, target }, call) =>
      travel(parts, { kind: "place", object, goal: target === undefined ? target : { kind: relation, target } }, call, [
        handling(parts, box, (order) => parts.motions.place(box, relation, held, order)),
      ]),
  }),
};
