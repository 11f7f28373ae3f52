import { loadConfig } from "#pawl/app/config/load.js";
import { openVision } from "#pawl/app/open-vision.js";

// The test runner's loaders would slow every worker's start, and a user has none.
delete process.env.NODE_OPTIONS;

export const configWith = (settings) =>
  loadConfig(
    undefined,
    Object.entries(settings).map(([key, value]) => [`vision.${key}`, value]),
  );

export async function visionWith(t, settings) {
  const vision = await openVision(configWith(settings), { now: () => 0, job: (_, work) => work });
  t.teardown(() => vision.close());
  return vision;
}

export const plain = (width, height, rgb, encoding = "rgb8") => ({
  width,
  height,
  encoding,
  stride: 3 * width,
  data: Uint8Array.from({ length: 3 * width * height }, (_, index) => rgb[index % 3]),
});
