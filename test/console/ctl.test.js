import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import t from "tap";
import { Refusal } from "#pawl/core/errors.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { daemon } from "./daemon.js";
import { rig, TOKEN } from "./rig.js";

const ctl = (...words) => pawl(["ctl", ...words, "--json"]);

t.test(
  "it takes the real daemon through a stop, a question and an outcome",
  { ...LONG, timeout: 200_000 },
  async (t) => {
    const { url } = await daemon(
      t,
      ["recovery.retries=0", "recovery.ownTries=0", "embedded.speed=4"],
      ["--disturb", "miss"],
    );
    const give = (...words) => ctl(...words, "--url", url, "--timeout-seconds", "100");
    while ((await give("status")).json.state === "starting");
    t.match(await give("pause"), { status: 2, json: { error: { code: "notRunning" } } });
    t.match(await give("stop"), { status: 0, json: { state: "stopped", stop: { message: /ctl at 127.0.0.1/ } } });
    t.match(await give("task", "put the red cube in the bin"), { status: 2, json: { error: { code: "stopped" } } });
    t.match(await give("clear"), { status: 0, json: { state: "idle" } });

    const asked = await give("task", "put the red cube in the bin", "--wait");
    t.match(asked, { status: 1, json: { outcome: "needs_person" }, stderr: /held\(red cube\): failed/ });
    const { id } = asked.json.question;
    t.match((await pawl(["ctl", "--url", url, "status"])).stdout, new RegExp(`question +${id}\\. .*hold the red cube`));
    t.match(await give("confirm", "--question", String(id + 1)), { status: 2 });
    const done = await give("retry", "--question", String(id), "--wait");
    t.match(done, { status: 0, json: { outcome: "achieved", task: { pointer: 2 } } });
  },
);

t.test("--wait exits with 3 on a stop, and the daemon's words cannot steer the terminal", async (t) => {
  const cell = await rig(t);
  cell.obey = async () => {
    const task = { instruction: "a\u001b[2Jb", pointer: 0, subgoals: [] };
    cell.become({ state: "running", task });
    setTimeout(() => cell.become({ state: "stopped", task }), 100);
    setTimeout(() => cell.become({ state: "stopped", task: { ...task, outcome: "stopped" } }), 200);
    return "Begun.";
  };
  t.match(await pawl(["ctl", "task", "x", "--wait", "--url", cell.url]), {
    status: 3,
    stdout: /task +a \[2Jb\noutcome +stopped/,
  });
  cell.obey = () => Promise.reject(new Refusal("unclearTask", "No \u001b[2J."));
  t.match(await pawl(["ctl", "task", "x", "--url", cell.url]), { status: 2, stderr: "pawl: No  [2J." });

  cell.obey = async () => "Named.";
  const name = ["name", "tray", "--kind", "place", "--camera", "scene", "--url", cell.url, "--box"];
  t.match(await ctl(...name, "0.1,0.2,0.3,0.4"), { status: 0, json: { message: "Named." } });
  t.match(cell.orders.at(-1), { kind: "place", name: "tray", box: { left: 0.1, top: 0.2, right: 0.3, bottom: 0.4 } });
  t.match(await ctl(...name, "10,20,30,40"), { status: 2, json: { error: { message: /from 0 to 1/ } } });
});

t.test("it finds the console in the cell file, and stops even if that has been broken", async (t) => {
  const cell = await rig(t, { token: TOKEN });
  const folder = t.testdir({ token: `${TOKEN}\n`, wrong: "not-the-token-at-all" });
  const file = join(folder, "cell.yaml");
  const sound = `cell: { kind: embedded }\nconsole: { port: ${new URL(cell.url).port}, tokenFile: token }\n`;
  writeFileSync(file, `${sound}limits: { speedScale: fast }\n`);
  t.equal((await ctl("stop", "--config", file)).status, 0, "another section's mistake does not matter");

  writeFileSync(file, `${sound}limits: [\n`);
  t.match(await ctl("stop", "--config", file), { status: 2, json: { error: { message: /Give --url/ } } });
  t.equal((await ctl("stop", "--config", file, "--url", cell.url, "--token-file", join(folder, "token"))).status, 0);
  const open = await rig(t);
  t.equal((await ctl("stop", "--config", file, "--url", open.url)).status, 0);

  for (const order of ["stop", "resume"]) {
    const refused = await ctl(order, "--url", cell.url, "--token-file", join(folder, "wrong"));
    t.match(refused, { status: 2, json: { error: { code: "wrongToken" } } });
  }
  t.same(
    [...cell.orders, ...open.orders].map(({ order }) => order),
    ["stop", "stop", "stop"],
  );
});

t.test("no daemon, another program and a daemon that hangs each give their own error", async (t) => {
  const other = createServer((_request, response) => response.end("{}"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  const url = `127.0.0.1:${other.address().port}`;
  const hung = await rig(t);
  hung.obey = () => new Promise(() => {});
  const expect = async (error, ...flags) => {
    for (const order of ["stop", "pause"]) t.match(await ctl(order, ...flags), { status: 1, json: { error } }, order);
  };
  await expect({ code: "noDaemon", message: /is not Pawl/ }, "--url", url);
  await once(other.close(), "close");
  await expect({ code: "noDaemon", message: /No daemon answers/ }, "--url", url);
  await expect({ code: "noReply", message: /within 0.5 s/ }, "--url", hung.url, "--timeout-seconds", "0.5");
});
