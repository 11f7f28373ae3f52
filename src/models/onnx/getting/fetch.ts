import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../core/errors.js";
import { FAMILIES } from "../families.js";
import { fingerprints, type Origin } from "../manifest.js";
import type { Place } from "../store.js";
import type { Python } from "./python.js";
import { familyIn, ORIGIN, ORIGIN_VERSION } from "./weights.js";

export type HubPlace = Place & { readonly repo: string; readonly weights: string };

interface Download {
  readonly revision: string;
  readonly checksums: Readonly<Record<string, string>>;
}

/** A listed model comes at its pinned revision unless `stated` is another. Throws a `Refusal`. */
export async function fetchWeights(place: HubPlace, stated: string | undefined, python: Python): Promise<Origin> {
  const { repo, weights, listed } = place;
  const step = "Check the name, the revision and the network. Without a network, use pawl models export --from.";
  const download = async (revision: string, names: readonly string[]): Promise<Download> =>
    JSON.parse(await python.run("fetch", [weights, repo, revision, ...names], step));

  mkdirSync(weights, { recursive: true });
  rmSync(join(weights, ORIGIN), { force: true });
  // Its config says whether the rest is worth fetching.
  const { revision } = await download(stated ?? listed?.revision ?? "main", ["config.json"]);
  const { reads } = FAMILIES[familyIn(weights)];
  const { checksums } = await download(
    revision,
    reads.filter((name) => name !== "config.json"),
  );
  const files = await fingerprints(weights, reads);
  const pinned = listed && (stated === undefined || [stated, revision].includes(listed.revision)) ? listed.files : {};
  const wrong = Object.entries(files)
    .filter(([name, { sha256 }]) => sha256 !== (pinned[name]?.sha256 ?? checksums[name] ?? sha256))
    .map(([name]) => name);
  if (wrong.length > 0) {
    for (const name of wrong) rmSync(join(weights, name));
    const found = `The checksum is wrong for ${wrong.join(" and ")} of ${repo}, now deleted.`;
    throw new Refusal("badChecksum", `${found} Fetch it again, and if that fails, distrust the mirror or proxy.`);
  }
  const origin = { repo, revision, files };
  writeFileSync(join(weights, ORIGIN), JSON.stringify({ version: ORIGIN_VERSION, ...origin }, null, 2));
  return origin;
}
