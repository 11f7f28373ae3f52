import { readFileSync } from "node:fs";

/** A page's words, as a person reads them. */
export const wordsOf = (file) =>
  readFileSync(file, "utf8")
    .replace(/<style>.*<\/style>/s, "")
    .replace(/<[^>]*>/g, " ")
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/\s+/g, " ");

export const countIn = (file, pattern) => readFileSync(file, "utf8").match(pattern)?.length ?? 0;
