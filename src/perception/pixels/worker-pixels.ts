import { Worker } from "node:worker_threads";
import type { Sharp } from "sharp";
import { type Clock, NO_CELL } from "../../core/clock.js";
import { messageOf } from "../../core/errors.js";
import { type Frame, type Image, isDecoded, isPlain, type PlainFrame, type PlainImage } from "../../core/frames.js";
import type { OrientedBox } from "../../core/grounding.js";
import type {
  Appearance,
  Blob,
  CornerOptions,
  Pixels,
  PolicyImageOptions,
  Quality,
  TrackOptions,
  Tracks,
} from "../../core/pixels.js";
import type { BoxOptions, DepthView, InlierOptions, Outline, Surroundings, Survey } from "../../core/solids.js";
import type { Pixel } from "../view.js";
import {
  checkCloud,
  checkDepth,
  checked,
  checkMask,
  checkWhole,
  copyOf,
  MAX_IMAGES,
  MAX_POINTS,
  MAX_SIDE_PIXELS,
} from "./checks.js";
import type { Operations, Reply, Request } from "./operations.js";
import { Scratch } from "./scratch.js";

const DEFAULT_WINDOW_PIXELS = 9;

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** `Pixels` on one worker thread, which answers in order. */
export class WorkerPixels implements Pixels {
  readonly #clock: Pick<Clock, "job">;
  // The parent's flags, such as a test runner's loaders, are of no use to the worker and slow its start.
  readonly #worker = new Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
  readonly #waiters = new Map<number, Waiter>();
  readonly #decoded = new WeakMap<Frame, Promise<PlainFrame>>();
  readonly #scratch = new Scratch();
  #nextId = 0;
  #ended: Error | undefined;

  constructor(clock: Pick<Clock, "job"> = NO_CELL) {
    this.#clock = clock;
    this.#worker.on("message", (reply: Reply) => this.#settle(reply));
    this.#worker.on("error", (error) => this.#end(`failed: ${messageOf(error)}`));
    this.#worker.on("exit", (code) => this.#end(`exited with status ${code}.`));
    this.#worker.unref();
  }

  decode(frame: Frame): Promise<PlainFrame> {
    if (isDecoded(frame)) return Promise.resolve(frame);
    const work = async (): Promise<PlainFrame> => {
      const { width, height, depth } = frame;
      const unpacked = async (): Promise<PlainImage> => {
        const copy = copyOf(frame);
        return this.#call("decodeImage", [copy], [copy]);
      };
      const [image, ranges] = await Promise.all([
        isPlain(frame) ? frame : unpacked(),
        depth?.packed ? this.#call("decodeDepth", [depth, { width, height }], []) : depth,
      ]);
      return { ...frame, ...image, depth: ranges };
    };
    const decoded = this.#decoded.get(frame) ?? this.#job(work);
    this.#decoded.set(frame, decoded);
    return decoded;
  }

  /** The centres of the calibration marker's dots, in the order of `MARKER_DOTS`, if all of it is seen. */
  marker(image: Image): Promise<Pixel[] | undefined> {
    return this.#job(async () => {
      const copy = copyOf(image);
      return this.#call("marker", [copy], [copy]);
    });
  }

  corners(image: Image, { mask, maxPoints, minDistancePixels }: CornerOptions): Promise<Float32Array> {
    return this.#job(async () => {
      checkWhole("maxPoints", maxPoints, 0, MAX_POINTS);
      if (!(minDistancePixels >= 0))
        throw new RangeError(`minDistancePixels must be 0 or more, not ${minDistancePixels}.`);
      if (mask) checkMask(mask, image);
      return this.#callOn("corners", [image], ([copy]) => [copy, mask, maxPoints, minDistancePixels]);
    });
  }

  track(images: readonly Image[], points: Float32Array, options: TrackOptions = {}): Promise<Tracks> {
    return this.#job(async () => {
      const { windowPixels = DEFAULT_WINDOW_PIXELS } = options;
      checkWhole("The number of images", images.length, 1, MAX_IMAGES);
      checkWhole("The number of x, y pairs", points.length / 2, 0, MAX_POINTS);
      checkWhole("windowPixels", windowPixels, 5, 31);
      if (windowPixels % 2 === 0) throw new RangeError(`windowPixels must be odd, not ${windowPixels}.`);
      return this.#callOn("track", images, (copies) => [copies, points, windowPixels]);
    });
  }

  quality(image: Image): Promise<Quality> {
    return this.#job(() => this.#callOn("quality", [image], ([copy]) => [copy]));
  }

  segment(image: Image, appearance: Appearance): Promise<Blob[]> {
    return this.#job(() => this.#callOn("segment", [image], ([copy]) => [copy, appearance]));
  }

  policyImage(image: Image & Partial<Frame>, options: PolicyImageOptions): Promise<Uint8Array> {
    return this.#job(async () => {
      const { size: width, height = width, fit = "pad", filter = "bilinear", keptArea = 1 } = options;
      const { rotate180: upsideDown = false, mirror = false, planar = false } = options;
      checkWhole("size", width, 1, MAX_SIDE_PIXELS);
      checkWhole("height", height, 1, MAX_SIDE_PIXELS);
      const framing = { width, height, fit, filter, keptArea, mirrored: mirror !== upsideDown, upsideDown, planar };
      const { intrinsics: from, policyIntrinsics: to } = image;
      return this.#callOn("resize", [image], ([copy]) => [copy, framing, from && to && { from, to }]);
    });
  }

  png(image: Image): Promise<Uint8Array> {
    return this.#job(async () => (await this.#sharp(image)).png().toBuffer());
  }

  jpeg(image: Image, sidePixels: number, part?: Blob["box"]): Promise<Uint8Array> {
    const { left, top, right, bottom } = part ?? { left: 0, top: 0, right: image.width - 1, bottom: image.height - 1 };
    return this.#job(async () =>
      (await this.#sharp(image))
        .extract({ left, top, width: right - left + 1, height: bottom - top + 1 })
        .resize(sidePixels, sidePixels, { fit: "inside", withoutEnlargement: true })
        .jpeg({ quality: 85 })
        .toBuffer(),
    );
  }

  survey(image: Image, view: DepthView, around: Surroundings, earlier?: Uint8Array): Promise<Survey | string> {
    return this.#job(async () => {
      const copy = copyOf(image);
      return this.#call("survey", [copy, checkDepth(view), around, earlier], [copy]);
    });
  }

  outline(view: DepthView, mask: Uint8Array, box: Blob["box"], foreign: Uint8Array): Promise<Outline | undefined> {
    return this.#job(async () => this.#call("outlineOf", [checkDepth(view), checkMask(mask, view), box, foreign], []));
  }

  points(view: DepthView, mask: Uint8Array): Promise<Float32Array> {
    return this.#job(async () => this.#call("pointsOf", [checkDepth(view), checkMask(mask, view)], []));
  }

  inliers(points: Float32Array, { epsMetres, minSamples }: InlierOptions): Promise<Float32Array> {
    return this.#job(async () => {
      if (!(epsMetres > 0 && epsMetres <= 1))
        throw new RangeError(`eps must be above 0 and up to 1 m, not ${epsMetres}.`);
      checkWhole("minSamples", minSamples, 1, 1000);
      return this.#call("inliersOf", [checkCloud(points), { epsMetres, minSamples }], []);
    });
  }

  box(points: Float32Array, options: BoxOptions = {}): Promise<OrientedBox> {
    return this.#job(async () => this.#call("boxAround", [checkCloud(points), options], []));
  }

  async close(): Promise<void> {
    this.#end("is closed.");
    await this.#worker.terminate();
  }

  async #sharp(image: Image): Promise<Sharp> {
    const copy = copyOf(image);
    const rgb = await this.#call("rgb", [copy], [copy]);
    // sharp has threads of its own, and is slow to load for a run that saves no picture.
    const { default: sharp } = await import("sharp");
    return sharp(rgb, { raw: { width: copy.width, height: copy.height, channels: 3 } });
  }

  #job<T>(work: () => Promise<T>): Promise<T> {
    return this.#clock.job("pixels", work());
  }

  /** For the calls that come by the dozen while the arm moves. The worker must keep nothing of the copies. */
  async #callOn<Name extends keyof Operations, const Images extends readonly Image[]>(
    name: Name,
    images: Images,
    argsOf: (copies: { readonly [Index in keyof Images]: Image }) => Parameters<Operations[Name]>,
  ): Promise<Awaited<ReturnType<Operations[Name]>>> {
    const pixels = images.map(checked);
    return this.#scratch.lend(
      pixels.map(({ data }) => data),
      (lent) => {
        const copies = pixels.map((image, index) => ({ ...image, data: lent[index] }));
        const own = copies.filter(({ data }) => data?.buffer instanceof ArrayBuffer) as ReturnType<typeof copyOf>[];
        return this.#call(name, argsOf(copies as Parameters<typeof argsOf>[0]), own);
      },
    );
  }

  #call<Name extends keyof Operations>(
    name: Name,
    args: Parameters<Operations[Name]>,
    moved: readonly ReturnType<typeof copyOf>[],
  ): Promise<Awaited<ReturnType<Operations[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const request: Request = { id: this.#nextId++, name, args };
      this.#worker.postMessage(
        request,
        moved.map(({ data }) => data.buffer),
      );
      this.#waiters.set(request.id, { resolve, reject });
      this.#worker.ref();
    });
  }

  #settle(reply: Reply): void {
    const waiter = this.#waiters.get(reply.id);
    if (!waiter) return;
    this.#waiters.delete(reply.id);
    if (this.#waiters.size === 0) this.#worker.unref();
    if ("error" in reply) waiter.reject(new Error(`Pixel work failed: ${reply.error}.`));
    else waiter.resolve(reply.result);
  }

  #end(how: string): void {
    this.#ended ??= new Error(`The pixel worker ${how}`);
    for (const waiter of this.#waiters.values()) waiter.reject(this.#ended);
    this.#waiters.clear();
  }
}
