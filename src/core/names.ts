export const plain = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .trim();

/** "Red Cube" in a task is `red cube` or `red_cube` in the cell file. */
export function byName<T>(entries: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.entries(entries).find(([key]) => plain(key) === plain(name))?.[1];
}

/** The name of one thing among others that are called the same. */
export const numbered = (name: string, count: number): string => `${name} #${count}`;
/** What a policy is told in its place. */
export const unbound = (name: string): string => name.replace(/ #\d+$/, "");

type Aliases = Readonly<Record<string, { readonly aliases?: readonly string[] | undefined }>>;

/** The names that a task's word may mean: itself; else those with that alias; else all that end in it, as "red cube" does in "cube". */
export function namesFitting(names: readonly string[], word: string, stated: Aliases = {}): string[] {
  const same = (name: string): boolean => plain(name) === plain(word);
  const fitting = [
    names.filter(same),
    names.filter((name) => stated[name]?.aliases?.some(same)),
    names.filter((name) => plain(name).endsWith(` ${plain(word)}`)),
  ];
  return fitting.find((some) => some.length > 0) ?? [];
}

/** Undefined if the word fits no name, or several. */
export function resolveName(names: readonly string[], word: string, stated: Aliases = {}): string | undefined {
  const [only, another] = namesFitting(names, word, stated);
  return another === undefined ? only : undefined;
}
