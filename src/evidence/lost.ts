import type { WitnessName } from "../core/claims.js";
import type { LostWitness } from "../core/evidence.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import { sightOf } from "./glance.js";

function lackOf({ camera, frames }: CameraFeed): string {
  const frame = frames.at(-1);
  if (frame === undefined) return `Camera "${camera.name}" has sent no frame.`;
  const lacks = [
    ...(frame.intrinsics ? [] : [`no intrinsics (cameras.${camera.name}.infoTopic)`]),
    ...((camera.pose ?? frame.pose) ? [] : ["no pose (pawl calibrate camera, or tfFrame)"]),
  ];
  return `Camera "${camera.name}" has ${lacks.join(" and ")}.`;
}

/** The witnesses that these cameras cannot serve, by what each has sent so far. */
export function lostWitnesses(feeds: readonly CameraFeed[]): LostWitness[] {
  const mounted = (mount: string) => feeds.filter(({ camera }) => camera.mount === mount);
  const lacks = (some: readonly CameraFeed[]) => some.filter(({ calibrated }) => !calibrated).map(lackOf);
  const [scene, wrist] = [mounted("scene"), mounted("wrist")];
  const calibrated = feeds.map(sightOf).filter((sight) => sight.calibrated);
  const inScene = scene.some((feed) => feed.calibrated);
  const inWrist = wrist.map(sightOf).some((sight) => sight.calibrated || (sight.bare && sight.camera.betweenFingers));
  const sceneWhy = scene.length === 0 ? ["The cell has no scene camera."] : lacks(scene);
  const undrawn = wrist.filter(({ camera }) => camera.betweenFingers === undefined);
  const wristWhy = [
    ...(wrist.length === 0 ? ["The cell has no wrist camera."] : lacks(wrist)),
    ...undrawn.map(({ camera }) => `Setting cameras.${camera.name}.betweenFingers is enough.`),
  ];

  const lost: LostWitness[] = [];
  const lose = (witness: WitnessName, ...why: string[]) => lost.push({ witness, why: why.join(" ") });
  if (!inScene) lose("sceneTracks", ...sceneWhy);
  if (!inWrist) lose("wristTracks", ...wristWhy);
  if (!inScene && !inWrist) lose("identity", ...sceneWhy, ...wristWhy);
  if (calibrated.length < 2 && !calibrated.some(({ hasDepth }) => hasDepth)) {
    lose(
      "geometry",
      "Nothing is located in metres, so only a place that is drawn on a scene camera's picture can be judged.",
      ...(calibrated.length > 0 ? [`Camera "${calibrated[0]?.camera.name}" has no depth.`] : []),
      ...lacks(feeds),
    );
  }
  return lost;
}
