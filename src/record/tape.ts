import type { Command, Sample } from "../robot/reflex/buffers.js";

/** Each row is its kind, the cell's time, and for the last three a payload. Stored, so a new signal is a new kind. */
const KINDS = { tick: 0, lease: 1, step: 2, command: 3, grip: 4 } as const;
const CAPACITY = 16_384;
const NO_GRIP = new Float64Array(3).fill(Number.NaN);

/** The arrays are views into the tape. NaN means "not measured" or "not commanded". */
export type Row =
  | { readonly kind: "tick" | "lease"; readonly now: number }
  | {
      readonly kind: "step";
      readonly now: number;
      readonly observedAt: number;
      readonly openingMetres: number;
      readonly force: Float64Array;
      readonly positions: Float64Array;
      readonly efforts: Float64Array;
      /** As `Sample.grip`. It is stored as a row of its own before the step's, and only if any of it is measured. */
      readonly grip: Float64Array;
    }
  /** What the step or tick before it gave. */
  | {
      readonly kind: "command";
      readonly now: number;
      readonly openingMetres: number;
      readonly positions: Float64Array;
      readonly velocities: Float64Array;
    };

/** Keeps the reflex's frequent inputs and outputs as bare numbers, so that a step allocates nothing for them. */
export class Tape {
  readonly #numbers = new Float64Array(CAPACITY);
  #length = 0;
  /** The time of the last row. */
  now = 0;

  /** There may be no room for another turn. */
  get full(): boolean {
    return this.#length > CAPACITY - 64;
  }

  lease(now: number): void {
    this.#begin(KINDS.lease, now);
  }

  /** Without a sample, a tick. */
  turn(now: number, sample: Sample | undefined, command: Command): void {
    const numbers = this.#numbers;
    if (sample && !sample.grip.every(Number.isNaN)) {
      this.#begin(KINDS.grip, now);
      this.#add(sample.grip);
    }
    this.#begin(sample ? KINDS.step : KINDS.tick, now);
    if (sample) {
      numbers[this.#length++] = sample.observedAt;
      numbers[this.#length++] = sample.openingMetres ?? Number.NaN;
      this.#add(sample.force);
      this.#add(sample.positions);
      this.#add(sample.efforts);
    }
    if (!command.send) return;
    this.#begin(KINDS.command, now);
    numbers[this.#length++] = command.openingMetres ?? Number.NaN;
    this.#add(command.positions);
    this.#add(command.velocities);
  }

  /** The rows since the last cut, if there are any. */
  cut(): Float64Array | undefined {
    const length = this.#length;
    this.#length = 0;
    return length > 0 ? this.#numbers.slice(0, length) : undefined;
  }

  #begin(kind: number, now: number): void {
    this.#numbers[this.#length++] = kind;
    this.#numbers[this.#length++] = now;
    this.now = now;
  }

  #add(values: Float64Array): void {
    this.#numbers.set(values, this.#length);
    this.#length += values.length;
  }
}

export function* rowsOf(tape: Float64Array, joints: number): Generator<Row> {
  let next = 0;
  const take = (count: number): Float64Array => {
    next += count;
    if (next > tape.length) throw new RangeError("a tape ends in the middle of a row");
    return tape.subarray(next - count, next);
  };
  const one = (): number => take(1)[0] as number;
  let grip: Float64Array = NO_GRIP;
  while (next < tape.length) {
    const kind = one();
    const now = one();
    if (kind === KINDS.step) {
      yield {
        kind: "step",
        now,
        observedAt: one(),
        openingMetres: one(),
        force: take(3),
        positions: take(joints),
        efforts: take(joints),
        grip,
      };
      grip = NO_GRIP;
    } else if (kind === KINDS.grip) {
      grip = take(NO_GRIP.length);
    } else if (kind === KINDS.command) {
      yield { kind: "command", now, openingMetres: one(), positions: take(joints), velocities: take(joints) };
    } else if (kind === KINDS.tick || kind === KINDS.lease) {
      yield { kind: kind === KINDS.tick ? "tick" : "lease", now };
    } else {
      throw new RangeError(`a tape has a row of the unknown kind ${kind}`);
    }
  }
}
