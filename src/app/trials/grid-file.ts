import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { SKILL_NAMES } from "../../core/skills.js";
import type { Inputs } from "../../core/workflow.js";
import { LAYOUTS } from "../../sim/layouts.js";
import { SCENE_NAMES } from "../../sim/scenes.js";
import { GATES, type Gate } from "../../trials/episode.js";
import type { Threshold } from "../../trials/threshold.js";
import { integer, isMap, Leaf, number, optional, path, table } from "../config/fields.js";
import type { Override } from "../config/load.js";
import type { Problem } from "../config/read-section.js";
import {
  command,
  inspectFile,
  listOf,
  type Named,
  names,
  overridesOf,
  policies,
  policiesOf,
  settings,
  version,
} from "./fields.js";
import type { Suite } from "./suite.js";

export const MAX_EPISODES_PER_ROW = 10_000;
export const MAX_SEED = 2 ** 52;

/** An axis that is left out takes its one value from the config. */
export interface Grid {
  /** Its file's. */
  readonly folder: string;
  readonly config?: string | undefined;
  readonly overrides: readonly Override[];
  readonly scenes?: readonly string[] | undefined;
  readonly suites?: readonly Suite[] | undefined;
  readonly layouts?: readonly string[] | undefined;
  readonly disturbances?: readonly string[] | undefined;
  readonly variants?: readonly Named[] | undefined;
  /** What moves the arm. */
  readonly movers?: readonly Mover[] | undefined;
  readonly inputs?: Inputs | undefined;
  readonly policies?: readonly Named[] | undefined;
  readonly gates: readonly Gate[];
  readonly episodes: number;
  readonly firstSeed: number;
  readonly threshold: Threshold;
}

export interface Mover {
  readonly skill?: string | undefined;
  readonly workflow?: { readonly name: string; readonly file: string } | undefined;
}

export const PLAIN_GRID: Grid = {
  folder: resolve(),
  overrides: [],
  gates: ["evidence"],
  episodes: 10,
  firstSeed: 1,
  threshold: {},
};

const schema = {
  version,
  config: optional(path({ doc: "An embedded cell's file." })),
  set: settings("Config keys for every row."),
  scenes: names("The embedded cell's scenes.", SCENE_NAMES),
  suites: table("Other simulators.", {
    command: command("It plays one episode."),
    timeoutSeconds: number({ doc: "For one episode, by the wall clock.", default: 1800, min: 1, max: 86_400 }),
  }),
  layouts: names("Where the cubes lie.", LAYOUTS),
  disturbances: names("Join names with + to have them in one episode."),
  variants: new Leaf<Readonly<Record<string, Readonly<Record<string, unknown>> | null>>>({
    doc: "Config keys, under a name for each set.",
    default: {},
    expects: '"name: {key: value}" entries',
    accepts: (value) => isMap(value) && Object.values(value).every((each) => each === null || isMap(each)),
    sensitive: true,
  }),
  skills: names("What moves the arm.", SKILL_NAMES),
  workflows: names("Graphs, by file or by a shipped one's name."),
  inputs: optional(new Leaf<Inputs>({ doc: "The graphs' inputs.", expects: '"name: value" lines', accepts: isMap })),
  policies,
  gates: names("Who advances the pointer.", GATES),
  episodes: integer({ doc: "In each row.", default: PLAIN_GRID.episodes, min: 1, max: MAX_EPISODES_PER_ROW }),
  firstSeed: integer({ doc: "Every row has the same seeds.", default: PLAIN_GRID.firstSeed, min: 0, max: MAX_SEED }),
  threshold: {
    minSuccessRate: optional(number({ doc: "Of each of Pawl's rows.", min: 0, max: 1 })),
    maxFalseHolds: optional(integer({ doc: "In each of Pawl's rows.", min: 0, max: 1e9 })),
  },
};

/** For `pawl check`: no cell file or preset has any of these keys. */
export const isGrid = (stated: unknown): boolean =>
  isMap(stated) && !("cell" in stated) && Object.keys(schema).some((key) => key !== "version" && key in stated);

const unlessEmpty = <T>(list: readonly T[]): readonly T[] | undefined => (list.length > 0 ? list : undefined);

/** The grid is sound only if there are no problems. */
export function inspectGrid(file: string): { grid: Grid; problems: Problem[] } {
  const { values, problems, folder } = inspectFile(file, schema);
  if (problems.length > 0) return { grid: PLAIN_GRID, problems };
  const workflows = (listOf(values.workflows) ?? []).map((name) => ({
    workflow: { name, file: existsSync(resolve(folder, name)) ? resolve(folder, name) : name },
  }));
  const grid: Grid = {
    folder,
    config: values.config && resolve(folder, values.config),
    overrides: overridesOf(values.set, folder),
    scenes: listOf(values.scenes),
    suites: unlessEmpty(Object.entries(values.suites).map(([name, suite]) => ({ name, ...suite, folder }))),
    layouts: listOf(values.layouts),
    disturbances: listOf(values.disturbances),
    variants: unlessEmpty(
      Object.entries(values.variants).map(([name, set]) => ({ name, overrides: overridesOf(set ?? {}, folder) })),
    ),
    movers: unlessEmpty<Mover>([...(listOf(values.skills) ?? []).map((skill) => ({ skill })), ...workflows]),
    inputs: values.inputs,
    policies: unlessEmpty(policiesOf(values.policies, folder)),
    gates: listOf(values.gates) ?? PLAIN_GRID.gates,
    episodes: values.episodes,
    firstSeed: values.firstSeed,
    threshold: values.threshold,
  };
  if (grid.inputs && workflows.length === 0)
    problems.push({ where: "inputs", message: "is for graphs. Name one under workflows." });
  return { grid, problems };
}
