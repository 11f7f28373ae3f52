import sharp, { type Sharp } from "sharp";
import * as v from "valibot";
import { copyOf, MAX_SIDE_PIXELS } from "../../perception/pixels/checks.js";
import { native } from "../../perception/pixels/native.js";
import { type Item, type Picture, Recording } from "../recording.js";
import { clip, MAX_CAMERAS, PAIRS } from "./shapes.js";
import type { Source } from "./source.js";

export interface Photo {
  /** Of the frame, which is what tracks are measured in. */
  readonly width: number;
  readonly height: number;
  /** A JPEG in base64. Always encoded here, so no byte of the recording reaches the page as a picture. */
  readonly jpeg: string;
}

export type Tracks = v.InferOutput<typeof PAIRS>[number]["tracks"];

export interface Shot {
  readonly camera: string;
  readonly role: "before" | "after" | "preview" | "policyPicture";
  readonly at: number;
  /** Or why there is none. */
  readonly photo: Photo | string;
  readonly tracks: Tracks;
}

/** By the serial of the moment or the call. */
export type Album = ReadonlyMap<number, readonly Shot[]>;

const SIDE_PIXELS = 512;
const MAX_PHOTO_BYTES = 12e6;
const MAX_TRACKS = 200;
/** An older preview does not show the moment. */
const FRESH_SECONDS = 3;
/** The decoder knows more formats, such as SVG, which a recording has no business holding. */
const JPEG_OR_PNG = /^(ffd8ff|89504e47)/;

const isRequest = ({ type }: Item): boolean => type === "policyRequest" || type === "agentRequest";

function decoded({ data }: Picture): Sharp {
  if (!JPEG_OR_PNG.test(Buffer.from(data.subarray(0, 4)).toString("hex"))) throw new TypeError("no JPEG or PNG");
  return sharp(data, { limitInputPixels: MAX_SIDE_PIXELS ** 2 });
}

/** Develops the pictures of a recording's items as they pass, within a budget of bytes. */
class Darkroom {
  readonly #previews = new Map<string, Picture>();
  #sent: Picture[] = [];
  #bytes = 0;

  constructor(private readonly recording: Recording) {}

  pass(item: Item): void {
    if (isRequest(item)) this.#sent = [];
    if (item.type !== "preview" && item.type !== "policyPicture") return;
    // An entry can give itself a picture's type.
    if (!(item.data instanceof Uint8Array)) return;
    if (item.type === "policyPicture") this.#sent = [...this.#sent, item].slice(-MAX_CAMERAS);
    else if (this.#previews.size < MAX_CAMERAS || this.#previews.has(item.camera))
      this.#previews.set(item.camera, item);
  }

  /** A call's own pictures, a verdict's frames, or else what the cameras showed then. */
  async shotsOf(item: Item): Promise<Shot[]> {
    const parsed = v.safeParse(PAIRS, item.type === "verdict" ? item.pictures : [], { abortEarly: true });
    const shots: Shot[] = [];
    for (const { camera, beforeAt, afterAt, tracks } of parsed.success ? parsed.output.slice(0, MAX_CAMERAS) : []) {
      const some = tracks.filter((_, i) => i % Math.ceil(tracks.length / MAX_TRACKS) === 0);
      shots.push(
        await this.#frame("before", camera, beforeAt, some),
        await this.#frame("after", camera, afterAt, some),
      );
    }
    if (shots.length > 0) return shots;
    for (const picture of isRequest(item) ? this.#sent : this.#previews.values()) {
      if (typeof item.at !== "number" || Math.abs(item.at - picture.at) > FRESH_SECONDS) continue;
      shots.push(this.#shot(picture.type, picture.camera, picture.at, await this.#develop(() => decoded(picture))));
    }
    return shots;
  }

  async #frame(role: Shot["role"], camera: string, at: number, tracks: Tracks): Promise<Shot> {
    const image = this.recording.shelf.find(camera, at)?.image;
    if (image === undefined) return this.#shot(role, camera, at, "This frame was dropped from the recording.");
    const raw = { width: image.width, height: image.height, channels: 3 } as const;
    return this.#shot(role, camera, at, await this.#develop(() => sharp(native.rgb(copyOf(image)), { raw })), tracks);
  }

  #shot(role: Shot["role"], camera: string, at: number, photo: Shot["photo"], tracks: Tracks = []): Shot {
    return { role, camera: clip(camera, 200), at: at - this.recording.header.origin, photo, tracks };
  }

  async #develop(load: () => Sharp): Promise<Shot["photo"]> {
    if (this.#bytes > MAX_PHOTO_BYTES) return "Left out, to keep the page small.";
    try {
      const picture = load();
      const { width, height } = await picture.metadata();
      const bytes = await picture
        .resize(SIDE_PIXELS, SIDE_PIXELS, { fit: "inside", withoutEnlargement: true })
        .jpeg({ quality: 82, chromaSubsampling: "4:4:4" })
        .toBuffer();
      this.#bytes += bytes.length;
      return { width, height, jpeg: bytes.toString("base64") };
    } catch {
      return "This picture is damaged.";
    }
  }
}

/** Reads the recording a second time, as far as the last of these. Only the whole story tells which pictures matter. */
export async function albumOf({ file }: Source, wanted: readonly { readonly serial: number }[]): Promise<Album> {
  const serials = new Set(wanted.map(({ serial }) => serial));
  const album = new Map<number, Shot[]>();
  if (serials.size === 0) return album;
  const recording = await Recording.open(file);
  const darkroom = new Darkroom(recording);
  let serial = -1;
  for await (const item of recording.items()) {
    if (serials.has(++serial)) album.set(serial, await darkroom.shotsOf(item));
    if (album.size === serials.size) break;
    darkroom.pass(item);
  }
  return album;
}
