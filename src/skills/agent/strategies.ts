import * as v from "valibot";
import type { AgentTurn, Goal, Strategy } from "../../core/agent.js";

const PREVIOUS = `"previous" is your last reply, and what came of it: "reached", "blocked" (the arm stopped short) or \
"timeout". Do not send a blocked command again unchanged.`;
const DONE = `Set "done" to true only if the subgoal is achieved already. Nothing then moves, and the robot checks.`;

const done = v.optional(v.boolean());
const words = { done: { done: true } };

/** `agent-goal`: one goal at a time. */
export class GoalStrategy implements Strategy {
  #last: object | undefined;

  async decide({ ask, fields, previous }: AgentTurn): Promise<readonly Goal[] | "done"> {
    const { reply, goals } = await ask<{ done?: boolean | undefined }>({
      name: "goal",
      instructions: `Reply with one command: the next goal. ${PREVIOUS} ${DONE}`,
      schema: v.partial(v.object({ ...fields, done })),
      words,
      context: { previous: previous && { ...this.#last, outcome: previous.outcome, why: previous.why } },
      commandsIn: (given) => (given.done ? [] : [given]),
    });
    const { done: finished, ...command } = reply;
    this.#last = command;
    return finished ? "done" : goals;
  }
}

type Commands = readonly Record<string, unknown>[];

/** `agent-chunk`: a short sequence, played without a look in between. */
export class ChunkStrategy implements Strategy {
  #last: Commands | undefined;

  constructor(private readonly most: number) {}

  async decide({ ask, fields, previous }: AgentTurn): Promise<readonly Goal[] | "done"> {
    const { most } = this;
    const list = v.pipe(v.array(v.object(fields)), v.metadata({ maxItems: most }));
    const { reply, goals } = await ask<{ commands?: Commands | undefined; done?: boolean | undefined }>({
      name: "chunk",
      instructions: `Reply with 1 to ${most} commands. They are played in turn, until one is not reached. ${PREVIOUS} \
Its "reached" counts the commands that were. ${DONE}`,
      schema: v.object({ commands: v.optional(list), done }),
      words,
      context: { previous: previous && { commands: this.#last, ...previous } },
      commandsIn({ commands = [], done: finished }) {
        if (finished) return [];
        const fits = commands.length >= 1 && commands.length <= most;
        return fits ? commands : `"commands" must have 1 to ${most} commands, and has ${commands.length}`;
      },
    });
    this.#last = reply.commands;
    return reply.done ? "done" : goals;
  }
}
