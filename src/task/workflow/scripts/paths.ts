import { posix } from "node:path";

/** A script's path from the graph's folder. Throws for one that is not JavaScript, or not in that folder. */
export function scriptPath(stated: string, importer?: string): string {
  if (importer !== undefined && !/^\.\.?\//.test(stated))
    throw new Error(`${importer} imports "${stated}". Only the graph's own files can be imported, as "./name.js".`);
  const path = posix.join(posix.dirname(importer ?? "."), stated.replaceAll("\\", "/"));
  if (path.startsWith("../") || posix.isAbsolute(stated))
    throw new Error(`${stated} is outside the graph's folder. Move it there.`);
  if (!/\.m?js$/.test(path)) throw new Error(`${stated} must be a JavaScript module, ending in .js or .mjs.`);
  return path;
}

/** Where a Python script's port is looked for. */
export const portOf = (stated: string): string => stated.replace(/\.py$/, ".js");
