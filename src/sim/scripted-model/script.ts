import { levelDistance } from "../../core/geometry.js";
import type { Box, Request, Stance } from "./request.js";

const QUARTER_TURN = Math.PI / 2;
/** Above the table. */
const TRAVEL_METRES = 0.2;
const GRIP_DEPTH_METRES = 0.02;
/** How far the held thing is taken to hang below the fingertips, with a little play. */
const HANG_METRES = 0.024;
const NEAR_METRES = 0.012;

const topOf = ({ centre, size }: Box): number => centre[2] + size[2] / 2;
const atHeight = (stance: Stance, z: number): Stance => ({ ...stance, at: [stance.at[0], stance.at[1], z] });

/**
 * Picks and places from the boxes in a request, and remembers nothing. It pays no heed to what the fingers feel, so
 * only the gate can tell it of a miss.
 */
export class Script {
  readonly #hand: Stance;
  readonly #start: Stance;
  readonly #travel: number;

  constructor(private readonly request: Request) {
    const { cell, state } = request;
    this.#hand = request.stanceOf(state.robot.hand, state.robot.gripper);
    this.#start = request.stanceOf(cell.startPose, cell.gripper.open);
    this.#travel = cell.tableHeight + TRAVEL_METRES;
  }

  /** What is left to do. Nothing, if it takes the subgoal to be done or does not know it. */
  route(): Stance[] {
    const subgoal = this.request.state.subgoal.toLowerCase().replace(/\bthe /g, "");
    const [, thing] = /^pick up (.+)$/.exec(subgoal) ?? [];
    const [, relation, target] = /^(?:place|put|stack) .+? (in|on) (?:top of )?(.+)$/.exec(subgoal) ?? [];
    return thing ? this.#pick(thing) : target ? this.#place(target, relation === "in") : [];
  }

  #named(boxes: readonly Box[], name: string): Box | undefined {
    return boxes.find((box) => box.name === name) ?? boxes.find((box) => box.name?.endsWith(` ${name}`));
  }

  #rise(): Stance[] {
    return this.#hand.at[2] < this.#travel - NEAR_METRES ? [atHeight(this.#hand, this.#travel)] : [];
  }

  /** From the start pose the cameras see the whole table. */
  #standBack(closed: boolean): Stance[] {
    return levelDistance(this.#hand.at, this.#start.at) < NEAR_METRES
      ? []
      : [...this.#rise(), { ...this.#start, closed }];
  }

  /** Above the box and squared with it, by the least turn from the start pose, and then down. */
  #comeDown({ centre, yaw }: Box, z: number): Stance[] {
    const hand = this.#hand;
    if (levelDistance(hand.at, centre) < NEAR_METRES)
      return [{ ...hand, at: [centre[0], centre[1], z], closed: !hand.closed }];
    const heading = yaw + QUARTER_TURN * Math.round((this.#start.heading - yaw) / QUARTER_TURN);
    const over: Stance = { at: [centre[0], centre[1], this.#travel], heading, closed: hand.closed };
    return [...this.#rise(), over, { ...atHeight(over, z), closed: !hand.closed }];
  }

  #pick(name: string): Stance[] {
    const { objects, gate } = this.request.state;
    const hand = this.#hand;
    if (hand.closed) {
      const failed = gate.some((item) => item.new && item.verdict === "failed");
      return failed ? [{ ...atHeight(hand, this.#travel), closed: false }] : this.#rise();
    }
    const box = this.#named(objects, name);
    if (box === undefined) return this.#standBack(false);
    const down = this.#comeDown(box, topOf(box) - GRIP_DEPTH_METRES);
    return [...down, atHeight(down.at(-1) as Stance, this.#travel)];
  }

  #place(name: string, inside: boolean): Stance[] {
    const { objects, places } = this.request.state;
    if (!this.#hand.closed) return this.#rise();
    const box = this.#named(places, name) ?? this.#named(objects, name);
    if (box === undefined) return this.#standBack(true);
    const down = this.#comeDown(box, topOf(box) + (inside ? 0 : HANG_METRES));
    return [...down, atHeight(down.at(-1) as Stance, this.#travel)];
  }
}
