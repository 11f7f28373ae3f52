// A new strategy: the model is reminded of all its goals so far, and may call a tool before it answers.
import { type AgentTurn, type Goal, Pawl, type Strategy, serveScriptedModel } from "pawl";
import * as v from "valibot";

const HANDLING: Readonly<Record<string, string>> = { "red cube": "hard; take it by any two faces" };

class Remembering implements Strategy {
  history: { command: object; outcome?: string | undefined }[] = [];

  reset(): void {
    this.history = [];
  }

  async decide({ ask, fields, previous }: AgentTurn): Promise<readonly Goal[] | "done"> {
    const { history } = this;
    Object.assign(history.at(-1) ?? {}, { outcome: previous?.outcome });
    const handling: Record<string, string> = {};
    // Every request counts against the budget, which bounds this loop.
    for (;;) {
      const { reply, goals } = await ask({
        name: "step",
        instructions: 'Reply with the next goal, or set "done". To learn how to handle a thing, name it in "lookUp".',
        schema: v.partial(v.object({ ...fields, lookUp: v.nullable(v.string()), done: v.boolean() })),
        context: { history, handling },
        commandsIn: (given) => (given.done || given.lookUp ? [] : [given]),
      });
      if (reply.done) return "done";
      if (!reply.lookUp) {
        history.push({ command: reply });
        return goals;
      }
      handling[reply.lookUp] = HANDLING[reply.lookUp] ?? "nothing is known";
    }
  }
}

// A script stands in for the model. Give your own server's URL and model here.
const { url, model, close } = await serveScriptedModel();
const strategy = new Remembering();
const pawl = await Pawl.open({
  agent: { strategy: () => strategy },
  set: { "task.skill": "agent-goal", "models.agent": { url, model } },
});
try {
  const { outcome } = await pawl.run("pick up the red cube");
  console.log(`${outcome} after ${strategy.history.length} goals`);
} finally {
  await pawl.close();
  await close();
}
