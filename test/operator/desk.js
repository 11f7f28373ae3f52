import { loadConfig } from "#pawl/app/config/load.js";
import { Operator } from "#pawl/app/operator/operator.js";
import { Session } from "#pawl/app/session.js";
import { sleep } from "#pawl/core/clock.js";
import { add, distance, lerp, rotate, scale, subtract } from "#pawl/core/geometry.js";
import { World } from "#pawl/sim/world.js";

export const SORT = "put the red cube in the bin";
export const BOTH = "put the red cube in the bin and put the blue cube in the bin";
export const IN_BIN = [0.49, 0.16, 0.024];
/** Letting go above this is a drop: the tool is 67 mm high when it stacks. */
const DROP_METRES = 0.08;

/** An operator at an embedded cell, who can also reach into its world. */
export class Desk {
  news = [];
  results = [];
  /** The tool's height at each release of something. */
  releases = [];

  /** With the `world` of a desk that was closed, the robot has outlived its Pawl. */
  static async open(settings = {}, { world, start = true, ...options } = {}) {
    const { create } = World;
    World.create = async (...given) => (world ??= await create(...given));
    const session = await Session.open(loadConfig(undefined, Object.entries(settings))).finally(() => {
      World.create = create;
    });
    world.free = () => {};
    const desk = new Desk(session, new Operator(session, { out: ".", ...options }), world);
    if (start) await desk.operator.start();
    return desk;
  }

  constructor(session, operator, world) {
    Object.assign(this, { session, operator, world, clock: session.cell.clock });
    let holding = false;
    session.onNews((news) => {
      if (news.type === "signals" || news.type.startsWith("policy")) return;
      this.news.push(news);
      if (news.trigger === "release" && holding) this.releases.push(this.body.tool.position[2]);
      if (["closed", "slip", "release"].includes(news.trigger)) holding = this.body.grip === "holding";
    });
    operator.onRun(({ result }) => result && this.results.push(result));
  }

  get body() {
    return this.session.cell.reflex.body();
  }

  get status() {
    return this.operator.status();
  }

  get drops() {
    return this.releases.filter((height) => height > DROP_METRES).length;
  }

  get rungs() {
    return this.news.filter(({ type }) => type === "recovery").map(({ rung }) => rung);
  }

  get verdicts() {
    return this.news.filter(({ type }) => type === "verdict");
  }

  give(order, more = {}) {
    return this.operator.give({ order, ...more }, "Ada");
  }

  task(task = this.session.simulator.instruction) {
    return this.give("task", { task });
  }

  answer(order) {
    return this.give(order, { question: this.status.question.id });
  }

  wait(seconds) {
    return sleep(this.clock, seconds);
  }

  /** The limit is on the cell's clock, so load cannot reach it. */
  async until(isSo) {
    const deadline = this.clock.now() + 200;
    while (!isSo(this.status)) {
      if (this.clock.now() > deadline) throw new Error(`Still not so: ${isSo}\n${JSON.stringify(this.status)}`);
      await this.wait(0.02);
    }
    return this.status;
  }

  /** The status once the run has its result. */
  ended() {
    return this.until(({ task }) => task?.outcome !== undefined);
  }

  /** How far the tool gets from where it is in this time. */
  async drift(seconds) {
    const from = this.world.tool().position;
    let furthest = 0;
    for (let waited = 0; waited < seconds; waited += 0.05) {
      await this.wait(0.05);
      furthest = Math.max(furthest, distance(from, this.world.tool().position));
    }
    return furthest;
  }

  /** A person takes a cube, out of the fingers if need be, and sets it down. */
  async carry(name, to) {
    const { world } = this;
    const [x, y, z] = world.cube(name).pose.position;
    const height = Math.max(0.07, z - 0.055);
    if (world.cube(name).fingersTouching > 0) world.setPadFriction(0.004);
    for (const stop of [[x, y, height], [to[0], to[1], height], to]) {
      const from = world.cube(name).pose.position;
      for (let step = 0; step < 200; step++) {
        const { pose, velocity, spin } = world.cube(name);
        const stretch = subtract(lerp(from, stop, Math.min(1, step / 150)), pose.position);
        const acceleration = add(subtract(scale(stretch, 2500), scale(velocity, 100)), [0, 0, 9.81]);
        world.push(name, scale(acceleration, 0.06), scale(rotate(pose.rotation, spin), -0.002));
        await this.wait(0);
      }
    }
    world.push(name, [0, 0, 0], [0, 0, 0]);
    world.setPadFriction();
    await this.wait(0.5);
  }

  /** The witnesses that `mute` names say nothing until the returned function is called. */
  mute(...names) {
    const { evidence } = this.session.parts;
    const look = evidence.look.bind(evidence);
    evidence.look = async (request) => {
      const testimony = await look(request);
      return { ...testimony, claims: testimony.claims.filter(({ witness }) => !names.includes(witness)) };
    };
    return () => (evidence.look = look);
  }

  /** Gives the simulator's score of the instruction. */
  async close(instruction) {
    await this.operator.close("the test's end");
    await this.session.close();
    const effects = instruction && this.session.plan(instruction).subgoals.map(({ effect }) => effect);
    return this.session.simulator.scorer.score(effects);
  }
}

export const FLAWLESS = { success: true, falseAdvances: 0, limitViolations: 0, armStill: true };
