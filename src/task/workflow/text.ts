import { isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { Inputs } from "../../core/workflow.js";
import type { Findings } from "./graph.js";
import { isRecord, own } from "./values.js";

export const MAX_WORKFLOW_BYTES = 256 * 1024;
const MAX_DEPTH = 32;
const STRING_COMMENT_OR_BRACKET = /"(?:[^"\\\n]|\\.)*"?|(?:\/\/|#).*|\/\*[\s\S]*?(?:\*\/|$)|[[\]{}]/g;
const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

/** JSON, with comments and trailing commas. The YAML parser reads it since it gives lines and finds repeated keys. */
export function parseJson(text: string, findings: Findings): unknown {
  let depth = 0;
  let deepest = 0;
  const bare = text.replace(STRING_COMMENT_OR_BRACKET, (token) => {
    if (/^[/#]/.test(token)) return token.replace(/./g, " ");
    if (!token.startsWith('"')) depth += "[{".includes(token) ? 1 : -1;
    deepest = Math.max(deepest, depth);
    return token;
  });
  if (deepest > MAX_DEPTH) return findings.problem("", `is nested ${deepest} deep, and the limit is ${MAX_DEPTH}.`);
  if (!bare.trimStart().startsWith("{")) return findings.problem("", "must be one JSON object, between { and }.");

  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: "json", uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const document = parseDocument(bare.replaceAll("\t", " "), options);
  const report = (offset: number, message: string): void => {
    const { line, col } = lineCounter.linePos(offset);
    findings.problem(`line ${line}, column ${col}`, message);
  };
  const [error] = [...document.errors, ...document.warnings];
  if (error?.code === "TAG_RESOLVE_FAILED") return report(error.pos[0], "is not valid JSON: text needs double quotes.");
  if (error) return report(error.pos[0], `is not valid JSON: ${error.message}.`);
  let aliased = false;
  visit(document, {
    Alias(_key, { range }) {
      aliased = true;
      report(range?.[0] ?? 0, "is not valid JSON: text needs double quotes.");
    },
    Map(_key, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(key.value)) report(key.range?.[0] ?? 0, `repeats the key "${key.value}". Rename or remove one.`);
        seen.add(key.value);
      }
    },
  });
  return aliased ? undefined : document.toJS();
}

export const hasPlaceholder = (text: string): boolean => text.search(PLACEHOLDER) >= 0;

/**
 * Fills `{{name}}` in keys and text. It works on parsed data, so that a value cannot add to the graph. `met` hears
 * of each placeholder, and of whether it had a value that fits there.
 */
export function fill(
  value: unknown,
  given: Inputs,
  met: (name: string, where: string, filled: boolean) => void,
  where = "",
): unknown {
  const inText = (text: string): string =>
    text.replace(PLACEHOLDER, (placeholder, name: string) => {
      const stated = own(given, name);
      const fits = stated !== undefined && typeof stated !== "object";
      met(name, where, fits);
      return fits ? String(stated) : placeholder;
    });
  if (Array.isArray(value)) return value.map((item, index) => fill(item, given, met, `${where}[${index}]`));
  if (isRecord(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, item]) => [inText(key), fill(item, given, met, where === "" ? key : `${where}.${key}`)]),
    );
  }
  if (typeof value !== "string") return value;
  const filled = inText(value);
  // A placeholder that stands alone keeps the type of a number or a boolean.
  const [first] = value.matchAll(PLACEHOLDER);
  return first?.[0] === value && filled !== value ? own(given, first[1] as string) : filled;
}
