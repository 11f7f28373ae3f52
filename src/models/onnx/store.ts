// Where models lie on disk, and what they are called.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { CATALOGUE, type Listed } from "./catalogue.js";
import { gapsIn, MANIFEST, type Manifest, readManifest } from "./manifest.js";

const NAME = /^(\w[\w.-]{0,95}\/)?\w[\w.-]{0,95}$/;

export interface Place {
  readonly name: string;
  /** Holds the export. */
  readonly folder: string;
  /** Holds what was fetched. A model that is named by its folder has none. */
  readonly weights?: string;
  /** Its name on the hub, if it has one. */
  readonly repo?: string | undefined;
  readonly listed?: Listed | undefined;
}

/** For a command in a message, which may be pasted into a shell. */
export const quoted = (word: string): string =>
  /^[\w./:@=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export class Store {
  readonly folder: string;

  constructor(private readonly stated: string | undefined) {
    const { PAWL_MODELS, XDG_DATA_HOME } = process.env;
    this.folder = resolve(
      stated ?? (PAWL_MODELS || join(XDG_DATA_HOME || join(homedir(), ".local/share"), "pawl/models")),
    );
  }

  /** Takes a listed model's name, a hub's `owner/name`, the name of an own export, or a folder. Throws a `Refusal`. */
  place(given: string): Place {
    if (/^\.{0,2}\//.test(given) || isAbsolute(given)) return { name: basename(given), folder: resolve(given) };
    if (!NAME.test(given) || given.includes("--")) {
      const step = "Write it like dinov2-small or facebook/dinov2-base, or start a folder with ./ or /.";
      throw new Refusal("unknownModel", `${JSON.stringify(given.slice(0, 100))} is not a model's name. ${step}`);
    }
    const listed = CATALOGUE.find(({ name, repo }) => name === given || repo === given);
    const name = listed?.name ?? given;
    const entry = name.replace("/", "--");
    const repo = listed?.repo ?? (given.includes("/") ? given : undefined);
    return { name, folder: join(this.folder, entry), weights: join(this.folder, ".weights", entry), repo, listed };
  }

  /** The listed models, and then any other that has been exported here. */
  places(): Place[] {
    const entries = existsSync(this.folder) ? readdirSync(this.folder).sort() : [];
    const exported = entries.filter((entry) => existsSync(join(this.folder, entry, MANIFEST)));
    const names = exported
      .map((entry) => entry.replace("--", "/"))
      .filter((name) => NAME.test(name) && !name.includes("--"));
    return [...new Set([...CATALOGUE.map(({ name }) => name), ...names])].map((name) => this.place(name));
  }

  /** A sentence that says how to get the model. */
  remedy({ name, repo, weights, folder }: Place): string {
    const here = this.stated === undefined ? "" : ` --set ${quoted(`vision.folder=${this.folder}`)}`;
    if (repo) return `Get it with: pawl models fetch ${repo}${here}`;
    if (!weights)
      return `Copy a model's folder there, or make one with: pawl models export ${quoted(folder)} --from WEIGHTS`;
    const known = suggest(
      name,
      this.places().map((place) => place.name),
    );
    return `${known} For weights of your own: pawl models export ${name} --from WEIGHTS${here}`;
  }

  /** Quick: it reads only the manifest. Throws a `Refusal`, with the command that gets the model. */
  manifestOf(place: Place): Manifest {
    if (!existsSync(join(place.folder, MANIFEST))) {
      throw new Refusal("modelMissing", `There is no model in ${place.folder}. ${this.remedy(place)}`);
    }
    const manifest = readManifest(place.folder);
    const [gap] = gapsIn(place.folder, manifest.files);
    if (gap) throw new Refusal("badModel", `${gap} ${this.remedy(place)}`);
    return manifest;
  }
}
