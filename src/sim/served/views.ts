import type { Depth, Frame } from "../../core/frames.js";
import type { SimulatedCamera } from "../cameras.js";
import type { Bus, Outlet } from "./bus.js";
import { cameraTopics, opticalFrame } from "./names.js";

const IMAGE = "sensor_msgs/msg/Image";

function millimetres({ data, metresPerUnit }: Depth): Uint8Array {
  const rounded = new Uint16Array(data.length);
  for (let i = 0; i < data.length; i++) rounded[i] = (data[i] as number) * metresPerUnit * 1000 + 0.5;
  return new Uint8Array(rounded.buffer);
}

function infoOf({ width, height, intrinsics }: Frame): object {
  const { fx = 0, fy = 0, cx = 0, cy = 0 } = intrinsics ?? {};
  return {
    width,
    height,
    distortion_model: "plumb_bob",
    d: [0, 0, 0, 0, 0],
    k: [fx, 0, cx, 0, fy, cy, 0, 0, 1],
    r: [1, 0, 0, 0, 1, 0, 0, 0, 1],
    p: [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0],
  };
}

/** One camera's topics, named as a RealSense driver names them. */
export class ViewTopics {
  readonly #bus: Bus;
  readonly #camera: SimulatedCamera;
  readonly #colour: Outlet;
  readonly #info: Outlet;
  readonly #depth: Outlet | undefined;

  constructor(bus: Bus, camera: SimulatedCamera, hasDepth: boolean) {
    const { imageTopic, infoTopic, depthTopic } = cameraTopics(camera.camera.name);
    this.#bus = bus;
    this.#camera = camera;
    this.#colour = bus.outlet(IMAGE, imageTopic, { depth: 4 });
    this.#info = bus.outlet("sensor_msgs/msg/CameraInfo", infoTopic, { depth: 4 });
    if (hasDepth) this.#depth = bus.outlet(IMAGE, depthTopic, { depth: 4 });
  }

  /** Takes a picture now, if anyone watches, and gives the function that publishes it. */
  expose(now: number): (() => void) | undefined {
    if (![this.#colour, this.#info, this.#depth].some((outlet) => outlet?.watched())) return undefined;
    const frame = this.#camera.expose(now);
    const { width, height, encoding, stride, data, depth } = frame;
    const header = this.#bus.header(now, opticalFrame(frame.camera));
    return () => {
      this.#info(() => ({ header, ...infoOf(frame) }));
      this.#colour(() => ({ header, width, height, encoding, step: stride, data }));
      if (!depth) return;
      this.#depth?.(() => ({ header, width, height, encoding: "16UC1", step: 2 * width, data: millimetres(depth) }));
    };
  }
}
