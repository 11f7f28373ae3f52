export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The groups of pixels with this value that touch along their sides, each as a list of indices. */
export function regionsOf(map: Uint8Array, wanted: number, { width }: Size): Int32Array[] {
  const seen = new Uint8Array(map.length);
  const queue = new Int32Array(map.length);
  const regions: Int32Array[] = [];
  let end = 0;
  const visit = (at: number): void => {
    if (map[at] !== wanted || seen[at]) return;
    seen[at] = 1;
    queue[end++] = at;
  };
  for (let seed = 0; seed < map.length; seed++) {
    if (map[seed] !== wanted || seen[seed]) continue;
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
