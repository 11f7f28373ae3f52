import { closest, distance } from "fastest-levenshtein";

/** A sentence that names the likely intended word, or else all that are known. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return "";
  const plain = (name: string): string => name.toLowerCase().replace(/[_\s-]/g, "");
  const typed = plain(word.slice(0, 100));
  const names = known.map(plain);
  // A key without its unit is the commonest slip.
  const longer = typed.length >= 3 ? names.find((name) => name.startsWith(typed)) : undefined;
  const nearest = closest(typed, names);
  const slips = longer === undefined ? Math.max(2, typed.length / 3) : 1;
  const match = distance(typed, nearest) <= slips ? nearest : longer;
  return match === undefined ? `Known: ${known.join(", ")}.` : `Did you mean "${known[names.indexOf(match)]}"?`;
}
