import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";

/** The package's own types do not resolve as Node.js resolves modules. */
interface Words {
  encode(text: string): { readonly ids: readonly number[] };
  decode(ids: readonly number[], options: { skip_special_tokens: boolean }): string;
}

export function openTokenizer(folder: string): Words {
  const read = (name: string): object => JSON.parse(readFileSync(join(folder, name), "utf8"));
  return new Tokenizer(read("tokenizer.json"), read("tokenizer_config.json"));
}

export const padded = (ids: readonly number[], length: number, padId: number): number[] =>
  Array.from({ length }, (_, index) => ids[index] ?? padId);
