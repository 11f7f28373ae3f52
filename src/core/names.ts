const plain = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .trim();

/** "Red Cube" in a task is `red cube` or `red_cube` in the cell file. */
export function byName<T>(entries: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.entries(entries).find(([key]) => plain(key) === plain(name))?.[1];
}

/** The names that a task's word may mean: itself, or else all that end in it, as "red cube" does in "cube". */
export function namesFitting(names: readonly string[], name: string): string[] {
  const same = names.filter((known) => plain(known) === plain(name));
  return same.length > 0 ? same : names.filter((known) => plain(known).endsWith(` ${plain(name)}`));
}

/** Undefined if the word fits no name, or several. */
export function resolveName(names: readonly string[], name: string): string | undefined {
  const [only, another] = namesFitting(names, name);
  return another === undefined ? only : undefined;
}
