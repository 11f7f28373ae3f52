// Tells a recording that a live Pawl writes from one whose Pawl was killed.
import type { FileHandle } from "node:fs/promises";
import { claimedNames, claimName, type Release } from "../core/claimed-names.js";

const PREFIX = "recording-";

async function identityOf(handle: FileHandle): Promise<string> {
  const { dev, ino } = await handle.stat({ bigint: true });
  return `${dev}-${ino}`;
}

export const markOpen = async (handle: FileHandle): Promise<Release | undefined> =>
  claimName(PREFIX + (await identityOf(handle)));

/** It cannot see a Pawl on another computer, or in another network namespace. */
export const isMarkedOpen = async (handle: FileHandle): Promise<boolean> =>
  claimedNames(PREFIX).includes(await identityOf(handle));
