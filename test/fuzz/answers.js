import assert from "node:assert/strict";

/** What the engine says of a defect, and what a missing value leaves in a message. */
const DEFECT =
  /Cannot read prop|is not a function|is not iterable|call stack|Invalid (?:array|string) length|\[object \w+\]/;

export function assertClear(message) {
  assert.doesNotMatch(message, DEFECT);
  assert.match(message, /\w \w/);
}

/** What `parse` gives, or undefined if it refuses clearly with an error of exactly this kind. */
export async function answerOf(kind, parse) {
  try {
    return await parse();
  } catch (error) {
    if (kind === Error ? error.constructor !== Error : !(error instanceof kind)) throw error;
    assertClear(error.message);
    return undefined;
  }
}

export function assertFinite(value, path = "it") {
  if (typeof value === "number") assert.ok(Number.isFinite(value), `${path} is ${value}`);
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) assertFinite(inner, `${path}.${key}`);
}
