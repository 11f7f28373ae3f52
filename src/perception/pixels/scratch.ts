/** The two strips that a look tracks through at once, and a preset's pictures. */
const MAX_SHARED = 16;

/** Memory that the worker shares and that is used again: for a frame, fresh pages cost more than the copying does. */
export class Scratch {
  readonly #free: SharedArrayBuffer[] = [];
  #lent = 0;

  /** Gives `use` a copy of each, which is good until it settles. A copy that is not shared is its to give away. */
  async lend<T>(originals: readonly Uint8Array[], use: (copies: Uint8Array[]) => Promise<T>): Promise<T> {
    const copies = originals.map((bytes) => this.#copy(bytes));
    const shared = copies.flatMap(({ buffer }) => (buffer instanceof SharedArrayBuffer ? buffer : []));
    try {
      return await use(copies);
    } finally {
      this.#lent -= shared.length;
      this.#free.push(...shared);
    }
  }

  #copy(bytes: Uint8Array): Uint8Array {
    // V8 does not count shared memory, so any that was dropped would be slow to go.
    if (this.#lent === MAX_SHARED) return new Uint8Array(bytes);
    const kept = this.#free.pop();
    // With room to spare, since each JPEG has its own length.
    const fits = kept !== undefined && kept.byteLength >= bytes.length;
    const buffer = fits ? kept : new SharedArrayBuffer(2 ** Math.ceil(Math.log2(bytes.length)));
    const copy = Buffer.from(buffer, 0, bytes.length).fill(bytes);
    this.#lent++;
    return copy;
  }
}
