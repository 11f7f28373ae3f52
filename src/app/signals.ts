import type { Cell } from "../core/cell.js";
import { distance, norm } from "../core/geometry.js";
import type { Signals } from "../core/news.js";
import type { Body } from "../core/reflex.js";

const PERIOD_SECONDS = 0.05;

/** Tells the body's figures at a rate that suits a plot, while samples come. Returns the function that ends it. */
export function watchSignals({ clock, reflex }: Cell, tell: (signals: Signals) => void): () => void {
  let last: Body | undefined;
  let cancel = clock.after(PERIOD_SECONDS, sample);

  function sample(): void {
    cancel = clock.after(PERIOD_SECONDS, sample);
    const body = reflex.body();
    if (body === undefined || body.observedAt === last?.observedAt) return;
    const { tool, openingMetres, forceNewtons, observedAt } = body;
    const speedMetresPerS = last ? distance(tool.position, last.tool.position) / (observedAt - last.observedAt) : 0;
    last = body;
    tell({
      type: "signals",
      at: clock.now(),
      tool,
      openingMetres,
      forceNewtons: forceNewtons && norm(forceNewtons),
      speedMetresPerS,
      alteredMetres: reflex.alteredMetres(),
    });
  }

  return () => cancel();
}
