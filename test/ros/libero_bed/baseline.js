// One of `pawl bench`'s baselines on a ROS cell. They bypass the gate, so `pawl run` does not offer them.
import { parseArgs } from "node:util";
import { playBaseline } from "#pawl/app/play-baseline.js";
import { Session } from "#pawl/app/session.js";
import { configFrom, EXIT, finish } from "#pawl/cli/command.js";
import { Refusal } from "#pawl/core/errors.js";

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    config: text,
    out: text,
    slower: { ...text, default: "1" },
    set: { ...text, multiple: true },
    json: { type: "boolean" },
  },
});
const [gate, instruction] = positionals;

async function play(session) {
  if (gate === "vlm" && !session.parts.verifier)
    throw new Refusal("noVerifier", "--gate vlm needs a model that sees. Add --set models.verifier.url=URL.");
  const task = session.plan(instruction);
  const unplanned = gate !== "none" && task.subgoals.length === 0;
  let fault;
  await session.start();
  const report = (progress) => {
    fault = progress.fault ?? fault;
    session.report(progress);
  };
  const ending = await playBaseline(session, unplanned ? "none" : gate, task, report, Number(flags.slower));
  if (ending.outcome === "stopped") return { ...ending, cause: session.cell.reflex.stop() ?? fault };
  const cause = { code: "noSubgoals", message: "The task has no subgoals, so the policy ran alone." };
  return unplanned ? { ...ending, outcome: "unverified", cause } : ending;
}

let session;
try {
  session = await Session.open(configFrom(flags));
  finish(flags, await play(session), "");
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  finish(flags, { error: { code: error.code, message: error.message } }, "", EXIT.refused);
} finally {
  await session?.close();
}
