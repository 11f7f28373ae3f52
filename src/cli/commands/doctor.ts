import type { Command } from "commander";
import type { Config } from "../../app/config/schema.js";
import { allPassed, type Check } from "../../app/doctor/check.js";
import { examine } from "../../app/doctor/doctor.js";
import { Refusal } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { counted, printable } from "../../core/words.js";
import { CAMERAS } from "../../sim/cameras.js";
import { addCellFlags, type CellFlags, cellConfigFrom, watched } from "../cell-flags.js";
import { addCommand, EXIT, finish, parseNumber } from "../command.js";

const MAX_SECONDS = 60;

interface DoctorFlags extends CellFlags {
  readonly seconds: number;
  readonly trainingFrame?: readonly string[];
}

function trainingFrames(given: readonly string[], { cell, cameras }: Config): Map<string, string> {
  const names = cell.kind === "embedded" ? CAMERAS.map(({ name }) => name) : Object.keys(cameras);
  return new Map(
    given.map((pair) => {
      const [, camera = pair, file] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
      if (file !== undefined && names.includes(camera)) return [camera, file];
      throw new Refusal("badUsage", `--training-frame takes a camera's name, = and a file. ${suggest(camera, names)}`);
    }),
  );
}

function report(checks: readonly Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, ok, found, advice }) => {
    const [mark, text] = ok ? [advice ? "note" : "ok", `${found} ${advice}`.trim()] : ["FAIL", advice];
    return printable(`${mark.padEnd(5)} ${name.padEnd(width)}  ${text}`);
  });
  const failures = checks.filter(({ ok }) => !ok).length;
  const sum = `${counted(failures, "check")} failed. Others may depend on them, so run this again after each fix.`;
  return [...lines, "", failures === 0 ? "Every check passed. Nothing was moved." : sum].join("\n");
}

export function addDoctor(program: Command): void {
  addCellFlags(addCommand(program, "doctor", "check a live cell, and say what to do about each failure; moves nothing"))
    .option("--seconds <n>", "how long to listen to the topics", parseNumber, 2)
    .option(
      "--training-frame <camera=file>",
      "lays it over that camera's picture, under --out; may repeat",
      (pair, all: string[] = []) => [...all, pair],
    )
    .action(async (flags: DoctorFlags) => {
      if (!(flags.seconds >= 0.5 && flags.seconds <= MAX_SECONDS))
        throw new Refusal("badUsage", `--seconds must be from 0.5 to ${MAX_SECONDS}.`);
      const config = watched(cellConfigFrom(flags));
      const training = { frames: trainingFrames(flags.trainingFrame ?? [], config), out: flags.out };
      const checks = await examine(config, { seconds: flags.seconds, training });
      finish(flags, { checks }, report(checks), allPassed(checks) ? EXIT.done : EXIT.notAchieved);
    });
}
