import { loadConfig } from "#pawl/app/config/load.js";
import { openChooser } from "#pawl/app/open-chooser.js";
import { openGrounder } from "#pawl/app/open-finder.js";
import { adoptStages } from "#pawl/app/stages.js";
import { Things } from "#pawl/app/things.js";
import { lerp } from "#pawl/core/geometry.js";
import { Random } from "#pawl/core/random.js";
import { ColourRecogniser } from "#pawl/perception/colour-recogniser.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { skeletonOf } from "#pawl/robot/description/skeleton.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { CAMERAS, SimulatedCamera } from "#pawl/sim/cameras.js";
import { EMBEDDED_URDF } from "#pawl/sim/embedded-cell.js";
import { World } from "#pawl/sim/world.js";

export const ARM = readDescription(EMBEDDED_URDF, { tipLink: "tool" });
const EMBEDDED = loadConfig(undefined, []).embedded;
const RGB = { red: [0.88, 0.13, 0.11], green: [0.14, 0.72, 0.2], blue: [0.13, 0.3, 0.92], yellow: [0.92, 0.82, 0.12] };

export const clock = { now: () => 0, job: (_kind, work) => work };

export const cube = (colour, x, y, z = 0.02) => ({
  name: `${colour} ${x} ${y} ${z}`,
  rgb: RGB[colour],
  position: [x, y, z],
  yaw: 0,
});

/** What the embedded scene camera, or one at `pose`, shows of these cubes. */
export async function viewOf(
  cubes,
  { joints = START_JOINTS, fixture, pose = CAMERAS[0].pose, blocker, seed = 1 } = {},
) {
  const world = await World.create(cubes, joints, fixture);
  try {
    const camera = new SimulatedCamera({ ...CAMERAS[0], pose }, world, { ...EMBEDDED, seed });
    camera.blocker = blocker;
    const frame = camera.expose(1);
    return { frame, intrinsics: frame.intrinsics, pose, tool: world.tool(), arm: skeletonOf(ARM, joints) };
  } finally {
    world.free();
  }
}

/** A cube beside the bin, and an arm whose fingertips are within 6 cm of the camera's line to it. */
export async function underAnArm(seed) {
  const random = new Random(seed, "under an arm");
  const camera = CAMERAS[0].pose.position;
  for (;;) {
    const joints = START_JOINTS.map((radians, i) => radians + (i % 2 || i === 0 ? random.between(-0.7, 0.7) : 0));
    const [, side, height] = skeletonOf(ARM, joints).at(-1);
    // Most poses are far off, and a world is slow to make.
    if (Math.abs(side) > 0.2 || height < 0.15 || height > 0.5) continue;
    const world = await World.create([], joints);
    const tool = world.tool().position;
    world.free();
    const behind = lerp(camera, tool, (camera[2] - 0.02) / (camera[2] - tool[2]));
    const [x, y] = behind.map((metres) => metres + random.between(-0.04, 0.04));
    if (!(tool[2] > 0.06 && tool[2] < 0.3 && x > 0.33 && x < 0.61 && y > -0.2 && y < 0.03)) continue;
    const truth = { ...cube("red", x, y), yaw: random.between(0, 2) };
    return { truth, view: await viewOf([truth], { joints, seed }) };
  }
}

export async function seeingOf(pixels, settings) {
  const config = loadConfig(undefined, Object.entries(settings));
  const things = new Things(config, await ColourRecogniser.appearances(config.objects));
  return { config, clock, pixels, vision: {}, things, tell: () => {} };
}

/** The same view with other depth. `change` gets each pixel's metres, column and row, and gives 0 for a hole. */
export function withDepth(view, change) {
  const { width, depth } = view.frame;
  const { data, metresPerUnit: unit } = depth;
  const changed = data.map((units, i) => Math.round(change(units * unit, i % width, Math.floor(i / width)) / unit));
  return { ...view, frame: { ...view.frame, depth: { ...depth, data: changed } } };
}

/** The embedded cell's grounder, with these settings and a program's own stages. */
export async function grounderOf(pixels, settings = {}, stages = {}) {
  const seeing = await seeingOf(pixels, settings);
  const own = adoptStages(stages, clock, seeing.config.perception.stageSeconds);
  return openGrounder(seeing, own.chooser ?? openChooser(seeing), own);
}

/** In radians, between a box and a cube, which looks the same after a quarter turn. */
export function turnBetween(a, b) {
  const quarters = (a - b) / (Math.PI / 2);
  return (Math.abs(quarters - Math.round(quarters)) * Math.PI) / 2;
}
