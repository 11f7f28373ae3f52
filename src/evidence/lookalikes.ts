// Colours cannot tell a thing from its twin. Where each of them stood can.
import { distance, levelDistance, type Vec3 } from "../core/geometry.js";
import type { Blob } from "../core/pixels.js";
import { coverage, medianDepth } from "../perception/masks.js";
import { depthOf, distanceToRay, pixelsPerMetre, project, rayThrough, type View } from "../perception/view.js";
import { cannotTell, type Finding, found, type Look } from "./look.js";
import type { Meaning, Stand } from "./meaning.js";

/** Allows for an off-centre grasp and a camera's calibration. */
const SLACK_METRES = 0.015;

/** Part of it may be hidden, which moves its centre. A blob that has grown has something else in it. */
export function stillStands(view: View, blob: Blob, { position, widthMetres }: Stand): boolean {
  const width = Math.sqrt(blob.areaPixels) / pixelsPerMetre(view, position);
  return distanceToRay(rayThrough(view, blob.centroid), position) < 0.6 * widthMetres && width < 1.15 * widthMetres;
}

async function stateOf(look: Look, { position, widthMetres }: Stand): Promise<"taken" | "empty" | "hidden"> {
  let state: "empty" | "hidden" = "hidden";
  for (const { after: view } of look.strips.filter(({ camera }) => camera.mount === "scene")) {
    const centre = project(view, position);
    if (centre === undefined) continue;
    const disc = { centre, radius: 0.4 * widthMetres * pixelsPerMetre(view, position) };
    const blobs = await look.findAlike(look.thing, view);
    const there = (blob: Blob): boolean =>
      (medianDepth(view.frame, blob) ?? Number.POSITIVE_INFINITY) > depthOf(view, position) - widthMetres;
    if (blobs.some((blob) => coverage(view.frame, blob, disc) > 0.25 && there(blob))) return "taken";
    const { depth, width, height } = view.frame;
    const [x, y] = [Math.round(centre[0]), Math.round(centre[1])];
    const metres =
      depth && x >= 0 && x < width && y < height ? (depth.data[y * width + x] ?? 0) * depth.metresPerUnit : 0;
    if (metres > depthOf(view, position) - widthMetres / 2) state = "empty";
  }
  return state;
}

const statesOf = (look: Look, stands: readonly Stand[]) => Promise.all(stands.map((stand) => stateOf(look, stand)));

/** The stand of the thing that fingers which closed here took. */
function takenAt(point: Vec3 | undefined, look: Look, { stands, lookalikes }: Meaning): Stand | undefined {
  const { sizeMetres, heightMetres } = look.thing;
  if (point === undefined) return undefined;
  const reached = ({ position, widthMetres }: Stand): boolean =>
    levelDistance(position, point) < Math.min(sizeMetres, widthMetres) / 2 + SLACK_METRES &&
    Math.abs(position[2] - point[2]) < heightMetres / 2 + SLACK_METRES;
  return [...stands, ...lookalikes]
    .filter(reached)
    .sort((a, b) => distance(a.position, point) - distance(b.position, point))[0];
}

/**
 * A finding about something of the thing's colours, as one about the thing itself. Support stands if the fingers
 * closed where the thing stood, or else if it is seen to have left while none of its lookalikes has.
 */
export async function ofTheMeant(look: Look, finding: Finding): Promise<Finding> {
  const { meaning, name } = look.thing;
  if (meaning === undefined || meaning.alone || finding.stance === "cannotTell") return finding;
  const { stands, lookalikes } = meaning;
  const grasp = look.effect.kind === "held";
  const [own, others] = await Promise.all([statesOf(look, stands), statesOf(look, lookalikes)]);
  const left = own.includes("empty");
  if (finding.stance === "refutes") {
    const mistakable = look.earned && others.some((state) => state !== "taken") && !own.includes("taken");
    return mistakable ? cannotTell(look, `what is seen may be a lookalike of the ${name}`) : finding;
  }
  const taken = takenAt((grasp ? look.since.tool : look.graspedAt)?.position, look, meaning);
  if (taken && stands.includes(taken)) return finding;
  if (left && !taken && !others.includes("empty")) return finding;
  if (left || !(taken || own.every((state) => state === "taken")))
    return cannotTell(look, `what has moved may be a lookalike of the ${name}`);
  const why = taken ? `the fingers closed on a lookalike of the ${name}` : `the ${name} is still where it stood`;
  return grasp ? found("refutes", finding.observedAt, why) : cannotTell(look, why);
}
