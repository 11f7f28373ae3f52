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
