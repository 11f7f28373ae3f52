// npm run fuzz -- [--seconds N] [--seed N] [--case N] [TARGET...]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { run, SANITISED, sourcesOf } from "../native/build.js";
import { ROOT } from "../native/scope.js";
import { FOUND, TARGETS } from "./cases.js";
import { sanitisedAddon, sanitiserEnvironment } from "./sanitised-addons.js";

const FOLDER = join(ROOT, "build/fuzz");
const ALL = ["cdr", ...TARGETS];
const ADDONS = { messages: "pawl_reflex", urdf: "pawl_reflex", images: "pawl_vision" };
const HANG_MS = 60_000;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** libFuzzer, which follows coverage, from the valid samples of the target "messages". */
async function fuzzCdr({ seed, seconds }) {
  const [program, corpus] = [join(FOLDER, "cdr"), join(FOLDER, "cdr-corpus")];
  const sources = sourcesOf(join(import.meta.dirname, "cdr_fuzzer.cpp"));
  await run("clang++", [...SANITISED, "-fsanitize=fuzzer", ...sources, "-o", program]).catch(({ message }) =>
    refuse(`Cannot build the CDR fuzzer. Install clang and libclang-rt-dev, or name other targets.\n${message}`),
  );
  rmSync(corpus, { recursive: true, force: true });
  mkdirSync(corpus);
  const { SAMPLES } = await import("./targets/messages.js");
  for (const [index, bytes] of SAMPLES.entries()) writeFileSync(join(corpus, `sample-${index}`), bytes);
  const limits = [`-max_total_time=${Math.ceil(seconds)}`, "-timeout=10", "-malloc_limit_mb=64"];
  try {
    const { stderr } = await run(program, [corpus, `-seed=${seed}`, ...limits], { cwd: FOLDER, maxBuffer: 2 ** 26 });
    const [, cases, edges] = /#(\d+)\s+DONE\s+cov: (\d+)/.exec(stderr);
    console.log(`cdr: ${cases} cases, ${edges} edges, 0 findings`);
    return true;
  } catch (error) {
    console.log(`${error.stderr?.slice(-4000) ?? error.stack}\ncdr: the input is in ${FOLDER}`);
    return false;
  }
}

/** A crash or a hang takes the child with it, so this names the case. */
async function fuzz(name, settings) {
  const progress = join(FOLDER, `${name}.case`);
  writeFileSync(progress, "");
  const addon = ADDONS[name];
  const addons = addon ? { [addon]: await sanitisedAddon(addon) } : {};
  const env = { ...process.env, ...(addon && (await sanitiserEnvironment())) };
  const words = [join(import.meta.dirname, "child.js"), JSON.stringify({ name, progress, addons, ...settings })];
  const child = spawn(process.execPath, ["--max-old-space-size=400", ...words], { env, stdio: "inherit" });
  const underWay = () => readFileSync(progress, "utf8").trim();
  let last;
  const watch = setInterval(() => {
    if (underWay() === last) child.kill("SIGKILL");
    last = underWay();
  }, HANG_MS);
  const [code] = await once(child, "exit");
  clearInterval(watch);
  if (code !== 0 && code !== FOUND) {
    console.log(`${name}, --seed ${settings.seed} --case ${underWay()}: it ${child.killed ? "hung" : "crashed"}.`);
  }
  return code === 0;
}

const { values, positionals } = parseArgs({
  options: {
    seconds: { type: "string", default: "10" },
    seed: { type: "string", default: "1" },
    case: { type: "string" },
  },
  allowPositionals: true,
});
const settings = {
  seconds: Number(values.seconds),
  seed: Number(values.seed),
  only: values.case && Number(values.case),
};
if (!(settings.seconds > 0) || ![settings.seed - 1, settings.only ?? 0].every((n) => Number.isInteger(n) && n >= 0)) {
  refuse("--seconds takes a number above 0, --seed a whole number from 1, and --case one from 0.");
}
if (!positionals.every((name) => ALL.includes(name))) refuse(`Name some of ${ALL.join(", ")}, or none for all.`);

mkdirSync(FOLDER, { recursive: true });
for (const name of positionals.length > 0 ? positionals : ALL) {
  if (!(await (name === "cdr" ? fuzzCdr(settings) : fuzz(name, settings)))) process.exitCode = 1;
}
