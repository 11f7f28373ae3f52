import { type Effect, ORIGIN } from "../../core/effects.js";
import { add, norm, type Vec3 } from "../../core/geometry.js";
import { BIN, BIN_NAME, DRAWER, DRAWER_NAME, drawnOut, type Fixture, MAT, MAT_NAME, outside } from "../fixtures.js";
import { across, CARD_METRES, CUBE_METRES, CUBE_NAMES, fullName } from "../scenes.js";
import type { CubeState, DrawerState } from "../world.js";

export interface Things {
  readonly cubes: readonly CubeState[];
  readonly drawer?: DrawerState | undefined;
  readonly openingMetres: number;
}

/** With no end, it is true still. */
export type Span = [from: number, until: number | null];

interface Fact {
  readonly position: Vec3;
  readonly held: boolean;
  /** It lies still, on the table or riding in the drawer, and at most shut fingers lean on it. */
  readonly resting: boolean;
  /** It rests, and no finger touches it. */
  readonly settled: boolean;
  /** Where it lay before the fingers last closed on it. */
  readonly origin: Vec3 | undefined;
}

/** What is remembered of one cube. */
interface Past {
  grasp?: { fromHeight: number; lifted: boolean; pinchedAt: number } | undefined;
  /** Where it last settled, and whether it has been lifted from there. */
  lay: { position: Vec3; left: boolean };
  origin?: Vec3;
  lifts: number;
}

const HELD_METRES = 0.005;
const LIFT_METRES = 0.02;
const STILL_METRES_PER_SECOND = 0.01;
/** A contact that opens for less than this is the solver's chatter. */
const CHATTER_SECONDS = 0.02;
/** Fingers that are nearer together have no cube between them. */
const SHUT_METRES = 0.01;
const OPEN_SHARE = 2 / 3;
const CLOSED_METRES = 0.01;
/** Between a cube and where it was, or the cube that it is at. */
const NEAR_METRES = 0.03;

const FIXTURES = { [BIN_NAME]: BIN, [MAT_NAME]: MAT, [DRAWER_NAME]: DRAWER.inside };
const TARGETS = [...CUBE_NAMES, ...Object.keys(FIXTURES), ORIGIN];

const keyOf = ({ kind, subject, target = "" }: Effect): string => `${kind}/${fullName(subject)}/${fullName(target)}`;

/** Whether the simulator can say if it is true. It knows that a thing of another scene is not here. */
export function isKnown({ kind, subject, target = "" }: Effect): boolean {
  if (kind === "open" || kind === "closed") return fullName(subject) === DRAWER_NAME;
  const placed = ["in", "on", "at"].includes(kind) && TARGETS.includes(fullName(target));
  return (kind === "held" || placed) && CUBE_NAMES.includes(fullName(subject));
}

function trueEffects(facts: ReadonlyMap<string, Fact>, fixture: Fixture["name"], drawer?: DrawerState): string[] {
  const effects: Effect[] = [];
  const out = drawer?.outMetres ?? 0;
  if (drawer && out >= OPEN_SHARE * DRAWER.travelMetres) effects.push({ kind: "open", subject: DRAWER_NAME });
  if (drawer && out <= CLOSED_METRES) effects.push({ kind: "closed", subject: DRAWER_NAME });
  for (const [subject, { position, held, resting, settled, origin }] of facts) {
    if (held) effects.push({ kind: "held", subject });
    if (!resting) continue;
    const box = FIXTURES[fixture];
    const rim = Math.max(box.maxMetres[2], HELD_METRES);
    if (outside(box, drawnOut(position, -out)) < 0 && position[2] - CUBE_METRES / 2 < rim) {
      for (const kind of settled ? (["at", "in", "on"] as const) : (["at"] as const))
        effects.push({ kind, subject, target: fixture });
    }
    if (
      settled &&
      origin &&
      across(position, origin) < NEAR_METRES &&
      Math.abs(position[2] - origin[2]) < LIFT_METRES
    ) {
      effects.push({ kind: "at", subject, target: ORIGIN });
    }
    for (const [target, base] of facts) {
      const apart = across(position, base.position);
      const level = Math.abs(position[2] - base.position[2] - CUBE_METRES) < 0.003;
      if (settled && base.settled && level && apart < CUBE_METRES * Math.SQRT1_2) {
        effects.push({ kind: "on", subject, target });
      }
      if (target !== subject && apart < CUBE_METRES + NEAR_METRES) effects.push({ kind: "at", subject, target });
    }
  }
  return effects.map(keyOf);
}

/** What was really so, at every moment of the episode. Only changes are kept, so a still world costs no memory. */
export class Truth {
  readonly #history: { at: number; effects: readonly string[] }[] = [];
  readonly #pasts = new Map<string, Past>();

  constructor(readonly fixture: Fixture["name"]) {}

  record(at: number, things: Things): void {
    const facts = new Map(things.cubes.map((cube) => [cube.name, this.#fact(at, cube, things)]));
    const effects = trueEffects(facts, this.fixture, things.drawer);
    if (effects.join() !== this.#history.at(-1)?.effects.join()) this.#history.push({ at, effects });
  }

  holds(effect: Effect, at = Infinity): boolean {
    return this.#history.findLast((moment) => moment.at <= at)?.effects.includes(keyOf(effect)) ?? false;
  }

  spans(effect: Effect): Span[] {
    const spans: Span[] = [];
    for (const { at, effects } of this.#history) {
      const last = spans.at(-1);
      const holds = effects.includes(keyOf(effect));
      if (holds && last?.[1] !== null) spans.push([at, null]);
      else if (!holds && last?.[1] === null) last[1] = at;
    }
    return spans;
  }

  /** From when all of these have been true without a break. */
  trueSince(wanted: readonly Effect[]): number | undefined {
    const keys = wanted.map(keyOf);
    const lastFalse = this.#history.findLastIndex(({ effects }) => !keys.every((key) => effects.includes(key)));
    return this.#history[lastFalse + 1]?.at;
  }

  /** A cube must have been let go and have settled between two of them. */
  lifts(name: string): number {
    return this.#pasts.get(fullName(name))?.lifts ?? 0;
  }

  /** A cube is held from when both fingers have lifted it until either lets go. */
  #fact(at: number, cube: CubeState, { drawer, openingMetres }: Things): Fact {
    const { name, velocity, fingersTouching } = cube;
    const { position } = cube.pose;
    const past = this.#pasts.get(name) ?? { lay: { position, left: false }, lifts: 0 };
    this.#pasts.set(name, past);
    const shut = openingMetres < (cube.thin ? CARD_METRES / 2 : SHUT_METRES);
    if (past.grasp && at - past.grasp.pinchedAt > CHATTER_SECONDS + 1e-9) past.grasp = undefined;
    if (fingersTouching === 2 && !shut) {
      const fromHeight = past.grasp?.fromHeight ?? position[2];
      past.grasp = { fromHeight, lifted: past.grasp?.lifted || position[2] - fromHeight > HELD_METRES, pinchedAt: at };
      past.origin = past.lay.position;
      if (!past.lay.left && position[2] - past.origin[2] > LIFT_METRES) {
        past.lay.left = true;
        past.lifts += 1;
      }
    }
    const riding = drawer && outside(DRAWER.inside, drawnOut(position, -drawer.outMetres)) < 0;
    const still = norm(add(velocity, [0, riding ? drawer.outMetresPerSecond : 0, 0])) < STILL_METRES_PER_SECOND;
    const settled = still && fingersTouching === 0;
    if (settled) past.lay = { position, left: false };
    return {
      position,
      held: past.grasp?.lifted ?? false,
      resting: settled || (still && shut),
      settled,
      origin: past.origin,
    };
  }
}
