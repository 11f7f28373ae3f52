const MAX_DIMENSIONS = 8;

const READERS: Readonly<Record<string, (view: DataView, at: number) => number>> = {
  "|u1": (view, at) => view.getUint8(at),
  "<f4": (view, at) => view.getFloat32(at, true),
  "<f8": (view, at) => view.getFloat64(at, true),
};

/** A NumPy array as it travels: row-major bytes, which need not be aligned. */
export class NdArray {
  constructor(
    readonly dtype: string,
    readonly shape: readonly number[],
    readonly data: Uint8Array,
  ) {}

  /** From a server's fields. An array of Python objects is a pickle, and is refused unread. */
  static checked(dtype: unknown, shape: unknown, data: unknown): NdArray {
    const isShape =
      Array.isArray(shape) &&
      shape.length <= MAX_DIMENSIONS &&
      shape.every((side) => Number.isInteger(side) && side >= 0);
    if (dtype === "|O") throw new Error("an array holds pickled objects, which Pawl never reads");
    if (typeof dtype !== "string" || !isShape || !(data instanceof Uint8Array)) {
      throw new Error("an array lacks a valid dtype, shape or data");
    }
    return new NdArray(dtype, shape, data);
  }

  static uint8(data: Uint8Array, shape: readonly number[]): NdArray {
    return new NdArray("|u1", shape, data);
  }

  static float32(values: readonly number[], shape: readonly number[] = [values.length]): NdArray {
    return new NdArray("<f4", shape, new Uint8Array(Float32Array.from(values).buffer));
  }

  static float64(values: readonly number[], shape: readonly number[] = [values.length]): NdArray {
    return new NdArray("<f8", shape, new Uint8Array(Float64Array.from(values).buffer));
  }

  reshaped(shape: readonly number[]): NdArray {
    return new NdArray(this.dtype, shape, this.data);
  }

  /** Every element, row after row. Throws on another dtype than the three above, or bytes that do not fit the shape. */
  numbers(): number[] {
    const read = Object.hasOwn(READERS, this.dtype) ? READERS[this.dtype] : undefined;
    if (!read)
      throw new Error(`an array has the dtype ${this.dtype}, which is none of ${Object.keys(READERS).join(", ")}`);
    const width = Number(this.dtype.slice(2));
    const length = this.shape.reduce((product, side) => product * side, 1);
    if (length * width !== this.data.length) {
      throw new Error(
        `an array of shape [${this.shape.join(", ")}] and dtype ${this.dtype} has ${this.data.length} bytes`,
      );
    }
    const view = new DataView(this.data.buffer, this.data.byteOffset, this.data.length);
    return Array.from({ length }, (_, index) => read(view, index * width));
  }
}
