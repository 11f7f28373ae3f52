/** The recorded arm at one moment. */
export interface Moment {
  readonly at: number;
  readonly joints: readonly number[];
  /** The reflex's sample as it was read, for the opening, the wrench and the efforts. */
  readonly sample: Float64Array;
  readonly goalMetres: number | undefined;
  /** The radius of the task's thing, and whether the fingers hold something. */
  readonly radiusMetres: number;
  readonly holding: boolean;
}

export const STEP_SECONDS = 0.01;
/** How many steps of the path are known on each side of the present. */
export const REACH = 30;
/** Each side of a mean over 50 ms, which an encoder's noise does not get through. */
const SMOOTHING = 2;

/** The recorded path at a fixed step, seen through a window that trails the bag. */
export class Path {
  readonly #window: Moment[] = [];
  readonly #smooth: (readonly number[])[] = [];
  #last: Moment | undefined;
  #nextAt = 0;
  #firstAt = 0;

  /** @param visit is called once for each step, when the window is centred on it. */
  constructor(private readonly visit: () => void) {}

  get present(): Moment {
    return this.#window[REACH] as Moment;
  }

  /** Smoothed, this many steps from the present. Beyond its ends, the path stands still. */
  jointsAt(steps: number): readonly number[] {
    return this.#smooth[REACH + steps] as readonly number[];
  }

  /** Whether this many steps on each side of the present were recorded. */
  known(steps: number): boolean {
    const seconds = (steps + SMOOTHING) * STEP_SECONDS;
    const { at } = this.present;
    return at - seconds >= this.#firstAt && at + seconds < this.#nextAt;
  }

  add(moment: Moment): void {
    const last = this.#last ?? moment;
    if (this.#last === undefined) this.#firstAt = this.#nextAt = moment.at;
    for (; this.#nextAt <= moment.at; this.#nextAt += STEP_SECONDS) {
      const share = last === moment ? 1 : (this.#nextAt - last.at) / (moment.at - last.at);
      const joints = last.joints.map((from, joint) => from + share * ((moment.joints[joint] as number) - from));
      this.#push({ ...moment, at: this.#nextAt, joints });
    }
    this.#last = moment;
  }

  /** Visits the steps that are still ahead. */
  finish(): void {
    const last = this.#window.at(-1);
    for (let step = 0; last && step < REACH + SMOOTHING; step++) this.#push(last);
  }

  #push(moment: Moment): void {
    const window = this.#window;
    while (window.length < REACH + SMOOTHING) window.push(moment);
    window.push(moment);
    const recent = window.slice(-2 * SMOOTHING - 1);
    const mean = moment.joints.map(
      (_, joint) => recent.reduce((sum, { joints }) => sum + (joints[joint] as number), 0) / recent.length,
    );
    while (this.#smooth.length < window.length - SMOOTHING) this.#smooth.push(mean);
    if (this.#smooth.length <= 2 * REACH) return;
    this.visit();
    window.shift();
    this.#smooth.shift();
  }
}
