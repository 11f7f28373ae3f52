// What a policy is shown, whatever the protocol.
import { messageOf } from "../core/errors.js";
import { FaultError } from "../core/faults.js";
import { type Frame, isPlain } from "../core/frames.js";
import type { Exchange } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Observation } from "../core/policy.js";
import { PROMPT_KEYS, type Preset, type PresetImage } from "./preset.js";
import { stateOf } from "./state.js";
import type { Message, Value } from "./wire/message.js";
import { NdArray } from "./wire/ndarray.js";

/** The message, and the same for the recording. */
export interface Request extends Pick<Extract<Exchange, { type: "policyRequest" }>, "prompt" | "state" | "pictures"> {
  readonly message: Message;
}

interface Field {
  readonly key: string;
  readonly under?: string | undefined;
  readonly value: Value;
}

async function pictureOf(key: string, wanted: PresetImage, frame: Frame | undefined, pixels: Pixels) {
  const { camera, under, layout, sizePixels: size, heightPixels: height = size, ...framing } = wanted;
  if (!frame) throw new FaultError("cameraStale", `the policy needs a frame from the camera "${camera}"`);
  const data = await pixels.policyImage(frame, { size, height, ...framing }).catch((error) => {
    // One damaged JPEG is no reason to latch a stop.
    throw isPlain(frame)
      ? error
      : new FaultError("cameraStale", `camera "${camera}" cannot be read: ${messageOf(error)}`);
  });
  const image = { width: size, height, encoding: "rgb8", stride: 3 * size, data } as const;
  const value =
    layout === "chw"
      ? NdArray.uint8(await pixels.policyImage(image, { size, height, planar: true }), [3, height, size])
      : NdArray.uint8(data, [height, size, 3]);
  return { key, under, value, camera, image };
}

/** Keeps the preset's order, by which some servers tell their cameras apart. */
function nest(fields: readonly Field[]): Message {
  const within = (name: string): Message =>
    Object.fromEntries(fields.filter(({ under }) => under === name).map(({ key, value }) => [key, value]));
  return Object.fromEntries(
    fields.map(({ key, under, value }) => (under === undefined ? [key, value] : [under, within(under)])),
  );
}

export async function requestOf(
  { prompt, body, frames }: Observation,
  preset: Preset,
  pixels: Pixels,
  maxOpeningMetres: number,
): Promise<Request> {
  const pictures = await Promise.all(
    Object.entries(preset.images).map(([key, wanted]) => pictureOf(key, wanted, frames.get(wanted.camera), pixels)),
  );
  const vectors = Object.entries(preset.state).map(([key, wanted]) => {
    const values = stateOf(body, wanted, preset, maxOpeningMetres);
    return { key, under: wanted.under, values, value: NdArray.float32(values) };
  });
  const { key = PROMPT_KEYS[preset.protocol], under } = preset.prompt;
  const extra = Object.entries(preset.extra ?? {}).map(([name, value]) => ({ key: name, value }));
  return {
    prompt,
    state: Object.fromEntries(vectors.map((vector) => [vector.key, vector.values])),
    pictures: pictures.map((picture) => ({ key: picture.key, camera: picture.camera, image: picture.image })),
    message: nest([...pictures, ...vectors, { key, under, value: prompt }, ...extra]),
  };
}
