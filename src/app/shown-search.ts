// One search, with the pictures that let a person see why it answered as it did.
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Clock } from "../core/clock.js";
import { cropped } from "../core/crop.js";
import { messageOf, Refusal } from "../core/errors.js";
import type { Image } from "../core/frames.js";
import type { Grounding, OrientedBox, Search } from "../core/grounding.js";
import type { Pixels } from "../core/pixels.js";
import type { PixelBox } from "../core/vision.js";
import { letterOf, MAX_MARKS, marked } from "../perception/choosing/marks.js";
import type { Sighting } from "../perception/finding/sighting.js";
import type { Session } from "./session.js";

interface Mark {
  readonly camera: string;
  /** A picture has 26. */
  readonly letter: string | undefined;
  readonly pixels: PixelBox;
  readonly box: OrientedBox | undefined;
}

export interface ShownSearch {
  readonly answer: Grounding["answer"];
  readonly code?: string | undefined;
  readonly why?: string | undefined;
  /** Those that fit, in the finder's order. */
  readonly things: readonly (Mark & { readonly name: string | undefined; readonly box: OrientedBox })[];
  /** All that the chooser could pick from, each with a file that holds its crop. */
  readonly proposals: readonly (Mark & { readonly picture: string })[];
  readonly pictures: readonly string[];
}

const letterAt = (index: number): string | undefined => (index >= 0 && index < MAX_MARKS ? letterOf(index) : undefined);

async function onDisk<T>(out: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new Refusal(
      "badOutFolder",
      `Cannot write under ${out}: ${messageOf(error)}. Name another folder with --out.`,
    );
  }
}

/** Saves each sighting's marked picture and crops in a new folder under `out`, and each of `unmarked` as it is. */
export async function showSearch(
  { pixels, clock }: { readonly pixels: Pixels; readonly clock: Pick<Clock, "job"> },
  grounding: Grounding,
  sightings: readonly Sighting[],
  out: string,
  unmarked: readonly (Image & { readonly camera: string })[] = [],
): Promise<ShownSearch> {
  const folder = await onDisk(out, () => mkdir(out, { recursive: true }).then(() => mkdtemp(join(out, "find-"))));
  const save = async (stem: string, image: Image): Promise<string> => {
    const [file, png] = [join(folder, `${encodeURIComponent(stem)}.png`), await pixels.png(image)];
    await onDisk(out, () => writeFile(file, png));
    return file;
  };
  const [things, proposals, pictures] = [[], [], []] as [
    ShownSearch["things"][0][],
    ShownSearch["proposals"][0][],
    string[],
  ];
  const found = grounding.answer === "found" ? [grounding.thing, ...grounding.others] : [];
  for (const sighting of sightings) {
    const { frame } = sighting.view;
    const { camera } = frame;
    const shown = sighting.candidates.slice(0, MAX_MARKS);
    const boxes = shown.map(({ box }) => box);
    pictures.push(await save(camera, await marked(frame, boxes, pixels, clock)));
    for (const [index, { box, solid }] of shown.entries()) {
      const letter = letterOf(index);
      const picture = await save(`${camera}-${letter}`, cropped(frame, box));
      proposals.push({ camera, letter, pixels: box, box: solid, picture });
    }
    for (const { name, box, blob } of found.filter((thing) => thing.frame === frame))
      things.push({ name, camera, letter: letterAt(await sighting.indexOf(blob)), pixels: blob.box, box });
  }
  for (const frame of unmarked) pictures.push(await save(frame.camera, frame));
  return { ...(grounding.answer === "found" ? { answer: "found" } : grounding), things, proposals, pictures };
}

/** Needs a session that has started. Moves nothing. */
export async function searchAndShow(
  { cameraFinder, cell, senses, pixels }: Session,
  query: Omit<Search, "notBefore">,
  out: string,
  signal: AbortSignal,
): Promise<ShownSearch> {
  const { clock } = cell;
  const sightings: Sighting[] = [];
  const grounding = await cameraFinder.find({ ...query, notBefore: clock.now() }, signal, (each) =>
    sightings.push(each),
  );
  signal.throwIfAborted();
  // What a camera sent shows best why it was of no use.
  const unused = senses.feeds.filter(({ camera }) => !sightings.some(({ view }) => view.frame.camera === camera.name));
  const newest = grounding.answer === "error" ? unused.flatMap(({ frames }) => frames.slice(-1)) : [];
  const decoded = await Promise.allSettled(newest.map((frame) => pixels.decode(frame)));
  const unmarked = decoded.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  return showSearch({ pixels, clock }, grounding, sightings, out, unmarked);
}
