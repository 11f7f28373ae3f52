/** Bad input, refused before any motion. The message names the cause and the next step. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  /** @param code stable and camelCase; scripts match on it. */
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
