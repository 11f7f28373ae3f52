import { Refusal } from "../../core/errors.js";
import type { Role } from "../vision/protocol.js";
import { FAMILIES, type Family } from "./families.js";
import type { Files } from "./manifest.js";
import type { Place, Store } from "./store.js";

/** What `pawl models` says of one model. */
export interface Listing {
  readonly name: string;
  readonly state: "ready" | "missing" | "damaged";
  readonly folder: string;
  readonly family?: Family | undefined;
  readonly role?: Role | undefined;
  readonly licence?: string | undefined;
  readonly repo?: string | undefined;
  readonly revision?: string | undefined;
  /** Of the export, or of the download if it is missing. */
  readonly bytes?: number | undefined;
  readonly advice?: string;
}

const sizeOf = (files: Files): number => Object.values(files).reduce((sum, { bytes }) => sum + bytes, 0);

/** Quick: it compares sizes, and no checksums. */
export function listingOf(store: Store, place: Place): Listing {
  const { name, folder, listed } = place;
  const of = (family: Family | undefined) => ({
    name,
    folder,
    family,
    role: family && FAMILIES[family].role,
    licence: listed?.licence,
  });
  try {
    const { family, files, origin } = store.manifestOf(place);
    return { ...of(family), state: "ready", repo: origin.repo, revision: origin.revision, bytes: sizeOf(files) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      ...of(listed?.family),
      state: error.code === "modelMissing" ? "missing" : "damaged",
      repo: place.repo,
      revision: listed?.revision,
      bytes: listed && sizeOf(listed.files),
      advice: error.message,
    };
  }
}
