import { getPriority, setPriority } from "node:os";
import type { Header } from "../format.js";

const NICER_BY = 5;
const NICEST = 19;

/**
 * On a robot whose time does not wait, lets the reflex's thread go before the caller's. The queue takes up the delay.
 * Only Linux has a priority for each thread.
 */
export function giveWay({ config }: Header): void {
  const { cell, ros } = config as { cell?: { kind?: string }; ros?: { useSimTime?: boolean } };
  if (process.platform !== "linux" || cell?.kind !== "ros" || ros?.useSimTime) return;
  try {
    setPriority(Math.min(getPriority() + NICER_BY, NICEST));
  } catch {
    // A sandbox may forbid it, and the recording is no worse for that.
  }
}
