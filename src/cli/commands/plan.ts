import type { Command } from "commander";
import { formatEffect } from "../../core/effects.js";
import { planTask } from "../../task/plan.js";
import { addCommand, type CommonFlags, finish } from "../command.js";

export function addPlan(program: Command): void {
  addCommand(program, "plan", "show a task's subgoals; moves nothing")
    .argument("<task>")
    .action((task: string, flags: CommonFlags) => {
      const subgoals = planTask(task).map(({ text, effect }) => ({ text, effect: formatEffect(effect) }));
      finish(flags, { subgoals }, subgoals.map(({ text, effect }, i) => `${i + 1}. ${text}: ${effect}`).join("\n"));
    });
}
