import { messageOf, Refusal } from "../../core/errors.js";
import type { Appearance } from "../../core/pixels.js";
import { appearanceOf, isAmong, weightsOf } from "./histogram.js";
import { type Hsv, hsvAt, NEUTRAL_SATURATION } from "./hsv.js";

const MAX_PICTURE_PIXELS = 50_000_000;
const SAMPLES_PER_SIDE = 96;

interface Sample extends Hsv {
  /** 0 at the picture's centre and 1 at its edge. */
  readonly outward: number;
}

/**
 * The colours of the thing in the middle of a picture. Its surroundings may be transparent, cropped away, or of other
 * colours. Throws a `Refusal` if the file cannot be used. This is set-up work, and no clock job.
 */
export async function appearanceOfPicture(file: string): Promise<Appearance> {
  const samples = await samplesOf(file).catch((error: unknown) => {
    throw new Refusal(
      "badPicture",
      `Cannot read the picture ${file}: ${messageOf(error)}. Give a PNG, JPEG or WebP file.`,
    );
  });
  if (samples.length === 0) {
    throw new Refusal("badPicture", `The picture ${file} is wholly transparent. Give one that shows the thing.`);
  }
  return appearanceOf(withoutSurroundings(samples));
}

async function samplesOf(file: string): Promise<Sample[]> {
  const { default: sharp } = await import("sharp");
  const data = await sharp(file, { limitInputPixels: MAX_PICTURE_PIXELS })
    .resize(SAMPLES_PER_SIDE, SAMPLES_PER_SIDE, { fit: "fill", kernel: "nearest" })
    .toColourspace("srgb")
    .ensureAlpha()
    .raw()
    .toBuffer();
  const fromCentre = (place: number): number => Math.abs((2 * place) / (SAMPLES_PER_SIDE - 1) - 1);
  const samples: Sample[] = [];
  for (let i = 0; i < SAMPLES_PER_SIDE ** 2; i++) {
    if ((data[4 * i + 3] ?? 0) < 128) continue;
    const outward = Math.max(fromCentre(i % SAMPLES_PER_SIDE), fromCentre(Math.floor(i / SAMPLES_PER_SIDE)));
    samples.push({ ...hsvAt(data, 4 * i), outward });
  }
  return samples;
}

function withoutSurroundings(samples: readonly Sample[]): readonly Sample[] {
  const isCutOut = samples.length < SAMPLES_PER_SIDE ** 2;
  if (isCutOut) return samples;
  const rim = samples.filter(({ outward }) => outward > 0.92);
  const rimWeights = weightsOf(rim);
  // A histogram cannot tell white from black, so brightness has to.
  const rimValue = rim.reduce((total, { value }) => total + value, 0) / rim.length;
  const isLikeRim = (sample: Sample): boolean =>
    isAmong(rimWeights, sample) && (sample.saturation >= NEUTRAL_SATURATION || Math.abs(sample.value - rimValue) < 0.3);
  const middle = samples.filter(({ outward }) => outward < 0.3);
  const isCropped = middle.filter(isLikeRim).length > 0.4 * middle.length;
  return samples.filter((sample) => sample.outward < 0.8 && (isCropped || !isLikeRim(sample)));
}
