// Seeded damage to bytes, text and parsed data. Most of it leaves the shape whole, so that a parser gets far.
import { Random } from "#pawl/core/random.js";

export class Dice extends Random {
  below(count) {
    return Math.floor(this.next() * count);
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  bytes(length) {
    return Buffer.from(Array.from({ length }, () => this.below(256)));
  }

  /** Makes one change half of the time, two a quarter of it, and so on. */
  repeatedly(start, change) {
    const changed = change(start);
    return this.oneIn(2) ? changed : this.repeatedly(changed, change);
  }
}

const LENGTHS = [
  0,
  1,
  2,
  127,
  128,
  255,
  256,
  8192,
  8193,
  65_535,
  2 ** 24,
  2 ** 25 - 1,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32 - 1,
];
export const NUMBERS = [
  ...LENGTHS,
  -1,
  0.5,
  -0,
  5e-324,
  1e-7,
  1e30,
  1e200,
  1.7e308,
  -1.7e308,
  NaN,
  Infinity,
  -Infinity,
];
/** What JavaScript, a regular expression, a terminal or a template might take for more than text. */
export const WORDS = [
  ...["", " ", "__proto__", "constructor", "toString", "length", "0", "-1", "$&", "(", "[", "\\", "*", ".", "{{x}}"],
  ...["{object}", "\0", "\n", "\t", "\x1b[2J", "\u202e", "\ufeff", "\ud800", "İ", "ß", "é", "立方体", "🧊"],
];

function span(dice, length) {
  const from = dice.below(length + 1);
  return [from, Math.min(length, from + 1 + dice.below(dice.pick([2, 8, length])))];
}

/** Cuts, repeats, moves or puts in a stretch of a list, a text or a buffer. Gives the pieces. */
function spliced(dice, whole, novel, most) {
  const [from, to] = span(dice, whole.length);
  const [head, middle, tail] = [whole.slice(0, from), whole.slice(from, to), whole.slice(to)];
  const times = Math.min(dice.pick([2, 2, 3, 40, most]), Math.floor(most / Math.max(middle.length, 1)));
  return dice.pick([
    () => [head, tail],
    () => [head, novel(), tail],
    () => [head, novel(), tail],
    () => [head, novel(), middle, tail],
    () => [head, whole.slice(...span(dice, whole.length)), tail],
    () => [head, ...Array(times).fill(middle), tail],
    () => (dice.oneIn(2) ? [head] : [head, tail, middle]),
  ])();
}

function withField(dice, bytes) {
  const field = Buffer.alloc(dice.pick([1, 2, 4, 4, 8]));
  if (field.length === 8) field.writeDoubleBE(dice.pick(NUMBERS));
  else field.writeUIntBE(dice.pick([...LENGTHS, dice.below(2 ** 32)]) % 256 ** field.length, 0, field.length);
  const copy = Buffer.from(bytes);
  const at = dice.below(bytes.length);
  (dice.oneIn(2) ? field : field.reverse()).copy(copy, dice.oneIn(2) ? at : at - (at % field.length));
  return copy;
}

/** @param marks bytes that mean something in the format. */
export function damagedBytes(dice, sample, marks = [], most = 4096) {
  const novel = () =>
    marks.length > 0 && dice.oneIn(2) ? Buffer.from(dice.pick(marks)) : dice.bytes(1 + dice.below(4));
  return dice.repeatedly(sample, (bytes) =>
    dice.oneIn(2) ? withField(dice, bytes) : Buffer.concat(spliced(dice, bytes, novel, most)).subarray(0, most),
  );
}

/** Works on whole tokens, and now and then within them. */
export function damagedText(dice, sample, words, most) {
  const novel = () => [dice.pick(dice.oneIn(4) ? WORDS : words)];
  return dice.repeatedly(sample, (text) => {
    const tokens = text.match(dice.oneIn(8) ? /./gs : /[\w.]+ ?|\s+|./gs) ?? [];
    return spliced(dice, tokens, novel, Math.min(most, 4096)).flat().join("").slice(0, most);
  });
}

const isBranch = (value) => Array.isArray(value) || value?.constructor === Object;

/** Each key and value of plain data, with the path to it. */
function partsOf(value, path = []) {
  const entries = isBranch(value) ? Object.entries(value) : [];
  return [{ path, value }, ...entries.flatMap(([key, inner]) => partsOf(inner, [...path, key]))];
}

/** `change` gives the entries that replace the one at `path`. */
function edited(tree, [key, ...rest], change) {
  const entries = Object.entries(tree).flatMap(([name, value]) => {
    if (name !== key) return [[name, value]];
    return rest.length > 0 ? [[name, edited(value, rest, change)]] : change(name, value);
  });
  return Array.isArray(tree) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** Deletes, renames, copies, wraps and replaces parts, often with others of the same data or from `extras`. */
export function damagedTree(dice, sample, extras = []) {
  return dice.repeatedly(sample, (tree) => {
    const parts = partsOf(tree).slice(1);
    if (parts.length === 0) return tree;
    const word = () => dice.pick([dice.pick(WORDS), dice.pick(parts).path.at(-1)]);
    const alike = (value) => dice.pick(parts.filter((part) => typeof part.value === typeof value)).value;
    const other = () => dice.pick([null, true, [], {}, word(), dice.pick(NUMBERS), dice.pick(parts).value, ...extras]);
    const nudged = (value) => {
      if (typeof value === "string") return damagedText(dice, value, [word()], 300);
      if (typeof value === "number") return dice.pick([value + 1, value - 1, -value, dice.pick(NUMBERS)]);
      return value instanceof Uint8Array ? damagedBytes(dice, Buffer.from(value)) : alike(value);
    };
    const nested = (value, depth) => (depth === 0 ? value : nested([value], depth - 1));
    const change = dice.pick([
      () => [],
      (key, value) => [[key, alike(value)]],
      (key, value) => [[key, nudged(value)]],
      (key, value) => [[key, nudged(value)]],
      (key) => [[key, other()]],
      (key, value) => [[key, nested(value, dice.pick([1, 40]))]],
      (_, value) => [[word(), value]],
      (key, value) => [key, word()].map((name) => [name, value]),
    ]);
    return edited(tree, dice.pick(parts).path, change);
  });
}
