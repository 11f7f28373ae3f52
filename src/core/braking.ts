import { type Clock, sleep } from "./clock.js";
import type { Reflex } from "./reflex.js";

const POLL_SECONDS = 0.02;
const BRAKE_SECONDS = 3;

/** Drops the queued motion and waits for rest, keeping the grip. It waits even under a stop, and never for long. */
export async function brakeToRest(clock: Clock, reflex: Pick<Reflex, "hold" | "body">): Promise<void> {
  reflex.hold();
  const deadline = clock.now() + BRAKE_SECONDS;
  do await sleep(clock, POLL_SECONDS);
  while (!reflex.body()?.atRest && clock.now() < deadline);
}
