import type { Blob } from "../../core/pixels.js";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The groups of pixels that are not zero and touch along their sides, each as a list of indices. */
export function regionsOf(map: Uint8Array, { width }: Size): Int32Array[] {
  const seen = new Uint8Array(map.length);
  const queue = new Int32Array(map.length);
  const regions: Int32Array[] = [];
  let end = 0;
  const visit = (at: number): void => {
    if (!map[at] || seen[at]) return;
    seen[at] = 1;
    queue[end++] = at;
  };
  for (let seed = 0; seed < map.length; seed++) {
    if (!map[seed] || seen[seed]) continue;
    const start = end;
    visit(seed);
    for (let next = start; next < end; next++) {
      const at = queue[next] ?? 0;
      const x = at % width;
      if (x > 0) visit(at - 1);
      if (x < width - 1) visit(at + 1);
      if (at >= width) visit(at - width);
      if (at + width < map.length) visit(at + width);
    }
    regions.push(queue.subarray(start, end));
  }
  return regions;
}

export function boxOf(region: Int32Array, { width, height }: Size): Blob["box"] {
  const box = { left: width, top: height, right: 0, bottom: 0 };
  for (const at of region) {
    const x = at % width;
    const y = (at - x) / width;
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}
