import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import t from "tap";
import * as v from "valibot";
import { loadConfig } from "#pawl/app/config/load.js";
import { knownPart } from "#pawl/app/config/stored.js";
import { openChat } from "#pawl/app/open-chat.js";
import { cellConfigFrom } from "#pawl/cli/cell-flags.js";
import { chatServer, completion, http, NEVER } from "../support/chat.js";

const YES = { answer: "yes", steps: [{ n: 1 }] };
const schema = v.object({ answer: v.picklist(["yes", "no"]), steps: v.array(v.object({ n: v.number() })) });
const ASK = { name: "check", schema, messages: [{ role: "user", parts: ["Is it done?"] }] };
const SHOW = { ...ASK, messages: [{ role: "user", parts: ["Look:", { jpeg: Uint8Array.of(0, 1, 2).subarray(1) }] }] };

const configOf = (settings) => loadConfig(undefined, Object.entries(settings));
const error = (status, message, headers) => http(status, { error: { message } }, headers);

async function rig(t, answer, own = {}) {
  const server = await chatServer(t, answer);
  const calls = [];
  const config = configOf({ models: { url: server.url, model: "m", planner: own } });
  return { ...server, calls, chat: openChat("planner", config, undefined, (call) => calls.push(call)) };
}

t.test("a request has a strict schema, also in its prompt, and its tokens are counted", async (t) => {
  const { chat, requests, calls } = await rig(t, () => YES);
  t.strictSame((await chat.ask(SHOW)).value, YES);
  const [{ path, body, text, pictures }] = requests;
  t.equal(path, "/v1/chat/completions");
  const closed = { additionalProperties: false };
  const strict = { ...closed, required: ["answer", "steps"], properties: { steps: { items: closed } } };
  t.has(body, { model: "m", max_tokens: 2048, temperature: 0 });
  t.has(body.response_format, { type: "json_schema", json_schema: { name: "check", strict: true, schema: strict } });
  t.ok(text.includes(JSON.stringify(body.response_format.json_schema.schema)));
  t.strictSame([...pictures[0]], [1, 2]);
  t.has(calls, [{ type: "chat", role: "planner", pictures: 1, promptTokens: 100, completionTokens: 7 }]);
});

t.test("what is an answer, and what is none", async (t) => {
  const yes = JSON.stringify(YES);
  const cases = [
    [undefined, completion(`\`\`\`json\n${yes}\n\`\`\``)],
    [undefined, completion(`<think>{"answer":"no","steps":[]}</think>\n${yes}`)],
    [undefined, completion([{ type: "thinking" }, { type: "text", text: yes }])],
    [undefined, completion(" Yes.")],
    ["invalid", completion("Yes, if the lid were on")],
    ["invalid", completion("constructor")],
    ["invalid", completion(`I would not say ${yes} here`)],
    ["invalid", completion(`\`\`\`${yes}\`\`\` or rather \`\`\`{}\`\`\``)],
    ["invalid", completion({ answer: "maybe", steps: [] })],
    ["invalid", completion(`${"[".repeat(100_000)}${"]".repeat(100_000)}`)],
    ["invalid", completion(`${yes}${" ".repeat(2 << 20)}`)],
    ["invalid", { choices: [] }],
    ["invalid", "<html>"],
    ["refused", completion(yes, { refusal: "I cannot" })],
    ["refused", completion(yes, { finish: "content_filter" })],
    ["truncated", completion(yes, { finish: "length" })],
    ["truncated", completion(yes, { finish: null })],
    ["blank", completion("  \n")],
    ["blank", completion(null, { reasoning_content: yes })],
    ["blank", completion(`<think>${yes}</think>`)],
    ["blank", completion(`<think>${yes}`)],
    ["blank", completion(`${yes}</think>`)],
  ];
  const { chat } = await rig(t, (_, index) => http(200, cases[index][1]));
  for (const [noAnswer, sent] of cases) {
    const reply = await chat.ask({ ...ASK, words: { yes: YES } });
    t.strictSame(
      [reply.noAnswer, reply.value],
      [noAnswer, noAnswer ? undefined : YES],
      JSON.stringify(sent).slice(45, 170),
    );
  }
});

t.test("it learns a server's dialect from its complaints, and keeps only one that worked", async (t) => {
  const { chat, requests } = await rig(t, ({ body, text }) => {
    if (text.includes("too long")) return http(400, [{ error: { message: "context exceeded" } }]);
    if (body.max_tokens) return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
    if ("temperature" in body) return error(400, "Unsupported value: 'temperature'");
    return body.response_format?.type === "json_schema" ? http(422, { detail: "unavailable" }) : YES;
  });
  const long = await chat.ask({ ...ASK, messages: [{ role: "user", parts: ["too long"] }] });
  t.match(long, { noAnswer: "rejected", why: /400 context exceeded/ });
  const formats = () => requests.splice(0).map(({ body }) => body.response_format?.type);
  t.strictSame(formats(), ["json_schema", "json_object", undefined]);
  t.ok((await chat.ask(ASK)).value);
  t.strictSame(formats(), ["json_schema", "json_schema", "json_schema", "json_object"]);
  t.ok((await chat.ask(ASK)).value);
  t.equal(requests[0].body.max_completion_tokens, 2048);
  t.strictSame(formats(), ["json_object"]);
});

t.test("a model that takes no pictures is found out at once", async (t) => {
  const { chat, requests } = await rig(t, () => error(500, "image input is not supported - hint: provide the mmproj"));
  t.equal(chat.sees, true);
  t.equal((await chat.ask(SHOW)).noAnswer, "rejected");
  t.strictSame([chat.sees, requests.length], [false, 1]);
});

t.test("the deadline covers silence and a trickle, and a call can be given up", async (t) => {
  const trickle = (response) => {
    const timer = setInterval(() => response.write("\n"), 10);
    response.on("close", () => clearInterval(timer));
  };
  for (const answer of [NEVER, trickle]) {
    const { chat } = await rig(t, () => answer, { deadlineSeconds: 0.3 });
    t.equal((await chat.ask(ASK)).noAnswer, "late");
  }
  const giveUp = new AbortController();
  const { chat } = await rig(t, () => () => giveUp.abort());
  t.equal((await chat.ask(ASK, giveUp.signal)).noAnswer, "aborted");
});

t.test("Retry-After is obeyed, by later calls too, and never waited for past the deadline", async (t) => {
  const seen = [];
  const busy = await rig(t, () =>
    seen.push(performance.now()) > 1 ? YES : error(429, "slow", { "retry-after": "1" }),
  );
  t.ok((await busy.chat.ask(ASK)).value);
  t.ok(seen[1] - seen[0] >= 990);
  for (const after of ["3600", new Date(Date.now() + 3_600_000).toUTCString()]) {
    const { chat, requests } = await rig(t, () => error(503, "later", { "retry-after": after }));
    for (const _ of [1, 2]) t.match(await chat.ask(ASK), { noAnswer: "rejected", why: /s of quiet/ });
    t.equal(requests.length, 1);
  }
  const failing = await rig(t, () => error(500, "broken", { "retry-after-ms": "1" }));
  t.equal((await failing.chat.ask(ASK)).noAnswer, "rejected");
  t.equal(failing.requests.length, 3);
  const broke = await rig(t, () => http(429, { error: { message: "pay", code: "insufficient_quota" } }));
  await broke.chat.ask(ASK);
  t.equal(broke.requests.length, 1);
  const gone = await rig(t, () => (response) => response.destroy(), { retries: 0 });
  t.equal((await gone.chat.ask(ASK)).noAnswer, "unreachable");
});

t.test("no more calls run at once than the cap, and one that leaves the queue frees no slot", async (t) => {
  let [open, most] = [0, 0];
  const { chat } = await rig(t, async () => {
    most = Math.max(most, ++open);
    await sleep(30);
    open -= 1;
    return YES;
  });
  const giveUp = new AbortController();
  const replies = [0, 1, 2, 3, 4, 5].map((i) => chat.ask(ASK, i === 2 ? giveUp.signal : undefined));
  giveUp.abort();
  const outcomes = (await Promise.all(replies)).map(({ noAnswer }) => noAnswer ?? "ok");
  t.strictSame(outcomes, ["ok", "ok", "aborted", "ok", "ok", "ok"]);
  t.ok(most <= 2);
});

t.test("a key goes only to the server that it was stated for", async (t) => {
  const other = await chatServer(t, () => YES);
  const shared = await chatServer(t, ({ headers }, index) =>
    index === 0 ? error(401, `Bad key ${headers.authorization}`) : http(307, "", { location: other.url }),
  );
  const ambient = { OPENAI_API_KEY: "ambient", OPENAI_ORG_ID: "ambient", OPENAI_CUSTOM_HEADERS: "x-secret: ambient" };
  Object.assign(process.env, ambient, { OPENAI_BASE_URL: other.url, AGENT_KEY: "sk-agent" });
  const agent = { url: other.url, apiKeyVariable: "AGENT_KEY" };
  const config = configOf({ models: { url: shared.url, apiKey: "sk-shared", verifier: { url: other.url }, agent } });

  const planner = openChat("planner", config);
  t.match(await planner.ask(ASK), { noAnswer: "rejected", why: /401 Bad key Bearer \[key\]/ });
  t.match(await planner.ask(ASK), { noAnswer: "rejected", why: /307/ });
  await openChat("verifier", config).ask(ASK);
  await openChat("agent", config).ask(ASK);
  const keys = ({ requests }) => requests.map(({ headers }) => headers.authorization);
  t.strictSame(keys(shared), ["Bearer sk-shared", "Bearer sk-shared"]);
  t.strictSame(keys(other), [undefined, "Bearer sk-agent"]);
  t.notMatch(JSON.stringify([shared.requests, other.requests]), /ambient/);
  t.notMatch(JSON.stringify(knownPart(config)), /sk-|http:/);

  t.equal(openChat("planner", configOf({})), undefined, "there is no default server");
  t.equal(openChat("agent", configOf({ models: { url: shared.url, agent: { enabled: false } } })), undefined);
  t.throws(() => openChat("planner", configOf({ "models.model": "m" })), { code: "noModelUrl" });
  const unset = configOf({ models: { url: shared.url, apiKeyVariable: "PAWL_NO_SUCH_KEY" } });
  t.throws(() => openChat("planner", unset), { code: "badApiKey" });
  t.throws(() => configOf({ "models.url": "localhost:8080" }), { message: /models\.url must be a base URL/ });
});

t.test("the package is loaded only for a model", async (t) => {
  const script = `await import("#pawl/app/open-chat.js");
    const { createRequire } = await import("node:module");
    console.log(Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes("/openai/")));`;
  const options = { encoding: "utf8", env: {} };
  t.equal(execFileSync(process.execPath, ["--input-type=module", "-e", script], options), "false\n");
});

t.test("the flags fill in only what the config leaves unset, so its key stays with its server", async (t) => {
  const warnings = t.capture(process.stderr, "write");
  const flags = { llmUrl: "http://127.0.0.1:2/v1", llmModel: "small" };
  const set = ["models.url=http://127.0.0.1:1/v1", "models.apiKey=sk-one"];
  t.has(cellConfigFrom({ ...flags, set }).models, { url: "http://127.0.0.1:1/v1", model: "small", apiKey: "sk-one" });
  t.match(warnings.args(), { length: 1, 0: [/--llm-url is not used/] });
  t.has(cellConfigFrom(flags).models, { url: flags.llmUrl });
  t.throws(() => cellConfigFrom({ llmUrl: "localhost" }), { code: "badConfig" });
});
