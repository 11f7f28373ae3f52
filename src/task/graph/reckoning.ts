import { type Effect, formatEffect } from "../../core/effects.js";
import { same } from "./accounts.js";
import type { GraphParts } from "./graph.js";
import type { Ruled } from "./verifying.js";

export interface Shortfall extends Ruled {
  readonly effect: string;
}

/**
 * The last check of a workflow, with the arm at rest: all that was earned, all that is owed and the task's own
 * effects. Gives those that do not stand.
 * @param placement where the graph puts things. A policy may have put others there than those it was asked for.
 */
export async function reckon(on: GraphParts, placement: Effect | undefined, lookAround: boolean): Promise<Shortfall[]> {
  const { parts, judge, accounts, verifying, sightings, graph } = on;
  await on.brake();
  const earned = accounts.standing().map(([, effect]) => effect);
  const stands = (effect: Effect): boolean => accounts.indexOf(effect) !== undefined;
  const untold = await judge.review().finally(() => {
    for (const effect of earned) if (effect.kind === "held" || !stands(effect)) accounts.owe(effect);
  });
  // A thing may lie under another, so this refutes nothing. But it may also have been taken away.
  for (const index of untold) {
    const text = `${formatEffect(judge.subgoal(index).effect)} was confirmed earlier, and cannot be seen now.`;
    parts.report({ type: "note", at: parts.clock.now(), text });
  }

  const gone = placement ? sightings.gone().map((subject) => ({ ...placement, subject })) : [];
  const known = (subject: string): boolean => [...earned, ...accounts.owed].some((other) => other.subject === subject);
  // It may as well have been knocked off the table, or out of the cameras' sight.
  for (const effect of gone) if (!known(effect.subject)) accounts.owe(effect);

  const heard = new Map<string, Ruled>();
  const goal = graph.goal.map(({ effect }) => effect);
  // To judge one effect may put others back in doubt.
  const open = (): Effect[] => [
    ...accounts.owed,
    ...goal.filter((effect) => !stands(effect) && !accounts.owed.some((owed) => same(owed, effect))),
  ];
  const next = (): Effect | undefined => open().find((effect) => !heard.has(formatEffect(effect)));
  for (let effect = next(); effect; effect = next())
    heard.set(formatEffect(effect), await verifying.verify({ effect, lookAround, optional: false }));
  await accounts.tidy();

  const shortfalls = open().map((owed): Shortfall => {
    const effect = formatEffect(owed);
    const ruled = heard.get(effect);
    return { effect, ...(ruled && ruled.verdict !== "achieved" ? ruled : { verdict: "unknown", why: "it was upset" }) };
  });
  const { goneByNumber } = sightings;
  if (placement && goneByNumber > accounts.count) {
    const why = `${goneByNumber} things are no longer found, and the gate has confirmed ${accounts.count}`;
    shortfalls.push({ effect: formatEffect({ ...placement, subject: "everything" }), verdict: "unknown", why });
  }
  return shortfalls;
}
