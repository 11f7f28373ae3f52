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

const keyOf = ({ kind, subject, target = "" }: Effect): string => `${kind}/${subject}/${target}`.toLowerCase();

function trueEffects(facts: ReadonlyMap<string, Fact>): string[] {
  const effects: Effect[] = [];
  for (const [subject, { position, held, settled }] of facts) {
    if (held) effects.push({ kind: "held", subject });
    if (!settled) continue;
    if (outsideBin(position) < 0 && position[2] - CUBE_METRES / 2 < BIN.maxMetres[2]) {
      effects.push({ kind: "in", subject, target: BIN_NAME }, { kind: "on", subject, target: BIN_NAME });
    }
    for (const [target, base] of facts) {
      const gap = position[2] - base.position[2] - CUBE_METRES;
      const over =
        base.settled && Math.abs(gap) < 0.003 && across(position, base.position) < CUBE_METRES * Math.SQRT1_2;
      if (over) effects.push({ kind: "on", subject, target });
    }
  }
  return effects.map(keyOf);
}

/** What was really so, at every moment of the episode. Only changes are kept, so a still world costs no memory. */
export class Truth {
  readonly #history: { at: number; effects: readonly string[] }[] = [];
  readonly #grasps = new Map<string, { fromHeight: number; lifted: boolean; pinchedAt: number }>();

  record(at: number, cubes: readonly CubeState[]): void {
    const effects = trueEffects(new Map(cubes.map((cube) => [cube.name, this.#fact(at, cube)])));
    if (effects.join() !== this.#history.at(-1)?.effects.join()) this.#history.push({ at, effects });
  }

  holds(effect: Effect, at = Infinity): boolean {
    return this.#history.findLast((moment) => moment.at <= at)?.effects.includes(keyOf(effect)) ?? false;
  }

  /** From when all of these have been true without a break. */
  trueSince(wanted: readonly Effect[]): number | undefined {
    const keys = wanted.map(keyOf);
    const lastFalse = this.#history.findLastIndex(({ effects }) => !keys.every((key) => effects.includes(key)));
    return this.#history[lastFalse + 1]?.at;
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
