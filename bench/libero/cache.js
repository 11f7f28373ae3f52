// Keeps the models' answers on disk, so that trying other settings costs seconds.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { rgbOf } from "#pawl/models/vision/picture.js";

export function cachedVision({ embedder, textMatcher, ...rest }, folder) {
  mkdirSync(folder, { recursive: true });
  const cached = (model, method) =>
    model && {
      label: model.label,
      async [method](image, ...others) {
        const hash = createHash("sha256").update(JSON.stringify([model.label, image.width, others]));
        const file = join(folder, hash.update(rgbOf(image).data).digest("hex"));
        if (existsSync(file)) return deserialize(readFileSync(file));
        const answer = await model[method](image, ...others);
        writeFileSync(`${file}.${process.pid}`, serialize(answer));
        renameSync(`${file}.${process.pid}`, file);
        return answer;
      },
    };
  return { ...rest, embedder: cached(embedder, "embed"), textMatcher: cached(textMatcher, "match") };
}
