const KEPT = 8;
/** One slow answer, or one quick one, changes nothing. */
const TELLING = 3;
/** The gap between the two thresholds keeps a server that is just on the line from changing the mode each time. */
const RECOVERED_SHARE = 0.8;

/** How long the latest answers took, from the observation on, and whether that is longer than a chunk lasts. */
export class Latency {
  /** While this is set, a chunk is over before the next can come, and overlap would skip nearly all of each. */
  tooSlow = false;
  #seconds: number[] = [];

  constructor(private readonly note: (text: string) => void = () => {}) {}

  get worstSeconds(): number {
    return Math.max(0, ...this.#seconds);
  }

  add(seconds: number, horizonSeconds: number): void {
    this.#seconds = [...this.#seconds, seconds].slice(-KEPT);
    const latest = this.#seconds.slice(-TELLING).sort((a, b) => a - b);
    const typical = latest[(latest.length - 1) >> 1] ?? seconds;
    const figures = `answers in ${ms(typical)}, and a chunk lasts ${ms(horizonSeconds)}`;
    if (!this.tooSlow && typical > horizonSeconds) {
      this.tooSlow = true;
      this.note(`The policy ${figures}. Pawl falls back to blocking: the arm waits for each answer.`);
    } else if (this.tooSlow && Math.max(...latest) < RECOVERED_SHARE * horizonSeconds) {
      this.tooSlow = false;
      this.#seconds = latest;
      this.note(`The policy now ${figures}. Chunks overlap again.`);
    }
  }
}

const ms = (seconds: number): string => `${Math.round(1000 * seconds)} ms`;
