import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as wallSleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import t from "tap";
import { Notifier } from "#pawl/app/service/notifier.js";
import { Attended, FREE_PORT } from "../operator/daemon.js";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const PING = "WATCHDOG=1";
let sockets = 0;

async function until(isSo) {
  while (!isSo()) await wallSleep(10);
}

async function listen(t, address = `@pawl-test-${process.pid}-${sockets++}`) {
  const python = spawn("python3", [beside("listener.py"), address], { stdio: ["ignore", "pipe", "inherit"] });
  t.teardown(() => python.kill());
  const heard = [];
  createInterface(python.stdout).on("line", (line) => heard.push(JSON.parse(line)));
  await until(() => heard.shift());
  const own = Notifier.fromEnvironment(t.fail, { NOTIFY_SOCKET: address });
  let marks = 0;
  /** Datagrams keep their order, so once this one has come, so has every earlier one. */
  const drained = async () => {
    const mark = `mark ${marks++}`;
    own.status(mark);
    await until(() => heard.includes(`STATUS=${mark}`));
    heard.splice(heard.indexOf(`STATUS=${mark}`), 1);
    return [...heard];
  };
  return { address, heard, drained };
}

t.test("a daemon is ready, feeds the watchdog only while its reflex turns, and says that it is stopping", async (t) => {
  const { address, heard, drained } = await listen(t);
  const env = { PATH: process.env.PATH, NOTIFY_SOCKET: address, WATCHDOG_USEC: "400000" };
  const words = ["--import", beside("stall.js"), beside("../../bin/pawl.js"), "daemon", ...FREE_PORT];
  const pawl = await Attended.meet(t, spawn(process.execPath, words, { env, cwd: t.testdir() }));
  const pings = (all) => all.filter((text) => text === PING).length;
  await pawl.until(() => pings(heard) >= 3);
  t.same(heard.slice(0, 4), ["EXTEND_TIMEOUT_USEC=70000000", "STATUS=idle", "READY=1", PING]);

  pawl.child.kill("SIGUSR2");
  await pawl.until(() => pawl.stderr.includes("stalled\n"));
  const before = pings(await drained());
  await wallSleep(1000);
  t.equal((await fetch(pawl.url)).status, 200, "the process is alive, and its console answers");
  t.equal(pings(await drained()), before, "but the watchdog has heard nothing");

  pawl.child.kill("SIGUSR2");
  await pawl.until(() => pings(heard) > before);
  await pawl.give("task", { task: "put the red cube in the bin" });
  t.same(await pawl.exit("SIGTERM"), { status: 0, json: { tasks: 1 } });
  const said = (await drained()).filter((text) => text !== PING).slice(3);
  t.equal(said[0], "STATUS=running: put the red cube in the bin");
  t.equal(said.filter((text) => text === "STOPPING=1").length, 1);
  t.match(said.at(-1), /^(STOPPING=1|STATUS=stopped: .*SIGTERM)/);
});

t.test(
  "a socket in the file system, a watchdog meant for another process, and a status with line breaks",
  async (t) => {
    const { address, drained } = await listen(t, join(tmpdir(), `pawl-test-${process.pid}.socket`));
    t.teardown(() => rmSync(address));
    const env = { NOTIFY_SOCKET: address, WATCHDOG_USEC: "1000", WATCHDOG_PID: String(process.pid + 1) };
    const notifier = Notifier.fromEnvironment(t.fail, env);
    notifier.ready({ tap: () => t.fail("it fed another process's watchdog") });
    notifier.status("pick\nMAINPID=1");
    notifier.status("é".repeat(100_000));
    t.same(await drained(), ["READY=1", "STATUS=pick MAINPID=1", `STATUS=${"é".repeat(300)}`]);
  },
);

t.test("with no manager it does nothing, and a socket that is not there is one warning", async (t) => {
  t.equal(Notifier.fromEnvironment(t.fail, {}), undefined);
  const absent = `@pawl-test-${process.pid}-absent`;
  for (const [socket, cause] of [
    [absent, "ECONNREFUSED"],
    [absent.repeat(20), "ENAMETOOLONG"],
    ["relative", "EAFNOSUPPORT"],
  ]) {
    const warnings = [];
    const notifier = Notifier.fromEnvironment((text) => warnings.push(text), { NOTIFY_SOCKET: socket });
    notifier.status("idle");
    notifier.stopping();
    await wallSleep(10);
    t.same(warnings, [`Cannot notify systemd at ${socket} (NOTIFY_SOCKET): ${cause}.`]);
  }
});
