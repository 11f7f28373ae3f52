// Scores a real VLM as the verifier, on windows from embedded episodes, against the simulator's truth.
// node bench/verifier.js URL [--model NAME] [--each N] [--first-seed N] [--config FILE] [--set key=value]…
import { parseArgs } from "node:util";
import { loadConfig, parseOverride } from "#pawl/app/config/load.js";
import { openChat } from "#pawl/app/open-chat.js";
import { Session } from "#pawl/app/session.js";
import { sleep } from "#pawl/core/clock.js";
import { formatEffect } from "#pawl/core/effects.js";
import { VlmVerifier } from "#pawl/evidence/verifier/vlm-verifier.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";

const DISTURBANCES = ["none", "miss", "misplace"];
/** A window counts only if the truth was the same for longer than the window lasts. */
const STEADY_SECONDS = 0.6;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    each: { type: "string", default: "3" },
    "first-seed": { type: "string", default: "3000" },
    config: { type: "string" },
    set: { type: "string", multiple: true, default: [] },
  },
});
const configWith = (settings) =>
  loadConfig(values.config, [...values.set.map(parseOverride), ...Object.entries(settings)]);

/** Plays an episode with no VLM, while a verifier for each subgoal looks on and its requests are kept. */
async function windowsOf(disturb, seed) {
  const config = configWith({ "embedded.disturb": disturb, "embedded.seed": seed, "models.verifier.enabled": false });
  const session = await Session.open(config);
  const { clock } = session.cell;
  const pixels = new WorkerPixels(clock);
  const task = session.plan(session.simulator.instruction);
  const windows = [];
  await session.start();
  const verifiers = task.subgoals.map((subgoal, index) => {
    let [truth, since] = [undefined, 0];
    const follow = () => {
      const now = session.simulator.scorer.score([subgoal.effect]).success;
      if (now !== truth) [truth, since] = [now, clock.now()];
      clock.after(0.05, follow);
    };
    follow();
    const ask = async (request) => {
      const where = `seed ${seed}, ${disturb}, ${clock.now().toFixed(1)} s`;
      if (clock.now() - since >= STEADY_SECONDS)
        windows.push({ effect: formatEffect(subgoal.effect), truth, where, request });
      return { noAnswer: "aborted" };
    };
    const parts = { clock, pixels, feeds: session.senses.feeds, settings: config.verifier, health: config.evidence };
    const verifier = new VlmVerifier({ ...parts, chat: { sees: true, ask }, stepSeconds: 0.05 });
    verifier.watch(subgoal, index, 0);
    return verifier;
  });
  await session.runTask(task);
  await sleep(clock, 2);
  for (const verifier of verifiers) verifier.halt();
  await session.close();
  await pixels.close();
  return windows;
}

const spread = (all, count) =>
  all.length <= count
    ? all
    : Array.from({ length: count }, (_, i) => all[Math.floor(((i + 0.5) * all.length) / count)]);

const calls = [];
const stated = { "models.url": positionals[0], "models.model": values.model };
const chat = openChat("verifier", configWith(stated), undefined, (call) => calls.push(call));
if (chat === undefined) {
  console.error("Give the base URL of an OpenAI-compatible server, such as http://localhost:8080/v1.");
  process.exit(2);
}

const windows = [];
for (const [i, disturb] of DISTURBANCES.entries())
  windows.push(...(await windowsOf(disturb, Number(values["first-seed"]) + i)));

const rows = [];
for (const effect of new Set(windows.map((window) => window.effect))) {
  for (const truth of [true, false]) {
    const alike = windows.filter((window) => window.effect === effect && window.truth === truth);
    const row = { effect, truth, complete: 0, continue: 0, recover: 0, unsure: 0, "no answer": 0 };
    for (const { where, request } of spread(alike, Number(values.each))) {
      const { value, text, why } = await chat.ask(request);
      row[value?.answer ?? "no answer"] += 1;
      console.error(`${effect} is ${truth} (${where}): ${value?.answer ?? why}; ${JSON.stringify(text ?? "")}`);
    }
    rows.push(row);
  }
}
console.table(rows);
const mean = (key) => (calls.reduce((sum, call) => sum + call[key], 0) / calls.length).toFixed(0);
console.log(`A call took ${mean("seconds")} s, ${mean("promptTokens")} tokens in and ${mean("completionTokens")} out.`);
