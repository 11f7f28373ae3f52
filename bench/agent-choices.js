// Lets a model that is too small to write a pose drive the embedded cell: it picks a thing, a height and the grip.
// node bench/agent-choices.js URL MODEL [FIRST_SEED] [EPISODES] [REQUESTS]
import * as v from "valibot";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";

const [url, model, firstSeed = 3000, episodes = 3, requests = 8] = process.argv.slice(2);
const THINGS = ["red cube", "green cube", "blue cube", "yellow cube", "bin"];
const PROMPT = `You control a robot's gripper. Work on the "subgoal". Choose the "thing" to go to, whether to stop \
"above" it or go "down" to it, and whether the gripper is then "open" or "closed".`;

function choices() {
  const seen = new Map();
  const fields = {
    thing: v.picklist(THINGS),
    height: v.picklist(["above", "down"]),
    gripper: v.picklist(["open", "closed"]),
  };
  return {
    embodiment: (own) => ({ ...own, fields, prompt: () => PROMPT }),
    observation: (own) => ({
      async observe(signal) {
        const { pictures, state } = await own.observe(signal);
        for (const { name, centre } of [...(state.objects ?? []), ...state.places]) seen.set(name, centre);
        return { pictures, state: { things: [...seen.keys()], fingers: state.robot.fingers } };
      },
    }),
    actions: (own) => ({
      decode({ thing, height, gripper }) {
        if (!seen.has(thing)) return `no ${thing} has been seen`;
        const [x, y, z] = seen.get(thing);
        return own.decode({ values: [x, y, height === "down" ? z : 0.2, 0, 1, 0, 0, gripper === "open" ? 0 : 1] });
      },
    }),
    strategy: () => ({
      async decide({ ask, previous }) {
        const question = { name: "choice", instructions: "", schema: v.object(fields), context: { previous } };
        return (await ask({ ...question, commandsIn: (reply) => [reply] })).goals;
      },
    }),
  };
}

for (let seed = Number(firstSeed); seed < Number(firstSeed) + Number(episodes); seed++) {
  const settings = {
    "task.skill": "agent-goal",
    // At zero it repeats its first choice.
    "models.agent": { url, model, deadlineSeconds: 300, maxTokens: 200, temperature: 0.8 },
    "agent.maxRequests": Number(requests),
    "embedded.seed": seed,
  };
  const session = await Session.open(loadConfig(undefined, Object.entries(settings)), { agent: choices() });
  const [replies, moves] = [[], []];
  session.onNews((news) => {
    if (news.type === "agentReply") replies.push(news.text?.replace(/\s+/g, " "));
    if (news.type === "agentMove") moves.push(news.outcome);
  });
  await session.start();
  const { outcome, cause } = await session.runTask(session.plan(session.simulator.instruction));
  await session.cell.close();
  const { success, falseAdvances, limitViolations } = session.simulator.scorer.score();
  await session.close();
  const score = { seed, outcome, cause: cause?.code, success, falseAdvances, limitViolations };
  console.log(JSON.stringify({ ...score, moves, replies }));
}
