import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as wallSleep } from "node:timers/promises";
import sharp from "sharp";
import t from "tap";
import { daemon } from "../console/daemon.js";
import { chatServer, NEVER } from "../support/chat.js";
import { pawl, start } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { declined, plan } from "../support/plans.js";

const PICK = plan("pick_up red cube");

t.test("pawl plan says who planned", async (t) => {
  const server = await chatServer(t, () => PICK);
  const image = join(t.testdir(), "scene.png");
  await sharp({ create: { width: 1280, height: 720, channels: 4, background: "red" } }).toFile(image);
  const model = ["--llm-url", server.url, "--llm-model", "tiny"];
  const planned = async (...args) => (await pawl(["plan", "--json", ...args])).json;
  t.same(await planned("open the drawer", ...model), {
    subgoals: [{ text: "open the drawer", effect: "open(drawer)" }],
  });
  t.same(await planned("fold the towel", "--until", "Is it folded?"), {
    subgoals: [{ text: "fold the towel", effect: "until(Is it folded?)" }],
  });
  t.has(await planned("show me the red one", ...model, "--image", image), { model: "tiny" });
  t.equal(server.requests.length, 1);
  t.has(await sharp(server.requests[0].pictures[0]).metadata(), { format: "jpeg", width: 640, height: 360 });
  t.match(await planned("tidy up", ...model, "--image", `${image}.gone`), { error: { code: "unreadableFile" } });
  t.match(await planned("tidy up"), { error: { code: "unclearTask", message: /--llm-url/ } });
});

t.test("pawl run follows a model's plan; a refusal or a signal before it leaves nothing", LONG, async (t) => {
  const server = await chatServer(t, (_, i) => [declined("must_not"), NEVER][i] ?? PICK);
  const out = t.testdir();
  const args = ["run", "show me the red one", "--json", "--out", out, "--set", `models.planner.url=${server.url}`];
  t.match(await pawl([...args, "--console", "--set", "console.port=0"]), {
    status: 2,
    json: { error: { code: "taskDeclined" } },
  });
  const child = start(args);
  while (server.requests.length < 2) await wallSleep(20);
  child.kill("SIGINT");
  t.same([(await once(child, "close"))[0], readdirSync(out)], [2, []]);
  t.match(await pawl(args), {
    status: 0,
    stderr: /plan +pick up the red cube/,
    json: { outcome: "achieved", truth: { success: true }, tokens: { planner: { calls: 1 } } },
  });
});

t.test("pawl ctl waits for a plan beyond its own timeout, and passes on --until", LONG, async (t) => {
  const server = await chatServer(t, () => wallSleep(3500, declined("cannot", "No skill sings.")));
  const { url } = await daemon(t, ["models.verifier.enabled=false"], ["--llm-url", server.url]);
  const ctl = (...args) => pawl(["ctl", "--url", url, "--json", ...args]);
  while ((await ctl("status")).json.state !== "idle");
  t.match(await ctl("task", "sing", "--timeout-seconds", "3"), { status: 2, json: { error: { message: /sings/ } } });
  t.match((await ctl("task", "sing", "--until", "Has it sung?")).json.task.subgoals, [
    { effect: "until(Has it sung?)" },
  ]);
});
