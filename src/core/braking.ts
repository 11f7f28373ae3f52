import { type Clock, sleep } from "./clock.js";
import type { Reflex } from "./reflex.js";

const POLL_SECONDS = 0.02;
/** Past this, the last command is left to finish the stop. */
const BRAKE_SECONDS = 3;

interface Patience {
  readonly seconds?: number;
  /** The wait between two looks at the body. */
  readonly pause?: () => Promise<unknown>;
}

/** Drops the queued motion and waits for rest, keeping the grip. It waits even under a stop, and never for long. */
export async function brakeToRest(
  clock: Clock,
  reflex: Pick<Reflex, "hold" | "body">,
  { seconds = BRAKE_SECONDS, pause = () => sleep(clock, POLL_SECONDS) }: Patience = {},
): Promise<void> {
  reflex.hold();
  const deadline = clock.now() + seconds;
  do await pause();
  while (reflex.body()?.atRest === false && clock.now() < deadline);
}
