import { STATED_ON_A_REAL_CELL } from "./cross-checks.js";
import { Collection, Leaf, type Section } from "./fields.js";
import { keyIn } from "./read-section.js";
import { schema } from "./schema.js";

function rows(field: Section[string], key: string): string[] {
  if (field instanceof Collection) {
    const entry = keyIn(key, field.form === "table" ? "NAME" : "N");
    return [`| \`${key}\` | a ${field.form} | empty | ${field.doc} |`, ...rows(field.entry, entry)];
  }
  if (!(field instanceof Leaf)) return Object.entries(field).flatMap(([name, child]) => rows(child, keyIn(key, name)));
  const { expects, optional, doc, default: fallback } = field.spec;
  const shown = fallback === undefined ? (optional ? "none" : "required") : `\`${JSON.stringify(fallback)}\``;
  return [
    `| \`${key}\` | ${expects} | ${shown}${STATED_ON_A_REAL_CELL.includes(key) ? "; a real cell states it" : ""} | ${doc} |`,
  ];
}

/** Every key as Markdown, for the end of `docs/configuration.md`. */
export function keyReference(): string {
  const table = (title: string, body: readonly string[]): string =>
    `### ${title}\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n${body.join("\n")}\n`;
  return Object.entries(schema)
    .map(([name, field]) => table(name, rows(field, name)))
    .join("\n");
}
