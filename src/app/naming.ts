import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { cropped } from "../core/crop.js";
import { messageOf, Refusal } from "../core/errors.js";
import type { Camera, Frame, Region } from "../core/frames.js";
import type { Vec3 } from "../core/geometry.js";
import { byName } from "../core/names.js";
import type { NamedThing } from "../core/news.js";
import type { Drawing } from "../core/operator.js";
import type { Blob, Pixels } from "../core/pixels.js";
import { DEFAULT_SIZE_METRES } from "../evidence/catalogue.js";
import { inPixels } from "../perception/masks.js";
import { measureObject, measurePlace } from "../perception/measure.js";
import { appearanceOfPicture } from "../perception/pixels/index.js";
import { type Shot, type View, viewFrom } from "../perception/view.js";
import { planTask } from "../task/plan.js";
import type { Session } from "./session.js";

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} '-]{0,59}$/u;
const MAX_THINGS = 256;
const MIN_SIDE_PIXELS = 4;
/** As the cell file's `objects` allows. */
const SIZE_METRES = { min: 0.002, max: 0.5 };
/** For a camera with no calibration, whose witnesses read no size. */
const UNMEASURED = { sizeMetres: DEFAULT_SIZE_METRES, heightMetres: undefined };

const refusal = (message: string): Refusal => new Refusal("badDrawing", message);
const rounded = (metres: number): number => Math.round(metres * 1000) / 1000;
const millimetres = (metres: number): number => Math.round(metres * 1000);

function sayable(name: string): boolean {
  try {
    return NAME.test(name) && planTask(`put the thing in the ${name}`, { names: [name] })[1]?.effect.target === name;
  } catch {
    return false;
  }
}

/** The name under which the thing is kept: that of an earlier drawing, if this one replaces it. */
function checkName({ config, things }: Session, typed: string): string {
  const name = typed
    .trim()
    .replace(/\s+/g, " ")
    .replace(/^(the|an?) /i, "");
  if (!sayable(name))
    throw refusal('A task could not say that name. Use up to 60 letters, digits and spaces, without "in" or "on".');
  if (byName(config.objects, name) ?? byName(config.places, name)) {
    throw refusal(`The cell file has "${name}" already. Change it there, or choose another name.`);
  }
  const names = [...Object.keys(things.objects), ...Object.keys(things.places)];
  const earlier = byName(Object.fromEntries(names.map((known) => [known, known])), name);
  if (earlier === undefined && names.length >= MAX_THINGS)
    throw refusal(`The cell has its limit of ${MAX_THINGS} names. Draw one of them again.`);
  return earlier ?? name;
}

function newest({ senses, cell }: Session, camera: string): { camera: Camera; shot: Shot } {
  const feed = senses.feed(camera);
  if (feed === undefined)
    throw refusal(`There is no such camera. Name one of ${cell.cameras.map(({ name }) => name).join(", ")}.`);
  const outage = feed.outage(cell.clock.now());
  if (outage !== undefined) throw refusal(`Nothing can be named while ${outage}. Check its driver.`);
  const frame = feed.frames.at(-1);
  const shot = frame && senses.shot(frame);
  if (shot === undefined) throw refusal(`Camera "${camera}" has only just started. Try again in a moment.`);
  return { camera: feed.camera, shot };
}

async function objectIn(
  frame: Frame,
  view: View | undefined,
  box: Blob["box"],
  name: string,
  folder: string,
  table: number,
  pixels: Pixels,
): Promise<NamedThing> {
  const picture = resolve(folder, "picture.png");
  await writeFile(picture, await pixels.png(cropped(frame, box)));
  const appearance = await appearanceOfPicture(picture);
  const area = (box.right - box.left + 1) * (box.bottom - box.top + 1);
  const blob = (await pixels.segment(frame, appearance)).find(
    ({ centroid: [x, y], areaPixels }) =>
      x >= box.left &&
      x <= box.right &&
      y >= box.top &&
      y <= box.bottom &&
      areaPixels > 0.1 * area &&
      areaPixels < 1.5 * area,
  );
  const size = blob && (view ? measureObject(view, blob, table) : UNMEASURED);
  if (size === undefined || !(size.sizeMetres >= SIZE_METRES.min && size.sizeMetres <= SIZE_METRES.max)) {
    throw refusal("Nothing in that box stands out by its colour. Draw it closely round the thing.");
  }
  const heightMetres = size.heightMetres && rounded(Math.max(size.heightMetres, SIZE_METRES.min));
  return { kind: "object", name, sizeMetres: rounded(size.sizeMetres), heightMetres, picture, appearance };
}

function placeIn(view: View, box: Blob["box"], name: string, table: number): NamedThing {
  const region = measurePlace(view, box, table);
  const round = ([x, y, z]: Vec3): Vec3 => [rounded(x), rounded(y), rounded(z)];
  const fits = region?.minMetres.every(
    (low, axis) => low > -10 && low + 0.002 < (region.maxMetres[axis] ?? 10) && (region.maxMetres[axis] ?? 10) < 10,
  );
  if (!region || !fits) throw refusal("That box does not lie on the table. Draw it round the place's floor.");
  return { kind: "place", name, box: { minMetres: round(region.minMetres), maxMetres: round(region.maxMetres) } };
}

function drawnPlace(camera: Camera, { left, top, right, bottom }: Region, name: string): NamedThing {
  const region = { left: rounded(left), top: rounded(top), right: rounded(right), bottom: rounded(bottom) };
  if (camera.mount === "scene") return { kind: "place", name, drawn: { camera: camera.name, region } };
  const box = stringify(region, { collectionStyle: "flow" }).trim();
  throw refusal(
    `Camera "${camera.name}" moves and has no calibration, so draw places on a scene camera. If that box is the gap ` +
      `between the fingers, set cameras.${camera.name}.betweenFingers to ${box}.`,
  );
}

function tell(thing: NamedThing, measured: boolean): { words: string; lines: object } {
  const { name } = thing;
  if (thing.kind === "object") {
    const { picture, sizeMetres, heightMetres } = thing;
    return {
      words: `an object ${measured ? "" : "taken to be "}${millimetres(sizeMetres)} mm across`,
      lines: { objects: { [name]: { picture, sizeMetres, heightMetres } } },
    };
  }
  if ("drawn" in thing)
    return { words: `a region of camera "${thing.drawn.camera}"`, lines: { places: { [name]: thing.drawn } } };
  const { minMetres: low, maxMetres: high } = thing.box;
  return {
    words: `a place of ${millimetres(high[0] - low[0])} by ${millimetres(high[1] - low[1])} mm`,
    lines: { places: { [name]: thing.box } },
  };
}

/** See `Session.name`. */
export async function nameThing(session: Session, pixels: Pixels, drawing: Drawing, out: string): Promise<string> {
  const name = checkName(session, drawing.name);
  const { camera, shot } = newest(session, drawing.camera);
  const frame = await pixels.decode(shot.frame).catch((error) => {
    throw refusal(`Camera "${camera.name}" cannot be read: ${messageOf(error)} Try again.`);
  });
  const view = viewFrom(camera, { ...shot, frame });
  const box = inPixels(frame, drawing.box);
  const inFrame = Object.values(drawing.box).every((share) => share >= 0 && share <= 1);
  if (!(inFrame && Math.min(box.right - box.left, box.bottom - box.top) >= MIN_SIDE_PIXELS)) {
    throw refusal(`Draw a box within the picture, and at least ${MIN_SIDE_PIXELS} pixels each way.`);
  }
  const table = session.config.workspace.tableHeightMetres;
  let folder: string | undefined;
  try {
    await mkdir(join(out, "names"), { recursive: true });
    folder = await mkdtemp(join(out, "names", `${name.replace(/[ ']/g, "-")}-`));
    // A box in metres is of no use to cameras that cannot locate a thing.
    const flat = camera.mount === "scene" && session.witnesses.lost().some(({ witness }) => witness === "geometry");
    const place = (): NamedThing =>
      view && !flat ? placeIn(view, box, name, table) : drawnPlace(camera, drawing.box, name);
    const thing = drawing.kind === "place" ? place() : await objectIn(frame, view, box, name, folder, table, pixels);
    const { words, lines } = tell(thing, view !== undefined);
    const file = join(folder, "cell.yaml");
    await writeFile(file, stringify(lines));
    session.things.add(thing);
    session.tell({ type: "named", at: session.cell.clock.now(), thing });
    return `"${name}" is now ${words}, until Pawl exits. To keep it, copy ${file} into the cell file.`;
  } catch (error) {
    if (folder) await rm(folder, { recursive: true, force: true });
    if (error instanceof Refusal) throw error;
    throw new Refusal("badOutFolder", `Cannot save "${name}" under ${out}: ${messageOf(error)}. Check the disk.`);
  }
}
