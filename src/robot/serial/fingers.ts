import type { GripReading } from "../parts.js";
import type { FingerDevice, MotorState } from "./device.js";
import { Health } from "./health.js";
import type { Link } from "./link.js";

/** In a servo's steps, of which a turn has 4096. */
const [STILL_STEPS, AT_GOAL_STEPS] = [2, 20];
const STILL_SECONDS = 0.1;
/** A blocked servo pushes with most of what it is allowed; one that only rubs does not. */
const PUSHING_EFFORT = 0.5;
const READINGS_TO_TAKE_GOAL = 25;

export interface FingersHost {
  stopped(): boolean;
  warn(text: string): void;
}

/** What every serial gripper does alike: one goal at a time, and its signals from each reading. */
export class Fingers {
  reading: GripReading | undefined;
  state: MotorState | undefined;
  readonly #health: Health;
  #wanted: number | undefined;
  /** The goal that was sent and has not been read back, and for how many readings. */
  #unseen: { readonly position: number; readings: number } | undefined;
  #still = { position: Number.NaN, goal: Number.NaN, since: 0 };

  constructor(
    readonly device: FingerDevice,
    hotCelsius: number,
    private readonly host: FingersHost,
  ) {
    this.#health = new Health(hotCelsius, (text) => host.warn(`The gripper ${text}`));
  }

  /** What is wrong, as a sentence. */
  get trouble(): string | undefined {
    const ignored = (this.#unseen?.readings ?? 0) >= READINGS_TO_TAKE_GOAL;
    const trouble =
      this.#health.trouble ?? (ignored ? "does not take its goal. Check its limits and its id" : undefined);
    return trouble && `the gripper ${trouble}.`;
  }

  /** Whether a goal is still on its way to the gripper. */
  get busy(): boolean {
    return this.#wanted !== undefined || this.#unseen !== undefined;
  }

  /** Whether something stops the fingers from closing. */
  get holding(): boolean {
    return this.reading?.detected === true && this.#stepsToClose() > 0;
  }

  /** Whether a servo tries to close farther, however gently, or was told to close: cloth or paper cannot be felt. */
  get mayHold(): boolean {
    const [state, scale] = [this.state, this.device.scale];
    const closed =
      state?.powered && scale && scale.openingAt(state.goal) < scale.openingAt(scale.positionFor(Infinity)) / 2;
    return closed || this.busy || this.#stepsToClose() > AT_GOAL_STEPS;
  }

  move(openingMetres: number): void {
    this.#wanted = openingMetres;
    if (this.reading) this.reading = { ...this.reading, detected: undefined };
  }

  /** A goal from before a lost link must not be sent after it. */
  forget(): void {
    this.#wanted = this.#unseen = undefined;
  }

  take(state: MotorState, observedAt: number): void {
    this.state = state;
    this.#health.take(state);
    if (state.powered && state.goal === this.#unseen?.position) this.#unseen = undefined;
    else if (this.#unseen) this.#unseen.readings++;
    const detected = this.#detect(state, observedAt);
    const openingMetres = this.device.scale?.openingAt(state.position);
    if (openingMetres === undefined) return;
    this.reading = { observedAt, openingMetres, effort: state.effort, detected: this.busy ? undefined : detected };
  }

  /** Straight after a reading: sends the newest goal, unless a stop overtakes it. */
  async act(link: Link): Promise<void> {
    const [wanted, state] = [this.#wanted, this.state];
    this.#wanted = undefined;
    const position = wanted === undefined ? undefined : this.device.scale?.positionFor(wanted);
    if (position === undefined || state === undefined) return;
    this.#unseen = { position, readings: this.#unseen?.readings ?? 0 };
    const go = (): Promise<void> => this.device.go(link, position, state);
    if (!(await link.while(() => !this.host.stopped(), go))) this.forget();
  }

  /** Moves nothing. The next reading says whether the trouble is over. */
  async revive(link: Link): Promise<void> {
    this.forget();
    this.#health.excuse();
    if (this.state) await this.device.revive?.(link, this.state);
  }

  #stepsToClose(): number {
    const [state, scale] = [this.state, this.device.scale];
    if (!state?.powered || !scale) return 0;
    return (state.goal - state.position) * Math.sign(scale.positionFor(0) - scale.positionFor(Infinity));
  }

  #detect({ powered, position, goal, effort, contact }: MotorState, at: number): boolean | undefined {
    if (!powered || contact === "moving") return undefined;
    if (contact !== undefined) return contact;
    const stayed = goal === this.#still.goal && Math.abs(position - this.#still.position) <= STILL_STEPS;
    if (!stayed) this.#still = { position, goal, since: at };
    if (at - this.#still.since < STILL_SECONDS) return undefined;
    if (Math.abs(position - goal) <= AT_GOAL_STEPS) return false;
    return effort >= PUSHING_EFFORT ? true : undefined;
  }
}
