import { dirname } from "node:path";
import type { Command } from "commander";
import type { Config } from "../../app/config/schema.js";
import { Session } from "../../app/session.js";
import { type ShownSearch, searchAndShow } from "../../app/shown-search.js";
import { Refusal } from "../../core/errors.js";
import type { OrientedBox } from "../../core/grounding.js";
import { counted, printable } from "../../core/words.js";
import { withoutParking } from "../../robot/serial/settings.js";
import { addModelFlags, type CellFlags, cellConfigFrom } from "../cell-flags.js";
import { addCommand, EXIT, finish, parseNumber } from "../command.js";
import { onInterrupt } from "../signals.js";

interface Flags extends CellFlags {
  readonly outside?: readonly string[];
}

const STATUS = { found: EXIT.done, none: EXIT.notAchieved, error: EXIT.stopped } as const;

/** A shadow cannot command the arm. A cell that can have none, such as a serial one, is given no policy and no task. */
function stillConfig(flags: Flags): Config {
  try {
    return cellConfigFrom(flags, { "task.shadow": true });
  } catch (error) {
    if (!(error instanceof Refusal && error.message.includes("task.shadow"))) throw error;
    return withoutParking(cellConfigFrom(flags, { "task.shadow": false, "task.skill": "geometric" }));
  }
}

function describeBox({ centre, yaw, halfMetres }: OrientedBox): string {
  const sides = halfMetres.map((half) => Math.round(2000 * half)).join(" by ");
  const at = centre.map((metres) => metres.toFixed(3)).join(", ");
  return `${sides} mm at [${at}] m, turned ${Math.round((180 * yaw) / Math.PI)}°`;
}

function summarise({ answer, code, why, things, proposals, pictures }: ShownSearch): string {
  const others = proposals.filter(
    (each) => !things.some((it) => it.camera === each.camera && it.letter === each.letter),
  );
  const line = ({ camera, letter = "-", box }: ShownSearch["proposals"][0] | ShownSearch["things"][0]): string =>
    `  ${camera} ${letter}  ${box ? describeBox(box) : "not measured"}`;
  const [crop] = proposals;
  return [
    answer === "found" ? `found ${counted(things.length, "thing")}` : `${answer}${code ? ` (${code})` : ""}: ${why}`,
    ...things.map((thing) => `${line(thing)}: ${thing.name ?? "no name"}`),
    ...(others.length > 0 ? ["Also in view:", ...others.map(line)] : []),
    ...pictures.map((file) => `The picture is ${file}`),
    ...(crop ? [`${dirname(crop.picture)} also holds each letter's crop, to copy for objects.NAME.picture.`] : []),
  ]
    .map(printable)
    .join("\n");
}

export function addFind(program: Command): void {
  addModelFlags(addCommand(program, "find", "look for a thing and save the marked picture; moves nothing"))
    .argument("[name]", 'in plain words, such as "the cube left of the bin"; without it, every thing on the table')
    .option("--outside <name>", "leave out what is in or on this; may repeat", (v, all: string[] = []) => [...all, v])
    .option("--scene <name>", "embedded cell only")
    .option("--seed <n>", "embedded cell only", parseNumber)
    .action(async (name: string | undefined, flags: Flags) => {
      const { outside = [] } = flags;
      const session = await Session.open(stillConfig(flags));
      const interrupted = new AbortController();
      let started = false;
      const release = onInterrupt(() => {
        interrupted.abort(new Refusal("interrupted", "Pawl was stopped before it had an answer."));
        if (!started && !session.simulator) void session.cell.close();
      });
      try {
        const lack = [name, ...outside].map((each) => session.finder.lacks(each)).find(Boolean);
        if (lack) throw new Refusal("cannotFind", lack);
        if (name !== undefined && session.cameraFinder.grounder.words.place(name))
          throw new Refusal(
            "cannotFind",
            `${JSON.stringify(name)} is a place, which the cell file states. Name a thing.`,
          );
        await session.start();
        started = true;
        const shown = await searchAndShow(session, { name, outside }, flags.out, interrupted.signal);
        finish(flags, shown, summarise(shown), STATUS[shown.answer]);
      } finally {
        await session.close();
        release();
      }
    });
}
