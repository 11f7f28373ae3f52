import { readFileSync } from "node:fs";
import t from "tap";
import { workflowTask } from "#pawl/app/open-workflow.js";
import { RelievedSkill } from "#pawl/skills/relieved-skill.js";
import { chatServer } from "../support/chat.js";
import { pawl } from "../support/cli.js";
import { CLEAN } from "../support/episode.js";
import { chain, save, tool } from "../support/graphs.js";
import { LONG } from "../support/long.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";
import { agentEpisode, PICK, scripted, stateOf } from "./rig.js";

const QUICK = { "embedded.latency.chatSeconds": 0.05 };
const MISS = { ...QUICK, "embedded.disturb": "miss", "embedded.seed": 3000 };

t.test("agent-goal hears of a miss from the gate, and the report shows every request", async (t) => {
  const hostile = "<script>alert(1)</script>";
  const { url, requests } = await chatServer(t, (request, index) => (index === 0 ? hostile : scripted(request)));
  const out = scratch(t);
  const flags = ["--skill=agent-goal", "--disturb=miss", "--seed=3000", `--set=models.agent.url=${url}`];
  const { json, status } = await pawl([
    "run",
    ...flags,
    "--set=embedded.latency.chatSeconds=0.05",
    "--out",
    out,
    "--json",
  ]);
  t.has({ ...json, status }, { status: 0, outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true } });
  t.same(
    json.subgoals[0].verdicts.filter((verdict) => verdict !== "unknown"),
    ["failed", "achieved"],
  );
  t.equal(json.tokens.agent.calls, requests.length);
  const told = requests.flatMap((request) => stateOf(request).gate).find(({ verdict }) => verdict === "failed");
  t.match(told, { effect: "held(red cube)", evidence: ["the fingers closed on nothing"], new: true });

  const kept = (await itemsOf(json.recording)).find(({ type }) => type === "policyPicture");
  t.same(Buffer.from(kept.data), requests[0].pictures[0], "the very picture is recorded");
  t.has((await pawl(["replay", json.recording, "--json"])).json, { identical: true });
  const page = readFileSync((await pawl(["report", json.recording, "--out", out, "--json"])).json.report, "utf8");
  const cards = page.split('<article class="call request').slice(1);
  t.equal(cards.length, requests.length);
  t.equal(cards[0].match(/data:image\/jpeg/g).length, 2);
  t.match(cards[0], /cannot be used.*not one JSON object.*&#60;script/s);
  t.match(cards[1], /Correction 1.*Nothing has moved.*accepted.*reached/s);
  t.notMatch(page, hostile);
});

t.test("agent-chunk does the same, in DROID's layout", async (t) => {
  const run = await agentEpisode(t, scripted, { ...MISS, "task.skill": "agent-chunk", "agent.embodiment": "droid" });
  t.has(run, { outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true } });
  t.same([run.verdicts[0], run.rungs], [["failed", "achieved"], ["policyRetries"]]);
});

t.test("without the gate's words the script takes its miss for done, and Pawl steps in", LONG, async (t) => {
  const deaf = (request) => {
    request.body.messages[1].content = JSON.stringify({ ...stateOf(request), gate: [] });
    return scripted(request);
  };
  const run = await agentEpisode(t, deaf, { ...MISS, "task.skill": "agent-chunk" }, { instruction: PICK });
  t.has(run, { outcome: "achieved", rungs: ["policyRetries", "retry"], truth: CLEAN });
});

t.test("the agent relieves a policy whose retries are spent", async (t) => {
  const relief = { "task.skill": "policy", "recovery.retries": 0, "recovery.agentTries": 1 };
  const run = await agentEpisode(t, scripted, { ...MISS, ...relief, "agent.recoveryMode": "chunk" });
  t.has(run, { outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true } });
  t.same(run.rungs, ["policyRetries", "agent"]);
  t.match(stateOf(run.requests[0]), {
    subgoal: PICK,
    gate: [{ verdict: "failed" }, { robotDid: "let the agent try" }],
  });
});

t.test("its tries are bounded too", async (t) => {
  const relief = { "task.skill": "policy", "recovery.retries": 0, "recovery.agentTries": 2, "agent.marks": false };
  const run = await agentEpisode(t, () => "done", { ...MISS, ...relief });
  t.same([run.outcome, run.rungs], ["needs_person", ["policyRetries", "agent", "agent", "askPerson"]]);
});

t.test("the policy has the arm back for the next thing", LONG, async (t) => {
  const relief = { "task.skill": "policy", "recovery.retries": 0, "recovery.agentTries": 1 };
  const instruction = "put the red cube in the bin, then pick up the blue cube";
  const run = await agentEpisode(t, scripted, { ...MISS, ...relief }, { instruction });
  t.has(run, { outcome: "achieved", pointer: 3, truth: { ...CLEAN, success: true } });
  t.notOk(run.requests.some((request) => /blue/.test(stateOf(request).subgoal)));
});

t.test("a task with no subgoals is the policy's, whoever had the arm last", async (t) => {
  const calls = [];
  const part = (name) => ({ halt() {}, run: (prompt) => calls.push([name, prompt]) });
  const skill = new RelievedSkill(part("policy"), part("agent"), { hold() {} });
  skill.assign({ text: PICK, relieved: true });
  skill.run("the whole task", 1);
  skill.halt();
  skill.run("wave", 2);
  t.same(calls, [
    ["agent", PICK],
    ["policy", "wave"],
  ]);
});

async function asTool(t, answer, nodes) {
  const { url } = await chatServer(t, answer);
  const file = save(t, { ...chain(nodes), nodes: { ...nodes, done: chain({}).nodes.done } });
  const play = async (session) => session.runTask(await workflowTask(session, { file, instruction: PICK }));
  return recorded(scratch(t), { ...QUICK, "models.agent.url": url, "recording.enabled": false }, { play });
}

const pick = tool("agent.run", { prompt: "pick up the {object}", object: "red cube", mode: "chunk" });

t.test("a workflow calls it as a tool", async (t) => {
  const verify = tool("gate.verify", { effect: "held", subject: "red cube" });
  t.has(await asTool(t, scripted, { pick, verify }), { outcome: "achieved" });
});

t.test("where its done earns nothing either", async (t) => {
  t.has(await asTool(t, () => "done", { pick }), { outcome: "needs_person" });
});

t.test("and its failure is a fault that no graph catches", async (t) => {
  t.has(await asTool(t, () => "?", { pick }), { outcome: "stopped", cause: { code: "policyInvalid" } });
});
