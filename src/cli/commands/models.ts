import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { allPassed, type Check, failed } from "../../app/doctor/check.js";
import { tryModel } from "../../app/doctor/vision.js";
import { localSettings } from "../../app/open-vision.js";
import { Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import { checkReplaceable, exportModel } from "../../models/onnx/getting/export.js";
import { fetchWeights, type HubPlace } from "../../models/onnx/getting/fetch.js";
import { Python } from "../../models/onnx/getting/python.js";
import { type Listing, listingOf } from "../../models/onnx/listing.js";
import { damageIn } from "../../models/onnx/manifest.js";
import { type Place, Store } from "../../models/onnx/store.js";
import { ROLES } from "../../models/vision/protocol.js";
import { addCommand, type CommonFlags, configFrom, EXIT, finish } from "../command.js";
import { onDisk } from "../on-disk.js";
import { table } from "../table.js";

interface Flags extends CommonFlags {
  readonly python: string;
  readonly revision?: string;
  readonly from?: string;
  readonly export?: boolean;
}

const show = (text: string): void => void process.stderr.write(text);
const storeFor = (flags: CommonFlags): Store => new Store(configFrom(flags).vision.folder);

function report(flags: CommonFlags, store: Store, places: readonly Place[]): void {
  const models = places.map((place) => listingOf(store, place));
  const row = ({ name, role, state, bytes, repo, revision }: Listing): string[] => [
    name,
    role ?? "",
    state,
    bytes === undefined ? "" : `${Math.ceil(bytes / 1e6)} MB`,
    [repo, revision?.slice(0, 10)].filter(Boolean).join("@"),
  ];
  const lines = [
    table([["MODEL", "ROLE", "STATE", "SIZE", "FROM"], ...models.map(row)]),
    "",
    ...models.flatMap(({ state, advice = "" }) => (state === "damaged" ? [printable(advice)] : [])),
    ...(models.some(({ state }) => state === "missing") ? ["Get one with: pawl models fetch MODEL"] : []),
    printable(`Models are kept in ${store.folder}.`),
  ];
  finish(flags, { folder: store.folder, models }, lines.join("\n"));
}

function onHub(store: Store, name: string): HubPlace {
  const place = store.place(name);
  const { repo, weights } = place;
  if (repo && weights) return { ...place, repo, weights };
  throw new Refusal("unknownModel", `${name} is neither a listed model nor a hub's owner/name. ${store.remedy(place)}`);
}

async function isCurrent(store: Store, place: Place, revision: string | undefined): Promise<boolean> {
  const found = listingOf(store, place);
  if (found.state !== "ready" || revision === undefined || found.revision !== revision) return false;
  return (await damageIn(place.folder, store.manifestOf(place).files)).length === 0;
}

async function fetch(names: readonly string[], flags: Flags): Promise<void> {
  const [store, python] = [storeFor(flags), new Python(flags.python, show)];
  const places = names.map((name) => onHub(store, name));
  if (flags.revision !== undefined && (places.length > 1 || !/^\w[\w./-]{0,199}$/.test(flags.revision)))
    throw new Refusal("badUsage", "--revision takes one commit, tag or branch, for one model.");
  if (!flags.export) {
    await python.require("fetch");
    const weights = [];
    for (const place of places)
      weights.push({ name: place.name, folder: place.weights, ...(await fetchWeights(place, flags.revision, python)) });
    return finish(flags, { weights }, table(weights.map(({ name, folder }) => [name, folder])));
  }
  for (const place of places) {
    if (await isCurrent(store, place, flags.revision ?? place.listed?.revision)) continue;
    checkReplaceable(place.folder);
    await python.require("fetch", "export");
    show(`${place.name}\n`);
    await fetchWeights(place, flags.revision, python);
    await exportModel(place, place.weights, python);
  }
  report(flags, store, places);
}

async function exportOne(name: string, flags: Flags): Promise<void> {
  const store = storeFor(flags);
  const place = store.place(name);
  const source = flags.from ?? (place.weights && existsSync(place.weights) ? place.weights : undefined);
  if (source === undefined) throw new Refusal("modelMissing", `${name} has no weights here. ${store.remedy(place)}`);
  await exportModel(place, resolve(source), new Python(flags.python, show));
  report(flags, store, [place]);
}

async function verify(names: readonly string[], flags: CommonFlags): Promise<void> {
  const { vision } = configFrom(flags);
  const store = new Store(vision.folder);
  const here = () => store.places().filter((place) => listingOf(store, place).state !== "missing");
  const given = names.length > 0 ? names : ROLES.flatMap((role) => vision[role].model ?? []);
  const places = given.length > 0 ? given.map((name) => store.place(name)) : here();
  if (places.length === 0)
    throw new Refusal("modelMissing", `There is no model in ${store.folder}. See pawl models list.`);
  const checks: Check[] = [];
  for (const place of places) {
    show(`Verifying ${printable(place.name)}\n`);
    const { name, state, role, advice = "" } = listingOf(store, place);
    const ready = state === "ready" && role !== undefined;
    checks.push(ready ? await tryModel(name, role, localSettings(role, place, vision)) : failed(name, advice, ""));
  }
  const rows = checks.map(({ name, ok, found, advice }) => [
    ok ? "ok" : "FAIL",
    name,
    ok ? `${found} ${advice}` : advice,
  ]);
  finish(flags, { checks }, table(rows), allPassed(checks) ? EXIT.done : EXIT.notAchieved);
}

export function addModels(program: Command): void {
  const models = program.command("models").description("list, fetch, export and verify vision models");
  const python = ["--python <program>", "a Python that has PyTorch and transformers", "python3"] as const;
  addCommand(models, "list", "show the models that Pawl knows, and which are here").action((flags: CommonFlags) =>
    onDisk(() => {
      const store = storeFor(flags);
      report(flags, store, store.places());
    }),
  );
  addCommand(models, "fetch", "download models from the hub, check them and export them to ONNX")
    .argument("<model...>", "a listed name, or the hub's owner/name")
    .option("--revision <commit>", "without it, a listed model's pinned commit, or else main")
    .option("--no-export", "only download the weights")
    .option(...python)
    .action((names: string[], flags: Flags) => onDisk(() => fetch(names, flags)));
  addCommand(models, "export", "export weights to ONNX; uses no network")
    .argument("<model>", "the name to give it, or a folder that starts with ./ or /")
    .option("--from <folder>", "the weights; without it, those that were fetched")
    .option(...python)
    .action((name: string, flags: Flags) => onDisk(() => exportOne(name, flags)));
  addCommand(models, "verify", "compare each file's checksum, load the model and show it one picture")
    .argument("[model...]", "without any, those that the cell names, or else all that are here")
    .action((names: string[], flags: CommonFlags) => onDisk(() => verify(names, flags)));
}
