import { distance, lerp, type Vec3 } from "../../core/geometry.js";
import { arrived, CLOSED_METRES, type Hand, type Intent, OPEN_METRES, raised, straightTo } from "./motion.js";
import type { Aim } from "./sight.js";

/** One level move of the closed fingers, which pulls or pushes something. */
export interface Stroke {
  readonly from: Aim;
  readonly to: Vec3;
  /** The fingers close on a handle at `from`; otherwise they come down closed. */
  readonly grips: boolean;
}

const METRES_PER_SECOND = 0.1;
/** After a push the fingers draw back, so that they do not tip the cube as they rise. */
const BACK_OFF_METRES = 0.015;
const RISE_METRES = 0.06;

/** A stroke, from when the hand is at its start until the fingers are open again. It never looks at what it moves. */
export class StrokeRun {
  /** Where the hand is at the end. */
  readonly end: Aim;
  readonly #legs: { readonly intent: Intent; readonly over: (hand: Hand) => boolean }[];

  constructor({ from, to, grips }: Stroke) {
    const there = { position: to, yaw: from.yaw };
    const goTo = (aim: Aim) => ({
      intent: { move: { ...straightTo(aim), metresPerSecond: METRES_PER_SECOND }, closed: true },
      over: ({ tool }: Hand) => arrived(tool, aim),
    });
    this.end = grips
      ? there
      : { ...there, position: lerp(to, from.position, BACK_OFF_METRES / distance(to, from.position)) };
    const clear = raised(this.end, RISE_METRES);
    this.#legs = [
      { intent: { move: straightTo(from), closed: true }, over: (hand) => hand.openingMetres < CLOSED_METRES },
      goTo(there),
      grips
        ? { intent: { move: straightTo(there), closed: false }, over: (hand) => hand.openingMetres > OPEN_METRES }
        : goTo(this.end),
      ...(grips
        ? []
        : [
            {
              intent: { move: straightTo(raised(clear, RISE_METRES)), closed: true },
              over: ({ tool }: Hand) => tool.position[2] > clear.position[2],
            },
          ]),
    ];
  }

  /** Nothing once it is over. */
  next(hand: Hand): Intent | undefined {
    while (this.#legs[0]?.over(hand)) this.#legs.shift();
    return this.#legs[0]?.intent;
  }
}
