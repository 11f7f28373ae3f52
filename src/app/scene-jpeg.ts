import sharp from "sharp";

/** Enough to tell things apart, and few tokens. */
const SIDE_PIXELS = 640;
const MAX_PIXELS = 50e6;

/** A picture file or its bytes, as the planner's model gets it. */
export const sceneJpeg = (picture: string | Uint8Array): Promise<Uint8Array> =>
  sharp(picture, { autoOrient: true, limitInputPixels: MAX_PIXELS })
    .resize(SIDE_PIXELS, SIDE_PIXELS, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" })
    .jpeg({ quality: 85 })
    .toBuffer();
