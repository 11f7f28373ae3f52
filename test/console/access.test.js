import { writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { checkExposure, tokenOf, urlOf } from "#pawl/console/settings.js";
import { Access } from "#pawl/console/thread/access.js";
import { http, join, rig, TOKEN } from "./rig.js";

const bearer = (token) => ({ headers: { Authorization: `Bearer ${token}` } });

t.test("a foreign Origin or Host reaches nothing", async (t) => {
  const cell = await rig(t);
  const { host, port } = new URL(cell.url);
  const foreign = [
    ["foreignOrigin", { Origin: "http://other.example" }],
    ["foreignOrigin", { Origin: "null" }],
    ["foreignOrigin", { Origin: `http://127.0.0.1:${Number(port) + 1}` }],
    ["foreignOrigin", { Origin: `http://localhost:${port}` }],
    ["foreignOrigin", { Origin: `http://${host}.other.example` }],
    // A rebound name: its page's Origin agrees with its Host.
    ["foreignHost", { Host: `other.example:${port}`, Origin: `http://other.example:${port}` }],
    ["foreignHost", { Host: "127.0.0.1.other.example" }],
    ["foreignHost", { Host: `other.example@${host}` }],
  ];
  for (const [code, headers] of foreign) {
    const name = JSON.stringify(headers);
    await t.rejects(join(cell.url, { headers }), /403/, name);
    for (const [method, path] of [
      ["POST", "/stop"],
      ["GET", "/status"],
      ["GET", "/"],
    ])
      t.match(await http(cell.url, path, { method, headers }), { status: 403, json: { error: { code } } }, name);
  }
  t.same(cell.orders, []);

  t.ok(await join(cell.url, { origin: `http://${host}` }), "its own page is let in");
  t.ok(await join(cell.url, { headers: { Host: "localhost:9000", Origin: "http://localhost:9000" } }), "and a tunnel");
});

t.test("with a token, only the page's files and /healthz are open", async (t) => {
  const cell = await rig(t, { token: TOKEN, allowedHosts: ["Arm.example"] });
  const offer = (token) => ({ protocols: ["pawl.v1", `pawl.token.${Buffer.from(token).toString("base64url")}`] });
  for (const wrong of [{}, bearer("a-token/for+the=testz"), bearer(TOKEN.slice(0, -1)), bearer(`${TOKEN}s`)]) {
    await t.rejects(join(cell.url, wrong), /401/);
    for (const [method, path] of [
      ["POST", "/stop"],
      ["GET", "/status"],
      ["GET", "/metrics"],
    ])
      t.equal((await http(cell.url, path, { method, ...wrong })).status, 401, path);
  }
  await t.rejects(join(cell.url, offer("not-the-token-at-all")), /401/);
  await t.rejects(join(cell.url, { query: `?token=${encodeURIComponent(TOKEN)}` }), /401/, "a URL carries no token");
  await t.rejects(join(cell.url, { ...bearer(TOKEN), origin: "http://other.example" }), /403/);
  t.same(cell.orders, []);
  t.equal((await http(cell.url, "/")).status, 200);
  t.same(Object.keys((await http(cell.url, "/healthz")).json), ["ok", "problems"]);

  const browser = await join(cell.url, { ...offer(TOKEN), query: "?client=console" });
  t.equal(browser.socket.protocol, "pawl.v1", "the token is not echoed");
  await browser.give({ order: "pause" });
  const named = await join(cell.url, {
    headers: { ...bearer(TOKEN).headers, Host: "arm.example", Origin: "https://arm.example" },
    query: "?client=%1b[2J",
  });
  await named.give({ order: "stop" });
  t.same(
    cell.orders.map(({ by }) => by),
    ["console at 127.0.0.1", "client at 127.0.0.1"],
  );
  const metrics = (await http(cell.url, "/metrics", bearer(TOKEN))).body;
  t.match(metrics, 'pawl_console_denied_total{code="wrongToken"} 18');
  t.notMatch(JSON.stringify([cell.url, cell.warnings, browser.hello, metrics]), TOKEN);
});

t.test("any address but loopback needs a token", async (t) => {
  for (const settings of [
    { host: "0.0.0.0" },
    { host: "::" },
    { host: "arm.example" },
    { allowedHosts: ["arm.example"] },
  ]) {
    const whole = { host: "127.0.0.1", allowedHosts: [], ...settings };
    t.throws(() => checkExposure(whole, undefined), { code: "tokenNeeded" });
    t.doesNotThrow(() => checkExposure(whole, TOKEN));
  }
  await t.rejects(rig(t, { allowedHosts: ["arm.example"] }), { code: "tokenNeeded" });
  t.equal(urlOf({ host: "::1", port: 80 }), "http://[::1]:80/");

  const denial = (host, asked) =>
    new Access({ host, allowedHosts: [], token: TOKEN }).checkSite({ headers: { host: asked } });
  t.equal(denial("0.0.0.0", "192.0.2.7:7295"), undefined, "a tablet may use the computer's address");
  t.match(denial("0.0.0.0", "other.example:7295"), { code: "foreignHost" });
  t.match(denial("127.0.0.1", "192.0.2.7:7295"), { code: "foreignHost" });
});

t.test("the token comes from the config, a file or the environment, and is in no error", (t) => {
  const tokenFile = joinPath(t.testdir(), "token");
  writeFileSync(tokenFile, `\ufeff${TOKEN}\r\n`);
  process.env.PAWL_CONSOLE_TOKEN = "from-the-environment";
  t.teardown(() => delete process.env.PAWL_CONSOLE_TOKEN);
  t.same([{}, { tokenFile }, { token: TOKEN }].map(tokenOf), ["from-the-environment", TOKEN, TOKEN]);
  t.throws(() => tokenOf({ token: TOKEN, tokenFile }), /Keep one/);
  for (const content of ["", "hunter2"]) {
    writeFileSync(tokenFile, content);
    t.throws(() => tokenOf({ tokenFile }), { code: "badToken", message: /^(?!.*hunter2).*16 to 256/s });
  }
  t.throws(() => loadConfig(undefined, [["console.token", "hunter2"]]), { message: /^(?!.*hunter2).*16 to 256/s });
  t.end();
});

t.test("it serves its page and no other file, under a strict policy", async (t) => {
  const cell = await rig(t);
  const { headers } = await http(cell.url, "/");
  t.match(headers["content-security-policy"], /^default-src 'none';.*frame-ancestors 'none'/);
  t.notMatch(headers["content-security-policy"], /unsafe|\*/);
  t.equal(headers["x-frame-options"], "DENY");
  const paths = ["/../package.json", "/console/server.js", "/console/page/..%2fserver.js", "//", "/%", "/stop", "*"];
  for (const path of paths) t.equal((await http(cell.url, path)).status, 404, path);
  t.same(cell.orders, []);
  await t.rejects(rig(t, { port: Number(new URL(cell.url).port) }), { name: "Refusal", code: "portTaken" });
});
