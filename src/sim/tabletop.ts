import { LINKS, START_JOINTS } from "./arm.js";
import { CAMERAS, SimulatedCamera } from "./cameras.js";
import { Disturber } from "./disturbances/disturber.js";
import { laidOut } from "./layouts.js";
import { STEP_SECONDS } from "./mjcf.js";
import { drawScene, type Scene } from "./scenes.js";
import type { Limits } from "./scoring/limits.js";
import { Scorer } from "./scoring/scorer.js";
import { type CellSettings, checkSettings } from "./settings.js";
import { type Serving, STAND_IN_KINDS, type StandInServer, serveStandIn } from "./stand-in/server.js";
import { WorldSight } from "./stand-in/sight.js";
import { conditionsOf, variedScene } from "./variations/conditions.js";
import { chooseVariations } from "./variations/names.js";
import { World } from "./world.js";

const STEPS_PER_MOMENT = 2;

/** What the scorer holds the servos' setpoints to, and how far apart it is shown them. */
export interface Judging {
  readonly limits: Limits["limits"];
  readonly stepSeconds: number;
}

/** One world, drawn from the seed, with its cameras, disturbances, stand-in policy and scorer. It keeps no time. */
export class Tabletop {
  readonly world: World;
  readonly cameras: readonly SimulatedCamera[];
  readonly scorer: Scorer;
  /** The scene's default task. */
  readonly instruction: string;
  readonly #disturber: Disturber;
  readonly #server: StandInServer;
  #steps = 0;
  #now = 0;

  static async create(
    settings: CellSettings,
    judging: Judging = { limits: settings.limits, stepSeconds: STEP_SECONDS },
    serving: Serving = {},
  ): Promise<Tabletop> {
    checkSettings(settings);
    const { seed, layout, variation } = settings.embedded;
    const scene = variedScene(drawScene(settings.embedded.scene, seed, laidOut(layout)), chooseVariations(variation));
    const world = await World.create(scene.cubes, START_JOINTS, scene.fixture);
    const sight = new WorldSight(world);
    const kind = STAND_IN_KINDS.find((name) => name === settings.policy.preset) ?? "stand-in";
    let server: StandInServer | undefined;
    try {
      server = await serveStandIn(kind, sight, serving);
      return new Tabletop(settings, judging, { scene, world, sight, server });
    } catch (error) {
      await server?.close();
      world.free();
      throw error;
    }
  }

  private constructor(
    settings: CellSettings,
    { limits, stepSeconds }: Judging,
    { scene, world, sight, server }: { scene: Scene; world: World; sight: WorldSight; server: StandInServer },
  ) {
    const { embedded } = settings;
    this.world = world;
    this.instruction = scene.instruction;
    this.#server = server;
    const conditions = conditionsOf(chooseVariations(embedded.variation), embedded.seed, scene, world);
    this.cameras = CAMERAS.map((camera) => new SimulatedCamera(camera, world, embedded, conditions));
    const stage = { world, sight, cameras: this.cameras, freeze: embedded.freeze, now: () => this.#now };
    this.#disturber = new Disturber(embedded, scene.goal, stage);
    const { struck } = this.#disturber;
    this.scorer = new Scorer(
      { ...settings, limits },
      { goal: scene.goal, fixture: scene.fixture.name, stepSeconds, struck },
    );
  }

  /** Where the stand-in policy listens. */
  get policyUrl(): string {
    return this.#server.url;
  }

  /** One step of the physics, which ends at `now`. */
  step(now: number): void {
    const { world } = this;
    this.#now = now;
    this.#disturber.step();
    world.step();
    if (this.#steps++ % STEPS_PER_MOMENT !== 0) return;
    this.scorer.recordMoment({
      at: now,
      cubes: world.cubes(),
      drawer: world.drawer(),
      openingMetres: world.opening(),
      closing: world.closing(),
      fastestJointRadPerS: Math.max(...LINKS.map((_, joint) => Math.abs(world.velocity(joint)))),
    });
  }

  async close(): Promise<void> {
    await this.#server.close();
    this.world.free();
  }
}
