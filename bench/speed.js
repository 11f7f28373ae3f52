// The table of docs/speed.md: each of Pawl's hot paths beside a peer, in turns within one run.
import { cpus, loadavg } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { markdown, short } from "./speed/figures.js";
import { reflexStep } from "./speed/reflex.js";
import { bareRoundTrip, loadedRoundTrip } from "./speed/round-trip.js";
import { pointTracking } from "./speed/tracker.js";
import { triggerToVerdict } from "./speed/verdict.js";

const ROWS = {
  ros: { work: "Joint sample to command, 1 kHz", measure: bareRoundTrip },
  loaded: { work: "The same with cameras, looks and recording", measure: loadedRoundTrip },
  reflex: { work: "Reflex step, 7 joints", measure: reflexStep },
  tracker: { work: "Point tracking, equal accuracy", measure: pointTracking },
  verdict: { work: "Trigger to verdict, model-free", measure: triggerToVerdict },
};

const whole = (least, most) => (text) => {
  if (!/^\d+$/.test(text) || text < least || text > most)
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  return Number(text);
};

function rowNames(text) {
  const names = text.split(",");
  if (names.every((name) => Object.hasOwn(ROWS, name))) return names;
  throw new InvalidArgumentError(`Choose from ${Object.keys(ROWS).join(", ")}.`);
}

const options = new Command("npm run bench:speed --")
  .addOption(new Option("--rows <names>", "a comma list").argParser(rowNames).default(Object.keys(ROWS)))
  .option("--seconds <n>", "timed seconds for each responder in the ROS rows", whole(1, 300), 15)
  .option("--domain <id>", "the ROS domain, on loopback", whole(0, 232), 84)
  .option("--llm-url <url>", "an OpenAI-compatible base URL, for the verdict row")
  .option("--llm-model <name>", "the model there")
  .option("--profile", "show where the round trip's time goes; it slows Pawl a little")
  .option("--json", "print everything as JSON")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

function cellsOf(work, { figure, unit, pawl, peer, theirs, ratio, target, met, aim }) {
  const amount = (value) => `${short(value)} ${unit}`;
  return {
    Work: work,
    Figure: figure,
    Pawl: amount(pawl),
    Peer: peer && `${amount(theirs)}, ${peer}`,
    Ratio: ratio?.toPrecision(ratio < 1 ? 2 : 3),
    Target: `${ratio === undefined ? amount(target) : target}${aim ? " (an aim)" : ""}`,
    Met: met ? "yes" : "no",
  };
}

const machine = { processor: cpus()[0].model, cores: cpus().length, loadAtStart: loadavg()[0], node: process.version };
const rows = [];
for (const name of options.rows) {
  const { work, measure } = ROWS[name];
  console.error(`Measuring: ${work}`);
  try {
    rows.push({ name, work, ...(await measure(options)) });
  } catch (error) {
    rows.push({ name, work, error: error.message });
  }
}

if (options.json) {
  console.log(JSON.stringify({ version: 1, ...machine, profiled: options.profile === true, rows }));
} else {
  for (const { work, details = [] } of rows.filter(({ details }) => details))
    console.log(`\n${work}\n\n${details.map(markdown).join("\n\n")}`);
  const table = rows.flatMap(({ work, lines = [] }) => lines.map((line, index) => cellsOf(index ? "" : work, line)));
  const { processor, cores, loadAtStart, node } = machine;
  console.log(`\n${processor}, ${cores} cores, Node ${node}, load ${loadAtStart.toFixed(1)} at the start\n`);
  if (table.length > 0) console.log(markdown(table));
  for (const { work, skipped, error } of rows) {
    if (skipped) console.log(`"${work}" was skipped, since ${skipped}.`);
    if (error) console.log(`"${work}" could not be measured: ${error}`);
  }
}
const missed = rows.some(({ lines = [] }) => lines.some(({ met, aim }) => !met && !aim));
process.exitCode = rows.some(({ error }) => error) ? 2 : missed ? 1 : 0;
