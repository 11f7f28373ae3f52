import type { PlacedCamera } from "../../core/frames.js";
import { add, fromAxisAngle, multiply, norm, type Pose, scale, type Vec3 } from "../../core/geometry.js";
import { Random } from "../../core/random.js";
import { CAMERAS, type Conditions } from "../cameras.js";
import type { Cube, Scene } from "../scenes.js";
import type { World } from "../world.js";
import { bright, changingLight, colourCast, dim, type Light } from "./light.js";
import type { Variation } from "./names.js";
import { lookAlikes, passingHand } from "./props.js";

const EXPOSURE_SECONDS = 0.08;
const POSE_ERRORS = {
  scene: { metres: [0.02, 0.04], degrees: [1, 3] },
  wrist: { metres: [0.003, 0.01], degrees: [1, 3] },
} as const;

/** The first cube is the one that each scene's task is about. */
export function variedScene(scene: Scene, chosen: readonly Variation[]): Scene {
  const vary = (cube: Cube, index: number): Cube => ({
    ...cube,
    ...(chosen.includes("twins") && index === scene.cubes.length - 1 && { rgb: scene.cubes[0]?.rgb ?? cube.rgb }),
    ...(chosen.includes("thin") && index === 0 && { thin: true }),
  });
  return { ...scene, cubes: scene.cubes.map(vary) };
}

function offPose({ mount, pose }: PlacedCamera, random: Random): Pose {
  const anyWay = ([least, most]: readonly [number, number]): Vec3 => {
    const way: Vec3 = [random.normal(), random.normal(), random.normal()];
    return scale(way, random.between(least, most) / norm(way));
  };
  const { metres, degrees } = POSE_ERRORS[mount];
  return {
    position: add(pose.position, anyWay(metres)),
    rotation: multiply(pose.rotation, fromAxisAngle(scale(anyWay(degrees), Math.PI / 180))),
  };
}

/** How the cameras see a world under these variations. Each draws from a stream of its own. */
export function conditionsOf(chosen: readonly Variation[], seed: number, scene: Scene, world: World): Conditions {
  const drawn = <T>(name: Variation, draw: (random: Random) => T): T[] =>
    chosen.includes(name) ? [draw(new Random(seed, name))] : [];
  const steady = [...drawn("dim", dim), ...drawn("bright", bright), ...drawn("colour-cast", colourCast)];
  const lights: Light[] = [...steady.map((gains) => () => gains), ...drawn("changing-light", changingLight)];
  const eye = CAMERAS[0]?.pose.position ?? [0, 0, 1];
  const props = [
    ...drawn("look-alikes", (random) => lookAlikes(scene, world, random)),
    ...drawn("passing-hand", (random) => passingHand(world, eye, random)),
  ];
  return {
    exposureSeconds: chosen.includes("blur") ? EXPOSURE_SECONDS : 0,
    poseOf: (camera) =>
      chosen.includes("camera-error") ? offPose(camera, new Random(seed, `camera-error ${camera.name}`)) : camera.pose,
    finish: (shape) => {
      const coloured = shape.rgb[0] !== shape.rgb[1];
      return chosen.includes(coloured ? "untextured" : "bare-table") && (coloured || shape.fixed)
        ? { ...shape, texture: 0 }
        : shape;
    },
    lightsAt: (now) => lights.map((light) => light(now)),
    propsAt: (now) => props.flatMap((pieces) => pieces(now)),
  };
}
