import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { Document, visit } from "yaml";
import { judgeSurvey, type Survey, surveyCamera } from "../../app/calibrate-camera.js";
import { STATIONS, TourStopped } from "../../app/marker-tour.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { distance, norm, turnBetween } from "../../core/geometry.js";
import { printable } from "../../core/words.js";
import { markerPage } from "../../perception/calibration/marker-page.js";
import { addCalibrateGripper } from "../calibrate-gripper.js";
import { type CellFlags, cellConfigFrom, screenOf } from "../cell-flags.js";
import { addCommand, type CommonFlags, EXIT, finish, parseNumber } from "../command.js";
import { onInterrupt } from "../signals.js";

interface CameraFlags extends CellFlags {
  readonly move?: boolean;
  readonly reachMm: number;
  readonly turnDegrees: number;
  readonly toleranceMm: number;
}

const DEGREE = Math.PI / 180;
const rounded = (value: number, digits: number): number => Number(value.toFixed(digits)) + 0;
const millimetres = (metres: number): string => `${(1000 * metres).toFixed(1)} mm`;
const degrees = (radians: number): string => `${(radians / DEGREE).toFixed(2)}°`;

const within = (low: number, high: number) => (text: string) => {
  const value = parseNumber(text);
  if (value < low || value > high) throw new InvalidArgumentError(`It must be from ${low} to ${high}.`);
  return value;
};

function writeMarker(flags: CommonFlags & { readonly widthMm: number }): void {
  const file = join(flags.out, `marker-${flags.widthMm}mm.svg`);
  try {
    mkdirSync(flags.out, { recursive: true });
    writeFileSync(file, markerPage(flags.widthMm));
  } catch (error) {
    throw new Refusal("badOutFolder", `Cannot write ${file}: ${messageOf(error)}. Name another folder with --out.`);
  }
  finish(flags, { file }, `Print ${printable(file)} from a browser, unstretched, and glue it to something flat.`);
}

function report(flags: CameraFlags, { camera: { name, mount, pose: stated }, sightings }: Survey): void {
  const { fit, problem } = judgeSurvey(mount, sightings, flags.toleranceMm / 1000);
  const facts = { camera: name, mount, views: sightings.length };
  if (fit === undefined) {
    finish(flags, { ok: false, ...facts, problem }, String(problem), EXIT.notAchieved);
    return;
  }
  const { pose, ...figures } = fit;
  const lines = [
    `residual  ${fit.residualPixels.toFixed(2)} pixels, or ${millimetres(fit.residualMetres)} at the marker, over ${sightings.length} views`,
    `spread    ${millimetres(fit.spreadMetres)} and ${degrees(fit.spreadRadians)}`,
    `marker    ${millimetres(fit.markerWidthMetres)} wide; if a ruler disagrees, suspect the URDF or the CameraInfo`,
  ];
  if (problem !== undefined) {
    finish(flags, { ok: false, ...facts, ...figures, problem }, [...lines, problem].join("\n"), EXIT.notAchieved);
    return;
  }
  const change = stated && {
    metres: distance(stated.position, pose.position),
    radians: norm(turnBetween(stated.rotation, pose.rotation)),
  };
  if (change) lines.push(`change    ${millimetres(change.metres)} and ${degrees(change.radians)} from the cell's pose`);
  const keys = {
    positionMetres: pose.position.map((value) => rounded(value, 4)),
    rotation: Object.fromEntries(Object.entries(pose.rotation).map(([axis, value]) => [axis, rounded(value, 5)])),
  };
  const yaml = new Document({ cameras: { [name]: keys } });
  visit(yaml, { Collection: (_, node, path) => void Object.assign(node, { flow: path.length > 5 }) });
  lines.push("", "Put these in the cell file, in place of any pose or tfFrame:", "", String(yaml).trimEnd());
  finish(flags, { ok: true, ...facts, ...keys, ...figures, change }, lines.join("\n"));
}

async function calibrateCamera(camera: string | undefined, flags: CameraFlags): Promise<void> {
  const config = cellConfigFrom(flags);
  const move = flags.move === true || config.cell.kind === "embedded";
  const reach = { metres: flags.reachMm / 1000, radians: flags.turnDegrees * DEGREE };
  const abort = new AbortController();
  const release = onInterrupt((signal) => abort.abort(signal));
  const say = (line: string): void => void screenOf(flags).write(`${line}\n`);
  let survey: Survey;
  try {
    survey = await surveyCamera(config, { camera, reach, move, out: flags.out, signal: abort.signal, say });
  } catch (error) {
    if (!(error instanceof TourStopped)) throw error;
    const { code, message } = error;
    finish(flags, { ok: false, faults: [{ code, message }] }, `stopped: ${printable(message)}`, EXIT.stopped);
    return;
  } finally {
    release();
  }
  if (move) return report(flags, survey);
  throw new Refusal(
    "notAllowedToMove",
    `Camera "${survey.camera.name}" sees the marker. Calibration takes the tool to ${STATIONS} poses: up to ${flags.reachMm} mm ` +
      `sideways and upwards, and turned by up to ${flags.turnDegrees}° about each axis. The guard does not know of the ` +
      "marker, so leave it room. Then add --move.",
  );
}

export function addCalibrate(program: Command): void {
  const calibrate = program.command("calibrate").description("measure a camera's pose, or the gripper");
  const camera = addCommand(
    new Command(),
    "camera",
    "find a camera's pose from guarded arm motion and the printed marker",
  )
    .argument("[name]", "the camera; without it, the first")
    .option("--move", "let it move a real arm; without this it only looks for the marker")
    .option("--reach-mm <n>", "how far the tool goes sideways and upwards", within(10, 200), 60)
    .option("--turn-degrees <n>", "how far it turns about each axis", within(3, 30), 15)
    .option("--tolerance-mm <n>", "a fit that is not this good is refused", within(0.1, 50), 5)
    .option("--seed <n>", "embedded cell only", parseNumber)
    .action(calibrateCamera);
  calibrate.addCommand(camera.copyInheritedSettings(calibrate), { isDefault: true });
  addCommand(calibrate, "marker", "write the marker as a file to print")
    .option("--width-mm <n>", "its width", within(20, 1000), 120)
    .action(writeMarker);
  addCalibrateGripper(calibrate);
}
