import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Pawl } from "pawl";
import t from "tap";
import { LONG } from "../support/long.js";
import { NODE_FLAGS } from "../support/node-flags.js";
import { scratch } from "../support/recorded.js";
import { BRIEF, NEARBY, PICK } from "./rig.js";

for (const [name, says] of Object.entries({
  "agent-embodiment": /^achieved\n$/,
  "agent-adapter": /^(tilt 0\.00 rad\n)+achieved\n$/,
  "agent-strategy": /^achieved after 3 goals\n$/,
})) {
  t.test(`the example ${name} works`, name === "agent-strategy" ? LONG : {}, async (t) => {
    const file = fileURLToPath(new URL(`../../dist/examples/${name}.js`, import.meta.url));
    const options = { cwd: scratch(t), env: { ...process.env, NODE_OPTIONS: "" } };
    t.match((await promisify(execFile)(process.execPath, [...NODE_FLAGS, file], options)).stdout, says);
  });
}

const set = { ...BRIEF, "task.skill": "agent-goal", "agent.maxRequests": 1, "recording.enabled": false };
const backend = () => ({ label: "mine", ask: async () => ({ value: { values: NEARBY }, text: "" }) });

async function run(t, agent, settings) {
  const pawl = await Pawl.open({ agent: { backend, ...agent }, set: { ...set, ...settings } });
  t.teardown(() => pawl.close());
  return pawl.run(PICK);
}

t.test("a backend and a motion generator of one's own need no server", async (t) => {
  const arrivals = [];
  const motion = (own, cell) => ({
    problem: (goals) => own.problem(goals),
    async drive([{ tool }], order) {
      arrivals.push(await cell.moves.toPose(tool, order));
      return { outcome: "reached", reached: 1 };
    },
  });
  t.has(await run(t, { motion }), { cause: { code: "modelBudgetSpent" } });
  t.same(arrivals, [true]);
});

t.test("a strategy's own goal is checked like the model's", async (t) => {
  const outcomes = [];
  const under = { tool: { position: [0.45, 0, -0.03], rotation: { w: 0, x: 0, y: 1, z: 0 } }, gripper: "open" };
  const decide = async ({ previous }) => (outcomes.push(previous) > 1 ? "done" : [under]);
  await run(t, { strategy: () => ({ decide }) }, { "recovery.retries": 0 });
  t.match(outcomes[1], { outcome: "blocked", reached: 0, why: /would go below the table/ });
});

t.test("a part that is none is refused, and one that throws latches a stop", async (t) => {
  await t.rejects(run(t, { stratgy: () => ({}) }), { code: "badAgent", message: /Did you mean "strategy"/ });
  await t.rejects(run(t, { actions: () => ({}) }), { code: "badAgent", message: /decode\(\)/ });
  const actions = () => ({
    decode() {
      throw new Error("a defect");
    },
  });
  t.match(await run(t, { actions }), { outcome: "stopped", cause: { code: "internalError", message: /a defect/ } });
});
