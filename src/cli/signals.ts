import { INTERRUPTS } from "../core/child.js";

/** Takes over the signals that would end the process, so that the arm is stopped first. Returns the undo. */
export function onInterrupt(stop: (signal: string) => void): () => void {
  for (const signal of INTERRUPTS) process.on(signal, stop);
  return () => {
    for (const signal of INTERRUPTS) process.off(signal, stop);
  };
}
