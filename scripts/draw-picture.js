// Draws docs/miss.webp, the README's moving picture, from the recording of a run that it plays as `npm start` does.
// Every picture and every line of the log comes from that recording. Give a recording to draw that one instead.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { RUNG_WORDS } from "#pawl/core/words.js";
import { Recording } from "#pawl/record/recording.js";
import { Markup } from "#pawl/record/report/html.js";

/** @typedef {import("#pawl/record/recording.js").Item} Item */
/** @typedef {{ text: string, colour: string, strong?: boolean }} Line */

const ROOT = join(import.meta.dirname, "..");
const [WIDTH, HEIGHT, SCENE, WRIST, LOG_LEFT] = [900, 336, 336, 100, 354];
const STEP_SECONDS = 0.1;
/** How long the picture stands still, so that a verdict can be read. */
const [VERDICT_MS, LAST_MS] = [1500, 4000];
const INK = { plain: "#e6edf3", dim: "#9da7b3", achieved: "#56d364", failed: "#ff7b72", unknown: "#e3b341" };
const RECOVERY_INK = "#d2a8ff";
const { html } = Markup;

/** @param {string} out @returns {string} the recording's path */
function play(out) {
  const flags = ["--disturb", "miss", "--out", out, "--json"];
  return JSON.parse(execFileSync(process.execPath, [join(ROOT, "bin/pawl.js"), "run", ...flags])).recording;
}

/** @param {Item} item @returns {Line[]} */
function linesOf(item) {
  if (item.type === "recovery") return [{ text: `↻ ${RUNG_WORDS[item.rung]}`, colour: RECOVERY_INK }];
  if (item.type !== "verdict") return [];
  const { verdict } = item.ruling;
  const deciding = item.claims.filter(({ stance }) => stance === (verdict === "failed" ? "refutes" : "supports"));
  return [
    { text: `${item.subgoal.text}: ${verdict}`, colour: INK[verdict], strong: true },
    ...deciding.slice(0, 2).map(({ reason }) => ({ text: `· ${reason}`, colour: INK.dim })),
  ];
}

/** @param {Item[]} past @param {number} seconds @returns {Buffer} an SVG of the subgoals and the log so far */
function panel(past, seconds) {
  const pointer = past.findLast(({ type }) => type === "verdict")?.ruling.pointer ?? 0;
  const subgoals = past
    .find(({ type }) => type === "task")
    .subgoals.map(({ text }, i) => ({
      text: `${i < pointer ? "✔" : i === pointer ? "▶" : "○"} ${i + 1}. ${text}`,
      colour: i < pointer ? INK.achieved : i === pointer ? INK.plain : INK.dim,
      strong: true,
    }));
  /** @type {(line: Line, y: number, size: number) => Markup} */
  const row = ({ text, colour, strong }, y, size) =>
    html`<text x="${LOG_LEFT}" y="${y}" fill="${colour}" font-size="${size}" font-weight="${strong ? 700 : 400}">${text}</text>`;
  const rule = 18 + 26 * subgoals.length;
  const log = past.flatMap(linesOf).slice(-Math.floor((HEIGHT - rule - 10) / 23));
  return Buffer.from(
    html`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-family="DejaVu Sans, sans-serif">
      <rect width="${WIDTH}" height="${HEIGHT}" fill="#0d1117"/>
      ${subgoals.map((line, i) => row(line, 28 + 26 * i, 18))}
      <text x="${WIDTH - 14}" y="28" fill="${INK.dim}" font-size="16" text-anchor="end">${seconds.toFixed(1)} s</text>
      <path d="M${LOG_LEFT} ${rule}H${WIDTH - 14}" stroke="#3d444d"/>
      ${log.map((line, i) => row(line, rule + 24 + 23 * i, 15))}
    </svg>`.toString(),
  );
}

/** @param {Item[]} past @param {number} seconds @returns {Promise<Buffer>} */
async function frame(past, seconds) {
  /** @type {(camera: string, side: number) => sharp.Sharp} */
  const view = (camera, side) =>
    sharp(past.findLast((item) => item.type === "preview" && item.camera === camera).data).resize(side, side);
  const wrist = view("wrist", WRIST).extend({ top: 2, right: 2, background: "#0d1117" });
  return sharp(panel(past, seconds))
    .composite([
      { input: await view("scene", SCENE).png({ compressionLevel: 0 }).toBuffer(), left: 0, top: 0 },
      { input: await wrist.png({ compressionLevel: 0 }).toBuffer(), left: 0, top: SCENE - WRIST - 2 },
    ])
    .png({ compressionLevel: 0 })
    .toBuffer();
}

/** @param {string} file @param {string} picture */
async function draw(file, picture) {
  /** @type {Item[]} */
  const items = [];
  for await (const item of (await Recording.open(file)).items()) {
    if (item.type === "gap") throw new Error(`${file} is not whole: ${item.message}`);
    if (["task", "subgoal", "preview", "verdict", "recovery"].includes(item.type)) items.push(item);
  }
  const start = items.find(({ type }) => type === "subgoal").at;
  const end = items.findLast(({ type }) => type === "verdict").at;
  const frames = [];
  const delay = [];
  for (let step = 0; (step - 1) * STEP_SECONDS < end - start; step++) {
    const now = start + step * STEP_SECONDS;
    const past = items.filter(({ at }) => at <= now);
    const judged = past.some(({ type, at }) => type === "verdict" && at > now - STEP_SECONDS);
    frames.push(await frame(past, now - start));
    delay.push(now >= end ? LAST_MS : judged ? VERDICT_MS : 1000 * STEP_SECONDS);
  }
  const { size } = await sharp(frames, { join: { animated: true } })
    .webp({ quality: 50, effort: 2, delay, loop: 0 })
    .toFile(picture);
  console.log(`${picture}: ${frames.length} frames, ${Math.round(size / 1000)} kB`);
}

const out = mkdtempSync(join(tmpdir(), "pawl-picture-"));
try {
  await draw(process.argv[2] ?? play(out), join(ROOT, "docs/miss.webp"));
} finally {
  rmSync(out, { recursive: true });
}
