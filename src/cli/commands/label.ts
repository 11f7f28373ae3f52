import type { Command } from "commander";
import { LABEL_PORT, serveLabelling } from "../../console/label/server.js";
import { printable } from "../../core/words.js";
import { LookDesk } from "../../learn/looks/desk.js";
import { LookSet } from "../../learn/looks/set.js";
import { addCommand, type CommonFlags, configFrom, finish, parsePort } from "../command.js";
import { onInterrupt } from "../signals.js";

interface LabelFlags extends CommonFlags {
  readonly port?: number;
}

async function label(folder: string, flags: LabelFlags): Promise<void> {
  // The file's port is left to the cell's daemon. Only one that is given on this command line is taken.
  const set = [`console.port=${LABEL_PORT}`, ...(flags.set ?? [])];
  const settings = configFrom({ ...flags, set }, { "console.port": flags.port }).console;
  const desk = new LookDesk(new LookSet(folder));
  const say = (text: string) => (flags.json ? process.stderr : process.stdout).write(`${printable(text)}\n`);
  const progress = (): string => {
    const { answered, looks, doubtful } = desk.pile();
    return `${answered} of ${looks} looks are answered, and ${doubtful} of the rest are in doubt.`;
  };

  const served = await serveLabelling(settings, desk, (text) => say(`warning  ${text}`));
  await new Promise<void>((resolve) => {
    const release = onInterrupt(() => {
      release();
      resolve();
    });
    say(`${progress()} Each answer is saved at once; end with Ctrl-C.`);
    say(`console  ${served.url}`);
  });
  await served.close();
  const { looks, answered, doubtful } = desk.pile();
  finish(flags, { looks, answered, doubtful }, progress());
}

export function addLabel(program: Command): void {
  addCommand(program, "label", "serve a page on which to label collected looks, least certain first")
    .argument("<set>", "the folder that pawl collect wrote")
    .option("--port <n>", `0 takes a free one; without it, ${LABEL_PORT}`, parsePort)
    .action(label);
}
