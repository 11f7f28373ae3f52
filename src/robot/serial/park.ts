import { setTimeout as sleep } from "node:timers/promises";
import type { Clock } from "../../core/clock.js";
import { MAX_CHUNK_ROWS, type Reflex } from "../../core/reflex.js";

export type ParkingReflex = Pick<Reflex, "body" | "stop" | "follow" | "hold" | "renewLease" | "beginAttempt">;

const POLL_MS = 20;
const SHORTEST_SECONDS = 0.5;
/** Beyond twice the move's own time, for a guard that slows it. */
const GRACE_SECONDS = 2;
/** A folded arm lies on its stops, a little beyond the limits that the guard keeps to. */
const PARKED_RADIANS = 0.15;

const widestGap = (a: readonly number[], b: readonly number[]): number =>
  Math.max(...a.map((value, joint) => Math.abs(value - (b[joint] as number))));

/**
 * A straight move in joint space, through the guard like any other. The reflex must be being stepped.
 * @returns why the arm did not come to rest there, or nothing if it did.
 */
export async function moveToPark(
  reflex: ParkingReflex,
  clock: Pick<Clock, "now">,
  target: readonly number[],
  radPerS: number,
): Promise<string | undefined> {
  const from = reflex.body()?.joints ?? target;
  const seconds = Math.max(widestGap(from, target) / radPerS, SHORTEST_SECONDS);
  // The wall's clock, so that a dead link or a stopped simulator cannot hang the exit.
  const deadline = performance.now() + 1000 * (2 * seconds + GRACE_SECONDS);
  const epoch = await Promise.race([reflex.beginAttempt(), sleep(1000 * GRACE_SECONDS, undefined, { ref: false })]);
  if (epoch === undefined) return "it has stopped answering";
  const rows = Array.from({ length: MAX_CHUNK_ROWS }, (_, row) => {
    const share = (1 - Math.cos((Math.PI * (row + 1)) / MAX_CHUNK_ROWS)) / 2;
    return { values: from.map((value, joint) => value + share * ((target[joint] as number) - value)) };
  });
  const startAt = clock.now();
  reflex.renewLease();
  reflex.follow({ epoch, observedAt: startAt, startAt, stepSeconds: seconds / rows.length, space: "joint", rows });
  while (reflex.stop() === undefined && performance.now() < deadline) {
    await sleep(POLL_MS);
    reflex.renewLease();
    const body = reflex.body();
    if (body?.atRest && clock.now() >= startAt + seconds && widestGap(body.joints, target) <= PARKED_RADIANS)
      return undefined;
  }
  reflex.hold();
  const gap = widestGap(reflex.body()?.joints ?? from, target).toFixed(2);
  return (
    reflex.stop()?.message ??
    `it stopped ${gap} rad short of its park, kept back by the workspace or by something in the way`
  );
}
