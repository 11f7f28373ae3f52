import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { messageOf, Refusal } from "./errors.js";

const HOME = fileURLToPath(new URL("../..", import.meta.url));

/** "npm rebuild" would not do: from npm 12 on it builds nothing unless it is allowed to. */
export const HOW_TO_BUILD = `Run "npm run build:native" in ${HOME}. It needs a C++17 compiler, make and Python 3.`;

/** One of binding.gyp's targets. Throws a `Refusal`, since npm may have installed Pawl without building it. */
export function requireAddon<Addon>(name: string): Addon {
  try {
    return createRequire(import.meta.url)(`../../build/Release/pawl_${name}.node`);
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw new Refusal("addonMissing", `Cannot load Pawl's native ${name} addon: ${cause}. ${HOW_TO_BUILD}`);
  }
}
