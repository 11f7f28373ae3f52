// Looks as conversations, for tuning a VLM verifier.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ChatRequest } from "../../core/chat.js";
import { Refusal } from "../../core/errors.js";
import { Random } from "../../core/random.js";
import { type Opinion, requestFor } from "../../evidence/verifier/prompt.js";
import { messagesOf } from "../../models/chat/request.js";
import { writeWhole } from "../files.js";
import type { Format } from "../format.js";
import { type LookSettings, looksFormat, windowShape } from "./format.js";
import { effectOf, type StoredLook } from "./look.js";
import { LookSet } from "./set.js";

const HELD_OUT_SHARE = 0.15;

/** What the verifier would have been asked at that moment. */
export function requestOf(folder: string, look: StoredLook, mayCrop: boolean): ChatRequest<Opinion> {
  const window = look.window.map(({ file, ...rest }) => ({ ...rest, jpeg: readFileSync(join(folder, file)) }));
  return requestFor({ text: look.text, effect: effectOf(look) }, window, { mayCrop });
}

function* conversations(set: LookSet, looks: readonly StoredLook[], mayCrop: boolean): Generator<string> {
  for (const look of looks) {
    // No one has described the pictures, so the reply describes nothing.
    const reply = {
      seen: "",
      answer: set.labelOf(look)?.isSo ? "complete" : "continue",
      ...(mayCrop && { crop: null }),
    };
    const asked = messagesOf(requestOf(set.folder, look, mayCrop));
    yield JSON.stringify({ messages: [...asked, { role: "assistant", content: JSON.stringify(reply) }] });
  }
}

export function chatFormat(settings: LookSettings): Format {
  const looks = looksFormat(settings);
  return {
    ...looks,
    async assemble(out, folders) {
      const { counts } = await looks.assemble(out, folders);
      const set = new LookSet(out);
      const shape = windowShape(settings);
      const other = set.looks.find((look) => look.windowShape !== shape);
      if (other) {
        const found = `${other.episode} was collected with windows of ${other.windowShape}, and this cell's verifier gets ${shape}.`;
        throw new Refusal("badUsage", `${found} Give the same config, or collect the recordings into another --out.`);
      }
      const usable = set.looks.filter((look) => look.window.length > 0 && set.labelOf(look));
      // By the group's name alone, so that a growing collection never moves an episode across.
      const isHeldOut = ({ group }: StoredLook): boolean => new Random(0, group).next() < HELD_OUT_SHARE;
      const [training, heldOut] = [usable.filter((look) => !isHeldOut(look)), usable.filter(isHeldOut)];
      const [dataSet, mayCrop] = [join(out, "chat.jsonl"), settings.verifier.crops > 0];
      writeWhole(dataSet, conversations(set, training, mayCrop));
      writeWhole(join(out, "chat-held-out.jsonl"), conversations(set, heldOut, mayCrop));
      return { dataSet, counts: { conversations: training.length, heldOut: heldOut.length, ...counts } };
    },
  };
}
