import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { displacedConsoles } from "../../console/displaced.js";
import type { Entry } from "../../console/protocol.js";
import { NoAnswer, Remote, type Taken } from "../../console/remote.js";
import { type ConsoleSettings, DEFAULT_HOST, DEFAULT_PORT, tokenOf, urlOf } from "../../console/settings.js";
import { nodeName } from "../../core/drawing.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { ANSWER_WARNING, ANSWERS, type CellStatus, type Drawing, type Order } from "../../core/operator.js";
import { addCommand, type CommonFlags, EXIT, finish, parseNumber } from "../common.js";
import { printable, Terminal } from "../terminal.js";
import { addWorkflowFlags, type WorkflowFlags, workflowOrderFrom } from "../workflow-flags.js";

interface Flags extends CommonFlags, WorkflowFlags {
  readonly url?: URL;
  readonly tokenFile?: string;
  readonly timeoutSeconds: number;
  readonly wait?: boolean;
  readonly question?: number;
}

const PLAIN_ORDERS = {
  pause: "brake and keep the grip",
  clear: "unlatch a stop; moves nothing",
  cancel: "give the task up; moves nothing",
} as const;
const ANSWER_HELP = {
  confirm: "answer the open question with yes; the arm moves",
  reject: "answer the open question with no; the arm moves",
  retry: "let Pawl try again; the arm moves",
} as const;

function parseUrl(text: string): URL {
  const whole = text.includes("://") ? text : `http://${text}`;
  if (URL.canParse(whole) && /^https?:$/.test(new URL(whole).protocol)) return new URL(whole);
  throw new InvalidArgumentError(`It must be an address such as ${urlOf({ host: DEFAULT_HOST, port: DEFAULT_PORT })}.`);
}

function parseTimeout(text: string): number {
  const seconds = parseNumber(text);
  if (seconds < 0.2 || seconds > 3600) throw new InvalidArgumentError("It must be from 0.2 to 3600.");
  return seconds;
}

function parseBox(text: string): Drawing["box"] {
  const [left, top, right, bottom, more] = text.split(",").map(parseNumber);
  if (left === undefined || top === undefined || right === undefined || bottom === undefined || more !== undefined)
    throw new InvalidArgumentError("It must be four shares of the picture, such as 0.4,0.5,0.6,0.7.");
  return { left, top, right, bottom };
}

/** Only the console's own keys must be sound: the rest of the file may have been broken since the daemon read it. */
async function statedSettings({ config: file, set = [] }: Flags): Promise<ConsoleSettings> {
  if (file === undefined && set.length === 0) return { host: DEFAULT_HOST, port: DEFAULT_PORT, allowedHosts: [] };
  const { formatProblem, inspectConfig, parseOverride } = await import("../../app/config/load.js");
  const { config, problems } = inspectConfig(file, set.map(parseOverride));
  const { schema } = await import("../../app/config/schema.js");
  const others = Object.keys(schema).filter((section) => section !== "console");
  const problem = problems.find(({ where }) => !others.includes(where.split(".")[0] ?? ""));
  if (problem === undefined) return config.console;
  const cause = `${file ?? "The config"} does not say where the console is: ${formatProblem(problem)}`;
  throw new Refusal("badConfig", `${cause}\nGive --url with the address that the daemon printed.`);
}

/** A stop goes to the default port all the same, since that can only help. */
function checkSole(stopping: boolean): void {
  const others = displacedConsoles();
  if (others.length === 0) return;
  const cause = `Another Pawl found port ${DEFAULT_PORT} taken, and is at ${printable(others.join(", "))}.`;
  if (!stopping) throw new Refusal("whichDaemon", `${cause} Say which you mean with --url.`);
  process.stderr.write(`pawl: ${cause} THIS DOES NOT STOP IT: give --url.\n`);
  // After the stop's own reply has set it.
  process.once("beforeExit", () => (process.exitCode ||= EXIT.notAchieved));
}

async function remoteFor(flags: Flags, stopping: boolean): Promise<Remote> {
  const { url, tokenFile, timeoutSeconds } = flags;
  const reach = (at: URL, token: string | undefined) => new Remote({ url: at, token, client: "ctl", timeoutSeconds });
  if (url === undefined) {
    const settings = await statedSettings(flags);
    if (settings.port === 0)
      throw new Refusal("badUsage", "console.port is 0, so the daemon chose its own. Give --url with its address.");
    if (settings.port === DEFAULT_PORT) checkSole(stopping);
    return reach(new URL(urlOf(settings)), tokenOf(tokenFile === undefined ? settings : { tokenFile }));
  }
  if (tokenFile !== undefined) return reach(url, tokenOf({ tokenFile }));
  const token = await statedSettings(flags)
    .then(tokenOf)
    .catch((error) => {
      process.stderr.write(`pawl: going on without the config's token. ${printable(messageOf(error))}\n`);
      return tokenOf({});
    });
  return reach(url, token);
}

function describe({ cell, state, task, question, stop, allowed }: CellStatus): string[] {
  const mark = (index: number, pointer: number) => (index < pointer ? "earned" : index === pointer ? "pointer" : "");
  const rows: (readonly [string, string | undefined])[] = [
    ["cell", cell],
    ["state", state],
    ["task", task?.instruction],
    ...(task?.subgoals ?? []).map(({ text }, i) => [`  ${mark(i, task?.pointer ?? 0)}`, `${i + 1}. ${text}`] as const),
    ["count", task?.workflow && String(task.workflow.count)],
    ["outcome", task?.outcome && [task.outcome, task.cause?.message].filter(Boolean).join(": ")],
    ["recording", task?.recording],
    ["question", question && `${question.id}. ${question.why} ${question.text} ${ANSWER_WARNING}`],
    ["stop", stop && `${stop.code}: ${stop.message}`],
    ["allowed", allowed.join(", ")],
  ];
  return rows.filter(([, text]) => text).map(([label, text]) => `${label.padEnd(10)}${text}`);
}

function exitOf({ state, task }: CellStatus): number {
  if (task?.outcome === "achieved") return EXIT.done;
  return state === "stopped" ? EXIT.stopped : EXIT.notAchieved;
}

/** The daemon's words are another program's, so they may not steer the terminal either. */
async function talk(flags: Flags, work: (remote: Remote) => Promise<void>, stopping = false): Promise<void> {
  const remote = await remoteFor(flags, stopping);
  try {
    await work(remote);
  } catch (error) {
    if (error instanceof Refusal) throw new Refusal(error.code, printable(error.message));
    if (!(error instanceof NoAnswer)) throw error;
    if (flags.json) finish(flags, { error: { code: error.code, message: error.message } }, "");
    process.stderr.write(`pawl: ${error.message}\n`);
    process.exitCode = EXIT.notAchieved;
  }
}

function print(flags: Flags, { message, status }: Taken): void {
  const lines = flags.wait ? describe(status) : [message];
  const result = { message, ...status, outcome: flags.wait ? status.task?.outcome : undefined };
  finish(flags, result, lines.map(printable).join("\n"), flags.wait ? exitOf(status) : EXIT.done);
}

function give(flags: Flags, order: Order): Promise<void> {
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout, () => undefined);
  function follow(news: Entry): void {
    if (news.type === "order") terminal.say(`${news.order.order}, by ${news.by}`);
    else if (news.type === "node") terminal.say(`${nodeName(news)} failed: ${news.error}`);
    else if (news.type === "verdict") terminal.show({ ...news, pictures: [] });
    else if (news.type !== "task" && news.type !== "result") terminal.show(news);
  }
  return talk(flags, async (remote) => print(flags, await remote.give(order, flags.wait ? follow : undefined)));
}

async function taskOf(flags: Flags, task: string | undefined): Promise<Order> {
  const { until } = flags;
  const { file, inputs } = (await workflowOrderFrom(flags, task)) ?? {};
  // The daemon has another working folder, or is on another computer.
  if (file !== undefined)
    return { order: "task", workflow: existsSync(file) ? resolve(file) : file, inputs, task, until };
  if (task === undefined) throw new Refusal("badUsage", "Give a task, or a graph with --workflow.");
  return { order: "task", task, until };
}

export function addCtl(program: Command): void {
  // The flags are the parent's, so that they may stand before the order or after it.
  const ctl = addCommand(program, "ctl", "talk to a running daemon")
    .option("--url <url>", "the console's address, as the daemon printed it; without it, the config's", parseUrl)
    .option("--token-file <file>", "holds the console's token; without it, the config's or PAWL_CONSOLE_TOKEN")
    .option("--timeout-seconds <n>", "the longest wait for the daemon's reply", parseTimeout, 10)
    .configureHelp({ showGlobalOptions: true });
  const add = (name: string, description: string, act: (flags: Flags, command: Command) => Promise<void>): Command => {
    const command = ctl.command(name).description(description);
    return command.action(() => act(command.optsWithGlobals<Flags>(), command));
  };
  const wait = (): Option => new Option("--wait", "follow the task until it ends, pauses or asks, and exit as it does");

  add("status", "show the state, the task and any question or stop", (flags) =>
    talk(flags, async (remote) => {
      const { status, problems } = await remote.status();
      const lines = [...describe(status), ...problems.map((problem) => `problem   ${problem}`)];
      finish(flags, { ...status, problems }, lines.map(printable).join("\n"));
    }),
  );
  addWorkflowFlags(
    add("task [task]", "start a task", async (flags, { args }) => give(flags, await taskOf(flags, args[0]))),
  )
    .option("--until <question>", "do not plan: the task is done when this is answered yes")
    .addOption(wait());
  add("stop", "brake, keep the grip and latch", (flags) =>
    talk(flags, async (remote) => print(flags, await remote.stop()), true),
  );
  add("resume", "clear a stop, and go on with the task", (flags) => give(flags, { order: "resume" })).addOption(wait());
  for (const order of ["pause", "clear", "cancel"] as const)
    add(order, PLAIN_ORDERS[order], (flags) => give(flags, { order }));
  for (const order of ANSWERS) {
    add(order, ANSWER_HELP[order], (flags) => give(flags, { order, question: flags.question }))
      .option("--question <id>", "refuse if the open question is another", parseNumber)
      .addOption(wait());
  }
  add("name <name>", "name what lies in a box on a camera's picture", (flags, command) =>
    give(flags, { order: "name", name: command.args[0] ?? "", ...command.opts<Omit<Drawing, "name">>() }),
  )
    .addOption(new Option("--kind <kind>", "what it is").choices(["object", "place"]).default("object"))
    .requiredOption("--camera <name>", "whose picture")
    .requiredOption("--box <left,top,right,bottom>", "in shares of its width and height, from the top left", parseBox);
}
