/** A stretch of the bag in which something that the audit needs is missing. */
export interface Gap {
  /** `joints`, `gripper`, `force`, `file` or `camera NAME`. */
  readonly source: string;
  readonly from: number;
  to: number;
  message: string;
}

export const rounded = (value: number, digits = 3): number => Number(value.toFixed(digits));

export class Gaps {
  readonly #all: Gap[] = [];
  readonly #latest = new Map<string, Gap>();

  /** One that touches the source's last gap extends it. */
  add(source: string, from: number, to: number, message: string): void {
    const last = this.#latest.get(source);
    if (last && from <= last.to) {
      last.to = Math.max(last.to, to);
      return;
    }
    const gap = { source, from, to, message };
    this.#all.push(gap);
    this.#latest.set(source, gap);
  }

  /** When the source's last gap ended. */
  endOf(source: string): number {
    return this.#latest.get(source)?.to ?? 0;
  }

  list(): Gap[] {
    return this.#all
      .map((gap) => ({ ...gap, from: rounded(gap.from), to: rounded(gap.to) }))
      .sort((a, b) => a.from - b.from);
  }
}
