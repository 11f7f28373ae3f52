import { norm } from "../../../core/geometry.js";
import { byName } from "../../../core/names.js";
import { suggest } from "../../../core/suggest.js";
import { boolean, number, optional, path, paths, table, text, texts, type Values, vector } from "../fields.js";
import type { Problem } from "../read-section.js";
import { region } from "./cameras.js";
import type { evidence } from "./supervision.js";

export const objects = table("Things that move, by the name that tasks use.", {
  aliases: optional(texts({ doc: "Other names that a task may call it by." })),
  colour: optional(
    text({ doc: 'A colour word or "#rrggbb". Without it or a picture, a colour word in the name serves.' }),
  ),
  picture: optional(path({ doc: "A PNG or JPEG cropped to the thing, in place of a colour." })),
  otherPictures: optional(paths({ doc: "Its [other sides](choosing.md#reference-pictures), for DINOv2.", most: 7 })),
  sizeMetres: number({ doc: "Its longest side.", min: 0.002, max: 0.5 }),
  heightMetres: optional(
    number({ doc: "Its height as it rests, if that is not its longest side.", min: 0.0005, max: 0.5 }),
  ),
  thin: boolean({ doc: "Too thin for the fingers to feel, like cloth or paper.", default: false }),
  massKg: optional(number({ doc: "Its mass. The weight witness speaks only for heavy things.", min: 0, max: 50 })),
});

export const places = table("Places, such as a bin or a drawer, by the name that tasks use.", {
  minMetres: optional(
    vector({ doc: "The low corner of the space that a thing's centre must be in.", min: -10, max: 10 }),
  ),
  maxMetres: optional(vector({ doc: "Its high corner.", min: -10, max: 10 })),
  camera: optional(text({ doc: "In place of the corners: the scene camera on whose picture the place is drawn." })),
  region: optional(region("Where in that picture a thing's centre must be. It overrules any corners.")),
  handle: optional(
    text({ doc: "For a drawer: the object that is its handle. The corners are its inside when closed." }),
  ),
  handleMetres: optional(vector({ doc: "The handle's centre when the drawer is closed.", min: -10, max: 10 })),
  travelMetres: optional(vector({ doc: "How the handle moves from closed to fully open.", min: -1, max: 1 })),
});

/** A place has whole corners, a whole drawing, or both. */
export function placeProblems(where: string, place: Values<typeof places.entry>): Problem[] {
  const { minMetres, maxMetres, camera, region } = place;
  const drawn = (camera ?? region) !== undefined;
  const boxed = !drawn || (minMetres ?? maxMetres) !== undefined;
  const message = "is missing. State minMetres and maxMetres, or camera and region.";
  return Object.entries({ ...(boxed && { minMetres, maxMetres }), ...(drawn && { camera, region }) })
    .filter(([, value]) => value === undefined)
    .map(([key]) => ({ where: `${where}.${key}`, message }));
}

/** A drawer has all three of its keys, a handle that is an object, and travel enough to tell open from closed. */
export function drawerProblems(
  where: string,
  { handle, handleMetres, travelMetres, region }: Values<typeof places.entry>,
  known: Values<typeof objects>,
  { openShare, closedMetres, marginMetres }: Values<typeof evidence>,
): Problem[] {
  if ((handle ?? handleMetres ?? travelMetres) === undefined) return [];
  const problems = Object.entries({ handle, handleMetres, travelMetres })
    .filter(([, value]) => value === undefined)
    .map(([key]) => [key, "is missing. A drawer states handle, handleMetres and travelMetres."]);
  if (region) problems.push(["region", "cannot move with a drawer. State its inside by minMetres and maxMetres."]);
  if (handle !== undefined && byName(known, handle) === undefined) {
    problems.push([
      "handle",
      `names no object. Add the handle under objects. ${suggest(handle, Object.keys(known))}`.trim(),
    ]);
  }
  const least = (closedMetres + 2 * marginMetres) / openShare;
  if (travelMetres && norm(travelMetres) < least) {
    const need = `${Math.ceil(1000 * least) / 1000} m`;
    problems.push([
      "travelMetres",
      `is too short to tell open from closed, which takes ${need}. Measure it again, or lower evidence.closedMetres.`,
    ]);
  }
  return problems.map(([key, message = ""]) => ({ where: `${where}.${key}`, message }));
}
