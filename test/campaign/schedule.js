/** When each of an episode's faults is on, by the physics' own time, and whether it has met anything to spoil. */
export class Schedule {
  now = 0;
  #anchors = { start: 0 };

  constructor(faults) {
    this.faults = faults.map((fault) => ({
      ...fault,
      seconds: fault.lasts ? Infinity : fault.seconds,
      from: Infinity,
      struck: false,
    }));
  }

  /** Once for each step. `closing` is what the fingers were last told. */
  advance(now, closing) {
    const anchors = this.#anchors;
    this.now = now;
    if (closing) anchors.closing ??= now;
    else if (anchors.closing !== undefined) anchors.opening ??= now;
    for (const fault of this.faults) fault.from = (anchors[fault.after] ?? Infinity) + fault.at;
  }

  drawn(kind) {
    return this.faults.find((fault) => fault.kind === kind);
  }

  /** The fault of this kind, while it is on. */
  on(kind, at = this.now) {
    const fault = this.drawn(kind);
    return fault && at >= fault.from && at < fault.from + fault.seconds ? fault : undefined;
  }

  /** As `on`, for a caller that will act on it. */
  strike(kind, applies = () => true) {
    const fault = this.on(kind);
    if (fault === undefined || !applies(fault)) return undefined;
    fault.struck = true;
    return fault;
  }

  /** Whether some fault is on that will end. */
  get passing() {
    return this.faults.some(({ kind, lasts }) => !lasts && this.on(kind));
  }
}
