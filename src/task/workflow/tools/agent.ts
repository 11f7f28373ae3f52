import * as v from "valibot";
import { AGENT_MODES } from "../../../core/agent.js";
import { Obstacle } from "../../../core/skills.js";
import { define, ToolError } from "./define.js";
import { filled } from "./turn.js";
import { name, relation, text, whole } from "./values.js";

export const AGENT = {
  "agent.run": define({
    moves: true,
    inputs: {
      prompt: text,
      mode: v.optional(v.picklist(AGENT_MODES, AGENT_MODES.join(" or ")), "goal"),
      max_steps: v.optional(whole(1, 1000), 10),
      object: v.optional(name),
      target: v.optional(name),
      relation: v.optional(relation),
    },
    lacks: ({ agent }) => agent.lacks(),
    run({ gate, agent }, { prompt, mode, max_steps: maxSteps, object, target, relation }, call) {
      const turn = { prompt: filled(prompt, { object, target, relation }, "prompt"), mode, maxSteps };
      return gate.drive({ kind: "turn", object }, call, async (order) => {
        const { status, steps } = await agent.take(turn, order).catch((error) => {
          throw error instanceof Obstacle
            ? new ToolError(error.code, `The agent cannot go on: ${error.message}.`)
            : error;
        });
        if (status === "max_steps") gate.ranOut?.();
        return { status, num_steps: steps };
      });
    },
  }),
};
