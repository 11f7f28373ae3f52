import { spawn } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { endingOf } from "../../../core/child.js";
import { messageOf, Refusal } from "../../../core/errors.js";
import { serverText } from "../../server-text.js";
import { quoted } from "../store.js";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;
/** A model's config can name a backbone on the hub, which nothing would have pinned. */
const OFFLINE = { HF_HUB_OFFLINE: "1" };
const FIND_MISSING =
  "import importlib.util as u, sys; print(*(name for name in sys.argv[1:] if not u.find_spec(name)), end='')";

/** What each script imports. Each is installed under the same name. */
const PACKAGES = {
  fetch: ["huggingface_hub"],
  export: ["torch", "torchvision", "transformers", "onnx", "timm", "sentencepiece"],
  train: ["torch", "numpy", "onnx"],
} as const;
const SCRIPTS = { fetch: "vision_fetch.py", export: "vision_export.py", train: "head_train.py" } as const;

export type Job = keyof typeof PACKAGES;

/** The user's Python, which only `pawl models` and `pawl train` need. */
export class Python {
  /** @param show is given its progress as it comes. */
  constructor(
    private readonly program: string,
    readonly show: (text: string) => void,
  ) {}

  /** The packages that it has not got. Throws a `Refusal`. */
  async lacks(jobs: readonly Job[]): Promise<string[]> {
    const names = new Set(jobs.flatMap((job) => PACKAGES[job]));
    const missing = await this.#run(["-c", FIND_MISSING, ...names], "pythonMissing", "Name a Python 3 with --python.");
    return missing.split(" ").filter(Boolean);
  }

  /** A virtual environment in the folder, which is made and filled if need be. Throws a `Refusal`. */
  async environmentFor(jobs: readonly Job[], folder: string): Promise<Python> {
    const own = new Python(join(folder, "bin/python"), this.show);
    const step = "Install python3-venv and check the network, or name a Python that has PyTorch with --python.";
    const ready = join(folder, ".complete");
    const missing = existsSync(ready) ? await own.lacks(jobs) : [...new Set(jobs.flatMap((job) => PACKAGES[job]))];
    if (missing.length === 0) return own;
    this.show(`Installing ${missing.join(", ")} in ${folder}. That takes minutes and some gigabytes, once.\n`);
    // An interrupted install can leave a package that is found and does not work.
    if (!existsSync(ready)) await this.#run(["-m", "venv", "--clear", folder], "setUpFailed", step);
    rmSync(ready, { force: true });
    await own.#run(["-m", "pip", "install", "--quiet", "--no-compile", ...missing], "setUpFailed", step);
    writeFileSync(ready, "");
    return own;
  }

  /** So that a missing package is not found out after a long download. Throws a `Refusal`. */
  async require(...jobs: Job[]): Promise<void> {
    const missing = (await this.lacks(jobs)).join(" ");
    if (missing === "") return;
    const step = `Name another with --python, or run: ${quoted(this.program)} -m pip install ${missing}`;
    throw new Refusal("pythonMissing", `${this.program} lacks packages that this needs. ${step}`);
  }

  /** Gives what the script printed. Throws a `Refusal` that ends with `step`. */
  run(job: Job, args: readonly string[], step: string): Promise<string> {
    const script = fileURLToPath(new URL(`../../../../python/${SCRIPTS[job]}`, import.meta.url));
    return this.#run([script, "--", ...args], `${job}Failed`, step, job === "export" ? OFFLINE : {});
  }

  async #run(args: readonly string[], code: string, step: string, settings = {}): Promise<string> {
    const env = { HF_HUB_DISABLE_TELEMETRY: "1", ...process.env, ...settings };
    const child = spawn(this.program, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    // Pawl outlives an interruption, to clear away what is half made.
    const interrupt = (): void => void child.kill("SIGTERM");
    for (const name of SIGNALS) process.on(name, interrupt);
    const { status, signal, printed, lastWords } = await endingOf(child, this.show)
      .catch((error) => {
        throw new Refusal("pythonMissing", `Cannot run ${this.program} (${messageOf(error)}). Name one with --python.`);
      })
      .finally(() => {
        for (const name of SIGNALS) process.off(name, interrupt);
      });
    if (child.killed) throw new Refusal("interrupted", "It was interrupted. Run the same command to go on.");
    if (status === 0) return printed;
    const last = serverText(lastWords, []);
    const why = signal ? `was ended by ${signal}, perhaps for want of memory` : `failed: ${last.replace(/\.$/, "")}`;
    throw new Refusal(code, `${this.program} ${why}. ${step}`);
  }
}
