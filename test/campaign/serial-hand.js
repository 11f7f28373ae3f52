// The simulated fingers behind a stand-in serial gripper and a noisy cable. Pawl's own driver makes and reads every
// packet. Only its port and its polling loop are replaced, so that the cycles keep the cell's time.
import { sleep } from "#pawl/core/clock.js";
import { Random } from "#pawl/core/random.js";
import { FingerFeed } from "#pawl/robot/grippers/finger-feed.js";
import { Goals } from "#pawl/robot/grippers/goals.js";
import { Command } from "#pawl/robot/reflex/buffers.js";
import { Link } from "#pawl/robot/serial/link.js";
import { SerialGripper } from "#pawl/robot/serial/serial-gripper.js";
import { DynamixelStandIn, FeetechStandIn, RobotiqStandIn, StsServo } from "../robot/serial/stand-ins.js";

const RECONNECT_SECONDS = 0.5;
/** The cable answers at once or never, so the wait by the wall can be short. The cell's time is charged in full. */
const WALL_REPLY_SECONDS = 0.001;
const SERVO = { open: 2800, closed: 2000, metres: 0.08, keys: { openPosition: 2800, closedPosition: 2000 } };
const MAKES = {
  "robotiq-2f-85": { open: 3, closed: 230, metres: 0.085, make: (motor) => new RobotiqStandIn(motor) },
  dynamixel: { ...SERVO, make: (motor) => Object.assign(new DynamixelStandIn(0), { motor }) },
  feetech: { ...SERVO, make: (motor) => new FeetechStandIn({ 6: Object.assign(new StsServo(0), { motor }) }) },
};

/** In place of the stand-ins' own motor, which has no physics. */
function motorOf(world, { open, closed, metres }) {
  const positionAt = (opening) => closed + ((open - closed) * opening) / metres;
  const motor = {
    powered: true,
    goal: Math.round(positionAt(world.opening())),
    /** These fingers are narrower than a Robotiq's, and their end stop is nothing that they hold. */
    play: Math.abs(positionAt(0.0015) - closed) + Math.abs(positionAt(0.08) - open),
    power: (on) => (motor.powered = on),
    advance() {
      const position = positionAt(world.opening());
      const still = Math.abs(world.velocity(7) + world.velocity(8)) < 0.005;
      motor.blocked = still && world.closing() && world.opening() > 0.0015;
      return Math.round(position);
    },
    drive() {
      if (motor.powered) world.driveGripper(Math.max(0, ((motor.goal - closed) / (open - closed)) * metres));
    },
  };
  return motor;
}

const garbage = (random, most) =>
  Buffer.from(Array.from({ length: 1 + random.next() * most }, () => 256 * random.next()));

function flipped(bytes, random) {
  const copy = Buffer.from(bytes);
  for (let flips = random.pick([1, 1, 2, 5]); flips > 0; flips--)
    copy[Math.floor(random.next() * copy.length)] ^= 1 << Math.floor(8 * random.next());
  return copy;
}

/** Each gives what comes back for a request. `answer` is the device. The first two leave the reply whole. */
const NOISES = [
  (request, answer) => [request, answer(request)],
  (request, answer, random) => [garbage(random, 12), answer(request), garbage(random, 12)],
  (request, answer, random) => [flipped(answer(request), random)],
  (request, answer, random) => [answer(flipped(request, random))],
  (request, answer, random) => [answer(request).subarray(0, -1 - Math.floor(4 * random.next()))],
  (request, answer, random) => [garbage(random, answer(request).length)],
  () => [],
];
const HARMLESS_NOISES = 2;

export class SerialHand {
  #cell;
  #settings;
  #gripper;
  #feed;
  #goals;
  #armOnly;
  #port;
  #spoilt = 0;
  #closed = false;

  constructor(cell, config, world, schedule) {
    const { clock, reflex } = cell;
    const fault = schedule.drawn("serial-noise");
    const make = MAKES[fault.make];
    const gripper = { ...config.serial.gripper, ...make.keys, driver: fault.make, port: "the stand-in's cable" };
    const host = { clock, reflex, warn() {}, raise: (code, detail) => reflex.raise(code, detail) };
    this.#cell = cell;
    this.#settings = config.serial;
    this.#gripper = new SerialGripper({ ...config, serial: { ...config.serial, gripper } }, host);
    this.#feed = new FingerFeed(config, clock, this.#gripper);
    this.#goals = new Goals(this.#gripper, host);
    this.#armOnly = new Command(reflex.jointNames.length);

    const random = new Random(config.embedded.seed, "serial noise");
    const motor = motorOf(world, make);
    const device = make.make(motor);
    const answer = (request) => device.answer(request) ?? Buffer.alloc(0);
    let inARow = 0;
    this.#port = {
      settings: { path: gripper.port, key: "serial.gripper.port", baud: 1_000_000 },
      onChange() {},
      drain() {},
      write: (request) => {
        const noisy = schedule.strike(fault.kind, ({ share }) => random.next() < share);
        const noise = noisy ? Math.floor(random.next() * NOISES.length) : -1;
        this.#port.received = Buffer.concat(NOISES[noise]?.(request, answer, random) ?? [answer(request)]);
        motor.drive();
        inARow = noise < HARMLESS_NOISES ? 0 : inARow + 1;
        this.#spoilt += Math.sign(inARow);
        fault.cutOff ||= inARow >= config.serial.attempts;
        queueMicrotask(() => this.#port.onChange());
      },
    };
  }

  /** Resolves with the first reading. */
  async start() {
    const { clock } = this.#cell;
    const { connection } = this.#gripper;
    let link;
    const cycle = async () => {
      try {
        if (link === undefined) {
          link = new Link(this.#port, { ...this.#settings, replySeconds: WALL_REPLY_SECONDS });
          await connection.peer.connect(link);
        }
        await connection.peer.cycle(link);
        connection.failure = undefined;
      } catch (error) {
        [connection.failure, link] = [error, undefined];
      }
      connection.peer.settle();
    };
    const poll = async () => {
      const { rateHz, replySeconds } = this.#settings;
      while (!this.#closed) {
        await sleep(clock, link ? Math.max(1 / rateHz, this.#spoilt * replySeconds) : RECONNECT_SECONDS);
        this.#spoilt = 0;
        await clock.job("script", cycle());
      }
    };
    await cycle();
    void poll();
  }

  /** What a ROS cell asks before it clears a stop. */
  get ready() {
    return this.#gripper.missing().length === 0;
  }

  fill(sample) {
    this.#feed.fill(sample);
  }

  /** Hands the opening to the driver, and gives the rest of the command. */
  take(command, sampled) {
    this.#goals.follow(command, sampled);
    this.#armOnly.buffer.set(command.buffer);
    this.#armOnly.buffer[3] = Number.NaN;
    return this.#armOnly;
  }

  close() {
    this.#closed = true;
  }
}
