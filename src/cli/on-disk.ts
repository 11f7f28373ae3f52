import { Refusal } from "../core/errors.js";

/** A folder that cannot be written is the user's to mend, and no fault of Pawl's. */
export async function onDisk<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new Refusal("badFolder", `${error.message}. Name a folder that you can write and that has room.`);
  }
}
