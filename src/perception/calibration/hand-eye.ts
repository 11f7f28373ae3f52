import type { Camera, Intrinsics } from "../../core/frames.js";
import {
  compose,
  distance,
  fromAxisAngle,
  invert,
  multiply,
  norm,
  type Pose,
  rotate,
  scale,
  subtract,
  turnBetween,
  type Vec3,
} from "../../core/geometry.js";
import { MARKER_DOTS } from "../../core/marker.js";
import { slopeOf } from "../lens.js";
import { type Pixel, pixelDistance } from "../view.js";
import { minimise, squares, variances } from "./least-squares.js";

/** The marker's dots in one picture, and where the tool then was. */
export interface MarkerSighting {
  readonly tool: Pose;
  readonly intrinsics: Intrinsics;
  readonly dots: readonly Pixel[];
}

export interface Fit {
  /** As `Camera.pose`. */
  readonly pose: Pose;
  /** The arm's own motion measures it, so the printer's scale does not matter. */
  readonly markerWidthMetres: number;
  /** The root mean square distance from each dot to where the fit puts it: in the picture, and at the marker. */
  readonly residualPixels: number;
  readonly residualMetres: number;
  /** One standard deviation of the pose. It leaves out errors that all views share, such as a wrong focal length. */
  readonly spreadMetres: number;
  readonly spreadRadians: number;
}

interface Station {
  /** Takes the frame in which the camera is fixed to that in which the marker is. */
  readonly carrier: Pose;
  readonly slopes: readonly Pixel[];
  readonly focal: number;
  /** The marker in the optical frame by this picture alone, in marker widths. */
  readonly seen: Pose;
}

interface Guess {
  readonly camera: Pose;
  readonly marker: Pose;
  readonly width: number;
}

/** No dot is taken to be found more finely than this. */
const FINEST_PIXELS = 0.05;
const TILTS: readonly Vec3[] = [
  [0.5, 0, 0],
  [-0.5, 0, 0],
  [0, 0.5, 0],
  [0, -0.5, 0],
];
const HALF_TURNS: readonly Vec3[] = [
  [0, 0, 0],
  [Math.PI, 0, 0],
  [0, Math.PI, 0],
  [0, 0, Math.PI],
];

const zeros = (count: number): number[] => new Array(count).fill(0);
const vector = (values: readonly number[], at: number): Vec3 => [
  values[at] ?? 0,
  values[at + 1] ?? 0,
  values[at + 2] ?? 0,
];
const nudged = (pose: Pose, values: readonly number[], at: number): Pose =>
  compose(pose, { position: vector(values, at), rotation: fromAxisAngle(vector(values, at + 3)) });

function misses(marker: Pose, width: number, { slopes, focal }: Pick<Station, "slopes" | "focal">): number[] {
  // The fit calls this many thousand times, so the marker is turned once and not dot by dot.
  const [at, right, below] = [
    marker.position,
    rotate(marker.rotation, [width, 0, 0]),
    rotate(marker.rotation, [0, width, 0]),
  ];
  const found: number[] = [];
  for (let i = 0; i < slopes.length; i++) {
    const dot = MARKER_DOTS[i] as Pixel;
    const slope = slopes[i] as Pixel;
    const z = at[2] + dot[0] * right[2] + dot[1] * below[2];
    found.push(
      focal * ((at[0] + dot[0] * right[0] + dot[1] * below[0]) / z - slope[0]),
      focal * ((at[1] + dot[0] * right[1] + dot[1] * below[1]) / z - slope[1]),
    );
  }
  return found;
}

function stationOf(mount: Camera["mount"], { tool, intrinsics, dots }: MarkerSighting): Station {
  const picture = { slopes: dots.map((dot) => slopeOf(intrinsics, dot)), focal: intrinsics.fx };
  const [first, last] = [picture.slopes[0] as Pixel, picture.slopes.at(-1) as Pixel];
  const depth = pixelDistance(MARKER_DOTS[0] as Pixel, MARKER_DOTS.at(-1) as Pixel) / pixelDistance(first, last);
  const facing: Pose = {
    position: scale([(first[0] + last[0]) / 2, (first[1] + last[1]) / 2, 1], depth),
    rotation: fromAxisAngle([0, 0, Math.atan2(last[1] - first[1], last[0] - first[0]) - Math.PI / 4]),
  };
  // A flat marker that leans one way looks much like one that leans the other.
  const starts = TILTS.map((tilt) => [0, 0, 0, ...tilt]);
  const best = minimise((values) => misses(nudged(facing, values, 0), 1, picture), ...starts);
  return { ...picture, carrier: mount === "wrist" ? tool : invert(tool), seen: nudged(facing, best, 0) };
}

const markerFrom = ({ carrier }: Station, { camera, marker }: Guess): Pose =>
  compose(invert(compose(carrier, camera)), marker);
const missesOf = (stations: readonly Station[], guess: Guess): number[] =>
  ([] as number[]).concat(...stations.map((station) => misses(markerFrom(station, guess), guess.width, station)));

/** From the marker's centre alone, which one picture gives far better than its tilt. */
function firstGuess(stations: readonly Station[]): Guess {
  const cameraOf = (values: readonly number[]): Pose => ({
    position: vector(values, 3),
    rotation: fromAxisAngle(vector(values, 0)),
  });
  const widthOf = (values: readonly number[]): number => 0.1 * Math.exp(values[9] ?? 0);
  const markerOf = ({ carrier, seen }: Station, values: readonly number[]): Pose =>
    compose(compose(carrier, cameraOf(values)), { ...seen, position: scale(seen.position, widthOf(values)) });
  const best = minimise(
    (values) => stations.flatMap((station) => subtract(markerOf(station, values).position, vector(values, 6))),
    ...HALF_TURNS.map((turn) => [...turn, ...zeros(7)]),
  );
  return stations
    .map((station) => ({ camera: cameraOf(best), marker: markerOf(station, best), width: widthOf(best) }))
    .reduce((a, b) => (squares(missesOf(stations, b)) < squares(missesOf(stations, a)) ? b : a));
}

const varied = ({ camera, marker, width }: Guess, values: readonly number[]): Guess => ({
  camera: nudged(camera, values, 0),
  marker: nudged(marker, values, 6),
  width: width * Math.exp(values[12] ?? 0),
});

const refined = (stations: readonly Station[], guess: Guess): Guess =>
  varied(
    guess,
    minimise((values) => missesOf(stations, varied(guess, values)), zeros(13)),
  );

/**
 * Finds a camera's pose from a marker that is fixed to the hand (for a scene camera) or to the table (for a wrist
 * camera). It needs no first guess. It blocks for a moment, so call it once the cell is closed.
 */
export function fitCamera(mount: Camera["mount"], sightings: readonly MarkerSighting[]): Fit {
  const stations = sightings.map((sighting) => stationOf(mount, sighting));
  const fit = refined(stations, firstGuess(stations));
  const { position, rotation } = fit.camera;
  const dots = stations.length * MARKER_DOTS.length;
  const residualPixels = Math.sqrt(squares(missesOf(stations, fit)) / dots);
  const atMarker = stations.flatMap((station) =>
    missesOf([station], fit).map((miss) => (miss * markerFrom(station, fit).position[2]) / station.focal),
  );

  // Leaving out each view in turn shows errors of the arm, and the variances show motion that fixes too little.
  const without = stations.map((_, left) => refined(stations.toSpliced(left, 1), fit).camera);
  const variance = variances((values) => missesOf(stations, varied(fit, values)), zeros(13));
  const spread = (at: number, gap: (other: Pose) => number): number => {
    const [a, b, c] = vector(variance, at);
    return Math.max(
      Math.sqrt(squares(without.map(gap))),
      Math.sqrt(a + b + c) * Math.max(residualPixels, FINEST_PIXELS),
    );
  };
  const sign = { w: rotation.w < 0 ? -1 : 1, x: 0, y: 0, z: 0 };
  return {
    pose: { position, rotation: multiply(sign, rotation) },
    markerWidthMetres: fit.width,
    residualPixels,
    residualMetres: Math.sqrt(squares(atMarker) / dots),
    spreadMetres: spread(0, (other) => distance(other.position, position)),
    spreadRadians: spread(3, (other) => norm(turnBetween(other.rotation, rotation))),
  };
}
