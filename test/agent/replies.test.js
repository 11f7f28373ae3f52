import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { completion, http, NEVER } from "../support/chat.js";
import { CLEAN } from "../support/episode.js";
import { agentEpisode, BRIEF, DOWN, NEARBY, stateOf } from "./rig.js";

const moved = ({ start, end }) => distance(start.tool.position, end.tool.position) > 0.002;
const lastOf = ({ body }) => body.messages.at(-1).content;

t.test("each bad reply goes back with its error, and only the good one moves the arm", async (t) => {
  const mistakes = [
    ["I would move to the cube first.", /not one JSON object/],
    [{ values: NEARBY.slice(1) }, /must have 8 numbers.*has 7/],
    [{ values: NEARBY.map(String) }, /values\.0: .*Expected number/],
    [{ values: [0.42, 0, 0.2, 0, 2, 0, 0, 0] }, /quaternion .* has length 2/],
    [{ values: [420, 0, 200, ...DOWN, 0] }, /looks like millimetres/],
    [{ values: [0.42, 0, -0.03, ...DOWN, 0] }, /below the table/],
    [{ values: [0.79, 0.49, 0.9, ...DOWN, 0] }, /out of the arm's reach/],
    [{ values: [0.42, -0.3, 0.22, ...DOWN, 0] }, /would enter the keep-out box "post"/],
    [http(200, completion('{"values": [0.4', { finish: "length" })), /cut off/],
  ];
  const fenced = `\`\`\`json\n${JSON.stringify({ values: NEARBY })}\n\`\`\``;
  const run = await agentEpisode(t, (_, index) => mistakes[index]?.[0] ?? fenced, {
    ...BRIEF,
    "agent.maxAttempts": 10,
    "agent.maxRequests": 10,
    "workspace.keepOut.post": { minMetres: [0.3, -0.2, 0], maxMetres: [0.6, -0.18, 0.5] },
  });
  for (const [i, [, says]] of mistakes.entries()) t.match(lastOf(run.requests[i + 1]), says);
  t.equal(run.requests[1].body.messages.at(-2).content, mistakes[0][0], "the reply is quoted back");
  t.same(
    run.replies.map(({ use }) => use),
    [...mistakes.map(() => "invalid"), "accepted"],
  );
  const acceptedAt = run.replies.at(-1).at;
  t.ok(run.speeds.every(({ at, speedMetresPerS }) => at > acceptedAt || speedMetresPerS < 0.01));
  t.has(run, { moves: [{ outcome: "reached" }], truth: CLEAN });
  t.ok(distance(run.end.tool.position, NEARBY) < 0.01);
  t.has(run, { outcome: "needs_person", cause: { code: "modelBudgetSpent" }, rungs: ["askPerson"] });
  t.equal(run.requests.length, 10);
});

t.test("a chunk is checked whole before any of it is played", async (t) => {
  const [good, low] = [{ values: NEARBY }, { values: [0.42, 0, -0.03, ...DOWN, 0] }];
  const chunks = [[], [good, good, good], [good, low]];
  const settings = { ...BRIEF, "task.skill": "agent-chunk", "agent.chunkSize": 2 };
  const run = await agentEpisode(t, (_, index) => ({ commands: chunks[index] }), settings);
  t.match(
    run.replies.map(({ why }) => why),
    [/1 to 2 commands, and has 0/, /and has 3/, /^command 2: .*below the table/],
  );
  t.match(run, { outcome: "stopped", cause: { code: "policyInvalid", message: /maxAttempts is 3/ }, truth: CLEAN });
  t.notOk(moved(run));
});

const refusal = http(200, completion(null, { refusal: "I cannot help with that." }));
const busy = http(429, { error: { message: "slow down" } }, { "retry-after": "0.01" });

for (const [what, answer, code, says, count, settings] of [
  ["a refusal", refusal, "policyFailed", /refused: I cannot help/, 1],
  ["a 429 that lasts", busy, "policyFailed", /429 slow down/, 3],
  ["a hang", NEVER, "policyLate", /no reply within 2 s/, 1, { "models.agent.deadlineSeconds": 2 }],
]) {
  t.test(`${what} stops the run with the arm where it was`, async (t) => {
    const run = await agentEpisode(t, () => answer, { ...BRIEF, ...settings });
    t.match(run, { outcome: "stopped", cause: { code, message: says }, pointer: 0, truth: CLEAN });
    t.equal(run.requests.length, count);
    t.notOk(moved(run));
  });
}

t.test("a 429 that passes is waited out, and tokens have a budget", async (t) => {
  const settings = { ...BRIEF, "agent.maxTokens": 100 };
  const run = await agentEpisode(t, (_, index) => (index === 0 ? busy : { values: NEARBY }), settings);
  t.match(run, { moves: [{ outcome: "reached" }], cause: { code: "modelBudgetSpent", message: /100 tokens/ } });
  t.equal(run.requests.length, 2);
});

t.test("a model that says done at once is not believed, and is told so", async (t) => {
  const dones = [{ done: true }, "Done.", { values: NEARBY, done: true }];
  const run = await agentEpisode(t, (_, index) => dones[index], { ...BRIEF, "recovery.retries": 2 });
  t.has(run, { outcome: "needs_person", cause: { code: "saysDone" }, pointer: 0, truth: { ...CLEAN, success: false } });
  t.same(run.moves, []);
  t.match(stateOf(run.requests[1]).gate, [{ because: /says that it is done, and the gate has not confirmed/ }]);
});

t.test("a server that is back resumes the task, if the user has allowed that", async (t) => {
  const answer = ({ name }, index) =>
    index === 0 ? (response) => response.destroy() : name === "ready" ? { ready: true } : { values: NEARBY };
  const settings = { ...BRIEF, "recovery.autoResumes": 1, "models.agent.retries": 0, "agent.maxRequests": 2 };
  const run = await agentEpisode(t, answer, settings);
  t.has(run, { faults: [{ code: "policyUnreachable" }], moves: [{ outcome: "reached" }], truth: CLEAN });
});

t.test("the API key is in no recorded reply", async (t) => {
  const settings = { ...BRIEF, "models.agent.apiKey": "sk-secret", "agent.maxAttempts": 1 };
  const run = await agentEpisode(t, () => "Your key is sk-secret.", settings);
  t.equal(run.replies[0].text, "Your key is [key].");
});
