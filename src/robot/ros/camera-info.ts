import type { Distortion, Image, Intrinsics } from "../../core/frames.js";
import { BadImage, quoted } from "./images.js";
import type { CameraInfoMessage } from "./node.js";

declare module "./node.js" {
  interface CameraInfoMessage {
    readonly distortion_model?: string;
    readonly d?: ArrayLike<number>;
    readonly roi?: Readonly<Record<"x_offset" | "y_offset" | "width" | "height", number>>;
  }
}

/** How many coefficients each may have. Drivers give `plumb_bob` eight too, and OpenCV then reads them all. */
const MODELS: Readonly<Record<Distortion["model"], number>> = { plumb_bob: 8, rational_polynomial: 8, equidistant: 4 };

/** Far beyond any lens. Past them, fitting to the image could give zero or infinity. */
const [MIN_FOCAL_PIXELS, MAX_PIXELS] = [1e-6, 1e9];

export class UnknownLens extends BadImage {}

function distortionOf({ distortion_model: name = "", d = [] }: CameraInfoMessage): Distortion | undefined {
  const all = Array.from(d);
  const coefficients = all.slice(0, all.findLastIndex((value) => value !== 0) + 1);
  // A fisheye with no coefficients is still no pinhole.
  if (coefficients.length === 0 && name !== "equidistant") return undefined;
  const model = name as Distortion["model"];
  if (!(Object.hasOwn(MODELS, model) && coefficients.length <= MODELS[model] && coefficients.every(Number.isFinite))) {
    throw new UnknownLens(
      `has a lens that Pawl cannot read: ${quoted(name)} with ${all.length} coefficients. ` +
        `Calibrate it as one of ${Object.keys(MODELS).join(", ")}, or use a rectified image.`,
    );
  }
  return { model, coefficients };
}

const fits = ({ width, height }: Pick<Image, "width" | "height">, image: Image): boolean =>
  Math.abs((height * image.width) / width - image.height) < 1;

/**
 * Those of the rectified picture, or of the raw one with its distortion; fitted to a binned or cropped image.
 * Undefined for an uncalibrated camera.
 */
export function intrinsicsOf(info: CameraInfoMessage, image: Image, rectified: boolean): Intrinsics | undefined {
  const { k, p, roi } = info;
  const projected = p[0] && (rectified || !k[0]);
  const [fx = 0, fy = 0, cx = 0, cy = 0] = projected ? [p[0], p[5], p[2], p[6]] : [k[0], k[4], k[2], k[5]];
  if (!(Math.min(fx, fy) >= MIN_FOCAL_PIXELS && Math.hypot(fx, fy, cx, cy) <= MAX_PIXELS)) return undefined;
  // Some drivers state a window of the sensor that their width and height already allow for.
  const cropped = roi !== undefined && image.width <= roi.width && roi.width <= info.width && fits(roi, image);
  const window =
    cropped && (image.width < info.width || image.height < info.height) ? roi : { ...info, x_offset: 0, y_offset: 0 };
  const { width, height, x_offset, y_offset } = window;
  if (!fits(window, image))
    throw new BadImage(`describes a ${width}×${height} image, not ${image.width}×${image.height}.`);
  const scale = image.width / width;
  const distortion = rectified ? undefined : distortionOf(info);
  return {
    fx: fx * scale,
    fy: fy * scale,
    cx: (cx - x_offset + 0.5) * scale - 0.5,
    cy: (cy - y_offset + 0.5) * scale - 0.5,
    ...(distortion && { distortion }),
  };
}
