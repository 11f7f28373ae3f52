// Lists a file's mutants, and writes them all into one source in which `pawl_mutant` chooses.
import { basename } from "node:path";
import { OPERATORS } from "./operators.js";
import { sitesOf, tokensOf } from "./source.js";

const tidy = (text) => text.replace(/\s+/g, " ");

/** A mutant's `key` quotes its line and names its function, so it outlasts edits elsewhere. */
export function mutantsOf(file, source, enums) {
  const tokens = tokensOf(source);
  const code = { tokens, enums, textOf: (first, last) => source.slice(tokens[first].from, tokens[last].to) };
  const mutants = new Map();
  for (const { first, last, keyword, ...named } of sitesOf(tokens)) {
    const site = { ...named, from: tokens[first].from, to: tokens[last].to, keyword: tokens[keyword] };
    for (let at = first; at <= last; at++) {
      for (const [start, end, text] of OPERATORS.flatMap((operator) => operator(code, at))) {
        const [from, to] = [tokens[start].from, tokens[end].to];
        const before = source.slice(source.lastIndexOf("\n", from) + 1, from);
        const after = source.slice(to, source.indexOf("\n", to)).replace(/\/\/.*/, "");
        const change = `${before}«${source.slice(from, to)} → ${text}»${after}`;
        const key = `${basename(file)} ${site.name}: ${tidy(change).trim()}`;
        const line = source.slice(0, from).split("\n").length;
        mutants.set(`${from} ${to} ${text}`, { file, line, key, site, from, to, text });
      }
    }
  }
  return [...mutants.values()];
}

/** The compiler names a mutant that it cannot compile as `mutant-ID`. */
function switched(source, site, mutants) {
  const choices = mutants.map(({ id, from, to, text }) => {
    const code = `${source.slice(site.from, from)} ${text} ${source.slice(to, site.to)}`;
    const choice = site.isBody ? `if (pawl_mutant == ${id}) ${code} else` : `pawl_mutant == ${id} ? (${code}) :`;
    return `\n#line 1 "mutant-${id}"\n${choice}`;
  });
  const all = `${choices.join("")}\n#line 1 "unmutated"\n${source.slice(site.from, site.to)}`;
  return site.isBody ? `{${all}}` : `(${all})`;
}

export function withMutants(source, mutants) {
  const edits = new Map();
  for (const site of new Set(mutants.map(({ site }) => site))) {
    const own = mutants.filter((mutant) => mutant.site === site);
    edits.set(site, switched(source, site, own));
    if (site.keyword) edits.set(site.keyword, site.isBody ? "inline" : "const");
  }
  return [...edits]
    .sort(([a], [b]) => b.from - a.from)
    .reduce((text, [{ from, to }, replacement]) => text.slice(0, from) + replacement + text.slice(to), source)
    .replace(/\bstatic const /g, "static inline const ");
}
