import { Refusal } from "../../core/errors.js";
import { clamp } from "../../core/geometry.js";
import { Random } from "../../core/random.js";
import { LINKS, MAX_OPENING_METRES } from "../arm.js";
import { FRAME_SECONDS } from "../cameras.js";
import { STEP_SECONDS } from "../mjcf.js";
import type { Scorer } from "../scoring/scorer.js";
import { type CellSettings, checkSettings } from "../settings.js";
import { Tabletop } from "../tabletop.js";
import { BodyTopics } from "./body.js";
import { Bus } from "./bus.js";
import type { Controller, ControllerHost } from "./controllers/controller.js";
import { judgingFor, openController, takesJoints } from "./controllers/open.js";
import { listenForPositions } from "./controllers/position.js";
import { ARM_JOINTS, FINGER_JOINT, type Service, TOPICS } from "./names.js";
import { type Pace, SimPace, WallPace } from "./pace.js";
import { ViewTopics } from "./views.js";

/** Those that divide the physics' rate and are a multiple of the cameras'. */
const RATES_HZ = [50, 100, 250, 500];
const STEPS_PER_FRAME = Math.round(FRAME_SECONDS / STEP_SECONDS);

/** Throws a `Refusal`. */
export function checkService(settings: CellSettings, { output, gripper, clock, rateHz, policyPort }: Service): void {
  const { embedded } = settings;
  checkSettings(settings);
  const flaw = [
    !RATES_HZ.includes(rateHz) && `--rate must be one of ${RATES_HZ.join(", ")}.`,
    !(Number.isInteger(policyPort) && policyPort >= 0 && policyPort < 65536) &&
      "--policy-port must be a port's number, or 0 for a free one.",
    gripper === "joint" && !takesJoints(output) && "--gripper joint needs --output trajectory or position.",
    clock === "wall" && (embedded.speed ?? 1) !== 1 && "The wall's clock has one speed. Drop --speed or --clock wall.",
  ].find(Boolean);
  if (flaw) throw new Refusal("badUsage", flaw);
}

/** The embedded cell as a ROS 2 robot. It has no reflex: it does whatever its controller accepts. */
export class ServedCell {
  /** Commands that a controller dropped, by reason. */
  readonly rejections = new Map<string, number>();
  readonly #settings: CellSettings;
  readonly #tabletop: Tabletop;
  readonly #pace: Pace;
  readonly #body: BodyTopics;
  readonly #views: readonly ViewTopics[];
  readonly #controller: Controller;
  readonly #policyLatency: Random;
  readonly #stepsPer: { readonly tick: number; readonly judgement: number };
  #due: { readonly at: number; readonly act: () => void }[] = [];
  #steps = 0;
  #skippedSeconds = 0;

  /** `warn` hears of each new reason for dropping a command. Throws a `Refusal`. */
  static async create(
    node: Bus["node"],
    settings: CellSettings,
    service: Service,
    warn: (text: string) => void,
  ): Promise<ServedCell> {
    checkService(settings, service);
    let cell: ServedCell | undefined;
    const tabletop = await Tabletop.create(settings, judgingFor(service, settings.limits), {
      port: service.policyPort,
      delay: (send) => (cell ? cell.#delayAnswer(send) : send()),
    });
    try {
      cell = new ServedCell(node, settings, service, tabletop, warn);
      return cell;
    } catch (error) {
      await tabletop.close();
      throw error;
    }
  }

  private constructor(
    node: Bus["node"],
    settings: CellSettings,
    service: Service,
    tabletop: Tabletop,
    warn: (text: string) => void,
  ) {
    const { embedded } = settings;
    const { world } = tabletop;
    const { gripper } = service;
    const tickSeconds = 1 / service.rateHz;
    const epoch = service.clock === "wall" ? Math.floor(Date.now() / 1000) : 0;
    const bus = new Bus(node, epoch);
    this.#settings = settings;
    this.#tabletop = tabletop;
    this.#policyLatency = new Random(embedded.seed, "policy latency");
    this.#stepsPer = {
      tick: Math.round(tickSeconds / STEP_SECONDS),
      judgement: Math.round(judgingFor(service, settings.limits).stepSeconds / STEP_SECONDS),
    };
    const joints = gripper === "joint" ? [...ARM_JOINTS, FINGER_JOINT] : ARM_JOINTS;
    const host: ControllerHost = {
      bus,
      joints,
      tickSeconds,
      parameters: service.parameters,
      now: () => this.now,
      measured: () => ({
        positions: joints.map((_, i) => world.position(i)),
        velocities: joints.map((_, i) => world.velocity(i)),
      }),
      reject: (why) => {
        if (!this.rejections.has(why)) warn(why);
        this.rejections.set(why, (this.rejections.get(why) ?? 0) + 1);
      },
    };
    // Subscriptions are polled in the order of their making. With receipts first, none is seen without its command.
    this.#pace =
      service.clock === "wall" ? new WallPace(epoch, tickSeconds) : new SimPace(bus, tickSeconds, embedded.speed ?? 1);
    this.#controller = openController(service.output, host);
    if (gripper !== "joint") {
      const topic = gripper === "bridge" ? TOPICS.bridgeCommands : TOPICS.gripper;
      listenForPositions(host, topic, 1, ([finger = 0]) => this.#moveFinger(finger));
    }
    this.#body = new BodyTopics(bus, world, embedded, gripper);
    this.#views = tabletop.cameras.map((camera) => new ViewTopics(bus, camera, embedded.depth));
  }

  /** The robot's time. */
  get now(): number {
    return this.#steps * STEP_SECONDS + this.#skippedSeconds;
  }

  get scorer(): Pick<Scorer, "observe" | "score"> {
    return this.#tabletop.scorer;
  }

  get instruction(): string {
    return this.#tabletop.instruction;
  }

  get policyUrl(): string {
    return this.#tabletop.policyUrl;
  }

  /** Runs the physics on to the next joint sample, and publishes what is due. */
  tick(): void {
    for (let step = 0; step < this.#stepsPer.tick; step++) this.#step();
    const { now } = this;
    const due = this.#due.filter(({ at }) => at <= now + 1e-9);
    this.#due = this.#due.filter((entry) => !due.includes(entry));
    this.#pace.announce(now);
    for (const { act } of due) act();
    this.#body.publish(now);
  }

  async run(goOn: () => boolean): Promise<void> {
    while (goOn()) {
      this.tick();
      this.#skippedSeconds += await this.#pace.wait(this.now);
    }
  }

  close(): Promise<void> {
    return this.#tabletop.close();
  }

  #step(): void {
    const { world, scorer } = this.#tabletop;
    const { positions, velocities } = this.#controller.drive();
    const finger = positions[LINKS.length];
    world.drive(positions, velocities);
    if (finger !== undefined) this.#moveFinger(finger);
    // A trajectory that does not end at rest is rejected, and the other commands have no end.
    if (this.#steps % this.#stepsPer.judgement === 0) scorer.recordSetpoint(this.now, { positions, endsAtRest: true });
    this.#steps += 1;
    this.#tabletop.step(this.now);
    if (this.#steps % STEPS_PER_FRAME !== 0) return;
    for (const view of this.#views) {
      const act = view.expose(this.now);
      if (act) this.#due.push({ at: this.now + this.#settings.embedded.latency.frameSeconds, act });
    }
  }

  #moveFinger(metres: number): void {
    this.#tabletop.world.driveGripper(clamp(2 * metres, 0, MAX_OPENING_METRES));
  }

  #delayAnswer(act: () => void): void {
    const seconds = this.#settings.embedded.latency.policySeconds * this.#policyLatency.between(2 / 3, 4 / 3);
    this.#due.push({ at: this.now + seconds, act });
  }
}
