// Pawl's tracker beside OpenCV's: one thread each, and the same images, points, window, levels and backward check.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { native } from "#pawl/perception/pixels/native.js";
import { draw, errorsOf, shifted, smallThing, squareMask, table } from "../test/pixels/scenes.js";
import { peerPython } from "./peers.js";

const RUNS = 41;
const STEPS = 7;
const RIGHT_WITHIN_PIXELS = 2;
/** With fewer, the points' share of OpenCV's time is lost in the scatter of its pyramids'. */
const MANY_POINTS = 100;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

function pan({ width, height, step, count, window }) {
  const wood = table(1001);
  const images = Array.from({ length: STEPS + 1 }, (_, frame) =>
    draw(shifted(wood, [frame * step[0], frame * step[1]]), { width, height, seed: frame }),
  );
  const motion = [STEPS * step[0], STEPS * step[1]];
  const staysInView = squareMask(images[0], [(width - motion[0]) / 2, (height - motion[1]) / 2], 0.65 * height);
  return {
    name: `pan, ${width}x${height}`,
    images,
    motion,
    window,
    points: native.corners(images[0], staysInView, count, 5),
  };
}

function thing(name, thingStep, tableStep) {
  const thingSteps = Array.from({ length: STEPS }, () => thingStep);
  const { images, mask, motion } = smallThing({ seed: 1002, side: 20, thingSteps, tableStep });
  return { name, images, motion, window: 9, points: native.corners(images[0], mask, 30, 3) };
}

async function measure({ name, images, points, window, motion }, folder) {
  const [{ width, height }] = images;
  const [file, caseFile] = [join(folder, "images.rgb"), join(folder, "case.json")];
  writeFileSync(file, Buffer.concat(images.map(({ data }) => data)));
  writeFileSync(caseFile, JSON.stringify({ file, width, height, window, points: [...points] }));
  const script = fileURLToPath(new URL("tracker_opencv.py", import.meta.url));
  const peer = spawn(peerPython(), [script, caseFile], { stdio: ["pipe", "pipe", "inherit"] });

  const [ours, theirs] = [[], []];
  peer.stdin.write("\n");
  for await (const line of createInterface({ input: peer.stdout })) {
    theirs.push(JSON.parse(line));
    const began = performance.now();
    const tracks = native.track(images, points, window);
    const ended = performance.now();
    native.track(images, new Float32Array(), window);
    ours.push({ ...tracks, ms: ended - began, pyramidMs: performance.now() - ended });
    if (ours.length < RUNS) peer.stdin.write("\n");
    else peer.stdin.end();
  }
  if (theirs.length < RUNS) throw new Error("OpenCV's side ended early; its error is above.");

  const timeOf = (runs) => median(runs.map(({ ms }) => ms));
  const accuracyOf = ([tracks]) => {
    const errors = errorsOf(points, tracks, motion);
    const right = errors.filter((error) => error <= RIGHT_WITHIN_PIXELS).length;
    return `${right}/${errors.length - right}/${errors.length > 0 ? median(errors).toFixed(3) : "-"}`;
  };
  const pointsTimeOf = (runs) => median(runs.map(({ ms, pyramidMs }) => ms - pyramidMs));
  return [
    name,
    points.length / 2,
    window,
    timeOf(ours).toFixed(2),
    timeOf(theirs).toFixed(2),
    (timeOf(ours) / timeOf(theirs)).toFixed(2),
    points.length / 2 < MANY_POINTS ? "-" : (pointsTimeOf(ours) / pointsTimeOf(theirs)).toFixed(2),
    accuracyOf(ours),
    accuracyOf(theirs),
  ];
}

const cases = [
  pan({ width: 224, height: 224, step: [4.3, -2.6], count: 100, window: 9 }),
  pan({ width: 224, height: 224, step: [4.3, -2.6], count: 100, window: 21 }),
  pan({ width: 640, height: 480, step: [11.4, 6.7], count: 300, window: 15 }),
  thing("20 px thing moves 13 px a frame", [11.3, 6.4], [0, 0]),
  thing("table moves under a still thing", [0, 0], [11.3, 6.4]),
];
const rows = [["case", "points", "window", "Pawl ms", "OpenCV ms", "ratio", "points only", "Pawl", "OpenCV"]];
const folder = mkdtempSync(join(tmpdir(), "pawl-tracker-"));
try {
  for (const each of cases) rows.push(await measure(each, folder));
} finally {
  rmSync(folder, { recursive: true });
}

console.log(
  `Tracking through ${STEPS + 1} colour frames, forward and back; medians of ${RUNS} runs on ${cpus()[0].model}`,
);
const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
for (const row of rows) console.log(row.map((cell, column) => String(cell).padEnd(widths[column])).join("  "));
console.log(
  "From Python, OpenCV rebuilds its pyramids at each call; 'points only' is the ratio without either side's.",
);
console.log(
  `The last columns: points kept within ${RIGHT_WITHIN_PIXELS} px of the truth/kept but further off/median error in px.`,
);
