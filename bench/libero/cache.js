// Spares work that would give the same answer again.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { deserialize, serialize } from "node:v8";
import { rgbOf } from "#pawl/models/vision/picture.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";

/** Ten searches in a row look at the same frame. */
export class SurveyingOnce extends WorkerPixels {
  #last;

  survey(...asked) {
    if (!isDeepStrictEqual(asked, this.#last?.asked)) this.#last = { asked, survey: super.survey(...asked) };
    return this.#last.survey;
  }
}

/** Keeps the models' answers on disk, for trying other settings. */
export function cachedVision({ embedder, textMatcher, ...rest }, folder) {
  mkdirSync(folder, { recursive: true });
  async function kept({ label }, image, texts, work) {
    const hash = createHash("sha256").update(JSON.stringify([label, image.width, texts]));
    const file = join(folder, hash.update(rgbOf(image).data).digest("hex"));
    if (existsSync(file)) return deserialize(readFileSync(file));
    const answer = await work();
    writeFileSync(`${file}.${process.pid}`, serialize(answer));
    renameSync(`${file}.${process.pid}`, file);
    return answer;
  }
  const embed = (image) => kept(embedder, image, [], () => embedder.embed(image));
  async function match(image, texts) {
    const scores = [];
    for (const text of texts)
      scores.push(...(await kept(textMatcher, image, [[text]], () => textMatcher.match(image, [text]))));
    return scores;
  }
  return {
    ...rest,
    embedder: embedder && { label: embedder.label, embed },
    textMatcher: textMatcher && { label: textMatcher.label, match },
  };
}
