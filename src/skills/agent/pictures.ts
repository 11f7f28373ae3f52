import type { AgentCamera, AgentPicture } from "../../core/agent.js";
import type { Camera, Frame, Image } from "../../core/frames.js";
import type { Pixels } from "../../core/pixels.js";
import { stretched } from "../../perception/stretch.js";

type Size = Pick<Image, "width" | "height">;

function fitted({ width, height }: Size, sidePixels: number): Size {
  const share = sidePixels / Math.max(width, height);
  return { width: Math.max(1, Math.round(share * width)), height: Math.max(1, Math.round(share * height)) };
}

/** Packed RGB with this longer side. */
export const resized = (image: Image, sidePixels: number, pixels: Pixels): Promise<Image> =>
  stretched(image, fitted(image, sidePixels), pixels);

export async function pictureOf(
  camera: string,
  image: Image,
  sidePixels: number,
  pixels: Pixels,
): Promise<AgentPicture> {
  const sent = await resized(image, sidePixels, pixels);
  return { camera, width: sent.width, height: sent.height, jpeg: await pixels.jpeg(sent, sidePixels) };
}

/** The camera behind `pictureOf` this frame. */
export function asSent({ name, mount, pose }: Camera, frame: Frame, sidePixels: number): AgentCamera {
  const size = fitted(frame, sidePixels);
  const [across, down] = [size.width / frame.width, size.height / frame.height];
  const lens = frame.intrinsics;
  const intrinsics = lens && {
    fx: across * lens.fx,
    fy: down * lens.fy,
    cx: across * (lens.cx + 0.5) - 0.5,
    cy: down * (lens.cy + 0.5) - 0.5,
  };
  return { name, mount, ...size, intrinsics, pose: pose ?? frame.pose };
}
