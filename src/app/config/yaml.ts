import { messageOf } from "../../core/errors.js";
import { BadYaml, readYaml } from "../../core/yaml.js";
import type { Section, Values } from "./fields.js";
import { type Problem, readSection } from "./read-section.js";

export const MAX_YAML_BYTES = 256 * 1024;

const BLANK = "has no value. State one, or remove the key.";
const JSON_START = /^(?:\s*\/\/.*\n)*\s*\{(?:\s*\/\/.*\n)*\s*"/;
const QUOTED_OR_SPACE = /"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|\u00a0/g;
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"?|(?<!\S)\/\/.*/g;

/** A web page's no-break spaces would become part of a key, and JSON's `//` comments too. Positions stay as they are. */
function asYaml(text: string): string {
  const spaced = text.replace(QUOTED_OR_SPACE, (token) => (token === "\u00a0" ? " " : token));
  if (!JSON_START.test(spaced)) return spaced;
  return spaced.replace(STRING_OR_COMMENT, (token) => (token.startsWith('"') ? token : ""));
}

/**
 * YAML or JSON. Messages give a position and never quote the line, which may hold a secret.
 * @param neverBlank the sections in which a default in a blank's place would silently lift a limit or rescale a motion.
 */
export function parseYaml(text: string, problems: Problem[], neverBlank: readonly string[] = []): unknown {
  const onBlank = (where: string): void => {
    if (neverBlank.some((section) => where.startsWith(`${section}.`))) problems.push({ where, message: BLANK });
  };
  try {
    return readYaml(asYaml(text), { strict: true, onBlank });
  } catch (error) {
    const where = error instanceof BadYaml ? `line ${error.line}, column ${error.column}` : "";
    problems.push({ where, message: `is not valid YAML: ${messageOf(error)}.` });
    return undefined;
  }
}

/** `readSection` after `parseYaml`, with the same `problems`. Text that did not parse gets no more, nor does a blank key. */
export function readParsed<S extends Section>(section: S, stated: unknown, problems: Problem[]): Values<S> {
  const found: Problem[] = [];
  const values = readSection(section, stated, "", found);
  const blanks = new Set(problems.map(({ where }) => where));
  if (problems.every(({ message }) => message === BLANK))
    problems.push(...found.filter(({ where }) => !blanks.has(where)));
  return values;
}
