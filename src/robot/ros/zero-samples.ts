/** How long zeros must last to be an arm that really stands there, when nothing else is known of it. */
const CONFIRM_SECONDS = 0.5;

interface Source {
  believedAt: number;
  zeroSince: number | undefined;
}

/**
 * Some drivers send zeros for every joint before their first reading, or after a failed one. The reflex drops a jump,
 * but cannot know one at the start or after a silence, and would then drop the good samples that follow.
 */
export class ZeroSamples {
  /** By the joints that a message has, which tells publishers apart. */
  readonly #sources = new Map<number, Source>();

  constructor(private readonly sampleAgeSeconds: number) {}

  /** Bit `i` of `joints`: `positions[i]` is in this message. */
  believes(joints: number, positions: Float64Array, now: number): boolean {
    let source = this.#sources.get(joints);
    if (source === undefined) {
      source = { believedAt: Number.NEGATIVE_INFINITY, zeroSince: undefined };
      this.#sources.set(joints, source);
    }
    let zero = true;
    for (let joint = 0; zero && joints >> joint; joint++) zero = !(joints & (1 << joint)) || positions[joint] === 0;
    const since = source.zeroSince;
    source.zeroSince = zero ? (since ?? now) : undefined;
    if (zero) {
      // From the second in a row, the reflex can judge them against the sample before.
      const comparable = now - source.believedAt <= this.sampleAgeSeconds;
      if (since === undefined || !(comparable || now - since >= CONFIRM_SECONDS)) return false;
    }
    source.believedAt = now;
    return true;
  }
}
