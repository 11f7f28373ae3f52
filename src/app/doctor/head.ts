// Loads the head as a run would, and times one look.
import type { Effect } from "../../core/effects.js";
import { messageOf } from "../../core/errors.js";
import type { PlainImage } from "../../core/frames.js";
import { partsOf } from "../../evidence/head/stills.js";
import { ModelHost } from "../../models/vision/host.js";
import { wallSeconds } from "../../robot/ros/wall-clock.js";
import type { Config } from "../config/schema.js";
import { confirmedByHead, findHead } from "../open-head.js";
import { type Check, failed, passed } from "./check.js";

const SIDE = 224;
const FASTER = "Raise vision.threads, or use a GPU.";

/** No two are alike, so none is spared its encoding. */
function ramp(step: number): PlainImage {
  const data = Uint8Array.from({ length: SIDE * SIDE }, (_, index) => (index % SIDE) + step);
  return { width: SIDE, height: SIDE, encoding: "mono8", stride: SIDE, data };
}

/** Nothing for a cell that names none. Throws a `Refusal` for one that does not fit. */
export async function checkHead(config: Config): Promise<Check[]> {
  const { card, hosting } = findHead(config) ?? {};
  if (!card || !hosting) return [];
  const host = new ModelHost("head", hosting);
  const effects: Effect[] = card.kinds.slice(0, 1).map((kind) => ({ kind, subject: "thing" }));
  const stills = (step: number) =>
    partsOf(card.cameras.map(({ mount }) => ({ mount, before: 0, after: step }))).map(({ picture }, i) =>
      ramp(picture + (i & ~1)),
    );
  try {
    await host.start();
    await host.call(stills(0), effects, "prepare");
    const askedAt = wallSeconds();
    await host.call(stills(1), effects, "read");
    const seconds = wallSeconds() - askedAt;
    const found = `It takes ${seconds.toFixed(2)} s a look, and may confirm ${confirmedByHead(config, card).join(", ") || "nothing"}.`;
    const { deadlineSeconds } = config.head;
    if (seconds > deadlineSeconds) return [failed("head", found, `That is over head.deadlineSeconds. ${FASTER}`)];
    return [
      passed("head", found, 2 * seconds > deadlineSeconds ? `It may be late when the computer is busy. ${FASTER}` : ""),
    ];
  } catch (error) {
    return [failed("head", messageOf(error), "")];
  } finally {
    await host.close();
  }
}
