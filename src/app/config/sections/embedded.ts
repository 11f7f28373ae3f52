import { DISTURB_CHOICES } from "../../../sim/disturbances/names.js";
import { LAYOUTS } from "../../../sim/layouts.js";
import { MARKER_PLACES } from "../../../sim/render/marker.js";
import { SCENE_NAMES } from "../../../sim/scenes.js";
import { VARIATION_CHOICES } from "../../../sim/variations/names.js";
import { boolean, choice, integer, number, optional, text } from "../fields.js";

const seconds = (doc: string, fallback: number, max: number) => number({ doc, default: fallback, min: 0, max });

export const embedded = {
  scene: choice({ doc: "What is on the table, and the default task.", of: SCENE_NAMES, default: "sort" }),
  layout: choice({
    doc: "For `sort` and `stack`: the task's cubes lie anywhere, within 12 cm of the hand's start, or beyond that.",
    of: LAYOUTS,
    default: "any",
  }),
  seed: integer({ doc: "Draws the layout, the noise and every disturbance.", default: 1, min: 0, max: 2 ** 53 - 1 }),
  disturb: text({ doc: `A comma list from ${DISTURB_CHOICES.join(", ")}.`, default: "none" }),
  variation: text({ doc: `A comma list from ${VARIATION_CHOICES.join(", ")}.`, default: "none" }),
  depth: boolean({ doc: "Whether the cameras give depth.", default: true }),
  calibrated: boolean({ doc: "False makes the cameras webcams: no intrinsics, pose or depth.", default: true }),
  framePixels: integer({ doc: "The width and the height of each camera's picture.", default: 224, min: 64, max: 2048 }),
  marker: choice({ doc: "Where the calibration marker is drawn.", of: MARKER_PLACES, default: "none" }),
  effort: boolean({ doc: "Whether joint samples carry effort.", default: true }),
  wrench: boolean({ doc: "Whether there is a force sensor in the wrist.", default: true }),
  noise: {
    jointRadians: number({ doc: "Standard deviation of a joint's position.", default: 0.00005, min: 0, max: 0.01 }),
    openingMetres: number({ doc: "Standard deviation of the opening.", default: 0.00005, min: 0, max: 0.005 }),
    effortNewtonMetres: number({ doc: "Standard deviation of a joint's effort.", default: 0.05, min: 0, max: 5 }),
    forceNewtons: number({ doc: "Standard deviation of the wrist's force.", default: 0.1, min: 0, max: 10 }),
    pixelLevels: number({ doc: "Standard deviation of a colour channel, of 255.", default: 2, min: 0, max: 50 }),
    depthMetres: number({ doc: "Standard deviation of depth, for each metre.", default: 0.002, min: 0, max: 0.02 }),
  },
  latency: {
    jointsSeconds: seconds("From measuring a joint sample to its arrival.", 0.004, 1),
    frameSeconds: seconds("From exposing a frame to its arrival.", 0.03, 5),
    policySeconds: seconds("The mean time of a policy call; each is drawn within a third of it.", 0.09, 30),
    pixelsSeconds: seconds("The mean time of a call for pixel work; each is drawn within half of it.", 0.004, 5),
    chatSeconds: seconds("The mean time of a call to a language model; each is drawn within a third of it.", 0.6, 60),
    visionSeconds: seconds("The mean time of a call to a vision model; each is drawn within a third of it.", 0.05, 60),
  },
  freeze: {
    minSeconds: seconds("The shortest time that freeze-camera lasts.", 1, 600),
    maxSeconds: seconds("The longest time that it lasts.", 3, 600),
    thaws: boolean({ doc: "False keeps the camera frozen for ever.", default: true }),
  },
  speed: optional(
    number({
      doc: "The most seconds of the cell's time in one of the wall's. Without it: 1 for `daemon` and `run --console`, and no limit otherwise.",
      min: 0.1,
      max: 1000,
    }),
  ),
  hangSeconds: number({
    doc: "How long, by the wall clock, the cell waits for a policy or for pixel work before its time moves on.",
    default: 5,
    min: 0.05,
    max: 600,
  }),
};
