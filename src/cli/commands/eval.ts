import { parse, resolve } from "node:path";
import type { Command } from "commander";
import { CellStation } from "../../app/trials/cell-station.js";
import type { Entrants } from "../../app/trials/entrants.js";
import type { EvalPlan } from "../../app/trials/eval-file.js";
import { type EvalRow, Evaluation } from "../../app/trials/evaluation.js";
import { filesIn, publish } from "../../app/trials/publish.js";
import { withServers } from "../../app/trials/serve-all.js";
import { runUserCommand } from "../../app/trials/user-command.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import { percent } from "../../trials/names.js";
import { Halt, playTurns } from "../../trials/night.js";
import { formatDifferences } from "../../trials/table.js";
import { addCommand, EXIT, finish } from "../common.js";
import { addEvalFlags, type EvalFlags, evalFrom, isEvalPath } from "../eval-flags.js";
import { onDisk } from "../on-disk.js";
import { Person } from "../person.js";
import { onInterrupt } from "../signals.js";
import { table } from "../table.js";

const NOTIFY_SECONDS = 60;
// It does not name the next policy, so that nobody can favour one.
const RESET_QUESTION = "Reset the cell, stand clear, and press Enter. The arm then moves.";
const COLUMNS = ["trials", "successes", "unaided", "assisted", "failed", "unknown", "errors"] as const;

const say = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

const isKept = ({ reason }: Halt): boolean => reason === "stopped" || reason === "needsPerson";

/** Resolves with the cell closed, and with why the trials halted if they did. */
async function runTrials(
  plan: EvalPlan,
  entrants: Entrants,
  evaluation: Evaluation,
  { root, out, retryErrors = false }: EvalFlags & { readonly root: string },
): Promise<Halt | undefined> {
  const turns = evaluation.turnsLeft(retryErrors);
  const all = plan.trials * entrants.policies.length;
  let done = all - turns.length;
  for (const warning of evaluation.superseded) say(`warning  ${warning}`);
  if (done > 0) say(`${done} of ${all} trials are already in ${root}.`);
  if (turns.length === 0) return undefined;
  return withServers(entrants, async (served) => {
    const person = new Person();
    const askPerson = (signal: AbortSignal) => person.pressesEnter(RESET_QUESTION, signal);
    const station = new CellStation({ ...served, plan, out, root, folders: evaluation.folders, askPerson });
    const release = onInterrupt((signal) => station.interrupt(signal));
    try {
      await playTurns(turns, {
        station,
        maxFaults: plan.maxFaults,
        onResult(turn, result) {
          evaluation.keep(turn, result);
          const who = plan.reset.person ? "" : `, ${served.policies[turn.policy]?.name}`;
          const why = result.why === undefined ? "" : `. ${result.why}`;
          say(
            `[${++done}/${all}] round ${turn.round}${who}: ${result.grade} after ${result.seconds.toFixed(1)} s${why}`,
          );
        },
        onFailedReset: ({ round }, why) => say(`fault    Round ${round}: ${why}`),
      });
      return undefined;
    } catch (error) {
      if (error instanceof Refusal && !station.hasBegun) throw error;
      // Whatever ends the night, somebody must hear of it.
      const halt = error instanceof Halt ? error : new Halt("needsPerson", messageOf(error));
      if (halt.reason !== "faults") station.latch(halt.message);
      if (isKept(halt)) await onDisk(() => evaluation.keepStop(halt.message)).catch((e) => say(messageOf(e)));
      return halt;
    } finally {
      person.close();
      await station.close().finally(release);
    }
  });
}

async function notify(
  { notify: command, folder }: EvalPlan,
  halt: { readonly reason: Halt["reason"] | "error"; readonly message: string } | undefined,
  page: string,
): Promise<void> {
  if (command === undefined) return;
  const environment = {
    PAWL_EVENT: halt?.reason ?? "finished",
    PAWL_MESSAGE: printable(halt?.message ?? "Every trial has run."),
    PAWL_REPORT: page,
  };
  const why = await runUserCommand(command, { folder, timeoutSeconds: NOTIFY_SECONDS, environment, mayLinger: true });
  if (why) say(`warning  The notification command failed: ${why}.`);
}

const formatRows = (rows: readonly EvalRow[]): string =>
  table([
    ["policy", ...COLUMNS, "95% interval"],
    ...rows.map((row) => [
      row.policy,
      ...COLUMNS.map((key) => `${row[key]}`),
      row.successInterval.map(percent).join(" to "),
    ]),
  ]);

function describeTruth(rows: readonly EvalRow[]): string | undefined {
  if (rows.every(({ agreed }) => agreed === undefined)) return undefined;
  const [agreed, trials, wrong] = (["agreed", "trials", "falseSuccesses"] as const).map((key) =>
    rows.reduce((sum, row) => sum + (row[key] ?? 0), 0),
  );
  return `The simulator's truth, which the gate never saw, agrees on ${agreed} of ${trials}; ${wrong} false successes.`;
}

async function evaluate(taskOrFile: string | undefined, flags: EvalFlags): Promise<void> {
  const { plan, entrants } = evalFrom(taskOrFile, flags);
  const name = isEvalPath(taskOrFile) ? parse(taskOrFile).name : "eval";
  const root = resolve(flags.out, name);
  const files = filesIn(root);
  const evaluation = await onDisk(() => new Evaluation(root, plan, entrants.policies));
  if (!flags.report) evaluation.passStop(flags.clearStop === true);
  const halt = flags.report
    ? undefined
    : await runTrials(plan, entrants, evaluation, { ...flags, root }).catch(async (error) => {
        // A model can take minutes to fail to load, and by then its user has gone home.
        await notify(plan, { reason: "error", message: messageOf(error) }, files.page);
        throw error;
      });

  const halted = halt && { reason: halt.reason, message: halt.message };
  const summary = () => {
    const { rows, findings } = evaluation.summary(name, halt?.message);
    return { findings, document: { rows, differences: findings.differences, halted } };
  };
  const write = (): void => publish(root, summary().findings, summary().document);
  let unwritten: string | undefined;
  const attempt = (work: () => unknown) =>
    onDisk(work).catch((error) => {
      unwritten = `The report could not be written: ${messageOf(error)}`;
    });
  // The failures' pages can take minutes, and the call for a person must not wait for them.
  await attempt(write);
  if (!flags.report) await notify(plan, halt, files.page);
  if (halt?.reason !== "interrupted") await attempt(() => evaluation.drawFailures().then(write));

  const { findings, document } = summary();
  const paragraphs = [
    printable(findings.warnings.join(" ")),
    formatRows(document.rows),
    formatDifferences(findings.rows, findings.differences),
    describeTruth(document.rows),
    halt && printable(`Halted: ${halt.message} The same command goes on${isKept(halt) ? ", with --clear-stop" : ""}.`),
    printable(unwritten ?? `The report is ${files.page}`),
  ];
  const short = halt?.reason === "needsPerson" || unwritten !== undefined;
  const status = halt && halt.reason !== "needsPerson" ? EXIT.stopped : short ? EXIT.notAchieved : EXIT.done;
  finish(flags, { ...document, files: unwritten ? undefined : files }, paragraphs.filter(Boolean).join("\n\n"), status);
}

export function addEval(program: Command): void {
  addEvalFlags(addCommand(program, "eval", "run repeated trials on a cell, scored by the gate"))
    .argument("[task]", "the instruction, or a YAML or JSON file that describes the trials")
    .action(evaluate);
}
