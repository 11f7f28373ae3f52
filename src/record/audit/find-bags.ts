import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { MCAP_MAGIC } from "@mcap/core";
import { messageOf, Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { readYaml } from "../../core/yaml.js";

const METADATA = "metadata.yaml";
const MAX_METADATA_BYTES = 4 * 2 ** 20;
const MAX_TASK_BYTES = 16_384;
const MAX_DEPTH = 6;
const MAX_ENTRIES = 100_000;
const BAG_ENDING = /\.(mcap|db3|bag)(\.zstd)?$/i;

const inOrder = new Intl.Collator("en", { numeric: true }).compare;
export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith("."))
      .sort(inOrder);
  } catch (error) {
    throw new Refusal("badBag", `Cannot list ${folder}: ${messageOf(error)}. Check its permissions.`);
  }
}

function isCutShort(file: string): boolean {
  const descriptor = openSync(file, "r");
  try {
    const tail = Buffer.alloc(MCAP_MAGIC.length);
    readSync(descriptor, tail, 0, tail.length, Math.max(tail.length, fstatSync(descriptor).size - tail.length));
    return !tail.equals(Buffer.from(MCAP_MAGIC));
  } finally {
    closeSync(descriptor);
  }
}

/** A recorder that crashed leaves no metadata.yaml: only NAME/NAME_0.mcap and onwards, the last with no ending. */
function leftByCrash(folder: string): string[] | undefined {
  const names = entriesOf(folder).filter((name) => BAG_ENDING.test(name));
  if (!names.every((name, index) => name === `${basename(resolve(folder))}_${index}.mcap`)) return undefined;
  const files = names.map((name) => join(folder, name));
  const last = files.at(-1);
  return last !== undefined && statSync(last).isFile() && isCutShort(last) ? files : undefined;
}

/** A file, or a folder that rosbag2 wrote; any other folder holds bags. */
export const isOneBag = (path: string): boolean =>
  !isFolder(path) || existsSync(join(path, METADATA)) || leftByCrash(path) !== undefined;

export function bagsUnder(folder: string): string[] {
  const folders = new Set<string>();
  let entries = 0;
  const walk = (path: string, depth: number): string[] => {
    if (++entries > MAX_ENTRIES) {
      throw new Refusal("badBag", `${folder} holds over ${MAX_ENTRIES} entries. Name a folder inside it.`);
    }
    try {
      if (!isFolder(path)) return BAG_ENDING.test(path) ? [path] : [];
      // A link such as `latest` names a folder twice.
      if (folders.has(realpathSync(path))) return [];
      folders.add(realpathSync(path));
      if (isOneBag(path)) return [path];
    } catch {
      // It becomes a row, which says why it cannot be read.
      return [path];
    }
    return depth > MAX_DEPTH ? [] : entriesOf(path).flatMap((name) => walk(join(path, name), depth + 1));
  };
  const bags = walk(folder, 0);
  if (bags.length > 0) return bags;
  throw new Refusal("badBag", `${folder} holds no .mcap file and no rosbag2 folder. Name one that does.`);
}

function listedIn(metadata: string): string[] {
  const text = readUserText(metadata, MAX_METADATA_BYTES);
  try {
    const stated = readYaml(text) as { rosbag2_bagfile_information?: { relative_file_paths?: unknown } } | null;
    const listed = stated?.rosbag2_bagfile_information?.relative_file_paths;
    if (!Array.isArray(listed) || listed.length === 0) throw new Error("it lists no files");
    // Early releases put the folder's name before each file's.
    return listed.map((name) => join(dirname(metadata), basename(String(name))));
  } catch (error) {
    const why = messageOf(error).split("\n")[0];
    throw new Refusal("badBag", `Cannot use ${metadata}: ${why}. Mend it with: ros2 bag reindex`);
  }
}

function asMcap(bag: string, file: string): string {
  const unpacked = file.replace(/\.zstd$/i, "");
  if (/\.(db3|bag)$/i.test(unpacked)) {
    const convert = `rosbags-convert --src ${bag} --dst NEW --dst-storage mcap`;
    throw new Refusal("notMcap", `${file} is not stored as MCAP. Convert it (pip install rosbags): ${convert}`);
  }
  if (unpacked !== file && !existsSync(unpacked)) {
    throw new Refusal("notMcap", `${file} is compressed as a whole. Unpack it beside itself: zstd -d ${file}`);
  }
  if (!statSync(unpacked, { throwIfNoEntry: false })?.isFile()) {
    throw new Refusal("badBag", `There is no file ${unpacked}. Check the path, and that the whole bag was copied.`);
  }
  return unpacked;
}

/** One bag's MCAP files, in the order in which they were written. */
export function filesOf(bag: string): string[] {
  const metadata = join(bag, METADATA);
  const files = isFolder(bag) ? ((existsSync(metadata) ? undefined : leftByCrash(bag)) ?? listedIn(metadata)) : [bag];
  return files.map((file) => asMcap(bag, file));
}

/** The instruction in NAME.txt beside the bag, or else in task.txt in the folder of its files. */
export function taskBeside(bag: string): string | undefined {
  const places = isFolder(bag)
    ? [join(bag, "task.txt"), `${resolve(bag)}.txt`]
    : [`${bag.replace(BAG_ENDING, "")}.txt`, join(dirname(bag), "task.txt")];
  const file = places.find((place) => existsSync(place));
  if (file === undefined) return undefined;
  const lines = readUserText(file, MAX_TASK_BYTES)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
  if (lines.length <= 1) return lines[0];
  throw new Refusal(
    "badBag",
    `${file} has ${lines.length} lines, so the task is ambiguous. Keep one, and start others with #.`,
  );
}
