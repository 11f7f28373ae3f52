/** A seeded stream. Each source of randomness takes its own, so that one more draw in one changes no other. */
export class Random {
  #state: number;

  constructor(seed: number, stream: string) {
    this.#state = 0x811c9dc5;
    for (const byte of new TextEncoder().encode(`${seed}/${stream}`)) {
      this.#state = Math.imul(this.#state ^ byte, 0x01000193);
    }
  }

  /** Uniform in [0, 1). */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.next();
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.next() * choices.length)] as T;
  }
}
