import { setTimeout as sleep } from "node:timers/promises";
import type { Clock } from "../../core/clock.js";
import { MAX_CHUNK_ROWS, type Reflex } from "../../core/reflex.js";

export type ParkingReflex = Pick<Reflex, "body" | "stop" | "follow" | "hold" | "renewLease" | "beginAttempt">;

const POLL_MS = 20;
const SHORTEST_SECONDS = 0.5;
/** Beyond twice the move's own time, for a guard that slows it. */
const GRACE_SECONDS = 2;
/** The farthest that the arm may drop as its torque goes. Servos stop a little short. */
export const PARKED_RADIANS = 0.1;

export const widestGap = (a: readonly number[], b: readonly number[]): number =>
  Math.max(...a.map((value, joint) => Math.abs(value - (b[joint] as number))));

export function noParkAdvice(restedAt: readonly number[] | undefined): string {
  const pose = restedAt?.map((radians) => Number(radians.toFixed(2))).join(", ");
  const hint = pose
    ? `If it rested by itself at the start, set it to [${pose}]`
    : "Set it to a pose in which the arm rests by itself";
  return `serial.arm.parkRadians is not set. ${hint}, and run pawl park`;
}

async function moveTo(
  reflex: ParkingReflex,
  clock: Pick<Clock, "now">,
  target: readonly number[],
  seconds: number,
): Promise<boolean> {
  // The wall's clock, so that a dead link or a stopped simulator cannot hang the exit.
  const deadline = performance.now() + 1000 * (2 * seconds + GRACE_SECONDS);
  const epoch = await reflex.beginAttempt();
  const from = reflex.body()?.joints ?? target;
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
      return true;
  }
  reflex.hold();
  return false;
}

/**
 * A straight move in joint space, through the guard like any other. The reflex must be being stepped and ticked.
 * @returns why the arm did not come to rest there, or nothing if it did.
 */
export async function moveToPark(
  reflex: ParkingReflex,
  clock: Pick<Clock, "now">,
  park: readonly number[],
  radPerS: number,
): Promise<string | undefined> {
  const measured = (): readonly number[] => reflex.body()?.joints ?? park;
  if (await moveTo(reflex, clock, park, Math.max(widestGap(measured(), park) / radPerS, SHORTEST_SECONDS)))
    return undefined;
  // Nobody will watch its heat after this, so it must not be left pushing at what is in its way.
  if (reflex.stop() === undefined) await moveTo(reflex, clock, measured(), SHORTEST_SECONDS);
  const gap = widestGap(measured(), park).toFixed(2);
  return (
    reflex.stop()?.message ?? `it stopped ${gap} rad short of its park. The workspace, or something else, is in the way`
  );
}
