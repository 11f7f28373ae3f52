/** As many as a preset may have pictures. */
const MAX_KEPT = 8;

/** Memory that the worker shares and that is used again: for a frame, fresh pages cost more than the copying does. */
export class Scratch {
  readonly #free: SharedArrayBuffer[] = [];

  /** Gives `use` a copy of `bytes`, which is good until it settles. */
  async lend<T>(bytes: Uint8Array, use: (copy: Uint8Array) => Promise<T>): Promise<T> {
    const kept = this.#free.pop();
    // With room to spare, since each JPEG has its own length.
    const fits = kept !== undefined && kept.byteLength >= bytes.length;
    const buffer = fits ? kept : new SharedArrayBuffer(2 ** Math.ceil(Math.log2(bytes.length)));
    const copy = Buffer.from(buffer, 0, bytes.length).fill(bytes);
    try {
      return await use(copy);
    } finally {
      if (this.#free.length < MAX_KEPT) this.#free.push(buffer);
    }
  }
}
