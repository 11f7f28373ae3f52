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

interface Leg {
  readonly intent: Intent;
  readonly over: (hand: Hand) => boolean;
}

const METRES_PER_SECOND = 0.1;
/** After a push the fingers draw back, so that they do not tip the cube as they rise. */
const BACK_OFF_METRES = 0.015;
/** They open once they have risen this far. */
const CLEAR_METRES = 0.06;

const closeAt = (aim: Aim): Leg => ({
  intent: { move: straightTo(aim), closed: true },
  over: ({ openingMetres }) => openingMetres < CLOSED_METRES,
});

const openAt = (aim: Aim): Leg => ({
  intent: { move: straightTo(aim), closed: false },
  over: ({ openingMetres }) => openingMetres > OPEN_METRES,
});

const slideTo = (aim: Aim): Leg => ({
  intent: { move: { ...straightTo(aim), metresPerSecond: METRES_PER_SECOND }, closed: true },
  over: ({ tool }) => arrived(tool, aim),
});

function riseAndOpen(from: Aim): Leg[] {
  const top = raised(from, 2 * CLEAR_METRES);
  const over = ({ tool }: Hand) => tool.position[2] > from.position[2] + CLEAR_METRES;
  return [{ intent: { move: straightTo(top), closed: true }, over }, openAt(top)];
}

/** A stroke, from when the hand is at its start until the fingers are open again. It never looks at what it moves. */
export class StrokeRun {
  /** Where the hand leaves what it has moved. */
  readonly end: Aim;
  readonly #legs: Leg[];

  constructor({ from, to, grips }: Stroke) {
    const there = { position: to, yaw: from.yaw };
    this.end = grips
      ? there
      : { ...there, position: lerp(to, from.position, BACK_OFF_METRES / distance(to, from.position)) };
    this.#legs = [
      closeAt(from),
      slideTo(there),
      ...(grips ? [openAt(there)] : [slideTo(this.end), ...riseAndOpen(this.end)]),
    ];
  }

  /** Nothing once it is over. */
  next(hand: Hand): Intent | undefined {
    while (this.#legs[0]?.over(hand)) this.#legs.shift();
    return this.#legs[0]?.intent;
  }
}
