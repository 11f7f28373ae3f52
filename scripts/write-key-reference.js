// Rewrites the key tables of docs/configuration.md from the schema.
import { readFileSync, writeFileSync } from "node:fs";
import { keyReference } from "#pawl/app/config/reference.js";

const page = new URL("../docs/configuration.md", import.meta.url);
const [prose] = readFileSync(page, "utf8").split(/^(?=### )/m);
writeFileSync(page, prose + keyReference());
