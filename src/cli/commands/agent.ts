import type { Command } from "commander";
import { serveScriptedModel } from "../../sim/scripted-model/server.js";
import { screenOf } from "../cell-flags.js";
import { addCommand, type CommonFlags, finish, parsePort } from "../command.js";
import { onInterrupt } from "../signals.js";

const USUAL_PORT = 8080;

async function serve(flags: CommonFlags & { readonly port: number }): Promise<void> {
  const { url, model, close } = await serveScriptedModel(flags.port);
  let release = (): void => {};
  await new Promise((stop) => {
    release = onInterrupt(stop);
    screenOf(flags).write(`serving  ${url} as "${model}": a script, not a language model\n`);
  });
  release();
  await close();
  finish(flags, { url, model }, "The stand-in has stopped.");
}

export function addAgent(program: Command): void {
  const agent = program.command("agent").description("try a language model as the controller, without one");
  addCommand(agent, "stand-in", "serve a script in the place of the agent's model, until stopped")
    .option("--port <n>", "on the loopback interface; 0 takes a free one", parsePort, USUAL_PORT)
    .action(serve);
}
