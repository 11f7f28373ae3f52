import { Refusal } from "../core/errors.js";
import type { Camera } from "../core/frames.js";
import { suggest } from "../core/suggest.js";
import { type Fit, fitCamera, type MarkerSighting } from "../perception/calibration/hand-eye.js";
import { WorkerPixels } from "../perception/pixels/index.js";
import { Senses } from "../perception/senses.js";
import { withoutParking } from "../robot/serial/settings.js";
import { Moves } from "../skills/moves.js";
import type { Config } from "./config/schema.js";
import { refuseKeptStop } from "./kept-stop.js";
import { createLog } from "./log.js";
import { MarkerTour, type Reach, STATIONS } from "./marker-tour.js";
import { openCell } from "./open-cell.js";

export interface CalibrationOrder {
  /** Without it, the first. */
  readonly camera: string | undefined;
  readonly reach: Reach;
  /** False only looks for the marker. */
  readonly move: boolean;
  /** Where a daemon's journal may be. */
  readonly out: string;
  /** Aborting it stops the arm. */
  readonly signal: AbortSignal;
  say(line: string): void;
}

export interface Survey {
  readonly camera: Camera;
  readonly sightings: readonly MarkerSighting[];
}

const MIN_VIEWS = 10;
/** Of turn for each metre of shift that is allowed: 1° for 5 mm. */
const RADIANS_PER_METRE = Math.PI / 180 / 0.005;

function choose<C extends Pick<Camera, "name">>(cameras: readonly C[], name: string | undefined): C {
  const camera = cameras.find((candidate) => candidate.name === (name ?? candidate.name));
  if (camera) return camera;
  const names = cameras.map((known) => known.name);
  const next = names.length > 0 ? suggest(name ?? "", names) : "Add one under cameras.";
  throw new Refusal("cameraMissing", `The cell has no camera${name ? ` ${JSON.stringify(name)}` : ""}. ${next}`.trim());
}

/** The embedded cell is given the marker. A real one need not wait for a frame that tf may not have yet. */
async function prepared(config: Config, name: string | undefined): Promise<Config> {
  if (config.cell.kind === "embedded") {
    const { mount } = choose((await import("../sim/cameras.js")).CAMERAS, name);
    const stated = config.embedded.marker;
    const marker = stated === "none" ? (mount === "scene" ? "hand" : "table") : stated;
    return { ...config, embedded: { ...config.embedded, marker } };
  }
  const named = Object.entries(config.cameras).map(([name, settings]) => ({ name, settings }));
  const camera = choose(named, name);
  return {
    // A servo arm may have been held up by hand at the start, and would be let fall from there.
    ...withoutParking(config),
    cameras: { [camera.name]: { ...camera.settings, tfFrame: undefined, depthTopic: undefined } },
  };
}

/** Throws a `Refusal` before any motion, and a `TourStopped` for a fault. */
export async function surveyCamera(stated: Config, order: CalibrationOrder): Promise<Survey> {
  if (stated.task.shadow) throw new Refusal("badConfig", "Calibration has to move the arm. Turn task.shadow off.");
  const config = await prepared(stated, order.camera);
  const { cell, simulator, identity } = await openCell(config, createLog(config.log.level));
  const { clock, reflex } = cell;
  const senses = new Senses(cell, config.evidence.maxFrameAgeSeconds);
  const pixels = new WorkerPixels(clock);
  let started = false;
  const interrupt = (): void => {
    reflex.raise("interrupted", String(order.signal.reason));
    if (!started && !simulator) void cell.close();
  };
  order.signal.addEventListener("abort", interrupt);
  try {
    if (order.signal.aborted) throw new Refusal("interrupted", "Pawl was stopped before it began.");
    if (order.move) refuseKeptStop(config, order.out, identity);
    const { feed, name } = choose(
      senses.feeds.map((feed) => ({ feed, name: feed.camera.name })),
      order.camera,
    );
    const share = config.limits.speedScale * config.recovery.speedShare;
    const mover = new Moves(clock, reflex, {
      metresPerS: share * config.limits.toolSpeedMetresPerS,
      // A turn of the tool about its tip takes larger turns of the joints.
      radPerS: (share * config.limits.jointVelocityRadPerS) / 2,
      maxOpeningMetres: config.gripper.maxOpeningMetres,
      toolOnly: true,
    });
    await cell.start();
    started = true;
    const tour = new MarkerTour({ cell, senses, feed, pixels, mover });
    const first = await tour.look();
    if (first === undefined) {
      const where = feed.camera.mount === "scene" ? "Fix it to the hand" : "Lay it flat on the table";
      throw new Refusal(
        "noMarker",
        `Camera "${name}" does not see one whole, still marker. Print one with pawl calibrate marker. ${where}, and bring the arm to where it is mid-picture and at least 50 pixels wide.`,
      );
    }
    if (!order.move) return { camera: feed.camera, sightings: [first] };
    cell.refuseRivals?.();
    const tell = (view: number, seen: boolean) => order.say(`view ${view} of ${STATIONS}${seen ? "" : ": no marker"}`);
    return { camera: feed.camera, sightings: await tour.go(first, order.reach, tell) };
  } finally {
    await cell.close();
    order.signal.removeEventListener("abort", interrupt);
    senses.close();
    await pixels.close();
  }
}

/** The fit if there are views enough for one, and why it is not to be used, if it is not. */
export function judgeSurvey(
  mount: Camera["mount"],
  sightings: readonly MarkerSighting[],
  toleranceMetres: number,
): { fit: Fit | undefined; problem: string | undefined } {
  if (sightings.length < MIN_VIEWS) {
    const problem = `The marker was seen from ${sightings.length} poses, and a fit takes ${MIN_VIEWS}. Start with it mid-picture, or lower --reach-mm and --turn-degrees.`;
    return { fit: undefined, problem };
  }
  const fit = fitCamera(mount, sightings);
  const half = toleranceMetres / 2;
  if (!(fit.residualMetres <= half)) {
    const problem = `The views disagree by more than ${1000 * half} mm. Check that the marker is flat and cannot move, and check the camera's mount, its CameraInfo and the arm's own calibration.`;
    return { fit, problem };
  }
  const loose = !(fit.spreadMetres <= half && fit.spreadRadians <= half * RADIANS_PER_METRE);
  const problem = `The views do not fix the pose to within ${1000 * toleranceMetres} mm. Raise --reach-mm and --turn-degrees, use a larger marker, or start where the arm can turn freely.`;
  return { fit, problem: loose ? problem : undefined };
}
