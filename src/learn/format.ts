/** One kind of data set that `pawl collect` writes. Every kind is cut from recordings, its own or a user's. */
export interface Format {
  /** Config keys, by dotted name, that an episode needs for this kind to be cut from its recording. */
  readonly needs: Readonly<Record<string, unknown>>;
  /** Throws a `Refusal` for what would make `assemble` fail, so that it shows before any episode is played. */
  check(): Promise<void>;
  /** Writes what one recording gives into an empty folder, and counts it. `episode` is a name that is safe in a path. */
  cut(recording: string, folder: string, episode: string): Promise<number>;
  /** Makes the data set in `out` from all the finished folders. It may be called again, with more of them. */
  assemble(out: string, folders: readonly string[]): Promise<Assembled>;
}

export interface Assembled {
  /** What a trainer is pointed at. */
  readonly dataSet: string;
  readonly counts: Readonly<Record<string, number>>;
}
