import type { Cell } from "../core/cell.js";
import { sleep } from "../core/clock.js";
import { Refusal } from "../core/errors.js";
import { add, fromAxisAngle, multiply, type Pose, scale, type Vec3 } from "../core/geometry.js";
import type { Mover } from "../core/skills.js";
import type { MarkerSighting } from "../perception/calibration/hand-eye.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import type { WorkerPixels } from "../perception/pixels/index.js";
import type { Senses } from "../perception/senses.js";
import { type Pixel, pixelDistance } from "../perception/view.js";

/** How far the tool goes from where it starts, along and about each of the base's axes. */
export interface Reach {
  readonly metres: number;
  readonly radians: number;
}

export interface TourParts {
  readonly cell: Cell;
  readonly senses: Senses;
  readonly feed: CameraFeed;
  readonly pixels: Pick<WorkerPixels, "marker">;
  readonly mover: Mover;
}

/** Why a tour ended early. The arm is left where it stopped. */
export class TourStopped extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const STATIONS = 24;
/** For a soft arm to stop swaying, and a camera's buffers to empty. */
const SETTLE_SECONDS = 0.4;
/** How long a camera may take to give two like pictures. */
const LOOK_SECONDS = 2;
const POLL_SECONDS = 0.02;
const STILL_PIXELS = 0.75;

/** Each axis swings at a rate of its own, so that no motion can pass for another. None is below the start. */
function stationAt(start: Pose, index: number, { metres, radians }: Reach): Pose {
  const swing = (rate: number): number => Math.sin((2 * Math.PI * rate * index) / STATIONS);
  const shift: Vec3 = [swing(1), swing(2), Math.abs(swing(1.5))];
  const turn: Vec3 = [swing(5), swing(7), swing(4)];
  return {
    position: add(start.position, scale(shift, metres)),
    rotation: multiply(fromAxisAngle(scale(turn, radians)), start.rotation),
  };
}

/** Takes the hand round a set of poses, through the guard, and notes where the camera sees the marker from each. */
export class MarkerTour {
  constructor(private readonly parts: TourParts) {}

  /** Moves nothing. Undefined unless two pictures in a row show the marker in one place. */
  async look(): Promise<MarkerSighting | undefined> {
    const { cell, senses, feed, pixels } = this.parts;
    const { clock } = cell;
    let lookedAt = clock.now() + SETTLE_SECONDS;
    const deadline = lookedAt + LOOK_SECONDS;
    let earlier: Pixel[] | undefined;
    for (let unseen = 0; clock.now() < deadline && unseen < 2; await sleep(clock, POLL_SECONDS)) {
      this.#check();
      const frame = feed.frames.at(-1);
      const tool = frame && frame.observedAt > lookedAt && senses.shot(frame)?.tool;
      if (!frame || !tool) continue;
      lookedAt = frame.observedAt;
      const { intrinsics } = frame;
      if (intrinsics === undefined) {
        throw new Refusal(
          "noIntrinsics",
          `Camera "${frame.camera}" has no intrinsics, which a pose needs. Calibrate its lens with ROS's camera_calibration, and set cameras.${frame.camera}.infoTopic.`,
        );
      }
      const dots = await pixels.marker(frame).catch(() => undefined);
      const still = (dot: Pixel, i: number): boolean => pixelDistance(dot, earlier?.[i] ?? dot) < STILL_PIXELS;
      if (dots && earlier && dots.every(still)) return { tool, intrinsics, dots };
      earlier = dots;
      if (dots === undefined) unseen++;
    }
    const outage = feed.outage(clock.now());
    if (outage !== undefined) throw new TourStopped("cameraLost", `The ${outage}. Check its driver.`);
    return undefined;
  }

  /** Ends where it began. A pose that the guard or the arm falls short of counts as it was reached. */
  async go(
    first: MarkerSighting,
    reach: Reach,
    tell: (station: number, seen: boolean) => void,
  ): Promise<MarkerSighting[]> {
    const { cell, mover } = this.parts;
    const sightings = [first];
    let touched = false;
    const unsubscribe = cell.reflex.onEvent((event) => {
      touched ||= event.type === "trigger" && event.trigger === "contact";
    });
    try {
      const epoch = await cell.reflex.beginAttempt();
      for (let station = 1; station <= STATIONS; station++) {
        this.#check();
        if (!touched)
          await mover.toPose(stationAt(first.tool, station % STATIONS, reach), { epoch, stopOn: ["contact"] });
        this.#check();
        if (touched) throw new TourStopped("contact", "The hand touched something. Start it further from things.");
        if (station === STATIONS) break;
        const sighting = await this.look();
        if (sighting) sightings.push(sighting);
        tell(station + 1, sighting !== undefined);
      }
      return sightings;
    } finally {
      unsubscribe();
    }
  }

  #check(): void {
    const stop = this.parts.cell.reflex.stop();
    if (stop) throw new TourStopped(stop.code, stop.message);
  }
}
