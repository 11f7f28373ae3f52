import { readFile } from "node:fs/promises";
import { extname } from "node:path";

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};
const STATIC = new URL("../../../src/console/page/static/", import.meta.url);
const COMPILED = new URL("../../", import.meta.url);

function locate(path: string, home: string): URL | undefined {
  if (path === "/") return new URL(home, STATIC);
  if (/^\/[a-z-]+\.(css|svg)$/.test(path)) return new URL(`.${path}`, STATIC);
  if (/^\/(console\/(page\/[a-z-]+|protocol)|core\/(drawing|effects|operator))\.js$/.test(path))
    return new URL(`.${path}`, COMPILED);
  if (/^\/uplot\/uPlot\.(iife\.min\.js|min\.css)$/.test(path))
    return new URL(import.meta.resolve(path.replace("/uplot/", "uplot/dist/")));
  return undefined;
}

/** One of the page's files, if the path names one. `home` is the one at `/`. */
export async function fileAt(path: string, home = "index.html"): Promise<{ type: string; body: Buffer } | undefined> {
  const file = locate(path, home);
  const body = file && (await readFile(file).catch(() => undefined));
  return file && body && { type: TYPES[extname(file.pathname)] ?? "", body };
}
