// Pawl's tracker beside OpenCV's: one thread each, and the same images, points, window, levels and backward check.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { native } from "#pawl/perception/pixels/native.js";
import { draw, errorsOf, shifted, smallThing, squareMask, table } from "../../test/pixels/scenes.js";
import { peerPython } from "../peers.js";
import { against, median } from "./figures.js";

const RUNS = 21;
const STEPS = 7;
const RIGHT_WITHIN_PIXELS = 2;
/** With fewer, the points' share of OpenCV's time is lost in the scatter of its pyramids'. */
const MANY_POINTS = 100;
/** Pawl is as accurate if it keeps this share of OpenCV's right points, no more wrong ones, and errs within this. */
const EQUAL = { rightShare: 0.95, errorPixels: 0.05 };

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
  const pointsTimeOf = (runs) => median(runs.map(({ ms, pyramidMs }) => ms - pyramidMs));
  const [pawl, openCv] = [ours, theirs].map((runs) => {
    const errors = errorsOf(points, runs[0], motion);
    const right = errors.filter((error) => error <= RIGHT_WITHIN_PIXELS).length;
    return { ms: timeOf(runs), right, wrong: errors.length - right, error: median(errors) };
  });
  const both = (key, digits) => `${pawl[key].toFixed(digits)}, ${openCv[key].toFixed(digits)}`;
  const accurate =
    pawl.right >= EQUAL.rightShare * openCv.right &&
    pawl.wrong <= openCv.wrong &&
    pawl.error <= openCv.error + EQUAL.errorPixels;
  const detail = {
    Case: name,
    "points, window": `${points.length / 2}, ${window}`,
    "Pawl ms": pawl.ms,
    "OpenCV ms": openCv.ms,
    ratio: pawl.ms / openCv.ms,
    "without pyramids": points.length / 2 < MANY_POINTS ? undefined : pointsTimeOf(ours) / pointsTimeOf(theirs),
    "right points": both("right", 0),
    wrong: both("wrong", 0),
    "median error, px": both("error", 3),
  };
  return { ...against("OpenCV", 1, "median, slowest case", "ms", pawl.ms, openCv.ms), accurate, detail };
}

export async function pointTracking() {
  const cases = [
    pan({ width: 224, height: 224, step: [4.3, -2.6], count: 100, window: 9 }),
    pan({ width: 224, height: 224, step: [4.3, -2.6], count: 100, window: 21 }),
    pan({ width: 640, height: 480, step: [11.4, 6.7], count: 300, window: 15 }),
    thing("20 px thing moves 13 px a frame", [11.3, 6.4], [0, 0]),
    thing("table moves under a still thing", [0, 0], [11.3, 6.4]),
  ];
  const measured = [];
  const folder = mkdtempSync(join(tmpdir(), "pawl-tracker-"));
  try {
    for (const each of cases) measured.push(await measure(each, folder));
  } finally {
    rmSync(folder, { recursive: true });
  }
  const [{ accurate, detail, ...slowest }] = measured.toSorted((a, b) => b.ratio - a.ratio);
  const met = measured.every((each) => each.met && each.accurate);
  return { lines: [{ ...slowest, met }], details: [measured.map((each) => each.detail)] };
}
