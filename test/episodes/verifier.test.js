// Whole episodes in which a mock server stands in for the VLM.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import t from "tap";
import { parse } from "yaml";
import { replayRecording } from "#pawl/app/replay.js";
import { chatServer, http, NEVER } from "../support/chat.js";
import { pawl } from "../support/cli.js";
import { CLEAN, episode } from "../support/episode.js";
import { LONG } from "../support/long.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";

const TUNED = fileURLToPath(new URL("../../config/tuned-verifier.yaml", import.meta.url));
const QUESTION = "Is the red cube in the bin?";
const HELD = { kind: "held", subject: "red cube" };
const IN_BIN = { kind: "in", subject: "red cube", target: "bin" };

const always = async (t, answer) => ({ "models.verifier.url": (await chatServer(t, () => answer)).url });
const isBacked = ({ claims = [] }) => claims.some(({ witness, stance }) => witness === "vlm" && stance === "supports");
const notesOf = ({ events }) => events.filter(({ type }) => type === "note").map(({ text }) => text);

/** A perfect verifier: the mock, which is no part of Pawl, reads the simulator's truth. */
async function oracle(t) {
  let scorer;
  const { url } = await chatServer(t, ({ text }) =>
    scorer.score([text.includes("firmly") ? HELD : IN_BIN]).success ? "Yes." : "No.",
  );
  const prepare = (session) => {
    scorer = session.simulator.scorer;
  };
  return { settings: { "models.verifier.url": url }, prepare };
}

function untilTask(session) {
  const instruction = session.simulator.instruction;
  return { instruction, subgoals: [{ text: instruction, effect: { kind: "until", subject: QUESTION } }] };
}

t.test("one that always says complete advances nothing falsely", async (t) => {
  const yes = await always(t, { seen: "it is done", answer: "complete", crop: null });
  // So quick that its word is in before the other witnesses have looked.
  const quick = { "embedded.latency.chatSeconds": 0.02, verifier: { pairs: 1, everySteps: 4, sizePixels: 32 } };
  for (const disturb of ["miss", "misplace"]) {
    const run = await episode({ ...yes, ...quick, "embedded.disturb": disturb, "embedded.seed": 5 });
    t.has(run, { outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true } }, disturb);
    const overruled = run.events.filter((event) => isBacked(event) && event.ruling.verdict !== "achieved");
    t.ok(overruled.length > 0, "its support reached the gate, and earned nothing");
  }
});

t.test("one that always says stuck spends the retries, and a person is asked", async (t) => {
  const run = await episode(await always(t, { answer: "recover" }));
  t.has(run, { outcome: "needs_person", cause: { code: "retriesSpent" }, truth: CLEAN });
  t.equal(run.rungs.filter((rung) => rung === "retry").length, 3);
  t.ok(run.seconds < 40);
});

t.test("one that never answers is told of once, and the task is done without it", async (t) => {
  const { url, requests } = await chatServer(t, () => NEVER);
  const run = await episode({ "models.verifier": { url, deadlineSeconds: 0.2 } });
  t.has(run, { outcome: "achieved", truth: { ...CLEAN, success: true, falseHolds: 0 } });
  t.match(notesOf(run), { length: 1, 0: /verifier gave no answer: no reply within 0.2 s/ });
  t.ok(requests.length <= 3);
});

t.test("one that takes no pictures is asked once", async (t) => {
  const { url, requests } = await chatServer(t, () => http(400, { error: { message: "x is not a multimodal model" } }));
  const run = await episode({ "models.verifier.url": url });
  t.match([run.outcome, requests.length, notesOf(run)], ["achieved", 1, [/takes no pictures/]]);
});

t.test("a question is achieved on a yes, and that run replays with no server", async (t) => {
  const { settings, prepare } = await oracle(t);
  let truth;
  const play = async (session) => {
    prepare(session);
    const result = await session.runTask(untilTask(session));
    truth = session.simulator.scorer.score();
    return result;
  };
  const run = await recorded(scratch(t), { ...settings, "models.verifier.apiKey": "sk-secret" }, { play });
  t.has([run.outcome, truth.success], ["achieved", true]);
  const calls = (await itemsOf(run.file)).filter(({ type }) => type === "chat");
  t.has(calls[0], { role: "verifier", pictures: 4, promptTokens: 100, text: "No." });
  t.notMatch(JSON.stringify(await itemsOf(run.file)), /sk-secret|base64/);
  const replayed = await replayRecording(run.file);
  t.has(replayed, { identical: true, claimsChanged: 0 });
  t.has(replayed.verdicts.at(-1), { replayed: "achieved", claims: [{ witness: "vlm", stance: "supports" }] });
});

t.test("a question is never achieved without a yes", async (t) => {
  const answers = [{ answer: "continue" }, { answer: "unsure" }, '<think>{"answer":"complete"}</think>', http(500, {})];
  const { url, requests } = await chatServer(t, (_, index) => answers[Math.min(index >> 1, 3)]);
  const sets = ["models.verifier.retries=0", "recovery.retries=0"].flatMap((set) => ["--set", set]);
  const { status, json } = await pawl(["run", "--json", "--until", QUESTION, "--llm-url", url, ...sets], scratch(t));
  t.has({ status, ...json }, { status: 1, outcome: "needs_person", pointer: 0, cause: { code: "cannotSee" } });
  t.ok(requests.length > 6 && requests.every(({ text }) => text.includes(QUESTION)));
  const calls = requests.length;
  t.strictSame(json.tokens, { verifier: { calls, unanswered: calls - 4, promptTokens: 600, completionTokens: 42 } });
});

t.test("the tuned config lets it confirm alone what no other witness knows", async (t) => {
  const { settings, prepare } = await oracle(t);
  const tuned = { ...parse(readFileSync(TUNED, "utf8")), ...settings };
  const instruction = "put the red block in the bin";
  const blind = { "policy.prompt": "put the red cube in the bin" };
  await t.rejects(episode({ ...settings, ...blind }, { instruction, prepare }), { code: "noWitness" });
  const run = await episode({ ...tuned, ...blind }, { instruction, prepare });
  t.has(run, { outcome: "achieved", pointer: 2 });
  const advances = run.events.filter(({ ruling }) => ruling?.change === "advanced");
  t.same(advances.map(isBacked), [true, true]);
});

t.test("the vlm baseline believes what Pawl does not", LONG, async (t) => {
  const { url } = await chatServer(t, () => ({ answer: "complete" }));
  const words = ["bench", "--json", "--gate", "vlm", "--episodes", "1"];
  const { json } = await pawl([...words, "--llm-url", url, "--llm-model", "m"]);
  t.has(json.rows, [{ gate: "vlm", falseAdvances: 2, falseSuccesses: 1, errors: 0 }]);
  t.has(await pawl(words), { status: 2, json: { error: { code: "noVerifier" } } });
});
