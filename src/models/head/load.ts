// Only a worker imports it.
import { join } from "node:path";
import { Refusal } from "../../core/errors.js";
import { floats, openGraph } from "../onnx/graph.js";
import { damageIn } from "../onnx/manifest.js";
import type { Calls, EncoderFolders, Hardware } from "../vision/protocol.js";
import { GRAPH, readCard } from "./card.js";
import { openEncoders } from "./encoders.js";
import { namesOf } from "./names.js";

function stacked(rows: readonly Float32Array[]) {
  const length = rows[0]?.length ?? 0;
  const all = new Float32Array(rows.length * length);
  for (const [index, row] of rows.entries()) all.set(row, index * length);
  return floats(all, [rows.length, length]);
}

/** The encoders are in its process, so that no features pass through the reflex's thread. Throws a `Refusal`. */
export async function loadHead(folder: string, encoders: EncoderFolders, on: Hardware): Promise<Calls["head"]> {
  const { files, kinds } = readCard(folder);
  const [damage] = await damageIn(folder, files);
  if (damage) throw new Refusal("badModel", `${damage} Copy the head's folder again.`);
  const outputs = ["score", "sceneLikeness", "nameLikeness"] as const;
  const graph = await openGraph(join(folder, GRAPH), on, ["pictures", "names", "kind"], outputs);
  const encode = await openEncoders(encoders, on);
  return async (stills, effects, job) => {
    const { pictures, names } = await encode(stills, effects.flatMap(namesOf));
    if (job === "prepare") return undefined;
    const kind = floats(
      Float32Array.from(kinds, (each) => Number(each === effects[0]?.kind)),
      [kinds.length],
    );
    const found = await graph({ pictures: stacked(pictures), names: stacked(names), kind });
    return {
      score: found.score.data[0] as number,
      sceneLikeness: [...found.sceneLikeness.data],
      nameLikeness: found.nameLikeness.data[0] as number,
    };
  };
}
