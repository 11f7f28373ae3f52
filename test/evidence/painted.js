// Balls painted on a speckled table, put before the real panel, recogniser and tracker.
import { loadConfig } from "#pawl/app/config/load.js";
import { Things } from "#pawl/app/things.js";
import { add, fromAxisAngle, multiply } from "#pawl/core/geometry.js";
import { Panel } from "#pawl/evidence/panel.js";
import { ColourRecogniser } from "#pawl/perception/colour-recogniser.js";
import { depthOf, project } from "#pawl/perception/view.js";

const SIDE = 200;
const INTRINSICS = { fx: 300, fy: 300, cx: 99.5, cy: 99.5 };
const DOWN = fromAxisAngle([Math.PI, 0, 0]);
export const CAMERAS = [
  { position: [0, -0.45, 0.45], rotation: multiply(fromAxisAngle([Math.PI / 4, 0, 0]), DOWN) },
  { position: [0.05, 0, 0.6], rotation: DOWN },
].map((pose, i) => ({ name: ["front", "top"][i], mount: "scene", pose }));
const COLOURS = { red: [230, 25, 25], blue: [25, 60, 230], green: [25, 200, 40], grey: [130, 130, 130] };
const RADII = { red: 0.022, blue: 0.016, green: 0.022, grey: 0.022 };

/** The drawer slides along x, from its handle at 0 to 0.12. */
export const CELL = {
  objects: {
    "red ball": { sizeMetres: 0.04 },
    "green cup": { sizeMetres: 0.04, aliases: ["mug"] },
    knob: { colour: "blue", sizeMetres: 0.03 },
  },
  places: {
    mat: { minMetres: [0.03, -0.05, 0], maxMetres: [0.13, 0.05, 0.05] },
    drawn: { camera: "top", region: { left: 0.4, top: 0.3, right: 0.8, bottom: 0.7 } },
    "top drawer": {
      minMetres: [-0.14, -0.05, 0],
      maxMetres: [-0.03, 0.05, 0.05],
      handle: "knob",
      handleMetres: [0, 0, 0.04],
      travelMetres: [0.12, 0, 0],
    },
  },
};

const speckle = (x, y) => 0.8 + 0.2 * Math.sin(0.9 * x + 2 * Math.sin(0.7 * y)) * Math.cos(1.1 * y);

/** A scene gives the centres of each colour's balls. Grey ones are painted last, and stand for the hand. */
export function paint({ name, pose }, scene, observedAt, deep) {
  const view = { pose, intrinsics: INTRINSICS, tool: { position: scene.tool ?? [0, 0, 0.2], rotation: DOWN } };
  const data = Uint8Array.from({ length: 3 * SIDE * SIDE }, (_, i) => 150 * speckle((i / 3) % SIDE, i / 3 / SIDE));
  const depth = new Float32Array(SIDE * SIDE);
  for (const [colour, rgb] of Object.entries(COLOURS)) {
    for (const centre of scene[colour] ?? []) {
      const [u, v] = project(view, centre);
      const radius = (RADII[colour] * INTRINSICS.fx) / depthOf(view, centre);
      for (let i = 0; i < SIDE * SIDE; i++) {
        const [dx, dy] = [(i % SIDE) - u, Math.floor(i / SIDE) - v];
        if (dx * dx + dy * dy > radius * radius) continue;
        data.set(
          rgb.map((level) => level * speckle(dx, dy)),
          3 * i,
        );
        depth[i] = depthOf(view, centre) - 0.73 * RADII[colour];
      }
    }
  }
  const image = { width: SIDE, height: SIDE, encoding: "rgb8", stride: 3 * SIDE, data };
  const frame = { ...image, camera: name, observedAt, intrinsics: INTRINSICS };
  return { ...view, frame: deep ? { ...frame, depth: { data: depth, metresPerUnit: 1 } } : frame };
}

export async function panelParts(pixels, settings = {}) {
  const config = { ...loadConfig(undefined), ...CELL, ...settings };
  return new Things(config, await ColourRecogniser.appearances(config.objects)).panelParts(pixels);
}

/** By witness, its claim. `start` is the scene as the try began; `before` and `now` are 0.2 s apart. */
export async function claimsOn(parts, effect, scenes) {
  const { now, before = now, start, cameras = 1, depth = cameras === 1, grip = "open", ...rest } = scenes;
  const { knocked = [0, 0, 0], doubted, bystanders, ...asked } = rest;
  // What the first camera sees if it stands that far from where it is said to.
  const seen = (camera, scene, at) => {
    const { pose } = camera;
    const position = camera === CAMERAS[0] ? add(pose.position, knocked) : pose.position;
    return { ...paint({ ...camera, pose: { ...pose, position } }, scene, at, depth), pose };
  };
  const body = { observedAt: 1.2, grip, tool: { position: now.tool ?? [0, 0, 0.2], rotation: DOWN } };
  const since = { ...body, observedAt: 0, tool: { position: [0, 0, 0.02], rotation: DOWN } };
  const slid = effect.target === undefined ? "knob" : "red ball";
  const glanceOf = async (camera) => ({
    camera,
    calibrated: true,
    hasDepth: depth,
    pulse: { newestAt: 1.2, repeating: false },
    views: [seen(camera, before, 1), seen(camera, now, 1.2)],
    doubted,
    bystanders,
    atStart: start && (await parts.recogniser.find(slid, paint(camera, start, 0).frame)),
  });
  const request = { effect, since, notBefore: 0, earned: false, ...asked };
  const glance = { at: 1.2, request, body, cameras: await Promise.all(CAMERAS.slice(0, cameras).map(glanceOf)) };
  const panel = new Panel(parts);
  const { testimony, lapses } = await panel.hear(glance, panel.strips(glance), {
    feel: () => body,
    inTime: (work) => work,
  });
  if (lapses.witnesses.length > 0) throw new Error(JSON.stringify(testimony.claims));
  return Object.fromEntries(testimony.claims.map((claim) => [claim.witness, claim]));
}
