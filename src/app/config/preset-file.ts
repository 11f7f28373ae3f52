import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { isPresetFile, PROTOCOLS, type Protocol } from "../../models/preset.js";
import { isServerUrl, SCHEMES } from "../../models/wire/endpoint.js";
import { isMap } from "./fields.js";
import type { Problem } from "./read-section.js";
import type { Config } from "./schema.js";
import { MAX_YAML_BYTES, parseYaml } from "./yaml.js";

const FOLDER = fileURLToPath(new URL("../../../config/presets/", import.meta.url));

/** The presets that come with Pawl. */
export function presetNames(): string[] {
  return readdirSync(FOLDER)
    .map((file) => parse(file).name)
    .sort();
}

export const presetFile = (nameOrFile: string): string =>
  isPresetFile(nameOrFile) ? nameOrFile : join(FOLDER, `${nameOrFile}.yaml`);

/** Undefined for a preset that cannot be read, which is refused in its turn. */
function protocolOf(nameOrFile: string): Protocol | undefined {
  try {
    const stated = parseYaml(readUserText(presetFile(nameOrFile), MAX_YAML_BYTES), []);
    return PROTOCOLS.find((protocol) => isMap(stated) && protocol === (stated.protocol ?? "openpi"));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function policyUrlProblems({ url, preset }: Config["policy"]): Problem[] {
  const protocol = url && protocolOf(preset);
  if (!protocol || isServerUrl(url, SCHEMES[protocol])) return [];
  const starts = SCHEMES[protocol].map((scheme) => `${scheme}://`).join(" or ");
  return [{ where: "policy.url", message: `must start with ${starts}, since the preset's protocol is ${protocol}.` }];
}
