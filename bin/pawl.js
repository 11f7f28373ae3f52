#!/usr/bin/env node
import { existsSync } from "node:fs";

const main = new URL("../dist/cli/main.js", import.meta.url);
if (existsSync(main)) {
  await import(main);
} else {
  console.error('pawl: This copy is not compiled. Run "npm ci" in a clone, or install the file that "npm pack" makes.');
  process.exitCode = 2;
}
