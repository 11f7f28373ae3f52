// The writer's thread: encodes each batch, appends it to the file and answers with a receipt.
import { on } from "node:events";
import { fdatasyncSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import zstd from "@foxglove/wasm-zstd";
import { messageOf } from "../../core/errors.js";
import { Litter } from "../../core/litter.js";
import type { Cargo } from "../format.js";
import { McapFile } from "../mcap/file.js";
import { openingOf } from "../opening.js";
import { Encoder } from "./encoder.js";
import { giveWay } from "./give-way.js";
import { type Batch, MEGABYTE, type Parcel, type Receipt, type WriterSetup } from "./parcels.js";
import { prune } from "./prune.js";

/** With the recorder's own period, a power cut then loses under a second. */
const SYNC_MS = 500;
/** Pruning reads the whole folder, so it waits until the recording has grown by this share of the cap. */
const PRUNE_SHARE = 0.02;

const port = parentPort as MessagePort;
const { file, fd, header, settings } = workerData as WriterSetup;
const batches = on(port, "message");
const opening = openingOf(header);
const mcap = new McapFile(fd, opening.bytes.length, opening.summary);
const encoder = new Encoder(header, settings);
let syncedAt = 0;
let prunedAt = mcap.dataEnd;

function attempt(work: () => void): string | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** What does not fit is tried again with fewer kinds of frame. */
async function write(parcels: readonly Parcel[]): Promise<Receipt["failure"]> {
  let reason: string | undefined;
  const lost: Cargo[] = [];
  const encode = async (parcel: Parcel) => {
    const messages = await encoder.encode(parcel).catch((error) => {
      reason ??= messageOf(error);
      lost.push(parcel.cargo);
      return [];
    });
    return { cargo: parcel.cargo, messages };
  };
  let rest = await Promise.all(parcels.map(encode));
  for (const next of [["previews", "spares"], ["evidence"], ["entries"]]) {
    const failed = attempt(() => mcap.append(rest.flatMap(({ messages }) => messages)));
    if (failed === undefined) break;
    reason ??= failed;
    lost.push(...rest.map(({ cargo }) => cargo).filter((cargo) => next.includes(cargo)));
    rest = rest.filter(({ cargo }) => !next.includes(cargo));
  }
  return reason === undefined ? undefined : { reason, lost };
}

async function pruneIfDue(last: boolean): Promise<string[]> {
  if (settings.maxTotalMegabytes === undefined) return [];
  const cap = settings.maxTotalMegabytes * MEGABYTE;
  if (!last && mcap.dataEnd < prunedAt + PRUNE_SHARE * cap) return [];
  prunedAt = mcap.dataEnd;
  return prune(dirname(file), cap);
}

async function take({ parcels, last, discarded }: Batch): Promise<Receipt> {
  let failure = await write(parcels);
  const failed = (reason: string | undefined): void => {
    if (reason !== undefined) failure ??= { reason, lost: [] };
  };
  if (last) failed(attempt(() => mcap.finish()));
  if (last || performance.now() - syncedAt > SYNC_MS) {
    failed(attempt(() => fdatasyncSync(fd)));
    syncedAt = performance.now();
  }
  const pruned = discarded ? [] : await pruneIfDue(last).catch((error) => void failed(messageOf(error)));
  let freeBytes = 0;
  failed(
    attempt(() => {
      const { bavail, bsize } = statfsSync(dirname(file));
      freeBytes = bavail * bsize;
    }),
  );
  return { freeBytes, failure, pruned: pruned ?? [] };
}

await zstd.isLoaded;
giveWay(header);
const litter = new Litter();
for await (const [batch] of batches) {
  port.postMessage(await take(batch));
  litter.sweep();
}
