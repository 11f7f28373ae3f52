import type { Effect } from "../../core/effects.js";
import { norm, type Vec3 } from "../../core/geometry.js";
import { across, BIN, BIN_NAME, CUBE_METRES, outsideBin } from "../scenes.js";
import type { CubeState } from "../world.js";

interface Fact {
  readonly position: Vec3;
  readonly held: boolean;
  /** No finger touches it, and it lies still. */
  readonly settled: boolean;
}

const LIFTED_METRES = 0.005;
const STILL_METRES_PER_SECOND = 0.01;
/** A contact that opens for less than this is the solver's chatter. */
const CHATTER_SECONDS = 0.02;

/** What was really so, at every moment of the episode. */
export class Truth {
  readonly #history: { at: number; facts: ReadonlyMap<string, Fact> }[] = [];
  readonly #grasps = new Map<string, { fromHeight: number; lifted: boolean; pinchedAt: number }>();

  record(at: number, cubes: readonly CubeState[]): void {
    this.#history.push({ at, facts: new Map(cubes.map((cube) => [cube.name, this.#fact(at, cube)])) });
  }

  holds(effect: Effect, at = Infinity): boolean {
    return this.#holdsIn(this.#history.findLast((moment) => moment.at <= at)?.facts, effect);
  }

  /** From when all of these have been true without a break. */
  trueSince(effects: readonly Effect[]): number | undefined {
    const lastFalse = this.#history.findLastIndex(
      ({ facts }) => !effects.every((effect) => this.#holdsIn(facts, effect)),
    );
    return this.#history[lastFalse + 1]?.at;
  }

  #holdsIn(facts: ReadonlyMap<string, Fact> | undefined, { kind, subject, target = "" }: Effect): boolean {
    const cube = facts?.get(subject.toLowerCase());
    if (!cube) return false;
    if (kind === "held") return cube.held;
    if (!cube.settled || (kind !== "in" && kind !== "on")) return false;
    if (target.toLowerCase() === BIN_NAME) {
      return outsideBin(cube.position) < 0 && cube.position[2] - CUBE_METRES / 2 < BIN.maxMetres[2];
    }
    const base = facts?.get(target.toLowerCase());
    if (kind !== "on" || !base?.settled) return false;
    const gap = cube.position[2] - base.position[2] - CUBE_METRES;
    return Math.abs(gap) < 0.003 && across(cube.position, base.position) < CUBE_METRES * Math.SQRT1_2;
  }

  /** A cube is held from when both fingers have lifted it until either lets go. */
  #fact(at: number, { name, pose: { position }, velocity, fingersTouching }: CubeState): Fact {
    let grasp = this.#grasps.get(name);
    if (grasp && at - grasp.pinchedAt > CHATTER_SECONDS + 1e-9) grasp = undefined;
    if (fingersTouching === 2) {
      const fromHeight = grasp?.fromHeight ?? position[2];
      grasp = { fromHeight, lifted: grasp?.lifted || position[2] - fromHeight > LIFTED_METRES, pinchedAt: at };
      this.#grasps.set(name, grasp);
    }
    const settled = fingersTouching === 0 && norm(velocity) < STILL_METRES_PER_SECOND;
    return { position, held: grasp?.lifted ?? false, settled };
  }
}
