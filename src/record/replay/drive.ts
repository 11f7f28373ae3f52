import type { Chunk, ReflexRequest } from "../../core/reflex.js";
import type { NativeReflex } from "../../robot/reflex/native-reflex.js";
import type { Row } from "../tape.js";

export type Commanded = Extract<Row, { kind: "command" }>;

/** JSON wrote each NaN and infinity as null, and the guard refuses them all alike. */
const revive = (value: number | null): number => value ?? Number.NaN;

const chunkOf = (chunk: Chunk): Chunk => ({
  ...chunk,
  observedAt: revive(chunk.observedAt),
  startAt: revive(chunk.startAt),
  stepSeconds: revive(chunk.stepSeconds),
  rows: chunk.rows.map(({ values, openingMetres }) => ({
    values: values.map(revive),
    openingMetres: openingMetres === undefined ? undefined : revive(openingMetres),
  })),
});

/** Makes a recorded call. Answers come through the reflex's tap; a full queue comes as the fault that it raises. */
export function makeRequest(reflex: NativeReflex, request: ReflexRequest): void {
  const unheeded = (answer: Promise<unknown>): void => void answer.catch(() => {});
  if (request.call === "follow") reflex.follow(chunkOf(request.chunk));
  else if (request.call === "raise") reflex.raise(request.code, request.detail);
  else if (request.call === "carry") reflex.carry(request.radiusMetres);
  else if (request.call === "watch") reflex.watch(request.budgetSeconds ?? Number.POSITIVE_INFINITY);
  else if (request.call === "plan") unheeded(reflex.plan(request.effects, request.kept));
  else if (request.call === "judge") unheeded(reflex.judge(request.subgoal, request.epoch, request.claims));
  else if (request.call === "beginAttempt") unheeded(reflex.beginAttempt());
  else if (request.call === "clearStop") reflex.clearStop();
  else if (request.call === "hold") reflex.hold();
  else throw new Error(`it has a call that the reflex does not know, ${JSON.stringify(request.call)}`);
}

export function step(reflex: NativeReflex, row: Extract<Row, { kind: "step" }>): void {
  const { sample } = reflex;
  sample.observedAt = row.observedAt;
  sample.openingMetres = row.openingMetres;
  sample.force.set(row.force);
  sample.positions.set(row.positions);
  sample.efforts.set(row.efforts);
  sample.grip.set(row.grip);
  reflex.step();
}

/** The joint on which the reflex's latest command is farthest from the recorded one. */
export function drift(reflex: NativeReflex, row: Commanded): { radians: number; joint: number } {
  const gaps = reflex.command.positions.map((position, i) => Math.abs(position - (row.positions[i] as number)));
  const radians = Math.max(...gaps);
  return { radians, joint: gaps.indexOf(radians) };
}
