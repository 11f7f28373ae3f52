import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../core/errors.js";
import { readUserText } from "../../../core/files.js";
import type { Findings, Node } from "../graph.js";
import { hasPlaceholder } from "../text.js";
import { portOf, scriptPath } from "./paths.js";
import { ScriptWorker } from "./script-worker.js";

const MAX_SCRIPT_BYTES = 256 * 1024;
const MAX_FILES = 64;
const LINKING = { scriptBusySeconds: 30, scriptMegabytes: 256 };

type Sources = Record<string, string>;

/** Reads and compiles the nodes' scripts, so that a run needs no disk and an edit cannot change it half way. */
export async function readScripts(
  folder: string,
  nodes: readonly Node[],
  findings: Findings,
): Promise<{ scripts: Sources; ports: string[] }> {
  const sources: Sources = {};
  const ports = new Set<string>();
  let worker: ScriptWorker | undefined;
  const read = (path: string): void => {
    if (sources[path] !== undefined) return;
    if (Object.keys(sources).length >= MAX_FILES) throw new Error(`A graph may have ${MAX_FILES} script files.`);
    if (!existsSync(join(folder, path))) throw new Error(`${path} is not in ${folder}.`);
    sources[path] = readUserText(join(folder, path), MAX_SCRIPT_BYTES);
  };
  const link = async (entry: string): Promise<void> => {
    for (let wanted: string | undefined = entry; wanted !== undefined; ) {
      read(wanted);
      worker ??= new ScriptWorker(LINKING);
      const { missing, failure } = await worker.turn({ type: "link", entry, sources });
      if (failure && missing === undefined) throw new Error(failure.message);
      wanted = missing;
    }
  };
  const faults = new Map<string, string | undefined>();
  const faultOf = async (stated: string): Promise<string | undefined> => {
    try {
      const entry = scriptPath(portOf(stated));
      if (stated !== portOf(stated) && !existsSync(join(folder, entry))) {
        ports.add(stated);
        return `runs the Python script ${stated}, which needs a port to JavaScript. Save that as ${entry}; see docs/workflows.md.`;
      }
      await link(entry);
      return undefined;
    } catch (error) {
      return `cannot use its script. ${messageOf(error)}`;
    }
  };
  for (const { detail, where } of nodes.filter(({ detail }) => detail !== "" && !hasPlaceholder(detail))) {
    if (!faults.has(detail)) faults.set(detail, await faultOf(detail));
    const fault = faults.get(detail);
    if (fault !== undefined) findings.problem(where, fault);
  }
  await worker?.close();
  return { scripts: sources, ports: [...ports] };
}

/** The tools that a script's own text calls by a literal name. The rest are met only as it runs. */
export function toolsNamedBy(stated: string, sources: Readonly<Sources>): string[] {
  let source: string;
  try {
    source = sources[scriptPath(portOf(stated))] ?? "";
  } catch {
    // Its path has been reported.
    return [];
  }
  const calls = source.matchAll(/\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\btool\(\s*["'`]([\w.-]+)["'`]\s*[,)]/g);
  return [...new Set([...calls].flatMap(([, name]) => name ?? []))];
}
