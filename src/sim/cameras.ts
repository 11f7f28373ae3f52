import type { Camera, Frame, Intrinsics, PlacedCamera } from "../core/frames.js";
import { compose, fromAxisAngle, multiply, type Pose, type Vec3 } from "../core/geometry.js";
import { Random } from "../core/random.js";
import { WRIST_CAMERA_POSE } from "./arm.js";
import { relight, Shutter } from "./render/exposure.js";
import type { Shape } from "./render/faces.js";
import { type MarkerPlace, markerPieces } from "./render/marker.js";
import { type Blocker, type Piece, Renderer } from "./render/renderer.js";
import { Sensor, type SensorNoise } from "./render/sensor.js";
import type { World } from "./world.js";

const FRAME_PIXELS = 224;
export const FRAME_SECONDS = 0.1;

const SCENE_PITCH = 0.74;
const FOCAL_PIXELS = { scene: 372, wrist: 146 };
/** A cube is small in the scene view, so that view is drawn twice as fine and averaged for smooth edges. */
const OVERSAMPLING = { scene: 2, wrist: 1 };

export const CAMERAS: readonly PlacedCamera[] = [
  {
    name: "scene",
    mount: "scene",
    // It faces the robot and looks down.
    pose: {
      position: [1.13, 0.015, 0.7],
      rotation: multiply(fromAxisAngle([0, 0, Math.PI / 2]), fromAxisAngle([-Math.PI / 2 - SCENE_PITCH, 0, 0])),
    },
    noiseFree: false,
  },
  { name: "wrist", mount: "wrist", pose: WRIST_CAMERA_POSE, noiseFree: false },
];

/** The same cameras as two webcams: all that is known of them is what a user would draw on the wrist's picture. */
export const BARE_CAMERAS: readonly Camera[] = CAMERAS.map(({ pose: _, ...camera }) => ({
  ...camera,
  ...(camera.mount === "wrist" && { betweenFingers: { left: 0.4, top: 0.25, right: 0.6, bottom: 0.45 } }),
}));

export interface CameraSettings {
  readonly seed: number;
  readonly depth: boolean;
  readonly calibrated?: boolean | undefined;
  readonly framePixels?: number | undefined;
  readonly marker?: MarkerPlace | undefined;
  readonly noise: SensorNoise;
}

/** How the pictures differ from the usual ones. Nothing in a frame says so. */
export interface Conditions {
  readonly exposureSeconds: number;
  /** Where a camera truly is, whatever it declares. */
  poseOf(camera: PlacedCamera): Pose;
  finish(shape: Shape): Shape;
  /** Gains by channel, applied in turn. */
  lightsAt(now: number): readonly Vec3[];
  propsAt(now: number): readonly Piece[];
}

const USUAL: Conditions = {
  exposureSeconds: 0,
  poseOf: ({ pose }) => pose,
  finish: (shape) => shape,
  lightsAt: () => [],
  propsAt: () => [],
};

/** The field of view is the same at any `side`. */
function pinhole(mount: Camera["mount"], side: number): Intrinsics {
  const focal = FOCAL_PIXELS[mount] * (side / FRAME_PIXELS);
  const centre = (side - 1) / 2;
  return { fx: focal, fy: focal, cx: centre, cy: centre };
}

export class SimulatedCamera {
  blocker: Blocker | undefined;
  /** While set, the last picture is repeated under new stamps. */
  frozen = false;
  readonly #world: World;
  readonly #settings: CameraSettings;
  readonly #conditions: Conditions;
  readonly #pose: Pose;
  readonly #shutter: Shutter;
  readonly #renderer: Renderer;
  readonly #sensor: Sensor;
  readonly #side: number;
  #last: Frame | undefined;

  constructor(
    readonly camera: PlacedCamera,
    world: World,
    settings: CameraSettings,
    conditions = USUAL,
  ) {
    const { name, mount } = camera;
    const pose = conditions.poseOf(camera);
    const shapes = world.shapes().map(conditions.finish);
    const drawable = { shapes: () => [...shapes], placement: (id: number) => world.placement(id) };
    const times = OVERSAMPLING[mount];
    const side = settings.framePixels ?? FRAME_PIXELS;
    const fixedAt = mount === "scene" ? pose : undefined;
    this.#side = side;
    this.#world = world;
    this.#settings = settings;
    this.#conditions = conditions;
    this.#pose = pose;
    this.#shutter = new Shutter(drawable, conditions.exposureSeconds);
    this.#renderer = new Renderer(drawable, side * times, pinhole(mount, side * times), fixedAt);
    this.#sensor = new Sensor(side, settings.noise, new Random(settings.seed, `${name} camera noise`));
  }

  expose(now: number): Frame {
    if (this.frozen && this.#last) return { ...this.#last, data: this.#last.data.slice(), observedAt: now };
    const { name, mount } = this.camera;
    const { calibrated = true, depth, marker } = this.#settings;
    const tool = this.#world.tool();
    const from = mount === "wrist" ? compose(tool, this.#pose) : this.#pose;
    const pieces = [...markerPieces(marker, tool), ...this.#conditions.propsAt(now)];
    const canvas = this.#shutter.open(now, from, (pose, placed) =>
      this.#renderer.render(pose, this.blocker, pieces, placed),
    );
    for (const gains of this.#conditions.lightsAt(now)) relight(canvas, gains);
    this.#last = {
      camera: name,
      observedAt: now,
      width: this.#side,
      height: this.#side,
      encoding: "rgb8",
      stride: 3 * this.#side,
      data: this.#sensor.colour(canvas),
      intrinsics: calibrated ? pinhole(mount, this.#side) : undefined,
      depth: calibrated && depth ? this.#sensor.depth(canvas) : undefined,
    };
    return this.#last;
  }
}
