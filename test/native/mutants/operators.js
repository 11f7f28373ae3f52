// The small faults that are put into the code. Each operator gives, for one token, edits of [first, last, new text].
import { extent, itemsOf } from "./source.js";

const BINARY = {
  "<": ["<=", ">="],
  "<=": ["<", ">"],
  ">": [">=", "<="],
  ">=": [">", "<"],
  "==": ["!="],
  "!=": ["=="],
  "+": ["-"],
  "-": ["+"],
  "*": ["/"],
  "/": ["*"],
  "+=": ["-=", "="],
  "|=": ["&=", "="],
  "|": ["&"],
  "&": ["|"],
  "<<": [">>"],
  "&&": ["||"],
  "||": ["&&"],
};
const OTHERS = {
  "!": [""],
  "-": [""],
  "++": ["--"],
  true: ["false"],
  false: ["true"],
  continue: ["break"],
  "std::min": ["std::max"],
  "std::max": ["std::min"],
};
const BOUNDING = ["std::min", "std::max", "std::clamp", "std::abs", "std::sqrt"];
const OPERAND_ENDS = ["&&", "||", ",", ";", "=", "?", ":", "return"];

function swaps({ tokens }, at) {
  const { text, spaced } = tokens[at];
  const table = spaced && Object.hasOwn(BINARY, text) ? BINARY : OTHERS;
  return Object.hasOwn(table, text) ? table[text].map((other) => [at, at, other]) : [];
}

/** A whole number is off by one and a real one by a tenth. A tolerance, such as 1e-9, is none or a gross one. */
function numbers({ tokens }, at) {
  const { text } = tokens[at];
  if (!/^\d/.test(text)) return [];
  const value = Number.parseFloat(text);
  const real = (other) => other.toPrecision(4);
  let others = [value + 1, value - 1].map((other) => `(${other})`);
  if (text.includes(".")) others = value === 0 ? ["0.01", "(-0.01)"] : [real(1.1 * value), real(0.9 * value)];
  if (text.includes("e")) others = ["0.0", "0.01"];
  return others.map((other) => [at, at, other.replace(/^\((\d+)\)$/, "$1")]);
}

function enumerators({ tokens, enums }, at) {
  const [scope, name] = tokens[at].text.split("::");
  const names = enums.get(scope) ?? [];
  return names.includes(name) ? [[at, at, `${scope}::${names[(names.indexOf(name) + 1) % names.length]}`]] : [];
}

function conditions({ tokens }, at) {
  return tokens[at].text === "if" ? ["true", "false"].map((fixed) => [at + 2, tokens[at + 1].pair - 1, fixed]) : [];
}

/** One clause of several is left out. */
function clauses({ tokens }, at) {
  const neutral = { "&&": "true", "||": "false" }[tokens[at].text];
  if (typeof neutral !== "string") return [];
  return [
    [extent(tokens, at - 1, -1, OPERAND_ENDS), at - 1, neutral],
    [at + 1, extent(tokens, at + 1, 1, OPERAND_ENDS), neutral],
  ];
}

/** A bound is left out: `min(a, b)` becomes `a` or `b`, and `abs(a)` or `clamp(a, …)` becomes `a`. */
function bounds({ tokens, textOf }, at) {
  if (!BOUNDING.includes(tokens[at].text)) return [];
  const items = itemsOf(tokens, tokens[at + 2].text === "{" ? at + 2 : at + 1);
  const kept = tokens[at].text === "std::clamp" ? items.slice(0, 1) : items;
  return kept.map(({ first, last }) => [at, tokens[at + 1].pair, `(${textOf(first, last)})`]);
}

/** An assignment or a call that stands alone is deleted. */
function statements({ tokens }, at) {
  const { text } = tokens[at];
  const acts = text === "++" || (/^\w/.test(text) && ["=", "+=", "|=", "(", "[", "."].includes(tokens[at + 1].text));
  const begins = [";", "{", "}", ")", "else"].includes(tokens[at - 1].text);
  if (!acts || !begins || ["if", "for", "while", "return"].includes(text)) return [];
  const last = extent(tokens, at, 1, [";"]);
  const isLoopHead = tokens[extent(tokens, at, -1, []) - 1]?.text === "(";
  return tokens[last + 1].text === ";" && !isLoopHead ? [[at, last, ""]] : [];
}

export const OPERATORS = [swaps, numbers, enumerators, conditions, clauses, bounds, statements];

/** The names in each `enum class` of these sources, also under its aliases. */
export function enumsIn(sources) {
  const all = sources.join("\n");
  const declared = [...all.matchAll(/enum class (\w+)[^{]*\{([^}]*)\}/g)];
  const enums = new Map(declared.map(([, name, body]) => [name, body.match(/\w+/g)]));
  for (const [, alias, name] of all.matchAll(/using (\w+) = (\w+);/g)) enums.set(alias, enums.get(name));
  return enums;
}
