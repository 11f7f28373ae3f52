import { once } from "node:events";
import { setTimeout as wallSleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { SOCKET_PATH, SUBPROTOCOL } from "#pawl/console/protocol.js";
import { Remote } from "#pawl/console/remote.js";

export const FREE_PORT = ["--set", "console.port=0", "--json"];

/** A real process of Pawl's, met through its console. */
export class Attended {
  stdout = "";
  stderr = "";
  signals = [];
  notes = [];

  /** Resolves once it has started. */
  static async meet(t, child) {
    const pawl = new Attended(child);
    t.teardown(() => child.kill("SIGKILL"));
    const address = () => /^console {2}(http:\S+)\n/m.exec(pawl.stderr)?.[1];
    await pawl.until(address);
    pawl.url = new URL(address());
    pawl.remote = new Remote({ url: pawl.url, token: undefined, client: "a test", timeoutSeconds: 120 });
    const socket = new WebSocket(new URL(SOCKET_PATH, pawl.url), SUBPROTOCOL).on("error", () => {});
    socket.on("message", (data) => {
      const { status, signals = [], news = [] } = JSON.parse(data);
      pawl.status = status ?? pawl.status;
      pawl.signals.push(...signals);
      pawl.notes.push(...[news].flat().flatMap(({ text }) => text ?? []));
    });
    await pawl.until(() => pawl.status && !["starting", "checking"].includes(pawl.status.state));
    return pawl;
  }

  constructor(child) {
    this.child = child;
    this.closed = once(child, "close");
    child.stdout.on("data", (bytes) => (this.stdout += bytes));
    child.stderr.on("data", (bytes) => (this.stderr += bytes));
  }

  /** The cell's time, as last heard. */
  get now() {
    return this.signals.at(-1)?.at ?? 0;
  }

  async until(isSo) {
    while (!isSo(this.status)) {
      if (this.child.exitCode !== null) throw new Error(`Pawl has ended:\n${this.stderr}`);
      await wallSleep(10);
    }
  }

  async wait(seconds) {
    const end = this.now + seconds;
    await this.until(() => this.now >= end);
  }

  /** Gives the status that the order left. */
  async give(order, more = {}) {
    return (await this.remote.give({ order, ...more })).status;
  }

  /** Gives the status once the run no longer runs. */
  async follow(order, more = {}) {
    return (await this.remote.give({ order, ...more }, () => {})).status;
  }

  async exit(signal) {
    if (signal) this.child.kill(signal);
    const [status] = await this.closed;
    return { status, json: this.stdout ? JSON.parse(this.stdout) : undefined };
  }
}
