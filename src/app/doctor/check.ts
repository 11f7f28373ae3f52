export interface Check {
  readonly name: string;
  readonly ok: boolean;
  /** What was seen. */
  readonly found: string;
  /** For a failure, the cause and what to do. Otherwise it is empty, or worth knowing. */
  readonly advice: string;
}

export const passed = (name: string, found: string, advice = ""): Check => ({ name, ok: true, found, advice });

export const failed = (name: string, found: string, step: string): Check => ({
  name,
  ok: false,
  found,
  advice: `${found} ${step}`.trim(),
});

export const allPassed = (checks: readonly Check[]): boolean => checks.every(({ ok }) => ok);

/** Runs each step only while those before it have passed, since one cause should give one failure. */
export function inTurn(...steps: (() => Check | undefined)[]): Check[] {
  const checks: Check[] = [];
  for (const step of steps) {
    const check = step();
    if (check) checks.push(check);
    if (check?.ok === false) break;
  }
  return checks;
}
