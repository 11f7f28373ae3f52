import { messageOf } from "../../core/errors.js";
import { BadYaml, readYaml } from "../../core/yaml.js";
import type { Problem } from "./read-section.js";

export const MAX_YAML_BYTES = 256 * 1024;

/** YAML or JSON. Messages give a position and never quote the line, which may hold a secret. */
export function parseYaml(text: string, problems: Problem[]): unknown {
  try {
    return readYaml(text, { strict: true });
  } catch (error) {
    const where = error instanceof BadYaml ? `line ${error.line}, column ${error.column}` : "";
    problems.push({ where, message: `is not valid YAML: ${messageOf(error)}.` });
    return undefined;
  }
}
