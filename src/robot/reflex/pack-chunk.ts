import { type Chunk, MAX_CHUNK_ROWS } from "../../core/reflex.js";
import { MAX_JOINTS } from "../description/description.js";

const HEADER = 7 + MAX_JOINTS;
const ROW = 2 + MAX_JOINTS;
export const PACKED_CHUNK_LENGTH = HEADER + MAX_CHUNK_ROWS * ROW;

/** Why the chunk cannot be packed, if it cannot. Its values are the guard's to judge. */
export function shapeProblem({ rows, space, relativeTo }: Chunk, joints: number): string | undefined {
  if (rows.length < 1 || rows.length > MAX_CHUNK_ROWS) {
    return `a chunk has ${rows.length} rows, and must have 1 to ${MAX_CHUNK_ROWS}`;
  }
  const width = space === "joint" ? joints : relativeTo ? 6 : 7;
  const misfit = rows.find((row) => row.values.length !== width);
  if (misfit) return `a row has ${misfit.values.length} values where ${width} are needed`;
  if (space === "joint" && relativeTo && relativeTo.joints.length !== joints) {
    return `a chunk is relative to ${relativeTo.joints.length} joints, and the arm has ${joints}`;
  }
  return undefined;
}

/** Lays the chunk out as `readChunk` in native/addon/reflex_values.cpp reads it. */
export function packChunk(chunk: Chunk, packed: Float64Array): void {
  const { relativeTo, rows } = chunk;
  packed.fill(0, 0, HEADER + rows.length * ROW);
  packed[0] = chunk.epoch;
  packed[1] = chunk.observedAt;
  packed[2] = chunk.startAt;
  packed[3] = chunk.stepSeconds;
  packed[4] = chunk.space === "cartesian" ? 1 : 0;
  packed[5] = relativeTo ? 1 : 0;
  packed[6] = rows.length;
  if (relativeTo) {
    const { position, rotation } = relativeTo.tool;
    const origin =
      chunk.space === "joint" ? relativeTo.joints : [...position, rotation.w, rotation.x, rotation.y, rotation.z];
    packed.set(origin, 7);
  }
  let start = HEADER;
  for (const { values, openingMetres } of rows) {
    packed[start] = openingMetres === undefined ? 0 : 1;
    packed[start + 1] = openingMetres ?? 0;
    for (let index = 0; index < values.length; index++) packed[start + 2 + index] = values[index] as number;
    start += ROW;
  }
}
